"""The odds of one roll, or of several laid over one another."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from mushbridge.analysis import OPPOSED, Analysis, analyse
from mushbridge.dice.bands import make_row
from mushbridge.dice.categories import Category
from mushbridge.errors import Refusal
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Result
from mushbridge.web import forms, typed
from mushbridge.web.bins import Bin, axis, bins, charted, shares
from mushbridge.web.charts import Bars, Chart, Lines, Series
from mushbridge.web.page import Page
from mushbridge.web.query import Mistake, Query
from mushbridge.web.report import Cell, Report, Table, chance, decimal
from mushbridge.web.sizes import cautions
from mushbridge.web.typed import MOST_OVERLAID
from mushbridge.words import count, dice

EXAMPLES = "6@6, 3d6+2, 5 vs Guard/4"


def sample(ruleset: Ruleset) -> str:
    """A middling roll that the ruleset allows."""
    return str(min(ruleset.sizes, key=lambda size: abs(size - 6)))


def _form(query: Query) -> forms.Form:
    first, *others = query.every("roll")[:MOST_OVERLAID] or [""]
    others = [*others, ""][: MOST_OVERLAID - 1]
    return forms.simple(
        "odds",
        forms.some_rulesets(query, query.shelf, query.usual()),
        forms.roll_box("Roll", first, EXAMPLES),
        *(forms.roll_box("Compare with", roll) for roll in others),
    )


def _analyses(query: Query) -> list[Analysis]:
    rulesets = query.rulesets(query.usual(), MOST_OVERLAID)
    rolls = query.several("roll", MOST_OVERLAID) or [sample(rulesets[0])]
    if (asked := len(rolls) * len(rulesets)) > MOST_OVERLAID:
        raise Refusal(
            f"{count(len(rolls), 'roll')} under {count(len(rulesets), 'ruleset')} make {asked} "
            f"lines; the limit is {MOST_OVERLAID}. Untick a ruleset, or empty a box."
        )
    found: dict[str, Analysis] = {}
    for roll in rolls:
        for ruleset in rulesets:
            analysis = _analysis(query, roll, ruleset, named=len(rulesets) > 1)
            if query.every("roll") and query.lacks_default() and _needs(analysis, ruleset):
                # Another ruleset's odds could be taken for the game's, so give the game's fault.
                query.rulesets(query.source.default)
            # Plain dice are the same under every ruleset, and are shown once.
            found.setdefault(analysis.title, analysis)
    return list(found.values())


def _needs(analysis: Analysis, ruleset: Ruleset) -> bool:
    """Whether the ruleset has a say. It has none over bare dice, or a roll that names another."""
    judged = analysis.categories or analysis.opposed or analysis.attempt.options
    return analysis.ruleset is ruleset and bool(judged or not analysis.attempt.handfuls)


def _analysis(query: Query, roll: str, ruleset: Ruleset, named: bool) -> Analysis:
    """A refusal says under which ruleset, if that is to be `named`."""
    try:
        return analyse(typed.order(query, roll, ruleset), query.budget)
    except Refusal as refusal:
        known = refusal if isinstance(refusal, Mistake) else Mistake("roll", str(refusal))
        fault = f"{known.fault} (That is under {ruleset.name}.)" if named else known.fault
        raise Mistake("roll", fault, roll, known.offers) from None


def _report(query: Query) -> Report:
    analyses = _analyses(query)
    rows = bins([analysis.odds for analysis in analyses])
    word, alone = _score_word(analyses), len(analyses) == 1
    headings, columns, curves = [], [], []
    for analysis in analyses:
        exactly = shares(analysis.odds, rows)
        at_least = list(accumulate(reversed(exactly)))[::-1]
        prefix = "" if alone else f"{analysis.title}: "
        headings += [f"{prefix}Chance", f"{prefix}At least"]
        columns += [exactly, at_least]
        curves.append(charted(analysis.title, rows, at_least))
    subject = analyses[0].title if alone else f"{len(analyses)} rolls compared"
    curve_title = f"At least: {subject}" if alone else "The chance of at least each result"
    results: list[list[Cell]] = [
        [row.label, *(chance(column[place]) for column in columns)]
        for place, row in enumerate(rows)
    ]
    return Report(
        f"Odds for {subject}" if alone else subject,
        charts=[
            distribution_chart(analyses),
            Lines(curve_title, word, "Chance of at least this (%)", tuple(curves)),
        ],
        tables=[
            summary("In short", analyses, categories=True),
            Table("Every result", [word, *headings], results),
            *(_bands(a) for a in analyses if a.ruleset.tableable and not a.attempt.handfuls),
        ],
        main_table=2,
        notices=cautions(analysis.ruleset for analysis in analyses),
    )


def _score_word(analyses: Sequence[Analysis]) -> str:
    pools = all(analysis.ruleset.counts_successes(analysis.attempt) for analysis in analyses)
    return "Successes" if pools else "Result"


def distribution_chart(analyses: Sequence[Analysis]) -> Chart:
    rows = bins([analysis.odds for analysis in analyses])
    across = axis(_score_word(analyses), rows)
    if len(analyses) > 1:
        lines = tuple(charted(a.title, rows, shares(a.odds, rows)) for a in analyses)
        return Lines("The chance of each result", across, "Chance (%)", lines)
    (only,) = analyses
    return Bars(
        only.title[0].upper() + only.title[1:],
        across,
        "Chance (%)",
        _by_category(only, rows),
        apart=True,
    )


def _by_category(analysis: Analysis, rows: list[Bin]) -> tuple[Series, ...]:
    """One series for each category, unless a row holds results of two."""
    ruleset, attempt = analysis.ruleset, analysis.attempt
    body, category_of = [row for row in rows if not row.tail], ruleset.verdicts(attempt).category
    by_rule = any(result.category for result, _ in analysis.odds.by_result)
    parts: dict[Category, list[Bin]] = {}
    for row in body:
        category = category_of(Result(row.scores[0]))
        if by_rule or not category or category != category_of(Result(row.scores[-1])):
            return (charted(analysis.title, body, shares(analysis.odds, body)),)
        parts.setdefault(category, []).append(row)
    return tuple(
        charted(category.word, part, shares(analysis.odds, part), category.colour)
        for category, part in parts.items()
    )


def summary(title: str, analyses: Sequence[Analysis], categories: bool) -> Table:
    named: list[dict[str, Fraction]] = [
        dict(zip(OPPOSED, analysis.opposed or (), strict=False))
        | {category.word: p for category, p in analysis.categories.items()}
        | {f"{tag} (tag)": p for tag, p in analysis.tags.items()}
        for analysis in analyses
    ]
    words = list(dict.fromkeys(word for chances in named for word in chances if categories))
    rows: list[list[Cell]] = [
        [
            analysis.title,
            *(chance(chances[word]) if word in chances else None for word in words),
            f"{analysis.odds.lowest} to {analysis.odds.highest}",
            decimal(analysis.odds.mean),
            decimal(analysis.odds.variance),
        ]
        for analysis, chances in zip(analyses, named, strict=True)
    ]
    return Table(title, ["Roll", *words, "Range", "Mean", "Variance"], rows, sideways=categories)


def _bands(analysis: Analysis) -> Table:
    ruleset, attempt = analysis.ruleset, analysis.attempt
    if ruleset.table:
        assert attempt.difficulty is not None
        tabled = min(attempt.size, ruleset.table.pools)
        row = ruleset.table.rows[tabled, attempt.difficulty]
        note = "The game rolls one d1000 and looks it up here. Low rolls are good."
        if further := attempt.size - tabled:
            note += f" This is the row for {dice(tabled)}; {dice(further)} more are plain d10s."
    else:
        row = make_row(analysis.odds)
        note = f"{ruleset.name} rolls real dice. These are its odds, rounded to a d1000."
    return Table(f"d1000 bands for {analysis.title}", ["Successes", "From", "To"], row, note)


ODDS = Page(
    "odds",
    "Odds",
    "Type a roll as you would in the game, with numbers in place of stats. Add another roll or "
    "tick another ruleset to lay one over the other.",
    ("roll", "ruleset"),
    _report,
    _form,
)

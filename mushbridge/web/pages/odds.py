"""The odds of one roll, or of several laid over one another."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Result
from mushbridge.basics.words import count, dice, listed
from mushbridge.commands.analysis import OPPOSED, Analysis, analyse
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import Category
from mushbridge.dice.systems.newdice import make_row
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, summaries, typed
from mushbridge.web.bins import Bin, axis, bins, charted, shares
from mushbridge.web.charts import Bars, Chart, Lines, Series, percentages
from mushbridge.web.page import Page
from mushbridge.web.query import Mistake, Query
from mushbridge.web.report import Cell, DataTable, Notice, Report, chance
from mushbridge.web.sizes import cautions
from mushbridge.web.typed import MOST_OVERLAID

EXAMPLES = "6@6, 3d6+2, 5 vs Guard/4"


def sample(ruleset: Ruleset) -> str:
    """A middling roll that the ruleset allows."""
    return str(min(ruleset.sizes, key=lambda size: abs(size - 6)))


def _rolls(query: Query) -> list[str]:
    """What was typed; or an example, which must stand in its box to be compared with."""
    ruleset = query.shelf.get(query.first("ruleset", query.usual()).lower())
    return query.every("roll") or [sample(ruleset) if ruleset else ""]


def _form(query: Query) -> forms.Form:
    first, *others = [*_rolls(query), ""][:MOST_OVERLAID]
    return forms.simple(
        "odds",
        forms.roll_box("Roll", first, EXAMPLES),
        *(forms.roll_box("Compare with", roll) for roll in others),
        forms.some_rulesets(query, query.shelf, query.usual()),
    )


def _analyses(query: Query) -> list[Analysis]:
    rulesets = query.rulesets(query.usual(), MOST_OVERLAID)
    rolls = query.several("roll", MOST_OVERLAID) or _rolls(query)
    if (asked := len(rolls) * len(rulesets)) > MOST_OVERLAID:
        raise Refusal(
            f"{count(len(rolls), 'roll')} under {count(len(rulesets), 'ruleset')} make {asked} "
            f"lines; the limit is {MOST_OVERLAID}. Untick a ruleset, or empty a box."
        )
    found = []
    for roll in rolls:
        for ruleset in rulesets:
            analysis = _analysis(query, roll, ruleset, named=len(rulesets) > 1)
            if query.every("roll") and query.lacks_default() and _needs(analysis, ruleset):
                # Another ruleset's odds could be taken for the game's, so give the game's fault.
                query.rulesets(query.source.default)
            found.append(analysis)
    return _distinct(found)


def _distinct(analyses: Sequence[Analysis]) -> list[Analysis]:
    """Plain dice are shown once, unless rulesets judge them differently. Then those are named."""
    alike: dict[tuple[object, ...], list[Analysis]] = {}
    for each in analyses:
        verdicts = tuple((category.word, p) for category, p in each.categories.items())
        alike.setdefault((each.title, each.odds, each.opposed, verdicts), []).append(each)
    titles, shown = [same[0].title for same in alike.values()], []
    for same in alike.values():
        first, names = same[0], listed(dict.fromkeys(each.ruleset.name for each in same))
        differs = titles.count(first.title) > 1
        shown.append(replace(first, title=f"{first.title} ({names})") if differs else first)
    return shown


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
    first, alone = analyses[0], len(analyses) == 1
    lines = _lines(analyses)
    rows, word = bins(list(lines.values())), _score_word(analyses)
    subject = first.title if alone else f"{len(analyses)} rolls compared"
    at_least = Lines(
        f"At least: {subject}" if alone else "The chance of at least each result",
        word,
        "Chance of at least this (%)",
        tuple(charted(label, rows, _at_least(odds, rows)) for label, odds in lines.items()),
    )
    charts, contests = [distribution_chart(analyses), at_least], _contests(analyses)
    tables = [
        summaries.table("In short", analyses, categories=True),
        _every_result(analyses, word, rows),
        *(_bands(a) for a in analyses if a.ruleset.tableable and not a.attempt.handfuls),
    ]
    low = dict.fromkeys(
        a.ruleset.name for a in analyses if a.opposed and a.ruleset.better(a.attempt) < 0
    )
    notices = [Notice(f"Under {name}, low rolls are the good ones.") for name in low]
    return Report(
        f"Odds for {subject}" if alone else subject,
        [*charts, *contests],
        tables,
        notices + cautions(analysis.ruleset for analysis in analyses),
        main_table=2,
        headlines=[summaries.headline(each, "" if alone else each.title) for each in analyses],
        layout=[*contests, *charts, *tables],
    )


def _lines(analyses: Sequence[Analysis]) -> dict[str, Distribution]:
    """What the charts draw: each roll, or both sides of an opposed one."""
    return {label: odds for a in analyses for label, odds in (a.sides or {a.title: a.odds}).items()}


def _at_least(odds: Distribution, rows: Sequence[Bin]) -> list[Fraction]:
    return list(accumulate(reversed(shares(odds, rows))))[::-1]


def _every_result(analyses: Sequence[Analysis], word: str, rows: Sequence[Bin]) -> DataTable:
    """Each roll's own results, and then those of any opponents."""
    rolls = {f"{a.title}: " if len(analyses) > 1 else "": a.odds for a in analyses}
    rolls |= {f"{label}: ": odds for a in analyses for label, odds in list(a.sides.items())[1:]}
    columns: dict[str, list[Fraction]] = {}
    for prefix, odds in rolls.items():
        columns[f"{prefix}Chance"] = shares(odds, rows)
        columns[f"{prefix}At least"] = _at_least(odds, rows)
    results: list[list[Cell]] = [
        [row.label, *(chance(column[place]) for column in columns.values())]
        for place, row in enumerate(rows)
    ]
    return DataTable("Every result", [word, *columns], results)


def _contests(analyses: Sequence[Analysis]) -> list[Chart]:
    """A chart of who wins, if any roll is opposed."""
    bars = percentages((a.title, dict(enumerate(a.opposed))) for a in analyses if a.opposed)
    title = f"Who wins: {bars[0].label}" if len(bars) == 1 else "Who wins"
    return [Bars(title, "For you", "Chance (%)", bars, OPPOSED)] if bars else []


def _score_word(analyses: Sequence[Analysis]) -> str:
    pools = all(analysis.ruleset.counts_successes(analysis.attempt) for analysis in analyses)
    return "Successes" if pools else "Result"


def distribution_chart(analyses: Sequence[Analysis]) -> Chart:
    lines = _lines(analyses)
    rows = bins(list(lines.values()))
    across = axis(_score_word(analyses), rows)
    if len(lines) > 1:
        drawn = tuple(charted(label, rows, shares(odds, rows)) for label, odds in lines.items())
        return Lines("The chance of each result", across, "Chance (%)", drawn)
    only = analyses[0]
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


def _bands(analysis: Analysis) -> DataTable:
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
    return DataTable(f"d1000 bands for {analysis.title}", ["Successes", "From", "To"], row, note)


ODDS = Page(
    "odds",
    "Odds",
    "Type a roll as you would in the game, with numbers in place of stats. Add another roll or "
    "tick another ruleset to lay one over the other.",
    ("roll", "ruleset"),
    _report,
    [_form],
)

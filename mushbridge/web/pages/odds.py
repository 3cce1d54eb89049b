"""The odds of one roll, or of several laid over one another."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Result
from mushbridge.basics.words import count, dice, listed
from mushbridge.commands.analysis import OPPOSED, Analysis, analyse, order_from
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import Category
from mushbridge.dice.systems.newdice import make_row
from mushbridge.grammar.foreign import Unread
from mushbridge.grammar.typed import tidy
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, summaries, switches
from mushbridge.web.bins import Bin, axis, bins, charted, shares
from mushbridge.web.charts import Bars, Chart, Lines, Series, percentages
from mushbridge.web.page import Page
from mushbridge.web.query import Mistake, Query, address
from mushbridge.web.report import Cell, DataTable, Headline, Hyperlink, Notice, Report, chance
from mushbridge.web.sizes import cautions, switch_fields

EXAMPLES = "6@6, 3d6+2, 5 vs Guard/4"
MOST_OVERLAID = 6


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
        *switch_fields(query, query.usual()),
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
        order = order_from(roll, ruleset, query.shelf, partial(switches.used, query))
        analysis = analyse(order, query.budget)
    except Mistake:
        raise
    except Refusal as refusal:
        offers = _two_rolls(query, roll, ruleset, refusal) if isinstance(refusal, Unread) else []
        fault = refusal.cause
        if offers:
            fault = "That is two rolls. Put the second under “Compare with”, or join them with +."
        fault += f" (That is under {ruleset.name}.)" if named else ""
        raise Mistake("roll", fault, roll, offers) from None
    name, options = analysis.ruleset.name, analysis.attempt.options
    assumed = switches.assumed(analysis.ruleset, options)
    return replace(analysis, title=analysis.title.replace(f"({name})", f"({assumed})"))


def _two_rolls(query: Query, roll: str, ruleset: Ruleset, unread: Unread) -> list[Hyperlink]:
    """Links to what was read and the rest, compared and added up, if each is a roll by itself.

    A + that is typed into an address arrives as a space.
    """
    first = tidy(roll).removesuffix(unread.rest).rstrip(" ,;")
    second = re.sub(r"(?i)^(and|or) ", "", unread.rest)
    readings = {f"Compare {first} and {second}": [first, second]} if first != second else {}
    readings[f"Show {first}+{second}"] = [f"{first}+{second}"]
    kept, links = [pair for pair in query.pairs if pair[0] != "roll"], []
    for words, rolls in readings.items():
        with suppress(Refusal):
            for each in (first, second, *rolls):
                order_from(each, ruleset, query.shelf)
            links.append(Hyperlink(words, address("odds", [*(("roll", r) for r in rolls), *kept])))
    return links


def _report(query: Query) -> Report:
    analyses = _analyses(query)
    first, alone = analyses[0], len(analyses) == 1
    lines = _lines(analyses)
    rows, word = bins(list(lines.values())), _score_word(analyses)
    subject = first.title if alone else f"{len(analyses)} rolls compared"
    charts, contests = [distribution_chart(analyses)], _contests(analyses)
    for bound in dict.fromkeys(map(_bound, analyses)):
        drawn = _lines([each for each in analyses if _bound(each) == bound]).items()
        charts.append(
            Lines(
                f"{bound}: {subject}" if alone else f"The chance of {bound.lower()} each result",
                word,
                f"Chance of {bound.lower()} this (%)",
                tuple(charted(label, rows, _running(odds, rows, bound)) for label, odds in drawn),
            )
        )
    tables = [
        summaries.table("In short", analyses, categories=True),
        _every_result(analyses, word, rows),
        *(_bands(a) for a in analyses if a.ruleset.tableable and not a.attempt.handfuls),
    ]
    low = dict.fromkeys(
        a.ruleset.name for a in analyses if a.opposed and a.ruleset.better(a.attempt) < 0
    )
    notices = [Notice(f"Under {name}, low rolls are the good ones.") for name in low]
    notices += switches.notices(query, (a.ruleset for a in analyses if not a.attempt.handfuls))
    return Report(
        f"Odds for {subject}" if alone else subject,
        [*charts[:2], *contests, *charts[2:]],
        tables,
        notices + cautions(analysis.ruleset for analysis in analyses),
        main_table=2,
        headlines=[Headline(*each.answer(), "" if alone else each.title) for each in analyses],
        layout=[*contests, *charts, *tables],
    )


def _lines(analyses: Sequence[Analysis]) -> dict[str, Distribution]:
    """What the charts draw: each roll, or both sides of an opposed one."""
    return {label: odds for a in analyses for label, odds in (a.sides or {a.title: a.odds}).items()}


def _bound(analysis: Analysis) -> str:
    """Where low rolls win, the question is the chance of a result or less."""
    return "At most" if analysis.ruleset.better(analysis.attempt) < 0 else "At least"


def _running(odds: Distribution, rows: Sequence[Bin], bound: str) -> list[Fraction]:
    way = 1 if bound == "At most" else -1
    return list(accumulate(shares(odds, rows)[::way]))[::way]


def _every_result(analyses: Sequence[Analysis], word: str, rows: Sequence[Bin]) -> DataTable:
    """Each roll's own results, and then those of any opponents."""
    rolls = {f"{a.title}: " if len(analyses) > 1 else "": (a, a.odds) for a in analyses}
    rolls |= {f"{side}: ": (a, odds) for a in analyses for side, odds in list(a.sides.items())[1:]}
    columns: dict[str, list[Fraction]] = {}
    for prefix, (analysis, odds) in rolls.items():
        columns[f"{prefix}Chance"] = shares(odds, rows)
        columns[f"{prefix}{_bound(analysis)}"] = _running(odds, rows, _bound(analysis))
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
    ("roll", "ruleset", "switches"),
    _report,
    [_form],
    most_rulesets=MOST_OVERLAID,
)

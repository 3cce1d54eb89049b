"""How often each result came up in public rolls, beside what the odds expect."""

import time
from dataclasses import replace
from fractions import Fraction

from mushbridge.basics.words import excerpt, listed
from mushbridge.ledger.stats import DAYS, Asked, Counts, Stats
from mushbridge.web import forms, published
from mushbridge.web.charts import Bars, Series
from mushbridge.web.page import Page
from mushbridge.web.query import Mistake, Query, address
from mushbridge.web.report import Cell, DataTable, Hyperlink, Notice, Report, chance, decimal

_NUMBERS = range(-1_000_000, 1_000_001)
_MOST_DIFFICULTIES = 20
_COLUMNS = ["Came up", "Share", "Expected", "Expected share"]
_NO_VERDICT = (
    "No verdict can be given, since the record has been changed. These counts may be false. Tell "
    "staff."
)


def _form(query: Query) -> forms.Form:
    return forms.simple(
        "stats",
        forms.one_ruleset(query, query.shelf, query.usual()),
        forms.Field("short", "player", "Player", [query.first("player")], hint="Anyone"),
        forms.number(query, "pool", "Pool or skill", "Any"),
        forms.number(query, "difficulty", "Difficulty", "Any"),
        forms.number(query, "days", "Days back"),
    )


def _report(query: Query) -> Report:
    (ruleset,) = query.rulesets(query.usual(), most=1)
    asked = Asked(
        query.text("player") or "",
        query.number("pool", _NUMBERS),
        query.number("difficulty", _NUMBERS),
        query.number("days", DAYS),
    )
    asked.check(ruleset)
    changed = query.source.library.last_change(ruleset.name)
    with query.source.chain() as chain:
        found = published.stats(chain, ruleset, asked, changed, int(time.time()))
        checked = published.recent_audit(chain)
        is_changed = bool(checked.warning()) or published.is_miscounted(chain)
    title, counts, warnings = "How the dice fell", found.in_all, published.warnings(checked)
    conclusion = [_NO_VERDICT] if is_changed else found.conclusion()
    notices = [Notice(said) for said in (found.title, *conclusion)]
    if not counts.throws:
        return Report(title, notices=warnings + notices)
    if is_changed or counts.strays():
        notices[1] = replace(notices[1], mood="bad")
    rows: list[list[Cell]] = [[word, *_beside(counts, word)] for word in counts.expected]
    results = DataTable("Each result", ["Result", *_COLUMNS], rows)
    chart, table = _by_difficulty(found, _result(query, counts, ruleset.botch))
    kept = [pair for pair in query.pairs if pair[0] != "result"]
    links = [
        Hyperlink(f"Chart {word}", address("stats", [*kept, ("result", word)]))
        for word in counts.expected
    ]
    table = replace(table, links=links)
    return Report(
        title, [chart], [results, table], warnings + notices, layout=[results, chart, table]
    )


def _result(query: Query, counts: Counts, botch: str | None) -> str:
    """The result to chart: the one asked for, or else the botch, or else the last."""
    words = list(counts.expected)
    if not (typed := query.text("result")):
        return next((word for word in words if word.removesuffix(" (tag)") == botch), words[-1])
    for word in words:
        if word.casefold() == typed.casefold():
            return word
    raise Mistake(
        "result", f"These rolls have no '{excerpt(typed)}'. Choose {listed(words, 'or')}."
    )


def _beside(counts: Counts, word: str) -> list[Cell]:
    seen, expected = counts.seen[word], counts.expected.get(word, 0)
    share, expected_share = Fraction(seen, counts.throws), Fraction(expected / counts.throws)
    return [seen, chance(share), decimal(expected, ".1f"), chance(expected_share)]


def _by_difficulty(found: Stats, word: str) -> tuple[Bars, DataTable]:
    every = sorted(found.by_difficulty.items(), key=lambda each: -each[1].throws)
    shown = sorted(every[:_MOST_DIFFICULTIES], key=lambda each: (each[0] is None, each[0]))
    named = {"None" if difficulty is None else str(difficulty): each for difficulty, each in shown}
    seen = [100 * each.seen[word] / each.throws for each in named.values()]
    expected = [100 * each.expected.get(word, 0) / each.throws for each in named.values()]
    bars = Series("Came up", tuple(enumerate(seen))), Series("Expected", tuple(enumerate(expected)))
    rows: list[list[Cell]] = [
        [name, each.throws, *_beside(each, word)] for name, each in named.items()
    ]
    title, note = f"{word} by difficulty", "Where rolls are few, large gaps are usual."
    if len(every) > len(shown):
        note += f" These are the {len(shown)} most rolled difficulties."
    return (
        Bars(title, "Difficulty", "Share of rolls (%)", bars, tuple(named)),
        DataTable(title, ["Difficulty", "Rolls", *_COLUMNS], rows, note),
    )


STATS = Page(
    "stats",
    "Stats",
    "How often each result really came up in public rolls, since the rules last changed or over "
    "some days.",
    ("ruleset", "player", "pool", "difficulty", "days", "result"),
    _report,
    [_form],
    ledger=True,
)

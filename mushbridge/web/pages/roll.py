"""One public roll: its dice, and its proof."""

import re
from contextlib import suppress

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Roll, plain
from mushbridge.basics.words import excerpt, when
from mushbridge.commands.analysis import share
from mushbridge.kinds import wording
from mushbridge.kinds.kind import kind_of
from mushbridge.ledger.check import CANNOT_SHOW
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, published
from mushbridge.web.bins import axis, bins, charted, shares
from mushbridge.web.charts import Bars, Chart
from mushbridge.web.page import Page
from mushbridge.web.query import Mistake, Query, address
from mushbridge.web.report import Cell, DataTable, Hyperlink, Notice, Report, chance

NUMBERS = range(1, 10**15)

# As people copy it: 72, #72, (roll 1,042), or a result line's "..., roll 72) - a reason".
_NUMBER = re.compile(r"(?i)^\(?(?:roll)? ?#? ?([0-9][0-9,]{0,18})[).]*$|\broll ([0-9]{1,15})\)")


def _number(typed: str) -> int | None:
    found = _NUMBER.search(typed)
    number = int((found[1] or found[2]).replace(",", "")) if found else 0
    return number if number in NUMBERS else None


def number_form(query: Query) -> forms.Form:
    """The box keeps what could not be read. After a number it is empty, ready for the next."""
    typed = query.first("id")
    box = forms.Field("number", "id", "Roll number", ["" if _number(typed) else typed])
    return forms.simple("roll", box, button="Look up")


def player_link(name: str) -> Hyperlink:
    return Hyperlink(name, address("rolls", [("player", name)]))


def _one(query: Query) -> Report:
    typed = query.text("id") or ""
    if not (number := _number(typed)):
        fault = f"'{excerpt(typed)}' is not one. " if typed else ""
        raise Mistake("id", f"{fault}Give the number that ends a result line, as in roll 72.")
    with query.source.chain() as chain:
        evidence = published.public_roll(chain, number)
    roll, ruleset, seed, finding = evidence.roll, evidence.ruleset, evidence.seed, evidence.check()
    mood = "bad" if finding.is_suspect else "good" if finding.recomputed else "plain"
    verdict = Notice(str(finding), mood)
    if not roll:
        return Report(f"Roll {number}", notices=[verdict])
    proof = {
        "Recorded": when(roll.time),
        "Ruleset": roll.ruleset,
        "Seed commitment": roll.commitment,
        "Seed": seed.hex() if seed else "" if roll.offline or finding.fault else "Not yet revealed",
        "Nonce": roll.nonce,
        "Rules digest": roll.rules,
        "Table digest": roll.table,
        "Link in the chain": evidence.entry.link,
    }
    how = (
        "The commitment is the SHA-256 of the seed's bytes. The dice are read from HMAC-SHA256, "
        f"keyed with the seed, of the text {roll.id}:{roll.nonce}:0, then :1 and so on. Each "
        "big-endian 32-bit word gives one face: its remainder by the sides, plus 1. A word past "
        "the last whole multiple of the sides is skipped."
    )
    facts: list[list[Cell]] = [[name, value] for name, value in proof.items() if value]
    facts += [
        ["Follows from", Hyperlink(f"Roll {each}", address("roll", [("id", str(each))]))]
        for each in roll.builds_on
    ]
    tables = [
        DataTable("The proof", ["Item", "Value"], facts, "" if roll.offline else how, wordy=True)
    ]
    charts: list[Bars] = []
    # The throws of an altered record may make no sense under its rules.
    if ruleset and not finding.fault:
        throws, charts = _throws(query, roll, ruleset)
        tables.insert(0, throws)
    line, where = plain(roll.line), Notice(wording.whereabouts(roll))
    notices = [Notice(line, "quote"), verdict, where, Notice(CANNOT_SHOW)]
    if finding.is_suspect:
        notices = [verdict, Notice(f"It reads: {line}", "quote")]
    layout: list[Chart | DataTable] = [*tables[:-1], *charts, tables[-1]]
    return Report(f"Roll {number}", charts, tables, notices, layout=layout)


def _throws(query: Query, roll: Roll, ruleset: Ruleset) -> tuple[DataTable, list[Bars]]:
    """The throws, and where those like the first fell among its possible results."""
    rows: list[list[Cell]] = []
    odds = {}
    for attempt in dict.fromkeys(throw.attempt for throw in roll.throws):
        # The game will roll dice whose exact odds are out of reach.
        with suppress(Refusal):
            odds[attempt] = ruleset.odds(attempt)
    for throw in roll.throws:
        score, known = throw.result.score, odds.get(throw.attempt)
        likelihood = chance(share(known, range(score, score + 1))) if known else None
        category = plain(wording.category(ruleset, throw)) or None
        by = player_link(throw.name) if throw.player else throw.name
        rows.append([by, score, category, wording.dice(throw.result, whole=True), likelihood])
    columns = ["By", "Result", "Category", "Dice", "Chance"]
    came_to = kind_of(roll, ruleset).ending() if roll.outcome else ""
    few = len(rows) < 3
    table = DataTable(
        "What came up", columns, rows, came_to and f"{came_to}.", wordy=not few, sideways=few
    )
    first = roll.throws[0]
    if first.attempt not in odds:
        return table, []
    scores = {throw.result.score for throw in roll.throws if throw.attempt == first.attempt}
    every = bins([odds[first.attempt]])
    hit = [row for row in every if any(score in row.scores for score in scores)]
    parts = (
        ("What came up", hit, ""),
        ("Other results", [r for r in every if r not in hit], "none"),
    )
    drawn = (charted(name, part, shares(odds[first.attempt], part), c) for name, part, c in parts)
    series = tuple(each for each in drawn if each.points)
    title = f"Roll {roll.id} among its possible results"
    return table, [Bars(title, axis("Result", every), "Chance (%)", series, apart=True)]


ROLL = Page(
    "roll",
    "",
    "Unless it is marked offline, its dice come from a seed that was committed to beforehand.",
    ("id",),
    _one,
    [number_form],
    ledger=True,
    way_out=Hyperlink("All public rolls", "rolls"),
)

"""The public rolls' results beside their exact odds."""

from dataclasses import replace

from mushbridge.basics.words import count
from mushbridge.ledger.fairness import ENOUGH, Fairness, assess
from mushbridge.web import published
from mushbridge.web.charts import Bars, Series
from mushbridge.web.page import Page
from mushbridge.web.query import Query
from mushbridge.web.report import Cell, DataTable, Notice, Report, decimal

_NO_VERDICT = (
    "No verdict can be given, since the record has been changed. Altered rolls are left out below."
)


def _report(query: Query) -> Report:
    with query.source.chain() as chain:
        checked = published.recent_audit(chain)
        rolls = published.recent_rolls(chain, checked)
        found = assess(rolls, chain.snapshots(), budget=query.budget)
    mood = "bad" if found.alarms() else "good" if found.throws >= ENOUGH else "plain"
    verdict = Notice(found.verdict(), mood)
    if checked.warning():
        verdict = Notice(_NO_VERDICT, "bad")
    parts = [_categories(found)] if found.counted() else []
    parts += [_tenths(found)] if found.throws else []
    return Report(
        "Are the dice fair?",
        [chart for chart, _ in parts],
        [table for _, table in parts],
        [verdict, Notice(_what_is_counted(found)), *published.warnings(checked)],
    )


def _what_is_counted(found: Fairness) -> str:
    """Sentences that lead from the number of rolls to the totals of the tables."""
    if not (found.rolls or found.unruled):
        return "There are no public rolls to count yet."
    thrown = found.throws + found.skipped
    said = [
        f"This looks at {count(found.rolls, 'public roll')}, from the game's last "
        f"{published.WINDOW:,} rolls at most."
    ]
    if thrown > found.rolls:
        said.append(
            f"That makes {thrown} throws, since some rolls throw the dice more than once: a "
            "contest has a throw for each side."
        )
    if found.skipped:
        said.append(f"Left out: {count(found.skipped, 'throw')} too large for exact odds here.")
    said.append(f"So it counts {count(found.throws, 'throw')}.")
    if found.untargeted:
        said.append(
            f"Of those, {found.untargeted} had no target, like a plain 3d6, and can be judged "
            "only as high or low."
        )
    if found.offline:
        said.append(found.offline_note())
    if found.unruled:
        said.append(f"Not looked at: {count(found.unruled, 'offline roll')} whose rules are lost.")
    return " ".join(said)


def _categories(found: Fairness) -> tuple[Bars, DataTable]:
    tallies = dict(found.counted())
    seen = [round(tally.seen) for tally in tallies.values()]
    expected = [tally.expected for tally in tallies.values()]
    chart, table = _beside("Each category", "Category", list(tallies), seen, expected)
    rows = [[*row, t.usual] for row, t in zip(table.rows, tallies.values(), strict=True)]
    if bare := found.untargeted:
        rows.append(["No target", bare, decimal(bare, ".1f"), None])
    note = "Fair dice land in the usual range about 19 times in 20."
    if found.tags:
        note += " A tag comes along with a category, so leave the tags out when you add up."
    return chart, DataTable(table.title, [*table.columns, "Usually"], rows, note)


def _tenths(found: Fairness) -> tuple[Bars, DataTable]:
    chart, table = _beside(
        "Each tenth of the odds",
        "Tenth (1 is the worst luck)",
        [str(tenth + 1) for tenth in range(10)],
        [found.tenths[tenth] for tenth in range(10)],
        [found.throws / 10] * 10,
    )
    note = (
        "Each throw is graded from 1 to 10 by how lucky it was for its own dice. Fair dice earn "
        "each grade about equally often."
    )
    return chart, replace(table, note=note)


def _beside(
    subject: str, across: str, names: list[str], seen: list[int], expected: list[float]
) -> tuple[Bars, DataTable]:
    title = f"{subject}, seen and expected"
    series = Series("Seen", tuple(enumerate(seen))), Series("Expected", tuple(enumerate(expected)))
    rows: list[list[Cell]] = [
        [name, had, decimal(due, ".1f")]
        for name, had, due in zip(names, seen, expected, strict=True)
    ]
    return (
        Bars(title, across, "Throws", series, tuple(names)),
        DataTable(title, [across, "Seen", "Expected"], rows),
    )


FAIRNESS = Page(
    "fairness",
    "Fairness",
    "What really came up, beside what the exact odds of those very rolls expect.",
    (),
    _report,
    ledger=True,
)

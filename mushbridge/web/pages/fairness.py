"""The public rolls' results beside their exact odds."""

from mushbridge.ledger.fairness import ENOUGH, assess
from mushbridge.web import published
from mushbridge.web.charts import Bars, Series
from mushbridge.web.page import Page
from mushbridge.web.query import Query
from mushbridge.web.report import Cell, Notice, Report, Table, decimal
from mushbridge.words import count


def _report(query: Query) -> Report:
    with query.source.chain() as chain:
        rolls = published.recent_rolls(chain)
        found = assess(rolls, chain.snapshots(), budget=query.budget)
        damage = published.damage(chain, found.damaged)
    mood = "bad" if found.alarms() else "good" if found.throws >= ENOUGH else "plain"
    counted = f"This counts {count(found.throws, 'public throw')}"
    counted += f", from the last {published.WINDOW:,} rolls at most."
    if found.skipped:
        counted += f" Left out: {count(found.skipped, 'throw')} too large for exact odds here."
    if found.offline:
        counted += f" {found.offline_note()}"
    tallies, tenths = dict(found.counted()), range(10)
    parts = []
    if tallies:
        seen = [round(tally.seen) for tally in tallies.values()]
        expected = [tally.expected for tally in tallies.values()]
        chart, table = _beside("Each category", "Category", list(tallies), seen, expected)
        rows = [[*row, t.usual] for row, t in zip(table.rows, tallies.values(), strict=True)]
        note = "Fair dice land in the usual range about 19 times in 20."
        parts.append((chart, Table(table.title, [*table.columns, "Usually"], rows, note)))
    if found.throws:
        parts.append(
            _beside(
                "Each tenth of the odds",
                "Tenth (1 is the worst luck)",
                [str(tenth + 1) for tenth in tenths],
                [found.tenths[tenth] for tenth in tenths],
                [found.throws / 10 for _ in tenths],
            )
        )
    return Report(
        "Are the dice fair?",
        [chart for chart, _ in parts],
        [table for _, table in parts],
        [Notice(found.verdict(), mood), Notice(counted), *damage],
    )


def _beside(
    subject: str, across: str, names: list[str], seen: list[int], expected: list[float]
) -> tuple[Bars, Table]:
    title = f"{subject}, seen and expected"
    series = Series("Seen", tuple(enumerate(seen))), Series("Expected", tuple(enumerate(expected)))
    rows: list[list[Cell]] = [
        [name, had, decimal(due, ".1f")]
        for name, had, due in zip(names, seen, expected, strict=True)
    ]
    return (
        Bars(title, across, "Throws", series, tuple(names)),
        Table(title, [across, "Seen", "Expected"], rows),
    )


FAIRNESS = Page(
    "fairness",
    "Fairness",
    "What really came up, beside what the exact odds of those very rolls expect.",
    (),
    _report,
    ledger=True,
)

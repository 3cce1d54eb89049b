"""The commitments to the public seeds, and the seeds that have been revealed."""

from collections import Counter

from mushbridge.basics.words import when
from mushbridge.web import published
from mushbridge.web.charts import Bars, Series
from mushbridge.web.page import Page
from mushbridge.web.query import Query
from mushbridge.web.report import Cell, DataTable, Notice, Report

_LISTED = 100
_CHARTED = 10


def _report(query: Query) -> Report:
    with query.source.chain() as chain:
        known = published.commitments(chain, _LISTED)
        rolls = published.recent_rolls(chain)
        drawn = Counter(roll.commitment for roll in rolls)
    if not known:
        return Report("Seed commitments", notices=[Notice("No seed has been committed yet.")])
    rows: list[list[Cell]] = [
        [
            when(each.since),
            each.sha256,
            each.seed.hex() if each.seed else "Still in use, so still secret",
            drawn[each.sha256],
        ]
        for each in known
    ]
    latest = known[:_CHARTED][::-1]
    chart = Bars(
        "Public rolls drawn from the latest seeds",
        "Commitment, oldest first",
        "Rolls",
        (Series("Rolls", tuple(enumerate(drawn[each.sha256] for each in latest))),),
        tuple(each.sha256[:6] for each in latest),
    )
    note = (
        f"The newest {_LISTED} at most; an older seed is on the page of each of its rolls. "
        f"Rolls are counted among the last {published.WINDOW:,} made."
    )
    columns = ["In use from", "Commitment (SHA-256)", "Seed", "Rolls"]
    return Report(
        "Seed commitments", [chart], [DataTable("Seeds", columns, rows, note, wordy=True)]
    )


SEEDS = Page(
    "seeds",
    "Seeds",
    "Public dice come from a secret seed. Its SHA-256 is published first and the seed itself "
    "later, so nobody can swap it once the rolls are made.",
    (),
    _report,
    ledger=True,
)

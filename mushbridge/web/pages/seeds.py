"""The commitments to the public seeds, and the seeds that have been revealed."""

from collections import Counter

from mushbridge.basics.words import when
from mushbridge.ledger.audit import Commitment, commitments
from mushbridge.web import published
from mushbridge.web.charts import Bars, Series
from mushbridge.web.page import Page
from mushbridge.web.query import Query
from mushbridge.web.report import Cell, DataTable, Notice, Report

_LISTED = 100
_CHARTED = 10


def _report(query: Query) -> Report:
    with query.source.chain() as chain:
        known = commitments(chain, public=True, most=_LISTED)
        checked = published.recent_audit(chain)
        drawn = Counter(roll.commitment for roll in published.recent_rolls(chain, checked))
    notices = published.warnings(checked)
    if not known:
        notices.append(Notice("No seed has been committed yet."))
        return Report("Seed commitments", notices=notices)
    if any(each.fault for each in known):
        notices.insert(0, Notice("A seed does not match its commitment. Tell staff.", "bad"))
    rows: list[list[Cell]] = [
        [when(each.since) if each.since else None, each.sha256, _seed(each), drawn[each.sha256]]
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
    table = DataTable("Seeds", columns, rows, note, wordy=True)
    return Report("Seed commitments", [chart], [table], notices)


def _seed(promised: Commitment) -> Cell:
    if promised.fault:
        return Notice(promised.fault, "bad")
    return promised.seed.hex() if promised.seed else "Still in use, so still secret"


SEEDS = Page(
    "seeds",
    "Seeds",
    "Public dice come from a secret seed. Its SHA-256 is published first and the seed itself "
    "later, so nobody can swap it once the rolls are made.",
    (),
    _report,
    ledger=True,
)

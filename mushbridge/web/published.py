"""The only way from the ledger to a page. Private and unshown rolls and secret seeds stop here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from mushbridge.basics.recorded import Roll
from mushbridge.ledger.audit import Audit, audit, removal
from mushbridge.ledger.chain import Chain
from mushbridge.ledger.check import Evidence
from mushbridge.ledger.search import Wanted, public_rolls, stretches
from mushbridge.ledger.stats import Asked, Stats, gather
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web.report import Notice
from mushbridge.web.source import Missing

# How many roll numbers a page's totals look back over.
WINDOW = 10_000
# How many one page of a search goes through, so that a long ledger costs no more than a short one.
SEARCHED = 5 * WINDOW
_PAST_ALL = 2**62


@dataclass(frozen=True)
class Listing:
    """A page of rolls, the newest first. The next pages lie before `older` and after `newer`.

    Each of those is None if there is no such page. `cut_short` says that the search stopped at its
    limit, before it had filled the page.
    """

    rolls: list[Roll]
    older: int | None
    newer: int | None
    cut_short: bool


def _recent(chain: Chain) -> range:
    end = chain.head()[0] + 1
    return range(max(end - WINDOW, 1), end)


def recent_audit(chain: Chain) -> Audit:
    return audit(chain, [_recent(chain)])


def recent_rolls(chain: Chain, checked: Audit) -> Iterator[Roll]:
    """The oldest first, without any that the audit found false."""
    rolls = public_rolls(chain, _recent(chain), Wanted())
    return (roll for roll in rolls if not checked.is_false(roll.id))


def audit_of(chain: Chain, listed: Listing, before: int | None, after: int | None) -> Audit:
    """A page's rolls are all checked, with the numbers between them and up to the page's edge.

    A search may list rolls that lie far apart, and then only the latest of those numbers are.
    """
    numbers = [roll.id for roll in listed.rolls]
    stop = min(before or _PAST_ALL, chain.head()[0] + 1)
    stop = listed.newer + 1 if listed.newer and after is not None else stop
    start = after + 1 if after is not None else listed.older or 1
    span = range(max(start, stop - WINDOW), stop)
    return audit(chain, [span, *(range(n, n + 1) for n in numbers if n not in span)])


def listing(
    chain: Chain, wanted: Wanted, most: int, before: int | None = None, after: int | None = None
) -> Listing:
    """The rolls just before one number, or else just after one; or with neither, the latest."""
    search = partial(_search, chain, wanted, _stretches(chain, wanted))
    if after is not None:
        rolls, newer = search(most, after, back=False)
        return Listing(
            rolls[::-1],
            search(0, after + 1, back=True)[1],
            newer,
            bool(newer) and len(rolls) < most,
        )
    rolls, older = search(most, before or _PAST_ALL, back=True)
    newer = search(0, before - 1, back=False)[1] if before else None
    return Listing(rolls, older, newer, bool(older) and len(rolls) < most)


def _stretches(chain: Chain, wanted: Wanted) -> list[range]:
    """The runs of numbers that may hold the wanted dates.

    An offline roll is recorded some time after it was made, so a run to each side is kept too.
    """
    known = list(stretches(chain, WINDOW))
    times = [time for _, time in known]
    first = next((n for n, time in enumerate(times) if time >= wanted.since), len(times)) - 1
    last = max((n for n, time in enumerate(times) if time < wanted.until), default=0)
    return [numbers for numbers, _ in known[max(first - 1, 0) : last + 2]]


def _search(
    chain: Chain, wanted: Wanted, runs: list[range], most: int, edge: int, back: bool
) -> tuple[list[Roll], int | None]:
    """The nearest rolls beyond `edge`, and the edge to go on from if there may be more.

    That is next to a public roll or at a round number, so it tells nothing of any other roll.
    """
    if back:
        ahead = [range(s.start, min(s.stop, edge)) for s in reversed(runs) if s.start < edge]
    else:
        ahead = [range(max(s.start, edge + 1), s.stop) for s in runs if s[-1] > edge]
    searched = ahead[: SEARCHED // WINDOW]
    found = (roll for numbers in searched for roll in public_rolls(chain, numbers, wanted, back))
    rolls = list(islice(found, most + 1))
    if len(rolls) > most:
        return rolls[:most], rolls[most].id + (1 if back else -1)
    return rolls, searched[-1][0 if back else -1] if ahead != searched else None


def public_roll(chain: Chain, number: int) -> Evidence:
    # One answer for both, so that it tells nothing about a private roll.
    if not (evidence := Evidence.gather(chain, number, chain.viewer())):
        raise Missing(removal(chain, number) or "There is no public roll with that number.")
    return evidence


def stats(chain: Chain, ruleset: Ruleset, asked: Asked, changed: int, now: int) -> Stats:
    return gather(chain, chain.viewer(), ruleset, asked, changed, now)


def is_miscounted(chain: Chain) -> bool:
    """Whether the index, from which stats are counted, differs from some recent public roll."""
    rolls = public_rolls(chain, _recent(chain), Wanted())
    return not all(map(chain.throws(chain.viewer()).holds, rolls))


def warnings(checked: Audit) -> list[Notice]:
    notices = Notice(checked.warning(), "bad"), Notice(checked.caveat())
    return [notice for notice in notices if notice.text]

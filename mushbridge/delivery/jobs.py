"""Delivery's work in the ledger. Each runs inside a transaction that the caller commits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from mushbridge.delivery.events import Answer, Unshown
from mushbridge.delivery.exchange import TOO_SLOW
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import NOBODY, CommandRequest, OfflineRoll, Reply

T = TypeVar("T")


@dataclass(frozen=True)
class Resumption:
    """`commitment` is that of a fresh seed, and `gap` the roll numbers that the ledger lacked."""

    commitment: str | None
    gap: range
    unshown: list[Unshown]


def resume(records: Records, highest: int, new_seed: bool, time_of_day: int) -> Resumption:
    """The old seed is revealed no sooner: this ledger may be a copy of one that still rolls."""
    commitment = records.rotate(time_of_day) if new_seed else None
    return Resumption(commitment, records.resume_above(highest, time_of_day), records.unshown())


def answer_once(
    records: Records, job: Answer, now: float, respond: Callable[[], T]
) -> T | Reply | None:
    """Respond to a request unless it is stale, or None if it was drawn already.

    A reply that changed the ledger is kept with that change until the game has shown it.
    """
    request = job.request
    if isinstance(request, OfflineRoll):
        # It is never stale, and the game sends it again under a new ticket until it hears "ok".
        if records.has_drawn(request.nonce):
            return Reply(NOBODY, answer=("ok",))
    elif isinstance(request, CommandRequest) and records.has_drawn(request.nonce):
        return None
    elif now > job.fresh_until:
        return request.turned_down(TOO_SLOW, "lost")
    changes = records.database.total_changes
    content = respond()
    if isinstance(content, Reply) and records.database.total_changes > changes:
        records.keep_unshown(request.ticket, request.time, content)
    return content

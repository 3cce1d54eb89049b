"""The only way from the ledger to a page. Private and unshown rolls and secret seeds stop here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from mushbridge.ledger.chain import Chain
from mushbridge.ledger.check import Evidence
from mushbridge.sealed import Roll
from mushbridge.web.report import Notice
from mushbridge.web.source import Missing
from mushbridge.words import left_out

# How many roll numbers one page looks back over.
WINDOW = 10_000


@dataclass(frozen=True)
class Commitment:
    """`seed` is None while the seed is still in use."""

    sha256: str
    since: int
    seed: bytes | None


def window(chain: Chain, before: int | None = None) -> range:
    end = chain.head()[0] + 1
    end = min(end, before or end)
    return range(max(end - WINDOW, 1), end)


def public_rolls(chain: Chain, numbers: range) -> Iterator[Roll]:
    """The oldest first."""
    rolls = takewhile(lambda roll: roll.id < numbers.stop, chain.rolls(above=numbers.start - 1))
    unshown = chain.not_yet_shown()
    return (roll for roll in rolls if roll.public and roll.id not in unshown)


def public_roll(chain: Chain, number: int) -> Evidence:
    evidence = Evidence.gather(chain, number)
    # One answer for both, so that it tells nothing about a private roll.
    if not evidence or not evidence.public or number in chain.not_yet_shown():
        raise Missing("There is no public roll with that number.")
    return evidence


def damage(chain: Chain, more: Iterable[int] = ()) -> list[Notice]:
    """A notice of the public rolls that a page could not read."""
    entries = filter(None, map(chain.entry, [*chain.damaged, *more]))
    numbers = [entry.number for entry in entries if entry.kind == "roll" and entry.number]
    return [Notice(left_out(numbers), "bad")] if numbers else []


def commitments(chain: Chain, most: int) -> list[Commitment]:
    """The newest first."""
    return [
        Commitment(seed.commitment, seed.since, seed.secret if seed.retired else None)
        for seed in chain.seeds(public=True, most=most)
    ]

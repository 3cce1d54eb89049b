"""Checking many rolls, or the seeds, so that a list or a total shows nothing altered as fact.

Each roll gets the very check that its own page gives it. See `check`.
"""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain as chained
from itertools import pairwise

from mushbridge.basics.words import count, listed
from mushbridge.ledger import check
from mushbridge.ledger.chain import Chain, Entry, read_roll
from mushbridge.ledger.check import Evidence, Finding

# One look stops recomputing after this long. What it found is remembered, so the next goes further.
_SECONDS = 5
_MOST_REMEMBERED = 100_000
_MOST_NAMED = 10
# A link stands for its whole record. So with its commitment and seed, it settles what is found.
_recomputed: set[int] = set()


@dataclass
class Audit:
    """`suspect` has each public roll that is altered or in doubt.

    `broken` are other entries that were altered, and `removed` are numbers that have no entry.
    `hurried` rolls had their seals checked, but there was no time to recompute them.
    """

    suspect: dict[int, Finding] = field(default_factory=dict)
    broken: int = 0
    removed: list[range] = field(default_factory=list)
    hurried: int = 0

    def is_false(self, number: int) -> bool:
        return bool(self.suspect.get(number, Finding()).fault)

    def warning(self) -> str:
        """What is wrong, in a few sentences, or nothing."""
        false = [str(number) for number in self.suspect if self.is_false(number)]
        gone = [f"{each[0]} to {each[-1]}" if each[1:] else str(each[0]) for each in self.removed]
        said = [f"NOT VERIFIED: roll {_some(false)}."] if false else []
        said += [f"Removed: roll {_some(gone)}."] if gone else []
        if self.broken or (self.suspect and not said):
            said.append("The chain is broken at an entry that is not a public roll.")
        return " ".join(["The record has been changed.", *said, "Tell staff."]) if said else ""

    def caveat(self) -> str:
        rolls = count(self.hurried, "roll")
        return f"There was no time to recompute {rolls}. Reload to go on." if self.hurried else ""


def _some(numbers: list[str]) -> str:
    more = len(numbers) - _MOST_NAMED
    return listed([*numbers[:_MOST_NAMED], *([f"{more:,} more"] if more > 0 else [])])


def audit(chain: Chain, runs: Iterable[range]) -> Audit:
    """Check every entry in some runs of numbers. Only a public roll is recomputed, or named."""
    found, deadline = Audit(), time.monotonic() + _SECONDS
    if len(_recomputed) > _MOST_REMEMBERED:
        _recomputed.clear()
    seeds, snapshots = check.kept_seeds(chain, public=True), chain.snapshots()
    for numbers in runs:
        for evidence in _along(chain, numbers, found, seeds, snapshots):
            key = hash((evidence.entry.link, str(evidence.committed), evidence.seed))
            is_new = key not in _recomputed or not evidence.ruleset
            has_time = time.monotonic() < deadline
            finding = evidence.check(recompute=is_new and has_time)
            found.hurried += is_new and not has_time
            if finding.is_suspect:
                found.suspect[evidence.number] = finding
            elif has_time:
                _recomputed.add(key)
    return found


def removal(chain: Chain, number: int) -> str:
    """What to say of a roll that was taken out of the ledger, or nothing if it was not."""
    if number and audit(chain, [range(number, number + 1)]).removed:
        return f"NOT VERIFIED: Roll {number} was removed from the record. Tell staff."
    return ""


def _along(
    chain: Chain,
    numbers: range,
    found: Audit,
    seeds: Mapping[str, bytes | None],
    snapshots: Mapping[str, str],
) -> Iterator[Evidence]:
    """The public rolls. What is wrong between them goes into `found`."""
    last, last_link = chain.head()
    entries, viewer = chain.entries_around(numbers), chain.viewer()
    due, end = numbers.start, min(numbers.stop, last + 1)
    if first := next(entries, None):
        is_sealed = check.follows(first, chain.link_before(first))
        committed = check.promised(chain, chain.commit_before(first))
    for entry, after in pairwise(chained([first] if first else [], entries, [None])):
        assert entry is not None
        held = _numbers_of(entry)
        found.removed += filter(None, [range(due, min(held.start, end))])
        if held.start >= end:
            return
        due, is_followed = max(due, held.stop), check.is_followed(entry, after, last_link)
        if entry.kind == "commit":
            committed = check.promised(chain, entry)
        if entry.kind != "roll" or not held:
            found.broken += not is_sealed
        elif viewer.may_see(held.start, entry.kind, "room"):
            roll = read_roll(entry.record)
            yield Evidence(
                held.start, entry, roll, is_sealed, is_followed, committed, snapshots, seeds
            )
        is_sealed = is_followed
    found.removed += filter(None, [range(due, end)])


def _numbers_of(entry: Entry) -> range:
    """A roll's own number, or those that a gap skips."""
    with suppress(*check.DAMAGE):
        if entry.kind == "gap":
            gap = json.loads(entry.record)
            return range(gap["from"], gap["to"] + 1)
        return range(entry.number, entry.number + 1) if entry.number else range(0)
    return range(0)


@dataclass(frozen=True)
class Commitment:
    """What the chain promised of a seed. `seed` is None while that is secret, or with a `fault`."""

    sha256: str
    since: int
    seed: bytes | None
    fault: str = ""


def commitments(chain: Chain, public: bool, most: int) -> list[Commitment]:
    """The newest first. Each is read from the chain, so a seed that was swapped matches none."""
    seeds = check.kept_seeds(chain, public, most)
    found: list[Commitment] = []
    for entry in chain.commits(most):
        said = check.promised(chain, entry)
        digest, fault = str(said.get("public" if public else "private", "")), ""
        if not said:
            fault = "NOT VERIFIED: this commitment was altered. Tell staff."
        elif digest not in seeds or (found and not seeds[digest]):
            fault = "NOT VERIFIED: its seed was swapped or withheld. Tell staff."
        found.append(Commitment(digest, said.get("time", 0), seeds.get(digest), fault))
    return found

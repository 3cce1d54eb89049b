"""What "verified" means for one roll. The site, `+roll/verify` and the shell all decide it here.

`verify` applies `examine` along a whole export. `Evidence` applies it to one roll of a ledger,
after checking the links on either side of it and of its commitment.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Roll, Throw, plain, total
from mushbridge.kinds.kind import kind_of
from mushbridge.ledger import proof
from mushbridge.ledger.chain import Chain, Entry, Viewer, read_roll
from mushbridge.rulebook.ruleset import Ruleset

NOT_PROVED = (
    "Not proved: that a sheet, a difficulty or what was taken from an earlier roll was right, or "
    "that a roll was the player's only try. "
    "Nor that whoever runs the dice has not rewritten the chain: only a link noted at the time "
    "can show that."
)
# No config has ever allowed more, and a made-up roll with thousands would take minutes to check.
MOST_THROWS = 50
# What reading a damaged record or snapshot can raise.
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    Refusal,
)


@dataclass(frozen=True)
class Finding:
    """With no `fault`, a roll is `recomputed`, `offline`, or waiting for its seed."""

    fault: str = ""
    recomputed: bool = False
    offline: bool = False

    def __str__(self) -> str:
        if self.fault:
            return f"NOT VERIFIED: {self.fault}"
        if self.offline:
            return (
                "Not proved: the game drew this roll itself while the dice were offline, so no "
                "seed gives its dice. Its record has been sealed into the chain unchanged since."
            )
        if self.recomputed:
            return (
                "Verified: this record is sealed into the chain unchanged, and its revealed seed "
                "gives these dice."
            )
        return (
            "Not yet verified: this record is sealed into the chain unchanged, but its seed is "
            "still secret. The dice can be recomputed once that is revealed, within a day."
        )


def seal_of(salt: str, record: object) -> str:
    text = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return proof.seal(salt, text)


def altered(number: int) -> str:
    return f"Roll {number} was altered or damaged, or the entry before it was changed or removed."


@lru_cache(maxsize=16)
def read_rules(snapshot: str) -> Ruleset | None:
    """The ruleset in a snapshot, or None if it is damaged."""
    try:
        return Ruleset.from_snapshot(snapshot)
    except DAMAGE:
        return None


def rules_for(digest: str, snapshots: Mapping[str, str]) -> Ruleset | None:
    snapshot = str(snapshots.get(digest, ""))
    return read_rules(snapshot) if sha256(snapshot.encode()).hexdigest() == digest else None


def kept_rules(chain: Chain, start: str) -> Ruleset | None:
    """The rules whose digest starts so, unless they are lost or damaged."""
    kept = chain.snapshots(start) if start else {}
    return next((rules_for(digest, kept) for digest in kept), None)


def examine(
    number: int,
    kind: str,
    record: object,
    committed: Mapping[str, Any],
    rules: Callable[[str], Ruleset | None],
    seeds: Mapping[str, bytes],
) -> Finding:
    """Check a roll whose link is sound. `committed` is the commit entry that was in force."""
    try:
        roll = msgspec.convert(record, Roll)
        if roll.offline and not _could_be_offline(number, kind, roll):
            return Finding(f"Roll {number} is marked offline, but the game makes no such roll.")
        promised = "" if roll.offline else committed.get("public" if kind == "roll" else "private")
        if (roll.id, roll.public, roll.commitment) != (number, kind == "roll", promised):
            return Finding(f"Roll {number} does not use the seed that was committed for it.")
        if roll.offline and not roll.rules:
            return Finding(offline=True)
        if not (ruleset := rules(roll.rules)):
            return Finding(f"Roll {number} uses rules that were altered or removed.")
        if not _adds_up(roll, ruleset):
            return Finding(f"Roll {number} was altered: its throws give another outcome.")
        if roll.commitment not in seeds:
            return Finding(offline=roll.offline)
        if not _recomputes(roll, ruleset, seeds[roll.commitment]):
            return Finding(f"Roll {number} was altered: its seed gives other dice.")
    except DAMAGE:
        return Finding(f"Roll {number} is damaged.")
    return Finding(recomputed=True)


def _could_be_offline(number: int, kind: str, roll: Roll) -> bool:
    """Only a plain public roll can be made offline, so nothing else may use that excuse."""
    shape = (roll.id, kind, roll.public, roll.commitment, len(roll.throws), roll.by)
    return shape == (number, "roll", True, "", 1, None) and "offline)" in plain(roll.line)


def _adds_up(roll: Roll, ruleset: Ruleset) -> bool:
    """Whether the roll's kind would have made just these throws, and judged them so."""
    if len(roll.throws) > MOST_THROWS:
        return False
    for throw in roll.throws:
        category = ruleset.verdicts(ruleset.settle(throw.attempt)).category(throw.result)
        if (category and category.word) != throw.category:
            return False
        # No seed will ever vouch for an offline roll, but its own dice must give its score.
        if roll.offline and not ruleset.gives(throw.attempt, throw.result):
            return False
    if roll.outcome is None:
        return True
    kind = kind_of(roll, ruleset)
    recorded = iter(kind.as_drawn(roll.throws))
    terms = roll.outcome.terms

    def throw_again(side: int, more: int = 0) -> Throw:
        made = next(recorded)
        size = total(terms[side]) + more if more else made.attempt.size
        return replace(made, attempt=replace(made.attempt, size=size))

    try:
        throws = tuple(kind.draw(throw_again))
    except StopIteration:
        return False
    return throws == roll.throws and kind.judge(roll.outcome.as_asked(), throws) == roll.outcome


def _recomputes(roll: Roll, ruleset: Ruleset, seed: bytes) -> bool:
    die = proof.dice_for(seed, roll.id, roll.nonce)
    throws = kind_of(roll, ruleset).as_drawn(roll.throws) if roll.outcome else roll.throws
    if any(ruleset.roll(ruleset.settle(t.attempt), die) != t.result for t in throws):
        return False
    outcome = roll.outcome
    return not outcome or kind_of(roll, ruleset).draw_lots(die) == outcome.lots


def follows(entry: Entry, previous_link: str) -> bool:
    """Whether a ledger's entry gives its own link."""
    try:
        sealed = seal_of(entry.salt, json.loads(entry.record))
    except DAMAGE:
        return False
    return entry.link == proof.link(previous_link, entry.kind, entry.number, sealed)


@dataclass(frozen=True)
class Evidence:
    """All that is needed to check one roll, so that the slow part needs no ledger.

    `roll` is None if its record cannot be read, and `seed` while that is secret or if it is lost.
    """

    number: int
    entry: Entry
    roll: Roll | None
    previous_link: str
    following: Entry | None
    last_link: str
    commit: Entry | None
    commit_previous_link: str
    snapshots: Mapping[str, str]
    seed: bytes | None
    seed_in_use: bool

    @classmethod
    def gather(cls, chain: Chain, number: int, viewer: Viewer) -> Self | None:
        """None if there is no such roll, and also if it is not the viewer's to see."""
        if not (entry := chain.entry(number)):
            return None
        roll, commit = read_roll(entry.record), chain.commit_before(entry)
        # Of a record that cannot be read, only the entry can say who it was for.
        audience, readers = (roll.audience, roll.readers) if roll else ("room", ())
        if not viewer.may_see(number, entry.kind, audience, readers):
            return None
        seeds = chain.seeds(roll.public) if roll else []
        seed = next((each for each in seeds if roll and each.commitment == roll.commitment), None)
        return cls(
            number=number,
            entry=entry,
            roll=roll,
            previous_link=chain.link_before(entry),
            following=chain.entry_after(entry),
            last_link=chain.head()[1],
            commit=commit,
            commit_previous_link=chain.link_before(commit) if commit else "",
            snapshots=chain.snapshots(roll.rules) if roll and roll.rules else {},
            seed=seed.secret if seed and seed.retired else None,
            seed_in_use=bool(seed and not seed.retired and seed is seeds[0]),
        )

    @property
    def ruleset(self) -> Ruleset | None:
        return rules_for(self.roll.rules, self.snapshots) if self.roll else None

    def check(self) -> Finding:
        number, entry, after = self.number, self.entry, self.following
        if not follows(entry, self.previous_link):
            return Finding(altered(number))
        if not (follows(after, entry.link) if after else entry.link == self.last_link):
            return Finding(f"Roll {number} or the entry after it was altered or removed.")
        if not self.commit or not follows(self.commit, self.commit_previous_link):
            return Finding(f"The commitment to roll {number}'s seed was altered or removed.")
        found = examine(
            number,
            entry.kind,
            json.loads(entry.record),
            json.loads(self.commit.record),
            lambda digest: self.ruleset,
            {proof.commitment(self.seed): self.seed} if self.seed else {},
        )
        if found == Finding() and not self.seed_in_use:
            return Finding(f"Roll {number}'s seed was withheld or altered.")
        return found

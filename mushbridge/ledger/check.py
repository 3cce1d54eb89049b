"""What "verified" means for one roll. The site, `+roll/verify` and the shell all decide it here.

`verify` applies `examine` along a whole export. `Evidence` applies it to one roll of a ledger,
after checking the links on either side of it and of its commitment. `audit` does that for many.
"""

import dataclasses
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

CANNOT_SHOW = (
    "No check can show that a sheet, a difficulty or what was taken from an earlier roll was "
    "right, or that a roll was the player's only try. Only a link noted at the time can show that "
    "whoever runs the dice has not rewritten the whole chain."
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
    """With no `fault`, a roll is `recomputed`, `offline`, or waiting for its seed.

    It is `in_doubt` if all is well with it, but the next entry does not follow from it. Either the
    next was changed, or this was changed and sealed again, and the chain cannot say which.
    """

    fault: str = ""
    recomputed: bool = False
    offline: bool = False
    in_doubt: bool = False

    @property
    def is_suspect(self) -> bool:
        return bool(self.fault) or self.in_doubt

    @property
    def verdict(self) -> str:
        if self.is_suspect:
            return "NOT VERIFIED" if self.fault else "In doubt"
        return (
            "Not proved" if self.offline else "Verified" if self.recomputed else "Not yet verified"
        )

    @property
    def reason(self) -> str:
        if self.fault:
            return f"{self.fault} Tell staff."
        if self.in_doubt:
            dice = " and its seed gives these dice" if self.recomputed else ""
            return (
                f"This record's own seal holds{dice}, but the chain breaks just after it. Tell "
                "staff."
            )
        if self.offline:
            return "The game drew it while the dice were offline, so it has no seed."
        if self.recomputed:
            return "The record is unchanged, and its revealed seed gives these dice."
        return "The record is unchanged. Its seed is still secret, for a day at most."

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}"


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

    `roll` is None if its record cannot be read. It `is_sealed` if it gives its own link, and
    `is_followed` if the next entry gives its link from that. `seeds` is as from `kept_seeds`.
    """

    number: int
    entry: Entry
    roll: Roll | None
    is_sealed: bool
    is_followed: bool
    committed: Mapping[str, Any]
    snapshots: Mapping[str, str]
    seeds: Mapping[str, bytes | None]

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
        return cls(
            number=number,
            entry=entry,
            roll=roll,
            is_sealed=follows(entry, chain.link_before(entry)),
            is_followed=is_followed(entry, chain.entry_after(entry), chain.head()[1]),
            committed=promised(chain, commit),
            snapshots=chain.snapshots(roll.rules) if roll and roll.rules else {},
            seeds=kept_seeds(chain, roll.public) if roll else {},
        )

    @property
    def ruleset(self) -> Ruleset | None:
        return rules_for(self.roll.rules, self.snapshots) if self.roll else None

    @property
    def seed(self) -> bytes | None:
        """None while it is secret, or if it is lost."""
        return self.seeds.get(self.roll.commitment) if self.roll else None

    def check(self, recompute: bool = True) -> Finding:
        """Only to `recompute` takes any time."""
        number, entry, roll = self.number, self.entry, self.roll
        if not self.is_sealed:
            return Finding(altered(number))
        if not self.committed:
            return Finding(f"The commitment to roll {number}'s seed was altered or removed.")
        found = Finding() if roll else Finding(f"Roll {number} is damaged.")
        if roll and recompute:
            seeds = {roll.commitment: self.seed} if self.seed else {}
            record = json.loads(entry.record)
            found = examine(
                number, entry.kind, record, self.committed, lambda _: self.ruleset, seeds
            )
        if roll and not (found.fault or roll.offline or roll.commitment in self.seeds):
            return Finding(f"Roll {number}'s seed was withheld or altered.")
        return dataclasses.replace(found, in_doubt=not (found.fault or self.is_followed))


def is_followed(entry: Entry, after: Entry | None, last_link: str) -> bool:
    return follows(after, entry.link) if after else entry.link == last_link


def promised(chain: Chain, commit: Entry | None) -> dict[str, Any]:
    """What a commit entry says, or nothing if it was altered or is missing."""
    is_sound = commit and follows(commit, chain.link_before(commit))
    said = json.loads(commit.record) if commit and is_sound else None
    return said if isinstance(said, dict) else {}


def kept_seeds(chain: Chain, public: bool, most: int = -1) -> dict[str, bytes | None]:
    """Each seed by its own SHA-256: those that are revealed, and None for the one in use."""
    seeds = chain.seeds(public, most)
    in_use = {seed.commitment: None for seed in seeds[:1] if not seed.retired}
    return in_use | {seed.commitment: seed.secret for seed in seeds if seed.retired}

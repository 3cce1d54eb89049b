"""What a player can order. An order has been checked against its ruleset, and is not yet drawn."""

from dataclasses import dataclass
from typing import Self

from msgspec import Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Audience, KindName, Sum
from mushbridge.ledger.invitations import ChallengerSide
from mushbridge.rulebook.ruleset import Ruleset


class Side(Struct, frozen=True):
    """What one roller attempts, and the terms that were added up to make it.

    The game's BEFORE hook is told the `switches` and the `stats` that the roller named.
    """

    attempt: Attempt
    terms: Sum
    switches: tuple[str, ...] = ()
    stats: tuple[str, ...] = ()

    def kept(self) -> ChallengerSide:
        """The same, as an invitation keeps it until it is rolled."""
        return ChallengerSide(self.attempt, self.terms, switches=self.switches, stats=self.stats)

    @classmethod
    def of(cls, kept: ChallengerSide) -> Self:
        # One that release 1 kept has no `switches`. Its options are those that change the dice.
        return cls(kept.attempt, kept.added_up(), kept.switches or kept.attempt.options, kept.stats)


@dataclass(frozen=True)
class Order:
    """One side's roll. It makes up to `most` throws, and stops at any `target`.

    `names` is its named audience, as typed. `character` names who rolls, where that is not whoever
    typed it, as in `Wolf/4`.
    """

    kind: KindName
    ruleset: Ruleset
    side: Side
    reason: str
    audience: Audience
    names: str | None
    character: str | None
    most: int
    target: int | None


@dataclass(frozen=True)
class Opposed(Order):
    """A contest that is rolled at once: with an NPC, or if `opposing` names stats, with a sheet."""

    opponent: str
    opposing: Side


@dataclass(frozen=True)
class Challenge(Order):
    """A contest with a player, rolled once they answer."""

    opponent: str


def check_matched(one: Side, other: Side) -> None:
    if bool(one.attempt.handfuls) != bool(other.attempt.handfuls):
        raise Refusal("Both sides must roll the same way: both plain dice like 2d6, or neither.")

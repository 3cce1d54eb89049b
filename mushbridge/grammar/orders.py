"""The kinds of roll that a player can order. Each has been checked against its ruleset."""

from dataclasses import dataclass

from msgspec import Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Audience, Sum
from mushbridge.rulebook.ruleset import Ruleset


class Side(Struct, frozen=True):
    """What one roller attempts, and the terms that were added up to make it.

    The game's BEFORE hook is told the `switches` and the `stats` that the roller named.
    """

    attempt: Attempt
    terms: Sum
    switches: tuple[str, ...] = ()
    stats: tuple[str, ...] = ()


@dataclass(frozen=True)
class Basics:
    """What every order has. `names` is its named audience, as typed.

    `character` names who rolls, where that is not whoever typed it, as in `Wolf/4`.
    """

    ruleset: Ruleset
    side: Side
    reason: str
    audience: Audience
    names: str | None
    character: str | None


@dataclass(frozen=True)
class Single(Basics):
    """One throw."""


@dataclass(frozen=True)
class Repeated(Basics):
    """Several throws that have nothing to do with each other."""

    times: int


@dataclass(frozen=True)
class Extended(Basics):
    """Throws that are added up, until a botch, the target or the limit."""

    most: int
    target: int | None


@dataclass(frozen=True)
class Opposed(Basics):
    """A contest that is rolled at once: with an NPC, or if `opposing` names stats, with a sheet."""

    opponent: str
    opposing: Side


@dataclass(frozen=True)
class Challenge(Basics):
    """A contest with a player, rolled once they answer."""

    opponent: str


Order = Single | Repeated | Extended | Opposed | Challenge


def check_matched(one: Side, other: Side) -> None:
    if bool(one.attempt.handfuls) != bool(other.attempt.handfuls):
        raise Refusal("Both sides must roll the same way: both plain dice like 2d6, or neither.")

"""A challenge as it is kept until it is answered. Its JSON is a stored format."""

import re

from msgspec import Struct

from mushbridge.sealed import Attempt, Audience, Destination, Place, Player, Sum, Term

_WORDED_TERM = re.compile(r"([+-]) (?:(\d+d\S+)|(?:(.+?) )??(-?\d+))(?= [+-] |$)")


class Pledge(Struct, frozen=True, omit_defaults=True):
    """What the challenger will roll. Release 1 kept its terms only as the words in `working`."""

    attempt: Attempt
    terms: Sum = ()
    working: str = ""
    switches: tuple[str, ...] = ()
    stats: tuple[str, ...] = ()

    def added_up(self) -> Sum:
        if self.terms:
            return self.terms
        attempt = self.attempt
        said, equals, _ = self.working.partition(" = ")
        if not equals and not attempt.handfuls:
            return (Term(attempt.size),)
        handfuls = iter(attempt.handfuls)
        return tuple(
            Term(int(value or 0), stat, next(handfuls) if dice else None, sign == "-")
            for sign, dice, stat, value in _WORDED_TERM.findall(
                said if said.startswith("- ") else f"+ {said}"
            )
        )


class OpenChallenge(Struct, frozen=True):
    challenger: Player
    opponent: Player
    ruleset: str
    side: Pledge
    audience: Audience
    named: tuple[Player, ...]
    room: str
    reason: str
    expires: int
    place: Place | None = None
    destination: Destination | None = None

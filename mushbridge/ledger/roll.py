"""The record of one roll. Its JSON is what the chain seals, so its fields are a stored format."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from mushbridge.dice.attempt import Attempt, Result
from mushbridge.messages import Player, Text

Audience = Literal["room", "named", "private", "staff", "blind"]


class Throw(Struct, frozen=True):
    """One attempt and what came up. `player` is None for the other side of `vs Guard/4`."""

    player: str | None
    name: str
    attempt: Attempt
    result: Result
    category: str | None


class Roll(Struct, frozen=True, kw_only=True):
    """Opposed, extended and repeated rolls are one roll of several throws, in the order drawn.

    `readers` may see it besides staff; anyone may see a roll to the room.
    """

    id: int
    game: str
    time: int
    nonce: str
    commitment: str
    ruleset: str
    rules: str
    table: str | None
    player: Player
    by: Player | None
    audience: Audience
    readers: tuple[str, ...]
    room: str
    throws: tuple[Throw, ...]
    reason: str
    line: Text

    @property
    def public(self) -> bool:
        return self.audience == "room"

    def visible_to(self, player: Player, staff: bool) -> bool:
        return staff or self.public or player.id in self.readers


def when(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"

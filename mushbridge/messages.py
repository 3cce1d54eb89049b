"""What a game asks and what it is told, in terms that suit any server."""

from typing import Self

from msgspec import Struct

from mushbridge.sealed import Player, Span, Text

# In a list of people: whichever staff are connected.
STAFF = "staff"


class SheetText(Struct, frozen=True):
    """The game's `name:value|name:value` lists, unread. `cut` if they did not arrive whole."""

    stats: str = ""
    modifiers: str = ""
    cut: bool = False


class Found(Struct, frozen=True):
    """The game's answer to a `Find`: a player or None for each name, and the first one's sheet."""

    players: dict[str, Player | None]
    sheet: SheetText = SheetText()


class Request(Struct, frozen=True):
    """One `+roll`. `text` is what followed the command, or None if the server cut it short.

    `daemon` names the one daemon that may answer it.
    """

    ticket: str
    nonce: str
    time: int
    player: Player
    room: str
    text: str | None
    staff: bool = False
    sheet: SheetText = SheetText()
    hooked: bool = False
    daemon: str = ""
    found: Found | None = None


class Find(Struct, frozen=True):
    """A request cannot be answered until the game has looked these names up."""

    names: tuple[str, ...]
    sheet: bool = False


def plain(text: Text) -> str:
    return "".join(span.text for span in text)


class Message(Struct, frozen=True):
    """Text for some people, and for everyone in `room` if one is given."""

    text: Text
    people: tuple[str, ...]
    room: str = ""


class Reply(Struct, frozen=True):
    """The one answer to a request. `aside` tells other people something different.

    `roll` is the number of the roll that it shows, and `hook` holds the fields for the game's
    after-roll hook.
    """

    message: Message
    aside: Message | None = None
    roll: int = 0
    hook: tuple[str, ...] = ()

    @classmethod
    def to(cls, player: Player, text: str | Text) -> Self:
        return cls(Message((Span(text),) if isinstance(text, str) else text, (player.id,)))

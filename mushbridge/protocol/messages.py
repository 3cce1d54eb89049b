"""What a game asks and what it is told, in terms that suit any server."""

from hashlib import sha1
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from mushbridge.basics.recorded import Attempt, Place, Player, Result, Span, Text

# In a list of people: whichever staff are connected.
STAFF = "staff"


class SheetText(Struct, frozen=True):
    """The game's `name:value|name:value` lists, unread. `cut` if the stats are not whole."""

    stats: str = ""
    modifiers: str = ""
    cut: bool = False


class Find(Struct, frozen=True):
    """Asks the game who these names are, or with no names, who is in the asker's room.

    With `sheet` there is one name, which may also be that of a thing that a GM controls. The game
    sends its sheet only if the asker may have that read.
    """

    names: tuple[str, ...]
    sheet: bool = False

    @property
    def mark(self) -> str:
        """Its answer bears this. The object also reads it as whether a sheet is wanted."""
        if not self.names:
            return "here"
        return str(int(_digest(self), 16) % 999_999 + 1) if self.sheet else "0"


class Found(Struct, frozen=True):
    """The answer to a `Find`: a player or None for each name.

    The sets hold ids: of those who are not connected, of those who can be seen in the asker's
    room, and of those that are things.
    """

    players: dict[str, Player | None]
    sheet: SheetText = SheetText()
    away: frozenset[str] = frozenset()
    near: frozenset[str] = frozenset()
    things: frozenset[str] = frozenset()


class HookCall(Struct, frozen=True):
    """Asks one of the game's hooks about a player. OK is that of the destination named first."""

    hook: Literal["STAT", "BEFORE", "OK", "GM"]
    player: str
    arguments: tuple[str, ...]

    @property
    def mark(self) -> str:
        """Its answer bears this, so that a repeat of an earlier answer is not taken for it."""
        return _digest(self)


def _digest(question: Struct) -> str:
    return sha1(repr(question).encode()).hexdigest()[:8]


class HookSaid(Struct, frozen=True):
    """The answer to a `HookCall`. `went` is "nothing", "text", "failed" or "busy"."""

    went: str
    text: str = ""


# What a command can ask the game, and what it gets back. See `Context.ask`.
Question = Find | HookCall
GameAnswer = Found | HookSaid
# Questions that do not depend on each other go to the game together.
Questions = tuple[Question, ...]


# Why a call was not rolled, as its callback is told.
Setback = Literal["refused", "offline", "lost"]


class OfflineRoll(Struct, frozen=True):
    """What the game drew and showed by itself. `table` and `rules` are the starts of digests."""

    time: int
    attempt: Attempt
    result: Result
    category: str
    ruleset: str
    table: str
    rules: str


class Request(Struct, frozen=True):
    """One `+roll`. `text` is what followed the command, or None if the server cut it short.

    `daemon` names the one daemon that may answer it. `answers` are the game's, to its questions.
    `hooks` names those that the game has set, such as AFTER and TO.JOB.

    The game's code asks in the same form, as the `caller`. So does the game when it hands over an
    `offline` roll to be recorded; `text` is then the reason. And so it does when it needs to know
    whether the roll for an earlier ticket, which was `paid` for, was ever drawn.
    """

    ticket: str
    nonce: str
    time: int
    player: Player
    room: str
    text: str | None
    staff: bool = False
    sheet: SheetText = SheetText()
    hooks: frozenset[str] = frozenset()
    daemon: str = ""
    place: Place | None = None
    answers: tuple[tuple[Question, GameAnswer], ...] = ()
    caller: Player | None = None
    offline: OfflineRoll | None = None
    paid: str = ""

    @property
    def typed(self) -> bool:
        """Whether a player typed it, and is waiting to be told something."""
        return not (self.caller or self.offline or self.paid)

    @property
    def from_release_1(self) -> bool:
        """Whether release 1's softcode sent it. Only that does not say where the asker is."""
        return self.place is None

    @property
    def hook_calls(self) -> list[HookCall]:
        """What the game's hooks have been asked so far."""
        return [asked for asked, _ in self.answers if isinstance(asked, HookCall)]

    def turned_down(self, why: str, setback: Setback = "refused") -> "Reply":
        """The reply that says why nothing was done, to whoever asked."""
        if self.typed:
            return Reply.to(self.player, why)
        return Reply(NOBODY, answer=(setback, "", "", "", why))

    def knowing(self, question: Question, answer: GameAnswer) -> Self:
        return replace(self, answers=(*self.answers, (question, answer)))


def plain(text: Text) -> str:
    return "".join(span.text for span in text)


class Message(Struct, frozen=True):
    """Text for some people, and for everyone in `room` if one is given."""

    text: Text
    people: tuple[str, ...]
    room: str = ""


NOBODY = Message((), ())


class HookFields(Struct, frozen=True):
    """`to` is a TO hook's name and what followed it. The rest is for FORMAT: the `label` that its
    text must not lose, and the `facts` that AFTER is not given."""

    to: tuple[str, str] | None = None
    label: str = ""
    facts: tuple[str, ...] = ()


class Reply(Struct, frozen=True):
    """The one answer to a request. `aside` tells other people something different.

    `roll` is the number of the roll that it shows, and `hook` holds the fields that all the game's
    hooks get, with `more` for some. `answer` is for a request that no player typed: `ok` or a
    `Setback`, then for a call the rest of its callback's fields. Where BEFORE was asked,
    `charges` says what becomes of whatever that charged. `closing` is shown last, to someone who
    asked for rolls and now has every answer.
    """

    message: Message
    aside: Message | None = None
    roll: int = 0
    hook: tuple[str, ...] = ()
    answer: tuple[str, ...] = ()
    more: HookFields = HookFields()
    charges: Literal["", "ok", "refund"] = ""
    closing: Message | None = None

    @classmethod
    def to(cls, player: Player, text: str | Text) -> Self:
        return cls(Message((Span(text),) if isinstance(text, str) else text, (player.id,)))

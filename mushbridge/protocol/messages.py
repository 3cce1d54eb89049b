"""What a game asks and what it is told, in terms that suit any server.

In order: a command's questions and their answers, the four kinds of request, the object's other
lines, and the reply. `layouts` says where each field stands on the wire.
"""

from typing import Final, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from mushbridge.basics.recorded import Attempt, Place, Player, Result, Span, Text
from mushbridge.basics.words import excerpt
from mushbridge.protocol.hooks import SERVER_ERROR, Hook

# In a list of people: whichever staff are connected.
STAFF = "staff"
# In a notice's list of people: every connected player.
EVERYONE = "everyone"
# Asked like a hook, since it runs a player's own lock: would they take a page from the asker? It
# gives nothing if so, "hears" if they would only hear the asker speak in the room, or "deaf".
PAGE: Final = "PAGE"
# Also asked like a hook: what `+roll/setup` needs to know. See conf/softcode/setup.mush.
SETUP: Final = "SETUP"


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

    hook: Hook | Literal["PAGE", "SETUP"]
    player: str
    arguments: tuple[str, ...]

    @property
    def attribute(self) -> str:
        """The hook as staff know it, such as STAT or TO.JOB.OK."""
        if isinstance(self.hook, Hook):
            return self.hook.attribute(*self.arguments[:1])
        return self.hook


class HookSaid(Struct, frozen=True):
    """The answer to a `HookCall`. `went` is "nothing", "text", "failed", or "busy" if not run."""

    went: str
    text: str = ""

    @property
    def fault(self) -> str:
        """How the hook failed, if it did."""
        if self.went == "failed":
            return "it did not finish"
        return excerpt(self.text, 100) if SERVER_ERROR.search(self.text) else ""


# What a command can ask the game, and what it gets back. See `Context.ask`.
Question = Find | HookCall
GameAnswer = Found | HookSaid
# Questions that do not depend on each other go to the game together.
Questions = tuple[Question, ...]


# Why a call was not rolled, as its callback is told.
Setback = Literal["refused", "offline", "lost"]


class _Ticketed(Struct, frozen=True, kw_only=True):
    """What every request has. The game keeps a note of its `ticket` until the reply has come.

    `time` is by the game's clock, and `daemon` names the one daemon that may answer.
    """

    ticket: str
    time: int
    player: Player
    daemon: str = ""

    def turned_down(self, why: str, setback: Setback = "refused") -> "Reply":
        """The reply that says why nothing was done, to whoever asked."""
        return Reply(NOBODY, answer=(setback, "", "", "", why))


class _ForCommand(_Ticketed, frozen=True, kw_only=True):
    """What a typed request and a call share: text for a command, and what the game knows.

    `text` is what followed the command's name, or None if the server cut it short. `hooks` names
    those that the game has set, such as AFTER, TO.JOB and COST.WP. `sees_rooms` is whether the
    softcode can say who is in a room and who is connected, and `is_current` whether it can answer a
    `PAGE` and a `SETUP`. `answers` are the game's, to the command's questions.
    """

    nonce: str
    room: str
    text: str | None
    staff: bool = False
    sheet: SheetText = SheetText()
    hooks: frozenset[str] = frozenset()
    place: Place | None = None
    gagged: bool = False
    silenced: bool = False
    sees_rooms: bool = True
    is_current: bool = True
    answers: tuple[tuple[Question, GameAnswer], ...] = ()

    @property
    def hook_calls(self) -> list[HookCall]:
        """What the game's hooks have been asked so far."""
        return [asked for asked, _ in self.answers if isinstance(asked, HookCall)]

    def knowing(self, question: Question, answer: GameAnswer) -> Self:
        return replace(self, answers=(*self.answers, (question, answer)))


class TypedRequest(_ForCommand, frozen=True, kw_only=True):
    """One `+roll` that a player typed. They are waiting to be told something."""

    def turned_down(self, why: str, setback: Setback = "refused") -> "Reply":
        return Reply.to(self.player, why)


class Call(_ForCommand, frozen=True, kw_only=True):
    """A roll for `player` that the game's own code, the `caller`, asked for with CALL."""

    caller: Player


class OfflineRoll(_Ticketed, frozen=True, kw_only=True):
    """A roll that the game drew and showed by itself, and now hands over to be recorded.

    It is sent under a new ticket each time, but keeps its `nonce`. `table` and `rules` are the
    starts of digests.
    """

    nonce: str
    room: str
    reason: str
    hooks: frozenset[str] = frozenset()
    place: Place | None = None
    drawn_at: int
    attempt: Attempt
    result: Result
    category: str
    ruleset: str
    table: str
    rules: str


class ChargeQuery(_Ticketed, frozen=True, kw_only=True):
    """Asks whether the roll that `player` paid for, under an earlier ticket, was ever drawn."""

    paid_ticket: str


# The requests that a command carries out, and all that the game can ask.
CommandRequest = TypedRequest | Call
Request = TypedRequest | Call | OfflineRoll | ChargeQuery


class Quota(Struct, frozen=True):
    """How many commands a connection may send at once, and then each second."""

    burst: int = 100
    per_second: float = 1


class Abilities(Struct, frozen=True):
    """What a game's softcode can do. The defaults are today's.

    If it does not tag its lines, `untagged` has the text that marks them out. It may hold each
    player to a pace, and it may put off reading a sheet to a command of its own.
    """

    untagged: tuple[str, ...] = ()
    keeps_pace: bool = True
    puts_off_sheets: bool = True
    outdated: bool = False


class Ack(Struct, frozen=True):
    """The object has dealt with a batch, and says how the game stands.

    `highest` is the highest roll number that it has seen, and `daemon` the one that it heeds.
    `done` counts the items that it got through. `quota` is None if it could not read that. `table`
    is the mark of its copy of the table, or None if it can keep no copy.
    """

    batch: str
    time: int
    highest: int
    daemon: str
    connected: int
    function_limit: int
    done: int
    quota: Quota | None = None
    table: str | None = None
    abilities: Abilities = Abilities()


class LookedUp(Struct, frozen=True):
    """The object's answer to the look-up whose id is `question`, with the sets of a `Found`."""

    ticket: str
    question: str
    players: tuple[Player | None, ...]
    sheet: SheetText = SheetText()
    away: frozenset[str] = frozenset()
    near: frozenset[str] = frozenset()
    things: frozenset[str] = frozenset()


class Said(Struct, frozen=True):
    """What came of the question whose id is `question`, which ran one of the game's hooks."""

    ticket: str
    question: str
    answer: HookSaid


class Told(Struct, frozen=True):
    """The object has shown the notice of this name to these connected players."""

    name: str
    dbrefs: frozenset[str]


class Health(Struct, frozen=True):
    """The object's report on itself, for doctor. `code` and `rows` are digests of its softcode, and
    of its copy of the table. `kept` counts the offline rolls that it holds.

    `strays` names each of our objects that has any, with what they are. `hooks` are those set.
    """

    code: str
    can_reach: bool
    can_queue: bool
    notes: int
    can_act: bool = True
    private: bool = True
    rows: str | None = None
    can_call_back: bool = True
    kept: int = 0
    bot_is_staff: bool = False
    in_every_level: bool = True
    strays: tuple[tuple[str, list[str]], ...] = ()
    hooks: tuple[str, ...] = ()


class Unreadable(Struct, frozen=True):
    """A line that claims to be the object's but cannot be trusted. Any player can send one."""

    version: int
    header: str


# Everything that the object can say.
Line = Request | Ack | LookedUp | Said | Told | Health | Unreadable


class Message(Struct, frozen=True):
    """Text for some people, and for everyone in `room` if one is given."""

    text: Text
    people: tuple[str, ...]
    room: str = ""


NOBODY = Message((), ())


class Notice(Struct, frozen=True):
    """Something that the daemon says unasked. Its `name` is a word that no other notice has."""

    name: str
    people: tuple[str, ...]
    text: str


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
    asked for rolls and now has every answer. A `plain` one gets no header or footer.
    """

    message: Message
    aside: Message | None = None
    roll: int = 0
    hook: tuple[str, ...] = ()
    answer: tuple[str, ...] = ()
    more: HookFields = HookFields()
    charges: Literal["", "ok", "refund"] = ""
    closing: Message | None = None
    plain: bool = False

    @classmethod
    def to(cls, player: Player, text: str | Text) -> Self:
        return cls(Message((Span(text),) if isinstance(text, str) else text, (player.id,)))

"""What a command is, and what it has to hand while it deals with one request."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, TypeVar

from msgspec.structs import replace

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Player, Span, Text, join
from mushbridge.basics.words import listed
from mushbridge.commands import screen
from mushbridge.commands.earlier import Earlier, Who
from mushbridge.config import Game
from mushbridge.grammar import names
from mushbridge.grammar.reader import OrderReader, check_length
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.typed import Typed
from mushbridge.ledger.chain import Viewer
from mushbridge.ledger.records import Records
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import (
    Call,
    CommandRequest,
    Find,
    Found,
    GameAnswer,
    HookCall,
    HookSaid,
    Message,
    Question,
    Reply,
    SheetText,
)
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.rules import Rules
from mushbridge.rulebook.ruleset import Ruleset

T = TypeVar("T")
U = TypeVar("U")

_LONGEST_NAME = 60
# Each is a trip to the game and back.
_MOST_STAT_CALLS = 8

# Slow work, to be done away from the ledger so that it never holds up a roll.
SlowWork = Callable[[], Reply]


@dataclass(frozen=True)
class Lengthy:
    """Slow work that may take a minute, and so gets a thread to itself. `word` is said at once."""

    work: SlowWork
    word: str = ""

    def __call__(self) -> Reply:
        return self.work()


# The pages of help, in order. "front" is the first page, and "gm" is the second half of "scene".
Topic = Literal[
    "front",
    "stats",
    "private",
    "opposed",
    "scene",
    "gm",
    "npc",
    "team",
    "repeat",
    "saved",
    "dice",
    "fair",
    "staff",
]
# What follows the command's name and what that does; or a note, for the foot of the page.
HelpLine = tuple[str, str] | str


class Unanswered(Exception):
    """Ends a command that needs the game's answers. It runs again from the start with those."""

    def __init__(self, *questions: Question) -> None:
        self.questions = questions


def together(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Do the same for several characters, with one trip to the game for all of their questions."""
    done: list[U] = []
    questions: list[Question] = []
    for item in items:
        try:
            done.append(work(item))
        except Unanswered as unanswered:
            questions += unanswered.questions
    if questions:
        raise Unanswered(*dict.fromkeys(questions))
    return done


@dataclass(frozen=True)
class Context:
    """`live` is the rules that this request runs under, and `rules` is what changes them."""

    request: CommandRequest
    game: Game
    rules: LiveRules
    live: Rules
    records: Records
    now: int
    status: tuple[str, ...] = ()
    # Whether the asker has turned on plain replies.
    plainly: bool = False
    # What `speech` has left out of the asker's words, for them to be told.
    left_out: list[str] = field(default_factory=list)

    @property
    def rulesets(self) -> Mapping[str, Ruleset]:
        return self.live.rulesets

    @property
    def player(self) -> Player:
        return self.request.player

    @property
    def caller(self) -> Player | None:
        """The object whose code asked for the roll, unless a player typed it."""
        return self.request.caller if isinstance(self.request, Call) else None

    @cached_property
    def viewer(self) -> Viewer:
        return self.records.viewer(self.player.id, self.request.staff)

    @cached_property
    def earlier(self) -> Earlier:
        return Earlier(self.records, self.player, self.request.staff, self.caller, self.now)

    def whole_text(self) -> str:
        """What followed the command's name, unless that is too long."""
        if self.request.text is None:
            raise Refusal("That was too long for the game to pass on whole.")
        check_length(self.request.text.strip(), self.game.limits)
        return self.request.text

    def reader(self) -> OrderReader:
        saved = partial(self.records.saved, self.player.id)
        return OrderReader(self.rulesets, self.game.limits, self.sheet(), saved)

    def sheet(self, whole_names: bool = False) -> Sheet:
        """The sheet that came with the request."""
        return self.sheet_of(lambda: self.player, lambda: self.request.sheet, whole_names)

    def sheet_of(
        self, who: Callable[[], Who], text: Callable[[], SheetText], whole_names: bool = False
    ) -> Sheet:
        """A sheet that is fetched, with whose it is, only once it is needed."""

        def stat(term: str) -> str:
            # The game knows nothing of an NPC that only the dice keep.
            if isinstance(whose := who(), str):
                return ""
            return self.hook(HookCall(Hook.STAT, whose.id, (term,))) or ""

        ask = stat if Hook.STAT in self.request.hooks else None
        return Sheet(text, whole_names, ask, lambda number: self.earlier.term(who(), number))

    def is_other_ruleset(self, ruleset: Ruleset) -> bool:
        """Whether this is not the game's own ruleset, so that a line must name it."""
        return ruleset.name != self.game.ruleset

    def say(self, text: str | Text) -> Reply:
        """A reply for the asker alone, laid out as they like it."""
        spans = join([text])
        if self.plainly:
            return replace(Reply.to(self.player, screen.spoken(spans)), plain=True)
        return Reply.to(self.player, screen.fitted(spans, self.game.prefix))

    def say_later(self, work: Callable[[], str], word: str = "") -> Lengthy:
        return Lengthy(lambda: self.say(work()), word)

    def ask(self, question: Question) -> GameAnswer:
        """The game's answer. What the command has written so far is undone while it is asked."""
        for asked, answer in self.request.answers:
            if asked == question:
                return answer
        raise Unanswered(question)

    def hook(self, call: HookCall) -> str | None:
        """What one of the game's hooks gives, or None if it gives nothing."""
        earlier = {*self.request.hook_calls, call}
        if sum((c.hook, c.player) == (Hook.STAT, call.player) for c in earlier) > _MOST_STAT_CALLS:
            raise Refusal(f"The game can work out {_MOST_STAT_CALLS} stats for one roll at most.")
        said = self.ask(call)
        assert isinstance(said, HookSaid)
        if said.went == "busy":
            raise Forbidden("The dice are too busy. Nothing was rolled.")
        if said.fault:
            failed = f"The game's {call.attribute} hook failed: {said.fault}."
            raise Forbidden(f"{failed} Nothing was rolled; tell staff.")
        return said.text if said.went == "text" else None

    def look_up(self, spellings: list[str], sheet: bool = False) -> Found:
        wanted = tuple(dict.fromkeys(name for name in spellings if 0 < len(name) <= _LONGEST_NAME))
        found = self.ask(Find(wanted, sheet)) if wanted else Found({})
        if not isinstance(found, Found):
            raise Forbidden(
                "The game ran out of function calls while it read that sheet. Nothing was rolled; "
                "tell staff."
            )
        return found

    def find(self, name: str) -> Player:
        return names.required(name, self.look_up(names.spellings(name)).players)

    def company(self) -> list[Player]:
        """The other players who can be seen in the asker's room."""
        self.needs_new_softcode("'here'")
        found = self.ask(Find(()))
        assert isinstance(found, Found)
        others = (each for each in found.players.values() if each and each.id != self.player.id)
        return sorted(others, key=lambda each: each.name.casefold())

    def needs_new_softcode(self, feature: str) -> None:
        if not self.request.sees_rooms:
            raise Forbidden(f"For {feature}, an admin must first run mushbridge install again.")

    def is_near(self, player: Player) -> bool:
        """Whether the game has said that a player can be seen in the asker's room."""
        return any(player.id in found.near for found in self._lookups)

    @property
    def _lookups(self) -> list[Found]:
        return [found for _, found in self.request.answers if isinstance(found, Found)]

    def recipients(self, text: str | None) -> list[Player]:
        if text is None:
            return []
        return names.players(text, self.look_up(names.candidates(text)).players)

    def names_anyone(self, text: str) -> bool:
        """Whether the text is a list of players, or would be but for a mistyped name."""
        try:
            known = self.look_up(names.candidates(text)).players
            mistyped = any(names.player(name.strip(), known) for name in text.split(","))
            return mistyped or bool(names.players(text, known))
        except Refusal:
            return False

    def absence(self, players: Iterable[Player], consequence: str) -> Message | None:
        """A warning for the asker, if the game has said that any of these is not connected."""
        away = {who for found in self._lookups for who in found.away} - {self.player.id}
        absent = list(dict.fromkeys(player.name for player in players if player.id in away))
        if not absent:
            return None
        said = f"{listed(absent)} {'is' if len(absent) == 1 else 'are'} not connected, and"
        return Message((Span(f"{said} {consequence}."),), (self.player.id,))


@dataclass(frozen=True)
class Command:
    """One of the things that `+roll` does, with its help. `@command` makes one from a function.

    `help` has its lines on each page of `+roll/help`, and `example` follows a refusal. In both, {r}
    stands for a roll that works in this game, and {n} and {m} for pools. A command that `rolls`
    takes a roll's switches.
    """

    run: Callable[[Context, Typed], Reply | SlowWork]
    help: Mapping[Topic, Sequence[HelpLine]]
    example: str = ""
    rolls: bool = False
    staff: bool = False


def command(
    help: Mapping[Topic, Sequence[HelpLine]],
    example: str = "",
    rolls: bool = False,
    staff: bool = False,
) -> Callable[[Callable[[Context, Typed], Reply | SlowWork]], Command]:
    return partial(Command, help=help, example=example, rolls=rolls, staff=staff)

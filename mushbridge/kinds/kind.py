"""What every kind of roll must say, and the result line that is built from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from mushbridge.basics.errors import Forbidden
from mushbridge.basics.recorded import KindName, Outcome, Roll, Text, Throw, join
from mushbridge.basics.words import fields_in, fill
from mushbridge.config import Game
from mushbridge.dice.system import Die
from mushbridge.kinds import wording
from mushbridge.rulebook.ruleset import Ruleset


class Thrower(Protocol):
    def __call__(self, side: int, more: int = 0) -> Throw:
        """One throw for a side, with `more` dice than its terms come to.

        The sides are numbered from 0, in the order of `Outcome.terms`.
        """


class Kind(ABC):
    """One roll, as its kind draws, judges and words it.

    A kind must give `draw`, `judge`, `asked` and `result`. The rest suit a roll whose line opens
    with its first roller's name, and a kind overrides those that do not suit it.

    Verifying a roll runs `draw`, `draw_lots` and `judge` again. So they may depend only on the
    record and its ruleset, and must never change once the kind has been released.
    """

    # Whether the roll is that of whoever typed it, and not of its first roller.
    for_several = False

    def __init__(self, roll: Roll, ruleset: Ruleset) -> None:
        assert roll.outcome is not None
        self.roll, self.outcome, self.ruleset = roll, roll.outcome, ruleset

    # Drawing and judging. The roll has no throws yet, and its outcome says only what was asked for.

    @abstractmethod
    def draw(self, throw: Thrower) -> list[Throw]:
        """Every throw, with that of whoever the roll belongs to first."""

    def as_drawn(self, throws: Sequence[Throw]) -> Sequence[Throw]:
        """The same in the order drawn, for a kind that draws them in another."""
        return throws

    def draw_lots(self, die: Die) -> tuple[int, ...]:
        """Whatever is drawn after the throws, to break ties."""
        return ()

    @abstractmethod
    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        """`asked`, with what the throws come to."""

    def counted(self, throws: Sequence[Throw]) -> tuple[int, ...]:
        """What each throw counts for, where throws are added up or compared."""
        return tuple(self.ruleset.counted(each.attempt, each.result.score) for each in throws)

    def carried(self, place: int | None) -> int:
        """What a later roll can take from this one, for the roller of that throw or for anyone."""
        if self.outcome.stopped == "botch":
            raise self.unusable("ended in a botch")
        if self.outcome.total is not None:
            return self.outcome.total
        if place is None and len(self.roll.throws) > 1:
            raise self.unusable("has several results, and none of them is this roller's")
        return self.counted(self.roll.throws)[place or 0]

    def unusable(self, why: str) -> Forbidden:
        return Forbidden(f"Roll {self.roll.id} {why}, so it cannot be used.")

    def played(self, throw: Thrower, die: Die) -> Roll:
        """The roll with its throws and its outcome, but as yet no line."""
        throws = self.draw(throw)
        asked = replace(self.outcome, lots=self.draw_lots(die))
        return replace(self.roll, throws=tuple(throws), outcome=self.judge(asked, throws))

    # Wording. A line reads: WHO rolls ASKED: RESULT (roll 7) - the reason, and then any ROWS.

    def who(self) -> str:
        return f"{self.roll.throws[0].name} {wording.credit(self.roll)}".strip()

    @abstractmethod
    def asked(self, conditions: str) -> str:
        """'2 dice at difficulty 6, 3 times', where `conditions` is ' at difficulty 6'."""

    @abstractmethod
    def result(self) -> str | Text:
        """What came of it. Where there are several rollers, it must name each."""

    def rows(self) -> Text:
        return ()

    def template(self, game: Game) -> str:
        return game.other_line

    def line(self, game: Game) -> Text:
        """The audience comes first, and the reason last unless the game's template places it."""
        roll, template = self.roll, self.template(game)
        label = wording.audience_label(roll.audience, roll.named, roll.destination)
        pieces = [label, *fill(template, self._fields(game))]
        if roll.reason and "reason" not in fields_in(template):
            pieces.append(f" - {roll.reason}")
        return join([*pieces, self.rows()])

    def _fields(self, game: Game) -> dict[str, str | Text]:
        first = self.roll.throws[0]
        attempt = first.attempt
        return {
            "name": self.who(),
            "roll": self.asked(self.conditions(game)),
            "result": self.result(),
            "id": str(self.roll.id),
            "pool": self.working(0) if attempt.handfuls else str(attempt.size),
            "difficulty": "" if attempt.difficulty is None else str(attempt.difficulty),
            "reason": self.roll.reason,
            "kind": self.outcome.kind,
            "score": str(first.result.score),
            "category": wording.category(self.ruleset, first),
            "dice": wording.dice(first.result),
        }

    def conditions(self, game: Game) -> str:
        # An offline roll was shown under what was then the game's own ruleset.
        named = self.ruleset.name != game.ruleset and not self.roll.offline
        return wording.conditions(self.ruleset, self.roll.throws[0].attempt, named)

    def working(self, side: int) -> str:
        """A side's sum, and what it came to."""
        attempt = self.roll.throws[side].attempt
        return wording.working(self.ruleset, attempt, self.outcome.terms[side])

    def verdict(self, place: int) -> Text:
        """A throw's score as it counted, and its category."""
        throw, counted = self.roll.throws[place], self.outcome.counted
        score = counted[place] if counted else throw.result.score
        return wording.verdict(self.ruleset, throw, score)

    def dice(self, place: int) -> str:
        return wording.dice(self.roll.throws[place].result, share=len(self.roll.throws))

    # What the game's hooks, a summary, the site and the log say of it.

    def asked_in_full(self, conditions: str) -> str:
        """For a FORMAT hook, whose line has no rows."""
        return self.asked(conditions)

    def ending(self) -> str:
        """How it came out, where that is more than its throws say: 'Ann wins by 2'."""
        return ""

    def tags(self) -> list[str]:
        """The facts that a hook can test for."""
        thrown = dict.fromkeys(tag for throw in self.roll.throws for tag in throw.result.tags)
        return [*thrown, *self.outcome.tags]

    @staticmethod
    def switches(outcome: Outcome) -> list[str]:
        """The switches that ask for such a roll, as the BEFORE hook is told them on a reroll."""
        return []

    @staticmethod
    def logged(roll: Roll, own: Sequence[Throw]) -> str:
        """What it came to, in a few words, in the log of whoever made its `own` throws."""
        if roll.outcome and roll.outcome.total is not None:
            return f"{roll.outcome.total} in all"
        if len(own) > 1:
            return " ".join(str(throw.result.score) for throw in own)
        return ", ".join(
            filter(None, [str(own[0].result.score), own[0].category, *own[0].result.tags])
        )


# Every kind, by name. They are registered in __init__.py.
KINDS: dict[str, type[Kind]] = {}


def register(name: str, kind: type[Kind]) -> KindName:
    """The name is stored in the ledger and given to the game's hooks, so it can never change."""
    KINDS[name] = kind
    return KindName(name)


def kind_of(roll: Roll, ruleset: Ruleset) -> Kind:
    assert roll.outcome is not None
    return KINDS[roll.outcome.kind](roll, ruleset)

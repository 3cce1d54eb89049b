"""Systems that roll several dice and keep one of them, chosen by its place in order."""

from math import comb
from typing import Annotated

from msgspec import Meta, field

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import MOST_DICE, DiceCount, Die, Sides, System

_Spare = Annotated[int, Meta(ge=0, le=MOST_DICE // 2)]


class _NthDie(System, frozen=True):
    sides: Sides

    def place(self, attempt: Attempt) -> int:
        """Which die is kept, counting from 1 at the lowest."""
        raise NotImplementedError

    def roll(self, attempt: Attempt, die: Die) -> Result:
        faces = tuple(die(self.sides) for _ in range(self.dice(attempt)))
        return Result(sorted(faces)[self.place(attempt) - 1], faces)

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        count, place, sides = self.dice(attempt), self.place(attempt), self.sides
        if 2 * place <= count:
            # The same sum, seen from the other end, has fewer terms.
            return _nth_lowest(count, count + 1 - place, sides, budget).negated().shifted(sides + 1)
        return _nth_lowest(count, place, sides, budget)


def _nth_lowest(count: int, place: int, sides: int, budget: Budget) -> Distribution:
    """The kept die is at most a face when at least `place` of the dice are."""
    choices = [comb(count, low) for low in range(count, place - 1, -1)]
    budget.spend(2 * sides * len(choices), count * sides.bit_length())
    weights, before = [], 0
    for face in range(1, sides + 1):
        ways, high_ways = 0, 1
        for choice in choices:
            ways = ways * face + choice * high_ways
            high_ways *= sides - face
        at_most = ways * face**place
        weights.append(at_most - before)
        before = at_most
    return Distribution(1, tuple(weights))


class Zodiac(_NthDie, frozen=True):
    """The (a + skill)th lowest of a fixed number of dice: `a` dice at each end are never kept."""

    count: DiceCount = field(name="dice")
    a: _Spare = 0

    def __post_init__(self) -> None:
        if 1 + 2 * self.a > self.count:
            raise ValueError(f"a = {self.a} needs at least {1 + 2 * self.a} dice")

    def sizes(self) -> range:
        return range(0 if self.a else 1, self.count - 2 * self.a + 1)

    def dice(self, attempt: Attempt) -> int:
        return self.count

    def place(self, attempt: Attempt) -> int:
        return self.a + attempt.size


class NthHighest(_NthDie, frozen=True):
    """The nth highest of (skill + extra) dice."""

    nth: DiceCount = 1
    extra_dice: _Spare = 0

    def sizes(self) -> range:
        return range(self.nth - self.extra_dice, MOST_DICE - self.extra_dice + 1)

    def dice(self, attempt: Attempt) -> int:
        return attempt.size + self.extra_dice

    def place(self, attempt: Attempt) -> int:
        return self.dice(attempt) + 1 - self.nth

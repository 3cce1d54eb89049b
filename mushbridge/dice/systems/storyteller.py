"""The Storyteller pool, and the dice-over-diff patch that FiranMUX once put on it."""

from collections import Counter
from functools import cache
from typing import ClassVar

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.attempt import Die
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import System


class Storyteller(System, frozen=True):
    """d10s: a 1 is always -1, and any other face at or over the difficulty is +1."""

    pool: ClassVar[bool] = True

    def worth(self, attempt: Attempt, face: int) -> int:
        assert attempt.difficulty is not None
        return -1 if face == 1 else int(face >= attempt.difficulty)

    def succeeds(self, attempt: Attempt, face: int) -> bool:
        return self.worth(attempt, face) > 0

    def roll(self, attempt: Attempt, die: Die) -> Result:
        faces = tuple(die(10) for _ in range(attempt.size))
        return Result(sum(self.worth(attempt, face) for face in faces), faces)

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        return _one_die(self, attempt.difficulty, attempt.options).times(attempt.size, budget)


@cache
def _one_die(system: Storyteller, difficulty: int, options: tuple[str, ...]) -> Distribution:
    """There are only a few dozen of these."""
    attempt = Attempt(1, difficulty, options)
    return Distribution.of(Counter(system.worth(attempt, face) for face in range(1, 11)))


class DiceOverDiff(Storyteller, frozen=True):
    """With more dice than the difficulty, a failure becomes a success and a botch a failure."""

    def roll(self, attempt: Attempt, die: Die) -> Result:
        plain = super().roll(attempt, die)
        return Result(_lifted(attempt, plain.score), plain.faces)

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        return super().odds(attempt, budget).map(lambda score: _lifted(attempt, score))


def _lifted(attempt: Attempt, score: int) -> int:
    assert attempt.difficulty is not None
    if score > 0 or attempt.size <= attempt.difficulty:
        return score
    return 1 if score == 0 else 0

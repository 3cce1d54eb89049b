"""The Storyteller pool, the dice-over-diff patch that FiranMUX once put on it, and V20."""

from collections import Counter
from functools import cache
from typing import ClassVar

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import Die, System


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


class V20(Storyteller, frozen=True):
    """The 20th Anniversary pool. 1s cancel successes down to 0.

    A botch needs a 1 and no success at all. It scores -1, and counts as no successes.
    """

    options: ClassVar[tuple[str, ...]] = ("wp", "spec")

    def worth(self, attempt: Attempt, face: int) -> int:
        return 2 if face == 10 and "spec" in attempt.options else super().worth(attempt, face)

    def counted(self, score: int) -> int:
        return max(score, 0)

    def roll(self, attempt: Attempt, die: Die) -> Result:
        plain = super().roll(attempt, die)
        if "wp" in attempt.options:
            return Result(max(plain.score, 0) + 1, plain.faces)
        botch = plain.score < 0 and all(self.worth(attempt, face) <= 0 for face in plain.faces)
        return Result(-1 if botch else max(plain.score, 0), plain.faces)

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        cancelled = super().odds(attempt, budget).map(lambda score: max(score, 0))
        if "wp" in attempt.options:
            return cancelled.shifted(1)
        blanks = sum(self.worth(attempt, face) == 0 for face in range(1, 11))
        ways = dict(cancelled.items())
        ways[-1] = (blanks + 1) ** attempt.size - blanks**attempt.size
        ways[0] -= ways[-1]
        return Distribution.of(ways)

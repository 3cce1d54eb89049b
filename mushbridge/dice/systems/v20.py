"""The 20th Anniversary pool. A botch has no depth, so it scores -1 and counts as no successes."""

from typing import ClassVar

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.attempt import Die
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.systems.storyteller import Storyteller


class V20(Storyteller, frozen=True):
    """1s cancel successes down to 0, and a botch needs a 1 and no success at all."""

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

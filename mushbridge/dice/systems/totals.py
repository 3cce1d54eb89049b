"""Systems that add up a fixed handful of dice."""

from msgspec import field

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import DiceCount, Die, Sides, System


class _Total(System, frozen=True):
    sides: Sides
    count: DiceCount = field(name="dice")

    def added(self, attempt: Attempt) -> int:
        return 0

    def sizes(self) -> range:
        return range(-1000, 1001)

    def dice(self, attempt: Attempt) -> int:
        return self.count

    def roll(self, attempt: Attempt, die: Die) -> Result:
        faces = tuple(die(self.sides) for _ in range(self.count))
        return Result(sum(faces) + self.added(attempt), faces)

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        return Distribution.die(self.sides).times(self.count, budget).shifted(self.added(attempt))


class RollOver(_Total, frozen=True):
    """The dice plus the skill, against a target."""

    natural_one_fails: bool = False

    def added(self, attempt: Attempt) -> int:
        return attempt.size

    def fumbled(self, attempt: Attempt, score: int) -> bool:
        return self.natural_one_fails and score - attempt.size == self.count


class RollUnder(_Total, frozen=True):
    """The dice against the skill itself. In an opposed roll, the wider margin wins."""

    def difficulties(self) -> range:
        return range(0)

    def target(self, attempt: Attempt) -> int:
        return attempt.size

    def par(self, attempt: Attempt) -> int:
        return attempt.size

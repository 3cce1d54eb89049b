"""What every rule system provides. A system's fields are its parameters in a ruleset file."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from mushbridge.dice.attempt import Die
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution
from mushbridge.sealed import Attempt, Result

MOST_DICE = 100
DIFFICULTIES = range(1, 11)

Sides = Annotated[int, Meta(ge=2, le=100)]
DiceCount = Annotated[int, Meta(ge=1, le=MOST_DICE)]


class System(Struct, frozen=True, forbid_unknown_fields=True):
    """A way to turn an attempt into a score. The ruleset has already checked the attempt."""

    # A pool counts successes; any other system gives a score to set against a target.
    pool: ClassVar[bool] = False
    options: ClassVar[tuple[str, ...]] = ()

    def roll(self, attempt: Attempt, die: Die) -> Result:
        raise NotImplementedError

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        raise NotImplementedError

    def hits(self, attempt: Attempt, result: Result) -> list[bool]:
        """Which faces were successes. Only a pool has any."""
        return [self.succeeds(attempt, face) for face in result.faces]

    def succeeds(self, attempt: Attempt, face: int) -> bool:
        return self.pool and attempt.difficulty is not None and face >= attempt.difficulty

    def sizes(self) -> range:
        """The pools or skills that the system can roll at all."""
        return range(1, MOST_DICE + 1)

    def difficulties(self) -> range | None:
        """The difficulties a player may name, or None for any target."""
        return DIFFICULTIES if self.pool else None

    def check(self, attempt: Attempt) -> None:
        """Refuse what the limits above cannot express."""

    def dice(self, attempt: Attempt) -> int:
        """How many dice the attempt picks up, before any are rolled again."""
        return attempt.size

    def target(self, attempt: Attempt) -> int | None:
        return attempt.difficulty

    def par(self, attempt: Attempt) -> int:
        """What a score is measured from in an opposed roll."""
        return 0

    def counted(self, score: int) -> int:
        """What a score counts for in a contest or an extended roll."""
        return score

    def fumbled(self, attempt: Attempt, score: int) -> bool:
        """Whether this score fails whatever the target, and loses whatever the opponent rolls."""
        return False

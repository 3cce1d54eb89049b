"""FiranMUX's newdice: a formula that makes d1000 tables, and the look-up that rolls on one.

A table has a row for each pool and difficulty. A row is a distribution rounded to thousandths, as
bands of d1000 rolls, with the best results on the low rolls.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta, Struct

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import DIFFICULTIES, MOST_DICE, DiceCount, Die, System

D1000 = 1000
# The formula's parameters that have a chance for each difficulty.
CHANCES = ("good", "bad")


class Band(NamedTuple):
    successes: int
    first: int
    last: int


Row = tuple[Band, ...]


def make_row(odds: Distribution) -> Row:
    total = odds.total
    bands: list[Band] = []
    running = covered = 0
    for successes, weight in reversed(list(odds.items())):
        running += weight
        # FiranMUX's table never opens on a result too rare to earn a band of its own.
        if not bands and 2 * D1000 * weight < total:
            continue
        last = (2 * D1000 * running + total) // (2 * total)
        if last > covered:
            bands.append(Band(successes, covered + 1, last))
            covered = last
    return tuple(bands)


def look_up(row: Row, d1000: int) -> int:
    return next(band.successes for band in row if d1000 <= band.last)


def row_odds(row: Row) -> Distribution:
    return Distribution.of({band.successes: band.last - band.first + 1 for band in row})


_Few = Annotated[int, Meta(ge=0, le=20)]


class Newdice(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Successes on the pool and its bonus dice, less failures on a fixed number of bad dice.

    With `plain_dice_after`, the table stops at that pool and each further die is a plain d10.
    """

    bonus_dice: _Few
    bad_dice: _Few
    good: tuple[Fraction, ...]
    bad: tuple[Fraction, ...]
    plain_dice_after: DiceCount | None = None

    def __post_init__(self) -> None:
        for name, chances in (("good", self.good), ("bad", self.bad)):
            if len(chances) != len(DIFFICULTIES):
                raise ValueError(
                    f"{name} needs ten chances, one for each difficulty, but has {len(chances)}"
                )

    def exact(self, pool: int, difficulty: int) -> Distribution:
        """The odds before they are rounded to a d1000."""
        budget = Budget()
        good = Distribution.coin(self.good[difficulty - 1]).times(pool + self.bonus_dice, budget)
        bad = Distribution.coin(self.bad[difficulty - 1]).times(self.bad_dice, budget)
        return good.plus(bad.negated(), budget)

    def pay_for_table(self, pools: int, budget: Budget) -> None:
        """Building and checking a table take no budget of their own, so this pays for them."""
        for good, bad in zip(self.good, self.bad, strict=True):
            for count in range(1, (self.plain_dice_after or pools) + 1):
                dice = count + self.bonus_dice
                bits = dice * good.denominator.bit_length()
                bits += self.bad_dice * bad.denominator.bit_length()
                budget.spend(dice + self.bad_dice, bits, bits)


class TableDice(System, frozen=True):
    """One d1000, looked up in the row for the pool and difficulty."""

    pool: ClassVar[bool] = True

    rows: Mapping[tuple[int, int], Row]
    plain_dice: bool

    @property
    def pools(self) -> int:
        return len(self.rows) // len(DIFFICULTIES)

    def sizes(self) -> range:
        return range(1, (MOST_DICE if self.plain_dice else self.pools) + 1)

    def roll(self, attempt: Attempt, die: Die) -> Result:
        row, further, difficulty = self._split(attempt)
        d1000 = die(D1000)
        faces = tuple(die(10) for _ in range(further))
        hits = sum(face >= difficulty for face in faces) + self.automatic(attempt)
        return Result(look_up(row, d1000) + hits, faces, d1000)

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        row, further, difficulty = self._split(attempt)
        tabled = row_odds(row).shifted(self.automatic(attempt))
        if not further:
            return tabled
        plain = Distribution.coin(Fraction(11 - difficulty, 10))
        return tabled.plus(plain.times(further, budget), budget)

    def _split(self, attempt: Attempt) -> tuple[Row, int, int]:
        assert attempt.difficulty is not None
        tabled = min(attempt.size, self.pools)
        return self.rows[tabled, attempt.difficulty], attempt.size - tabled, attempt.difficulty

"""A budget for exact arithmetic, so that no odds query can hold anything up.

Work is estimated before it is done, never timed: the same query is answered or refused on every
machine. The odds benchmark shows how long the slowest queries that fit the budget take.
"""

from mushbridge.basics.errors import Refusal

ONE_QUERY = 45_000_000
_PER_STEP = 130
_PER_DIGIT_PAIR = 2
_DIGIT_BITS = 30
_TOO_MUCH = (
    "The exact odds of that roll would take too long to work out. Try fewer dice or fewer sides."
)


class Budget:
    """What one query may still spend. `too_much` is the refusal once that is gone."""

    def __init__(self, amount: float = ONE_QUERY, too_much: str = _TOO_MUCH) -> None:
        self._left, self._too_much = amount, too_much

    def spend(self, steps: int, bits: int = 0, by_bits: int = 0) -> None:
        """Pay for `steps` multiplications of a number of `bits` by one of `by_bits`."""
        digit_pairs = (bits // _DIGIT_BITS + 1) * (by_bits // _DIGIT_BITS + 2)
        self._left -= steps * (_PER_STEP + _PER_DIGIT_PAIR * digit_pairs)
        if self._left < 0:
            raise Refusal(self._too_much)

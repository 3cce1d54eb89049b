"""A budget for exact arithmetic, so that no odds query can hold anything up.

Work is estimated before it is done, never timed: the same query is answered or refused on every
machine. The odds benchmark shows how long the slowest queries that fit the budget take.
"""

from mushbridge.errors import Refusal

ONE_QUERY = 45_000_000
_PER_STEP = 130
_PER_DIGIT_PAIR = 2
_DIGIT_BITS = 30


class Budget:
    """What one query may still spend."""

    def __init__(self, amount: float = ONE_QUERY) -> None:
        self._left = amount

    def spend(self, steps: int, bits: int = 0, by_bits: int = 0) -> None:
        """Pay for `steps` multiplications of a number of `bits` by one of `by_bits`."""
        digit_pairs = (bits // _DIGIT_BITS + 1) * (by_bits // _DIGIT_BITS + 2)
        self._left -= steps * (_PER_STEP + _PER_DIGIT_PAIR * digit_pairs)
        if self._left < 0:
            raise Refusal(
                "The exact odds of that roll would take too long to work out. "
                "Try fewer dice or fewer sides."
            )

"""Exact distributions over whole numbers, and the budget that working them out may spend.

Weights are integers and are never reduced: a `Fraction` is made only for an answer.

So that no odds query can hold anything up, work is estimated before it is done. It is never timed:
the same query is answered or refused on every machine. The odds benchmark shows how long the
slowest queries that fit the budget take.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from operator import itemgetter, mul
from typing import Self, TypeVar, TypeVarTuple

from msgspec import Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Result

_T = TypeVar("_T")
_Keys = TypeVarTuple("_Keys")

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
        self._amount, self._too_much = amount, too_much
        self.spent = 0

    def spend(self, steps: int, bits: int = 0, by_bits: int = 0) -> None:
        """Pay for `steps` multiplications of a number of `bits` by one of `by_bits`."""
        digit_pairs = (bits // _DIGIT_BITS + 1) * (by_bits // _DIGIT_BITS + 2)
        self.pay(steps * (_PER_STEP + _PER_DIGIT_PAIR * digit_pairs))

    def pay(self, amount: int) -> None:
        self.spent += amount
        if self.spent > self._amount:
            raise Refusal(self._too_much)


def remembered(work: Callable[[Budget, *_Keys], _T]) -> Callable[[Budget, *_Keys], _T]:
    """The same work, but where it is cheap, it is done only once for the same arguments.

    Its cost is still charged each time: a query must not pass because of an earlier one.
    """

    @lru_cache(maxsize=16)
    def if_cheap(*keys: *_Keys) -> tuple[_T, int] | None:
        budget = Budget(ONE_QUERY / 20)
        try:
            return work(budget, *keys), budget.spent
        except Refusal:
            return None

    def charged(budget: Budget, /, *keys: *_Keys) -> _T:
        if not (cheap := if_cheap(*keys)):
            return work(budget, *keys)
        answer, cost = cheap
        budget.pay(cost)
        return answer

    return charged


class Distribution(Struct, frozen=True, gc=False):
    """`weights[i]` ways to score `lowest + i`. The first and last weights are never zero.

    Where a score does not settle a roll's tags and category, `by_result` shares those ways out.
    """

    lowest: int
    weights: tuple[int, ...]
    by_result: tuple[tuple[Result, int], ...] = ()

    @classmethod
    def of(cls, ways: Mapping[int, int]) -> Self:
        possible = [score for score, weight in ways.items() if weight]
        lowest = min(possible)
        return cls(lowest, tuple(ways.get(s, 0) for s in range(lowest, max(possible) + 1)))

    @classmethod
    def of_results(cls, ways: Mapping[Result, int]) -> Self:
        scores: dict[int, int] = defaultdict(int)
        for result, weight in ways.items():
            scores[result.score] += weight
        plain = cls.of(scores)
        return cls(plain.lowest, plain.weights, tuple(ways.items()))

    @classmethod
    def die(cls, sides: int) -> Self:
        return cls(1, (1,) * sides)

    @classmethod
    def coin(cls, chance: Fraction) -> Self:
        """One with this chance, otherwise zero."""
        return cls.of({0: chance.denominator - chance.numerator, 1: chance.numerator})

    @property
    def highest(self) -> int:
        return self.lowest + len(self.weights) - 1

    @property
    def total(self) -> int:
        return sum(self.weights)

    def items(self) -> Iterator[tuple[int, int]]:
        """Each possible score with its weight, from the lowest."""
        return ((s, w) for s, w in enumerate(self.weights, self.lowest) if w)

    def results(self) -> Iterable[tuple[Result, int]]:
        """Each possible result, less its dice, with its weight."""
        return self.by_result or ((Result(score), weight) for score, weight in self.items())

    def chances(self) -> dict[int, Fraction]:
        total = self.total
        # Reducing a fraction is slow, and many scores have the same weight.
        reduced = {weight: Fraction(weight, total) for weight in set(self.weights)}
        return {score: reduced[weight] for score, weight in self.items()}

    def chance(self, that: Callable[[int], bool]) -> Fraction:
        return Fraction(sum(weight for score, weight in self.items() if that(score)), self.total)

    @property
    def mean(self) -> Fraction:
        return Fraction(sum(score * weight for score, weight in self.items()), self.total)

    @property
    def variance(self) -> Fraction:
        squares = sum(score * score * weight for score, weight in self.items())
        return Fraction(squares, self.total) - self.mean**2

    def map(self, change: Callable[[int], int]) -> Self:
        ways: dict[int, int] = defaultdict(int)
        for score, weight in self.items():
            ways[change(score)] += weight
        return self.of(ways)

    def shifted(self, by: int) -> Self:
        return type(self)(self.lowest + by, self.weights)

    def negated(self) -> Self:
        return type(self)(-self.highest, self.weights[::-1])

    def plus(self, other: Self, budget: Budget) -> Self:
        """The sum of one roll of each."""
        short, long = sorted((self.weights, other.weights), key=len)
        budget.spend(len(short) * len(long), self.total.bit_length(), other.total.bit_length())
        summed = [0] * (len(short) + len(long) - 1)
        for start, ways in enumerate(short):
            end = start + len(long)
            summed[start:end] = [a + ways * b for a, b in zip(summed[start:end], long, strict=True)]
        return type(self)(self.lowest + other.lowest, tuple(summed))

    def times(self, rolls: int, budget: Budget) -> Self:
        """The sum of several rolls.

        This raises a polynomial to a power by J. C. P. Miller's recurrence, which makes each
        weight from the few before it instead of convolving once per die.
        """
        if rolls == 1:
            return self
        first, *rest = self.weights
        span = len(rest) * rolls
        bits = self.total.bit_length()
        budget.spend(span * (2 * len(rest) + 6), bits * rolls, bits)
        power = _short_power if len(rest) <= 2 else _power
        return type(self)(self.lowest * rolls, power(first, rest, rolls))

    def better_of_two(
        self, preference: Callable[[Result], tuple[int, ...]], budget: Budget
    ) -> Self:
        """Of two rolls, the one for which `preference` is greater; or if neither is, the first."""
        bits = self.total.bit_length()
        budget.spend(30 * max(len(self.weights), len(self.by_result)), bits, bits)
        ranked = sorted(((preference(r), r, n) for r, n in self.results()), key=itemgetter(0))
        beaten, ways = 0, {}
        for _, alike in groupby(ranked, key=itemgetter(0)):
            weights = {result: weight for _, result, weight in alike}
            equal = sum(weights.values())
            # It is kept if it comes first and is not beaten, or comes second and beats the first.
            ways.update({result: n * (2 * beaten + equal) for result, n in weights.items()})
            beaten += equal
        return self.of_results(ways)

    def against(self, other: Self) -> tuple[Fraction, Fraction, Fraction]:
        """The chances that this scores more than, the same as, and less than the other."""
        theirs = dict(other.items())
        beaten = sum(weight for score, weight in theirs.items() if score < self.lowest)
        more = same = 0
        for score, weight in enumerate(self.weights, self.lowest):
            more += weight * beaten
            same += weight * theirs.get(score, 0)
            beaten += theirs.get(score, 0)
        total = self.total * other.total
        return Fraction(more, total), Fraction(same, total), Fraction(total - more - same, total)


def _power(first: int, rest: list[int], rolls: int) -> tuple[int, ...]:
    leaning = [(rolls + 1) * step * weight for step, weight in enumerate(rest, 1)]
    made = [first**rolls]
    for index in range(1, len(rest) * rolls + 1):
        latest = made[: -len(rest) - 1 : -1]
        ways = sum(map(mul, leaning, latest)) - index * sum(map(mul, rest, latest))
        made.append(ways // (index * first))
    return tuple(made)


def _short_power(first: int, rest: list[int], rolls: int) -> tuple[int, ...]:
    """The same, written out for a die with two or three results, as most pools have."""
    second, third = (*rest, 0, 0)[:2]
    near, far = (rolls + 1) * second, 2 * (rolls + 1) * third
    before, latest = 0, first**rolls
    made = [latest]
    for divisor in range(first, first * len(rest) * rolls + 1, first):
        near -= second
        far -= third
        before, latest = latest, (near * latest + far * before) // divisor
        made.append(latest)
    return tuple(made)

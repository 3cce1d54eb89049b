"""The exact ways in which some dice can fill their counters.

A roll's counters are packed into one number, a digit for each, so that adding two rolls is adding
two numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from math import comb, prod
from operator import add, mul
from typing import NamedTuple

from mushbridge.dice.distribution import Budget
from mushbridge.dice.system import EXPLOSION_DEPTH

Counts = tuple[int, ...]
_PAY_EVERY = 256


class Face(NamedTuple):
    """What one face adds to each counter, and whether the die is then rolled again."""

    counts: Counts
    again: bool


class Dice(NamedTuple):
    """How many dice, and the ways in which one of them can fill the counters."""

    number: int
    ways: Mapping[Counts, int]


def one_die(first: Sequence[Face], later: Sequence[Face], budget: Budget) -> Mapping[Counts, int]:
    """One die and all that it rolls again. `later` are its faces after the first throw."""
    if not any(face.again for face in first):
        return Counter(face.counts for face in first)
    onward = Counter(face.counts for face in later)
    for throws_left in reversed(range(EXPLOSION_DEPTH)):
        faces, total = Counter(later if throws_left else first), onward.total()
        ways: Counter[Counts] = Counter()
        for face, times in faces.items():
            if not face.again:
                ways[face.counts] += times * total
                continue
            budget.spend(8 * len(onward))
            for counts, weight in onward.items():
                ways[tuple(map(add, counts, face.counts))] += times * weight
        onward = ways
    return onward


def _reach(groups: Sequence[Dice]) -> list[range]:
    """The values that each counter can end on."""
    reach = []
    for each in zip(*(zip(*group.ways, strict=True) for group in groups), strict=True):
        low = high = 0
        for group, adds in zip(groups, each, strict=True):
            low, high = low + group.number * min(adds), high + group.number * max(adds)
        reach.append(range(low, high + 1))
    return reach


def most_outcomes(groups: Sequence[Dice]) -> int:
    """How many ways the counters could end, or more. This takes no time to work out."""
    mixtures = prod(comb(g.number + len(g.ways) - 1, g.number) for g in groups)

    def values(counter: int, less: int | None) -> int:
        adds = ([c[counter] - (0 if less is None else c[less]) for c in g.ways] for g in groups)
        return 1 + sum(g.number * (max(a) - min(a)) for g, a in zip(groups, adds, strict=True))

    # Once the hits are known, the tens of exploding dice can only be a little fewer.
    counters = range(len(next(iter(groups[0].ways))))
    return min(mixtures, prod(min(values(c, less) for less in (None, *range(c))) for c in counters))


def outcomes(groups: Sequence[Dice], budget: Budget) -> tuple[list[list[int]], list[int]]:
    """Every way that the counters can end: a column for each counter, and a column of weights."""
    reach = _reach(groups)
    places = [prod(map(len, reach[:n])) for n in range(len(reach))]
    summed = {-sum(each.start * place for each, place in zip(reach, places, strict=True)): 1}
    for group in groups:
        packed = {sum(map(mul, counts, places)): ways for counts, ways in group.ways.items()}
        summed = _sum(summed, _times(packed, group.number, budget), budget)
    budget.spend(len(summed) * len(reach) // 2)
    columns = []
    for each, place in zip(reach, places, strict=True):
        low, size = each.start, len(each)
        columns.append([key // place % size + low for key in summed])
    return columns, list(summed.values())


def _sum(one: dict[int, int], other: dict[int, int], budget: Budget) -> dict[int, int]:
    bits = (max(each.values()).bit_length() for each in (one, other))
    budget.spend(len(one) * len(other), *bits)
    short, long = sorted((one, other), key=len)
    summed: dict[int, int] = defaultdict(int)
    for key, ways in short.items():
        for other_key, other_ways in long.items():
            summed[key + other_key] += ways * other_ways
    return summed


def _times(die: dict[int, int], number: int, budget: Budget) -> dict[int, int]:
    """The sum of several dice, by the recurrence of `Distribution.times`, skipping its zeros."""
    if number < 2:
        return die if number else {0: 1}
    lowest = min(die)
    first = die[lowest]
    rest = [(k - lowest, number * (k - lowest), ways) for k, ways in die.items() if k != lowest]
    bits = sum(die.values()).bit_length()
    made: dict[int, int] = {}
    owed, due = {0: 0}, [0]
    while due:
        key = heappop(due)
        owing = owed.pop(key)
        if not (weight := owing // (key * first) if key else first**number):
            continue
        if len(made) % _PAY_EVERY == 0:
            budget.spend(_PAY_EVERY * (len(rest) + 4), bits * number, bits)
        made[key + number * lowest] = weight
        for step, lean, ways in rest:
            if (later := key + step) in owed:
                owed[later] += (lean - key) * ways * weight
            else:
                owed[later] = (lean - key) * ways * weight
                heappush(due, later)
    return made

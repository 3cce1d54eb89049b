"""The exact ways in which some dice can fill their counters.

A roll's counters are packed into one number, a digit for each, so that adding two rolls is adding
two numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import heappop, heappush
from math import comb, gcd, prod
from operator import add, mul
from typing import NamedTuple

from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import EXPLOSION_DEPTH

Counts = tuple[int, ...]
# The ways to each packed set of counters.
_Ways = dict[int, int]
_PAY_EVERY = 256
# Each one doubles the number of sums to be made.
_MOST_FLAGS = 3


class Face(NamedTuple):
    """What one face adds to each counter, and whether the die is then rolled again.

    A face that is `replaced` counts for nothing, and the die starts afresh. That happens once.
    """

    counts: Counts
    again: bool
    replaced: bool = False


class Dice(NamedTuple):
    """How many dice, and the ways in which one of them can fill the counters."""

    number: int
    ways: Mapping[Counts, int]


def one_die(first: Sequence[Face], later: Sequence[Face], budget: Budget) -> Mapping[Counts, int]:
    """One die and all that it rolls again. `later` are its faces after the first throw."""
    onward = Counter([(0,) * len(first[0].counts)])
    if any(face.again for face in first):
        onward = Counter(face.counts for face in later)
        for _ in range(EXPLOSION_DEPTH - 1):
            onward = _one_throw(later, onward, budget)
    fresh = _one_throw(first, onward, budget)
    kept = [face for face in first if not face.replaced]
    if not (replaced := len(first) - len(kept)):
        return fresh
    standing = _one_throw(kept, onward, budget)
    return {counts: len(first) * standing[counts] + replaced * fresh[counts] for counts in fresh}


def _one_throw(faces: Sequence[Face], onward: Counter[Counts], budget: Budget) -> Counter[Counts]:
    """A throw of these faces. One that rolls again goes on in the `onward` ways."""
    ways, total = Counter[Counts](), onward.total()
    for face, times in Counter(faces).items():
        if not face.again:
            ways[face.counts] += times * total
            continue
        budget.spend(8 * len(onward))
        for counts, weight in onward.items():
            ways[tuple(map(add, counts, face.counts))] += times * weight
    return ways


def _reach(groups: Sequence[Dice]) -> list[range]:
    """The values that each counter can end on, whichever of the dice are dropped."""
    reach = []
    for each in zip(*(zip(*group.ways, strict=True) for group in groups), strict=True):
        low = high = 0
        for group, adds in zip(groups, each, strict=True):
            low += group.number * min(*adds, 0)
            high += group.number * max(*adds, 0)
        reach.append(range(low, high + 1))
    return reach


def most_outcomes(groups: Sequence[Dice], tested: Collection[int] = ()) -> int:
    """How many ways the counters could end, or more. This takes no time to work out."""
    mixtures = prod(comb(g.number + len(g.ways) - 1, g.number) for g in groups)

    def values(counter: int, less: int | None) -> int:
        adds = ([c[counter] - (0 if less is None else c[less]) for c in g.ways] for g in groups)
        return 1 + sum(g.number * (max(a) - min(a)) for g, a in zip(groups, adds, strict=True))

    # Once the hits are known, the tens of exploding dice can only be a little fewer.
    def without(flags: list[int]) -> int:
        rest = [c for c in range(len(next(iter(groups[0].ways)))) if c not in flags]
        each = (min(values(c, less) for less in (None, *rest[:n])) for n, c in enumerate(rest))
        return prod(each) << len(flags)

    return min(mixtures, without([]), without(_flags(groups, tested)))


def _flags(groups: Sequence[Dice], tested: Collection[int]) -> list[int]:
    """The counters that can be kept as just 0 or 1, which saves most of the work."""
    lowest = {c: min(counts[c] for group in groups for counts in group.ways) for c in tested}
    return [counter for counter in tested if lowest[counter] >= 0][:_MOST_FLAGS]


def outcomes(
    groups: Sequence[Dice],
    budget: Budget,
    tested: Collection[int] = (),
    drops: tuple[int, int] = (0, 0),
) -> tuple[list[list[int]], list[int]]:
    """Every way that the counters can end: a column for each counter, and a column of weights.

    Of the `tested` counters, it only matters whether they are 0. `drops` is how many of the lowest
    dice count for nothing, and how many of the highest.
    """
    flags = [] if any(drops) else _flags(groups, tested)
    reach = [range(2) if n in flags else each for n, each in enumerate(_reach(groups))]
    places = [prod(map(len, reach[:n])) for n in range(len(reach))]
    if any(drops):
        summed = _best(groups, places, drops, budget)
    else:
        unflagged = [0 if n in flags else place for n, place in enumerate(places)]
        summed = _flagged(groups, unflagged, [(n, places[n]) for n in flags], budget)
    budget.spend(len(summed) * len(reach) // 2)
    start = sum(each.start * place for each, place in zip(reach, places, strict=True))
    columns = []
    for each, place in zip(reach, places, strict=True):
        low, size = each.start, len(each)
        columns.append([(key - start) // place % size + low for key in summed])
    return columns, list(summed.values())


def _flagged(
    groups: Sequence[Dice], places: list[int], flags: list[tuple[int, int]], budget: Budget
) -> _Ways:
    """A flag is 0 if no die shows a face that counts for it, and is 1 in all the other ways."""
    if not flags:
        return _all(groups, places, budget)
    (counter, place), *others = flags
    without = [Dice(g.number, {c: n for c, n in g.ways.items() if not c[counter]}) for g in groups]
    every, unset = (_flagged(each, places, others, budget) for each in (groups, without))
    budget.spend(len(every))
    is_set = ((key + place, ways - unset.get(key, 0)) for key, ways in every.items())
    return unset | {key: ways for key, ways in is_set if ways}


def _all(groups: Sequence[Dice], places: list[int], budget: Budget) -> _Ways:
    summed = None
    for group in groups:
        if not group.number:
            continue
        if not group.ways:
            return {}
        packed: _Ways = defaultdict(int)
        for counts, ways in group.ways.items():
            packed[sum(map(mul, counts, places))] += ways
        dice = _times(packed, group.number, budget)
        summed = _sum(summed, dice, budget) if summed else dice
    return summed or {0: 1}


def _best(
    groups: Sequence[Dice], places: list[int], drops: tuple[int, int], budget: Budget
) -> _Ways:
    """Deal out the dice from the best result down, so that each one's rank is known as it comes."""
    dice = sum(group.number for group in groups)
    kept = range(drops[1], dice - drops[0])
    results = [(c, n, ways) for n, group in enumerate(groups) for c, ways in group.ways.items()]
    worse = [sum(group.ways.values()) for group in groups]
    bits = dice * max(worse).bit_length()
    done: _Ways = defaultdict(int)
    # By how many of each group's dice are still to be dealt.
    dealing = {tuple(group.number for group in groups): {0: 1}}
    for counts, group, ways in sorted(results, reverse=True):
        worse[group] -= ways
        worth = sum(map(mul, counts, places))
        before, dealing = dealing, defaultdict(lambda: defaultdict(int))
        for left, summed in before.items():
            rank = dice - sum(left)
            budget.spend((left[group] + 1) * (len(summed) + 20), bits, bits)
            for showing in range(left[group] + 1):
                rest = (*left[:group], left[group] - showing, *left[group + 1 :])
                counted = max(min(rank + showing, kept.stop) - max(rank, kept.start), 0)
                weight = comb(left[group], showing) * ways**showing
                is_done = rank + showing >= kept.stop
                # What is left is dropped, so it may fall in any worse way.
                weight *= prod(map(pow, worse, rest)) if is_done else 1
                into = done if is_done else dealing[rest]
                for key, so_far in summed.items():
                    into[key + counted * worth] += so_far * weight
    return {key: ways for key, ways in done.items() if ways}


def _sum(one: _Ways, other: _Ways, budget: Budget) -> _Ways:
    bits = (max(each.values()).bit_length() for each in (one, other))
    budget.spend(len(one) * len(other), *bits)
    short, long = sorted((one, other), key=len)
    summed: _Ways = defaultdict(int)
    for key, ways in short.items():
        for other_key, other_ways in long.items():
            summed[key + other_key] += ways * other_ways
    return summed


def _times(die: _Ways, number: int, budget: Budget) -> _Ways:
    """The sum of several dice. Where most keys are missing, it is worth skipping them."""
    lowest = min(die)
    if number == 1:
        return die
    step = gcd(*(key - lowest for key in die)) or 1
    if (max(die) - lowest) // step < 2 * len(die):
        one = Distribution.of({(key - lowest) // step: ways for key, ways in die.items()})
        return {n * step + number * lowest: ways for n, ways in one.times(number, budget).items()}
    # The recurrence is that of `Distribution.times`.
    first = die[lowest]
    rest = [(k - lowest, number * (k - lowest), ways) for k, ways in die.items() if k != lowest]
    bits = sum(die.values()).bit_length()
    made: _Ways = {}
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

"""What one handful of plain dice makes of each face, and its exact odds."""

import operator
from collections import Counter, defaultdict
from math import comb

from mushbridge.basics.recorded import Handful, Scale
from mushbridge.dice.attempt import EXPLOSION_DEPTH
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution

_PASSES = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def face_of(handful: Handful, draw: int) -> int:
    """A Fate die's three faces are -1, 0 and 1."""
    return draw - 2 if handful.fate else draw


def passes(handful: Handful, face: int) -> bool:
    return bool(handful.passing and _PASSES[handful.passing[0]](face, handful.passing[1]))


def worth(handful: Handful, face: int) -> int:
    return passes(handful, face) - (face == handful.fails) if handful.passing else face


def explodes(handful: Handful, face: int) -> bool:
    return handful.explode and face >= (handful.explode_from or handful.sides)


def scaled(amount: int, scale: Scale | None) -> int:
    """Division rounds down."""
    sign, by = scale or ("*", 1)
    return amount * by if sign == "*" else amount // by


def handful_odds(handful: Handful, budget: Budget) -> Distribution:
    one = _one_die(handful, budget)
    if handful.keep is None or abs(handful.keep) == handful.count:
        return one.times(handful.count, budget)
    if handful.keep > 0:
        return _highest(one, handful.count, handful.keep, budget)
    return _highest(one.negated(), handful.count, -handful.keep, budget).negated()


def _one_die(handful: Handful, budget: Budget) -> Distribution:
    sides = handful.sides
    if not (handful.explode or handful.passing or handful.reroll):
        budget.spend(sides)
        return Distribution.die(sides).shifted(face_of(handful, 0))
    budget.spend(sides * 10 * (EXPLOSION_DEPTH if handful.explode else 1))
    stopping, going = Counter[int](), Counter[int]()
    for face in range(1, sides + 1):
        # Rolled again once, a face comes back as often as any other does.
        ways = int(handful.once) if face == handful.reroll else sides + 1 if handful.once else 1
        (going if explodes(handful, face) else stopping)[worth(handful, face)] += ways
    onward: dict[int, int] = stopping + going
    for _ in range(EXPLOSION_DEPTH if going.total() else 0):
        total = sum(onward.values())
        budget.spend(2 * len(onward) * (len(going) - 1), total.bit_length())
        longer = defaultdict(int, {amount: ways * total for amount, ways in stopping.items()})
        for amount, ways in going.items():
            for more, weight in onward.items():
                longer[amount + more] += ways * weight
        onward = longer
    return Distribution.of(onward)


def _highest(one: Distribution, count: int, keep: int, budget: Budget) -> Distribution:
    """The sum of the highest dice, by cases: the lowest kept face, and how many dice beat it."""
    ways: dict[int, int] = defaultdict(int)
    bits = one.total.bit_length() * count
    below = 0
    for face, weight in one.items():
        budget.spend(6 * keep * keep + (5 * len(one.weights) if keep > 1 else 40), bits, bits // 8)
        better = None
        if keep > 1 and face < one.highest:
            better = Distribution.of({f: w for f, w in one.items() if f > face})
        for above in range(keep if better else 1):
            others, needed = count - above, keep - above
            # Of the other dice, at least `needed` show this face and none beats it.
            too_few = sum(
                comb(others, n) * weight**n * below ** (others - n) for n in range(needed)
            )
            cases = comb(count, above) * ((weight + below) ** others - too_few)
            sums = better.times(above, budget) if better and above else Distribution(0, (1,))
            budget.spend(3 * len(sums.weights), bits, sums.total.bit_length())
            for total, orders in sums.items():
                ways[total + needed * face] += cases * orders
        below += weight
    return Distribution.of(ways)

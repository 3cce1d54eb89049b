"""Plain notation, such as `3d6+2`, `4d6kh3` and `3d6!`."""

from collections import defaultdict
from math import comb

from mushbridge.dice.attempt import EXPLOSION_DEPTH, Die, chain
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import System
from mushbridge.errors import Refusal
from mushbridge.sealed import Attempt, Handful, Result

MOST_SIDES = 1_000_000


class Notation(System, frozen=True):
    """Handfuls of dice added up. An exploding die counts as one die, with all its faces summed."""

    def dice(self, attempt: Attempt) -> int:
        return sum(handful.count for handful in attempt.handfuls)

    def check(self, attempt: Attempt) -> None:
        for handful in attempt.handfuls:
            if handful.count < 1:
                raise Refusal(f"{handful} has no dice to roll.")
            if not 1 <= handful.sides <= MOST_SIDES:
                raise Refusal(f"A die has 1 to {MOST_SIDES:,} sides, not {handful.sides}.")
            if handful.explode and handful.sides == 1:
                raise Refusal(f"{handful} would explode for ever: every face is the highest.")
            if handful.keep is not None and not 1 <= abs(handful.keep) <= handful.count:
                raise Refusal(f"{handful} must keep from 1 to {handful.count} of its dice.")

    def roll(self, attempt: Attempt, die: Die) -> Result:
        score, faces = attempt.size, []
        for handful in attempt.handfuls:
            again = handful.sides if handful.explode else handful.sides + 1
            chains = [chain(die, handful.sides, again) for _ in range(handful.count)]
            faces += [face for rolled in chains for face in rolled]
            keep = handful.keep or handful.count
            kept = sum(sorted(map(sum, chains), reverse=keep > 0)[: abs(keep)])
            score += -kept if handful.subtract else kept
        return Result(score, tuple(faces))

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        total = Distribution(attempt.size, (1,))
        for handful in attempt.handfuls:
            odds = _handful_odds(handful, budget)
            total = total.plus(odds.negated() if handful.subtract else odds, budget)
        return total


def _handful_odds(handful: Handful, budget: Budget) -> Distribution:
    budget.spend(handful.sides * (10 * EXPLOSION_DEPTH if handful.explode else 1))
    one = _exploding(handful.sides) if handful.explode else Distribution.die(handful.sides)
    if handful.keep is None or abs(handful.keep) == handful.count:
        return one.times(handful.count, budget)
    if handful.keep > 0:
        return _highest(one, handful.count, handful.keep, budget)
    return _highest(one.negated(), handful.count, -handful.keep, budget).negated()


def _exploding(sides: int) -> Distribution:
    ways = {
        depth * sides + face: sides ** (EXPLOSION_DEPTH - depth)
        for depth in range(EXPLOSION_DEPTH + 1)
        for face in range(1, sides)
    }
    return Distribution.of({**ways, (EXPLOSION_DEPTH + 1) * sides: 1})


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

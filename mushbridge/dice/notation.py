"""Plain notation, such as `3d6+2`, `4d6kh3`, `8d6>=5` and `(2d6+6)*5`: its rolls and its odds."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import comb

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Handful, Result, Scale
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import EXPLOSION_DEPTH, Die, System, mean_throws

MOST_SIDES = 1_000_000
_MOST_TIMES = 1_000_000
_PASSES = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}

# Each face that was drawn, and whether it was counted as a success.
_Shown = list[tuple[int, bool]]


class Notation(System, frozen=True):
    """Handfuls of dice added up. An exploding die counts as one die, with all its faces summed."""

    def dice(self, attempt: Attempt) -> int:
        return sum(handful.count for handful in every_handful(attempt.handfuls))

    def mean_dice(self, attempt: Attempt) -> float:
        return sum(each.count * _mean_draws(each) for each in every_handful(attempt.handfuls))

    def check(self, attempt: Attempt) -> None:
        for handful in every_handful(attempt.handfuls):
            _check(handful)
        if _times(attempt.handfuls) > _MOST_TIMES:
            raise Refusal(f"Dice can be multiplied by {_MOST_TIMES:,} at most.")

    def roll(self, attempt: Attempt, die: Die) -> Result:
        shown: _Shown = []
        score = attempt.size + _sum(attempt.handfuls, die, shown)
        return Result(score, tuple(face for face, _ in shown))

    def hits(self, attempt: Attempt, result: Result) -> list[bool]:
        faces, shown = iter(result.faces), _Shown()
        for handful in every_handful(attempt.handfuls):
            offset = face_of(handful, 0)
            _rolled(handful, lambda sides, by=offset: next(faces) - by, shown)  # type: ignore[misc]
        return [hit for _, hit in shown]

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        return _odds(attempt.size, attempt.handfuls, budget)


def every_handful(handfuls: Iterable[Handful]) -> Iterator[Handful]:
    """Those that are dice, in the order rolled, whatever brackets they are in."""
    for handful in handfuls:
        yield from every_handful(handful.inner) if handful.inner else (handful,)


def _times(handfuls: Iterable[Handful]) -> int:
    """All that the dice are multiplied by; or just over the limit, if it is any more than that."""
    times = 1
    for handful in handfuls:
        by = abs(handful.scale[1]) if handful.scale and handful.scale[0] == "*" else 1
        times = min(times * by * _times(handful.inner), _MOST_TIMES + 1)
    return times


def _check(handful: Handful) -> None:
    if handful.count < 1:
        raise Refusal(f"{handful} has no dice to roll.")
    if not 1 <= handful.sides <= MOST_SIDES:
        raise Refusal(f"A die has 1 to {MOST_SIDES:,} sides, not {handful.sides}.")
    if handful.keep is not None and not 1 <= abs(handful.keep) <= handful.count:
        raise Refusal(f"{handful} must keep from 1 to {handful.count} of its dice.")
    for face in (handful.reroll, handful.fails, handful.explode_from):
        if face is not None and not 1 <= face <= handful.sides:
            raise Refusal(f"{handful} names a face that its dice do not have.")
    if handful.passing and passes(handful, 1) == passes(handful, handful.sides):
        which = "every" if passes(handful, 1) else "no"
        raise Refusal(f"{handful} counts dice, and {which} face would pass. {_as_total(handful)}")
    lowest = 2 if handful.reroll == 1 and not handful.once else 1
    if lowest > handful.sides:
        raise Refusal(f"{handful} would roll again for ever: it has no other face.")
    if explodes(handful, lowest):
        raise Refusal(f"{handful} would explode for ever: every face explodes.")


def _as_total(handful: Handful) -> str:
    """How to set the dice's total against the same number. `vs` alone could reverse the test."""
    assert handful.passing
    relation, than = handful.passing
    target, test = than + {"<": -1, ">": 1}.get(relation, 0), f"in place of {relation}{than}"
    if "<" in relation:
        return (
            f"For a total of {target} or less, use a ruleset where low rolls win, such as "
            f"/roll-under, with vs {target} {test}."
        )
    if target <= handful.sides:
        return "For their total, leave out the count."
    return f"For a total of {target} or more, where high rolls win, write vs {target} {test}."


def _mean_draws(handful: Handful) -> float:
    """How many faces one of its dice shows on average, with those that explode or are replaced."""
    sides = handful.sides
    exploding = sides + 1 - (handful.explode_from or sides) if handful.explode else 0
    draws, again = 1.0, exploding / sides
    if handful.reroll is not None:
        others = exploding - explodes(handful, handful.reroll)
        draws += 1 / sides if handful.once else 1 / (sides - 1)
        again = (others + again) / sides if handful.once else others / (sides - 1)
    return draws * mean_throws(again, again)


def _sum(handfuls: Iterable[Handful], die: Die, shown: _Shown) -> int:
    total = 0
    for handful in handfuls:
        if handful.inner:
            amount = scaled(handful.added + _sum(handful.inner, die, shown), handful.scale)
        else:
            amount = _rolled(handful, die, shown)
        total += -amount if handful.subtract else amount
    return total


def _rolled(handful: Handful, die: Die, shown: _Shown) -> int:
    values = [_one(handful, die, shown) for _ in range(handful.count)]
    keep = handful.keep or handful.count
    return sum(sorted(values, reverse=keep > 0)[: abs(keep)])


def _one(handful: Handful, die: Die, shown: _Shown) -> int:
    """One die, with all that it rolls again. A face that is replaced is shown, but not used."""
    total = 0
    for _ in range(EXPLOSION_DEPTH + 1):
        face = face_of(handful, die(handful.sides))
        while face == handful.reroll:
            shown.append((face, False))
            face = die(handful.sides)
            if handful.once:
                break
        total += worth(handful, face)
        shown.append((face, bool(handful.passing) and worth(handful, face) > 0))
        if not explodes(handful, face):
            break
    return total


def _odds(added: int, handfuls: Iterable[Handful], budget: Budget) -> Distribution:
    total = Distribution(added, (1,))
    for handful in handfuls:
        if handful.inner:
            odds = _scaled_odds(_odds(handful.added, handful.inner, budget), handful, budget)
        else:
            odds = handful_odds(handful, budget)
        total = total.plus(odds.negated() if handful.subtract else odds, budget)
    return total


def _scaled_odds(odds: Distribution, bracket: Handful, budget: Budget) -> Distribution:
    span = scaled(odds.highest, bracket.scale) - scaled(odds.lowest, bracket.scale)
    budget.spend(span + 3 * len(odds.weights))
    return odds.map(lambda score: scaled(score, bracket.scale))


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

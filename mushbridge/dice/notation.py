"""Plain notation, such as `3d6+2`, `4d6kh3`, `8d6>=5` and `(2d6+6)*5`."""

from collections.abc import Iterable, Iterator
from math import prod

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Handful, Result
from mushbridge.dice.attempt import EXPLOSION_DEPTH, Die
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.handfuls import explodes, face_of, handful_odds, passes, scaled, worth
from mushbridge.dice.system import System

MOST_SIDES = 1_000_000
_MOST_TIMES = 1_000_000

# Each face that was drawn, and whether it was counted as a success.
_Shown = list[tuple[int, bool]]


class Notation(System, frozen=True):
    """Handfuls of dice added up. An exploding die counts as one die, with all its faces summed."""

    def dice(self, attempt: Attempt) -> int:
        return sum(handful.count for handful in every_handful(attempt.handfuls))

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
    return prod(
        h.scale[1] * _times(h.inner) if h.scale and h.scale[0] == "*" else _times(h.inner)
        for h in handfuls
    )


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
        raise Refusal(
            f"{handful} counts dice, and {which} face would pass. "
            "For a total against a target, use vs, as in 2d6 vs 7."
        )
    lowest = 2 if handful.reroll == 1 and not handful.once else 1
    if lowest > handful.sides:
        raise Refusal(f"{handful} would roll again for ever: it has no other face.")
    if explodes(handful, lowest):
        raise Refusal(f"{handful} would explode for ever: every face explodes.")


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

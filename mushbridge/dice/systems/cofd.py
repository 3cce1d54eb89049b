"""The Chronicles of Darkness pool."""

from collections import Counter
from typing import ClassVar

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import EXPLOSION_DEPTH, MOST_DICE, Die, System, mean_throws

_SUCCEEDS = 8
_WILLPOWER_DICE = 3
_AGAIN = {"9": 9, "8": 8, "noagain": 11}
_CHANCE_DIE = {1: -1, 10: 1}


class Cofd(System, frozen=True):
    """8 or more succeeds and 10s roll again. A pool under 1 is a chance die, which never does.

    Rote rolls each failed die of the pool once more; a chance die's 1 stands.
    """

    pool: ClassVar[bool] = True
    options: ClassVar[tuple[str, ...]] = ("wp", "9", "8", "noagain", "rote")

    def sizes(self) -> range:
        return range(-MOST_DICE, MOST_DICE + 1)

    def difficulties(self) -> range:
        return range(_SUCCEEDS, _SUCCEEDS + 1)

    def check(self, attempt: Attempt) -> None:
        if len(_AGAIN.keys() & attempt.options) > 1:
            raise Refusal("Choose one of /9, /8 and /noagain.")

    def dice(self, attempt: Attempt) -> int:
        return attempt.size + _WILLPOWER_DICE * ("wp" in attempt.options)

    def mean_dice(self, attempt: Attempt) -> float:
        again = (11 - _again(attempt)) / 10
        failing = (_SUCCEEDS - 1) / 10 if "rote" in attempt.options else 0
        return max(self.dice(attempt), 1) * (1 + failing) * mean_throws(again, again)

    def succeeds(self, attempt: Attempt, face: int) -> bool:
        return face >= _SUCCEEDS if self.dice(attempt) >= 1 else _CHANCE_DIE.get(face) == 1

    def roll(self, attempt: Attempt, die: Die) -> Result:
        rote = "rote" in attempt.options
        if self.dice(attempt) < 1:
            faces = [die(10)]
            if rote and faces[0] not in _CHANCE_DIE:
                faces.append(die(10))
            return Result(_CHANCE_DIE.get(faces[-1], 0), tuple(faces))
        faces = []
        for _ in range(self.dice(attempt)):
            rolled = _chain(die, _again(attempt))
            if rote and rolled[0] < _SUCCEEDS:
                rolled += _chain(die, _again(attempt))
            faces += rolled
        return Result(sum(face >= _SUCCEEDS for face in faces), tuple(faces))

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        chance_die = self.dice(attempt) < 1
        one = {-1: 1, 0: 8, 1: 1} if chance_die else _chain_ways(_again(attempt))
        if "rote" in attempt.options:
            # Out of ten faces, the failures are shared out again like a fresh die.
            failures = 8 if chance_die else _SUCCEEDS - 1
            one = {score: ways * (failures + 10 * (score != 0)) for score, ways in one.items()}
        return Distribution.of(one).times(max(self.dice(attempt), 1), budget)


def _again(attempt: Attempt) -> int:
    return next((_AGAIN[option] for option in attempt.options if option in _AGAIN), 10)


def _chain(die: Die, again: int) -> list[int]:
    """Roll one die, and roll it again for as long as it shows `again` or more."""
    faces = [die(10)]
    while faces[-1] >= again and len(faces) <= EXPLOSION_DEPTH:
        faces.append(die(10))
    return faces


def _chain_ways(again: int) -> dict[int, int]:
    """Successes from one die and all that it rolls again."""
    ways = Counter({0: _SUCCEEDS - 1, 1: 11 - _SUCCEEDS})
    for _ in range(EXPLOSION_DEPTH if again <= 10 else 0):
        onward = Counter({score + 1: (11 - again) * weight for score, weight in ways.items()})
        onward.update({0: (_SUCCEEDS - 1) * ways.total(), 1: (again - _SUCCEEDS) * ways.total()})
        ways = onward
    return ways

"""Searching for the formula's chances that meet some goals, in floating point.

The log-odds of `good` and of `bad` each move by a polynomial in the difficulty. A low degree keeps
the table smooth, where meeting goals row by row would leave cliffs.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import bdtr, comb, expit, logit

from mushbridge.basics.recorded import Attempt
from mushbridge.design.goals import NOTICEABLE, Goal, subjects, tabled_pools
from mushbridge.dice.distribution import Budget
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook.compare import COMMON_POOLS
from mushbridge.rulebook.ruleset import Ruleset

Array = NDArray[Any]

_PLACES = 5
_SMALLEST = 10**-_PLACES
# A chance this small rounds to nothing on a d1000, so a goal of 0% need go no further.
_AS_GOOD_AS_NONE = 0.0002
_FURTHEST = 9.0
_STEPS = 40
# What each kind of drift costs, beside a shift of one success in the mean.
_CATEGORY_COST, _SPREAD_COST, _MOVE_COST = 1.0, 6.0, 0.002
# How much the log of the botch chance must rise at each step of difficulty.
_BOTCH_RISE = 0.01
_TINY = 1e-300


class _Odds:
    """One formula's odds for some pools, as arrays by pool and difficulty."""

    def __init__(self, formula: Newdice, pools: Array, good: Array, bad: Array) -> None:
        self._dice, self._good = (pools + formula.bonus_dice)[:, None, None], good[None, :, None]
        self._bites = np.arange(formula.bad_dice + 1)
        misses = formula.bad_dice - self._bites
        self._chance_of_bites = (
            comb(formula.bad_dice, self._bites)
            * bad[:, None] ** self._bites
            * (1 - bad[:, None]) ** misses
        )
        self.mean = self._dice[:, :, 0] * good - formula.bad_dice * bad
        self._below: dict[int, Array] = {}

    def below(self, score: int) -> Array:
        if score not in self._below:
            most = score - 1 + self._bites
            at_most = bdtr(np.clip(most, 0, self._dice), self._dice, self._good) * (most >= 0)
            self._below[score] = (at_most * self._chance_of_bites).sum(axis=2)
        return self._below[score]

    def of(self, scores: range | None) -> Array:
        chances: Array = self.below(scores.stop) - self.below(scores.start) if scores else self.mean
        return chances


class Search:
    """Looks near `formula` for one that meets the goals and otherwise plays like `start`."""

    def __init__(self, start: Ruleset, formula: Newdice, goals: Sequence[Goal], budget: Budget):
        self._formula, self._goals, self._budget = formula, goals, budget
        self._botch_below = start.botch_below
        tabled = tabled_pools(start)
        usual = [pool for pool in tabled if pool in COMMON_POOLS] or tabled
        rolls = {goal: goal.rolls(start) for goal in goals}
        pools = sorted({1, *usual, tabled[-1], *(r.size for each in rolls.values() for r in each)})
        self._pools, self._common = np.array(pools), np.isin(pools, usual)
        self._places = {
            goal: ([pools.index(r.size) for r in each], [(r.difficulty or 0) - 1 for r in each])
            for goal, each in rolls.items()
        }
        odds = [[start.odds(Attempt(pool, each)) for each in DIFFICULTIES] for pool in pools]
        self._was = {
            scores: np.array(
                [
                    [float(o.chance(scores.__contains__) if scores else o.mean) for o in row]
                    for row in odds
                ]
            )
            for scores in subjects(start).values()
        }
        chances = np.array([formula.good, formula.bad], dtype=float)
        self._log_odds = logit(np.clip(chances, _SMALLEST, 1 - _SMALLEST))
        self._tried: dict[bytes, _Odds] = {}

    def run(self, degree: int, margin: float) -> tuple[Newdice, bool]:
        """The best formula found, and whether it is close to the goals.

        Limits are kept by `margin`, which leaves room for rounding.
        """
        exact = [goal for goal in self._goals if goal.relation in ("=", "x")]
        limits = [goal for goal in self._goals if goal not in exact]

        def misses(moves: Array) -> Array:
            return np.array([self._miss(goal, moves) for goal in exact])

        def room(moves: Array) -> Array:
            kept = (self._room(goal, moves, margin) for goal in limits)
            return np.concatenate([self._botch_rises(moves), *kept])

        # A goal that repeats another would leave an equality with no single answer, so each is a
        # narrow band instead.
        def within(moves: Array) -> Array:
            return np.concatenate([room(moves), 1e-4 - misses(moves), 1e-4 + misses(moves)])

        found = minimize(
            self._drift,
            np.zeros(2 * (degree + 1)),
            method="SLSQP",
            bounds=[(-_FURTHEST, _FURTHEST)] * (2 * (degree + 1)),
            constraints=[{"type": "ineq", "fun": within}],
            options={"maxiter": _STEPS, "ftol": 1e-7},
        )
        best = np.nan_to_num(found.x)
        good, bad = (
            tuple(Fraction(round(chance * 10**_PLACES), 10**_PLACES) for chance in side.tolist())
            for side in self._chances(best)
        )
        return replace(self._formula, good=good, bad=bad), bool(within(best).min() > -0.02)

    def _chances(self, moves: Array) -> Array:
        shapes = np.polynomial.legendre.legvander(np.linspace(-1, 1, 10), len(moves) // 2 - 1)
        moved = expit(self._log_odds + moves.reshape(2, -1) @ shapes.T)
        return np.asarray(np.clip(moved, _SMALLEST, 1 - _SMALLEST))

    def _odds(self, moves: Array) -> _Odds:
        if (key := moves.tobytes()) not in self._tried:
            cells = len(self._pools) * (self._formula.bad_dice + 1) * len(self._was)
            self._budget.spend(2 * cells + 1500)
            if len(self._tried) > 50:
                self._tried.clear()
            self._tried[key] = _Odds(self._formula, self._pools, *self._chances(moves))
        return self._tried[key]

    def _drift(self, moves: Array) -> float:
        """How far the table has moved in all that the goals leave free."""
        odds, cost = self._odds(moves), _MOVE_COST * float(moves @ moves)
        for scores, was in self._was.items():
            shift = np.mean((odds.of(scores) - was)[self._common] ** 2)
            cost += float(shift) * (_CATEGORY_COST if scores else 1)
        for goal in self._goals:
            was, now = self._amounts(goal, moves)
            if goal.relation == "x" and goal.scores and (seen := was > float(NOTICEABLE)).any():
                # A chance cannot be doubled past certainty, so those weigh little.
                wanted = np.minimum(float(goal.value) * was[seen], 1)
                off = np.log(np.maximum(now[seen], _TINY) / wanted) * (1 - wanted)
                cost += _SPREAD_COST * float(np.mean(np.log1p(off**2)))
        return cost

    def _amounts(self, goal: Goal, moves: Array) -> tuple[Array, Array]:
        place = self._places[goal]
        return self._was[goal.scores][place], self._odds(moves).of(goal.scores)[place]

    def _miss(self, goal: Goal, moves: Array) -> float:
        was, now = self._amounts(goal, moves)
        wanted = float(goal.value) * (was.mean() if goal.relation == "x" else 1)
        return float(_scaled(goal, now.mean()) - _aim(goal, wanted))

    def _room(self, goal: Goal, moves: Array, margin: float) -> Array:
        _, now = self._amounts(goal, moves)
        side = 1 if goal.relation == "<=" else -1
        limit = float(goal.value) - side * margin * (1 if goal.scores else 5)
        return np.asarray(side * (_aim(goal, limit) - _scaled(goal, now)))

    def _botch_rises(self, moves: Array) -> Array:
        if self._formula.bad_dice <= -self._botch_below:
            return np.ones(1)
        botch = np.log(np.maximum(self._odds(moves).below(self._botch_below)[[0, -1]], _TINY))
        return np.asarray(np.diff(botch, axis=1) - _BOTCH_RISE).ravel()


def _aim(goal: Goal, wanted: float) -> Any:
    reachable = min(max(wanted, _AS_GOOD_AS_NONE), 1 - _AS_GOOD_AS_NONE)
    return _scaled(goal, reachable if goal.scores else wanted)


def _scaled(goal: Goal, amount: Any) -> Any:
    """A chance as log-odds, on which the solver's steps are about as good everywhere."""
    return logit(np.clip(amount, 0, 1) * (1 - 2 * _SMALLEST) + _SMALLEST) if goal.scores else amount

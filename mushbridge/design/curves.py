"""Searching for the formula's chances that meet some goals, in floating point.

What moves is the log-odds of `good` and of `bad`. For goals about every difficulty, each moves by a
polynomial in the difficulty: a low degree keeps the table smooth. For goals about some, only those
move, with as few others as will keep a harder roll from doing better than an easier one.
"""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import partial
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
from mushbridge.dice.systems.newdice import CHANCES, Newdice
from mushbridge.rulebook.compare import COMMON_POOLS
from mushbridge.rulebook.ruleset import Ruleset

Array = NDArray[Any]

_SMALLEST = 0.00001
# A chance this small rounds to nothing on a d1000, so a goal of 0% need go no further.
_AS_GOOD_AS_NONE = 0.0002
_FURTHEST = 9.0
# From a good guess, a search that has not arrived in a few steps is not going to.
_STEPS, _STEPS_FROM_A_GUESS = 40, 14
# What each kind of drift costs, beside a shift of one success in the mean.
_CATEGORY_COST, _SPREAD_COST, _MOVE_COST = 1.0, 6.0, 0.002
# How many times more it costs at a difficulty that no goal is about.
_UNASKED_COST = 10
# One difficulty's drift is so small a cost that, unscaled, the solver would stop early.
_LOCAL_SCALE = 100
# How much worse each difficulty must be than the last, in log-odds, to be so after rounding too.
_STEP_WORSE = 0.01
# How far short of its goals and checks a formula may fall, and still be worth judging exactly.
_NEAR_ENOUGH = 0.003
_NO_MOVE = 0.001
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
        self._one_die = formula.bonus_dice + 1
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

    def weakness(self) -> Array:
        """Measures that rise with difficulty in a table where a harder roll never does better.

        They are the log-odds that one die falls short of each score, and that a good die fails. If
        both rise, so does the first for any pool, since that only adds good dice.
        """
        good, hits = self._good[0], np.arange(self._one_die + 1)
        by_hits = comb(self._one_die, hits) * good**hits * (1 - good) ** hits[::-1]
        sides = zip(by_hits, self._chance_of_bites, strict=True)
        by_score = np.array([np.convolve(ours, bites[::-1]) for ours, bites in sides]).T + _TINY
        short, reach = by_score.cumsum(axis=0)[:-1], by_score[::-1].cumsum(axis=0)[-2::-1]
        return np.vstack([np.log(short) - np.log(reach), -logit(good.T)])


class Search:
    """Looks near `formula` for one that meets the goals, and obeys the checks not `waived`.

    `kept` has the chances that must not move, as ("good", 6).
    """

    def __init__(
        self,
        start: Ruleset,
        formula: Newdice,
        goals: Sequence[Goal],
        budget: Budget,
        waived: Collection[str],
        kept: Collection[tuple[str, int]],
    ) -> None:
        self._formula, self._goals, self._budget, self._waived = formula, goals, budget, waived
        self._free = np.array([(kind, d) not in kept for kind in CHANCES for d in DIFFICULTIES])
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
        self._unmoved = self._odds(np.zeros(self._free.size))
        # Difficulties that are closer than usual already, but in order, need not be parted.
        gaps = np.diff(self._ladder(self._unmoved))
        self._least_gaps = np.where(gaps < 0, _STEP_WORSE, np.minimum(gaps - 1e-9, _STEP_WORSE))

    def smooth(self, degree: int, margin: float) -> tuple[Newdice, bool]:
        """The best formula found, and whether it is close to the goals. It plays like `start`.

        Limits are kept by `margin`, which leaves room for rounding.
        """
        curves = np.polynomial.legendre.legvander(np.linspace(-1, 1, 10), degree).T
        moves, close = self._solve(curves, margin, partial(self._drift, self._was, np.ones(10)))
        return self._moved(moves), close

    def local(self, margin: float) -> tuple[Newdice, bool]:
        """As `smooth`, but it moves as few difficulties as it can, and plays like the formula."""
        named = {goal.difficulty for goal in self._goals if goal.difficulty}
        like = {scores: self._unmoved.of(scores) for scores in self._was}
        costs = _LOCAL_SCALE * np.array([1 if d in named else _UNASKED_COST for d in DIFFICULTIES])

        def moving(difficulties: Collection[int], guess: Array | None = None) -> tuple[Array, bool]:
            rows = np.eye(10)[np.isin(DIFFICULTIES, list(difficulties))]
            return self._solve(rows, margin, partial(self._drift, like, costs), guess)

        moves, close = moving(named)
        if close:
            return self._moved(moves), True
        # To find what is in the way, all ten are let go, and only the size of their moves counts.
        weights = np.tile(costs / costs.max(), 2)
        moves, close = self._solve(np.eye(10), margin, lambda moves: float(weights @ moves**2))
        if not close:
            return self._moved(moves), False
        sizes = dict(zip(DIFFICULTIES, np.abs(moves).reshape(2, -1).max(axis=0), strict=True))
        needed = named | {d for d in DIFFICULTIES if sizes[d] > _NO_MOVE}
        best, close = moving(needed, moves)
        moves = best if close else moves
        # One at the end of a run may have shared a move that the rest could have made alone.
        for end in sorted(needed - named, key=sizes.__getitem__):
            if needed - {end} != named and not {end - 1, end + 1} <= needed:
                fewer, close = moving(needed - {end}, moves)
                needed, moves = (needed - {end}, fewer) if close else (needed, moves)
        return self._moved(moves), True

    def _solve(
        self,
        curves: Array,
        margin: float,
        cost: Callable[[Array], float],
        guess: Array | None = None,
    ) -> tuple[Array, bool]:
        """The move of each chance, as a sum of `curves`, and whether it is close to the goals."""
        shapes = np.kron(np.eye(2), curves) * self._free
        shapes = shapes[shapes.any(axis=1)]
        exact = [goal for goal in self._goals if goal.relation in ("=", "x")]
        limits = [goal for goal in self._goals if goal not in exact]

        def misses(moves: Array) -> Array:
            return np.array([self._miss(goal, moves) for goal in exact])

        def room(moves: Array) -> Array:
            kept = (self._room(goal, moves, margin) for goal in limits)
            gaps = np.diff(self._ladder(self._odds(moves))) - self._least_gaps
            return np.concatenate([gaps.ravel(), *kept])

        # A goal that repeats another would leave an equality with no single answer, so each is a
        # narrow band instead.
        def within(moves: Array) -> Array:
            return np.concatenate([room(moves), 1e-4 - misses(moves), 1e-4 + misses(moves)])

        amounts = np.zeros(len(shapes)) if guess is None else shapes @ guess
        if len(shapes):
            amounts = minimize(
                lambda amounts: cost(amounts @ shapes),
                amounts,
                method="SLSQP",
                bounds=[(-_FURTHEST, _FURTHEST)] * len(shapes),
                constraints=[{"type": "ineq", "fun": lambda amounts: within(amounts @ shapes)}],
                options={"maxiter": _STEPS if guess is None else _STEPS_FROM_A_GUESS, "ftol": 1e-6},
            ).x
        moves = np.nan_to_num(amounts) @ shapes
        return moves, bool(within(moves).min() > -_NEAR_ENOUGH)

    def _moved(self, moves: Array) -> Newdice:
        """A chance that did not move stays exactly as it was."""
        chances = [
            _rounded(new) if move else old
            for old, new, move in zip(
                self._formula.good + self._formula.bad,
                self._chances(moves).ravel().tolist(),
                moves,
                strict=True,
            )
        ]
        return replace(self._formula, good=tuple(chances[:10]), bad=tuple(chances[10:]))

    def _chances(self, moves: Array) -> Array:
        moved = expit(self._log_odds + moves.reshape(2, -1))
        return np.asarray(np.clip(moved, _SMALLEST, 1 - _SMALLEST))

    def _odds(self, moves: Array) -> _Odds:
        if (key := moves.tobytes()) not in self._tried:
            cells = len(self._pools) * (self._formula.bad_dice + 1) * len(self._was)
            self._budget.spend(2 * cells + 1500)
            if len(self._tried) > 50:
                self._tried.clear()
            self._tried[key] = _Odds(self._formula, self._pools, *self._chances(moves))
        return self._tried[key]

    def _drift(self, like: dict[range | None, Array], costs: Array, moves: Array) -> float:
        """How far the table has moved in all that the goals leave free, by each row's `costs`."""
        odds, shifts = self._odds(moves), _MOVE_COST * (moves.reshape(2, -1) ** 2).sum(axis=0)
        for scores, was in like.items():
            shift = ((odds.of(scores) - was)[self._common] ** 2).mean(axis=0)
            shifts += shift * (_CATEGORY_COST if scores else 1)
        cost = float(shifts @ costs) / len(costs)
        for goal in self._goals:
            was, now = self._amounts(goal, moves)
            if goal.relation == "x" and goal.scores and (seen := was > float(NOTICEABLE)).any():
                # A chance cannot be doubled past certainty, so those weigh little.
                wanted = np.minimum(float(goal.value) * was[seen], 1)
                off = np.log(np.maximum(now[seen], _TINY) / wanted) * (1 - wanted)
                # Like the rest, it counts for its share of the table.
                weight = costs[goal.difficulty - 1] / len(costs) if goal.difficulty else costs.min()
                cost += _SPREAD_COST * weight * float(np.mean(np.log1p(off**2)))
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

    def _ladder(self, odds: _Odds) -> Array:
        """What the checks need to rise with difficulty. The first takes in the second."""
        if "never-easier" not in self._waived:
            return odds.weakness()
        if "botch-by-difficulty" in self._waived or self._formula.bad_dice <= -self._botch_below:
            return np.arange(10.0)
        return np.asarray(np.log(np.maximum(odds.below(self._botch_below), _TINY)))


def _rounded(chance: float) -> Fraction:
    """Near 0 and 1 it takes more places to keep the difficulties in order."""
    return round(Fraction(chance), 5 if 0.01 < chance < 0.99 else 9)


def _aim(goal: Goal, wanted: float) -> Any:
    reachable = min(max(wanted, _AS_GOOD_AS_NONE), 1 - _AS_GOOD_AS_NONE)
    return _scaled(goal, reachable if goal.scores else wanted)


def _scaled(goal: Goal, amount: Any) -> Any:
    """A chance as log-odds, on which the solver's steps are about as good everywhere."""
    return logit(np.clip(amount, 0, 1) * (1 - 2 * _SMALLEST) + _SMALLEST) if goal.scores else amount

"""Finding the nearest sound table, by linear programming.

Its unknowns are F(n, d, k), the chance that n dice at difficulty d get k successes or fewer. The
sum over k of the change in F is how many successes apart two rows are on the same d1000, on
average.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.sparse import coo_array, hstack

from mushbridge.basics.errors import Refusal
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import D1000, Band, Row
from mushbridge.rulebook.compare import COMMON_POOLS

Array = NDArray[Any]

# With equal weights, pools that nobody rolls drag the usual ones far from their source.
_USUAL_WEIGHT = 50
# Without these, the nearest table has one flat botch rate.
_BOTCH_KEPT_BY_A_DIE, _BOTCH_RAISED_BY_A_STEP = 0.95, 1.02


@dataclass(frozen=True)
class Lift:
    """A die may add `ratio` times what the die before it added to success, and `margin` more."""

    ratio: float
    margin: float


def nearest(
    source: Mapping[tuple[int, int], Distribution], worst_botch: int, botch_below: int, lift: Lift
) -> dict[tuple[int, int], Row]:
    pools = range(1, max(pool for pool, _ in source) + 1)
    chances = {key: _at_most(odds) for key, odds in source.items()}
    # F can change only at a score that some row has, so only those need an unknown.
    scores = {score for each in chances.values() for score in each if score > worst_botch}
    levels = np.array(
        sorted(
            scores
            | {worst_botch, 0, 1}
            | ({botch_below - 1} if worst_botch < botch_below else set())
        )
    )
    wanted = np.array([[_on_levels(chances[n, d], levels) for d in DIFFICULTIES] for n in pools])
    weights = np.array([_USUAL_WEIGHT if pool in COMMON_POOLS else 1 for pool in pools])
    costs = weights[:, None, None] * np.diff(levels, append=levels[-1] + 1) * np.ones(wanted.shape)
    solved = _solve(wanted, costs, _rules(wanted.shape, levels.tolist(), botch_below - 1, lift))
    steps = _rounded(solved)
    return {(n, d): _row(steps[n - 1, d - 1], levels) for n in pools for d in DIFFICULTIES}


def _at_most(odds: Distribution) -> dict[int, float]:
    """F at each score where it rises, rounded half up to thousandths."""
    running, total, found, last = 0, odds.total, {}, 0
    for score, weight in odds.items():
        running += weight
        if (steps := (2 * D1000 * running + total) // (2 * total)) > last:
            found[score], last = steps / D1000, steps
    return found


def _on_levels(at_most: dict[int, float], levels: Array) -> Array:
    places = np.searchsorted(list(at_most), levels, side="right")
    return np.asarray(np.array([0.0, *at_most.values()])[places])


class _Rules:
    """Inequalities of the form: a weighted sum of unknowns is at most a number."""

    def __init__(self) -> None:
        self.entries: list[tuple[Array, Array, Array]] = []
        self.limits: list[float] = []

    def at_most(self, limit: float, *terms: tuple[float, Array]) -> None:
        """One rule for each place in the terms' arrays of unknowns."""
        rules = len(self.limits) + np.arange(terms[0][1].size)
        self.entries += [(np.full(len(rules), by), rules, each.ravel()) for by, each in terms]
        self.limits += [limit] * len(rules)


def _rules(shape: tuple[int, ...], levels: list[int], best_botch: int, lift: Lift) -> _Rules:
    f, rules = np.arange(np.prod(shape)).reshape(shape), _Rules()
    # F rises with the score and with the difficulty, and falls with the pool.
    rules.at_most(0, (1, f[:, :, :-1]), (-1, f[:, :, 1:]))
    rules.at_most(0, (1, f[:, :-1]), (-1, f[:, 1:]))
    rules.at_most(0, (1, f[1:]), (-1, f[:-1]))
    if best_botch in levels:
        botch = f[:, :, levels.index(best_botch)]
        rules.at_most(0, (1, botch[1:]), (-_BOTCH_KEPT_BY_A_DIE, botch[:-1]))
        rules.at_most(0, (_BOTCH_RAISED_BY_A_STEP, botch[:, :-1]), (-1, botch[:, 1:]))
    # What a die adds to success is the fall in F(0). With no dice, F(0) is 1.
    none, ratio = f[:, :, levels.index(0)], lift.ratio
    rules.at_most(ratio + lift.margin, (1 + ratio, none[:1][: len(none) - 1]), (-1, none[1:2]))
    rules.at_most(lift.margin, (-ratio, none[:-2]), (1 + ratio, none[1:-1]), (-1, none[2:]))
    return rules


def _solve(wanted: Array, costs: Array, rules: _Rules) -> Array:
    """Each F is its source plus a rise less a fall, so that the cost is linear."""
    values, rows, columns = map(np.concatenate, zip(*rules.entries, strict=True))
    matrix = coo_array((values, (rows, columns)), shape=(len(rules.limits), wanted.size)).tocsr()
    source = wanted.ravel()
    # No row gets a result better than any that its source, or a smaller pool's, could give.
    certain = np.minimum.accumulate(wanted.min(axis=1, keepdims=True), axis=0) == 1
    most_fall = np.where(certain, 0, wanted).ravel()
    solution = linprog(
        np.tile(costs.ravel(), 2),
        A_ub=hstack([matrix, -matrix]),
        b_ub=np.array(rules.limits) - matrix @ source,
        bounds=np.column_stack(
            [np.zeros(2 * source.size), np.concatenate([1 - source, most_fall])]
        ),
        method="highs-ds",
    )
    if solution.x is None:
        raise Refusal(f"The solver found no table: {solution.message}")
    rise, fall = np.split(solution.x, 2)
    return np.asarray(source + rise - fall).reshape(wanted.shape)


def _rounded(solved: Array) -> Array:
    """Half up, which keeps every order but for the solver's own slight errors."""
    steps = np.floor(solved * D1000 + 0.5001).astype(int)
    steps = np.maximum.accumulate(np.maximum.accumulate(steps, axis=2), axis=1)
    return np.asarray(np.minimum.accumulate(steps, axis=0))


def _row(steps: Array, levels: Array) -> Row:
    """The best results go on the lowest rolls."""
    bands = zip(levels.tolist(), steps.tolist(), [0, *steps.tolist()], strict=False)
    row = (Band(score, D1000 - at + 1, D1000 - below) for score, at, below in bands if at > below)
    return tuple(row)[::-1]

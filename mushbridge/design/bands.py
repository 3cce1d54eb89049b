"""Meeting goals on a table that has no formula, by moving the edge between two of its bands.

An imported or repaired table has a shape of its own, which fitting a formula would lose. A goal
about the best results or the worst has one edge in each row: on that d1000 or under, a roll gets
at least some score. Fewer botches moves that edge up, and no other d1000 changes its result.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from mushbridge.design.goals import Goal
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.systems.newdice import D1000, Row, make_row
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import RANGES, Table


def has_one_edge(goal: Goal) -> bool:
    """A mean has none, and a result in the middle has two."""
    ends = (RANGES["successes"][0], RANGES["successes"][-1])
    return goal.scores is not None and (ends[0] in goal.scores) != (ends[1] in goal.scores)


def with_edges_moved(start: Ruleset, goals: Sequence[Goal]) -> Ruleset:
    """Each goal is measured from `start`. Whether they are all met in the end is not checked."""
    rows = dict(start.rows())
    for goal in goals:
        assert goal.scores is not None
        is_worst = RANGES["successes"][0] in goal.scores
        score = goal.scores.stop if is_worst else goal.scores.start
        up: dict[tuple[int, int], int] = {}
        down: dict[tuple[int, int], int] = {}
        for key, share in _shares(goal, start).items():
            edge = round(D1000 * (1 - share if is_worst else share))
            was = max((band.last for band in rows[key] if band.successes >= score), default=0)
            if edge != was:
                (up if edge > was else down)[key] = edge
        for (pool, difficulty), row in rows.items():
            # More dice, or an easier roll, must do no worse. That is all that moves other rows.
            least = [edge for (p, d), edge in up.items() if pool >= p and difficulty <= d]
            most = [edge for (p, d), edge in down.items() if pool <= p and difficulty >= d]
            if least or most:
                edges = max(least, default=0), min(most, default=D1000)
                rows[pool, difficulty] = _with_edge(row, score, *edges)
    return replace(start, table=Table(rows))


def _shares(goal: Goal, start: Ruleset) -> dict[tuple[int, int], Fraction]:
    """The chance that the goal wants of each row that it names."""
    measured = [goal.measure(start, roll) for roll in goal.rolls(start)]
    average = sum(measured, Fraction(0)) / len(measured)
    # An average is of the usual pools, but larger ones must move with them.
    every = replace(goal, relation="<=").rolls(start)
    shares = {}
    for roll in every:
        was = goal.measure(start, roll)
        wanted = {
            "x": was * goal.value,
            "=": was * goal.value / average if average else goal.value,
            "<=": min(was, Fraction(int(D1000 * goal.value), D1000)),
            ">=": max(was, 1 - Fraction(int(D1000 * (1 - goal.value)), D1000)),
        }
        shares[roll.size, roll.difficulty or 0] = min(wanted[goal.relation], Fraction(1))
    return shares


def _with_edge(row: Row, score: int, least: int, most: int) -> Row:
    """The row, where `score` or better comes on every d1000 up to `least`, and none past `most`."""
    counts: dict[int, int] = {}
    for band in row:
        for d1000 in range(band.first, band.last + 1):
            result = max(band.successes, score) if d1000 <= least else band.successes
            result = min(result, score - 1) if d1000 > most else result
            counts[result] = counts.get(result, 0) + 1
    return make_row(Distribution.of(counts))

"""Turning goals into a formula, or saying which of them stand in the way.

The formula is then written into a ruleset's file, leaving the rest as staff wrote it.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import tomlkit

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import listed
from mushbridge.design.goals import Goal, Reached
from mushbridge.dice.distribution import Budget
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook.checks import PropertyCheck, check, failures
from mushbridge.rulebook.definition import plain_data
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table

MOST_GOALS = 10

# A constant and a slope are tried first, and curves only if those cannot meet the goals.
_DEGREES = (1, 2, 3)
# Room left for rounding: next to none, then enough for any row.
_MARGINS = (0.0002, 0.0012)

_MEANINGS = {
    "good": "The chance that a good die succeeds, at difficulty 1 to 10.",
    "bad": "The chance that a bad die bites, at difficulty 1 to 10.",
}
# A comment above the old chances may give the formula that made them.
_OLD_COMMENT = re.compile(r"(?m)(?:^[ \t]*#.*\n)*(?=^[ \t]*(good|bad)[ \t]*=)")


@dataclass(frozen=True)
class Fit:
    """A ruleset with a new formula and its table, which meets every goal and is sound.

    For goals that name their difficulties, `notes` says which others the checks forced to move.
    """

    ruleset: Ruleset
    reached: list[Reached]
    findings: list[PropertyCheck]
    notes: tuple[str, ...] = ()


class Unmet(Refusal):
    """No sound table was found. `goals` are those to blame."""

    def __init__(self, why: str, goals: Sequence[Goal]) -> None:
        super().__init__(why)
        self.goals = goals


def formula_of(ruleset: Ruleset) -> Newdice:
    """What the table was built from. For one from a spreadsheet, what the ruleset's file has."""
    if not ruleset.table or not isinstance(written := ruleset.definition.parameters, Newdice):
        advice = f"For the nearest sound table to it, run: mushbridge tables repair {ruleset.name}"
        raise Refusal(
            f"{ruleset.name} rolls real dice, so it has no formula to fit. "
            + (
                advice
                if ruleset.tableable
                else "Change its file, then see what that does with: mushbridge odds"
            )
        )
    return ruleset.table.parameters or written


def pools_to_build(ruleset: Ruleset) -> int:
    """A new table goes as far as the live one, and as far as the ruleset's file asks."""
    return max(ruleset.table.pools if ruleset.table else 0, ruleset.definition.sizes[-1])


def fit(
    start: Ruleset,
    goals: Sequence[Goal],
    formula: Newdice,
    budget: Budget | None = None,
    waived: Collection[str] = (),
    kept: Collection[tuple[str, int]] = (),
) -> Fit:
    """Move `formula` until it meets the goals, which are measured from `start`.

    It may fail the checks that are `waived`. The chances in `kept`, as ("good", 6), stay put.
    """
    goals = list(dict.fromkeys(goals))
    if len(goals) > MOST_GOALS:
        raise Refusal(f"That is {len(goals)} goals; the limit is {MOST_GOALS}.")
    fitter = _Fitter(start, budget or Budget(math.inf), waived, kept)
    found = fitter.attempt(formula, goals, _DEGREES)
    if isinstance(found, Fit):
        return found
    # Drop each goal in turn. Those without which the rest can be met are the ones at fault.
    for goal in goals.copy():
        rest = [other for other in goals if other != goal]
        if rest and not isinstance(without := fitter.attempt(formula, rest, _DEGREES[-1:]), Fit):
            goals, found = rest, without
    named = listed(f"'{goal}'" for goal in goals)
    if kept:
        found += f" The chances that were typed are kept: {listed(f'{k} @{d}' for k, d in kept)}."
    if len(goals) > 1:
        conflict = f"The goals {named} conflict: no sound table that was found meets them all."
        raise Unmet(f"{conflict} Drop or loosen one.{found}", goals)
    raise Unmet(f"The goal {named} cannot be met by a sound table.{found}", goals)


@dataclass(frozen=True)
class _Fitter:
    """Its methods give a fit, or else any sentence that says how near it came."""

    start: Ruleset
    budget: Budget
    waived: Collection[str]
    kept: Collection[tuple[str, int]]

    def attempt(self, formula: Newdice, goals: Sequence[Goal], degrees: Sequence[int]) -> Fit | str:
        """Goals about every difficulty are met first, so that the others stay local."""
        named = {goal.difficulty for goal in goals if goal.difficulty}
        broad = [goal for goal in goals if not goal.difficulty]
        if named and broad:
            if not isinstance(first := self.attempt(formula, broad, degrees), Fit):
                return ""
            formula = formula_of(first.ruleset)
        nearest = ""
        for proposed, telling in self._proposals(formula, goals, () if named else degrees):
            if isinstance(judged := self._judge(proposed, goals), Fit):
                return replace(judged, notes=_forced(formula, proposed, named, bool(broad)))
            nearest = nearest or (judged if telling else "")
        return nearest

    def _proposals(
        self, formula: Newdice, goals: Sequence[Goal], degrees: Sequence[int]
    ) -> Iterator[tuple[Newdice, bool]]:
        """Formulas worth judging, best first, each with whether its failure would tell anything."""
        # SciPy is optional, and slow to import.
        from mushbridge.design.curves import Search

        yield formula, False
        search = Search(self.start, formula, goals, self.budget, self.waived, self.kept)
        limited = any(goal.relation in ("<=", ">=") for goal in goals)
        for degree in (*degrees, None):
            for margin in _MARGINS[: 1 + limited]:
                proposed, close = search.smooth(degree, margin) if degree else search.local(margin)
                # Where the solver gave up on several goals, what it last tried says nothing.
                if close or not degree:
                    yield proposed, close or len(goals) == 1
                if not close:
                    break

    def _judge(self, formula: Newdice, goals: Sequence[Goal]) -> Fit | str:
        start, pools = self.start, pools_to_build(self.start)
        formula.pay_for_table(pools, self.budget)
        definition = replace(start.definition, parameters=formula)
        fitted = Ruleset("proposed", definition, Table.build(formula, pools))
        reached = [Reached.judge(goal, start, fitted) for goal in goals]
        if missed := next((each for each in reached if not each.met), None):
            return f" For '{missed.goal}', the nearest gives {missed.after}."
        findings = check(fitted)
        if broken := [each for each in failures(findings) if each.name not in self.waived]:
            return f" The nearest fails {broken[0].name}: {broken[0].worst}"
        return Fit(fitted, reached, findings)


def _forced(old: Newdice, new: Newdice, named: Collection[int], broad: bool) -> tuple[str, ...]:
    moved = [
        d
        for d in DIFFICULTIES
        if d not in named and (old.good[d - 1], old.bad[d - 1]) != (new.good[d - 1], new.bad[d - 1])
    ]
    if named and moved and broad:
        which = named_difficulties(moved)
        return (f"To meet the goals together and pass the checks, {which} moved further.",)
    return forced_note(moved if named else [])


def forced_note(moved: Sequence[int]) -> tuple[str, ...]:
    """What staff are told if difficulties that no goal named have moved."""
    if not moved:
        return ()
    return (
        f"The checks forced {named_difficulties(moved)} to move too, "
        "or a harder roll would have done better than an easier one.",
    )


def named_difficulties(some: Sequence[int]) -> str:
    if len(some) == len(DIFFICULTIES):
        return "every difficulty"
    return f"{'difficulties' if some[1:] else 'difficulty'} {listed(some)}"


def with_formula(text: str, formula: Newdice, why: Sequence[str]) -> str:
    """A ruleset file with this formula in it. `why` becomes comments above the new chances."""
    document = tomlkit.parse(text)
    parameters, values = document["parameters"], plain_data(formula)
    assert isinstance(parameters, dict)
    if "plain_dice_after" not in values:
        parameters.pop("plain_dice_after", None)
    for key, value in values.items():
        if parameters.get(key) != value:
            parameters[key] = value
    done: set[str] = set()

    def comment(found: re.Match[str]) -> str:
        lines = [] if found[1] in done else [*(() if done else why), _MEANINGS[found[1]]]
        done.add(found[1])
        return "".join(f"# {line}\n" for line in lines)

    return _OLD_COMMENT.sub(comment, tomlkit.dumps(document))

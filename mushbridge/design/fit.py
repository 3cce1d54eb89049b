"""Turning goals into a formula, or saying which of them stand in the way.

The formula is then written into a ruleset's file, leaving the rest as staff wrote it.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import tomlkit

from mushbridge.basics.errors import Refusal, needing_extra
from mushbridge.basics.words import listed
from mushbridge.design.goals import Goal, Reached
from mushbridge.dice.distribution import Budget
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
    """A ruleset with a new formula and its table, which meets every goal and passes every check."""

    ruleset: Ruleset
    reached: list[Reached]
    findings: list[PropertyCheck]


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
    start: Ruleset, goals: Sequence[Goal], formula: Newdice, budget: Budget | None = None
) -> Fit:
    """Move `formula` until it meets the goals, and otherwise plays as like `start` as it can."""
    goals, budget = list(dict.fromkeys(goals)), budget or Budget(math.inf)
    if len(goals) > MOST_GOALS:
        raise Refusal(f"That is {len(goals)} goals; the limit is {MOST_GOALS}.")
    found = _attempt(start, formula, goals, _DEGREES, budget)
    if isinstance(found, Fit):
        return found
    # Drop each goal in turn. Those without which the rest can be met are the ones at fault.
    for goal in goals.copy():
        rest = [other for other in goals if other != goal]
        if rest and not isinstance(
            without := _attempt(start, formula, rest, _DEGREES[-1:], budget), Fit
        ):
            goals, found = rest, without
    named = listed(f"'{goal}'" for goal in goals)
    if len(goals) > 1:
        conflict = f"The goals {named} conflict: no sound table that was found meets them all."
        raise Unmet(f"{conflict} Drop or loosen one.{found}", goals)
    raise Unmet(f"The goal {named} cannot be met by a sound table.{found}", goals)


def _attempt(
    start: Ruleset, formula: Newdice, goals: Sequence[Goal], degrees: Sequence[int], budget: Budget
) -> Fit | str:
    """A fit, or any sentence that says how near it came."""
    nearest = ""
    with needing_extra("design"):
        from mushbridge.design.curves import Search
    if isinstance(as_it_is := _judge(start, formula, goals, budget), Fit):
        return as_it_is
    search = Search(start, formula, goals, budget)
    limited = any(goal.relation in ("<=", ">=") for goal in goals)
    for degree in degrees:
        for margin in _MARGINS[: 1 + limited]:
            proposed, close = search.run(degree, margin)
            if not close and degree != degrees[-1]:
                break
            if isinstance(judged := _judge(start, proposed, goals, budget), Fit):
                return judged
            # Where the solver gave up on several goals, what it last tried says nothing.
            nearest = nearest or (judged if close or len(goals) == 1 else "")
    return nearest


def _judge(start: Ruleset, formula: Newdice, goals: Sequence[Goal], budget: Budget) -> Fit | str:
    definition, pools = replace(start.definition, parameters=formula), pools_to_build(start)
    formula.pay_for_table(pools, budget)
    fitted = Ruleset("proposed", definition, Table.build(formula, pools))
    reached = [Reached.judge(goal, start, fitted) for goal in goals]
    if missed := next((each for each in reached if not each.met), None):
        return f" For '{missed.goal}', the nearest gives {missed.after}."
    findings = check(fitted)
    if broken := failures(findings):
        return f" The nearest fails {broken[0].name}: {broken[0].worst}"
    return Fit(fitted, reached, findings)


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

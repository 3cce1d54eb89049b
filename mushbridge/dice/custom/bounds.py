"""Refusing a custom system, as it is loaded, if its rolls or its odds could run away.

A file that a release accepted must always open, so these limits may only ever be loosened.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import product

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.dice.custom import counting, formula
from mushbridge.dice.custom.system import MOST_SKILL, Custom
from mushbridge.dice.custom.workings import check_name
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.dice.system import EXPLOSION_DEPTH, KEPT_SWITCHES, MOST_DICE

_MOST_OUTCOMES = 150_000
_MOST_SCORE = 1_000_000
_TOO_RICH = (
    "parameters.dice: these dice are too involved for exact odds. Use fewer counters or switches, "
    "or let fewer faces roll again."
)


def check_bounds(system: Custom, sizes: range) -> None:
    """The quick checks, which are all that it takes to recompute a roll safely."""
    for name in system.switches:
        check_name(f"parameters.switches.{name}", name, KEPT_SWITCHES)
    if system.against and system.at == "target":
        raise Refusal('parameters.against: with at = "target", the score is set against that.')
    _check_numbers(system, sizes)


def check_rolls(system: Custom, sizes: range) -> None:
    """Try the rolls that players could ask for. At worst this takes seconds."""
    budget, difficulties = Budget(8 * ONE_QUERY, _TOO_RICH), system.difficulties()
    faces = difficulties if difficulties and system.at == "difficulty" else [1]
    for options in switch_settings(system, every=False):
        for difficulty in _ends_and_middle(faces):
            attempts = [Attempt(size, difficulty, options) for size in sizes]
            if system.takes not in system.workings.names_in_dice:
                del attempts[1:]
            for attempt in attempts:
                _check_dice(system, attempt, budget)
            _check_outcomes(system, sorted(attempts, key=system.dice), budget)


def _ends_and_middle(values: range | list[int]) -> Iterable[int]:
    return dict.fromkeys((values[0], values[len(values) // 2], values[-1]))


def switch_settings(system: Custom, every: bool) -> Iterator[tuple[str, ...]]:
    """Each way to set the switches, none first: with `every` number, or only the extremes."""
    choices = []
    for name, switch in system.switches.items():
        numbers = switch.values if every else _ends_and_middle(switch.values)
        given = [f"{name}={n}" for n in numbers if n != switch.unset] if switch.max else [name]
        choices.append(["", *given])
    return (tuple(sorted(filter(None, options))) for options in product(*choices))


def _check_numbers(system: Custom, sizes: range) -> None:
    """No score may be huge, whatever is rolled."""
    workings = system.workings
    most = {name: switch.values[-1] for name, switch in system.switches.items()}
    most |= {system.takes: max(abs(sizes[0]), abs(sizes[-1])), "first": 1, "dice": MOST_DICE}
    most |= {system.at: (system.difficulties() or [MOST_SKILL])[-1]}
    most |= dict.fromkeys(workings.counters, 0)
    for group in workings.groups:
        most["face"] = max(map(abs, group.faces))
        throws = min(formula.largest(group.number, most), MOST_DICE)
        throws *= EXPLOSION_DEPTH + 1 if group.again else 1
        for name, adds in zip(workings.counters, group.counts, strict=True):
            most[name] += throws * formula.largest(adds, most)
            _require_small(f"dice.count.{name}", most[name])
    _require_small("against", formula.largest(system.baseline, most))
    most["score"] = formula.largest(workings.score, most)
    _require_small("score", most["score"])
    for place, rule in enumerate(workings.rules, 1):
        most["score"] = max(most["score"], formula.largest(rule.score or 0, most))
        _require_small(f"rules (entry {place}).score", most["score"])


def _require_small(key: str, largest: int) -> None:
    if largest > _MOST_SCORE:
        raise Refusal(f"parameters.{key}: this could pass {_MOST_SCORE:,}. Use smaller numbers.")


def _named(system: Custom, attempt: Attempt) -> str:
    return f"a {system.takes} of {attempt.size}" + "".join(f" /{o}" for o in attempt.options)


def _check_dice(system: Custom, attempt: Attempt, budget: Budget) -> None:
    budget.spend(40)
    if (dice := system.dice(attempt)) > MOST_DICE:
        raise Refusal(
            f"parameters.dice.number: {_named(system, attempt)} would roll {dice:,} dice, and the "
            f"limit is {MOST_DICE}. Roll fewer, or lower limits.max."
        )
    inputs = system.inputs(attempt)
    for place, group in enumerate(system.workings.groups, 1):
        budget.spend(len(group.faces) * formula.steps(group.again))
        if group.never_stops(inputs):
            raise Refusal(
                f"parameters.dice (entry {place}).again: for {_named(system, attempt)} every face "
                "rolls again, so a die would never stop. Name the faces, as in: face = 10"
            )


def _check_outcomes(system: Custom, by_dice: list[Attempt], budget: Budget) -> None:
    def too_many(attempt: Attempt) -> bool:
        return counting.most_outcomes(system.picked_up(attempt, budget)) > _MOST_OUTCOMES

    if too_many(by_dice[-1]):
        first = by_dice[bisect_left(by_dice, True, key=too_many)]
        raise Refusal(
            f"limits.max: {_named(system, first)} can fill its counters in too many ways for exact "
            "odds. Keep to fewer dice than that, or use fewer counters."
        )

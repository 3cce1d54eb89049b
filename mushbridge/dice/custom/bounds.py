"""Refusing a custom system, as it is loaded, if its rolls or its odds could run away.

A file that a release accepted must always open, so these limits may only ever be loosened.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from itertools import product

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.custom import counting, formula
from mushbridge.dice.custom.system import MOST_SKILL, Custom
from mushbridge.dice.custom.workings import CONTEST, check_name
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.dice.system import EXPLOSION_DEPTH, KEPT_SWITCHES, MOST_DICE, check_word

_MOST_OUTCOMES = 150_000
_MOST_SCORE = 1_000_000
_TOO_RICH = (
    "parameters.dice: these dice are too involved for exact odds. Use fewer counters or switches, "
    "or let fewer faces roll again."
)


def check_bounds(system: Custom, sizes: range) -> None:
    """The quick checks, which are all that it takes to recompute a roll safely."""
    _check_switches(system)
    if system.against and system.at == "target":
        raise Refusal('parameters.against: with at = "target", the score is set against that.')
    _check_keys_agree(system)
    _check_words(system)
    _check_numbers(system, sizes)


def _check_switches(system: Custom) -> None:
    for name, switch in system.switches.items():
        key, others = f"parameters.switches.{name}", system.switches.keys() - {name}
        if not (switch.called and name.isascii() and name.isdecimal()):
            check_name(key, name, KEPT_SWITCHES)
        if switch.called:
            check_name(f"{key}.called", switch.called)
        if system.input_names.count(switch.called or name) > 1:
            raise Refusal(f"{key}: '{switch.called or name}' already means something else.")
        opposite = system.switches.get(switch.opposite)
        if switch.opposite and (not opposite or opposite.max):
            raise Refusal(f"{key}.opposite: this must name a switch that takes no number.")
        if unknown := set(switch.not_with) - others:
            raise Refusal(f"{key}.not_with: there is no other switch {excerpt(min(unknown))!r}.")


def _check_keys_agree(system: Custom) -> None:
    """Each of these would otherwise be ignored, or would make the odds wrong."""
    has_pool, groups = system.size_name == "pool", system.groups
    rules = system.workings.rules
    naming = set().union(*(formula.names_in(rule.when) for rule in rules if rule.category))
    faults = {
        'dice.sides: "die" needs takes = "die".': (
            system.takes != "die" and any(group.sides == "die" for group in groups)
        ),
        'fixed_difficulty: this needs at = "difficulty".': (
            system.fixed_difficulty and system.at != "difficulty"
        ),
        "floor: only a pool can have one.": system.floor and not has_pool,
        "extended_adds: only a pool can lose dice.": system.extended_adds and not has_pool,
        "switches: only a pool's can have adds.": (
            not has_pool and any(switch.adds for switch in system.switches.values())
        ),
        "dice.reroll: this needs a pool that drops no dice.": (
            system.rerolls_some and (system.drop_lowest or system.drop_highest or not system.pool)
        ),
        "most_rerolled: no dice have a reroll.": (
            system.most_rerolled < MOST_DICE and not system.rerolls_some
        ),
        "cannot_win: with this, no rule that gives a category can use won or lost.": (
            system.cannot_win and system.knows_contests and not naming.isdisjoint(CONTEST)
        ),
    }
    if fault := next(filter(faults.get, faults), None):
        raise Refusal(f"parameters.{fault}")


def _check_words(system: Custom) -> None:
    for key in ("ladder", "totals", "floor_says"):
        written = getattr(system, key)
        for word in [written or "none"] if isinstance(written, str) else written:
            try:
                check_word("a word", word)
            except ValueError as fault:
                raise Refusal(f"parameters.{key}: {fault}.") from None
    for word, tags in system.totals.items():
        if word in system.tags or not tags or set(tags) - system.tags.keys():
            raise Refusal(
                f"parameters.totals.{word}: give a new word, and the tags that it adds up. "
                f"The tags are {listed(system.tags)}."
            )


def check_rolls(system: Custom, sizes: range) -> None:
    """Try the rolls that players could ask for. At worst this takes seconds."""
    budget, difficulties = Budget(8 * ONE_QUERY, _TOO_RICH), system.difficulties()
    faces = difficulties if difficulties and system.at == "difficulty" else [1]
    in_dice = system.workings.names_in_dice
    for options in switch_settings(system, every=False, among=in_dice):
        for difficulty in _ends_and_middle(faces):
            attempts = [Attempt(size, difficulty, options) for size in sizes]
            if in_dice.isdisjoint((system.size_name, "floored")):
                del attempts[1:]
            # Dice that a switch adds are held to the limit as each roll is asked for.
            attempts = [a for a in attempts if not a.size <= MOST_DICE < system.asked_for(a)]
            for attempt in attempts:
                _check_dice(system, attempt, budget)
            _check_outcomes(system, sorted(attempts, key=system.dice), budget)


def _ends_and_middle(values: range | list[int]) -> Iterable[int]:
    return dict.fromkeys((values[0], values[len(values) // 2], values[-1]))


def switch_settings(
    system: Custom, every: bool, among: Collection[str]
) -> Iterator[tuple[str, ...]]:
    """Each way to set the switches, none first: with `every` number, or only the extremes.

    A switch is left unset unless it adds dice, or is `among` these names from formulas.
    """
    choices = []
    for name, switch in system.switches.items():
        numbers = switch.values if every else _ends_and_middle(switch.values)
        given = [f"{name}={n}" for n in numbers if n != switch.unset] if switch.max else [name]
        choices.append(["", *given] if switch.adds or (switch.called or name) in among else [""])
    for chosen in product(*choices):
        options = tuple(sorted(filter(None, chosen)))
        if not system.clash(Attempt(0, options=options)):
            yield options


def _check_numbers(system: Custom, sizes: range) -> None:
    """No score may be huge, whatever is rolled."""
    workings, switches = system.workings, system.switches
    most = dict.fromkeys((*CONTEST, "floored"), 1) | {"modifier": MOST_SKILL}
    most |= {switch.called or name: switch.values[-1] for name, switch in switches.items()}
    size = max(abs(sizes[0]), abs(sizes[-1]), system.floor or 0)
    size += sum(abs(switch.adds) * switch.values[-1] for switch in switches.values())
    most |= {system.size_name: size, "first": 1, "dice": MOST_DICE}
    most |= {system.at: (system.difficulties() or [MOST_SKILL])[-1]}
    most |= dict.fromkeys(workings.counters, 0)
    for group in workings.groups:
        most["face"] = max(map(abs, group.listed or [size]))
        throws = min(formula.largest(group.number, most), MOST_DICE)
        throws *= (EXPLOSION_DEPTH + 1 if group.again else 1) * (2 if group.reroll else 1)
        for name, adds in zip(workings.counters, group.counts, strict=True):
            most[name] += throws * formula.largest(adds, most)
            _require_small(f"dice.count.{name}", most[name])
    _require_small("against", formula.largest(system.baseline, most))
    most["score"] = formula.largest(workings.score, most)
    _require_small("score", most["score"])
    for place, rule in enumerate(workings.rules, 1):
        most["score"] = max(most["score"], formula.largest(rule.score or 0, most))
        _require_small(f"rules (entry {place}).score", most["score"])
    _require_small("counts_as", formula.largest(system.counting_formula, most))


def _require_small(key: str, largest: int) -> None:
    if largest > _MOST_SCORE:
        raise Refusal(f"parameters.{key}: this could pass {_MOST_SCORE:,}. Use smaller numbers.")


def _named(system: Custom, attempt: Attempt) -> str:
    return f"a {system.size_word} of {attempt.size}" + "".join(f" /{o}" for o in attempt.options)


def _check_dice(system: Custom, attempt: Attempt, budget: Budget) -> None:
    budget.spend(40)
    if (dice := system.dice(attempt)) > MOST_DICE:
        raise Refusal(
            f"parameters.dice.number: {_named(system, attempt)} would roll {dice:,} dice, and the "
            f"limit is {MOST_DICE}. Roll fewer, or lower limits.max."
        )
    inputs = system.inputs(attempt)
    for place, group in enumerate(system.workings.groups, 1):
        budget.spend(len(group.faces(inputs)) * formula.steps(group.again))
        if group.never_stops(inputs):
            raise Refusal(
                f"parameters.dice (entry {place}).again: for {_named(system, attempt)} every face "
                "rolls again, so a die would never stop. Name the faces, as in: face = 10"
            )


def _check_outcomes(system: Custom, by_dice: list[Attempt], budget: Budget) -> None:
    def too_many(attempt: Attempt) -> bool:
        picked = system.workings.picked_up(system.inputs(attempt), budget)
        return counting.most_outcomes(picked, system.workings.tested) > _MOST_OUTCOMES

    if by_dice and too_many(by_dice[-1]):
        first = by_dice[bisect_left(by_dice, True, key=too_many)]
        raise Refusal(
            f"limits.max: {_named(system, first)} can fill its counters in too many ways for exact "
            "odds. Keep to fewer dice than that, or use fewer counters."
        )

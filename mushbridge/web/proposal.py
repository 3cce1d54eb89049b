"""A ruleset with some of its parameters changed, as the workbench's form asks."""

import re
from dataclasses import replace
from typing import Any

from mushbridge.dice.budget import ONE_QUERY, Budget
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.dice.systems.nth_die import Zodiac
from mushbridge.errors import Refusal
from mushbridge.rulebook.definition import Definition, read_chance, write_chance
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web.query import Query
from mushbridge.words import excerpt, listed

# Named as in the ruleset file, where the chances are two lists with an entry for each difficulty.
COUNTS = {
    "bonus_dice": "Bonus dice",
    "bad_dice": "Bad dice",
    "plain_dice_after": "Plain d10s after",
    "dice": "Dice",
    "sides": "Sides",
    "a": "Dice never kept at each end (a)",
}
CHANCES = {
    "good": "The chance that a good die succeeds, by difficulty",
    "bad": "The chance that a bad die bites, by difficulty",
}
PARAMETERS = (*COUNTS, *(f"{kind}_{d}" for kind in CHANCES for d in DIFFICULTIES))

_TABLE_BUDGET = 12 * ONE_QUERY


def adjustable(ruleset: Ruleset) -> bool:
    return isinstance(ruleset.definition.parameters, Newdice | Zodiac)


def settings(definition: Definition) -> dict[str, str]:
    """The parameters as the form's fields."""
    found: dict[str, str] = {}
    for name, value in definition.as_data()["parameters"].items():
        if name in CHANCES:
            found |= {f"{name}_{d}": each for d, each in zip(DIFFICULTIES, value, strict=True)}
        else:
            found[name] = str(value)
    return found


def changes(query: Query, current: Ruleset) -> dict[str, str]:
    """The fields that differ from the ruleset's file, each in its usual spelling."""
    now, changed = settings(current.definition), {}
    for name in PARAMETERS:
        if (typed := query.text(name)) is None:
            continue
        if name not in now:
            raise Refusal(f"{current.name} has no parameter {name}.")
        if (value := _spelled(name, typed)) != now[name]:
            changed[name] = value
    return changed


def _spelled(name: str, typed: str) -> str:
    if name in COUNTS:
        if not re.fullmatch(r"-?[0-9]{1,9}", typed):
            raise Refusal(f"{name} must be a whole number, not '{excerpt(typed)}'.")
        return str(int(typed))
    try:
        return write_chance(read_chance(str, typed))
    except ValueError as error:
        raise Refusal(f"{name} cannot be '{excerpt(typed)}': {error}.") from None


def propose(current: Ruleset, changed: dict[str, str]) -> Definition:
    was = current.definition
    if not changed:
        return was
    data = was.as_data()
    parameters: dict[str, Any] = data["parameters"]
    for name, value in changed.items():
        if name in COUNTS:
            parameters[name] = int(value)
        else:
            kind, _, difficulty = name.partition("_")
            parameters[kind] = list(parameters[kind])
            parameters[kind][int(difficulty) - 1] = value
    # The old description may quote the old numbers.
    data["description"] = f"A revision of {current.name}, with a change to {listed(changed)}."
    if not isinstance(was.parameters, Zodiac):
        return Definition.read(data)
    # Zodiac's skills follow from its dice, so a top skill that staff did not set must move too.
    del data["limits"]["min"], data["limits"]["max"]
    new = Definition.read(data)
    top = new.sizes[-1] if was.sizes[-1] == was.parameters.sizes()[-1] else was.sizes[-1]
    kept = range(max(was.sizes[0], new.sizes[0]), min(top, new.sizes[-1]) + 1)
    return replace(new, sizes=kept or new.sizes)


def build(definition: Definition) -> Ruleset:
    """Building and checking a table take no budget of their own, so they are paid for first."""
    if isinstance(formula := definition.parameters, Newdice):
        budget = Budget(_TABLE_BUDGET)
        pools = formula.plain_dice_after or definition.sizes[-1]
        try:
            for good, bad in zip(formula.good, formula.bad, strict=True):
                for count in range(1 + formula.bonus_dice, pools + formula.bonus_dice + 1):
                    bits = count * good.denominator.bit_length()
                    bits += formula.bad_dice * bad.denominator.bit_length()
                    budget.spend(count + formula.bad_dice, bits, bits)
        except Refusal:
            raise Refusal(
                "That table would take too long to check here. Use chances with fewer digits, or "
                "fewer bonus and bad dice."
            ) from None
    return Ruleset.draft("proposed", definition)

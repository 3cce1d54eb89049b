"""The workbench's controls: a box for each of a ruleset's parameters, and the parts of a goal."""

from mushbridge.basics.words import excerpt
from mushbridge.design.goals import MEAN, SUCCESS, subjects, tabled_pools
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.differences import shown_chance
from mushbridge.rulebook.ruleset import Ruleset

# Named as in the ruleset file, each with its label and what it does.
COUNTS = {
    "bonus_dice": (
        "Bonus dice",
        "Free dice that every pool gets, so that one die can still do well.",
    ),
    "bad_dice": (
        "Bad dice",
        "Each can take a success away. Every pool gets this many, so this is the worst botch.",
    ),
    "plain_dice_after": (
        "Plain d10s after",
        "The table stops at this pool, and each further die is an ordinary d10.",
    ),
    "dice": (
        "Dice",
        "How many are rolled. Skill picks the one that is kept, so more dice allow more skills.",
    ),
    "sides": (
        "Sides",
        "The highest face of each die, and so the best result.",
    ),
    "a": (
        "Dice never kept at each end (a)",
        "Leaving out the lowest and highest makes extreme results rarer, and leaves fewer skills.",
    ),
}
# The file has these as two lists, with an entry for each difficulty.
CHANCES = {
    "good": (
        "Good dice",
        "The chance that each die of the pool gives a success, at each difficulty.",
    ),
    "bad": (
        "Bad dice that bite",
        "The chance that each bad die takes a success away. Lower it for fewer botches.",
    ),
}
PARAMETERS = (*COUNTS, *(f"{kind}_{d}" for kind in CHANCES for d in DIFFICULTIES))

MOST_GOALS = 6
GOAL_PARTS = ("result", "pool", "at", "relation", "number")
GOAL_PARAMETERS = tuple(f"{part}_{row}" for row in range(1, MOST_GOALS + 1) for part in GOAL_PARTS)
_RELATIONS = {"=": "should be", "<=": "at most", ">=": "at least", "x": "multiplied by"}
_SUBJECTS = {SUCCESS: "One success or more", MEAN: "Successes on average"}


def label(control: str) -> str:
    name, _, value = control.partition("=")
    if value:
        return f"{name.capitalize()} '{excerpt(value, 60)}'"
    if name in GOAL_PARAMETERS:
        return f"Goal {name[-1]}"
    return COUNTS[name][0] if name in COUNTS else name.replace("_", " at ").capitalize()


def key(name: str, ruleset: Ruleset) -> str:
    """A box's key, as a change gives it."""
    kind, _, difficulty = name.partition("_")
    if name in COUNTS:
        return name
    # Where a result is called GOOD, `good @8 = 5%` is a goal.
    return f"{kind}.{difficulty}" if kind in subjects(ruleset) else f"{kind} @{difficulty}"


def boxes(definition: Definition) -> dict[str, str]:
    """Each parameter, as its box shows it."""
    found: dict[str, str] = {}
    for name, value in definition.as_data()["parameters"].items():
        if name in CHANCES:
            found |= {f"{name}_{d}": shown_chance(value[d - 1]) for d in DIFFICULTIES}
        else:
            found[name] = str(value)
    return found


def goal_menus(ruleset: Ruleset) -> dict[str, tuple[str, dict[str, str]]]:
    """For each part of a goal but its number, a label, and the words for each choice."""
    results = {each: _SUBJECTS.get(each, each.capitalize()) for each in subjects(ruleset)}
    return {
        "result": ("Result", {"": "(no goal)", **results}),
        "pool": ("Dice", {"": "any", **{str(n): str(n) for n in tabled_pools(ruleset)}}),
        "at": ("Difficulty", {"": "any", **{str(d): str(d) for d in DIFFICULTIES}}),
        "relation": ("Relation", _RELATIONS),
    }

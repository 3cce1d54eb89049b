"""The workbench's controls: a box for each of a ruleset's parameters, and menus of goals.

This has their words, and reads what was typed into them.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

from msgspec import inspect

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt
from mushbridge.design.goals import MEAN, SUCCESS
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook.definition import Definition, read_chance, write_chance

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


def label(name: str) -> str:
    return COUNTS[name][0] if name in COUNTS else name.replace("_", " at ").capitalize()


def settings(definition: Definition) -> dict[str, str]:
    """Each parameter, exactly, as a ruleset file would spell it."""
    found: dict[str, str] = {}
    for name, value in definition.as_data()["parameters"].items():
        if name in CHANCES:
            found |= {f"{name}_{d}": each for d, each in zip(DIFFICULTIES, value, strict=True)}
        else:
            found[name] = str(value)
    return found


def shown(name: str, setting: str) -> str:
    """A setting as its box shows it. A chance is a percentage, to three places at most."""
    if name in COUNTS:
        return setting
    return f"{float(100 * Fraction(setting)):.3f}".rstrip("0").rstrip(".") + "%"


def read(name: str, typed: str, definition: Definition) -> str:
    """The setting that was typed. A refusal here is short enough to stand under its box."""
    if not typed:
        raise Refusal("It is empty.")
    return _count(name, typed, definition) if name in COUNTS else _chance(typed)


def _count(name: str, typed: str, definition: Definition) -> str:
    system = inspect.type_info(type(definition.parameters))
    assert isinstance(system, inspect.StructType)
    (kind,) = (field.type for field in system.fields if field.encode_name == name)
    kind = kind.types[0] if isinstance(kind, inspect.UnionType) else kind
    assert isinstance(kind, inspect.IntType)
    least, most = kind.ge or 0, kind.le or 0
    if not re.fullmatch(r"[0-9]{1,9}", typed) or not least <= int(typed) <= most:
        raise Refusal(f"'{excerpt(typed, 20)}' is not a whole number from {least} to {most}.")
    return str(int(typed))


def _chance(typed: str) -> str:
    try:
        return write_chance(read_chance(str, typed.replace(",", ".")))
    except ValueError:
        if re.fullmatch(r"[0-9]{1,2}([.,][0-9]{1,9})?", typed):
            raise Refusal(f"For {typed} in a hundred, write {typed}%.") from None
        raise Refusal(f"'{excerpt(typed, 20)}' is not a chance from 0% to 100%.") from None


_MUCH = {
    "0.25": "a quarter as often",
    "0.5": "half as often",
    "0.75": "a quarter less often",
    "1.25": "a quarter more often",
    "1.5": "half as often again",
    "2": "twice as often",
}
_SLIGHTLY = {"0.9": "a tenth", "0.95": "a twentieth", "1.05": "a twentieth", "1.1": "a tenth"}


@dataclass(frozen=True)
class Menu:
    """`choices` has each goal as it would be typed, with the words that the menu shows for it."""

    label: str
    choices: dict[str, str]


def menus(definition: Definition) -> list[Menu]:
    best, *_, worst = definition.categories * 2
    subjects = {
        worst.word.casefold(): (_plural(worst.word), _MUCH),
        best.word.casefold(): (_plural(best.word), _MUCH),
        SUCCESS: ("One success or more", _slightly("less often", "more often")),
        MEAN: ("Successes on average", _slightly("fewer", "more")),
    }
    return [
        Menu(label, {f"{subject} x {factor}": words for factor, words in factors.items()})
        for subject, (label, factors) in subjects.items()
    ]


def reworded(text: str, definition: Definition) -> str:
    """The text with each quoted goal as its menu shows it. A goal of one's own stays as typed."""
    for menu in menus(definition):
        for goal, words in menu.choices.items():
            text = text.replace(f"'{goal}'", f"“{menu.label}: {words}”")
    return text


def _slightly(down: str, up: str) -> dict[str, str]:
    return {by: f"{share} {down if float(by) < 1 else up}" for by, share in _SLIGHTLY.items()}


def _plural(word: str) -> str:
    return word.capitalize() + ("es" if word.lower().endswith(("s", "ch", "sh", "x")) else "s")

"""The workbench's menus of goals, and saying a goal in the words of its menu."""

from dataclasses import dataclass

from mushbridge.design.goals import MEAN, SUCCESS
from mushbridge.rulebook.definition import Definition

_MUCH = {
    "0.25": "a quarter as often", "0.5": "half as often", "0.75": "a quarter less often",
    "1.25": "a quarter more often", "1.5": "half as often again", "2": "twice as often",
}  # fmt: skip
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

"""Writing new chances into a ruleset's file, and leaving the rest as staff wrote it."""

import re
from collections.abc import Sequence

import tomlkit

from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook.definition import plain_data

_MEANINGS = {
    "good": "The chance that a good die succeeds, at difficulty 1 to 10.",
    "bad": "The chance that a bad die bites, at difficulty 1 to 10.",
}
# A comment above the old chances may give the formula that made them.
_OLD_COMMENT = re.compile(r"(?m)(?:^[ \t]*#.*\n)*(?=^[ \t]*(good|bad)[ \t]*=)")


def with_formula(text: str, formula: Newdice, why: Sequence[str]) -> str:
    """`why` becomes comments above the new chances."""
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

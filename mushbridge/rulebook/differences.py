"""Saying how two definitions of a ruleset differ, with each key as staff would type it."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from mushbridge.basics.words import listed
from mushbridge.rulebook.definition import Definition

# The way to a value, through sections by name and lists by position.
Place = tuple[str | int, ...]


def as_file(definition: Definition) -> Any:
    """The file's contents, with lists that can be changed."""
    return json.loads(json.dumps(definition.as_data(in_full=True)))


def differences(old: Definition, new: Definition) -> dict[str, str]:
    """Each key that differs, with a sentence that says how."""
    before, after, lines = _named_values(old, new), _named_values(new, new), {}
    for name in before | after:
        was, now = before.get(name, "none"), after.get(name, "none")
        if was == now:
            continue
        # A chance is shown exactly only where rounding would hide the change.
        if is_chance(name):
            rounded = shown_chance(json.loads(was)), shown_chance(json.loads(now))
            was, now = rounded if rounded[0] != rounded[1] else (was, now)
        lines[name] = f"{name} {'' if name.endswith(' from') else 'is '}{now} (was {was})."
    return lines


def _named_values(definition: Definition, later: Definition) -> dict[str, str]:
    """A category that is only renamed goes by its `later` word, so that its keys show no change."""
    data, words = as_file(definition), [category.word for category in later.categories]
    if len(words) == len(data["categories"]):
        kept = {category.word for category in definition.categories} & set(words)
        for category, word in zip(data["categories"], words, strict=True):
            if not kept & {category["word"], word}:
                category["word"] = word
    named = {
        key_name(place, data): json.dumps(value, ensure_ascii=False)
        for place, value in leaves(data)
        if (place[0], place[-1]) != ("categories", "word")
    }
    return {"The list of results": listed(c.word for c in definition.categories), **named}


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    # A switch is there even if it has no keys.
    bare_switch = place[-2:-1] == ("switches",) and not value
    if isinstance(value, dict | list) and not bare_switch and place[-1:] != ("faces",):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, (*place, step))
    else:
        yield place, value


def key_name(place: Place, data: Any) -> str:
    """A key, as staff would type it."""
    match place:
        case ("parameters", "good" | "bad" as kind, int(entry)):
            return f"{kind} @{entry + 1}"
        case ("categories", int(entry), str(key)):
            word = data["categories"][entry]["word"]
            return f"{word} from" if key == "at_least" else f"{word}.{key}"
    steps = place[1:] if place[0] == "parameters" and place[1:] else place
    return ".".join(str(step + 1) if isinstance(step, int) else step for step in steps)


def is_chance(key: str) -> bool:
    return bool(re.fullmatch(r"(good|bad) @\d+", key))


def shown_chance(chance: Fraction | str) -> str:
    """A percentage, to three places at most."""
    return f"{float(100 * Fraction(chance)):.3f}".rstrip("0").rstrip(".") + "%"

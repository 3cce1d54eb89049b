"""Setting the keys of a ruleset's file, one typed change at a time.

A key is its place in the file, with dots: `limits.max`, `rules.2.when`, `categories.BONUS.colour`.
Its section may be left out, `bad @8` is one difficulty's chance, and `none` takes a key away.
The result goes through `Definition.read`, so it is held to all that a file is.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import parse_toml
from mushbridge.basics.words import excerpt, listed
from mushbridge.design.goals import misspelt
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import DIFFICULTIES, System
from mushbridge.dice.systems.newdice import CHANCES, Newdice
from mushbridge.rulebook.definition import Definition, read_chance, write_chance
from mushbridge.rulebook.differences import Place, as_file, key_name, leaves

_SECTIONS = ("description", "wins", "botch", "parameters", "limits", "team", "categories")
_LIMITS = ("min", "max", "default_difficulty")
_DEEPEST = 6
_HUGE = 1_000_000
_WHOLE = re.compile(r"[+-]?[0-9]{1,6}")


@dataclass(frozen=True)
class Edit:
    """One key's new value, or None to take the key away. `typed` is the change that asked."""

    typed: str = field(compare=False)
    place: Place
    value: Any

    def overlaps(self, place: Place) -> bool:
        """Whether that is this key, a part of it, or what it is a part of."""
        return all(ours == theirs for ours, theirs in zip(self.place, place, strict=False))


def known_keys(definition: Definition) -> dict[str, Place]:
    """The words that a key can start with."""
    parameters = (each.encode_name for each in structs.fields(definition.parameters))
    return {
        **{name: ("parameters", name) for name in parameters if name != "version"},
        **{name: ("limits", name) for name in _LIMITS},
        **{name: (name,) for name in _SECTIONS},
    }


def _category_place(word: str, definition: Definition) -> Place | None:
    words = [" ".join(each.word.casefold().split()) for each in definition.categories]
    word = " ".join(word.casefold().split())
    return ("categories", words.index(word)) if word in words else None


def _tag_place(word: str, definition: Definition) -> Place | None:
    """The rule that gives this tag, if just one does."""
    rules = definition.parameters.rules if isinstance(definition.parameters, Custom) else ()
    giving = [n for n, rule in enumerate(rules) if rule.tag and rule.tag.casefold() == word]
    return ("parameters", "rules", giving[0]) if len(giving) == 1 else None


def read_floor(typed: str, word: str, number: str, definition: Definition) -> Edit:
    """What `word from number` asks for."""
    *better, worst = definition.categories
    if not (place := _category_place(word, definition)):
        words = [category.word for category in definition.categories]
        raise Refusal(
            f"No result is called '{excerpt(word)}'.{_meant(word, words)} They are {listed(words)}."
        )
    if better and place[1] == len(better) and worst.at_least is None:
        raise Refusal(
            f"{worst.word} is the worst result, and takes whatever is left. "
            f"Move where {better[-1].word} starts instead."
        )
    if not _WHOLE.fullmatch(number):
        raise Refusal("A result starts from a whole number, of six digits at most.")
    return Edit(typed, (*place, "at_least"), int(number))


def read_edit(typed: str, key: str, value: str, definition: Definition) -> Edit | None:
    """What `key = value` asks for; or None, if that is no key of this ruleset."""
    first, *rest = (step.strip() for step in re.split(r"[.@]", key.casefold()))
    place = None
    if "." in key:
        place = _category_place(first, definition) or _tag_place(first, definition)
    place = place or known_keys(definition).get(re.sub("[ -]", "_", first))
    if not place:
        return None
    if not value:
        raise Refusal("It needs a value.")
    if len(rest) > _DEEPEST or not all(rest):
        raise Refusal(f"'{excerpt(key)}' is not a key.")
    if place[-1] in ("ladder", "totals"):
        # These keys are words that players see, so they keep their capitals.
        known = {word.casefold(): word for word in getattr(definition.parameters, str(place[-1]))}
        rest = [known.get(step, key.rpartition(".")[2].strip()) for step in rest]
    data = as_file(definition)
    for step in rest:
        place = _step(data, place, step, definition)
    if place[1:2] == ("version",):
        raise Refusal("A file's version cannot be changed.")
    if isinstance(definition.parameters, Newdice) and place[1:-1] and place[1] in CHANCES:
        return Edit(typed, place, _chance(value))
    new = _value(value, text=place == ("description",))
    if isinstance(_at(data, place), bool) and not isinstance(new, bool | None):
        raise Refusal("It is either true or false.")
    # A custom system's numbers may be formulas.
    counted = type(_at(data, place)) is int and not isinstance(definition.parameters, Custom)
    if counted and new is not None and type(new) is not int:
        raise Refusal(f"'{excerpt(value, 20)}' is not a whole number.")
    return Edit(typed, place, new)


def _at(data: Any, place: Place) -> Any:
    with suppress(LookupError, TypeError):
        for step in place:
            data = data[step]
        return data
    return None


def _step(data: Any, place: Place, step: str, definition: Definition) -> Place:
    here = _at(data, place)
    if here is None and place == ("parameters", "rules"):
        here = []
    if here is None or isinstance(here, dict):
        return (*place, step)
    name = key_name(place, data)
    if not isinstance(here, list):
        raise Refusal(f"{name} has no parts. Set it whole, as in: {name} = VALUE")
    if place == ("categories",) and (category := _category_place(step, definition)):
        return category
    if len(here) == 1 and not step.isdecimal():
        return (*place, 0, step)
    # One past the end adds an entry.
    chances = place[-1] in CHANCES
    if step not in map(str, DIFFICULTIES if chances else range(1, len(here) + 2)):
        raise Refusal(
            f"The difficulty must be 1 to 10, as in {name} @8."
            if chances
            else f"Say which entry, from {name}.1 to {name}.{len(here) + 1} for a new one."
        )
    return (*place, int(step) - 1)


def _chance(typed: str) -> str:
    text = typed.strip("\"'").replace(",", ".")
    try:
        return write_chance(read_chance(str, text))
    except ValueError:
        if re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,9})?", text):
            raise Refusal(f"For {typed} in a hundred, write {typed}%.") from None
        raise Refusal(f"'{excerpt(typed, 20)}' is not a chance from 0% to 100%.") from None


def _value(typed: str, text: bool) -> Any:
    """A value as the file would have it. Text needs no quotes."""
    if typed.casefold() == "none":
        return None
    if typed[0] in "“‘" and typed[-1] in "”’":
        return typed[1:-1]
    if typed[0] not in "\"'" and (text or (typed[0] not in "[{" and "#" in typed)):
        return typed
    if _WHOLE.fullmatch(typed):
        return int(typed)
    try:
        value = parse_toml(f"value = {typed}")["value"]
    except Refusal:
        if typed[0] in "\"'[{":
            raise Refusal("Its quotes or brackets are not as a ruleset's file has them.") from None
        return {"true": True, "false": False}.get(typed.casefold(), typed)
    for _, each in leaves(value):
        if type(each) is int and abs(each) >= _HUGE:
            raise Refusal("A number must be under a million.")
        if isinstance(each, str) and not each.isprintable():
            raise Refusal("Its text has a character that cannot be shown.")
    return value


def edited(definition: Definition, edits: Sequence[Edit]) -> Definition:
    if not edits:
        return definition
    data = as_file(definition)
    # What is taken away goes last, and from the end, so that the other entries keep their numbers.
    removals = {edit.place: edit for edit in edits if edit.value is None}
    last_first = sorted(removals, key=lambda place: [str(s).zfill(3) for s in place], reverse=True)
    for edit in [e for e in edits if e.value is not None] + [removals[p] for p in last_first]:
        _put(data, edit.place, edit.value)
    _fit_limits(data, definition, edits)
    revised = Definition.read(data)
    # A file's categories are sorted by where they start, which would hide a slip here.
    if not any(edit.place[0] == "categories" and len(edit.place) < 3 for edit in edits):
        for asked, placed in zip(data["categories"], revised.categories, strict=True):
            if asked["word"] != placed.word:
                raise Refusal(f"{asked['word']} must start above {placed.word}, which is worse.")
    return revised


def _put(data: Any, place: Place, value: Any) -> None:
    step: Any = place[0]
    rest = place[1:]
    if type(data) is not (list if isinstance(step, int) else dict):
        raise Refusal(f"There is no '{excerpt(str(step))}' there.")
    absent = step == len(data) if isinstance(step, int) else step not in data
    if absent and value is None:
        return
    if absent and isinstance(step, int):
        data[step:] = [{}]
    elif absent:
        data[step] = [] if rest and isinstance(rest[0], int) else {}
    if rest:
        _put(data[step], rest, value)
    elif value is None:
        del data[step]
    else:
        data[step] = value


def _fit_limits(data: Any, was: Definition, edits: Sequence[Edit]) -> None:
    """Zodiac's skills, for one, follow from its dice. Limits that were not typed move with them."""
    if not isinstance(was.parameters, System) or isinstance(was.parameters, Custom):
        return
    possible = Definition.read(data | {"limits": {}}).sizes
    top = possible[-1] if was.sizes[-1] == was.parameters.sizes()[-1] else was.sizes[-1]
    kept = range(max(was.sizes[0], possible[0]), min(top, possible[-1]) + 1) or possible
    for key, size in (("min", kept[0]), ("max", kept[-1])):
        if not any(edit.place in (("limits",), ("limits", key)) for edit in edits):
            data["limits"][key] = size


def unknown_key(key: str, name: str, definition: Definition) -> Refusal:
    known = [each for each in known_keys(definition) if each != "parameters"]
    if key.casefold() in ("system", "version"):
        return Refusal(f"A ruleset keeps its {key}. To roll other dice, propose: ruleset NAME")
    return Refusal(
        f"{name} has no key '{excerpt(key)}'.{_meant(key, known)} It has {listed(known)}."
    )


def _meant(word: str, known: Sequence[str]) -> str:
    return f" Did you mean {meant}?" if (meant := misspelt(word, known)) else ""

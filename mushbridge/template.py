"""The config's templates for a result line.

`{name}` is a field. In `{ for {reason}}`, the text around it shows only if it is not empty.
"""

import re
from collections.abc import Iterator, Mapping

from mushbridge.errors import Refusal
from mushbridge.sealed import Text
from mushbridge.words import listed

LINE = "{name} rolls {roll}: {result} ({dice}, roll {id})"
OTHER_LINE = "{name} rolls {roll}: {result} (roll {id})"
_SHARED = ("name", "roll", "result", "id", "pool", "difficulty", "reason")
_FIELDS = {"line": (*_SHARED, "score", "category", "dice"), "other_line": (*_SHARED, "kind")}
_FIELD = re.compile(r"\{([^{}]*)\{(\w+)\}([^{}]*)\}|\{(\w+)\}")


def check(key: str, template: str) -> None:
    """A line must say who rolled what, what came of it, and where to look it up."""
    used = fields_in(template)
    mistyped = set(re.findall(r"\{(.*?)\}", _FIELD.sub("", template)))
    if any(not re.fullmatch(r"\w*", name) for name in mistyped):
        raise Refusal(
            f"{key} has braces that do not hold just one field, as {{id}} and {{ #{{id}}}} do."
        )
    if unknown := (used | mistyped) - set(_FIELDS[key]):
        raise Refusal(f"{key} has no field {listed(sorted(unknown))}; use {listed(_FIELDS[key])}.")
    if key == "other_line" and not used >= {"name", "roll", "result", "id"}:
        raise Refusal("other_line must show {name}, {roll}, {result} and {id}.")
    says_what = "roll" in used or used >= {"pool", "difficulty"}
    if not (says_what and used >= {"name", "id"} and used & {"result", "score"}):
        raise Refusal(
            "line must show {name}, {id}, {result} or {score}, and {roll} or both {pool} and "
            "{difficulty}."
        )


def fields_in(template: str) -> set[str]:
    return {found[2] or found[4] for found in _FIELD.finditer(template)}


def fill(template: str, fields: Mapping[str, str | Text]) -> Iterator[str | Text]:
    """The line's pieces. A field's value is never read as part of the template."""
    place = 0
    for found in _FIELD.finditer(template):
        yield template[place : found.start()]
        if value := fields[found[2] or found[4]]:
            yield from (found[1] or "", value, found[3] or "")
        place = found.end()
    yield template[place:]

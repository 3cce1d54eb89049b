"""Numbers and lists as people say them, and the templates that staff write."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")

# `{name}` is a field. In `{ for {reason}}`, the text around it shows only if it is not empty.
TEMPLATE_FIELD = re.compile(r"\{([^{}]*)\{(\w+)\}([^{}]*)\}|\{(\w+)\}")


def count(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def wrapped(said: str) -> str:
    """In lines that fit a screen, with room for the game's prefix before the first."""
    return textwrap.fill(said, 70, subsequent_indent="  ")


def dice(number: int) -> str:
    return count(number, "die", "dice")


def listed(items: Iterable[object], last: str = "and") -> str:
    *most, final = [str(item) for item in items] or ["nothing"]
    return f"{', '.join(most)} {last} {final}" if most else final


def percent(chance: Fraction | float, places: int = 1) -> str:
    """A percentage, rounded half up, that never shows the possible as 0 or the unsure as 100."""
    top, bottom = chance.as_integer_ratio()
    unit = 10**places
    steps = (200 * unit * top + bottom) // (2 * bottom)
    if steps == 0 and chance > 0:
        return f"<{1 / unit:.{places}f}%"
    if steps == 100 * unit and chance < 1:
        return f">{100 - 1 / unit:.{places}f}%"
    return f"{steps / unit:.{places}f}%"


def excerpt(text: str, most: int = 40) -> str:
    """Someone's text, short and printable enough to quote in a message."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in text[: most + 1])
    return shown if len(shown) <= most else shown[: most - 3] + "..."


def inert(cell: str) -> str:
    """Text for a CSV cell, marked so that no spreadsheet takes it for a formula."""
    return f"'{cell}" if cell.lstrip()[:1] in tuple("=+-@＝＋－＠") else cell


def when(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"


def one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.splitlines())


def left_out(damaged: Sequence[int]) -> str:
    """A sentence naming the rolls that could not be read, or nothing if there are none."""
    if not damaged:
        return ""
    some = [*sorted(damaged)[:20], *([f"{len(damaged) - 20:,} more"] if damaged[20:] else [])]
    which = f"Roll {some[0]} is" if len(damaged) == 1 else f"Rolls {listed(some)} are"
    return f"{which} damaged in the ledger, and left out. Staff should run mushbridge verify."


def fields_in(template: str) -> set[str]:
    return {found[2] or found[4] for found in TEMPLATE_FIELD.finditer(template)}


def fill(template: str, fields: Mapping[str, T]) -> Iterator[str | T]:
    """A template's pieces. A field's value is never read as part of the template."""
    place = 0
    for found in TEMPLATE_FIELD.finditer(template):
        yield template[place : found.start()]
        if value := fields[found[2] or found[4]]:
            yield from (found[1] or "", value, found[3] or "")
        place = found.end()
    yield template[place:]

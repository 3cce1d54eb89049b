"""The record of each table that a ruleset has had live: when, who put it there, how and why.

It is `NAME.journal` in the game's folder of tables, with one JSON object a line, the oldest first.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming, write_text
from mushbridge.basics.words import excerpt, when

NOTE_CHARACTERS = 200


class Author(Struct, frozen=True):
    """Who is changing a table, and what they say of it."""

    who: str
    time: int
    note: str = ""

    def __post_init__(self) -> None:
        if len(self.note) > NOTE_CHARACTERS:
            raise Refusal(
                f"The note is {len(self.note)} characters long; the limit is {NOTE_CHARACTERS}."
            )


class JournalLine(Struct, frozen=True, omit_defaults=True):
    """A table going live. `time` and `who` are unknown for one that got there unrecorded."""

    digest: str
    how: str
    time: Annotated[int, Meta(ge=0, lt=10**11)] = 0
    who: str = ""
    note: str = ""

    def __str__(self) -> str:
        return f"{when(self.time)[:16] if self.time else 'date unknown':<16}  {self.what()}"

    def what(self) -> str:
        by = f" by {excerpt(self.who, 80)}" if self.who else ""
        note = f": {excerpt(self.note, NOTE_CHARACTERS)}" if self.note else ""
        return f"{excerpt(self.digest[:12])}, {excerpt(self.how, 120)}{by}{note}"


def read(path: Path) -> tuple[list[JournalLine], int]:
    """The entries, and how many lines are damaged."""
    entries = []
    lines = [line for line in _text(path).split("\n") if line.strip()]
    for line in lines:
        with suppress(ValueError):
            entries.append(msgspec.json.decode(line, type=JournalLine))
    return entries, len(lines) - len(entries)


def append(path: Path, entries: Sequence[JournalLine]) -> None:
    added = (msgspec.json.encode(entry).decode() for entry in entries)
    write_text(path, "\n".join([_text(path).strip(), *added]).lstrip() + "\n")


def _text(path: Path) -> str:
    with naming(path):
        return path.read_text("utf-8-sig", errors="replace") if path.exists() else ""

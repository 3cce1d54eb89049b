"""The tables that a game had under releases 1 and 2, read as the first steps of its history.

For each ruleset, `NAME.history` lists the digests that a rollback would walk back through. Release
2 added `NAME.journal`, with a JSON object on a line for each table that went live.
"""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.rulebook.history import Author, State, Step, Version, kept


class _Line(Struct, frozen=True):
    digest: str
    how: str
    time: Annotated[int, Meta(ge=0, lt=10**11)] = 0
    who: str = ""
    note: str = ""


def earlier_steps(folder: Path | None) -> tuple[Step, ...]:
    """Each holds only a table. A ruleset's first one changes nothing, so it stays."""
    histories = sorted(folder.glob("*.history")) if folder else []
    journals = ([(path.stem, line) for line in _lines(path)] for path in histories)
    steps: list[Step] = []
    # For each ruleset, the numbers of the steps that a rollback would walk back through.
    stacks: dict[str, list[int]] = {}
    for name, line in heapq.merge(*journals, key=lambda each: each[1].time):
        version = Version(table=line.digest)
        with suppress(Refusal):
            version = Version.of({}, kept(folder, line.digest))
        stack, after = stacks.setdefault(name, []), State(versions={name: version})
        before = steps[stack[-1] - 1].after if stack else after
        is_back = len(stack) > 1 and steps[stack[-1] - 1].before == after
        undoes = stack.pop() if is_back and line.how.startswith("rolled back") else 0
        by = Author(line.who, line.time, line.note)
        steps.append(Step(line.how, by, before, after, undoes=undoes))
        if not undoes and (before != after or not stack):
            stack.append(len(steps))
    return tuple(steps)


def _lines(history: Path) -> Iterator[_Line]:
    """A line that cannot be read is left out."""
    if not (journal := _text(history.with_suffix(".journal")).strip()):
        yield from (_Line(digest, "put live, unrecorded") for digest in _text(history).split())
    for line in journal.split("\n"):
        with suppress(ValueError, Refusal):
            yield msgspec.json.decode(line, type=_Line)


def _text(path: Path) -> str:
    with naming(path):
        return path.read_text("utf-8-sig", errors="replace") if path.exists() else ""

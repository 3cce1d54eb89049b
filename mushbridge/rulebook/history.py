"""The history of a game's rules: each step that was taken, and the proposals that wait.

It is one file, `history.json` in the game's folder of tables. That is only ever replaced whole, so
a step is in it or it is not. Every table that it names is beside it, as `kept/DIGEST.table`.

The history says what is live. The config, the ruleset files and `NAME.table` are ways to ask for a
step: `seen` is what they said when they were last read, and only what has been edited since then is
taken from them. So a file cannot bring back what staff have undone or changed in the game.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import check_version, convert, naming, read_text, write_text
from mushbridge.basics.words import excerpt, when
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.definition import plain_data, read_chance
from mushbridge.rulebook.table import Table

VERSION = 1
NOTE_CHARACTERS = 200
TABLE_BYTES = 4 * 1024 * 1024

_FILE = "history.json"


class Author(Struct, frozen=True, omit_defaults=True):
    """Who makes a change, when and why. `id` tells one staffer from another."""

    who: str = ""
    time: Annotated[int, Meta(ge=0, lt=10**11)] = 0
    note: str = ""
    id: str = ""

    def __post_init__(self) -> None:
        if len(self.note) > NOTE_CHARACTERS:
            raise Refusal(
                f"The note is {len(self.note)} characters long; the limit is {NOTE_CHARACTERS}."
            )

    @property
    def name(self) -> str:
        return excerpt(self.who.partition(" (#")[0])

    @property
    def date(self) -> str:
        return when(self.time)[:16] if self.time else "date unknown"

    def __str__(self) -> str:
        """To follow what was done, as in "built by sam at the shell: Fewer botches"."""
        by = f" by {excerpt(self.who, 80)}" if self.who else ""
        return by + (f": {excerpt(self.note, NOTE_CHARACTERS)}" if self.note else "")


class Version(Struct, frozen=True):
    """One ruleset at one time: its file's keys, and the digest of its table if it has one.

    A digest is of the rows alone, so the table's `formula` and waivers are kept here too.
    """

    definition: dict[str, Any] = {}
    table: str = ""
    formula: dict[str, Any] | None = None
    waived: tuple[str, ...] = ()

    @classmethod
    def of(cls, definition: dict[str, Any], table: Table | None) -> Self:
        if not table:
            return cls(plain(definition))
        return cls(
            plain(definition), table.digest, plain(plain_data(table.parameters)), table.waived
        )

    def with_rows(self, table: Table) -> Table:
        """This version's table, from any that has its digest."""
        formula = self.formula and convert(self.formula, Newdice, "formula", read_chance)
        return Table(table.rows, formula or None, self.waived)


class State(Struct, frozen=True):
    """A game's rules, as data. `offered` is None where every ruleset is on offer."""

    usual: str = ""
    offered: tuple[str, ...] | None = None
    reroll: bool = True
    versions: dict[str, Version] = {}

    def table(self, name: str) -> str:
        return self.versions.get(name, Version()).table

    def following(self, before: "State", after: "State") -> "State":
        """These rules, with whatever changed between two others changed in the same way."""
        merged = edited(*(plain(each) for each in (self, before, after)))
        return msgspec.convert(merged, State)


class Step(Struct, frozen=True, omit_defaults=True):
    """One change of the rules. Of the rulesets, `before` and `after` hold just those it changed.

    `changes` says what changed, and `effects` what that means for a roll or two. A step that takes
    another back has that one's number in `undoes`. Steps are numbered from 1, in order.
    """

    how: str
    by: Author
    before: State
    after: State
    changes: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()
    undoes: int = 0


class Proposal(Struct, frozen=True, omit_defaults=True):
    """A step that has been worked out, and can be taken while the history is still `based_on` long.

    By ruleset, `tables` has the text of its table, and `read` has what was taken from its files.
    `typed` and `ruleset` are what staff asked for, so that it can be worked out again. Once it has
    been, only those whom it was `shown_to` can adopt it. `agreed` are those who have.
    """

    step: Step
    based_on: int
    tables: dict[str, str] = {}
    read: dict[str, Version] = {}
    typed: str = ""
    ruleset: str = ""
    report: tuple[str, ...] = ()
    shown_to: tuple[str, ...] | None = None
    agreed: tuple[Author, ...] = ()


class History(Struct, frozen=True):
    """`proposed` is the number of the last proposal that was made.

    `own_tables` names each ruleset that has a `NAME.table`, so that its loss is noticed.
    """

    version: int = VERSION
    live: State = State()
    seen: State = State()
    steps: tuple[Step, ...] = ()
    proposals: dict[int, Proposal] = {}
    proposed: int = 0
    own_tables: frozenset[str] = frozenset()

    def standing(self) -> list[tuple[int, Step]]:
        """The steps that an undo could take back, with their numbers, the latest first."""
        undone = {step.undoes for step in self.steps}
        return [
            (number, step)
            for number, step in reversed(list(enumerate(self.steps, 1)))
            if number not in undone and not step.undoes and step.before != step.after
        ]

    def versions(self) -> list[tuple[str, Version]]:
        """Every version that has been live, after its ruleset's name, the latest last."""
        states = [*(state for step in self.steps for state in (step.before, step.after)), self.live]
        return [each for state in states for each in state.versions.items()]


def plain(value: object) -> Any:
    """A value as it reads back from JSON, so that it compares equal to what was stored."""
    return msgspec.json.decode(msgspec.json.encode(value))


def edited(ours: Any, before: Any, after: Any) -> Any:
    """`ours`, with the edits that led from `before` to `after`. Where both changed, those win."""
    if before == after:
        return ours
    three = (ours, before, after)
    if all(isinstance(each, dict) for each in three):
        # The keys of one dice system mean nothing in another.
        system = after.get("system")
        if isinstance(system, str) and not ours.get("system") == before.get("system") == system:
            return after
        merged = {key: edited(*(each.get(key) for each in three)) for key in ours | after}
        return {key: value for key, value in merged.items() if value is not None}
    if all(isinstance(each, list) and len(each) == len(ours) for each in three):
        return list(map(edited, *three))
    return after


def agreed(seen: Any, written: Any, live: Any) -> Any:
    """`seen`, with each edit in `written` that the `live` rules now have too."""
    three = (seen, written, live)
    if written != live and all(isinstance(each, dict) for each in three):
        merged = {key: agreed(*(each.get(key) for each in three)) for key in seen | written}
        return {key: value for key, value in merged.items() if value is not None}
    if all(isinstance(each, list) and len(each) == len(seen) for each in three):
        return list(map(agreed, *three))
    return written if written == live else seen


def kept(folder: Path | None, digest: str) -> Table:
    """A table that has been live."""
    assert folder is not None
    with naming(path := _kept(folder, digest)):
        table = tablefile.parse(read_text(path, TABLE_BYTES))
        if table.digest != digest:
            raise Refusal("this is another table than its name says.")
    return table


def keep(folder: Path, table: Table) -> None:
    try:
        kept(folder, table.digest)
    except Refusal:
        write_text(_kept(folder, table.digest), tablefile.dump(table))


def _kept(folder: Path, digest: str) -> Path:
    return folder / "kept" / f"{digest}.table"


def stamp(folder: Path | None) -> tuple[int, ...] | None:
    """This changes whenever the history does. It is None until there is one."""
    try:
        found = (folder / _FILE).stat() if folder else None
    except OSError:
        return None
    return found and (found.st_ino, found.st_size, found.st_ctime_ns)


def read(folder: Path | None) -> History | None:
    now = stamp(folder)
    return _read(folder / _FILE, now) if folder and now else None


class _Versioned(Struct):
    version: int


@lru_cache(maxsize=8)
def _read(path: Path, unchanged: object) -> History:
    with naming(path):
        stored = path.read_bytes()
        try:
            check_version(msgspec.json.decode(stored, type=_Versioned).version, VERSION, "history")
            return msgspec.json.decode(stored, type=History)
        except (ValueError, RecursionError) as error:
            raise Refusal(
                f"it is damaged ({error}). Put back a copy; or move it aside, and the rules start "
                "again from the config, the ruleset files and the live tables."
            ) from None


def write(folder: Path, history: History) -> None:
    write_text(folder / _FILE, msgspec.json.encode(history).decode() + "\n")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Staff at the shell and staff in the game may be changing the rules at once."""
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / ".lock").open("w")
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield

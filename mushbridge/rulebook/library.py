"""Finding rulesets and tables on disk: a game's own first, then the ones that ship.

What a `Library` gives is what a reload would put live: the rules as the game's history has them,
with any edit that has been made to the files since they were last read.
"""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.files import TOML_BYTES, naming, parse_toml, read_text, write_text
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.system import POOL_CATEGORIES
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook import history, spreadsheet, tablefile
from mushbridge.rulebook.checks import LATER_CHECKS, require_sound
from mushbridge.rulebook.definition import SHIPPED_RULESETS, Definition
from mushbridge.rulebook.differences import differences
from mushbridge.rulebook.history import TABLE_BYTES, History, State, Version
from mushbridge.rulebook.journal import earlier_steps
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table

DEFAULT_RULESET = "newdice"

_SHIPPED_TABLES = Path(str(files("mushbridge.tables")))
# A ruleset's name is typed as a switch, and names its table's file.
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")


def read_definition(path: Path) -> Definition:
    with naming(path):
        return _definition(read_text(path, TOML_BYTES), path.parent == SHIPPED_RULESETS)


@lru_cache(maxsize=64)
def _definition(text: str, ships: bool) -> Definition:
    """The site reads every ruleset for every page, and checking a custom one takes a while."""
    return Definition.read(parse_toml(text), recorded=ships)


def _files_in(folder: Path) -> dict[str, Path]:
    named = ((path.stem.lower(), path) for path in sorted(folder.glob("*.toml")))
    return {name: path for name, path in named if _NAME.fullmatch(name)}


@cache
def _shipped_files() -> dict[str, Path]:
    return _files_in(SHIPPED_RULESETS)


def read_table(path: Path) -> Table:
    """A table from a `.table` file or from a spreadsheet's CSV."""
    with naming(path):
        text = read_text(path, TABLE_BYTES)
        is_table_file = path.suffix == ".table" or text.startswith(tablefile.MAGIC)
        return tablefile.parse(text) if is_table_file else spreadsheet.parse(text)


def as_ruleset(name: str, table: Table) -> Ruleset:
    """A table by itself, with the shipped newdice's limits and categories."""
    pool = read_definition(SHIPPED_RULESETS / f"{DEFAULT_RULESET}.toml")
    return Ruleset(name, replace(pool, parameters=table.parameters or pool.parameters), table)


def require_still_sound(ruleset: Ruleset, table: Table) -> None:
    """A live table is also sound if it passes with every result below 0 taken for a botch."""
    try:
        require_sound(ruleset, (*table.waived, *LATER_CHECKS))
    except Refusal:
        as_then = replace(ruleset.definition, categories=POOL_CATEGORIES, botch=None)
        require_sound(replace(ruleset, definition=as_then), (*table.waived, *LATER_CHECKS))


def shipped_table(name: str) -> Path | None:
    path = _SHIPPED_TABLES / f"{name}.table"
    return path if path.exists() else None


@dataclass(frozen=True)
class Library:
    """One game's view of the rulesets. With no folders, it holds only what ships.

    `usual` and `offered` are as the config has them.
    """

    rulesets: Path | None = None
    tables: Path | None = None
    usual: str = DEFAULT_RULESET
    offered: tuple[str, ...] | None = None

    def history(self) -> History:
        return history.read(self.tables) or History()

    def last_change(self, name: str) -> int:
        """When a ruleset last changed, or became the usual one; or 0 if it never has."""
        for step in reversed(self.history().steps or earlier_steps(self.tables)):
            if name in step.after.versions or step.before.usual != step.after.usual == name:
                return step.by.time
        return 0

    def choices(self) -> State:
        """The usual ruleset, those on offer and the options for play."""
        so_far = self.history()
        before = State(so_far.seen.usual, so_far.seen.offered)
        return so_far.live.following(before, State(self.usual, self.offered))

    def files(self) -> dict[str, Path]:
        return _shipped_files() | (_files_in(self.rulesets) if self.rulesets else {})

    def file(self, name: str) -> Path:
        known = self.files()
        if name not in known:
            raise Refusal(
                f"There is no ruleset called '{excerpt(name)}'.{suggestion(name, known)} "
                f"The rulesets are {listed(known)}."
            )
        return known[name]

    def is_shipped(self, name: str) -> bool:
        return self.files().get(name, Path()).parent == SHIPPED_RULESETS

    def definition(self, name: str, so_far: History | None = None) -> Definition:
        """`so_far` is the game's history, where that may not have been written yet."""
        written, so_far = read_definition(self.file(name)), so_far or self.history()
        live, seen = so_far.live.versions.get(name), so_far.seen.versions.get(name)
        if not live or not seen or live.definition == seen.definition:
            return written
        with naming(f"{self.file(name)}, with the changes that staff have made to {name}"):
            now = self.written(name)
            return Definition.read(history.edited(live.definition, seen.definition, now))

    def overruled(self, name: str) -> str | None:
        """A note, if a ruleset's file says something that the history has changed or undone."""
        written, meant = read_definition(self.file(name)), self.definition(name)
        if self.is_shipped(name) or written == meant:
            return None
        keys = excerpt(listed(differences(written, meant)), 200)
        return (
            f"Note: {self.file(name)} differs from the live rules in {keys}, which staff have "
            "since changed or undone. Only what you edit in it from now on is taken. To have those "
            "values again, propose them, or go back to their table: mushbridge tables history"
        )

    def copy(self, name: str, called: str) -> Path:
        """Give the game its own copy of a ruleset's file to edit, comments and all."""
        assert self.rulesets is not None
        source, target = self.file(name), self.rulesets / f"{called}.toml"
        if not _NAME.fullmatch(called):
            raise Refusal("A ruleset's name is a letter, then up to 39 letters, digits, - or _.")
        if called in self.files() and self.file(called).parent == self.rulesets:
            raise Refusal(f"{self.file(called)} already exists. Edit it, or choose another name.")
        if called != name and called in self.files():
            raise Refusal(f"There is a {called} ruleset already. Choose another name for the copy.")
        live = self.definition(name)
        is_as_written = live == read_definition(source)
        text = read_text(source, TOML_BYTES) if is_as_written else tomlkit.dumps(live.as_data())
        write_text(target, text)
        return target

    def live_table(self, name: str) -> Path | None:
        """Where the live table should be. A game that had its own never falls back silently."""
        if self.tables and (
            any((self.tables / f"{name}{suffix}").exists() for suffix in (".table", ".history"))
            or name in self.history().own_tables
        ):
            return self.tables / f"{name}.table"
        return shipped_table(name)

    def load(self, name: str) -> Ruleset:
        """The ruleset with its live table, or with a draft if none has been built."""
        definition = self.definition(name)
        path = self.live_table(name) if isinstance(definition.parameters, Newdice) else None
        table = read_table(path) if path else Ruleset.draft(name, definition).table
        live, seen = self.history().live.versions.get(name), self.history().seen.table(name)
        # A step is taken before its table is copied to NAME.table, and a crash can come between.
        if table and live and live.table and table.digest == seen:
            is_behind = live.table != seen
            table = live.with_rows(history.kept(self.tables, live.table) if is_behind else table)
        return Ruleset(name, definition, table, self.is_shipped(name))

    def load_live(self, name: str) -> Ruleset:
        """The ruleset as a game may roll it: any table comes from disk and passes its checks."""
        ruleset = self.load(name)
        if ruleset.table:
            if not (path := self.live_table(name)):
                raise Refusal(f"{name} has no table yet. Run: mushbridge tables build {name}")
            with naming(path):
                require_still_sound(ruleset, ruleset.table)
        return ruleset

    def is_ready(self, name: str) -> bool:
        """Whether a ruleset has its table, if it needs one."""
        tabled = isinstance(self.definition(name).parameters, Newdice)
        return not tabled or self.live_table(name) is not None

    def written(self, name: str) -> dict[str, Any]:
        """What a ruleset's file says, whatever the history does."""
        data: dict[str, Any] = history.plain(read_definition(self.file(name)).as_data())
        return data

    def as_read(self, name: str) -> Version:
        """What its files say now. A formula does not count as read until it has been built."""
        written, seen = self.written(name), self.history().seen.versions.get(name)
        if written["system"] != "newdice" or not (path := self.live_table(name)):
            return Version(written)
        table = read_table(path)
        if seen and seen.table:
            written["parameters"] = seen.definition["parameters"]
        elif formula := self._rejected(name) or Version.of({}, table).formula:
            written["parameters"] = formula
        return Version(written, table.digest)

    def _rejected(self, name: str) -> dict[str, Any] | None:
        """A rollback under release 2 left the rejected table's formula in the ruleset's file."""
        steps = [step for step in earlier_steps(self.tables) if name in step.after.versions]
        return steps[-1].before.versions[name].formula if steps and steps[-1].undoes else None

    def find(self, name_or_file: str) -> Ruleset:
        """What staff mean by a ruleset's name, a ruleset file, or a table or CSV file."""
        path = Path(name_or_file)
        if name_or_file.lower() in self.files():
            return self.load(name_or_file.lower())
        if path.suffix.lower() == ".toml":
            return Ruleset.draft(name_or_file, read_definition(path))
        if path.suffix or len(path.parts) > 1 or path.is_file():
            return as_ruleset(name_or_file, read_table(path))
        return self.load(name_or_file)

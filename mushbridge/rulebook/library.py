"""Finding rulesets and tables on disk: a game's own first, then the ones that ship."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.files import TOML_BYTES, naming, parse_toml, read_text, write_text
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.system import POOL_CATEGORIES
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook import spreadsheet, tablefile
from mushbridge.rulebook.checks import require_sound
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table

DEFAULT_RULESET = "newdice"
TABLE_BYTES = 4 * 1024 * 1024

_SHIPPED_RULESETS = Path(str(files("mushbridge.conf"))) / "rulesets"
_SHIPPED_TABLES = Path(str(files("mushbridge.tables")))
# A ruleset's name is typed as a switch, and names its table's file.
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")


def read_definition(path: Path) -> Definition:
    with naming(path):
        return _definition(read_text(path, TOML_BYTES))


@lru_cache(maxsize=64)
def _definition(text: str) -> Definition:
    """The site reads every ruleset for every page, and checking a custom one takes a while."""
    return Definition.read(parse_toml(text))


def read_table(path: Path) -> Table:
    """A table from a `.table` file or from a spreadsheet's CSV."""
    with naming(path):
        text = read_text(path, TABLE_BYTES)
        is_table_file = path.suffix == ".table" or text.startswith(tablefile.MAGIC)
        return tablefile.parse(text) if is_table_file else spreadsheet.parse(text)


def as_ruleset(name: str, table: Table) -> Ruleset:
    """A table by itself, with the shipped newdice's limits and categories."""
    pool = read_definition(_SHIPPED_RULESETS / f"{DEFAULT_RULESET}.toml")
    return Ruleset(name, replace(pool, parameters=table.parameters or pool.parameters), table)


def _require_still_sound(ruleset: Ruleset, table: Table) -> None:
    """A live table is also sound if it passes with every result below 0 taken for a botch."""
    try:
        require_sound(ruleset, table.waived)
    except Refusal:
        as_then = replace(ruleset.definition, categories=POOL_CATEGORIES, botch=None)
        require_sound(replace(ruleset, definition=as_then), table.waived)


def shipped_table(name: str) -> Path | None:
    path = _SHIPPED_TABLES / f"{name}.table"
    return path if path.exists() else None


@dataclass(frozen=True)
class Library:
    """One game's view of the rulesets. With no folders, it holds only what ships."""

    rulesets: Path | None = None
    tables: Path | None = None

    def files(self) -> dict[str, Path]:
        found = {}
        for folder in filter(None, (_SHIPPED_RULESETS, self.rulesets)):
            for path in sorted(folder.glob("*.toml")):
                if _NAME.fullmatch(path.stem.lower()):
                    found[path.stem.lower()] = path
        return found

    def file(self, name: str) -> Path:
        known = self.files()
        if name not in known:
            raise Refusal(
                f"There is no ruleset called '{excerpt(name)}'.{suggestion(name, known)} "
                f"The rulesets are {listed(known)}."
            )
        return known[name]

    def definition(self, name: str) -> Definition:
        return read_definition(self.file(name))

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
        write_text(target, read_text(source, TOML_BYTES))
        return target

    def live_table(self, name: str) -> Path | None:
        """Where the live table should be. A game that had its own never falls back silently."""
        if self.tables and any(
            (self.tables / f"{name}{suffix}").exists() for suffix in (".table", ".history")
        ):
            return self.tables / f"{name}.table"
        return shipped_table(name)

    def load(self, name: str) -> Ruleset:
        """The ruleset with its live table, or with a draft if none has been built."""
        definition = self.definition(name)
        path = self.live_table(name) if isinstance(definition.parameters, Newdice) else None
        table = read_table(path) if path else Ruleset.draft(name, definition).table
        return Ruleset(name, definition, table, self.file(name).parent == _SHIPPED_RULESETS)

    def load_live(self, name: str) -> Ruleset:
        """The ruleset as a game may roll it: any table comes from disk and passes its checks."""
        ruleset = self.load(name)
        if ruleset.table:
            if not (path := self.live_table(name)):
                raise Refusal(f"{name} has no table yet. Run: mushbridge tables build {name}")
            with naming(path):
                _require_still_sound(ruleset, ruleset.table)
        return ruleset

    def load_allowed(self, default: str, allowed: tuple[str, ...] | None) -> dict[str, Ruleset]:
        """A game's rulesets, the default first. Unless it lists them: all that are ready."""
        if allowed is None:
            allowed = tuple(name for name in self.files() if self._ready(name))
        return {name: self.load_live(name) for name in dict.fromkeys((default, *allowed))}

    def _ready(self, name: str) -> bool:
        tabled = isinstance(self.definition(name).parameters, Newdice)
        return not tabled or self.live_table(name) is not None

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

"""What a game rolls today, and how staff change it.

`TableStore` is the only way by which a table goes live, and it checks each one first. `LiveRules`
holds a running game's rulesets, and swaps in a table that has been changed.

In the game's folder, `NAME.table` is live, `kept/DIGEST.table` holds every table that ever was, and
`NAME.history` lists the digests that rollback walks back through. `NAME.journal` records each
change for people to read. The live file is replaced in one step, so a crash leaves the old
table or the new one.
"""

import fcntl
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming, write_text
from mushbridge.basics.words import count, excerpt, listed
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook import journal, tablefile
from mushbridge.rulebook.checks import require_sound
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.journal import Author, JournalLine
from mushbridge.rulebook.library import Library, read_table, shipped_table
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table

_OFFERED = 10


@dataclass(frozen=True)
class Change:
    """`before` is None when there was no table, or none that could be read."""

    before: Ruleset | None
    after: Ruleset
    entry: JournalLine

    def __str__(self) -> str:
        table = self.after.table
        assert table is not None
        words = f"The {self.after.name} table is {table.digest[:12]}, pools 1 to {table.pools}."
        if self.before:
            words += f" {compare(self.before, self.after).headline()}"
        return words + (f" Waived: {listed(table.waived)}." if table.waived else "")


class TableStore:
    """One ruleset's tables in a game's folder: the live one, and all that came before it."""

    def __init__(self, library: Library, name: str) -> None:
        assert library.tables is not None
        self._library, self._name, self._folder = library, name, library.tables
        self._history = self._folder / f"{name}.history"
        self._journal = self._folder / f"{name}.journal"
        self._definition = library.definition(name)
        if not isinstance(self._definition.parameters, Newdice):
            raise Refusal(f"{name} rolls real dice, so it has no table to change.")
        self._formula = self._definition.parameters

    def draft(self, pools: int | None = None) -> Table:
        """The table that the ruleset's parameters make."""
        if pools and self._formula.plain_dice_after:
            raise Refusal(f"The {self._name} table's size is its plain_dice_after parameter.")
        return Table.build(self._formula, pools or self._definition.sizes[-1])

    def _check_whole(self, table: Table, pools: int | None) -> None:
        """A file cut between two pools is a sound table, so a smaller one must be asked for."""
        live = self._live()
        most = live.table.pools if live and live.table else self._formula.plain_dice_after
        expected = pools or most or self._definition.sizes[-1]
        if table.pools < expected or (pools and table.pools > pools):
            raise Refusal(
                f"the rows end at {table.pools} dice, where {expected} was expected. "
                f"If the file is whole, add --pools {table.pools}"
            )

    def passed(self, table: Table, waive: Collection[str], source: str = "") -> Table:
        """The table with the waivers that it needs, if staff gave them all."""
        waived = require_sound(Ruleset(self._name, self._definition, table), waive, source)
        return replace(table, waived=waived)

    def build(self, by: Author, pools: int | None = None, waive: Collection[str] = ()) -> Change:
        return self._put_live(self.passed(self.draft(pools), waive), "built", by)

    def import_(
        self, file: Path, by: Author, pools: int | None = None, waive: Collection[str] = ()
    ) -> Change:
        table = read_table(file)
        with naming(file):
            self._check_whole(table, pools)
            table = self.passed(table, waive, str(file))
        return self._put_live(table, f"imported from {file.name}", by)

    def _put_live(self, table: Table, how: str, by: Author) -> Change:
        with self._locked():
            before = self._live()
            history, unrecorded = self._digests(before), self._unrecorded(before)
            if before and before.table and not self._history.exists():
                # The shipped table becomes the game's own first, so that it can always be had back.
                self._switch(None, before.table, history)
            if history[-1:] != [table.digest]:
                history.append(table.digest)
            self._switch(before, table, history)
            return self._record(before, table, unrecorded, how, by)

    def roll_back(self, by: Author, to: str | None = None) -> Change:
        """Go back one table, or to the earlier table whose digest starts with `to`."""
        with self._locked():
            before = self._live()
            history, unrecorded = self._digests(before), self._unrecorded(before)
            if to:
                history.append(self._earlier_digest(to))
            elif before:
                history.pop()
            if not history:
                raise Refusal(f"There is no earlier {self._name} table to go back to.")
            kept = read_table(self._kept(history[-1]))
            table = self.passed(kept, kept.waived)
            self._switch(before, table, history)
            return self._record(before, table, unrecorded, "rolled back", by)

    def history(self, most: int | None = None) -> list[str]:
        """Each table that has been live, in words, ending with the one that is."""
        entries, damaged = journal.read(self._journal)
        lines = [str(entry) for entry in entries + self._unrecorded(self._live())]
        if not lines:
            return [f"{self._name} has no table yet."]
        title = f"The {self._name} tables, ending with the live one (times are UTC):"
        if most and len(lines) > most:
            lines = [f"... and {len(lines) - most} before these", *lines[-most:]]
        lost = [f"Left out: {count(damaged, 'damaged line')} of its journal."] if damaged else []
        return [title, *lines, *lost]

    def _switch(self, before: Ruleset | None, table: Table, history: list[str]) -> None:
        for kept in filter(None, (before.table if before else None, table)):
            write_text(self._kept(kept.digest), tablefile.dump(kept))
        write_text(self._folder / f"{self._name}.table", tablefile.dump(table))
        write_text(self._history, "".join(f"{digest}\n" for digest in history))

    def _record(
        self,
        before: Ruleset | None,
        table: Table,
        unrecorded: list[JournalLine],
        how: str,
        by: Author,
    ) -> Change:
        waived = f", waiving {listed(table.waived)}," if table.waived else ""
        entry = JournalLine(table.digest, how + waived, by.time, by.who, by.note)
        journal.append(self._journal, [*unrecorded, entry])
        return Change(before, Ruleset(self._name, self._definition, table), entry)

    def _unrecorded(self, live: Ruleset | None) -> list[JournalLine]:
        """Tables that the journal lacks: from before it began, or copied in by hand."""
        entries, _ = journal.read(self._journal)
        digests = self._digests(live)
        if entries:
            digests = [digest for digest in digests[-1:] if digest != entries[-1].digest]
        path = shipped_table(self._name)
        shipped = read_table(path).digest if path and digests and not entries else None
        return [
            JournalLine(
                digest, "shipped with mushbridge" if digest == shipped else "put live, unrecorded"
            )
            for digest in digests
        ]

    def _live(self) -> Ruleset | None:
        # A damaged live table must not stand in the way of its own repair.
        with suppress(Refusal):
            if self._library.live_table(self._name):
                return self._library.load(self._name)
        self._refuse_newer()
        return None

    def _refuse_newer(self) -> None:
        path = self._folder / f"{self._name}.table"
        if path.exists():
            with naming(path), path.open("rb") as file:
                tablefile.check_opening(file.readline(100).decode(errors="replace"))

    def _digests(self, live: Ruleset | None) -> list[str]:
        """The history, ending with the live table."""
        with naming(self._history):
            digests = self._history.read_text().split() if self._history.exists() else []
        if live and live.table and digests[-1:] != [live.table.digest]:
            digests.append(live.table.digest)
        return digests

    def _kept(self, digest: str) -> Path:
        return self._folder / "kept" / f"{digest}.table"

    def _earlier_digest(self, start: str) -> str:
        """All of a game's rulesets keep their tables in one folder, so this checks whose it is."""
        kept = sorted(path.stem for path in self._folder.glob("kept/*.table"))
        matching = [digest for digest in kept if digest.startswith(start.strip().lower())]
        had = {path.stem: _ever_live(path) for path in self._folder.glob("*.history")}
        ours = had.pop(self._name, set())
        # A history with no journal lacks a table that was rolled back from. With no other ruleset,
        # such a table can only have been ours.
        if len(chosen := [digest for digest in matching if digest in ours or not had]) == 1:
            return chosen[0]
        if len(matching) == 1:
            owners = [name for name, digests in had.items() if matching[0] in digests]
            whose = f"is {listed(owners)}'s" if owners else "may be another ruleset's"
            raise Refusal(
                f"Table {matching[0][:12]} {whose}, and is not known to have been {self._name}'s. "
                f"If you do want it there, run: mushbridge tables import {self._kept(matching[0])} "
                f"--ruleset {self._name}"
            )
        offered = "\n  ".join(self.history(_OFFERED))
        raise Refusal(f"'{excerpt(start)}' does not pick one earlier table. {offered}")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Staff at the shell and staff in the game may both be changing this table."""
        with naming(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            lock = (self._folder / ".lock").open("w")
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _ever_live(history: Path) -> set[str]:
    """The digests of every table that a ruleset is known to have had."""
    entries, _ = journal.read(history.with_suffix(".journal"))
    with naming(history):
        return {*history.read_text().split(), *(entry.digest for entry in entries)}


class LiveRules:
    """`current` is replaced whole and never changed, so a roll sees one set of rules throughout.

    Everything else here reads the disk and is slow. `log` is told of each change.
    """

    def __init__(
        self,
        library: Library,
        default: str,
        allowed: tuple[str, ...] | None,
        log: Callable[[str], None] = lambda news: None,
    ) -> None:
        self._library, self._allowed, self._log = library, allowed, log
        self._changing = threading.Lock()
        self.current: Mapping[str, Ruleset] = library.load_allowed(default, allowed)

    def rebuild(self, name: str, by: Author) -> Change:
        return self._change(name, lambda store: store.build(by))

    def roll_back(self, name: str, by: Author) -> Change:
        return self._change(name, lambda store: store.roll_back(by))

    def table_store(self, name: str) -> TableStore:
        if self._allowed is not None and name not in self.current:
            raise Refusal(f"This game does not use a ruleset called '{excerpt(name)}'.")
        return TableStore(self._library, name)

    def _change(self, name: str, action: Callable[[TableStore], Change]) -> Change:
        with self._changing:
            change = action(self.table_store(name))
            self.current = {**self.current, name: change.after}
        self._log(f"the {name} table is now {change.entry.what()}")
        return change

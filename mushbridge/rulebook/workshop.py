"""Changing a game's live table.

In the game's folder, `NAME.table` is live, `kept/DIGEST.table` holds every table that ever was, and
`NAME.history` lists the digests that rollback walks back through. The live file is replaced in
one step, so a crash leaves the old table or the new one.
"""

import fcntl
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mushbridge.dice.systems.newdice import Newdice
from mushbridge.errors import Refusal
from mushbridge.files import naming, write_text
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.checks import require_sound
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.library import Library, read_table
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table
from mushbridge.words import excerpt, listed


@dataclass(frozen=True)
class Change:
    """`before` is None when there was no table, or none that could be read."""

    before: Ruleset | None
    after: Ruleset

    def __str__(self) -> str:
        table = self.after.table
        assert table is not None
        words = f"The {self.after.name} table is {table.digest[:12]}, pools 1 to {table.pools}."
        if self.before:
            words += f" {compare(self.before, self.after).headline()}"
        return words + (f" Waived: {listed(table.waived)}." if table.waived else "")


class Workshop:
    def __init__(self, library: Library, name: str) -> None:
        assert library.tables is not None
        self._library, self._name, self._folder = library, name, library.tables
        self._history = self._folder / f"{name}.history"
        self._definition = library.definition(name)
        if not isinstance(self._definition.parameters, Newdice):
            raise Refusal(f"{name} rolls real dice, so it has no table to change.")
        self._formula = self._definition.parameters

    def draft(self, pools: int | None = None) -> Table:
        """The table that the ruleset's parameters make."""
        if pools and self._formula.plain_dice_after:
            raise Refusal(f"The {self._name} table's size is its plain_dice_after parameter.")
        return Table.build(self._formula, pools or self._definition.sizes[-1])

    def check_whole(self, table: Table, pools: int | None) -> None:
        """A file cut between two pools is a sound table, so a smaller one must be asked for."""
        live = self._live()
        most = live.table.pools if live and live.table else self._formula.plain_dice_after
        expected = pools or most or self._definition.sizes[-1]
        if table.pools < expected or (pools and table.pools > pools):
            raise Refusal(
                f"the rows end at {table.pools} dice, where {expected} was expected. "
                f"If the file is whole, add --pools {table.pools}"
            )

    def passed(self, table: Table, waive: Collection[str]) -> Table:
        """The table with the waivers that it needs, if staff gave them all."""
        waived = require_sound(Ruleset(self._name, self._definition, table), waive)
        return replace(table, waived=waived)

    def put_live(self, table: Table, waive: Collection[str] = ()) -> Change:
        table = self.passed(table, waive)
        with self._locked():
            before = self._live()
            history = self._digests(before)
            if before and before.table and not self._history.exists():
                # The shipped table becomes the game's own first, so that it can always be had back.
                self._switch(None, before.table, history)
            if history[-1:] != [table.digest]:
                history.append(table.digest)
            return self._switch(before, table, history)

    def roll_back(self, to: str | None = None) -> Change:
        """Go back one table, or to the kept table whose digest starts with `to`."""
        with self._locked():
            before = self._live()
            history = self._digests(before)
            if to:
                history.append(self._kept_digest(to))
            elif before:
                history.pop()
            if not history:
                raise Refusal(f"There is no earlier {self._name} table to go back to.")
            table = read_table(self._kept(history[-1]))
            return self._switch(before, self.passed(table, table.waived), history)

    def _switch(self, before: Ruleset | None, table: Table, history: list[str]) -> Change:
        for kept in filter(None, (before.table if before else None, table)):
            write_text(self._kept(kept.digest), tablefile.dump(kept))
        write_text(self._folder / f"{self._name}.table", tablefile.dump(table))
        write_text(self._history, "".join(f"{digest}\n" for digest in history))
        return Change(before, Ruleset(self._name, self._definition, table))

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

    def _kept_digest(self, start: str) -> str:
        kept = sorted(path.stem for path in self._folder.glob("kept/*.table"))
        matching = [digest for digest in kept if digest.startswith(start.lower())]
        if len(matching) != 1:
            raise Refusal(
                f"'{excerpt(start)}' does not pick one kept table. "
                f"Kept: {listed(digest[:12] for digest in kept)}."
            )
        return matching[0]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Staff at the shell and staff in the game may both be changing this table."""
        with naming(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            lock = (self._folder / ".lock").open("w")
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

"""The steps that need no fitting: an undo, and building, importing or going back to a table.

Each function only works its step out. `LiveRules` takes it.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.checks import require_sound
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.history import Author, Proposal, Step, Version, kept
from mushbridge.rulebook.library import read_table, require_still_sound, shipped_table
from mushbridge.rulebook.rules import Rules, assembled
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table

_OFFERED = 10


def undo(rules: Rules, by: Author) -> Proposal:
    """Takes back the latest step that stands. A second undo goes further back."""
    if not (standing := rules.history.standing()):
        raise Refusal("There is no change to undo.")
    return _taking_back(rules, *standing[0], by, f"undid change {standing[0][0]}")


def _taking_back(rules: Rules, number: int, step: Step, by: Author, how: str) -> Proposal:
    state = rules.history.live.following(step.after, step.before)
    rulesets = {
        name: rules.restored(name, state.versions[name]) if name in state.versions else None
        for name in step.before.versions | step.after.versions
    }
    if state.usual not in state.versions:
        raise Refusal(f"Without change {number}, the usual ruleset would be lost. Choose another.")
    for name, ruleset in rulesets.items():
        # Later steps may have changed the results that an old table is judged by.
        if ruleset and ruleset.table and state.versions[name] != step.before.versions.get(name):
            require_still_sound(ruleset, ruleset.table)
    return rules.propose(how, by, rulesets, state, undoes=number)


class Tables:
    """One ruleset's tables: the live one, and all that came before it."""

    def __init__(self, rules: Rules, name: str) -> None:
        self._rules, self._library, self.name = rules, rules.library, name
        self._live = rules.loaded.get(name)
        self._definition = self._live.definition if self._live else self._library.definition(name)
        if not isinstance(self._definition.parameters, Newdice):
            raise Refusal(f"{name} rolls real dice, so it has no table to change.")

    def built(self, pools: int | None = None, waive: Collection[str] = ()) -> Ruleset:
        """With the table that its parameters make, and any edit to its file."""
        definition = self._library.definition(self.name, self._rules.history)
        if not isinstance(formula := definition.parameters, Newdice):
            raise Refusal(f"{self.name} rolls real dice, so it has no table to change.")
        if pools and formula.plain_dice_after:
            raise Refusal(f"The {self.name} table's size is its plain_dice_after parameter.")
        return self._passed(definition, Table.build(formula, pools or definition.sizes[-1]), waive)

    def build(self, by: Author, pools: int | None = None, waive: Collection[str] = ()) -> Proposal:
        written = self._library.written(self.name)
        proposal = self._putting_live(self.built(pools, waive), "built", by)
        seen = (self._rules.history.seen.versions | proposal.read)[self.name]
        return structs.replace(proposal, read={self.name: Version(written, seen.table)})

    def import_(
        self, file: Path, by: Author, pools: int | None = None, waive: Collection[str] = ()
    ) -> Proposal:
        table = read_table(file)
        with naming(file):
            self._check_whole(table, pools)
            ruleset = self._passed(self._definition, table, waive, str(file))
        return self._putting_live(ruleset, f"imported from {file.name}", by)

    def roll_back(self, by: Author, to: str | None = None) -> Proposal:
        """Undo the latest change of table; or go to the one whose digest starts with `to`."""
        if digest := self._earlier_digest(to) if to else self._lost_table():
            table = kept(self._library.tables, digest)
            for name, version in self._rules.history.versions():
                table = (
                    version.with_rows(table)
                    if (name, version.table) == (self.name, digest)
                    else table
                )
            ruleset = self._assembled(self._definition, table)
            require_still_sound(ruleset, table)
            return self._putting_live(ruleset, "rolled back", by)
        for number, step in self._rules.history.standing():
            if step.before.table(self.name) not in ("", step.after.table(self.name)):
                self._refuse_newer()
                return _taking_back(self._rules, number, step, by, "rolled back")
        raise Refusal(f"There is no earlier {self.name} table to go back to.")

    def outcome(self, later: Rules) -> str:
        """What a step has done to this ruleset's table, in words."""
        after = later.loaded[self.name]
        table = after.table
        assert table is not None
        words = f"The {self.name} table is {table.digest[:12]}, pools 1 to {table.pools}."
        if self._live:
            words += f" {compare(self._live, after).headline()}"
        return words + (f" Waived: {listed(table.waived)}." if table.waived else "")

    def history(self, most: int | None = None) -> list[str]:
        """Each table that has been live, in words, ending with the one that is."""
        path = shipped_table(self.name)
        shipped = read_table(path).digest if path else None
        lines = []
        for digest, step in self._each_live():
            by = step.by if step else Author()
            how = step.how if step else "put live, unrecorded"
            how = "shipped with mushbridge" if digest == shipped and not by.time else how
            lines.append(f"{by.date:<16}  {excerpt(digest[:12])}, {excerpt(how, 120)}{by}")
        if not lines:
            return [f"{self.name} has no table yet."]
        if most and len(lines) > most:
            lines = [f"... and {len(lines) - most} before these", *lines[-most:]]
        return [f"The {self.name} tables, ending with the live one (times are UTC):", *lines]

    def _each_live(self) -> list[tuple[str, Step | None]]:
        """Each digest in turn, with the step that brought it, if one did."""
        found: list[tuple[str, Step | None]] = []

        def add(digest: str, step: Step | None) -> None:
            if digest and (not found or found[-1][0] != digest):
                found.append((digest, step))

        for step in self._rules.history.steps:
            if step.before != step.after:
                add(step.before.table(self.name), None)
            add(step.after.table(self.name), step)
        add(self._rules.history.live.table(self.name), None)
        return found

    def _assembled(self, definition: Definition, table: Table) -> Ruleset:
        return assembled(self.name, definition, table, self._library)

    def _passed(
        self, definition: Definition, table: Table, waive: Collection[str], source: str = ""
    ) -> Ruleset:
        """With the waivers that the table needs, if staff gave them all."""
        waived = require_sound(self._assembled(definition, table), waive, source)
        return self._assembled(definition, replace(table, waived=waived))

    def _putting_live(self, ruleset: Ruleset, how: str, by: Author) -> Proposal:
        self._refuse_newer()
        assert ruleset.table is not None
        how += f", waiving {listed(ruleset.table.waived)}," if ruleset.table.waived else ""
        return self._rules.propose(how, by, {self.name: ruleset})

    def _check_whole(self, table: Table, pools: int | None) -> None:
        """A file cut between two pools is a sound table, so a smaller one must be asked for."""
        formula = self._definition.parameters
        assert isinstance(formula, Newdice)
        live = self._live and self._live.table
        most = live.pools if live else formula.plain_dice_after
        expected = pools or most or self._definition.sizes[-1]
        if table.pools < expected or (pools and table.pools > pools):
            raise Refusal(
                f"the rows end at {table.pools} dice, where {expected} was expected. "
                f"If the file is whole, add --pools {table.pools}"
            )

    def _lost_table(self) -> str | None:
        """The digest of the table that should be in `NAME.table`, if that cannot be read."""
        with suppress(Refusal):
            if path := self._library.live_table(self.name):
                read_table(path)
            return None
        return next((digest for digest, _ in reversed(self._each_live())), None)

    def _refuse_newer(self) -> None:
        path = self._library.live_table(self.name)
        if path and path.exists():
            with naming(path), path.open("rb") as file:
                tablefile.check_opening(file.readline(100).decode(errors="replace"))

    def _earlier_digest(self, start: str) -> str:
        """All of a game's rulesets keep their tables in one folder, so this checks whose it is."""
        assert self._library.tables is not None
        ours = {digest for digest, _ in self._each_live()}
        whose = {version.table: name for name, version in self._rules.history.versions()}
        digests = (path.stem for path in self._library.tables.glob("kept/*.table"))
        matching = [digest for digest in digests if digest.startswith(start.strip().lower())]
        # Release 1 kept no note of a table that was rolled back from.
        if len(chosen := [d for d in matching if d in ours or d not in whose]) == 1:
            return chosen[0]
        if len(matching) == 1:
            raise Refusal(
                f"Table {matching[0][:12]} is {whose[matching[0]]}'s, and was never {self.name}'s. "
                "If you do want it there, run: mushbridge tables import "
                f"{self._library.tables}/kept/{matching[0]}.table --ruleset {self.name}"
            )
        offered = "\n  ".join(self.history(_OFFERED))
        raise Refusal(f"'{excerpt(start)}' does not pick one earlier table. {offered}")

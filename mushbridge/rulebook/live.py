"""Keeping a game's rules up to date with its history, and its history with its files.

`LiveRules.changing` is the only way by which anything goes live. It keeps each table first, then
replaces the history, which is the moment at which a step is taken, and then copies any table that
changed to `NAME.table`. So a crash leaves a step whole or absent.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import write_text
from mushbridge.rulebook import history, tablefile
from mushbridge.rulebook.edits import caught_up
from mushbridge.rulebook.history import History, Proposal
from mushbridge.rulebook.library import Library, read_table
from mushbridge.rulebook.rules import Rules
from mushbridge.rulebook.ruleset import Ruleset


@dataclass
class Change:
    """The rules while they are being changed. `tables` names those to be copied to `NAME.table`."""

    rules: Rules
    tables: set[str] = field(default_factory=set)

    def take(self, proposal: Proposal) -> None:
        self.rules = self.rules.after(proposal)
        self.tables |= proposal.tables.keys()
        # A file may have been waiting to ask for the same. It must not ask again after an undo.
        so_far = self.rules.history
        seen = dict(so_far.seen.versions)
        for name in proposal.step.after.versions.keys() & seen.keys():
            with suppress(Refusal):
                written, live = self.rules.library.written(name), so_far.live.versions[name]
                read = history.agreed(seen[name].definition, written, live.definition)
                seen[name] = structs.replace(seen[name], definition=read)
        self.note(seen=structs.replace(so_far.seen, versions=seen))

    def note(self, **fields: object) -> None:
        """Change something in the history that is not a rule."""
        self.rules = replace(self.rules, history=structs.replace(self.rules.history, **fields))


class LiveRules:
    """`now` is replaced whole and never changed, so a roll sees one set of rules throughout.

    It starts as what a reload would put live, with nothing written. All but `is_behind` is slow.
    """

    def __init__(self, library: Library) -> None:
        self.now = caught_up(Rules(library, History()))
        # Held while a proposal is worked out, which takes a process of its own.
        self.working = threading.Lock()
        # Each staffer's dbref, with each notice of a fault or a proposal that they have been given.
        self.told: set[tuple[str, str]] = set()
        self._turn = threading.RLock()
        self._stamp: object = None

    @property
    def current(self) -> Mapping[str, Ruleset]:
        return self.now.rulesets

    def is_behind(self) -> bool:
        return history.stamp(self.now.library.tables) != self._stamp

    def recorded(self) -> Rules:
        """The rules as the history has them, with any step that another process has taken."""
        with self._turn:
            folder = self.now.library.tables
            is_behind, self._stamp = self.is_behind(), history.stamp(folder)
            if (so_far := history.read(folder)) and (is_behind or so_far != self.now.history):
                self.now = _with_faults_looked_at_again(self.now.at(so_far))
            return self.now

    def reload(self, library: Library) -> None:
        """Take what has been edited in the config and the files, as one step."""
        with self._turn:
            self.now = replace(self.now, library=library)
            try:
                with self.changing() as change:
                    change.rules = caught_up(change.rules)
            except Refusal:
                # Where no history can be kept at all, the files alone still say what is live.
                if not history.stamp(library.tables):
                    self.now = caught_up(self.now)
                raise

    def take(self, proposal: Proposal) -> Rules:
        with self.changing() as change:
            change.take(proposal)
        return self.now

    @contextmanager
    def changing(self) -> Iterator[Change]:
        """What the block does to the rules is written, and is live, unless it raises."""
        if not (folder := self.now.library.tables):
            raise Refusal("There is no folder here to keep a change in.")
        with self._turn, history.locked(folder):
            old = self.recorded()
            yield (change := Change(old))
            rulesets = (*old.loaded.values(), *change.rules.loaded.values())
            tables = {each.table.digest: each.table for each in rulesets if each.table}
            for table in tables.values():
                history.keep(folder, table)
            self._write(change)
            try:
                _copy_tables(change)
                self._write(change)
                self.now = _with_faults_looked_at_again(self.now)
            except Refusal as refusal:
                # The step stands all the same, and the next change or reload makes the copies.
                faults = dict.fromkeys(change.tables, str(refusal))
                self.now = replace(self.now, faults={**self.now.faults, **faults})

    def _write(self, change: Change) -> None:
        folder = change.rules.library.tables
        assert folder is not None
        # A table's file may be mended by no step, and a daemon looks only when the history is new.
        if change.tables or change.rules.history != history.read(folder):
            history.write(folder, change.rules.history)
        self.now, self._stamp = change.rules, history.stamp(folder)


def _copy_tables(change: Change) -> None:
    """Bring each `NAME.table` up to date, and note that it was we who changed it."""
    library, so_far = change.rules.library, change.rules.history
    assert library.tables is not None
    seen, own = dict(so_far.seen.versions), set(so_far.own_tables)
    for name, ruleset in change.rules.loaded.items():
        if not ruleset.table or name not in seen:
            continue
        path, on_disk = library.tables / f"{name}.table", None
        with suppress(Refusal):
            on_disk = read_table(library.live_table(name) or path)
        is_behind = on_disk and on_disk.digest == seen[name].table != ruleset.table.digest
        if is_behind or name in change.tables or not library.live_table(name):
            # One that was copied there by hand, and never reloaded, may be nowhere else.
            if on_disk:
                history.keep(library.tables, on_disk)
            write_text(path, tablefile.dump(ruleset.table))
            on_disk = ruleset.table
        if on_disk and on_disk.digest == ruleset.table.digest:
            seen[name] = structs.replace(seen[name], table=on_disk.digest)
        if path.exists():
            own.add(name)
    change.note(seen=structs.replace(so_far.seen, versions=seen), own_tables=frozenset(own))


def _with_faults_looked_at_again(rules: Rules) -> Rules:
    """A step can mend a ruleset's files, by replacing a table that was damaged."""
    faults = dict(rules.faults)
    for name in faults.keys() & rules.loaded.keys():
        with suppress(Refusal):
            if rules.library.load_live(name).table == rules.loaded[name].table is not None:
                del faults[name]
    return rules if faults == rules.faults else replace(rules, faults=faults)

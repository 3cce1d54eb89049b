"""Keeping a game's rules up to date with its history, and its history with its files.

`LiveRules.changing` is the only way by which anything goes live. It keeps each table first, then
replaces the history, which is the moment at which a step is taken, and then copies any table that
changed to `NAME.table`. So a crash leaves a step whole or absent.
"""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming, write_text
from mushbridge.rulebook import history, tablefile
from mushbridge.rulebook.checks import require_sound
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.history import Author, History, Proposal, State
from mushbridge.rulebook.journal import earlier_steps
from mushbridge.rulebook.library import Library, read_table
from mushbridge.rulebook.rules import Rules, assembled, version_of
from mushbridge.rulebook.ruleset import Ruleset


@dataclass
class Change:
    """The rules while they are being changed. `tables` names those to be copied to `NAME.table`."""

    rules: Rules
    tables: set[str] = field(default_factory=set)

    def take(self, proposal: Proposal) -> None:
        self.rules = self.rules.after(proposal)
        self.tables |= proposal.tables.keys()

    def note(self, **fields: object) -> None:
        """Change something in the history that is not a rule."""
        self.rules = replace(self.rules, history=structs.replace(self.rules.history, **fields))


class LiveRules:
    """`now` is replaced whole and never changed, so a roll sees one set of rules throughout.

    It starts as what a reload would put live, with nothing written. All but `is_behind` is slow.
    """

    def __init__(self, library: Library) -> None:
        self.now = _caught_up(Rules(library, History()))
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
            self._stamp = history.stamp(folder)
            if (so_far := history.read(folder)) and so_far != self.now.history:
                self.now = _with_faults_looked_at_again(self.now.at(so_far))
            return self.now

    def reload(self, library: Library) -> None:
        """Take what has been edited in the config and the files, as one step."""
        with self._turn:
            self.now = replace(self.now, library=library)
            try:
                with self.changing() as change:
                    change.rules = _caught_up(change.rules)
            except Refusal:
                # Where no history can be kept at all, the files alone still say what is live.
                if not history.stamp(library.tables):
                    self.now = _caught_up(self.now)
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
            for table in {
                each.table.digest: each.table for each in rulesets if each.table
            }.values():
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
        if change.rules.history != history.read(folder):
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
            write_text(path, tablefile.dump(on_disk := ruleset.table))
        if on_disk and on_disk.digest == ruleset.table.digest:
            seen[name] = structs.replace(seen[name], table=on_disk.digest)
        own |= {name} if path.exists() else set()
    change.note(seen=structs.replace(so_far.seen, versions=seen), own_tables=frozenset(own))


def _with_faults_looked_at_again(rules: Rules) -> Rules:
    """A step can mend a ruleset's files, by replacing a table that was damaged."""
    faults = dict(rules.faults)
    for name in faults.keys() & rules.loaded.keys():
        with suppress(Refusal):
            if rules.library.load_live(name).table == rules.loaded[name].table is not None:
                del faults[name]
    return rules if faults == rules.faults else replace(rules, faults=faults)


def _caught_up(old: Rules) -> Rules:
    """The history's rules, and then a step for whatever has been edited. Nothing is written.

    A ruleset whose files are bad stays as it was, and is named among the faults.
    """
    library, choices = old.library, old.library.choices()
    recorded = history.read(library.tables)
    so_far = recorded or History(steps=earlier_steps(library.tables))
    wanted = (choices.usual, *(choices.offered or ()))
    others = library.files() if choices.offered is None else ()
    found: dict[str, Ruleset | None] = {}
    seen, faults = dict(so_far.seen.versions), {}
    for name in dict.fromkeys((*wanted, *others, *so_far.live.versions)):
        is_live = name in so_far.live.versions
        try:
            if name not in library.files() and name not in wanted:
                # Its file has just been deleted, unless that was undone.
                found |= {name: None} if seen.pop(name, None) else {}
            elif is_live or name in wanted or library.is_ready(name):
                written = library.as_read(name)
                # A ruleset whose adding was undone comes back only when its file is edited.
                if is_live or name in wanted or written != seen.get(name):
                    found[name] = _from_files(name, so_far, old)
                seen[name] = written
        except Refusal as refusal:
            faults[name] = str(refusal)
    asked = State(library.usual, library.offered, versions=seen)
    if recorded and choices.usual in faults.keys() - so_far.live.versions.keys():
        choices = structs.replace(choices, usual=so_far.live.usual)
        asked = structs.replace(asked, usual=so_far.seen.usual)
    sound = {name: ruleset for name, ruleset in found.items() if ruleset}
    so_far = structs.replace(so_far, seen=asked)
    if not recorded:
        live = structs.replace(choices, versions={n: version_of(r) for n, r in sound.items()})
        return Rules(library, structs.replace(so_far, live=live), sound, faults)
    rules = Rules(library, so_far, {**sound, **old.loaded}, faults).at(so_far)
    by = Author(time=int(time.time()))
    edits = {name: each for name, each in found.items() if each != rules.loaded.get(name)}
    return rules.after(rules.propose("edited in the files", by, edits, choices))


def _from_files(name: str, so_far: History, old: Rules) -> Ruleset:
    """A new formula waits for its table to be built. Anything else that is new is checked."""
    library, live = old.library, so_far.live.versions.get(name)
    found = library.load(name)
    definition = found.definition
    if found.table and live and live.table:
        formula = {"parameters": live.definition["parameters"]}
        definition = Definition.read(definition.as_data() | formula)
    ruleset = assembled(name, definition, found.table, library)
    if version_of(ruleset) != live and ruleset != old.loaded.get(name):
        library.load_live(name)
        # Only a table that was live before a check came is let off it.
        if found.table and live and found.table.digest != live.table:
            with naming(library.live_table(name)):
                require_sound(ruleset, found.table.waived)
    return ruleset

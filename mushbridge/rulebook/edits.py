"""Making a step of whatever has been edited in the config, the ruleset files and `NAME.table`.

A ruleset whose files are bad stays as it was, and is named among the faults. The rest go ahead.
"""

import time

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.rulebook import history
from mushbridge.rulebook.checks import require_sound
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.history import Author, History, State
from mushbridge.rulebook.journal import earlier_steps
from mushbridge.rulebook.rules import Rules, assembled, version_of
from mushbridge.rulebook.ruleset import Ruleset


def caught_up(old: Rules) -> Rules:
    """The history's rules, and then the edits. Nothing is written."""
    library, choices = old.library, old.library.choices()
    recorded = history.read(library.tables)
    so_far = recorded or History(steps=earlier_steps(library.tables))
    files = _Files(old, so_far, choices)
    seen = State(library.usual, library.offered, versions=files.seen)
    sound = {name: ruleset for name, ruleset in files.found.items() if ruleset}
    if not recorded:
        # A history begins with what the files say, so that is no step.
        live = structs.replace(choices, versions={n: version_of(r) for n, r in sound.items()})
        return Rules(library, structs.replace(so_far, live=live, seen=seen), sound, files.faults)
    if choices.usual in files.faults and choices.usual not in so_far.live.versions:
        # A game that works is not switched to a ruleset that does not.
        choices = structs.replace(choices, usual=so_far.live.usual)
        seen = structs.replace(seen, usual=so_far.seen.usual)
    so_far = structs.replace(so_far, seen=seen)
    rules = Rules(library, so_far, {**sound, **old.loaded}, files.faults).at(so_far)
    edited = {name: each for name, each in files.found.items() if each != rules.loaded.get(name)}
    by = Author(time=int(time.time()))
    return rules.after(rules.propose("edited in the files", by, edited, choices))


class _Files:
    """One reading of the files of each ruleset that is live, or on offer.

    `found` has what they would put live, or None for a ruleset whose file has been deleted.
    """

    def __init__(self, old: Rules, so_far: History, choices: State) -> None:
        self._old, self._library, self._live = old, old.library, so_far.live.versions
        self.found: dict[str, Ruleset | None] = {}
        self.seen, self.faults = dict(so_far.seen.versions), dict[str, str]()
        named = (choices.usual, *(choices.offered or ()))
        others = self._library.files() if choices.offered is None else ()
        for name in dict.fromkeys((*named, *others, *self._live)):
            try:
                self._read(name, is_named=name in named)
            except Refusal as refusal:
                self.faults[name] = str(refusal)

    def _read(self, name: str, is_named: bool) -> None:
        is_wanted = is_named or name in self._live
        if not is_named and name not in self._library.files():
            # If its files were not seen last time either, staff have undone their deletion.
            if self.seen.pop(name, None):
                self.found[name] = None
        elif is_wanted or self._library.is_ready(name):
            written = self._library.as_read(name)
            # A ruleset whose adding was undone comes back only when its file is edited.
            if is_wanted or written != self.seen.get(name):
                self.found[name] = self._checked(name)
            self.seen[name] = written

    def _checked(self, name: str) -> Ruleset:
        library, live = self._library, self._live.get(name)
        found = library.load(name)
        definition = found.definition
        if found.table and live and live.table:
            # A new formula waits for its table to be built.
            formula = {"parameters": live.definition["parameters"]}
            definition = Definition.read(definition.as_data() | formula)
        ruleset = assembled(name, definition, found.table, library)
        if version_of(ruleset) != live and ruleset != self._old.loaded.get(name):
            library.load_live(name)
            # Only a table that was live before a check came is let off it.
            if found.table and live and found.table.digest != live.table:
                with naming(library.live_table(name)):
                    require_sound(ruleset, found.table.waived)
        return ruleset

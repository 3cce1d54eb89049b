"""A game's rules at one moment, ready to roll; and working out the step to some other rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Self

from msgspec import structs

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import dice, listed, percent
from mushbridge.dice.system import MOST_DICE
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook import history, tablefile
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.differences import differences, is_chance
from mushbridge.rulebook.history import Author, History, Proposal, State, Step, Version
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.rulebook.table import Table

# The pools or skills that show what a change means.
_EXAMPLE_SIZES = (3, 6)
_UNUSABLE = Definition.read({"system": "storyteller", "description": "It is broken just now."})


class Broken(Ruleset):
    """Stands in for a ruleset that cannot be read, so that a roll of it is refused by name."""

    @classmethod
    def called(cls, name: str) -> Self:
        return cls(name, _UNUSABLE)

    def settle(self, attempt: Attempt, most_dice: int = MOST_DICE) -> Attempt:
        raise Forbidden(f"The {self.name} ruleset is broken, so nothing was rolled. Tell staff.")


def assembled(name: str, definition: Definition, table: Table | None, library: Library) -> Ruleset:
    """A ruleset as the history keeps it. Its parameters are those that made its table."""
    if table and table.parameters and isinstance(definition.parameters, Newdice):
        definition = replace(definition, parameters=table.parameters)
    return Ruleset(name, definition, table, library.is_shipped(name))


def version_of(ruleset: Ruleset) -> Version:
    return Version.of(ruleset.definition.as_data(), ruleset.table)


@dataclass(frozen=True)
class Rules:
    """`loaded` has each ruleset in the history, on offer or not.

    `faults` says what is wrong with a ruleset's files. If it has been live, it is still loaded.
    """

    library: Library
    history: History
    loaded: Mapping[str, Ruleset] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)

    @property
    def usual(self) -> str:
        return self.history.live.usual

    @property
    def number(self) -> int:
        """That of the latest step."""
        return len(self.history.steps)

    @cached_property
    def rulesets(self) -> Mapping[str, Ruleset]:
        """Those that players may ask for, the usual one first."""
        offered = self.history.live.offered
        names = (self.usual, *((*self.loaded, *self.faults) if offered is None else offered))
        return {name: self.loaded.get(name) or Broken.called(name) for name in names}

    def offering(self, name: str) -> "Rules":
        """The same, as staff may study them: with a ruleset that players are not offered."""
        live = self.history.live
        if name in self.rulesets:
            return self
        live = structs.replace(live, offered=(*self.rulesets, name))
        return replace(self, history=structs.replace(self.history, live=live))

    def sound(self, name: str) -> Ruleset:
        """The ruleset of that name, as it is live; or else as its files have it."""
        if name in self.loaded:
            return self.loaded[name]
        found = self.library.load_live(name)
        return assembled(name, found.definition, found.table, self.library)

    def at(self, later: History, tables: Mapping[str, str] = {}) -> "Rules":
        """The rules that another history leads to. `tables` are those that are not yet kept."""
        loaded, faults = {}, dict(self.faults)
        for name, version in later.live.versions.items():
            if name in self.loaded and version_of(self.loaded[name]) == version:
                loaded[name] = self.loaded[name]
                continue
            try:
                loaded[name] = self.restored(name, version, tables.get(name))
            except Refusal as refusal:
                faults.setdefault(name, str(refusal))
        return Rules(self.library, later, loaded, faults)

    def restored(self, name: str, version: Version, text: str | None = None) -> Ruleset:
        table = None
        if version.table:
            rows = (
                tablefile.parse(text) if text else history.kept(self.library.tables, version.table)
            )
            table = version.with_rows(rows)
        return assembled(name, Definition.read(version.definition), table, self.library)

    def after(self, proposal: Proposal) -> "Rules":
        """The rules once a proposal has been taken. One that changes nothing makes no step."""
        so_far, step = self.history, proposal.step
        if proposal.based_on != self.number:
            raise Refusal("Someone else changed the rules just then, so this did nothing.")
        later = structs.replace(
            so_far,
            live=so_far.live.following(step.before, step.after),
            seen=structs.replace(so_far.seen, versions=so_far.seen.versions | proposal.read),
            steps=so_far.steps if step.before == step.after else (*so_far.steps, step),
        )
        return self.at(later, proposal.tables)

    def propose(
        self,
        how: str,
        by: Author,
        rulesets: Mapping[str, Ruleset | None],
        choices: State | None = None,
        undoes: int = 0,
    ) -> Proposal:
        """The step to these rulesets, where None takes one away, and to these `choices`."""
        live = self.history.live
        versions = {name: version_of(each) for name, each in rulesets.items() if each}
        changed = [name for name in rulesets if versions.get(name) != live.versions.get(name)]
        before, after = (
            structs.replace(state, versions={name: some[name] for name in changed if name in some})
            for state, some in ((live, live.versions), (choices or live, versions))
        )
        new = {**rulesets, **self.loaded} | {name: rulesets[name] for name in changed}
        effects = islice(_effects(self.loaded, new, before, after), len(_EXAMPLE_SIZES))
        changes = [*choices_made(before, after)]
        for name in changed:
            changes += _edits(name, self.loaded.get(name), new[name], before, after)
        step = Step(how, by, before, after, tuple(changes), tuple(effects), undoes)
        tables = {n: tablefile.dump(r.table) for n in rulesets if (r := new[n]) and r.table}
        unread = rulesets.keys() & self.library.files().keys() - self.history.seen.versions.keys()
        return Proposal(step, self.number, tables, {name: self._as_read(name) for name in unread})

    def _as_read(self, name: str) -> Version:
        try:
            return self.library.as_read(name)
        except Refusal:
            # The table's file is damaged, and the step is to replace it.
            return Version(self.library.written(name))


def choices_made(before: State, after: State) -> Iterator[str]:
    """What a step changes besides any ruleset, in sentences for players."""
    if before.usual != after.usual:
        yield f"The usual ruleset is {after.usual} (was {before.usual})."
    if on_offer(before) != on_offer(after):
        yield f"Others on offer: {on_offer(after)} (was {on_offer(before)})."
    if before.reroll != after.reroll:
        yield f"Rerolls are {'on' if after.reroll else 'off'}."


def on_offer(state: State) -> str:
    if state.offered is None:
        return "all"
    others = [name for name in state.offered if name != state.usual]
    return listed(others) if others else "none"


def _edits(
    name: str, old: Ruleset | None, new: Ruleset | None, before: State, after: State
) -> list[str]:
    """The same, for one ruleset."""
    if not old or not new:
        is_all = before.offered is None and after.offered is None
        return [f"The {name} ruleset is {'added' if new else 'taken away'}."] * is_all
    keys = differences(old.definition, new.definition)
    lines = [line for key, line in keys.items() if not is_chance(key)]
    if old.table and new.table and new.table.parameters and not old.table.parameters:
        lines.append("The formula's table replaces one that was imported or repaired.")
    elif old.table != new.table:
        lines.append("The table has changed.")
    return under(name, after, lines)


def under(name: str, state: State, lines: Sequence[str]) -> list[str]:
    """Sentences about a ruleset. The first names it, unless it is the usual one."""
    if name == state.usual or not lines:
        return list(lines)
    return [f"Under {name}: {lines[0]}", *lines[1:]]


def _effects(
    old: Mapping[str, Ruleset], new: Mapping[str, Ruleset | None], before: State, after: State
) -> Iterator[str]:
    """What a step means for some rolls: first plain ones, then those of other rulesets."""
    others = [(name, name) for name in after.versions if name != after.usual]
    for old_name, name in [(before.usual, after.usual), *others]:
        was, now = old.get(old_name), new.get(name)
        if was and now and was is not now and was.system.pool == now.system.pool:
            switch = "" if name == after.usual else f"/{name} "
            examples = (_example(was.worded_like(now), now, size) for size in _EXAMPLE_SIZES)
            yield from (switch + example for example in examples if example)


def _example(old: Ruleset, new: Ruleset, size: int) -> str:
    """A roll of this pool or skill that changes, as in "6@8: BOTCH 5.9% -> 4.4%".

    It is at the usual difficulty, unless one further from that changes far more.
    """
    # A difficulty may mean something else under another system.
    kinds = {(each.definition.system, each.system.needs_successes) for each in (old, new)}
    is_alike = old.system.pool and len(kinds) == 1
    largest, said = Fraction(0), ""
    usual = old.definition.default_difficulty or 0
    nearest_first = sorted(old.usual_difficulties, key=lambda each: abs((each or 0) - usual))
    for difficulty in nearest_first if is_alike else [None]:
        attempt = Attempt(size, difficulty)
        try:
            was, now = _chances(old, attempt), _chances(new, attempt)
        except Refusal:
            continue
        shifts = {word: abs(now[word] - was[word]) for word in was | now}
        words = [word for word in sorted(shifts, key=shifts.__getitem__)[::-1] if shifts[word]]
        if words and shifts[words[0]] > 3 * largest:
            roll = dice(size) if old.system.pool and not difficulty else attempt_name(attempt)
            moves = (f"{word} {percent(was[word])} -> {percent(now[word])}" for word in words[:2])
            largest, said = shifts[words[0]], f"{roll}: {', '.join(moves)}"
    return said


def _chances(ruleset: Ruleset, attempt: Attempt) -> dict[str, Fraction]:
    attempt = ruleset.settle(attempt)
    return defaultdict(Fraction, ruleset.verdicts(attempt).chances_by_word(ruleset.odds(attempt)))

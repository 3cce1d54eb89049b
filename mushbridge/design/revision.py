"""Working out what some typed changes do to one ruleset. Nothing here reads or writes a file.

>>> from mushbridge.rulebook.library import Library
>>> find = Library().load
>>> revise(find("newdice"), split_changes("bad_dice = 2, BONUS from 5"), find).changed
['bad_dice is 2 (was 3).', 'BONUS from 5 (was 4).']

Keys are set first. The table is then kept, rebuilt or repaired, fitted to any goals, and checked.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import excerpt, listed
from mushbridge.design import keys
from mushbridge.design.bands import has_one_edge, with_edges_moved
from mushbridge.design.fit import Unmet, fit, forced_note, formula_of, named_difficulties
from mushbridge.design.goals import Goal, Reached, about_a_result, subjects
from mushbridge.design.keys import Edit
from mushbridge.design.repair import repair
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import CHANCES, Newdice
from mushbridge.rulebook.checks import FAIRNESS, PropertyCheck, check, failures
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.differences import differences
from mushbridge.rulebook.review import review
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table

MOST_CHANGES = 40
LONGEST = 2000

# A few seconds of fitting.
_EFFORT = 25 * ONE_QUERY
_TOO_MUCH = "No table was found for those goals in the time allowed. They may conflict: try fewer."
_LARGEST_TABLE = 12 * ONE_QUERY
_TOO_BIG = (
    "That table would take too long to check. Use chances with fewer digits, or fewer bonus and "
    "bad dice."
)
_NO_SCIPY = (
    "Goals and repairs need SciPy, which this game's host does not have. Ask the admin for the "
    "design extra. Every other change works without it."
)
_FROM_THE_TARGET = "Here a result starts from how far a roll beats its target, so 0 just meets it."
_KINDS = (
    "A change is a goal (botch @8 x 0.75), where a result starts (BONUS from 5), a key of the "
    "ruleset (bad_dice = 2), repair NAME, waive CHECK, ruleset NAME, offer NAME or reroll on|off."
)
# A quote opens text only where a value starts, so that an apostrophe does not.
_PIECE = re.compile(r"""(?<=[=\[{,]) ?(?:"(?:\\.|[^"\\])*"|'[^']*'|“[^”]*”)|,\d|.""", re.DOTALL)
_VERB = re.compile(r"(waive|repair)(?: ([^=]*))?", re.IGNORECASE)
_FROM = re.compile(r"([^=]+) from (\S+)", re.IGNORECASE)
_NEARLY_FROM = re.compile(r"([^=<>@]+?) ?= ?([1-9][0-9]?)", re.IGNORECASE)
_KEY = re.compile(r"([^=<>]+?) ?=(?![=<>]) ?(.*)")


@dataclass(frozen=True)
class Revision:
    """A ruleset with some changes made. Its table waives just the checks that it fails.

    `changed` says what differs, old and new, and is empty if nothing does. `notes` has whatever
    else staff should know.
    """

    ruleset: Ruleset
    changed: list[str]
    reached: list[Reached]
    findings: list[PropertyCheck]
    notes: list[str]


class BadChanges(Refusal):
    """`causes` has each change that is at fault, as it was given, and what is wrong with it.

    Where they have one cause between them, `shared` says it.
    """

    def __init__(self, causes: dict[str, str], shared: str = "") -> None:
        lines = (f"'{excerpt(change, 60)}': {cause}" for change, cause in causes.items())
        super().__init__(shared or "\n".join(lines))
        self.causes, self.shared = causes, shared


class Unsound(Refusal):
    """The table fails a check that was not waived. `revision` is what waiving it would give."""

    def __init__(self, broken: Sequence[PropertyCheck], revision: Revision) -> None:
        lines = [
            f"That table fails {each.name}. {each.claim} Here, {each.worst}" for each in broken
        ]
        waivers = ", ".join(f"waive {each.name}" for each in broken)
        super().__init__("\n".join([*lines, f"To have it all the same, add: {waivers}"]))
        self.revision = revision


def split_changes(text: str) -> list[str]:
    """The changes in "CHANGE, CHANGE". A comma in a number, in quotes or in brackets parts none."""
    if len(text) > LONGEST:
        raise Refusal(f"That is {len(text):,} characters of changes; the limit is {LONGEST:,}.")
    changes, depth = [""], 0
    for piece in _PIECE.findall(" ".join(text.split())):
        depth = max(0, depth + (piece in ("(", "[", "{")) - (piece in (")", "]", "}")))
        if piece == "," and not depth:
            changes.append("")
        else:
            changes[-1] += piece
    if depth:
        raise Refusal(
            f"'{excerpt(changes[-1].strip(), 60)}' opens a bracket and does not close it."
        )
    changes = [change.strip() for change in changes if change.strip()]
    _require_few(changes)
    return changes


def _require_few(changes: Sequence[str]) -> None:
    if len(changes) > MOST_CHANGES:
        raise Refusal(f"That is {len(changes)} changes; the limit is {MOST_CHANGES}.")
    if any(len(change) > LONGEST for change in changes):
        raise Refusal(f"A change can have {LONGEST:,} characters at most.")


def as_rolled(ruleset: Ruleset) -> Ruleset:
    """The ruleset with its table's own parameters and size, which its file may not have."""
    if not ruleset.table:
        return ruleset
    definition = replace(ruleset.definition, parameters=formula_of(ruleset), sizes=ruleset.sizes)
    return replace(ruleset, definition=definition)


def revise(
    start: Ruleset,
    changes: Sequence[str],
    find: Callable[[str], Ruleset],
    budget: Budget | None = None,
) -> Revision:
    """`start` with the changes made, or a refusal. `find` gives a ruleset to repair, by name."""
    _require_few(changes)
    live, budget = as_rolled(start), budget or Budget(_EFFORT, _TOO_MUCH)
    asked = _Asked(live, changes, find)
    changed = list(differences(live.definition, asked.definition).values())
    if not live.table:
        revised = Ruleset(live.name, asked.definition)
        _require_working_rules(live, revised)
        has_target = revised.system.needs_successes or revised.system.difficulties() is None
        moves_a_result = any(edit.place[-1] == "at_least" for edit in asked.edits)
        notes = [_FROM_THE_TARGET] if has_target and moves_a_result else []
        return Revision(revised, changed, [], check(revised), notes)
    try:
        revision = Revision(_with_table(live, asked, budget), changed, [], [], [])
        if asked.goals:
            revision = _fitted(live, revision, asked, budget)
    except ModuleNotFoundError:
        raise Refusal(_NO_SCIPY) from None
    _describe_table(start, revision, asked)
    return _with_waivers(live, revision, asked.waived)


@dataclass
class _Asked:
    """The changes, read and sorted by kind. Making one refuses all that are at fault, together."""

    live: Ruleset
    changes: Sequence[str]
    find: Callable[[str], Ruleset]
    edits: list[Edit] = field(default_factory=list)
    goals: dict[str, Goal] = field(default_factory=dict)
    sources: dict[str, Ruleset] = field(default_factory=dict)
    waived: list[str] = field(default_factory=list)
    causes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        others = []
        for typed in dict.fromkeys(self.changes):
            with self._blaming(typed):
                if not self._take(typed, " ".join(typed.split())):
                    others.append(typed)
        self.definition = self._edited()
        # A goal may be about a category that another change renames or moves.
        for typed in others:
            with self._blaming(typed):
                self.goals[typed] = self._goal(" ".join(typed.split()))
        self._check_repair()
        if self.causes:
            raise BadChanges(self.causes)

    @contextmanager
    def _blaming(self, typed: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            # The change itself is quoted, so there is no need to say where in the file it is.
            cause = re.sub(r"^(parameters|limits)(\.\w+)?: ", "", str(refusal))
            cause = re.sub("^(?=(is|must) )", "It ", cause)
            self.causes[typed] = re.sub("^expected", "Expected", cause)

    def _take(self, typed: str, text: str) -> bool:
        """Take in any change but a goal."""
        definition, edit = self.live.definition, None
        if not text.isprintable():
            raise Refusal("It has a character that cannot be shown.")
        if verb := _VERB.fullmatch(text):
            take = self._waive if verb[1].casefold() == "waive" else self._repair
            take(typed, (verb[2] or "").casefold())
            return True
        if floor := _FROM.fullmatch(text):
            edit = keys.read_floor(typed, floor[1], floor[2], definition)
        elif (pair := _KEY.fullmatch(text)) and not self._sets_a_chance(text):
            edit = keys.read_edit(typed, pair[1], pair[2], definition)
        if not edit:
            return False
        if rival := next((e for e in self.edits if e != edit and e.overlaps(edit.place)), None):
            raise Refusal(f"It contradicts '{excerpt(rival.typed, 60)}'. Keep one of them.")
        self.edits.append(edit)
        return True

    def _sets_a_chance(self, text: str) -> bool:
        """A word such as `botch` is both a key and a result. A goal gives it a roll or a number."""
        opening = re.match(r"([^=@]+?) ?(?:@|= ?[-+.,\d])", text.casefold())
        return bool(opening and opening[1] in subjects(self.live))

    def _waive(self, typed: str, name: str) -> None:
        if name not in FAIRNESS:
            raise Refusal(f"The checks that can be waived are {listed(FAIRNESS)}.")
        if not self.live.table:
            raise Refusal(f"{self.live.name} rolls real dice, which need no waiver.")
        self.waived.append(name)

    def _repair(self, typed: str, name: str) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
            raise Refusal("Name a ruleset, as in: repair storyteller")
        if not self.live.table:
            raise Refusal(
                f"A repair makes a table, and {self.live.name} rolls real dice. "
                "Propose it for a ruleset that has a table, such as newdice."
            )
        source = self.live if name == self.live.name else self.find(name)
        source.require_tableable()
        self.sources[typed] = source

    def _edited(self) -> Definition:
        try:
            return keys.edited(self.live.definition, self.edits)
        except Refusal:
            pass
        # To find those at fault, they are tried in turn: twice, since one may need a later one.
        sound: list[Edit] = []
        for edit in self.edits * 2:
            with self._blaming(edit.typed):
                if edit not in sound:
                    keys.edited(self.live.definition, [*sound, edit])
                    sound.append(edit)
                    self.causes.pop(edit.typed, None)
        return keys.edited(self.live.definition, sound)

    def _goal(self, text: str) -> Goal:
        judged = replace(self.live, definition=self.definition)
        pair, goal = _KEY.fullmatch(text), about_a_result(text, judged)
        if re.search(r"(?i)\d%? and \D", text):
            raise Refusal("Put a comma between two changes, in place of 'and'.")
        floor = _NEARLY_FROM.fullmatch(text)
        movable = [each.word.casefold() for each in self.definition.categories[:-1]]
        if floor and floor[1].casefold() in movable:
            raise Refusal(
                f"For where it starts, write {floor[1]} from {floor[2]}. For its chance, add a % "
                f"sign: {floor[1]} = {floor[2]}%"
            )
        if pair and "@" not in pair[1] and (not goal or re.search(r"[_.]", pair[1])):
            raise keys.unknown_key(pair[1], judged.name, judged.definition)
        if not goal:
            raise Refusal(f"I cannot read that. {_KINDS}")
        if not judged.table:
            raise Refusal(
                f"{judged.name} rolls real dice, so it has no table to fit to a goal. "
                "Change one of its keys, or where a result starts."
            )
        return Goal.read(text, judged)

    def _check_repair(self) -> None:
        for typed, source in self.sources.items():
            rivals = [other for other, each in self.sources.items() if each.name != source.name]
            rivals += [e.typed for e in self.edits if e.place[0] == "parameters"] + [*self.goals]
            if rivals:
                self.causes[typed] = (
                    f"It makes the whole table, and so contradicts '{excerpt(rivals[0], 60)}'."
                )


def _require_working_rules(live: Ruleset, revised: Ruleset) -> None:
    """A fault that the ruleset has already is no reason to refuse another change."""
    if revised.definition.default_difficulty != live.definition.default_difficulty:
        revised.settle(Attempt(revised.sizes[-1]))
    if faults := review(revised).faults:
        old = review(live).faults
        if new := [fault for fault in faults if fault not in old]:
            raise Refusal("\n".join(new))


def _with_table(live: Ruleset, asked: _Asked, budget: Budget) -> Ruleset:
    """The ruleset with its keys set, and with the live table unless a change needs another."""
    definition, formula, table = asked.definition, asked.definition.parameters, live.table
    assert table is not None
    assert isinstance(formula, Newdice)
    pools = table.pools if formula.plain_dice_after else definition.sizes[-1]
    if source := next(iter(asked.sources.values()), None):
        rows = repair(source, min(pools, source.system.sizes()[-1])).ruleset.rows()
        table = table if rows == table.rows else Table(rows)
    elif formula != live.definition.parameters or pools > table.pools:
        # The daemon checks the table each time it starts, so there is a limit whatever the budget.
        for limit in (Budget(_LARGEST_TABLE, _TOO_BIG), budget):
            formula.pay_for_table(pools, limit)
        table = Table.build(formula, pools)
    elif pools < table.pools:
        table = replace(table, rows={k: row for k, row in table.rows.items() if k[0] <= pools})
    return Ruleset(live.name, definition, table)


def _fitted(live: Ruleset, revision: Revision, asked: _Asked, budget: Budget) -> Revision:
    typed, goals = revision.ruleset, asked.goals
    if typed.table == live.table:
        # Even an imported table is kept, if it meets the goals as it is.
        reached = [Reached.judge(goal, typed, typed) for goal in goals.values()]
        if all(each.met for each in reached):
            return replace(revision, reached=reached)
    if typed.table and not typed.table.parameters and all(map(has_one_edge, goals.values())):
        return _with_bands_moved(revision, goals)
    # Goals are measured from what players roll now, at the size that the table will have.
    now = Table({key: live.rows().get(key, row) for key, row in typed.rows().items()})
    kept = [
        (kind, d)
        for kind in CHANCES
        for d in DIFFICULTIES
        if any(edit.overlaps(("parameters", kind, d - 1)) for edit in asked.edits)
    ]
    try:
        found = fit(
            replace(typed, table=now),
            [*goals.values()],
            formula_of(typed),
            budget,
            asked.waived,
            kept,
        )
    except Unmet as unmet:
        blamed = (text for text, goal in goals.items() if goal in unmet.goals)
        raise BadChanges(dict.fromkeys(blamed, "This was not met."), str(unmet)) from None
    fitted, notes = replace(found.ruleset, name=live.name), list(found.notes)
    before = subjects(live)
    if moved := {
        g.subject: None for g in goals.values() if before.get(g.subject, g.scores) != g.scores
    }:
        notes.append(f"Goals count {listed(moved)} by its new results, both before and after.")
    return Revision(fitted, revision.changed, found.reached, found.findings, notes)


def _with_bands_moved(revision: Revision, goals: dict[str, Goal]) -> Revision:
    start = revision.ruleset
    moved = with_edges_moved(start, [*goals.values()])
    reached = {text: Reached.judge(goal, start, moved) for text, goal in goals.items()}
    if missed := {text: each.after for text, each in reached.items() if not each.met}:
        raise BadChanges({text: f"The nearest table gives {missed[text]}." for text in missed})
    changed = {key[1] for key, row in moved.rows().items() if row != start.rows()[key]}
    named = {goal.difficulty for goal in goals.values()}
    notes = () if None in named else forced_note([d for d in sorted(changed) if d not in named])
    return Revision(moved, revision.changed, [*reached.values()], [], list(notes))


def _describe_table(start: Ruleset, revision: Revision, asked: _Asked) -> None:
    old, new = start.table, revision.ruleset.table
    assert old is not None
    assert new is not None
    moved = sorted({key[1] for key, row in new.rows.items() if old.rows.get(key, row) != row})
    if asked.sources and new.rows != old.rows:
        source = next(iter(asked.sources.values()))
        revision.changed.append(f"The table is the nearest sound one to {source.name}.")
    elif asked.goals and moved:
        where, goals = named_difficulties(moved), listed(asked.goals.values())
        revision.changed.append(f"The table is fitted to {goals}, and differs at {where}.")
    if new.parameters and not old.parameters:
        revision.notes.append(
            "The live table was imported or repaired. This change needs a table made by the "
            "formula, so that table's own shape is dropped, at every difficulty."
        )
    if start.unbuilt():
        revision.notes.append(
            f"This starts from the live table. The parameters in {start.name}'s file are not live."
        )


def _with_waivers(live: Ruleset, revision: Revision, waived: Sequence[str]) -> Revision:
    """A table that is live already needs no new waiver for what it fails already."""
    table, was = revision.ruleset.table, live.table
    assert table is not None
    assert was is not None
    findings = revision.findings or check(revision.ruleset)
    broken, allowed = failures(findings), set(waived)
    if broken and table.rows.items() <= was.rows.items():
        allowed |= {*was.waived, *(each.name for each in failures(check(live)))}
    table = replace(table, waived=tuple(each.name for each in broken))
    if idle := [name for name in dict.fromkeys(waived) if name not in table.waived]:
        revision.notes.append(f"The table passes {listed(idle)}, so that needs no waiver.")
    revision = replace(revision, ruleset=replace(revision.ruleset, table=table), findings=findings)
    if unwaived := [each for each in broken if each.name not in allowed]:
        raise Unsound(unwaived, revision)
    if revision.changed and (needed := [name for name in table.waived if name in waived]):
        revision.changed.append(f"It waives {listed(needed)}.")
    return revision

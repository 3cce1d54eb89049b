"""Working out a proposal from the changes that staff typed, with its report.

The choice of rulesets and the options for play are read here. `revision` does all the rest.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import excerpt, listed, percent
from mushbridge.design.revision import Revision, revise, split_changes
from mushbridge.ledger import database
from mushbridge.ledger.chain import Chain
from mushbridge.ledger.replay import replay
from mushbridge.rulebook.checks import check, failures
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.history import Proposal, State
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.rules import Rules, choices_made, under
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.rulebook.steps import Tables
from mushbridge.rulebook.worker import Job

_CHOICE = re.compile(r"(ruleset|offer|reroll)s?\b ?=? ?(.*)")
_SWITCHED = {"on": True, "off": False}
_RESULTS_SHOWN = 4


def propose(job: Job) -> Proposal:
    library = Library(Path(job.rulesets), Path(job.tables), job.usual, job.offered)
    rules = LiveRules(library).recorded()
    choices, edits = _sorted(split_changes(job.typed), rules)
    rulesets = {name: _find(rules, name) for name in _newly_offered(rules, choices)}
    revision = None
    if edits:
        name = job.ruleset or choices.usual
        revision = revise(_find(rules, name), edits, lambda other: _find(rules, other))
        if revision.changed:
            rulesets[name] = revision.ruleset
    proposal = rules.propose("adopted", job.by, rulesets, choices)
    step = proposal.step
    if step.before == step.after:
        raise Refusal("That would change nothing: the rules are so already.")
    if revision and revision.changed:
        # It has more to say of its ruleset than the step itself can.
        lines = under(revision.ruleset.name, choices, revision.changed)
        step = structs.replace(step, changes=(*choices_made(step.before, step.after), *lines))
    report = _report(job, rules, rules.after(proposal), revision)
    return structs.replace(
        proposal, step=step, typed=job.typed, ruleset=job.ruleset, report=tuple(report)
    )


def _sorted(changes: list[str], rules: Rules) -> tuple[State, list[str]]:
    """The choices that some changes make, and the changes that are to a ruleset."""
    if not changes:
        raise Refusal("Say what to change, as in: botch @8 x 0.75")
    said: dict[str, list[str]] = {}
    edits, word = [], ""
    for change in changes:
        choice = _CHOICE.fullmatch(change.lower())
        if choice:
            word, names = choice.groups()
        elif word == "offer" and change.lower() in rules.library.files():
            names = change.lower()
        else:
            word, names = "", ""
            edits.append(change)
        if word:
            said.setdefault(word, []).extend(n for n in names.split() or [""] if n != "and")
    choices = rules.history.live
    for word, values in said.items():
        choices = _chosen(choices, word, list(dict.fromkeys(values)))
    return choices, edits


def _chosen(choices: State, word: str, values: list[str]) -> State:
    if word == "offer":
        if "" in values or (len(values) > 1 and {"all", "none"} & {*values}):
            raise Refusal("After offer, name every other ruleset to offer; or say all, or none.")
        offered = None if values == ["all"] else () if values == ["none"] else tuple(values)
        return structs.replace(choices, offered=offered)
    if word == "ruleset":
        if len(values) > 1 or "" in values:
            raise Refusal("Name one ruleset to be the usual one, as in: ruleset v20")
        return structs.replace(choices, usual=values[0])
    if len(values) > 1 or values[0] not in _SWITCHED:
        raise Refusal("Say either reroll on or reroll off.")
    return structs.replace(choices, reroll=_SWITCHED[values[0]])


def _newly_offered(rules: Rules, choices: State) -> Iterator[str]:
    """Those that the history lacks, because nobody could roll them until now."""
    live, names = rules.history.live, [choices.usual] * (choices.usual != rules.usual)
    if choices.offered != live.offered:
        names += choices.offered or ()
    if choices.offered is None and live.offered is not None:
        for name in rules.library.files():
            with suppress(Refusal):
                names.append(rules.sound(name).name)
    yield from (name for name in names if name not in rules.loaded)


def _find(rules: Rules, name: str) -> Ruleset:
    if name not in (known := [*rules.loaded, *rules.library.files()]):
        raise Refusal(f"There is no ruleset called '{excerpt(name)}'.{suggestion(name, known)}")
    if name in rules.loaded or rules.library.is_ready(name):
        return rules.sound(name)
    # The admin has added its file, and not built its table.
    return Tables(rules, name).built()


def _report(job: Job, now: Rules, later: Rules, revision: Revision | None) -> Iterator[str]:
    """What staff are told of a proposal, besides what it changes."""
    old, new = now.loaded.get(now.usual), later.loaded.get(later.usual)
    if old and old.table and new and not new.table:
        yield f"{new.name} has no table, so SUCCESSES and offline rolls would stop."
    if now.usual != later.usual:
        yield f"Saved rolls and calls that name no ruleset would be read under {later.usual}."
    if revision:
        start = _find(now, revision.ruleset.name)
        for each in revision.reached:
            yield f"Goal met: {each.goal} gives {each.after} (was {each.before})."
        yield _checks(start, revision)
        yield from revision.notes
        if revision.ruleset.name != later.usual:
            old, new = start, revision.ruleset
    if old and new and old is not new:
        old = old.worded_like(new)
        if old.name == new.name or _difficulty_means(old) == _difficulty_means(new):
            yield from _side_effects(old, new)
        else:
            yield f"A roll means something else under {new.name}, so few can be compared."
            yield from (f"  {example}" for example in later.history.steps[-1].effects)
        yield from _real_rolls(job, old, new)


def _difficulty_means(ruleset: Ruleset) -> object:
    return ruleset.system.pool, ruleset.system.needs_successes, ruleset.system.difficulties()


def _checks(start: Ruleset, revision: Revision) -> str:
    if not (broken := [each.name for each in failures(revision.findings)]):
        return "It passes every check."
    if revision.ruleset.table:
        return f"It fails {listed(broken)}, which is waived, and passes the other checks."
    # Real dice are what they are, and many fail some checks from the start.
    if new := sorted({*broken} - {each.name for each in failures(check(start))}):
        return f"Unlike {start.name} as it is, it fails {listed(new)}. It can go live all the same."
    return f"It passes every check that {start.name} passes now."


def _side_effects(old: Ruleset, new: Ruleset) -> Iterator[str]:
    try:
        difference = compare(old, new)
    except Refusal as refusal:
        yield str(refusal)
        return
    usual = {each.definition.default_difficulty for each in (old, new)}
    if len(usual) > 1 and old.name == new.name:
        yield "Every roll that names no difficulty changes. Of those that name one:"
    yield excerpt(difference.headline(), 150)
    moved = [(word, shifts) for word, shifts in difference.categories.items() if shifts]
    for word, shifts in sorted(moved, key=lambda each: -abs(each[1][0].change))[:_RESULTS_SHOWN]:
        rolls = (
            f"{attempt_name(shift.attempt)} {percent(shift.before)} -> {percent(shift.after)}"
            for shift in difference.leading(shifts, 1)
        )
        yield f"  {word} moves most at {'; '.join(rolls)}"


def _real_rolls(job: Job, old: Ruleset, new: Ruleset) -> Iterator[str]:
    if not job.ledger or not Path(job.ledger).exists():
        return
    try:
        with database.reading(Path(job.ledger)) as ledger:
            yield replay(Chain(ledger, job.game), old.name, old, new).summary()
    except Refusal as refusal:
        yield str(refusal)

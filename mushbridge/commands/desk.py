"""What staff do to the rules, in the game and at the shell alike. Each verb returns its answer.

    propose -> a proposal waits -> adopt, by as many staff as `approvals` -> a step -> undo

An undo, a rebuild and a rollback are proposals too, which their maker adopts at once. So none of
them goes round the approvals. All of this is slow, and belongs on a thread of its own.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import count, excerpt, listed
from mushbridge.grammar.typed import clean_reason
from mushbridge.rulebook import steps
from mushbridge.rulebook.history import Author, History, Proposal, Step
from mushbridge.rulebook.live import Change, LiveRules
from mushbridge.rulebook.rules import Rules, on_offer
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.worker import Job, work_out

MOST_WAITING = 10
NOT_YET = "It is not live until the daemon is serving the game."

# How long one proposal waits for another to be worked out.
_TURN_SECONDS = 20
# Two staff who type undo this close together may well mean the same change.
_SAME_THOUGHT_SECONDS = 120
# A # in a quoted value does not start the reason.
_WHY = re.compile(r'((?:= ?"[^"]*"|[^#])*)#?(.*)', re.DOTALL)


@dataclass(frozen=True)
class Desk:
    """One staffer, about to change one game's rules. `command` is how they type these verbs.

    Unless the game `is_served`, it goes on with its own copy of the old table.
    """

    rules: LiveRules
    by: Author
    approvals: int
    command: str
    game: str
    ledger: str
    is_served: bool = True

    def propose(self, typed: str, ruleset: str = "") -> str:
        _require_room(self.rules.recorded().history)
        proposal = self._worked_out(typed, ruleset, self.by)
        with self.rules.changing() as change:
            _require_room(change.rules.history)
            number = _add(change, proposal)
        return self._report(number, proposal)

    def show(self, number: int) -> str:
        rules = self.rules.recorded()
        proposal = waiting(rules.history, number)
        if is_stale := proposal.based_on != rules.number:
            proposal = self._again(number, proposal)
        if proposal.shown_to is not None:
            with self.rules.changing() as change:
                stored = waiting(change.rules.history, number)
                proposal = proposal if stored.based_on < proposal.based_on else stored
                shown_to = tuple(dict.fromkeys((*(proposal.shown_to or ()), self.by.id)))
                _put(change, number, proposal := replace(proposal, shown_to=shown_to))
        again = f"The rules have changed since proposal {number} was made. It now comes to this.\n"
        return (again if is_stale else "") + self._report(number, proposal)

    def adopt(self, number: int) -> str:
        self.rules.recorded()
        with self.rules.changing() as change:
            proposal = waiting(change.rules.history, number)
            is_known = proposal.shown_to is None or self.by.id in proposal.shown_to
            if is_known and proposal.based_on == change.rules.number:
                return self._agree(change, number, proposal)
        return f"Nothing was adopted, since you have not seen it as it stands.\n{self.show(number)}"

    def drop(self, number: int) -> str:
        with self.rules.changing() as change:
            waiting(change.rules.history, number)
            _put(change, number, None)
        return f"Proposal {number} is withdrawn."

    def undo(self, number: int | None = None) -> str:
        """`number` is the change that is meant, if the staffer says."""
        rules = self.rules.recorded()
        proposal = steps.undo(rules, self.by)
        latest, standing = rules.history.steps[-1], proposal.step.undoes
        if number not in (None, standing):
            raise Refusal(f"Changes are undone from the latest back, and that is now {standing}.")
        is_recent = self.by.time - latest.by.time < _SAME_THOUGHT_SECONDS
        if number is None and latest.undoes and latest.by.id != self.by.id and is_recent:
            raise Refusal(
                f"{latest.by.name} has just undone change {latest.undoes}. To take back change "
                f"{standing} as well: {self.command} undo {standing}"
            )
        return self.submit(proposal)

    def submit(self, proposal: Proposal) -> str:
        """Adopt a proposal that has just been made, or one just like it that is waiting."""
        step = proposal.step
        with self.rules.changing() as change:
            if self.approvals == 1 or step.before == step.after:
                return self._take(change, proposal)
            for number, other in change.rules.history.proposals.items():
                is_same = (other.step.how, other.step.after) == (step.how, step.after)
                if is_same and other.based_on == proposal.based_on:
                    return self._agree(change, number, other)
            proposal = replace(proposal, report=step.effects)
            return self._agree(change, _add(change, proposal), proposal)

    def _agree(self, change: Change, number: int, proposal: Proposal) -> str:
        agreed = tuple({each.id: each for each in (*proposal.agreed, self.by)}.values())
        if len(agreed) < self.approvals:
            _put(change, number, proposal := replace(proposal, agreed=agreed))
            return _wrapped([f"Proposal {number} is not live yet. {self._next(number, proposal)}"])
        _put(change, number, None)
        step = proposal.step
        by = replace(step.by, who=listed(each.who for each in agreed), time=self.by.time)
        how = f"adopted as proposal {number}" if proposal.typed else step.how
        return self._take(change, replace(proposal, step=replace(step, how=how, by=by)), number)

    def _take(self, change: Change, proposal: Proposal, number: int = 0) -> str:
        change.take(proposal)
        if proposal.step.before == proposal.step.after:
            return "The rules were so already."
        which = f"Proposal {number}" if number else "The undo"
        said = f"{which} is live, as change {change.rules.number}."
        if not self.is_served:
            said = f"{which} is change {change.rules.number}. {NOT_YET}"
        return _wrapped([said, *_meaning(proposal.step, "  ")])

    def _worked_out(self, typed: str, ruleset: str, by: Author) -> Proposal:
        library = self.rules.now.library
        if not (library.rulesets and library.tables):
            raise Refusal("There is no folder here to keep a change in.")
        folders = (str(library.rulesets), str(library.tables))
        job = Job(
            typed, ruleset, by, self.game, self.ledger, *folders, library.usual, library.offered
        )
        if not self.rules.working.acquire(timeout=_TURN_SECONDS):
            raise Refusal("Another proposal is still being worked out. Try again in a minute.")
        try:
            return work_out(job)
        finally:
            self.rules.working.release()

    def _again(self, number: int, old: Proposal) -> Proposal:
        """A proposal, from the rules as they are now. Nobody has seen it yet, or agreed to it."""
        try:
            if not old.typed:
                raise Refusal("Type its command again, if you still want it.")
            return replace(self._worked_out(old.typed, old.ruleset, old.step.by), shown_to=())
        except Refusal as refusal:
            raise Refusal(
                f"Proposal {number} is out of date: the rules have changed since it was made. "
                f"{refusal}\nTo withdraw it: {self.command} drop {number}"
            ) from None

    def _report(self, number: int, proposal: Proposal) -> str:
        lines = [*proposal.step.changes, *proposal.report, self._next(number, proposal)]
        return _wrapped([title(number, proposal), *(f"  {line}" for line in lines)])

    def _next(self, number: int, proposal: Proposal) -> str:
        needed = max(self.approvals - len(proposal.agreed), 1)
        adopt = f"{self.command} adopt {number}".replace(" ", "\N{NO-BREAK SPACE}")
        if not proposal.agreed:
            return f"To put it live{f', {needed} staff must type' * (needed > 1)}: {adopt}"
        names = listed(each.name for each in proposal.agreed)
        return f"{names} agreed. {count(needed, 'other staffer')} must type: {adopt}"


def split_why(text: str) -> tuple[str, str]:
    """What was typed, and the reason that follows its #."""
    typed, why = _WHY.findall(text)[0]
    return clean_reason(typed), clean_reason(why)


def waiting(history: History, number: int) -> Proposal:
    if number in history.proposals:
        return history.proposals[number]
    is_gone = 0 < number <= history.proposed
    said = (
        f"Proposal {number} was adopted or withdrawn." if is_gone else "There is no such proposal."
    )
    others = f" Those that wait: {listed(history.proposals)}." if history.proposals else ""
    raise Refusal(said + others)


def _require_room(history: History) -> None:
    if len(history.proposals) >= MOST_WAITING:
        raise Refusal(f"{MOST_WAITING} proposals are waiting, which is the limit. Drop one first.")


def _add(change: Change, proposal: Proposal) -> int:
    change.note(proposed=(number := change.rules.history.proposed + 1))
    _put(change, number, proposal)
    return number


def _put(change: Change, number: int, proposal: Proposal | None) -> None:
    proposals = change.rules.history.proposals | {number: proposal}
    change.note(proposals={number: each for number, each in proposals.items() if each})


def _meaning(step: Step, indent: str) -> Iterator[str]:
    undoes = f"It takes back change {step.undoes}. " if step.undoes else ""
    # An earlier release noted only that a table changed.
    unsaid = "Nothing on offer changed." if step.after.usual else "Another table went live."
    yield f"{indent}{undoes}{' '.join(step.changes) or unsaid}"
    yield from (f"{indent}{line}" for line in step.effects)


def title(number: int, proposal: Proposal) -> str:
    step, by = proposal.step, proposal.step.by
    under = f"for {proposal.ruleset}, " if proposal.ruleset else ""
    untyped = f"undo change {step.undoes}" if step.undoes else f"a table {step.how.rstrip(',')}"
    asked = excerpt(proposal.typed, 120) or untyped
    return f"Proposal {number}, {under}by {by.name}: {asked}{f' # {by.note}' if by.note else ''}"


def those_waiting(rules: Rules) -> str:
    lines = [
        f"  {title(number, each)}"
        + (" (out of date)" if each.based_on != rules.number else "")
        + (f" ({listed(by.name for by in each.agreed)} agreed)" if each.agreed else "")
        for number, each in rules.history.proposals.items()
    ]
    return _wrapped(["Waiting:", *lines]) if lines else "No proposal is waiting."


def overview(rules: Rules, for_staff: bool, most: int | None = None) -> str:
    """The rules now, and the latest changes. Only staff are told who made them."""
    live = rules.history.live
    lines = [
        f"This game rolls {described(rules.rulesets[rules.usual])}.",
        f"Other rulesets on offer: {on_offer(live)}. Rerolls are {'on' if live.reroll else 'off'}.",
        "Changes, the latest last (times are UTC):" if rules.number else "Nothing has changed yet.",
    ]
    for number, step in list(enumerate(rules.history.steps, 1))[-most if most else 0 :]:
        why = f": {excerpt(step.by.note, 200)}" if step.by.note else ""
        lines.append(f"  {number}. {step.by.date}{f', {step.how}{step.by}' if for_staff else why}")
        lines += _meaning(step, "     ")
    if for_staff and rules.history.proposals:
        return f"{_wrapped(lines)}\n{those_waiting(rules)}"
    return _wrapped(lines)


def described(ruleset: Ruleset) -> str:
    if not (table := ruleset.table):
        return ruleset.name
    waived = f", waived: {listed(table.waived)}" if table.waived else ""
    return f"{ruleset.name}, table {table.digest[:12]}, pools 1 to {table.pools}{waived}"


def _wrapped(lines: Iterable[str]) -> str:
    """For a screen of 78 columns. A command that is to be typed is kept on one line."""
    filled = (
        textwrap.fill(
            line,
            78,
            subsequent_indent=" " * (len(line) - len(line.lstrip()) + 2),
            break_on_hyphens=False,
        )
        for line in lines
    )
    return "\n".join(filled).replace("\N{NO-BREAK SPACE}", " ")

"""The workbench's form as changes that staff could type in the game, and what those come to."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from mushbridge.basics.errors import Refusal
from mushbridge.design.goals import Goal
from mushbridge.design.revision import BadChanges, Revision, Unsound, as_rolled, revise
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.dice.systems.nth_die import Zodiac
from mushbridge.rulebook.checks import FAIRNESS
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import parameters
from mushbridge.web.parameters import GOAL_PARTS, MOST_GOALS, PARAMETERS
from mushbridge.web.query import Mistake, Query


@dataclass
class Proposal:
    """`changes` has what each control asks for, and `faults` what is wrong with that.

    A control goes by its parameter's name; or, if several share a name, by `name=value`. There is a
    `revision` unless there is `trouble`. It is `unsound` if it needs a waiver that it lacks.
    """

    live: Ruleset
    changes: dict[str, str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    trouble: str = ""
    revision: Revision | None = None
    unsound: bool = False

    @property
    def boxes(self) -> dict[str, str]:
        """What the form shows for the live rules."""
        return parameters.boxes(as_rolled(self.live).definition)

    def accepted(self) -> Revision:
        if not self.revision:
            raise Refusal(self.trouble)
        return self.revision


# The forms and the report both need it, and fitting is too slow to do twice.
_read: WeakKeyDictionary[Query, Proposal] = WeakKeyDictionary()


def adjustable(ruleset: Ruleset) -> bool:
    return isinstance(ruleset.definition.parameters, Newdice | Zodiac)


def read(query: Query, live: Ruleset) -> Proposal:
    if query not in _read:
        proposal = Proposal(live)
        _take_goals(query, proposal)
        _take_boxes(query, proposal)
        for name in query.several("waive", len(FAIRNESS)):
            proposal.changes[f"waive={name}"] = f"waive {name}"
        _work_out(query, proposal)
        _read[query] = proposal
    return _read[query]


def _take_goals(query: Query, proposal: Proposal) -> None:
    goals = {f"goal={text}": text for text in query.several("goal", MOST_GOALS)}
    for row in range(1, MOST_GOALS + 1):
        result, pool, at, relation, number = (query.text(f"{part}_{row}") for part in GOAL_PARTS)
        if result and number:
            roll = (f" {pool or ''}@{at}" if at else f" {pool or ''}").rstrip()
            goals[f"number_{row}"] = f"{result}{roll} {relation or '='} {number}"
        elif result or number:
            lacking = "number" if result else "result"
            proposal.unused.append(f"Goal {row} has no {lacking}, so it is left out.")
    if goals and not proposal.live.table:
        raise Refusal(f"{proposal.live.name} has no table, so it takes no goals.")
    if len(goals) > MOST_GOALS:
        raise Mistake("goal", f"There are {len(goals)}, and the limit here is {MOST_GOALS}.")
    for control, text in goals.items():
        # Only a goal may stand here. A repair, for one, is more work than a visitor may ask for.
        try:
            goal = Goal.read(text, proposal.live)
            # The plain spelling has no sign that a game might lack, but it rounds a fraction.
            proposal.changes[control] = text if "/" in text else str(goal)
        except Refusal as fault:
            proposal.faults[control] = str(fault)


def _take_boxes(query: Query, proposal: Proposal) -> None:
    live = proposal.boxes
    for name in PARAMETERS:
        typed = query.text(name) or ("" if name in query.blanks and name in live else None)
        if typed is not None and name not in live:
            raise Refusal(f"{proposal.live.name} has no parameter {name}.")
        # A box that was left alone keeps the exact value that it shows rounded.
        if typed is not None and typed != live[name]:
            proposal.changes[name] = f"{parameters.key(name, proposal.live)} = {typed}"


def _work_out(query: Query, proposal: Proposal) -> None:
    changes, faults = proposal.changes, proposal.faults
    if not faults:
        try:
            proposal.revision = revise(proposal.live, [*changes.values()], query.source.ruleset)
        except Unsound as unsound:
            proposal.revision, proposal.unsound = unsound.revision, True
        except BadChanges as bad:
            faults |= {
                name: bad.causes[text] for name, text in changes.items() if text in bad.causes
            }
            proposal.trouble = bad.shared
        except Refusal as refusal:
            proposal.trouble = str(refusal)
    live = proposal.boxes
    proposal.trouble = proposal.trouble or "\n".join(
        f"{parameters.label(name)}: {fault}" + (f" It was {live[name]}." if name in live else "")
        for name, fault in faults.items()
    )

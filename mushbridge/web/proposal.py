"""What the workbench's address asks for: new parameters, typed or fitted to goals."""

from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from mushbridge.basics.errors import Refusal
from mushbridge.design.fit import Unmet, fit, pools_to_build
from mushbridge.design.goals import Goal, Reached
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.dice.systems.nth_die import Zodiac
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import Table
from mushbridge.web import parameters
from mushbridge.web.parameters import COUNTS, PARAMETERS, label, reworded
from mushbridge.web.query import Query

MOST_GOALS = 6

_TABLE_BUDGET = 12 * ONE_QUERY
_FIT_BUDGET = 16 * ONE_QUERY
_TOO_BIG = (
    "That table would take too long to check here. Use chances with fewer digits, or fewer bonus "
    "and bad dice."
)
_TOO_LONG = (
    "No table was found for those goals in the time that this site allows. They may conflict. Try "
    "fewer, or run mushbridge tables fit at the shell."
)


@dataclass
class Proposal:
    """`live` is what players roll, and `base` the parameters behind that.

    `faults` says what is wrong under each box, or each goal as it was typed. Any fault also puts
    a line in `troubles`, and then `definition` is only the base.
    """

    live: Ruleset
    base: Definition
    definition: Definition
    reached: list[Reached] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    troubles: list[str] = field(default_factory=list)

    def changed(self) -> dict[str, tuple[str, str]]:
        """The old and new setting of each parameter that differs."""
        old, new = parameters.settings(self.base), parameters.settings(self.definition)
        return {name: (old[name], new[name]) for name in old if old[name] != new[name]}

    def accepted(self) -> Definition:
        if self.troubles:
            raise Refusal("\n".join(self.troubles))
        return self.definition


# The forms and the report both need it, and fitting is too slow to do twice.
_read: WeakKeyDictionary[Query, Proposal] = WeakKeyDictionary()


def adjustable(ruleset: Ruleset) -> bool:
    return isinstance(ruleset.definition.parameters, Newdice | Zodiac)


def read(query: Query, live: Ruleset) -> Proposal:
    if query not in _read:
        # After a rollback, or before a build, the file is not what players are rolling.
        built = live.table.parameters if live.table else None
        base = replace(live.definition, parameters=built) if built else live.definition
        proposal = Proposal(live, base, base)
        _take_parameters(query, proposal)
        _take_goals(query, proposal)
        _read[query] = proposal
    return _read[query]


def _take_parameters(query: Query, proposal: Proposal) -> None:
    now, changed = parameters.settings(proposal.base), {}
    for name in PARAMETERS:
        typed = query.text(name) or ("" if name in query.blanks and name in now else None)
        if typed is not None and name not in now:
            raise Refusal(f"{proposal.live.name} has no parameter {name}.")
        # A box that was left alone keeps the exact value that it shows rounded.
        if typed is None or typed == (was := parameters.shown(name, now[name])):
            continue
        try:
            changed[name] = parameters.read(name, typed, proposal.base)
        except Refusal as fault:
            proposal.faults[name] = str(fault)
            proposal.troubles.append(f"{label(name)}: {fault} It was {was}.")
    dice, spare = (int((now | changed).get(name, 0)) for name in ("dice", "a"))
    if "a" in now and dice <= 2 * spare and not proposal.faults.keys() & {"dice", "a"}:
        too_few = f"Leaving out {spare} at each end takes at least {2 * spare + 1} dice."
        proposal.faults |= {"dice": too_few, "a": too_few}
        proposal.troubles.append(f"Dice: {too_few}")
    if not proposal.troubles:
        proposal.definition = _revised(proposal.base, changed)


def _take_goals(query: Query, proposal: Proposal) -> None:
    live, goals = proposal.live, {}
    if (typed := query.several("goal", MOST_GOALS)) and not live.table:
        raise Refusal(f"{live.name} has no table, so it takes no goals.")
    for text in typed:
        try:
            goals[text] = Goal.read(text, live)
        except Refusal as fault:
            proposal.faults[text] = "This cannot be read."
            proposal.troubles.append(str(fault))
    if proposal.troubles or not goals:
        return
    formula = proposal.definition.parameters
    assert isinstance(formula, Newdice)
    try:
        found = fit(live, list(goals.values()), formula, Budget(_FIT_BUDGET, _TOO_LONG))
    except Refusal as refusal:
        blamed = refusal.goals if isinstance(refusal, Unmet) else ()
        proposal.faults |= {text: "This was not met." for text in goals if goals[text] in blamed}
        proposal.troubles.append(reworded(str(refusal), proposal.base))
    else:
        proposal.definition, proposal.reached = found.ruleset.definition, found.reached


def _revised(was: Definition, changed: dict[str, str]) -> Definition:
    data = was.as_data()
    values: dict[str, Any] = data["parameters"]
    for name, value in changed.items():
        if name in COUNTS:
            values[name] = int(value)
        else:
            kind, _, difficulty = name.partition("_")
            values[kind] = list(values[kind])
            values[kind][int(difficulty) - 1] = value
    if not isinstance(was.parameters, Zodiac):
        return Definition.read(data)
    # Zodiac's skills follow from its dice, so a top skill that staff did not set must move too.
    del data["limits"]["min"], data["limits"]["max"]
    new = Definition.read(data)
    top = new.sizes[-1] if was.sizes[-1] == was.parameters.sizes()[-1] else was.sizes[-1]
    kept = range(max(was.sizes[0], new.sizes[0]), min(top, new.sizes[-1]) + 1)
    return replace(new, sizes=kept or new.sizes)


def build(proposal: Proposal) -> Ruleset:
    definition, live = proposal.accepted(), proposal.live
    if not isinstance(formula := definition.parameters, Newdice):
        return Ruleset("proposed", definition)
    pools = pools_to_build(live)
    formula.pay_for_table(pools, Budget(_TABLE_BUDGET, _TOO_BIG))
    return Ruleset("proposed", definition, Table.build(formula, pools))

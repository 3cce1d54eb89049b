"""Costs that staff have declared, as with `&COST.WP #14=_WILLPOWER`.

Each request names the game's costs, so the daemon knows which rolls have any. Which attribute a
cost comes from is the game's business alone: see SPEND in conf/softcode/costs.mush.
"""

import re
from collections.abc import Collection

from mushbridge.basics.errors import Forbidden
from mushbridge.basics.words import excerpt
from mushbridge.grammar.listing import key, shown
from mushbridge.grammar.modifiers import EVERY
from mushbridge.grammar.orders import Side
from mushbridge.grammar.typed import ALIASES, AUDIENCES, COUNTED, WITHOUT
from mushbridge.protocol import layouts
from mushbridge.protocol.hooks import COST

# What BEFORE is told after a roll's switches, for these kinds of roll. Each can have a cost too.
KINDS_OF_ROLL = ("reroll", "ask", "init", "team", "for", "call")
# What is wrong with a cost, by the clerk's word for it.
_FAULTS = {
    "open": "names {}, which players can set for themselves",
    "unset": "names {}, which is not set on this character",
    "text": "names {}, which does not hold a number on this character",
    "failed": "could not change {}",
}


def switch_of(declaration: str) -> str:
    name = declaration.removeprefix(COST).lower()
    return ALIASES.get(name, re.sub(r"^([89])-?again$", r"\1", name))


def by_switch(names: Collection[str]) -> dict[str, str]:
    """Each switch's cost. One that is declared under two of its spellings is paid only once."""
    return {switch_of(name): name for name in sorted(names) if name.startswith(COST)}


def of(hooks: Collection[str], switches: Collection[str], side: Side) -> list[str]:
    """The costs that one side of a roll must pay, by the names that follow COST."""
    # A modifier can be left off under many spellings, so what counts is that it was.
    own = (s for s in switches if s in side.attempt.options or not WITHOUT.fullmatch(s))
    used = {switch.partition("=")[0] for switch in own}
    for term in side.terms:
        if term.left_off and term.stat:
            used |= {f"no{key(term.stat).replace(' ', '')}", f"no{EVERY}"}
    due = {switch: cost for switch, cost in by_switch(hooks).items() if switch in used}
    for switch in due:
        changes_dice = switch not in (*AUDIENCES, *COUNTED, *KINDS_OF_ROLL)
        if changes_dice and used & {"repeat", "extended"}:
            raise Forbidden(
                f"/{switch} costs a point, so it is for one roll at a time. Nothing was rolled."
            )
    return [cost.removeprefix(COST) for cost in sorted(due.values())]


def unpaid(said: str, for_them: bool) -> Forbidden:
    """Why the game did not take a cost. Only having no points left is the player's own doing."""
    fields = dict.fromkeys(layouts.UNPAID.fields, "") | layouts.UNPAID.read(said.split(maxsplit=2))
    attribute = excerpt(fields["attribute"])
    if fields["why"] == "none":
        points = shown(re.split(r"[.`]", attribute)[-1])
        payer = "They" if for_them else "You"
        return Forbidden(f"{payer} have no {points} left. Nothing was rolled.")
    fault = _FAULTS.get(fields["why"], _FAULTS["failed"]).format(attribute)
    return Forbidden(f"The game's {COST}{fields['cost']} {fault}. Nothing was rolled; tell staff.")

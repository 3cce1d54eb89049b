"""Reading a roll from one of the site's boxes, with advice that works on a page."""

import re
from collections.abc import Sequence

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt, listed
from mushbridge.commands.analysis import order_from
from mushbridge.grammar.orders import Order
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web.query import Mistake, Query, address
from mushbridge.web.report import Hyperlink

MOST_OVERLAID = 6

# What stands between two rolls in one box. A + typed into an address also arrives as a space.
_GAP = re.compile(r"(?i)(?<=[\d%!f)])(?: ?[,;] ?| and | or | )(?=\d|d[\d%f])")
# The grammar advises players in a game, which has a command, repeated rolls and stats.
_ON_A_PAGE = {
    r"straight after the command(, before the roll)?": "first in the box",
    r"everything after the command": "everything in the box",
    r"To roll several times, use /repeat=3\.": "Odds are for one roll at a time.",
    r"\(dex\+1\)": "(5+1)",
    r"numbers and stats": "numbers",
    r"a number, a stat or dice": "a number or dice",
    r" For a stat, put it in brackets or type more\.": "",
}


def order(query: Query, typed: str, ruleset: Ruleset) -> Order:
    """The roll that was typed, or a refusal in the page's terms."""
    try:
        return order_from(typed, ruleset, query.shelf)
    except Refusal as refusal:
        fault = str(refusal)
    if offers := _readings(query, typed, ruleset):
        fault = (
            f"'{excerpt(typed)}' looks like more than one roll, and each box takes one. Put the "
            "next under “Compare with”, or join them with + to add them up."
        )
    for in_game, on_a_page in _ON_A_PAGE.items():
        fault = re.sub(in_game, on_a_page, fault)
    raise Mistake("roll", fault, typed, offers)


def _readings(query: Query, typed: str, ruleset: Ruleset) -> list[Hyperlink]:
    """Links to the parts of the text compared, and added up, where those can be rolled."""
    parts = _GAP.split(" ".join(typed.split()))
    if len(parts) < 2:
        return []
    readings = {f"Show {'+'.join(parts)}": ["+".join(parts)]}
    if 1 < len(set(parts)) <= MOST_OVERLAID // max(len(query.every("ruleset")), 1):
        readings = {f"Compare {listed(parts)}": parts} | readings
    ticked = [("ruleset", name) for name in query.every("ruleset")]
    return [
        Hyperlink(words, address("odds", [*(("roll", roll) for roll in rolls), *ticked]))
        for words, rolls in readings.items()
        if _can_roll(query, rolls, ruleset)
    ]


def _can_roll(query: Query, rolls: Sequence[str], ruleset: Ruleset) -> bool:
    try:
        for roll in rolls:
            order_from(roll, ruleset, query.shelf)
    except Refusal:
        return False
    return True

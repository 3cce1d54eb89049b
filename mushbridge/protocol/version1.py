"""Wire version 1, which games still speak until install is run on them again.

Everything that the daemon knows of it is here. Its lines are turned into today's as they come
in, and what it cannot do is given as `Abilities`. The bot's lines need no adapting: version 1
passes over the fields that it does not know, and never asks for a reply that needs them.
"""

import sys
from typing import Any

from mushbridge.protocol.messages import Abilities

ABILITIES = Abilities(("mushbridge 1 ",), keeps_pace=False, puts_off_sheets=False, outdated=True)

# What goes without saying in each kind of line.
_IMPLIED: dict[str, dict[str, Any]] = {
    "roll": {"sees_rooms": False, "is_current": False},
    # It acknowledges a batch only if it got through every item.
    "ack": {"done": sys.maxsize, "abilities": ABILITIES},
}


def translate(header: str) -> tuple[list[str], dict[str, Any]]:
    """A header's words as today's has them after its tag, and the fields that they imply."""
    kind, *words = header.split()
    if kind == "people":
        # Its answer to a look-up never says which question it answers, even if it holds a sheet.
        ticket, *players = words
        return ["found", ticket, "0", *players], {}
    return [kind, *words], _IMPLIED.get(kind, {})

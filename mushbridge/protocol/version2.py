"""Wire version 2, which games still speak until install is run on them again.

It differs from today's only in lacking some fields, so its lines are read as they are.
"""

from typing import Any

from mushbridge.protocol.messages import Abilities

# What goes without saying in each kind of line.
_IMPLIED: dict[str, dict[str, Any]] = {
    "roll": {"is_current": False},
    "ack": {"abilities": Abilities(outdated=True)},
}


def translate(header: str) -> tuple[list[str], dict[str, Any]]:
    """A header's words after its tag, and the fields that they imply."""
    _, kind, *words = header.split()
    return [kind, *words], _IMPLIED.get(kind, {})

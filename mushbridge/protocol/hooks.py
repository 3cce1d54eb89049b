"""The game's hooks, which are softcode that the dice run; and its declarations, which stand in for
hooks with plain words. Both are kept on the bridge object.

These are the one table of each. A request's header, doctor's trials and `+roll/setup` are made from
them, and docs/reference/softcode.md shows the hooks.
"""

import re
from enum import StrEnum
from typing import Self

# What a server leaves in a hook's text where a function is mistyped, over a limit or not allowed.
SERVER_ERROR = re.compile("#-1 (FUNCTION|PERMISSION DENIED|NO PERMISSION)")


class Hook(StrEnum):
    """A hook's name, with when it runs, what it is given, and what its failure means."""

    runs: str
    given: str
    failure: str

    def __new__(cls, name: str, runs: str = "", given: str = "", failure: str = "") -> Self:
        hook = str.__new__(cls, name)
        hook._value_, hook.runs, hook.given, hook.failure = name, runs, given, failure
        return hook

    SHEET = "SHEET", "When a roll needs a sheet", "The player", "Nothing is rolled"
    MODIFIER = "MODIFIER", "Whenever `SHEET` does", "The player", "Nothing is rolled"
    STAT = "STAT", "For a stat not on the sheet", "The player and the stat", "Nothing is rolled"
    GM = "GM", "When a player acts as a GM", "The player", "Nothing is rolled"
    OK = "OK", "Before a roll to `NAME`", "What followed it, and the player", "Nothing is rolled"
    BEFORE = "BEFORE", "Just before the draw", "The player and their pool", "Nothing is rolled"
    REFUND = "REFUND", "If that roll is not drawn", "What `BEFORE` was", "The payer is told"
    FORMAT = "FORMAT", "As a result is shown", "The roll", "The usual line is shown, with a notice"
    TO = "TO", "After a roll to `NAME`", "What followed it, and the roll", "The roller is told"
    AFTER = "AFTER", "After a roll that the room sees", "The roll", "Nobody is told"
    CALLERS = "CALLERS", "When code uses `CALL`", "The calling object", "The call is refused"

    def attribute(self, destination: str = "NAME") -> str:
        """Where the game keeps it. There is a TO and an OK for each destination, such as JOB."""
        if self is Hook.TO:
            return f"TO.{destination.upper()}"
        return f"TO.{destination.upper()}.OK" if self is Hook.OK else self.value

    @classmethod
    def kept_as(cls, attribute: str) -> "Hook | None":
        """The hook that the game keeps under this name, if any."""
        destination = attribute.removeprefix("TO.").partition(".")[0]
        return next((hook for hook in cls if hook.attribute(destination) == attribute), None)

    @property
    def has_effects(self) -> bool:
        """Whether it is there to change something in the game, so that doctor must not run it."""
        return self in (Hook.BEFORE, Hook.REFUND, Hook.TO, Hook.AFTER)


# The daemon must know whether the game has set these, so each request has a digit for each.
ANNOUNCED = (Hook.AFTER, Hook.STAT, Hook.BEFORE, Hook.FORMAT, Hook.GM)

# Followed by a switch, as in COST.WP.
COST = "COST."
# Each declaration: what it is for, the hook that wins over it, and an example of its words.
DECLARATIONS = {
    "USE.STATS": ("Stats", "SHEET", "_ATTR.* _SKILL.*"),
    "USE.UNSET": ("Stats that start at 0", "SHEET", "Brawl, Occult"),
    "USE.SPECIALTIES": ("Specialties", "SHEET", "_SPECIALTIES /spec"),
    "USE.WOUNDS": ("Wounds", "MODIFIER", "_WOUNDS except Stamina"),
    f"{COST}WP": ("A cost", "BEFORE", "_WILLPOWER"),
    "USE.GMS": ("GMs", "GM", "Gail, Bob"),
    "USE.JOBS": ("Jobs", "TO.JOB", "DBREF OF THE JOB GLOBAL OBJECT"),
    "USE.CHANNELS": ("Channels", "TO.CHAN", "on"),
    "USE.PREFIX": ("A prefix", "", "red [Dice]"),
    "USE.HEADER": ("A header", "", "blue = Dice"),
    "USE.FOOTER": ("A footer", "", "blue ="),
}

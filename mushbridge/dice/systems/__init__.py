"""The rule systems, by the name that a ruleset file gives under `system`."""

from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import System
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.dice.systems.nth_die import NthHighest, Zodiac
from mushbridge.dice.systems.totals import RollOver, RollUnder

# A file can name one of these and give no parameters. It then has those of the ruleset that ships
# under that name. Recorded rolls do so too, so those rules may gain a switch but never change.
SHIPPED_AS_DATA = ("storyteller", "dice-over-diff", "v20", "cofd")

SYSTEMS: dict[str, type[System] | type[Newdice]] = {
    "newdice": Newdice,
    **dict.fromkeys(SHIPPED_AS_DATA, Custom),
    "zodiac": Zodiac,
    "nth-highest": NthHighest,
    "roll-over": RollOver,
    "roll-under": RollUnder,
    "custom": Custom,
}

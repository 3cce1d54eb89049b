"""The rule systems, by the name that a ruleset file gives under `system`."""

from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import System
from mushbridge.dice.systems.cofd import Cofd
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.dice.systems.nth_die import NthHighest, Zodiac
from mushbridge.dice.systems.storyteller import V20, DiceOverDiff, Storyteller
from mushbridge.dice.systems.totals import RollOver, RollUnder

SYSTEMS: dict[str, type[System] | type[Newdice]] = {
    "newdice": Newdice,
    "storyteller": Storyteller,
    "dice-over-diff": DiceOverDiff,
    "v20": V20,
    "cofd": Cofd,
    "zodiac": Zodiac,
    "nth-highest": NthHighest,
    "roll-over": RollOver,
    "roll-under": RollUnder,
    "custom": Custom,
}

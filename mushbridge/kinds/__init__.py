"""The kinds of roll: how each is drawn, judged and worded.

`+roll 6 vs Guard/4` makes a roll of the kind OPPOSED. Its class, in opposed.py, draws a throw for
each side, judges who won, and words the line:

    Ann rolls 6 dice vs Guard (NPC) with 4 dice at difficulty 6: Ann 3 successes, SUCCESS
    (d1000 301); Guard (NPC) 1 success, SUCCESS (d1000 655). Ann wins by 2 (roll 7)

To add a kind, write a subclass of `Kind` in a module of its own, register it below, and have a
command pass its name to `make_roll`. Nothing else looks at which kind a roll is. mypy refuses a
class that lacks a piece, and a name that was not registered.
"""

from mushbridge.kinds.extended import ExtendedRoll
from mushbridge.kinds.group import GroupRoll
from mushbridge.kinds.initiative import InitiativeRoll
from mushbridge.kinds.kind import register
from mushbridge.kinds.opposed import OpposedRoll
from mushbridge.kinds.repeated import RepeatedRoll
from mushbridge.kinds.single import SingleRoll
from mushbridge.kinds.team import TeamRoll

SINGLE = register("single", SingleRoll)
REPEATED = register("repeated", RepeatedRoll)
EXTENDED = register("extended", ExtendedRoll)
OPPOSED = register("opposed", OpposedRoll)
GROUP = register("group", GroupRoll)
INITIATIVE = register("initiative", InitiativeRoll)
TEAM = register("team", TeamRoll)

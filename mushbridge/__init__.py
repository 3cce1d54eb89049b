"""A dice service for MUSH games.

The names exported here are the whole Python API; docs/reference/programs.md has them. Every module
below this one is internal, and may change in any release.
"""

from mushbridge._api import Odds, Rolled, Ruleset, load_ruleset, odds, roll
from mushbridge.basics.errors import Refusal

__all__ = ["Odds", "Refusal", "Rolled", "Ruleset", "load_ruleset", "odds", "roll"]

"""How much one roll may draw, work out and store, whatever its kind.

A roll is sized up from what was asked for, before anything is paid or drawn. So a refusal says
nothing about how the dice would have fallen, and is the same on every machine. Dice that roll
again are counted at their average, since their worst case would rule out rolls that games do make.

Recorded rolls are never sized up, so these limits can change and every old roll still verifies.
"""

from collections.abc import Iterable

import msgspec

from mushbridge.basics.errors import Refusal
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.grammar.orders import Side
from mushbridge.rulebook.ruleset import Ruleset

MOST_THROWN = 2000
MOST_KB = 24
# About what a record takes for one face, and for a throw's roller, score and category.
_FACE_BYTES, _THROW_BYTES = 4, 150
_SPLIT_IT = "Roll fewer at a time."


def check_size(ruleset: Ruleset, sides: Iterable[Side], most: int = 1) -> None:
    """Refuse too large a roll. Each side makes up to `most` throws."""
    too_slow = f"That is more than the {ruleset.name} ruleset's formulas can work out in one roll."
    budget = Budget(ONE_QUERY, f"{too_slow} {_SPLIT_IT}")
    dice, stored = 0.0, 0
    for side in sides:
        attempt, system = side.attempt, ruleset.system_for(side.attempt)
        throws = 2 * most if system.is_twice(attempt) else most
        budget.spend(system.effort(throws))
        dice += throws * system.mean_dice(attempt)
        stored += _bytes(side.terms) + most * (_THROW_BYTES + _bytes(attempt))
        # Tags are stored with each throw, and again in the line.
        stored += (throws + most) * _bytes(list(system.tags))
    if round(dice) > MOST_THROWN:
        raise Refusal(
            f"That would throw about {dice:,.0f} dice in all, counting any that are rolled again; "
            f"the limit is {MOST_THROWN:,}. {_SPLIT_IT}"
        )
    if (kb := (stored + _FACE_BYTES * dice) / 1000) > MOST_KB:
        raise Refusal(
            f"That would take about {kb:,.1f} KB to record; the limit is {MOST_KB} KB. "
            "Roll fewer at a time, or use a shorter sum."
        )


def _bytes(part: object) -> int:
    return len(msgspec.json.encode(part))

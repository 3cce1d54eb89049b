"""Every way that one attempt can fill a system's counters, before any rule is applied."""

from typing import NamedTuple

from mushbridge.basics.recorded import Attempt
from mushbridge.dice.custom import counting
from mushbridge.dice.custom.throwing import Hand
from mushbridge.dice.custom.workings import Inputs, Workings, only
from mushbridge.dice.distribution import Budget, remembered


class Outcomes(NamedTuple):
    """How many dice there are, and what `counting.outcomes` gives for them."""

    dice: int
    columns: list[list[int]]
    weights: list[int]


def outcomes_of(workings: Workings, inputs: Inputs, attempt: Attempt, budget: Budget) -> Outcomes:
    budget.spend(workings.faces_effort + workings.throw_effort)
    if attempt.earlier:
        return _after(Hand(workings, inputs, attempt.earlier), attempt.again, inputs, budget)
    return _every_outcome(budget, workings, only(workings.names_in_dice, inputs))


@remembered
def _every_outcome(
    budget: Budget, workings: Workings, in_dice: tuple[tuple[str, int], ...]
) -> Outcomes:
    """The same dice are often judged against many skills or targets."""
    inputs = dict(in_dice)
    picked = workings.picked_up(inputs, budget)
    ways = counting.outcomes(picked, budget, workings.tested, workings.dropped(inputs))
    return Outcomes(sum(dice.number for dice in picked), *ways)


def _after(hand: Hand, again: int, inputs: Inputs, budget: Budget) -> Outcomes:
    """What can follow from the dice in this hand, when some are rolled again."""
    # The other side of a contest may have rolled its dice again already.
    more = hand.reroll(again) if hand.unused else []
    dice = [counting.Dice(1, {hand.totals(more): 1})]
    chosen = [] if more else [each.group for each in hand.may_reroll()[:again]]
    for place in set(chosen):
        _, later = hand.workings.groups[place].first_and_later(inputs)
        dice.append(counting.Dice(chosen.count(place), counting.one_die(later, later, budget)))
    return Outcomes(len(hand.dice), *counting.outcomes(dice, budget))

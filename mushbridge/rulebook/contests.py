"""How a ruleset sets two rolls against each other, and the odds of that.

Some rules ask how the contest went, as V5's bestial failure does. Each side is first rolled alone.
It is then judged again from the same faces, with the other's standing as its `rival`.
"""

import operator
from collections import Counter
from fractions import Fraction

from msgspec import structs

from mushbridge.basics.recorded import Attempt, Result, Throw
from mushbridge.dice.custom.throwing import no_die
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.dice.system import EQUAL_RIVAL, STRONGEST_RIVAL, WEAKEST_RIVAL
from mushbridge.rulebook.ruleset import Ruleset

_CONTESTS = {WEAKEST_RIVAL: operator.gt, EQUAL_RIVAL: operator.eq, STRONGEST_RIVAL: operator.lt}


def standing(ruleset: Ruleset, attempt: Attempt, score: int) -> int | None:
    """A score as it stands in an opposed roll, where the higher wins. None loses to any."""
    if ruleset.system_for(attempt).fumbled(attempt, score):
        return None
    return ruleset.standing(attempt, ruleset.counted(attempt, score))


def chances(
    ruleset: Ruleset,
    ours: tuple[Attempt, Distribution],
    theirs: tuple[Attempt, Distribution],
    budget: Budget,
) -> tuple[Fraction, Fraction, Fraction]:
    """The chances of a win, a tie and a loss."""
    every = (standing(ruleset, a, s) for a, odds in (ours, theirs) for s, _ in odds.items())
    below_all = min((each for each in every if each is not None), default=0) - 1

    def standings(attempt: Attempt, odds: Distribution) -> Distribution:
        ways, verdicts = Counter[int](), ruleset.verdicts(attempt)
        for result, weight in odds.results():
            stands = standing(ruleset, attempt, result.score)
            is_last = stands is None or verdicts.cannot_win(result)
            ways[below_all if is_last else stands or 0] += weight
        return Distribution.of(ways)

    we, they = standings(*ours), standings(*theirs)
    budget.spend(2 * len(we.weights), we.total.bit_length(), they.total.bit_length())
    return we.against(they)


def odds_facing(
    ruleset: Ruleset, attempt: Attempt, theirs: tuple[Attempt, Distribution], budget: Budget
) -> Distribution:
    """The odds of one side of a contest, for rules that ask how the contest went."""
    rivals = theirs[1].map(lambda score: standing(ruleset, theirs[0], score) or 0)
    ways = Counter[Result]()
    # The dice are judged as a win, as a tie and as a loss. Each is then weighed by its chance.
    for rival, went in _CONTESTS.items():
        odds = ruleset.odds(structs.replace(attempt, rival=rival), budget)
        budget.spend(len(odds.by_result) * len(rivals.weights) // 4)
        for result, weight in odds.results():
            ours = standing(ruleset, attempt, result.score) or 0
            ways[result] += weight * sum(n for s, n in rivals.items() if went(ours, s))
    return Distribution.of_results(+ways)


def facing(ruleset: Ruleset, throw: Throw, rival: Throw) -> Throw:
    """One side of a contest, judged again if the rules ask how the contest went."""
    system = ruleset.system_for(throw.attempt)
    if not system.knows_contests:
        return throw
    to_beat = standing(ruleset, rival.attempt, rival.result.score)
    attempt, kept = structs.replace(throw.attempt, rival=to_beat), throw.result
    in_turn = [kept.other, kept] if kept.second else [kept, kept.other]
    first, *second = (
        system.roll(structs.replace(attempt, earlier=result.faces), no_die)
        for result in filter(None, in_turn)
    )
    result = ruleset.better_of(attempt, first, *second) if second else first
    return ruleset.throw(throw.player, throw.name, attempt, result)

"""Throwing a roll twice and keeping one, for /adv and /dis."""

from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from mushbridge.basics.recorded import Result
from mushbridge.dice.budget import Budget
from mushbridge.dice.distribution import Distribution

# Of two results, the one for which this is greater is kept; or if it is the same, the first.
Preference = Callable[[Result], tuple[int, ...]]


def kept(first: Result, second: Result, preference: Preference) -> Result:
    if preference(second) > preference(first):
        return replace(second, other=first, second=True)
    return replace(first, other=second)


def odds(once: Distribution, preference: Preference, budget: Budget) -> Distribution:
    """A result is kept if it comes first and is not beaten, or comes second and beats the first."""
    bits = once.total.bit_length()
    budget.spend(30 * max(len(once.weights), len(once.by_result)), bits, bits)
    ranked = sorted(((preference(r), r, ways) for r, ways in once.results()), key=lambda e: e[0])
    beaten, ways = 0, {}
    for _, alike in groupby(ranked, key=lambda each: each[0]):
        weights = {result: weight for _, result, weight in alike}
        equal = sum(weights.values())
        ways.update({result: weight * (2 * beaten + equal) for result, weight in weights.items()})
        beaten += equal
    return Distribution.of_results(ways)

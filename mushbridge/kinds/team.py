"""`+roll/team Bob, Carol=dex+crafts@7`: a leader's roll, with what the helpers' throws add to it.

The ruleset's `team` says whether the helpers add dice or successes, and what a botch does. Each
round is recorded with the leader's throw first, though that is drawn last, once its pool is known.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from msgspec.structs import replace

from mushbridge.basics.recorded import (
    Attempt,
    Outcome,
    Result,
    Stop,
    Term,
    Text,
    Throw,
    join,
    total,
)
from mushbridge.basics.words import count
from mushbridge.dice.distribution import Budget, Distribution
from mushbridge.kinds import wording
from mushbridge.kinds.extended import ending, how_long, why_stop
from mushbridge.kinds.group import GroupRoll
from mushbridge.kinds.kind import Thrower
from mushbridge.rulebook.ruleset import Ruleset

# Help takes no pool past this, which leaves room for any dice that a switch adds.
_MOST_HELPED = 50
# Dice that explode can give any amount of help, and each amount has odds of its own to work out.
_TOO_RARE = Fraction(1, 10**9)


class _Round(NamedTuple):
    """What one round came to, and the word for that."""

    successes: int
    word: str
    is_botch: bool


def _share(ruleset: Ruleset, attempt: Attempt, result: Result) -> int | None:
    """What one member's throw adds; or None, if it ruins the work."""
    botch = ruleset.team.botch
    if botch == "counts" or not ruleset.verdicts(attempt).is_botch(result):
        return ruleset.counted(attempt, result.score)
    return None if botch == "ruins" else botch


def _dice_added(ruleset: Ruleset, pool: int, wanted: int) -> int:
    """As many as the ruleset's limits allow."""
    most = min(ruleset.sizes[-1], max(_MOST_HELPED, pool))
    return min(max(pool + wanted, ruleset.sizes[0]), most) - pool


def _came_to(ruleset: Ruleset, leader: Attempt, result: Result | None) -> _Round:
    """`result` is the leader's own, or that of the successes added up, or None for a ruin."""
    if result is None:
        return _Round(0, ruleset.botch or "", is_botch=True)
    verdicts = ruleset.verdicts(leader)
    category, successes = verdicts.category(result), ruleset.counted(leader, result.score)
    return _Round(successes, category.word if category else "", verdicts.is_botch(result))


class TeamRoll(GroupRoll):
    for_several = False

    @property
    def _members(self) -> int:
        return len(self.outcome.terms)

    def _in_rounds(self, throws: Sequence[Throw]) -> list[Sequence[Throw]]:
        return [throws[at : at + self._members] for at in range(0, len(throws), self._members)]

    def draw(self, throw: Thrower) -> list[Throw]:
        throws: list[Throw] = []
        while not (throws and self._stop(throws)):
            helpers = [throw(side) for side in range(1, self._members)]
            throws += [
                throw(0, self._leaders_extra(helpers, len(throws) // self._members)),
                *helpers,
            ]
        return throws

    def as_drawn(self, throws: Sequence[Throw]) -> list[Throw]:
        return [each for leader, *helpers in self._in_rounds(throws) for each in (*helpers, leader)]

    def _leaders_extra(self, helpers: Sequence[Throw], rounds: int) -> int:
        ruleset, extra = self.ruleset, self.ruleset.system.later_round(rounds)
        if ruleset.team.helpers_add == "dice":
            extra += sum(_share(ruleset, each.attempt, each.result) or 0 for each in helpers)
        return _dice_added(ruleset, total(self.outcome.terms[0]), extra)

    def _rounds(self, throws: Sequence[Throw]) -> list[_Round]:
        rounds, ruleset = [], self.ruleset
        for leader, *helpers in self._in_rounds(throws):
            adds_dice = ruleset.team.helpers_add == "dice"
            adding = helpers if adds_dice else (leader, *helpers)
            shares = [_share(ruleset, each.attempt, each.result) for each in adding]
            result = leader.result if adds_dice else Result(sum(filter(None, shares)))
            rounds.append(_came_to(ruleset, leader.attempt, None if None in shares else result))
        return rounds

    def _stop(self, throws: Sequence[Throw]) -> Stop | None:
        rounds, outcome = self._rounds(throws), self.outcome
        lost = self.ruleset.system.later_round(len(rounds))
        has_dice = not lost or total(outcome.terms[0]) + lost >= 1
        successes = [each.successes for each in rounds]
        return why_stop(outcome, successes, rounds[-1].is_botch, has_dice)

    @property
    def _is_extended(self) -> bool:
        return self.outcome.most > 1 or bool(self.outcome.target)

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        """The team's own category is a tag, since each throw has its member's."""
        rounds = self._rounds(throws)
        return replace(
            asked,
            counted=self.counted(throws),
            total=sum(each.successes for each in rounds),
            stopped=self._stop(throws) if self._is_extended else None,
            tags=() if self._is_extended else (rounds[0].word,),
        )

    def asked(self, conditions: str) -> str:
        said = f"with {count(self._members - 1, 'helper')}{conditions}"
        return said + how_long(self.outcome) if self._is_extended else said

    def working(self, side: int) -> str:
        """The leader's sum shows the dice that were gained or lost."""
        attempt, terms = self.roll.throws[side].attempt, self.outcome.terms[side % self._members]
        if extra := attempt.size - total(terms):
            terms += (Term(abs(extra), "Teamwork", minus=extra < 0),)
        return wording.working(self.ruleset, attempt, terms)

    def result(self) -> Text:
        if self._is_extended:
            return join([self.ending()])
        team = replace(self.roll.throws[0], result=Result(0), category=self.outcome.tags[0])
        return wording.verdict(self.ruleset, team, self.outcome.total or 0)

    def ending(self) -> str:
        first, in_all = self.roll.throws[0].attempt, self.outcome.total or 0
        if self._is_extended:
            return ending(self.ruleset, first, self.outcome, len(self.roll.throws) // self._members)
        return f"Together, {wording.score(self.ruleset, first, in_all)}, {self.outcome.tags[0]}"

    def leads(self) -> dict[int, str]:
        if not self._is_extended:
            return super().leads()
        return {n: f"{n // self._members + 1:>3}. " for n in range(len(self.roll.throws))}

    def tags(self) -> list[str]:
        stopped = [f"stopped by {self.outcome.stopped}"] if self._is_extended else []
        return [*super().tags(), *stopped, f"total {self.outcome.total}"]


def odds(
    ruleset: Ruleset, leader: Attempt, helpers: Sequence[Attempt], budget: Budget
) -> tuple[dict[str, Fraction], Fraction]:
    """The chance of each word that one round can come to, and its mean successes."""
    adds_dice = ruleset.team.helpers_add == "dice"
    unruined, added = _added_up(ruleset, helpers if adds_dice else (leader, *helpers), budget)
    cases = [(Fraction(1), leader, added)]
    if adds_dice:
        pools = _by_dice_added(ruleset, leader, added).items()
        helped = [(chance, replace(leader, size=leader.size + dice)) for dice, chance in pools]
        cases = [(chance, attempt, ruleset.odds(attempt, budget)) for chance, attempt in helped]
    chances, mean = defaultdict[str, Fraction](Fraction), Fraction()
    chances[ruleset.botch or ""] = 1 - unruined
    for chance, attempt, own in cases:
        for category, its_chance in ruleset.verdicts(attempt).category_chances(own).items():
            chances[category.word] += unruined * chance * its_chance
        mean += unruined * chance * own.map(partial(ruleset.counted, attempt)).mean
    return chances, mean


def _added_up(
    ruleset: Ruleset, attempts: Iterable[Attempt], budget: Budget
) -> tuple[Fraction, Distribution]:
    """The chance that none of these ruins the work; and if none does, what they add."""
    unruined, each = Fraction(1), [Distribution(0, (1,))]
    for attempt in attempts:
        own, ways = ruleset.odds(attempt, budget), defaultdict[int, int](int)
        for result, weight in own.results():
            if (share := _share(ruleset, attempt, result)) is not None:
                ways[share] += weight
        unruined *= Fraction(sum(ways.values()), own.total)
        each += [Distribution.of(ways)] if ways else []
    return unruined, reduce(lambda so_far, more: so_far.plus(more, budget), each)


def _by_dice_added(ruleset: Ruleset, leader: Attempt, added: Distribution) -> dict[int, Fraction]:
    """Help that is too rare to show is counted as the most that is not."""
    chances, left = defaultdict[int, Fraction](Fraction), Fraction(1)
    for amount, chance in added.chances().items():
        if left > _TOO_RARE:
            dice = _dice_added(ruleset, leader.size, amount)
        chances[dice] += chance
        left -= chance
    return chances

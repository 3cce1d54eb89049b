"""Setting recorded results beside the exact odds of the rolls that were made.

Each throw is judged under the very rules it was rolled with. Three tests are run: whether results
lean high or low, whether any category or tag is too common or too rare, and whether results spread
evenly over their own percentiles. Fair dice trip one of them in about one report in two thousand.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import sqrt
from random import Random
from statistics import NormalDist

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result, Roll, Throw
from mushbridge.basics.words import count
from mushbridge.dice.distribution import Budget
from mushbridge.dice.notation import every_handful
from mushbridge.ledger.check import rules_for
from mushbridge.rulebook.ruleset import Ruleset

ENOUGH = 30
_ALARM = 4.0
# Below this variance a count is too lumpy for the normal approximation.
_SMOOTH = 10
_SPREAD_NEEDS = 100
# Chi-square with nine degrees of freedom passes this once in ten thousand.
_SPREAD_ALARM = 33.72


@dataclass
class Tally:
    seen: float = 0
    expected: float = 0
    variance: float = 0

    def add(self, seen: int, throws: int, chance: Fraction) -> None:
        self.seen += seen
        self.expected += throws * float(chance)
        self.variance += throws * float(chance * (1 - chance))

    @property
    def deviations(self) -> float:
        return (self.seen - self.expected) / sqrt(self.variance) if self.variance > 1e-9 else 0

    @property
    def usual(self) -> str:
        """The range that fair dice land in about 19 times in 20."""
        reach = 2 * sqrt(self.variance)
        return f"{max(round(self.expected - reach), 0)} to {round(self.expected + reach)}"


@dataclass
class Fairness:
    """How some `rolls` fell. Of their throws, `throws` were judged and `skipped` were too large.

    Two kinds of roll are not among them. `damaged` has the numbers of those whose attempts or rules
    make no sense. `unruled` counts the offline ones whose rules the ledger never saw.
    """

    rolls: int = 0
    unruled: int = 0
    throws: int = 0
    skipped: int = 0
    offline: int = 0
    damaged: list[int] = field(default_factory=list)
    categories: dict[str, Tally] = field(default_factory=dict)
    tags: dict[str, Tally] = field(default_factory=dict)
    luck: Tally = field(default_factory=Tally)
    tenths: Counter[int] = field(default_factory=Counter)

    def counted(self) -> list[tuple[str, Tally]]:
        """The categories, then the tags. A roll is in one category, but may have any tags."""
        return [*self.categories.items(), *((f"{tag} (tag)", t) for tag, t in self.tags.items())]

    @property
    def untargeted(self) -> int:
        """How many of the judged throws had no target, and so no category."""
        return self.throws - round(sum(tally.seen for tally in self.categories.values()))

    def alarms(self) -> list[str]:
        if self.throws < ENOUGH:
            return []
        found = [
            f"{word} is far too {'common' if tally.deviations > 0 else 'rare'}"
            for word, tally in self.counted()
            if tally.variance >= _SMOOTH and abs(tally.deviations) > _ALARM
        ]
        if abs(self.luck.deviations) > _ALARM:
            found.insert(0, f"results are far too {'good' if self.luck.deviations > 0 else 'bad'}")
        even = self.throws / 10
        spread = sum((self.tenths[tenth] - even) ** 2 / even for tenth in range(10))
        if self.throws >= _SPREAD_NEEDS and spread > _SPREAD_ALARM:
            found.append("results bunch together more than chance allows")
        return found

    def verdict(self) -> str:
        if self.throws < ENOUGH:
            return f"Too few rolls to tell: that takes at least {ENOUGH}, and hundreds are better."
        if alarms := self.alarms():
            return (
                f"These dice look wrong: {'; '.join(alarms)}. Fair dice do this about one time in "
                "two thousand. Staff should run mushbridge verify."
            )
        share = min(max(round(100 * NormalDist().cdf(self.luck.deviations)), 1), 99)
        streak = "" if 5 <= share <= 95 else " That is a streak, but someone always has one."
        return (
            "Nothing here suggests unfair dice. Of 100 people making the same rolls, "
            f"about {share} would have done worse and {100 - share} better.{streak}"
        )

    def lines(self) -> list[str]:
        width = max([12, *(len(word) for word, _ in self.counted())])
        rows = [
            f"  {word:<{width}}{tally.seen:>7.0f} seen {tally.expected:>9.1f} expected"
            f"   (usually {tally.usual})"
            for word, tally in self.counted()
        ]
        if bare := self.untargeted:
            rows.append(f"  With no target, so judged only as high or low: {count(bare, 'roll')}.")
        if self.skipped:
            rows.append(f"  Left out: {count(self.skipped, 'roll')} too large for exact odds.")
        if self.offline:
            rows.append(f"  {self.offline_note()}")
        return [*rows, self.verdict()]

    def offline_note(self) -> str:
        return f"Drawn by the game while the dice were offline: {count(self.offline, 'roll')}."


def assess(
    rolls: Iterable[Roll],
    snapshots: Mapping[str, str],
    counts: Callable[[Throw], bool] = lambda throw: True,
    budget: Budget | None = None,
) -> Fairness:
    """`counts` picks throws, such as one side of an opposed roll. `budget` bounds the report."""
    scores: dict[tuple[str, Attempt], Counter[Result]] = {}
    rulesets: dict[str, Ruleset] = {}
    report = Fairness()

    @cache
    def is_sound(digest: str, attempt: Attempt) -> bool:
        if not (ruleset := rulesets.get(digest) or rules_for(digest, snapshots)):
            return False
        rulesets[digest] = ruleset
        try:
            return ruleset.settle(attempt) == attempt
        except Refusal:
            return False

    for roll in rolls:
        if roll.offline and not roll.rules:
            report.unruled += 1
            continue
        if not all(is_sound(roll.rules, throw.attempt) for throw in roll.throws):
            report.damaged.append(roll.id)
            continue
        report.rolls += 1
        for throw in filter(counts, roll.throws):
            report.offline += roll.offline
            came_to = Result(
                throw.result.score, tags=throw.result.tags, category=throw.result.category
            )
            scores.setdefault((roll.rules, throw.attempt), Counter())[came_to] += 1
    # Only breaks ties between percentiles, and is seeded so that a report can be repeated.
    ties = Random(0)
    # The cheapest first, so that one player's huge rolls cannot use up the budget of everyone's.
    for (digest, attempt), seen in sorted(scores.items(), key=lambda each: _bulk(each[0][1])):
        try:
            _add(report, rulesets[digest], attempt, seen, ties, budget)
        except Refusal:
            report.skipped += seen.total()
    return report


def _bulk(attempt: Attempt) -> int:
    """Roughly how much work an attempt's odds are."""
    faces = sum(
        h.count * h.sides * (10 if h.explode else 1) for h in every_handful(attempt.handfuls)
    )
    return (faces or 10 * abs(attempt.size)) * (1 + len(attempt.options))


def _add(
    report: Fairness,
    ruleset: Ruleset,
    attempt: Attempt,
    results: Counter[Result],
    ties: Random,
    budget: Budget | None,
) -> None:
    odds, throws = ruleset.odds(attempt, budget), results.total()
    report.throws += throws
    verdicts, seen = ruleset.verdicts(attempt), Counter[int]()
    for result, times in results.items():
        seen[result.score] += times
    for category, chance in verdicts.category_chances(odds).items():
        times = sum(n for result, n in results.items() if verdicts.category(result) == category)
        report.categories.setdefault(category.word, Tally()).add(times, throws, chance)
    for tag, chance in verdicts.tag_chances(odds).items():
        times = sum(n for result, n in results.items() if tag in result.tags)
        report.tags.setdefault(tag, Tally()).add(times, throws, chance)
    worse, cubes, total = 0.0, 0.0, odds.total
    for score, weight in sorted(odds.items(), key=lambda each: ruleset.standing(attempt, each[0])):
        share = weight / total
        report.luck.seen += seen[score] * (worse + share / 2)
        report.tenths.update(
            min(int(10 * (worse + share * ties.random())), 9) for _ in range(seen[score])
        )
        worse, cubes = worse + share, cubes + share**3
    # A result's mid-percentile averages one half, with this variance.
    report.luck.expected += throws / 2
    report.luck.variance += throws * (1 - cubes) / 12

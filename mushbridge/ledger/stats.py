"""How often each result really came up, beside what the odds expect, and whether that is luck.

The game, the shell and the site all call `gather`, and show what its `Stats` say.

Each throw's chances come from the very rules that it was made under. So a result's count is a sum
of trials with unequal chances. Its tails are never heavier than those of the binomial with the same
mean (Hoeffding, 1956), so that binomial gives a test which holds for any count, however small.
"""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from heapq import nlargest
from itertools import groupby
from math import exp, lgamma, log

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import count, excerpt, listed, percent, when
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.ledger.chain import Chain, Viewer
from mushbridge.ledger.check import kept_rules
from mushbridge.ledger.fairness import ENOUGH
from mushbridge.ledger.throws import Fall, Scope
from mushbridge.rulebook.ruleset import Ruleset

DAYS = range(1, 36_501)
_DAY = 24 * 60 * 60
_WIDTH = 78
# Fair dice are said to stray by more than luck in at most one report of this many.
_ONE_IN = 100
# Only the most rolled attempts are judged, so that endless odd ones cost a bounded time and memory.
_MOST_ATTEMPTS = 3000
_BUDGET = 8 * ONE_QUERY
# The results of a roll with no target, and so no category.
_HIGH, _LOW = "Above average", "Average or below"


@dataclass(frozen=True)
class Asked:
    """What someone wants counted. With no `days`, it is the rolls since the rules last changed."""

    player: str = ""
    size: int | None = None
    difficulty: int | None = None
    days: int | None = None

    def check(self, ruleset: Ruleset) -> None:
        if self.days is not None and self.days not in DAYS:
            raise Refusal(f"The number of days must be 1 to {DAYS[-1]:,}, not {self.days}.")
        if self.difficulty is not None:
            ruleset.settle(Attempt(ruleset.sizes[0], self.difficulty))


@dataclass
class Counts:
    """How often each result was `seen` in some throws, and how often the odds `expected` it."""

    throws: int = 0
    seen: Counter[str] = field(default_factory=Counter)
    expected: dict[str, float] = field(default_factory=dict)

    def add(self, throws: int, seen: Counter[str], chances: dict[str, float]) -> None:
        self.throws += throws
        for word, chance in chances.items():
            self.seen[word] += seen[word]
            self.expected[word] = self.expected.get(word, 0) + throws * chance

    def strays(self) -> list[str]:
        """The results whose gap is more than luck. Each has two tails, and all share the risk."""
        if self.throws < ENOUGH:
            return []
        risk = 1 / (_ONE_IN * 2 * len(self.expected))
        return [
            word
            for word, expected in self.expected.items()
            if tail(self.seen[word], expected, self.throws) < risk
        ]

    def verdict(self) -> str:
        if self.throws < ENOUGH:
            return f"Too few rolls to tell a gap from luck: that takes at least {ENOUGH}."
        if not (strays := self.strays()):
            return "No gap here is more than luck would explain."
        gaps = listed(
            f"{word} came up too {'often' if self.seen[word] > self.expected[word] else 'seldom'}"
            for word in strays
        )
        return f"{gaps} for luck: fair dice stray so far in under 1 report in {_ONE_IN}."


def tail(seen: int, expected: float, throws: int) -> float:
    """At most how likely a count is to stray as far as `seen`, in that direction."""
    if abs(seen - expected) < 1:
        return 1
    if seen < expected:
        seen, expected = throws - seen, throws - expected
    chance = expected / throws
    if chance <= 0:
        return 0
    ways = lgamma(throws + 1) - lgamma(seen + 1) - lgamma(throws - seen + 1)
    total = term = exp(ways + seen * log(chance) + (throws - seen) * log(1 - chance))
    for hits in range(seen, throws):
        term *= (throws - hits) / (hits + 1) * chance / (1 - chance)
        total += term
        if term <= total * 1e-12:
            break
    return total


@dataclass
class Stats:
    """`skipped` throws have odds that are too much work, or rules that the ledger lacks."""

    title: str
    in_all: Counts = field(default_factory=Counts)
    by_difficulty: dict[int | None, Counts] = field(default_factory=lambda: defaultdict(Counts))
    skipped: int = 0

    def conclusion(self) -> list[str]:
        said = [self.in_all.verdict()] if self.in_all.throws else []
        if self.skipped:
            rolls = count(self.skipped, "roll")
            said.append(f"Left out: {rolls} whose exact odds cannot be worked out here.")
        return said

    def in_words(self) -> list[str]:
        """The same for a screen reader, with the conclusion first."""
        counts = self.in_all
        rows = (
            f"{word} came up {count(counts.seen[word], 'time')}, and {due:.1f} were expected."
            for word, due in counts.expected.items()
        )
        return [*self.conclusion(), self.title, *rows]

    def lines(self) -> list[str]:
        """The report, for a MUD's screen."""
        counts = self.in_all
        width = max(map(len, counts.expected), default=0)
        rows = [f"  {'':<{width}}{'Came up':>19}{'Expected':>21}"] if counts.throws else []
        for word, expected in counts.expected.items():
            seen = counts.seen[word]
            rows.append(
                f"  {word:<{width}}{seen:>11} {percent(Fraction(seen, counts.throws)):>7}"
                f"{expected:>13.1f} {percent(expected / counts.throws):>7}"
            )
        ending = [line for said in self.conclusion() for line in textwrap.wrap(said, _WIDTH)]
        # The game puts its prefix before the first line.
        return [*textwrap.wrap(self.title, _WIDTH - 10), *rows, *ending]


def gather(
    chain: Chain,
    viewer: Viewer,
    ruleset: Ruleset,
    asked: Asked,
    changed: int,
    now: int,
    player_id: str | None = None,
) -> Stats:
    """`changed` is when the rules last did. With no `player_id`, the ledger says who has a name."""
    index = chain.throws(viewer)
    if asked.player and not player_id:
        # One answer whether a name is unknown or has made no roll that this viewer may count.
        player_id = index.called(asked.player) or "nobody"
    since = now - asked.days * _DAY if asked.days else changed
    scope = Scope(ruleset.name, since, asked.size, asked.difficulty, player_id)
    stats = Stats("")
    thrown = _judge(chain, index.counts(scope), stats)
    stats.skipped = thrown - stats.in_all.throws
    stats.title = _title(thrown, ruleset, asked, viewer.staff, changed)
    return stats


def _title(thrown: int, ruleset: Ruleset, asked: Asked, staff: bool, changed: int) -> str:
    noun = f"{ruleset.name} roll" if staff else f"public {ruleset.name} roll"
    said = [count(thrown, noun) if thrown else f"No {noun}s"]
    if asked.player:
        said.append(f"by {excerpt(asked.player)}")
    if asked.size is not None:
        said.append(f"with a {ruleset.system.size_word} of {asked.size}")
    if asked.difficulty is not None:
        said.append(f"{'at difficulty' if ruleset.system.pool else 'against'} {asked.difficulty}")
    if asked.days:
        said.append(f"in the last {count(asked.days, 'day')}")
    else:
        said.append(f"since the rules changed on {when(changed)[:10]}" if changed else "so far")
    return " ".join(said) + (", private ones included." if staff and thrown else ".")


@dataclass
class _Tried:
    """The throws of one attempt under one set of rules, by what they came to."""

    rules: str
    attempt: Attempt
    throws: int = 0
    words: Counter[str] = field(default_factory=Counter)
    # Only those that have no category.
    scores: Counter[int] = field(default_factory=Counter)


def _judge(chain: Chain, falls: Iterator[tuple[Fall, int]], stats: Stats) -> int:
    """Add to `stats` all the throws that can be judged. Returns how many there are in all."""
    under: Counter[str] = Counter()

    def attempts() -> Iterator[_Tried]:
        for (rules, attempt), alike in groupby(falls, lambda each: each[0][:2]):
            tried = _Tried(rules, attempt)
            for fall, times in alike:
                tried.throws += times
                for tag in fall.came_to.tags:
                    tried.words[f"{tag} (tag)"] += times
                if fall.came_to.category:
                    tried.words[fall.came_to.category] += times
                else:
                    tried.scores[fall.came_to.score] += times
            under[rules] += tried.throws
            yield tried

    # What is judged depends only on what was tried, never on how it fell, or the test would be
    # unsound. The commonest go first, so that nobody's rare and costly rolls use up the budget.
    most_tried = nlargest(_MOST_ATTEMPTS, attempts(), key=lambda tried: tried.throws)
    most_tried.sort(key=lambda tried: (-under[tried.rules], tried.rules))
    budget = Budget(_BUDGET)
    for rules, group in groupby(most_tried, lambda tried: tried.rules):
        if not (ruleset := kept_rules(chain, rules)):
            continue
        for tried in group:
            try:
                seen, chances = _beside_odds(tried, ruleset, budget)
            except Refusal:
                continue
            for counts in (stats.in_all, stats.by_difficulty[tried.attempt.difficulty]):
                counts.add(tried.throws, seen, chances)
    return under.total()


def _beside_odds(
    tried: _Tried, ruleset: Ruleset, budget: Budget
) -> tuple[Counter[str], dict[str, float]]:
    """How often each result came up, and its chance."""
    attempt = ruleset.settle(tried.attempt)
    odds, verdicts = ruleset.odds(attempt, budget), ruleset.verdicts(attempt)
    seen = tried.words
    chances = {each.word: float(p) for each, p in verdicts.category_chances(odds).items()}
    if not chances:
        average = odds.mean
        high = float(odds.chance(lambda score: score > average))
        chances = {_HIGH: high, _LOW: 1 - high}
        for score, times in tried.scores.items():
            seen[_HIGH if score > average else _LOW] += times
    return seen, chances | {
        f"{tag} (tag)": float(p) for tag, p in verdicts.tag_chances(odds).items()
    }

"""Exact odds for a typed roll: the analysis that the game, the shell and the site all show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from mushbridge import kinds
from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import excerpt, percent
from mushbridge.config import Limits
from mushbridge.dice.distribution import ONE_QUERY, Budget, Distribution
from mushbridge.dice.system import Category
from mushbridge.grammar.orders import Challenge, Opposed, Order
from mushbridge.grammar.reader import OrderReader, check_length
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.typed import Switches
from mushbridge.kinds import wording
from mushbridge.rulebook import contests
from mushbridge.rulebook.ruleset import Ruleset

OPPOSED = ("Win", "Tie", "Loss")


@dataclass(frozen=True)
class Analysis:
    """The odds of one order. `opposed` is the chance of a win, a tie and a loss, if it has those.

    `sides` then has the roller's odds and the opponent's, each under words such as "Guard: 4 dice".
    """

    ruleset: Ruleset
    attempt: Attempt
    title: str
    odds: Distribution
    categories: dict[Category, Fraction]
    opposed: tuple[Fraction, Fraction, Fraction] | None
    tags: dict[str, Fraction]
    sides: dict[str, Distribution]

    def summary(self) -> str:
        odds = self.odds
        return (
            f"Range {odds.lowest} to {odds.highest}, mean {float(odds.mean):.3f}, "
            f"variance {float(odds.variance):.3f}."
        )

    def answer(self) -> tuple[str, str]:
        """The chance of a win, or else of succeeding at all, or with no target the average. Then
        the rest of the odds, as sentences."""
        odds = self.odds
        if self.opposed:
            win, tie, loss = map(percent, self.opposed)
            return f"You win: {win}", f"Tie {tie}, loss {loss}."
        chances = {category.word: p for category, p in self.categories.items()}
        tags = f" Along with one of those: {_in_turn(self.tags)}." if self.tags else ""
        if not chances:
            return (
                f"Average: {float(odds.mean):.1f}",
                f"From {odds.lowest} to {odds.highest}.{tags}",
            )
        passing = list(chances)[: self._passing()]
        words = f"{passing[-1]} or better" if len(passing) > 1 else passing[0]
        in_all = percent(sum(chances[word] for word in passing))
        return f"{words}: {in_all}", f"{_in_turn(chances)}.{tags}"

    def _passing(self) -> int:
        """How many of the categories, from the best, take a success or meet the target."""
        ruleset = self.ruleset
        least = int(ruleset.counts_successes(self.attempt) and not ruleset.system.needs_successes)
        floors = enumerate((category.at_least for category in self.categories), 1)
        return max((n for n, floor in floors if floor is not None and floor >= least), default=1)


def _in_turn(chances: dict[str, Fraction]) -> str:
    return ", ".join(f"{word} {percent(p)}" for word, p in chances.items())


def analyse(order: Order, budget: Budget | None = None) -> Analysis:
    if isinstance(order, Challenge):
        raise Refusal("For opposed odds, give the other side's pool, as in 6 vs Guard/4.")
    if order.kind not in (kinds.SINGLE, kinds.OPPOSED):
        raise Refusal("Odds are for one roll, so leave out /repeat and /extended.")
    ruleset, attempt = order.ruleset, order.side.attempt
    # Such a contest is judged three more times.
    is_faced = isinstance(order, Opposed) and ruleset.system_for(attempt).knows_contests
    budget = budget or Budget(ONE_QUERY * (3 if is_faced else 1))
    odds = ruleset.odds(attempt, budget)
    rolled = wording.working(ruleset, attempt, order.side.terms)
    conditions = wording.conditions(ruleset, attempt, named=not attempt.handfuls)
    title, opposed, sides = rolled + conditions, None, {}
    if isinstance(order, Opposed):
        theirs = order.opposing.attempt
        their_odds = ruleset.odds(theirs, budget)
        their_dice = wording.working(ruleset, theirs, order.opposing.terms)
        opposed = contests.chances(ruleset, (attempt, odds), (theirs, their_odds), budget)
        their_terms = wording.conditions(ruleset, theirs, named=not attempt.handfuls)
        sides = {f"You: {title}": odds, f"{order.opponent}: {their_dice}{their_terms}": their_odds}
        both = rolled, f"{order.opponent} with {their_dice}"
        title = wording.contest(ruleset, both, (attempt, theirs), conditions)
        if is_faced:
            odds = contests.odds_facing(ruleset, attempt, (theirs, their_odds), budget)
    verdicts = ruleset.verdicts(attempt)
    categories, tags = verdicts.category_chances(odds), verdicts.tags_and_totals(odds)
    return Analysis(ruleset, attempt, title, odds, categories, opposed, tags, sides)


class _NoSheet(Sheet):
    def unknown(self, typed: str) -> Refusal:
        return Refusal(
            f"There is no stat called '{excerpt(typed)}' here, because there is no character "
            "sheet. Type each stat's number in its place, as in 3+2."
        )


def order_from(
    text: str,
    ruleset: Ruleset,
    others: dict[str, Ruleset] | None = None,
    also: Callable[[Ruleset], Switches] = lambda ruleset: {},
) -> Order:
    """A roll typed away from any game, with or without its `+roll`.

    It `also` has some switches under each ruleset, unless it gives them itself.
    """
    check_length(text, Limits())
    rulesets = {ruleset.name: ruleset} | (others or {}) | {ruleset.name: ruleset}
    reader = OrderReader(rulesets, Limits(), _NoSheet())
    text = text.strip()
    for habit in ("+roll", "/odds"):
        text = text[len(habit) :] if text.lower().startswith(habit) else text
    typed = reader.typed(text)
    switches = also(reader.ruleset(typed.ruleset)) | typed.switches
    return reader.read(replace(typed, switches=switches))


def grouped(scores: range, most: int) -> list[tuple[str, range]]:
    """The scores in at most this many even steps, each with its label."""
    step = -(-len(scores) // most)
    groups = [scores[start : start + step] for start in range(0, len(scores), step)]
    return [(f"{g[0]}" if len(g) == 1 else f"{g[0]} to {g[-1]}", g) for g in groups]


def share(odds: Distribution, scores: range) -> Fraction:
    start = max(scores.start - odds.lowest, 0)
    return Fraction(sum(odds.weights[start : max(scores.stop - odds.lowest, 0)]), odds.total)

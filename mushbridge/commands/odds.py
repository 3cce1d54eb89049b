"""Exact odds for a typed roll: the analysis that the game, the shell and the site all show."""

from dataclasses import dataclass
from fractions import Fraction

from mushbridge.commands import wording
from mushbridge.commands.desk import Desk, Later
from mushbridge.commands.order import Order, Orders, Typed, check_length
from mushbridge.commands.sheet import Sheet
from mushbridge.config import Limits
from mushbridge.dice.attempt import Attempt
from mushbridge.dice.categories import Category
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.effort import Effort
from mushbridge.errors import Refusal
from mushbridge.messages import Span, Text
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.words import percent

_BAR = 40
_ROWS = 12
OPPOSED = ("Win", "Tie", "Loss")


@dataclass(frozen=True)
class Analysis:
    """`opposed` is the chance of a win, a tie and a loss, if there is an opponent."""

    ruleset: Ruleset
    attempt: Attempt
    title: str
    odds: Distribution
    categories: dict[Category, Fraction]
    opposed: tuple[Fraction, Fraction, Fraction] | None

    def summary(self) -> str:
        odds = self.odds
        return (
            f"Range {odds.lowest} to {odds.highest}, mean {float(odds.mean):.3f}, "
            f"variance {float(odds.variance):.3f}."
        )


def analyse(order: Order, effort: Effort | None = None) -> Analysis:
    if order.opponent and not order.opposing:
        raise Refusal("For opposed odds, give the other side's pool, as in 6 vs Guard/4.")
    if order.throws > 1 or order.extended:
        raise Refusal("Odds are for one roll, so leave out /repeat and /extended.")
    ruleset, attempt, effort = order.ruleset, order.side.attempt, effort or Effort()
    odds = ruleset.odds(attempt, effort)
    title, opposed = order.side.working, None
    if order.opposing:
        title += f" vs {order.opponent} with {order.opposing.working}"
        theirs = order.opposing.attempt
        opposed = ruleset.opposed((attempt, odds), (theirs, ruleset.odds(theirs, effort)), effort)
    title += wording.conditions(ruleset, attempt, named=not attempt.handfuls)
    return Analysis(ruleset, attempt, title, odds, ruleset.category_chances(attempt, odds), opposed)


def order_from(text: str, ruleset: Ruleset, others: dict[str, Ruleset] | None = None) -> Order:
    """A roll typed away from any game, with or without its `+roll`."""
    check_length(text, Limits())
    rulesets = {ruleset.name: ruleset} | (others or {}) | {ruleset.name: ruleset}
    orders = Orders(rulesets, Limits(), Sheet())
    text = text.strip()
    for habit in ("+roll", "/odds"):
        text = text[len(habit) :] if text.lower().startswith(habit) else text
    return orders.read(orders.typed(text))


def grouped(scores: range, most: int) -> list[tuple[str, range]]:
    """The scores in at most this many even steps, each with its label."""
    step = -(-len(scores) // most)
    groups = [scores[start : start + step] for start in range(0, len(scores), step)]
    return [(f"{g[0]}" if len(g) == 1 else f"{g[0]} to {g[-1]}", g) for g in groups]


def share(odds: Distribution, scores: range) -> Fraction:
    start = max(scores.start - odds.lowest, 0)
    return Fraction(sum(odds.weights[start : max(scores.stop - odds.lowest, 0)]), odds.total)


def odds(desk: Desk, typed: Typed) -> Later:
    order = desk.orders().read(typed)
    return lambda: desk.say(_chart(analyse(order)))


def _chart(analysis: Analysis) -> Text:
    rows = [(Span(c.word, c.colour), chance) for c, chance in analysis.categories.items()]
    if analysis.opposed:
        rows = list(zip(map(Span, OPPOSED), analysis.opposed, strict=True))
    elif not rows:
        groups = grouped(range(analysis.odds.lowest, analysis.odds.highest + 1), _ROWS)
        rows = [(Span(label), share(analysis.odds, scores)) for label, scores in groups]
    width = max(len(label.text) for label, _ in rows)
    pieces: list[str | Text] = [f"Odds for {analysis.title}:"]
    for label, chance in rows:
        bar = f"{' ' * (width - len(label.text))} {percent(chance):>6} {'#' * round(chance * _BAR)}"
        pieces += ["\n  ", (label,), bar.rstrip()]
    return wording.join([*pieces, f"\n{analysis.summary()}"])

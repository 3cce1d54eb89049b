"""What a ruleset makes of a score: its category, and the chances of each."""

from fractions import Fraction

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import Category, System, categorise


class Verdicts:
    """What a ruleset makes of one attempt's results: their categories, tags and botches.

    `categories` are those that the attempt can fall in, best first: none without a target.

    `better` is 1 where high scores win and -1 where low ones do. `botch` is a category's or a tag's
    word.
    """

    def __init__(
        self,
        system: System,
        attempt: Attempt,
        categories: tuple[Category, ...],
        better: int,
        botch: str | None,
    ) -> None:
        self._system, self._attempt, self._better, self._botch = system, attempt, better, botch
        self._target = system.target(attempt)
        self.categories = () if self._target is None else categories
        self._by_score = system.by_score(self.categories)

    def category(self, result: Result) -> Category | None:
        if self._target is None:
            return None
        if result.category:
            return next((c for c in self.categories if c.word == result.category), None)
        if self._system.fumbled(self._attempt, result.score):
            return self.categories[-1]
        return categorise(self._by_score, self._better * (result.score - self._target))

    def is_botch(self, result: Result) -> bool:
        category = self.category(result)
        return self._botch in result.tags or (category is not None and category.word == self._botch)

    def cannot_win(self, result: Result) -> bool:
        category = self.category(result) if self._system.losing_words else None
        return category is not None and category.word in self._system.losing_words

    def preference(self, result: Result) -> tuple[int, ...]:
        """Which throw /adv keeps: a better category, then a better score, then no botch."""
        category, sign = self.category(result), 1 if "adv" in self._attempt.options else -1
        # A contest may change the category afterwards, and must not change which is kept.
        is_ranked = category and not self._system.knows_contests
        place = self.categories.index(category) if is_ranked else len(self.categories)
        return -sign * place, sign * self._better * result.score, -sign * self.is_botch(result)

    def category_chances(self, odds: Distribution) -> dict[Category, Fraction]:
        ways, total = dict.fromkeys(self.categories, 0), odds.total
        for result, weight in odds.results():
            if category := self.category(result):
                ways[category] += weight
        return {category: Fraction(weight, total) for category, weight in ways.items()}

    def tag_chances(self, odds: Distribution) -> dict[str, Fraction]:
        ways = dict.fromkeys(self._system.tags, 0)
        for result, weight in odds.by_result:
            for tag in result.tags:
                ways[tag] += weight
        return {tag: Fraction(weight, odds.total) for tag, weight in ways.items()}

    def tags_and_totals(self, odds: Distribution) -> dict[str, Fraction]:
        """The chance of each tag, and then of any of those that the ruleset gives a total for."""
        chances = self.tag_chances(odds)
        for word, tags in self._system.tag_totals.items():
            ways = (n for result, n in odds.by_result if any(tag in tags for tag in result.tags))
            chances[word] = Fraction(sum(ways), odds.total)
        return chances

    def chances_by_word(self, odds: Distribution) -> dict[str, Fraction]:
        """The chance of each category, and then of each tag and total."""
        categories = {c.word: chance for c, chance in self.category_chances(odds).items()}
        return categories | self.tags_and_totals(odds)

    def botch_chance(self, odds: Distribution) -> Fraction:
        return Fraction(sum(n for result, n in odds.results() if self.is_botch(result)), odds.total)

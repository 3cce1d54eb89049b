"""What staff want of a table, as in `botch 5@7 = 2%`, and whether a table gives it."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from typing import Literal, Self

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import excerpt, listed, percent
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook.compare import COMMON_POOLS
from mushbridge.rulebook.ruleset import Ruleset, attempt_name

Relation = Literal["=", "<=", ">=", "x"]

MEAN, SUCCESS = "mean", "success"
# Below this, one step of the d1000 is too large a share of a chance for its ratio to mean much.
NOTICEABLE = Fraction(2, 100)

# A rounded table cannot do better than one step of the d1000.
_CHANCE_SLACK, _MEAN_SLACK, _FACTOR_SLACK = Fraction(1, 1000), Fraction(1, 100), Fraction(2, 100)
_SPELLINGS: dict[Relation, str] = {"=": "= ==", "<=": "<= ≤ < =<", ">=": ">= ≥ > =>", "x": "x × *"}
_RELATIONS = {typed: meant for meant, each in _SPELLINGS.items() for typed in each.split()}
_ROLL = r"(?:(\d{1,3})? ?@ ?(\d{1,3}))?"
_GOAL = re.compile(rf" ?{_ROLL} ?([=<>]{{1,2}}|[≤≥x×*]) ?(\S.*)")
_NUMBER = re.compile(r"([+-]?(?:\d{1,4}(?:[.,]\d{0,6})?|[.,]\d{1,6}))(?: ?/ ?(\d{1,4}))? ?(%?)")
_LONGEST = 200

# For advice only: other ways to say each part of a goal, and words that add nothing to one.
_SYNONYMS = {"succeed": SUCCESS, "succeeds": SUCCESS, "average": MEAN, "avg": MEAN}
_SAID_ROLL = re.compile(
    r"(?:\b(\d{1,3}) ?(?:dice |die )?)?(?:@|(?:at |vs )?difficulty |at |vs )"
    r" ?(\d{1,2})\b(?![.,]\d| ?%)"
)
_SAID_AMOUNTS = {
    r"\b(?:halve|half as (?:often|many))\b": "x 0.5",
    r"\b(?:double|twice as (?:often|many))\b": "x 2",
    r"\bnever\b": "= 0%",
    r"(?:<=|\b(?:at most|no more than|under|below|less than)) ?(\d[\d.]* ?%?)": r"<= \1",
    r"(?:>=|\b(?:at least|no less than|over|above|more than)) ?(\d[\d.]* ?%?)": r">= \1",
    r"\bx ?(\d[\d.]* ?%?)": r"x \1",
    r"(?:= ?)?(\d[\d.]* ?%)|= ?(\d[\d.]*)": r"= \1\2",
}
_FILLER = {"a", "be", "chance", "for", "get", "is", "must", "of", "should", "the", "time"}


@dataclass(frozen=True)
class Goal:
    """`subject` is a category's word, `success` or `mean`. `scores` are the results that count."""

    subject: str
    scores: range | None
    pool: int | None
    difficulty: int | None
    relation: Relation
    value: Fraction

    @classmethod
    def read(cls, typed: str, ruleset: Ruleset) -> Self:
        """A refusal suggests a goal only if that says all that was typed, and no more."""
        if len(typed) > _LONGEST:
            raise Refusal(f"A goal can have {_LONGEST} characters at most.")
        text = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
        text = text.replace("−", "-").strip("'\"“”‘’")
        try:
            return cls._parse(text, ruleset)
        except Refusal as cause:
            with suppress(Refusal):
                cause = Refusal(f"{cause} Try: {cls._parse(_reworded(text, ruleset), ruleset)}")
            raise cause from None

    @classmethod
    def _parse(cls, text: str, ruleset: Ruleset) -> Self:
        known = subjects(ruleset)
        if not (opening := re.match(rf"{_any_of(known)}:?", text)):
            raise Refusal(f"A goal starts with {listed(known, 'or')}.")
        subject, rest = opening[1], text[opening.end() :]
        if re.search(rf"(?:[,;] ?| and ){_any_of(known)}", rest):
            raise Refusal("Give each goal by itself.")
        if re.match(r" \d{1,3}(?: dice)? ?[=<>x]", rest):
            raise Refusal("A pool needs its difficulty.")
        if not (parts := _GOAL.fullmatch(rest)) or parts[3] not in _RELATIONS:
            raise Refusal("After the result and any roll, say =, <=, >= or x, and then a number.")
        pool, difficulty = (int(number) if number else None for number in parts.group(1, 2))
        if difficulty is not None and difficulty not in DIFFICULTIES:
            raise Refusal("The difficulty must be 1 to 10.")
        if pool is not None and pool not in (pools := tabled_pools(ruleset)):
            raise Refusal(f"The table has pools of {pools[0]} to {pools[-1]}.")
        relation = _RELATIONS[parts[3]]
        kind = "factor" if relation == "x" else "chance" if known[subject] else MEAN
        return cls(subject, known[subject], pool, difficulty, relation, _value(parts[4], kind))

    def __str__(self) -> str:
        chance = self.scores and self.relation != "x"
        amount = f"{float(self.value * (100 if chance else 1)):f}".rstrip("0").rstrip(".")
        amount += "%" if chance else ""
        return f"{self.subject}{_roll_name(self.pool, self.difficulty)} {self.relation} {amount}"

    def rolls(self, ruleset: Ruleset) -> list[Attempt]:
        """A limit holds for every roll. Anything else is of the pools that people usually roll."""
        pools = tabled_pools(ruleset)
        if self.relation in ("=", "x"):
            pools = [pool for pool in pools if pool in COMMON_POOLS] or pools
        return [
            Attempt(pool, difficulty)
            for pool in ([self.pool] if self.pool else pools)
            for difficulty in ([self.difficulty] if self.difficulty else DIFFICULTIES)
        ]

    def measure(self, ruleset: Ruleset, attempt: Attempt) -> Fraction:
        odds = ruleset.odds(attempt)
        return odds.chance(self.scores.__contains__) if self.scores else odds.mean

    def shown(self, amount: Fraction) -> str:
        return percent(amount) if self.scores else f"{float(amount):.2f}"


@dataclass(frozen=True)
class Reached:
    """A goal beside what a table gives. `before` and `after` are in words."""

    goal: Goal
    met: bool
    before: str
    after: str

    @classmethod
    def judge(cls, goal: Goal, start: Ruleset, fitted: Ruleset) -> Self:
        rolls = goal.rolls(start)
        old, new = ({roll: goal.measure(side, roll) for roll in rolls} for side in (start, fitted))
        if goal.relation in ("<=", ">="):
            worst = max if goal.relation == "<=" else min
            reached = worst(new.values())
            met = reached == goal.value or worst(reached, goal.value) == goal.value
            return cls(goal, met, _extreme(goal, old, worst), _extreme(goal, new, worst))
        was, now = (sum(side.values(), Fraction(0)) / len(rolls) for side in (old, new))
        wanted = goal.value * was if goal.relation == "x" else goal.value
        slack = _CHANCE_SLACK if goal.scores else _MEAN_SLACK
        scope = " on average" if len(rolls) > 1 else ""
        after = goal.shown(now) + scope
        if goal.relation == "x" and len(rolls) > 1:
            slack = max(slack / 2, abs(wanted) * _FACTOR_SLACK)
            after += _ratios(old, new) if goal.scores else ""
        return cls(goal, abs(now - wanted) <= slack, goal.shown(was) + scope, after)


def subjects(ruleset: Ruleset) -> dict[str, range | None]:
    """What a goal may be about, each with the scores that count towards it."""
    found: dict[str, range | None] = {}
    above = 1000
    for category in ruleset.definition.categories:
        floor = -1000 if category.at_least is None else min(max(category.at_least, -999), above - 1)
        found[" ".join(category.word.casefold().split())], above = range(floor, above), floor
    if renamed := found.get(" ".join((ruleset.botch or "").casefold().split())):
        found.setdefault("botch", renamed)
    return found | {SUCCESS: range(1, 1000), MEAN: None}


def about_a_result(typed: str, ruleset: Ruleset) -> bool:
    """Whether some text was meant for a goal, readable or not."""
    known = [*_SYNONYMS, *(word for subject in subjects(ruleset) for word in subject.split())]
    words = re.findall(r"\w+", typed[:_LONGEST].casefold())
    named = re.search(rf"\b{_any_of(subjects(ruleset))}", " ".join(words))
    return bool(named) or any(misspelt(word, [each]) for word in words for each in known)


def misspelt(word: str, known: Iterable[str]) -> str | None:
    """The one known word that this is, but for a slip. A word that is merely like it won't do."""
    ours = word[:_LONGEST].casefold()

    def slip(theirs: str) -> bool:
        alike = len(ours) > 5 and SequenceMatcher(None, ours, theirs).ratio() >= 0.85
        return ours[:1] == theirs[:1] and (alike or set(ours) == set(theirs))

    found = {each for each in known if slip(each.casefold())}
    return found.pop() if len(found) == 1 else None


def tabled_pools(ruleset: Ruleset) -> list[int]:
    """The pools that can be rolled, and that a row of the table decides alone."""
    assert ruleset.table is not None
    return [pool for pool in ruleset.sizes if pool <= ruleset.table.pools] or [ruleset.sizes[0]]


def _any_of(known: Iterable[str]) -> str:
    """A pattern for one of these words, or its plural. An x may follow, as in `botchx2`."""
    words = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return rf"({words})(?:e?s)?(?![a-wyz_])"


def _value(text: str, kind: str) -> Fraction:
    if not (number := _NUMBER.fullmatch(text)) or (number[2] and not int(number[2])):
        raise Refusal(f"'{excerpt(text)}' is not a number.")
    written = Fraction(number[1].replace(",", ".").rstrip(".")) / int(number[2] or 1)
    value = written / 100 if number[3] else written
    if kind == MEAN and number[3]:
        raise Refusal("A mean is a number of successes, not a percentage.")
    if kind == "factor" and not 0 < value <= 100:
        raise Refusal("A factor is more than 0, and 100 at most.")
    # A bare 0.5 may mean half of the time, or half of one per cent.
    if kind == "chance" and 0 < value <= 100 and not (number[2] or number[3]):
        readings = [f"{float(each):g}%" for each in (value, 100 * value) if each <= 100]
        raise Refusal(f"A chance needs its % sign: {listed(readings, 'or')}.")
    if kind == "chance" and not 0 <= value <= 1:
        raise Refusal("A chance is 0% to 100%.")
    return value


def _reworded(text: str, ruleset: Ruleset) -> str:
    """Plain words as a goal; or nothing, unless each of them has its place in it."""
    known, roll = subjects(ruleset), ""
    if said := _SAID_ROLL.search(text):
        roll, text = f" {said[1] or ''}@{said[2]}", text.replace(said[0], " ", 1)
    for pattern, amount in _SAID_AMOUNTS.items():
        if said := re.search(pattern, text):
            words = text.replace(said[0], " ", 1).rstrip(". ").split()
            rest = " ".join(word for word in words if word not in _FILLER)
            named = re.fullmatch(_any_of(known), _SYNONYMS.get(rest, rest))
            subject = named[1] if named else " " not in rest and misspelt(rest, known)
            return f"{subject}{roll} {said.expand(amount)}" if subject else ""
    return ""


def _roll_name(pool: int | None, difficulty: int | None) -> str:
    return f" {pool or ''}@{difficulty}" if difficulty else ""


def _extreme(goal: Goal, amounts: dict[Attempt, Fraction], worst: Callable[..., Attempt]) -> str:
    roll = worst(amounts, key=amounts.__getitem__)
    end = "most" if goal.relation == "<=" else "least"
    where = f" at {end}, for {attempt_name(roll)}" if len(amounts) > 1 else ""
    return goal.shown(amounts[roll]) + where


def _ratios(old: dict[Attempt, Fraction], new: dict[Attempt, Fraction]) -> str:
    ratios = [float(new[roll] / was) for roll, was in old.items() if was > NOTICEABLE]
    if not ratios:
        return ""
    return f"; each chance over 2% is {min(ratios):.2f} to {max(ratios):.2f} of what it was"

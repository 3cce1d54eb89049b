"""What staff want of a table, as in `botch 5@7 = 2%`, and whether a table gives it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, Self

from mushbridge.basics.errors import Refusal, suggestion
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
_BARE_POOL = re.compile(r" (\d{1,2})(?: dice)?()(?= ?[=<>x])")
_CHANGE = re.compile(r"([+-]) ?(\d{1,2}) ?%|(?<![\d.])(\d{1,2}) ?% (more|less|fewer)")
_IN_WORDS = {"hal": "x 0.5", "twice": "x 2", "doubl": "x 2", "never": "= 0%"}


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
        text = " ".join(unicodedata.normalize("NFKC", typed[:200]).casefold().split())
        text = text.replace("−", "-").strip("'\"“”‘’")
        subject, rest = _subject(text, ruleset)
        if second := re.search(
            rf"(?:[,;] ?| and )(?={'|'.join(map(re.escape, subjects(ruleset)))})", rest
        ):
            first = subject + rest[: second.start()]
            raise _mistyped(typed, "Give each goal by itself.", str(cls.read(first, ruleset)))
        if _BARE_POOL.match(rest):
            raise _mistyped(typed, "A pool needs its difficulty.", _guess(subject, rest))
        if not (parts := _GOAL.fullmatch(rest)) or parts[3] not in _RELATIONS:
            raise _mistyped(typed, "Say =, <=, >= or x, and then a number.", _guess(subject, rest))
        pool, difficulty = (int(number) if number else None for number in parts.group(1, 2))
        relation, roll = _RELATIONS[parts[3]], _roll_name(pool, difficulty)
        value = _value(typed, parts[4], f"{subject}{roll} {relation}")
        goal = cls(subject, subjects(ruleset)[subject], pool, difficulty, relation, value)
        _check_roll(typed, goal, ruleset)
        return goal

    def __str__(self) -> str:
        amount = f"{float(self.value):g}"
        if self.scores and self.relation != "x":
            amount = f"{float(100 * self.value):g}%"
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
    return found | {SUCCESS: range(1, 1000), MEAN: None}


def about_a_result(typed: str, ruleset: Ruleset) -> bool:
    """Whether some text was meant for a goal, readable or not."""
    words = re.findall(r"[^\W\d]+", typed[:200].casefold())
    known = [word for subject in subjects(ruleset) for word in subject.split()]
    return any(suggestion(word, known) for word in words)


def tabled_pools(ruleset: Ruleset) -> list[int]:
    """The pools that can be rolled, and that a row of the table decides alone."""
    assert ruleset.table is not None
    return [pool for pool in ruleset.sizes if pool <= ruleset.table.pools] or [ruleset.sizes[0]]


def _subject(text: str, ruleset: Ruleset) -> tuple[str, str]:
    known = subjects(ruleset)
    for subject in sorted(known, key=len, reverse=True):
        if found := re.match(rf"{re.escape(subject)}(?:e?s)?(?![a-wyz]):?", text):
            return subject, text[found.end() :]
    word, rest = re.findall(r"^([^\W\d]*)(.*)", text)[0]
    best, *_, worst = (each.word.casefold() for each in ruleset.definition.categories * 2)
    hint = suggestion(word, known).removeprefix(" Did you mean ").removesuffix("?")
    named = next((subject for subject in known if subject in text), None)
    named = named or (best if re.match("crit(?!.*fail)|exception", text) else worst)
    subject = MEAN if word in ("average", "avg") else hint or named
    raise _mistyped(text, f"Start with {listed(known, 'or')}.", _guess(subject, rest))


def _check_roll(typed: str, goal: Goal, ruleset: Ruleset) -> None:
    pools, pool, difficulty = tabled_pools(ruleset), goal.pool, goal.difficulty
    example = str(
        replace(goal, pool=_nearest(pool, pools), difficulty=_nearest(difficulty, DIFFICULTIES))
    )
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise _mistyped(typed, "The difficulty must be 1 to 10.", example)
    if pool is not None and pool not in pools:
        raise _mistyped(typed, f"The table has pools of {pools[0]} to {pools[-1]}.", example)


def _nearest(number: int | None, allowed: Sequence[int]) -> int | None:
    return None if number is None else min(max(number, allowed[0]), allowed[-1])


def _value(typed: str, text: str, opening: str) -> Fraction:
    """`opening` is the goal up to its number."""
    kind = "factor" if opening.endswith("x") else MEAN if opening.startswith(MEAN) else "chance"
    usual = f"{opening} " + {"factor": "0.9", MEAN: "2", "chance": "5%"}[kind]
    if not (number := _NUMBER.fullmatch(text)) or (number[2] and not int(number[2])):
        raise _mistyped(typed, f"'{excerpt(text)}' is not a number.", usual)
    written = Fraction(number[1].replace(",", ".").rstrip(".")) / int(number[2] or 1)
    value = written / 100 if number[3] else written
    if kind == MEAN and number[3]:
        raise _mistyped(typed, "A mean is a number of successes, not a percentage.", usual)
    if kind == "factor" and not 0 < value <= 100:
        raise _mistyped(typed, "A factor is more than 0, and 100 at most.", usual)
    # A bare 0.5 may mean half of the time, or half of one per cent.
    if kind == "chance" and 0 < value <= 100 and not (number[2] or number[3]):
        readings = (f"{opening} {float(each):g}%" for each in (value, 100 * value) if each < 100)
        raise _mistyped(typed, "A chance needs its % sign.", listed(readings, "or") or usual)
    if kind == "chance" and not 0 <= value <= 1:
        raise _mistyped(typed, "A chance is 0% to 100%.", usual)
    return value


def _guess(subject: str, rest: str) -> str:
    """A goal that works, from whatever can be made out."""
    found = re.search(r"(\d{1,2}) ?(?:dice )?(?:@|at|vs|d) ?(10|[1-9])\b", rest)
    found = found or _BARE_POOL.match(rest)
    roll = f" {found[1]}@{found[2] or 6}" if found else ""
    rest = rest.replace(found[0], "") if found else rest
    ending = next((ending for word, ending in _IN_WORDS.items() if word in rest), None)
    if change := _CHANGE.search(rest):
        share = int(change[2] or change[3]) / 100
        more = change[1] == "+" or change[4] == "more"
        return f"{subject}{roll} x {1 + share if more else 1 - share:g}"
    if chance := re.search(r"(?<![\d.])\d{1,2}(?:\.\d+)? ?%", rest):
        at_most = re.search("<|most|under|below|less", rest)
        relation = "<=" if at_most else ">=" if re.search(">|least|over|above", rest) else "="
        ending = f"{relation} {chance[0]}"
    usual = "x 1.1" if subject == MEAN else "x 0.5"
    return f"{subject}{roll} {usual if subject == MEAN or not ending else ending}"


def _mistyped(typed: str, cause: str, example: str) -> Refusal:
    return Refusal(f"I cannot read the goal '{excerpt(typed, 60)}'. {cause} Try: {example}")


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

"""A custom system with its formulas read: what its faces count, and what the counters come to.

A roll and its odds both go through here, so they cannot disagree.
"""

import keyword
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.dice.custom import counting, formula
from mushbridge.dice.custom.counting import Face
from mushbridge.dice.custom.formula import Formula, Value
from mushbridge.dice.custom.written import Group, Rule
from mushbridge.dice.distribution import Budget, Distribution, remembered
from mushbridge.dice.system import MOST_SIDES, mean_throws

_NAME = re.compile(r"[a-z][a-z0-9_]{1,19}")
_OUR_NAMES = (
    "pool",
    "skill",
    "modifier",
    "target",
    "difficulty",
    "face",
    "first",
    "dice",
    "score",
    "min",
    "max",
)


# What a rule can know of a contest. A file that has its own use for one of these names keeps it.
CONTEST = ("contest", "won", "lost")

Inputs = Mapping[str, int]


@dataclass(frozen=True, eq=False)
class ReadGroup:
    """`counts` has a formula for every counter in the system. With no `listed` faces, its dice
    have as many sides as the player's die."""

    name: str
    listed: list[int]
    number: Formula
    again: Formula
    replace: Formula
    reroll: Formula
    counts: tuple[Formula, ...]

    def size(self, inputs: Inputs) -> int:
        return max(formula.number(self.number, inputs), 0)

    def faces(self, inputs: Inputs) -> list[int]:
        return self.listed or list(range(1, inputs["die"] + 1))

    def never_stops(self, inputs: Inputs) -> bool:
        return all(face.again for faces in self.first_and_later(inputs) for face in faces)

    @property
    def of_a_face(self) -> tuple[Formula, ...]:
        return (self.again, self.replace, *self.counts)

    @cached_property
    def names_in_faces(self) -> set[str]:
        return set().union(*map(formula.names_in, self.of_a_face), [] if self.listed else ["die"])

    def first_and_later(self, inputs: Inputs) -> tuple[list[Face], list[Face]]:
        """What each face does, on a die's first throw and on a later one."""
        return _first_and_later(self, only(self.names_in_faces, inputs))

    def mean_throws(self, inputs: Inputs) -> float:
        first, later = self.first_and_later(inputs)
        again = (sum(face.again for face in faces) / len(faces) for faces in (first, later))
        return mean_throws(*again) * (1 + sum(face.replaced for face in first) / len(first))


def only(names: Collection[str], inputs: Inputs) -> tuple[tuple[str, int], ...]:
    """The inputs that matter to some work, as a key to remember it by."""
    return tuple(each for each in inputs.items() if each[0] in names)


# Enough are kept for the largest roll, of 20 characters with 4 groups each. So a roll works each
# out once, however often it is repeated.
@lru_cache(maxsize=80)
def _first_and_later(
    group: ReadGroup, inputs: tuple[tuple[str, int], ...]
) -> tuple[list[Face], list[Face]]:
    faces = group.faces(dict(inputs))

    def effects(first: bool) -> list[Face]:
        values: dict[str, Value] = {**dict(inputs), "face": faces, "first": first}
        again, replaced, *counts = (formula.column(f, values, len(faces)) for f in group.of_a_face)
        each = zip(zip(*counts, strict=True), again, replaced, strict=True)
        return [Face(adds, bool(goes_on), first and bool(goes)) for adds, goes_on, goes in each]

    first = effects(first=True)
    return first, effects(first=False) if group.again or group.reroll else first


@remembered
def _one_die(budget: Budget, group: ReadGroup, inputs: tuple[tuple[str, int], ...]) -> Distribution:
    """What one die adds to a system's only counter."""
    ways = counting.one_die(*_first_and_later(group, inputs), budget)
    return Distribution.of({count: n for (count,), n in ways.items()})


@dataclass(frozen=True)
class ReadRule:
    when: Formula
    score: Formula | None
    category: str
    tag: str


@dataclass(frozen=True, eq=False)
class Workings:
    """`drops` is how many of the lowest dice count for nothing, and how many of the highest."""

    counters: tuple[str, ...]
    groups: tuple[ReadGroup, ...]
    drops: tuple[Formula, ...]
    score: Formula
    rules: tuple[ReadRule, ...]

    def dropped(self, inputs: Inputs) -> tuple[int, int]:
        lowest, highest = (max(formula.number(each, inputs), 0) for each in self.drops)
        return lowest, highest

    def picked_up(self, inputs: Inputs, budget: Budget) -> list[counting.Dice]:
        picked = []
        for group in self.groups:
            first, later = group.first_and_later(inputs)
            budget.spend(4 * len(first) + 60)
            picked.append(counting.Dice(group.size(inputs), counting.one_die(first, later, budget)))
        return picked

    @cached_property
    def is_a_sum(self) -> bool:
        """Whether the score is only what the faces add up to, so that `summed` gives its odds."""
        # The sum keeps a weight for every score between the least and the most, rolled or not.
        sizes = defaultdict[str, int](lambda: MOST_SIDES)
        most = (formula.largest(group.counts[0], sizes) for group in self.groups)
        is_plain = self.counters == (self.score,) and not (self.rules or any(self.drops))
        return is_plain and max(most) <= 3

    def summed(self, inputs: Inputs, budget: Budget) -> Distribution:
        budget.spend(self.faces_effort + self.throw_effort)
        each = []
        for group in self.groups:
            one = _one_die(budget, group, only(group.names_in_faces, inputs))
            each.append(one.times(group.size(inputs), budget))
        return reduce(lambda total, more: total.plus(more, budget), each)

    def judge(
        self, values: Mapping[str, Value], rolls: int, automatic: int
    ) -> tuple[list[int], list[list[int]]]:
        """Each roll's final score, and for each rule, whether it holds for each roll."""
        scores, held = formula.column(self.score, values, rolls), []
        if automatic:
            scores = [score + automatic for score in scores]
        for rule in self.rules:
            so_far = {**values, "score": scores}
            held.append(formula.column(rule.when, so_far, rolls))
            if rule.score is not None:
                choices = zip(
                    held[-1], formula.column(rule.score, so_far, rolls), scores, strict=True
                )
                scores = [new if holds else old for holds, new, old in choices]
        return scores, held

    def verdict(self, held: Sequence[int]) -> tuple[str | None, tuple[str, ...]]:
        """The first category that a rule gives, and every tag."""
        fired = [rule for rule, holds in zip(self.rules, held, strict=True) if holds]
        category = next((rule.category for rule in fired if rule.category), None)
        return category, tuple(dict.fromkeys(rule.tag for rule in fired if rule.tag))

    @property
    def _judging(self) -> list[Formula]:
        return [self.score, *(f for rule in self.rules for f in (rule.when, rule.score or 0))]

    @cached_property
    def tested(self) -> list[int]:
        """The places of the counters of which it is only asked whether they are 0."""
        amounts = set().union(*map(formula.amounts_in, self._judging))
        return [place for place, name in enumerate(self.counters) if name not in amounts]

    @cached_property
    def steps(self) -> int:
        """How much work it is to judge one roll."""
        return sum(map(formula.steps, self._judging)) + 2 * len(self.rules)

    @cached_property
    def faces_effort(self) -> int:
        """What a budget is charged for one attempt's `first_and_later`, in every group."""
        return sum(
            formula.effort(each, len(group.listed) or MOST_SIDES) * (2 if group.again else 1)
            for group in self.groups
            for each in (group.again, *filter(None, (group.replace, group.reroll)), *group.counts)
        )

    @cached_property
    def throw_effort(self) -> int:
        """What it is charged for the formulas that are worked out again for each throw."""
        # The number of dice is wanted to check a throw, to draw it, to judge it and to word it.
        numbers = [group.number for group in self.groups] * 6
        return sum(map(formula.effort, [*numbers, *filter(None, self.drops), *self._judging]))

    @cached_property
    def names(self) -> set[str]:
        """Every name that a formula uses."""
        return self.names_in_dice.union(*map(formula.names_in, self._judging))

    @cached_property
    def names_in_dice(self) -> set[str]:
        numbers = map(formula.names_in, (*self.drops, *(group.number for group in self.groups)))
        return set().union(*numbers, *(group.names_in_faces for group in self.groups))


def read_workings(
    inputs: Sequence[str],
    groups: Sequence[Group],
    drops: Mapping[str, str | int],
    score: str | int,
    rules: Sequence[Rule],
) -> Workings:
    """A refusal names the key. `inputs` are the names of what a player gives."""
    counters = tuple(dict.fromkeys(name for group in groups for name in group.count))
    for name in counters:
        check_name(f"parameters.dice.count.{name}", name, inputs)
    totals = (*counters, *inputs, "dice")
    return Workings(
        counters,
        tuple(
            _group(f"dice (entry {n})", each, inputs, counters) for n, each in enumerate(groups, 1)
        ),
        tuple(read_formula(key, written, inputs) for key, written in drops.items()),
        read_formula("score", score, totals),
        tuple(
            _rule(f"rules (entry {n})", each, (*totals, "score")) for n, each in enumerate(rules, 1)
        ),
    )


def check_name(key: str, name: str, taken: Collection[str] = ()) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal(
            f"{key}: a name is 2 to 20 small letters, digits or _, starting with a letter."
        )
    if name in _OUR_NAMES or name in taken or keyword.iskeyword(name):
        raise Refusal(f"{key}: '{name}' already means something else. Choose another name.")


def read_formula(key: str, written: str | int, names: Collection[str]) -> Formula:
    with naming(f"parameters.{key}"):
        return formula.read(written, names)


def _group(key: str, group: Group, inputs: Sequence[str], counters: Sequence[str]) -> ReadGroup:
    def of_a_face(name: str, written: str | int) -> Formula:
        return read_formula(f"{key}.{name}", written or 0, ("face", "first", *inputs))

    sides = group.sides if isinstance(group.sides, int) else 0
    return ReadGroup(
        name=group.name,
        listed=list(group.faces or range(1, sides + 1)),
        number=read_formula(f"{key}.number", group.number, inputs),
        again=of_a_face("again", group.again),
        replace=of_a_face("replace", group.replace),
        reroll=of_a_face("reroll", group.reroll),
        counts=tuple(of_a_face(f"count.{name}", group.count.get(name, 0)) for name in counters),
    )


def _rule(key: str, rule: Rule, names: Sequence[str]) -> ReadRule:
    """A contest is decided by the scores, so a rule that gives one cannot know how it went."""
    if rule.score is None:
        names = list(dict.fromkeys((*names, *CONTEST)))
    when = formula.condition(read_formula(f"{key}.when", rule.when or 1, names))
    score = None if rule.score is None else read_formula(f"{key}.score", rule.score, names)
    return ReadRule(when, score, rule.category, rule.tag)

"""A custom system with its formulas read: what its faces count, and what the counters come to.

A roll and its odds both go through here, so they cannot disagree.
"""

import keyword
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.dice.custom import formula
from mushbridge.dice.custom.counting import Face
from mushbridge.dice.custom.formula import Formula, Value
from mushbridge.dice.custom.written import Group, Rule
from mushbridge.dice.system import mean_throws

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


@dataclass(frozen=True, eq=False)
class ReadGroup:
    """`counts` has a formula for every counter in the system."""

    name: str
    faces: list[int]
    number: Formula
    again: Formula
    counts: tuple[Formula, ...]

    def size(self, inputs: Mapping[str, int]) -> int:
        return max(formula.number(self.number, inputs), 0)

    def never_stops(self, inputs: Mapping[str, int]) -> bool:
        throws = (self._of_each_face(inputs, first) for first in (True, False))
        return all(all(formula.column(self.again, values, 1)) for values in throws)

    def _of_each_face(self, inputs: Mapping[str, int], first: bool) -> dict[str, Value]:
        return {**inputs, "face": self.faces, "first": first}

    def effects(self, inputs: Mapping[str, int], first: bool) -> list[Face]:
        """What each face does, on a die's first throw or on a later one."""
        values = self._of_each_face(inputs, first)
        again, *counts = (
            formula.column(f, values, len(self.faces)) for f in (self.again, *self.counts)
        )
        return list(map(Face, zip(*counts, strict=True), map(bool, again)))

    def first_and_later(self, inputs: Mapping[str, int]) -> tuple[list[Face], list[Face]]:
        """Both kinds of `effects`."""
        return _first_and_later(self, tuple(inputs.items()))

    def mean_throws(self, inputs: Mapping[str, int]) -> float:
        throws = self.first_and_later(inputs)
        return mean_throws(*(sum(face.again for face in faces) / len(faces) for faces in throws))


# Enough are kept for the largest roll, of 20 characters with 4 groups each. So a roll works each
# out once, however often it is repeated.
@lru_cache(maxsize=80)
def _first_and_later(
    group: ReadGroup, inputs: tuple[tuple[str, int], ...]
) -> tuple[list[Face], list[Face]]:
    first = group.effects(dict(inputs), first=True)
    return first, group.effects(dict(inputs), first=False) if group.again else first


@dataclass(frozen=True)
class ReadRule:
    when: Formula
    score: Formula | None
    category: str
    tag: str


@dataclass(frozen=True)
class Workings:
    counters: tuple[str, ...]
    groups: tuple[ReadGroup, ...]
    score: Formula
    rules: tuple[ReadRule, ...]

    def judge(self, values: Mapping[str, Value], rolls: int) -> tuple[list[int], list[list[int]]]:
        """Each roll's final score, and for each rule, whether it holds for each roll."""
        scores, held = formula.column(self.score, values, rolls), []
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
    def steps(self) -> int:
        """How much work it is to judge one roll."""
        return sum(map(formula.steps, self._judging)) + 2 * len(self.rules)

    @cached_property
    def faces_effort(self) -> int:
        """What a budget is charged for one attempt's `first_and_later`, in every group."""
        return sum(
            formula.effort(each, len(group.faces)) * (2 if group.again else 1)
            for group in self.groups
            for each in (group.again, *group.counts)
        )

    @cached_property
    def throw_effort(self) -> int:
        """What it is charged for the formulas that are worked out again for each throw."""
        # The number of dice is wanted to check a throw, to draw it, to judge it and to word it.
        numbers = [group.number for group in self.groups] * 6
        return sum(map(formula.effort, [*numbers, *self._judging]))

    @cached_property
    def names(self) -> set[str]:
        """Every name that a formula uses."""
        return self.names_in_dice.union(*map(formula.names_in, self._judging))

    @cached_property
    def names_in_dice(self) -> set[str]:
        rolling = (f for group in self.groups for f in (group.number, group.again, *group.counts))
        return set().union(*map(formula.names_in, rolling))


def read_workings(
    inputs: Sequence[str], groups: Sequence[Group], score: str | int, rules: Sequence[Rule]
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
    of_a_face = ("face", "first", *inputs)
    return ReadGroup(
        group.name,
        list(group.faces or range(1, (group.sides or 0) + 1)),
        read_formula(f"{key}.number", group.number, inputs),
        read_formula(f"{key}.again", group.again or 0, of_a_face),
        tuple(read_formula(f"{key}.count.{c}", group.count.get(c, 0), of_a_face) for c in counters),
    )


def _rule(key: str, rule: Rule, names: Sequence[str]) -> ReadRule:
    when = formula.condition(read_formula(f"{key}.when", rule.when or 1, names))
    score = None if rule.score is None else read_formula(f"{key}.score", rule.score, names)
    return ReadRule(when, score, rule.category, rule.tag)

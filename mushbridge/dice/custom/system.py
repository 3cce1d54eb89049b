"""The `custom` system. docs/reference.md describes its keys.

Version 1 draws its dice in this order, for ever: the groups as they are written, each die in turn,
and all that a die rolls again before the next die.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from operator import add
from typing import Annotated, Literal

from msgspec import Meta, field

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.custom import counting, formula
from mushbridge.dice.custom.formula import Formula, Value
from mushbridge.dice.custom.workings import Workings, read_formula, read_workings
from mushbridge.dice.custom.written import Group, Rule, Switch
from mushbridge.dice.distribution import ONE_QUERY, Budget, Distribution
from mushbridge.dice.system import EXPLOSION_DEPTH, MOST_DICE, Category, Die, System

VERSION = 1
MOST_SKILL = 1000

# How many dice, then what `counting.outcomes` gives for them.
_Outcomes = tuple[int, list[list[int]], list[int]]


class Custom(System, frozen=True, dict=True, kw_only=True):
    """`takes` names the number that a player rolls, and `at` the one that may follow an @.

    `against` is what a score is measured from, where that is not a target which the player gives.
    """

    version: int = VERSION
    takes: Literal["pool", "skill", "modifier"]
    at: Literal["none", "difficulty", "target"] = "none"
    against: str | int = 0
    score: str | int
    switches: Annotated[dict[str, Switch], Meta(max_length=6)] = field(default_factory=dict)
    groups: Annotated[tuple[Group, ...], Meta(min_length=1, max_length=4)] = field(name="dice")
    rules: Annotated[tuple[Rule, ...], Meta(max_length=30)] = ()

    def __hash__(self) -> int:
        return hash(repr(self))

    @property
    def pool(self) -> bool:  # type: ignore[override]
        return self.takes == "pool"

    @property
    def size_word(self) -> str:
        return self.takes

    @property
    def needs_successes(self) -> bool:
        return self.pool and self.at == "target"

    @property
    def d10_pool(self) -> bool:
        return self.pool and self.at == "difficulty" and all(g.sides == 10 for g in self.groups)

    @property
    def lends_categories(self) -> bool:
        """Whether plain dice against a target can be given this system's categories."""
        return self.at == "target" and not any(rule.category for rule in self.rules)

    @property
    def input_names(self) -> tuple[str, ...]:
        return (self.takes, *([] if self.at == "none" else [self.at]), *self.switches)

    @cached_property
    def workings(self) -> Workings:
        return read_workings(self.input_names, self.groups, self.score, self.rules)

    @cached_property
    def baseline(self) -> Formula:
        return read_formula("against", self.against, self.input_names)

    @cached_property
    def tags(self) -> Mapping[str, str]:
        return {rule.tag: rule.colour for rule in self.rules if rule.tag}

    def sizes(self) -> range:
        return range(MOST_DICE + 1) if self.pool else range(-MOST_SKILL, MOST_SKILL + 1)

    def difficulties(self) -> range | None:
        if self.at == "difficulty":
            return range(1, max(max(g.faces or (g.sides or 1,)) for g in self.groups) + 1)
        if self.at == "target":
            return range(1, MOST_DICE + 1) if self.pool else None
        return range(0)

    def by_score(self, categories: Sequence[Category]) -> Sequence[Category]:
        by_rule = {rule.category for rule in self.rules}
        return [c for c in categories if c.at_least is not None or c.word not in by_rule]

    def option_names(self) -> tuple[str, ...]:
        return tuple(self.switches)

    def option_words(self, option: str) -> str:
        name, _, number = option.partition("=")
        return f"{self.switches[name].says or name} {number}".strip()

    def check_option(self, name: str, number: str) -> None:
        values = self.switches[name].values
        if self.switches[name].max is None:
            super().check_option(name, number)
        elif not (number.isdecimal() and int(number) in values):
            raise Refusal(
                f"/{name} needs a number from {values[0]} to {values[-1]}, "
                f"as in /{name}={self.switches[name].example}."
            )

    def check(self, attempt: Attempt) -> None:
        if abs(attempt.difficulty or 0) > MOST_SKILL:
            raise Refusal(f"The target must be within {MOST_SKILL:,} of 0.")

    def inputs(self, attempt: Attempt) -> dict[str, int]:
        """What the player gave, by the names that formulas use. A target left out is 0."""
        given = {name: int(n or 1) for name, _, n in (o.partition("=") for o in attempt.options)}
        values = {name: given.get(name, switch.unset) for name, switch in self.switches.items()}
        return {**values, self.takes: attempt.size, self.at: attempt.difficulty or 0}

    def dice(self, attempt: Attempt) -> int:
        inputs = self.inputs(attempt)
        return sum(group.size(inputs) for group in self.workings.groups)

    def mean_dice(self, attempt: Attempt) -> float:
        inputs = self.inputs(attempt)
        return sum(group.size(inputs) * group.mean_throws(inputs) for group in self.workings.groups)

    def effort(self, throws: int) -> int:
        # Each throw is set against the baseline several times as it is judged and worded.
        each = self.workings.throw_effort + 4 * formula.effort(self.baseline)
        return self.workings.faces_effort + throws * each

    def target(self, attempt: Attempt) -> int | None:
        return attempt.difficulty if self.at == "target" else self.par(attempt)

    def par(self, attempt: Attempt) -> int:
        return formula.number(self.baseline, self.inputs(attempt)) if self.against else 0

    def roll(self, attempt: Attempt, die: Die) -> Result:
        workings, inputs = self.workings, self.inputs(attempt)
        totals, faces = [0] * len(workings.counters), list[int]()
        starts: dict[int, tuple[int, str]] = {}
        for place, face, counts in self._throws(inputs, lambda sides: die(len(sides)) - 1):
            starts.setdefault(place, (len(faces), workings.groups[place].name))
            faces.append(face)
            totals = list(map(add, totals, counts))
        values = inputs | dict(zip(workings.counters, totals, strict=True))
        (score,), held = workings.judge(values | {"dice": self.dice(attempt)}, 1)
        category, tags = workings.verdict([holds for (holds,) in held])
        named = tuple(starts.values()) if any(name for _, name in starts.values()) else ()
        return Result(int(score), tuple(faces), tags=tags, category=category, groups=named)

    def _throws(
        self, inputs: Mapping[str, int], pick: Callable[[list[int]], int]
    ) -> Iterator[tuple[int, int, counting.Counts]]:
        """Each throw's group, its face and what that counts. `pick` gives a place among faces."""
        for place, group in enumerate(self.workings.groups):
            first, later = group.first_and_later(inputs)
            for _ in range(group.size(inputs)):
                for throw in range(EXPLOSION_DEPTH + 1):
                    side = pick(group.faces)
                    effect = (later if throw else first)[side]
                    yield place, group.faces[side], effect.counts
                    if not effect.again:
                        break

    def hits(self, attempt: Attempt, result: Result) -> list[bool]:
        """In a pool, a face succeeds if it adds to the first counter."""
        shown = iter(result.faces)
        throws = self._throws(self.inputs(attempt), lambda faces: faces.index(next(shown)))
        return [self.pool and counts[0] > 0 for _, _, counts in throws]

    def picked_up(self, attempt: Attempt, budget: Budget) -> list[counting.Dice]:
        inputs, picked = self.inputs(attempt), []
        for group in self.workings.groups:
            budget.spend(4 * len(group.faces) + 60)
            first, later = group.first_and_later(inputs)
            picked.append(counting.Dice(group.size(inputs), counting.one_die(first, later, budget)))
        return picked

    def _outcomes(self, attempt: Attempt, budget: Budget) -> _Outcomes:
        budget.spend(self.workings.faces_effort + self.workings.throw_effort)
        picked = self.picked_up(attempt, budget)
        return sum(dice.number for dice in picked), *counting.outcomes(picked, budget)

    @cached_property
    def _fixed_outcomes(self) -> _Outcomes | None:
        """Where every roll has the same few dice, as in Fate, they are worked out only once."""
        if self.workings.names_in_dice.isdisjoint(self.input_names):
            with suppress(Refusal):
                return self._outcomes(Attempt(0), Budget(ONE_QUERY / 20))
        return None

    def rulings(self, attempt: Attempt, budget: Budget) -> Mapping[tuple[int, ...], int]:
        """The ways to each final score, followed by whether each rule held."""
        workings = self.workings
        dice, columns, weights = self._fixed_outcomes or self._outcomes(attempt, budget)
        budget.spend(len(weights) * (workings.steps + 6) // 3)
        values: dict[str, Value] = {**self.inputs(attempt), "dice": dice}
        values.update(zip(workings.counters, columns, strict=True))
        scores, held = workings.judge(values, len(weights))
        ways: dict[tuple[int, ...], int] = defaultdict(int)
        for ruling, weight in zip(zip(scores, *held, strict=True), weights, strict=True):
            ways[ruling] += weight
        return ways

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        rulings = self.rulings(attempt, budget)
        budget.spend(4 * len(rulings) + max(rulings)[0] - min(rulings)[0])
        if not self.rules:
            return Distribution.of({int(score): ways for (score,), ways in rulings.items()})
        verdicts = {held: self.workings.verdict(held) for held in {r[1:] for r in rulings}}
        results: dict[Result, int] = defaultdict(int)
        for ruling, ways in rulings.items():
            category, tags = verdicts[ruling[1:]]
            results[Result(int(ruling[0]), tags=tags, category=category)] += ways
        return Distribution.of_results(results)

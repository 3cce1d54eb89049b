"""Looking through a custom system's rolls for rules that never fire, and rolls with no category."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.basics.words import excerpt
from mushbridge.dice.custom import formula
from mushbridge.dice.custom.bounds import switch_settings
from mushbridge.dice.custom.formula import Values
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.dice.system import EQUAL_RIVAL, STRONGEST_RIVAL, WEAKEST_RIVAL
from mushbridge.rulebook.ruleset import Ruleset

_EFFORT = 60 * ONE_QUERY
# A skill can be set against any number, so these stand for them all.
_TARGETS = (*range(-10, 41), 50, 75, 100, 150, 200, 1000, -1000)


@dataclass(frozen=True)
class Review:
    """`extent` says which rolls were looked at. It is empty unless the system is custom."""

    faults: tuple[str, ...] = ()
    extent: str = ""

    @property
    def lines(self) -> list[str]:
        if self.extent and not self.faults:
            return [f"holds  rules: Every rule can fire, and {self.extent} has a category."]
        return [f"FAILS  rules: {fault}" for fault in self.faults]


def review(ruleset: Ruleset) -> Review:
    system = ruleset.system
    if not isinstance(system, Custom):
        return Review()
    search = _Search(ruleset, system)
    extent = search.run()
    faults = [
        f"parameters.rules (entry {place + 1}) "
        + (
            "never gives its category: an earlier rule always gives one first."
            if place in search.held
            else f"never fires: '{excerpt(system.rules[place].when, 80)}' is false for {extent}."
        )
        for place in sorted(search.idle)
    ]
    faults += [f"parameters.{key} is 0 for every face, in {extent}." for key in search.dead]
    faults += [
        f"categories: {word} is given to none of {extent.replace('every roll', 'the rolls')}."
        for word in search.unreached
    ]
    faults += filter(None, [search.gap])
    return Review(tuple(faults), "every roll" if search.covered else extent)


class _Search:
    """`idle` has the places of the rules that have had no effect so far, and `held` of those whose
    condition has been true. `dead` has the counts and repeats that no face has met, and
    `unreached` the categories not yet given. If one takes the rest, every roll is `covered`."""

    def __init__(self, ruleset: Ruleset, system: Custom) -> None:
        self._ruleset, self._system = ruleset, system
        self.idle, self.held, self.gap = set(range(len(system.rules))), set[int](), ""
        self.unreached = [category.word for category in ruleset.definition.categories]
        self.dead: list[str] = []
        for place, group in enumerate(system.groups, 1):
            self.dead += [f"dice (entry {place}).count.{name}" for name in group.count]
            repeats = (key for key in ("again", "replace", "reroll") if getattr(group, key))
            self.dead += [f"dice (entry {place}).{key}" for key in repeats]
        self.covered = any(
            c.at_least is None for c in system.by_score(ruleset.definition.categories)
        )
        self.covered |= any(rule.category and not rule.when for rule in system.rules)

    def run(self) -> str:
        """Try rolls from the smallest up, until nothing is left to find. Says which were tried."""
        budget, reached = Budget(_EFFORT), None
        with suppress(Refusal):
            for size in sorted(self._ruleset.sizes, key=abs):
                for attempt in self._attempts(size):
                    if not (self.idle or self.dead or self.unreached) and (
                        self.covered or self.gap
                    ):
                        return "every roll"
                    self._look_at(attempt, budget)
                reached = size
            unlimited = self._system.difficulties() is None
            return "every roll against the usual targets" if unlimited else "every roll"
        if reached is None:
            return "every roll that there was time to try"
        return f"every roll up to a {self._system.size_word} of {abs(reached)}"

    def _attempts(self, size: int) -> Iterator[Attempt]:
        system, allowed = self._system, self._system.difficulties()
        difficulties: Sequence[int | None] = _TARGETS if allowed is None else allowed or [None]
        categories_done = self.covered and not self.unreached
        if system.at == "target" and categories_done and "target" not in system.workings.names:
            difficulties = [1]
        rivals = (
            (None, WEAKEST_RIVAL, EQUAL_RIVAL, STRONGEST_RIVAL)
            if system.knows_contests
            else (None,)
        )
        for options in switch_settings(system, every=True, among=system.input_names):
            for difficulty, rival in product(difficulties, rivals):
                yield Attempt(size, difficulty, options, rival=rival)

    def _look_at_faces(self, attempt: Attempt) -> None:
        workings, inputs = self._system.workings, self._system.inputs(attempt)
        for place, group in enumerate(workings.groups, 1):
            first, later = group.first_and_later(inputs)
            faces = first + later
            met = {
                f"count.{c}"
                for n, c in enumerate(workings.counters)
                if any(f.counts[n] for f in faces)
            }
            met |= {"again"} if any(face.again for face in faces) else set()
            met |= {"replace"} if any(face.replaced for face in first) else set()
            each: Values = {**inputs, "face": group.faces(inputs), "first": 1}
            met |= {"reroll"} if any(formula.column(group.reroll, each, 1)) else set()
            self.dead = [
                k for k in self.dead if k.removeprefix(f"dice (entry {place}).") not in met
            ]

    def _look_at(self, attempt: Attempt, budget: Budget) -> None:
        workings, category_of = self._system.workings, self._ruleset.verdicts(attempt).category
        if self.dead:
            budget.spend(2 * workings.faces_effort)
            self._look_at_faces(attempt)
        rulings = self._system.rulings(attempt, budget)
        budget.spend(30 * len(rulings) + 1000 + workings.throw_effort)
        for score, *held in rulings:
            fired = [place for place, holds in enumerate(held) if holds]
            self.held.update(fired)
            naming = [place for place in fired if workings.rules[place].category]
            too_late = {
                p
                for p in naming[1:]
                if workings.rules[p].score is None and not workings.rules[p].tag
            }
            self.idle -= set(fired) - too_late
            category = category_of(Result(score, category=workings.verdict(held)[0]))
            if category and category.word in self.unreached:
                self.unreached.remove(category.word)
            if not (self.gap or category):
                switches = "".join(f"/{option} " for option in attempt.options)
                at = "" if attempt.difficulty is None else f"@{attempt.difficulty}"
                self.gap = (
                    f"categories: the roll {switches}{attempt.size}{at} can score {int(score)} and "
                    "have no category. Add a last category with no at_least, that no rule gives."
                )

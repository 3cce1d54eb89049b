"""A ruleset ready to roll: its definition, and its table if it has one."""

import json
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

from mushbridge.dice.attempt import OPTIONS, Die
from mushbridge.dice.bands import make_row
from mushbridge.dice.budget import Budget
from mushbridge.dice.categories import TARGET_CATEGORIES, Category, categorise
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.notation import Notation
from mushbridge.dice.system import DIFFICULTIES, MOST_DICE, System
from mushbridge.dice.systems.newdice import Newdice, TableDice
from mushbridge.errors import Refusal
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.table import Rows, Table
from mushbridge.sealed import Attempt, Result

_NOTATION = Notation()
_SURVEYED_SKILLS = range(21)


@dataclass(frozen=True)
class Ruleset:
    """Only an attempt that `settle` returned may be rolled or analysed."""

    name: str
    definition: Definition
    table: Table | None = None
    # It comes with mushbridge, and is not a file of the game's own.
    shipped: bool = field(default=False, compare=False)

    @classmethod
    def draft(cls, name: str, definition: Definition) -> Self:
        """The ruleset as its file says, with any table built afresh and not yet checked."""
        if isinstance(definition.parameters, Newdice):
            return cls(name, definition, Table.build(definition.parameters, definition.sizes[-1]))
        return cls(name, definition)

    def unbuilt(self) -> str | None:
        """A warning, if the ruleset's file has been changed since its table was built."""
        if self.table and self.table.parameters not in (None, self.definition.parameters):
            return (
                f"Note: this is the live {self.name} table, which was not built from the "
                "parameters now in the ruleset's file. Name that file to see what they would give."
            )
        return None

    @cached_property
    def system(self) -> System:
        parameters = self.definition.parameters
        if not isinstance(parameters, Newdice):
            return parameters
        assert self.table is not None
        return TableDice(self.table.rows, plain_dice=parameters.plain_dice_after is not None)

    @cached_property
    def sizes(self) -> range:
        """The pools or skills allowed. A table sets its own largest pool."""
        if isinstance(self.system, TableDice) and not self.system.plain_dice:
            return range(min(self.definition.sizes[0], self.system.pools), self.system.pools + 1)
        return self.definition.sizes

    def system_for(self, attempt: Attempt) -> System:
        return _NOTATION if attempt.handfuls else self.system

    def counts_successes(self, attempt: Attempt) -> bool:
        return self.system_for(attempt).pool

    def settle(self, attempt: Attempt, most_dice: int = MOST_DICE) -> Attempt:
        """The attempt with its defaults filled in, or a refusal that says what is not allowed."""
        system = self.system_for(attempt)
        subject = "Plain dice notation" if attempt.handfuls else f"The {self.name} ruleset"
        for option in attempt.options:
            if option not in system.options:
                raise Refusal(f"{subject} has no /{option} ({OPTIONS[option]}).")
        if not attempt.handfuls and attempt.size not in self.sizes:
            what = "pools" if system.pool else "skills"
            raise Refusal(
                f"{subject} takes {what} of {self.sizes[0]} to {self.sizes[-1]}, "
                f"not {attempt.size}."
            )
        if system.dice(attempt) > most_dice:
            raise Refusal(f"That is {system.dice(attempt):,} dice; the limit is {most_dice}.")
        system.check(attempt)
        difficulty = attempt.difficulty
        allowed = system.difficulties()
        if difficulty is None and not attempt.handfuls:
            difficulty = self.definition.default_difficulty
        elif allowed is not None and difficulty not in allowed:
            if len(allowed) < 2:
                raise Refusal(f"{subject} has no difficulty to set. Add or subtract instead: 5-2.")
            raise Refusal(
                f"The difficulty must be {allowed[0]} to {allowed[-1]}, not {difficulty}."
            )
        return Attempt(attempt.size, difficulty, tuple(sorted(attempt.options)), attempt.handfuls)

    def roll(self, attempt: Attempt, die: Die) -> Result:
        return self.system_for(attempt).roll(attempt, die)

    def replay(self, attempt: Attempt, result: Result) -> Result | None:
        """What another roll's dice come to here. None if this ruleset would not roll just those."""
        dice = iter(filter(None, (result.d1000, *result.faces)))
        try:
            again = self.roll(self.settle(attempt), lambda sides: min(next(dice, 1), sides))
        except Refusal:
            return None
        return again if (again.d1000, again.faces) == (result.d1000, result.faces) else None

    def gives(self, attempt: Attempt, result: Result) -> bool:
        """Whether the result's own dice come to its score."""
        return self.replay(attempt, result) == result

    def odds(self, attempt: Attempt, budget: Budget | None = None) -> Distribution:
        budget = budget or Budget()
        odds = self.system_for(attempt).odds(attempt, budget)
        # Whoever asks will read the answer several times over.
        budget.spend(16 * len(odds.weights), odds.total.bit_length())
        return odds

    def categories(self, attempt: Attempt) -> tuple[Category, ...]:
        """The categories that this attempt can fall in, best first: none without a target."""
        if self.system_for(attempt).target(attempt) is None:
            return ()
        if attempt.handfuls and self.system.pool:
            return TARGET_CATEGORIES
        return self.definition.categories

    def category(self, attempt: Attempt, score: int) -> Category | None:
        system, categories = self.system_for(attempt), self.categories(attempt)
        target = system.target(attempt)
        if target is None:
            return None
        if system.fumbled(attempt, score):
            return categories[-1]
        return categorise(categories, score if system.pool else self._better * (score - target))

    def category_chances(self, attempt: Attempt, odds: Distribution) -> dict[Category, Fraction]:
        ways = dict.fromkeys(self.categories(attempt), 0)
        for score, weight in odds.items():
            if category := self.category(attempt, score):
                ways[category] += weight
        return {category: Fraction(weight, odds.total) for category, weight in ways.items()}

    @property
    def _better(self) -> int:
        return 1 if self.definition.wins == "high" else -1

    def standing(self, attempt: Attempt, score: int) -> int:
        """A score on a scale where higher is better, whichever way this ruleset runs."""
        return self._better * (score - self.system_for(attempt).par(attempt))

    def standings(self, attempt: Attempt, odds: Distribution) -> Distribution:
        return odds.map(lambda score: self.standing(attempt, score))

    def counted(self, attempt: Attempt, score: int) -> int:
        return self.system_for(attempt).counted(score)

    def contest_standing(self, attempt: Attempt, score: int) -> int | None:
        """A score as it stands in an opposed roll, where the higher wins. None loses to any."""
        if self.system_for(attempt).fumbled(attempt, score):
            return None
        return self.standing(attempt, self.counted(attempt, score))

    def opposed(
        self,
        ours: tuple[Attempt, Distribution],
        theirs: tuple[Attempt, Distribution],
        budget: Budget,
    ) -> tuple[Fraction, Fraction, Fraction]:
        """The chances of a win, a tie and a loss."""
        ends = [(a, end) for a, odds in (ours, theirs) for end in (odds.lowest, odds.highest)]
        below_all = min(self.standing(attempt, end) for attempt, end in ends) - 1

        def standings(attempt: Attempt, odds: Distribution) -> Distribution:
            return odds.map(
                lambda score: (
                    below_all if (s := self.contest_standing(attempt, score)) is None else s
                )
            )

        we, they = standings(*ours), standings(*theirs)
        budget.spend(2 * len(we.weights), we.total.bit_length(), they.total.bit_length())
        return we.against(they)

    def survey(self) -> list[Attempt]:
        """The plain rolls that stand for the whole ruleset in checks, comparisons and charts."""
        if not self.system.pool:
            skills = [skill for skill in self.sizes if skill in _SURVEYED_SKILLS]
            return [Attempt(skill) for skill in skills or self.sizes[: len(_SURVEYED_SKILLS)]]
        difficulties = self.system.difficulties() or DIFFICULTIES
        pools = [pool for pool in self.sizes if pool >= 1]
        return [Attempt(pool, difficulty) for pool in pools for difficulty in difficulties]

    def rows(self) -> Rows:
        """The table; or for any other pool ruleset, the d1000 table that its odds would make."""
        if self.table:
            return self.table.rows
        if not self.system.pool:
            raise Refusal(f"{self.name} is not a pool ruleset, so it has no d1000 table.")
        return {(a.size, a.difficulty or 0): make_row(self.odds(a)) for a in self.survey()}

    @cached_property
    def snapshot(self) -> str:
        """Everything that decides a roll, as text for the ledger to keep beside the rolls."""
        table = tablefile.dump(self.table) if self.table else None
        return json.dumps({"name": self.name, "ruleset": self.definition.as_data(), "table": table})

    @cached_property
    def digest(self) -> str:
        return sha256(self.snapshot.encode()).hexdigest()

    @classmethod
    def from_snapshot(cls, snapshot: str) -> Self:
        kept: dict[str, Any] = json.loads(snapshot)
        table = tablefile.parse(kept["table"]) if kept["table"] else None
        return cls(kept["name"], Definition.read(kept["ruleset"]), table)


def attempt_name(attempt: Attempt) -> str:
    """How checks and comparisons name a surveyed roll."""
    if attempt.difficulty is None:
        return f"skill {attempt.size}"
    return f"{attempt.size}@{attempt.difficulty}"

"""A ruleset ready to roll: which attempts it allows, their rolls and odds, and its verdicts."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result, Throw
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.distribution import ONE_QUERY, Budget, Distribution
from mushbridge.dice.notation import Notation
from mushbridge.dice.system import (
    AUTO,
    DIFFICULTIES,
    MOST_DICE,
    TARGET_CATEGORIES,
    TWICE,
    Die,
    System,
)
from mushbridge.dice.systems.newdice import Newdice, TableDice, make_row
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.definition import Definition, Team
from mushbridge.rulebook.table import Rows, Table
from mushbridge.rulebook.verdicts import Verdicts

_NOTATION = Notation()
_SURVEYED_SKILLS = range(21)
_SURVEYED_CUSTOM_POOLS = 20
_LARGER_POOLS_EFFORT = 20 * ONE_QUERY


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
        if TWICE.keys() <= set(attempt.options):
            raise Refusal("/adv and /dis cancel each other out. Leave out both.")
        for name, _, number in (option.partition("=") for option in attempt.options):
            _check_option(system, subject, name, number)
        if not attempt.handfuls and attempt.size not in self.sizes:
            even = "even " if self.sizes.step == 2 else ""
            raise Refusal(
                f"{subject} takes {even}{system.size_word}s of {self.sizes[0]} to "
                f"{self.sizes[-1]}, not {attempt.size}."
            )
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
        options = tuple(sorted(attempt.options))
        settled = structs.replace(attempt, difficulty=difficulty, options=options)
        if system.dice(settled) > most_dice:
            raise Refusal(f"That is {system.dice(settled):,} dice; the limit is {most_dice}.")
        system.check(settled)
        return settled

    def roll(self, attempt: Attempt, die: Die) -> Result:
        system = self.system_for(attempt)
        first = system.roll(attempt, die)
        if not system.is_twice(attempt):
            return first
        return self.better_of(attempt, first, system.roll(attempt, die))

    def better_of(self, attempt: Attempt, first: Result, second: Result) -> Result:
        """The throw that /adv or /dis keeps, with the other beside it."""
        preference = self.verdicts(attempt).preference
        if preference(second) > preference(first):
            return structs.replace(second, other=first, second=True)
        return structs.replace(first, other=second)

    def throw(self, player: str | None, name: str, attempt: Attempt, result: Result) -> Throw:
        """Someone's result, with the category that it is given."""
        category = self.verdicts(attempt).category(result)
        return Throw(player, name, attempt, result, category.word if category else None)

    def replay(self, attempt: Attempt, result: Result) -> Result | None:
        """What another roll's dice come to here. None if this ruleset would not roll just those."""
        if self.system_for(attempt).is_twice(attempt):
            return None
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
        if self.system_for(attempt).is_twice(attempt):
            odds = odds.better_of_two(self.verdicts(attempt).preference, budget)
        # Whoever asks will read the answer several times over.
        budget.spend(16 * len(odds.weights), odds.total.bit_length())
        return odds

    def verdicts(self, attempt: Attempt) -> Verdicts:
        own, categories = self.system, self.definition.categories
        if not attempt.handfuls:
            return Verdicts(own, attempt, categories, self.better(attempt), self.botch)
        # Plain dice borrow a ruleset's categories only where those go by the lead over a target.
        if own.pool or (isinstance(own, Custom) and not own.lends_categories):
            categories = TARGET_CATEGORIES
        return Verdicts(_NOTATION, attempt, categories, self.better(attempt), botch=None)

    @cached_property
    def botch(self) -> str | None:
        """The word of the category or tag that counts as a botch, if any does.

        Unless the file says, it is the one called BOTCH; or a pool's worst, if that is below 0.
        """
        definition = self.definition
        if definition.botch is not None:
            return definition.botch or None
        words = [category.word for category in definition.categories]
        named = next((w for w in (*words, *self.system.tags) if w.casefold() == "botch"), None)
        if named or not self.tableable or len(words) < 2:
            return named
        return words[-1] if (definition.categories[-2].at_least or 0) <= 0 else None

    @property
    def botch_below(self) -> int:
        """The lowest score that is no botch, for a table. It is 0 where no score alone is one."""
        *better, worst = self.definition.categories
        by_score = better and worst.word == self.botch and self.tableable
        return (better[-1].at_least or 0) if by_score else 0

    def better(self, attempt: Attempt) -> int:
        """1 if high scores win, or -1 if low ones do. More successes are always better."""
        counted = any(handful.passing for handful in attempt.handfuls)
        return 1 if counted or self.definition.wins == "high" else -1

    def standing(self, attempt: Attempt, score: int) -> int:
        """A score on a scale where higher is better, whichever way this ruleset runs."""
        return self.better(attempt) * (score - self.system_for(attempt).par(attempt))

    def standings(self, attempt: Attempt, odds: Distribution) -> Distribution:
        return odds.map(lambda score: self.standing(attempt, score))

    def counted(self, attempt: Attempt, score: int) -> int:
        return self.system_for(attempt).counted(score)

    def survey(self) -> list[Attempt]:
        """The plain rolls that stand for the whole ruleset in checks, comparisons and charts."""
        if isinstance(self.system, Custom):
            return self._custom_survey
        if not self.system.pool:
            skills = [skill for skill in self.sizes if skill in _SURVEYED_SKILLS]
            return [Attempt(skill) for skill in skills or self.sizes[: len(_SURVEYED_SKILLS)]]
        pools = [pool for pool in self.sizes if pool >= 1]
        return [
            Attempt(pool, difficulty) for pool in pools for difficulty in self.usual_difficulties
        ]

    @cached_property
    def _custom_survey(self) -> list[Attempt]:
        """Its switches change the dice, so each is tried too. It stops where odds get too slow."""
        system = self.system
        assert isinstance(system, Custom)
        settings = [(), *((switch.typed(name),) for name, switch in system.switches.items())]
        pools = [pool for pool in self.sizes if pool >= 1]
        sizes = pools[:_SURVEYED_CUSTOM_POOLS] if system.size_name == "pool" else self.sizes
        usual = self.definition.default_difficulty
        difficulties, attempts = self.usual_difficulties if system.pool else [usual], []
        with suppress(Refusal):
            for size in sizes:
                for options in settings:
                    self.odds(Attempt(size, usual, options), Budget(ONE_QUERY / 4))
                attempts += [Attempt(size, d, each) for each in settings for d in difficulties]
            # A table would have rows for the larger pools too.
            budget = Budget(_LARGER_POOLS_EFFORT / len(difficulties))
            for size in pools[len(sizes) :] if self.tableable else ():
                self.odds(Attempt(size, usual), budget)
                attempts += [Attempt(size, difficulty) for difficulty in difficulties]
        return attempts

    @property
    def usual_difficulties(self) -> Sequence[int | None]:
        """A pool's first ten difficulties; or just None, where it has no difficulty."""
        return (self.system.difficulties() or [None])[: len(DIFFICULTIES)]

    def rows(self) -> Rows:
        """The table; or for any other pool ruleset, the d1000 table that its odds would make."""
        if self.table:
            return self.table.rows
        self.require_tableable()
        plain = (attempt for attempt in self.survey() if not attempt.options)
        return {(a.size, a.difficulty or 0): make_row(self.odds(a)) for a in plain}

    @property
    def tableable(self) -> bool:
        return self.system.tableable

    def require_tableable(self) -> None:
        if not self.system.pool:
            raise Refusal(f"{self.name} is not a pool ruleset, so it has no d1000 table.")
        if not self.tableable:
            raise Refusal(f"{self.name} has rules that read the dice, so it has no d1000 table.")

    @property
    def team(self) -> Team:
        return self.require_team()

    def require_team(self) -> Team:
        if not (team := self.definition.teamwork):
            raise Refusal(
                f"The {self.name} ruleset does not say how helpers count. Staff can set its "
                "team.helpers_add to dice or successes."
            )
        return team

    def judged_like(self, other: "Ruleset") -> Self:
        """This ruleset with another's categories, and its idea of a botch."""
        theirs = other.definition
        definition = replace(self.definition, categories=theirs.categories, botch=theirs.botch)
        return replace(self, definition=definition)

    def worded_like(self, other: "Ruleset") -> Self:
        """This ruleset under the words of its later self, so that a new word is no new result."""
        ours, theirs = self.definition.categories, other.definition.categories
        is_bound = isinstance(self.system, Custom) and any(r.category for r in self.system.rules)
        is_bound |= bool(self.system.losing_words)
        if self.name != other.name or len(ours) != len(theirs) or is_bound:
            return self
        pairs = zip(ours, theirs, strict=True)
        worded = tuple(structs.replace(mine, word=each.word) for mine, each in pairs)
        definition = replace(self.definition, categories=worded, botch=other.definition.botch)
        return replace(self, definition=definition)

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
        return cls(kept["name"], Definition.read(kept["ruleset"], recorded=True), table)


def _check_option(system: System, subject: str, name: str, number: str) -> None:
    if name in system.option_names():
        system.check_option(name, number)
    elif name in TWICE:
        if number:
            raise Refusal(f"/{name} takes no number.")
    elif name != AUTO or not system.pool:
        raise Refusal(f"{subject} has no /{name}.")
    elif not (number.isdecimal() and 1 <= int(number) <= MOST_DICE):
        raise Refusal(
            f"/{AUTO} needs a number of successes from 1 to {MOST_DICE}, as in /{AUTO}=2."
        )


def attempt_name(attempt: Attempt) -> str:
    """How checks and comparisons name a surveyed roll."""
    switches = "".join(f" /{option}" for option in attempt.options)
    if attempt.difficulty is None:
        return f"skill {attempt.size}{switches}"
    return f"{attempt.size}@{attempt.difficulty}{switches}"

"""The `custom` system, whose dice and rules a ruleset file gives. See docs/reference/rules.md.

`written.py` has the parts of the file, and `workings.py` the same with their formulas read. A roll
is thrown by `throwing.py`, and every possible roll by `outcomes.py`. Both end in the counters, from
which the same rules give a result.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.basics.words import listed
from mushbridge.dice.custom import formula
from mushbridge.dice.custom.formula import Formula, Value
from mushbridge.dice.custom.outcomes import Outcomes, outcomes_of
from mushbridge.dice.custom.throwing import Hand
from mushbridge.dice.custom.workings import (
    CONTEST,
    Workings,
    read_formula,
    read_workings,
)
from mushbridge.dice.custom.written import Group, Names, Rule, Switch
from mushbridge.dice.distribution import Budget, Distribution, remembered
from mushbridge.dice.system import (
    EQUAL_RIVAL,
    MOST_DICE,
    MOST_SIDES,
    Category,
    DiceCount,
    Die,
    System,
)

# Release 2 wrote version 1, and does not know the keys that follow `rules`.
VERSION = 2
MOST_SKILL = 1000

# For each thing that a system `takes`: its name in formulas, and in words.
_TAKES = {
    "pool": ("pool", "pool"),
    "skill": ("skill", "skill"),
    "modifier": ("modifier", "modifier"),
    "die": ("die", "die size"),
    "dice": ("pool", "pool"),
}


class Custom(System, frozen=True, dict=True, kw_only=True):
    """`takes` names what a player rolls, and `at` the number that may follow an @.

    `against` is what a score is measured from, where that is not a target which the player gives.
    """

    version: int = 1
    takes: Literal["pool", "skill", "modifier", "die", "dice"]
    at: Literal["none", "difficulty", "target"] = "none"
    against: str | int = 0
    score: str | int
    switches: Annotated[dict[str, Switch], Meta(max_length=8)] = field(default_factory=dict)
    groups: Annotated[tuple[Group, ...], Meta(min_length=1, max_length=4)] = field(name="dice")
    rules: Annotated[tuple[Rule, ...], Meta(max_length=30)] = ()
    fixed_difficulty: DiceCount | None = None
    floor: DiceCount | None = None
    floor_says: Annotated[str, Meta(max_length=24)] = ""
    drop_lowest: str | int = 0
    drop_highest: str | int = 0
    most_rerolled: DiceCount = MOST_DICE
    extended_adds: Annotated[int, Meta(ge=-10, le=0)] = 0
    counts_as: str | int = "score"
    cannot_win: Names = ()
    ladder: Annotated[dict[str, int], Meta(max_length=30)] = field(default_factory=dict)
    totals: Annotated[dict[str, Names], Meta(max_length=6)] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash(repr(self))

    def unused_keys(self) -> list[str]:
        """Those of version 2 that it does not set, and so is stored without."""
        bare = Custom(takes=self.takes, score=self.score, groups=self.groups)
        newer = self.__struct_fields__[self.__struct_fields__.index("rules") + 1 :]
        return [key for key in newer if getattr(self, key) == getattr(bare, key)]

    # What kind of system it is.

    @property
    def pool(self) -> bool:  # type: ignore[override]
        return self.takes == "pool"

    @property
    def size_name(self) -> str:
        return _TAKES[self.takes][0]

    @property
    def size_word(self) -> str:
        return _TAKES[self.takes][1]

    @property
    def takes_dice(self) -> bool:
        return self.takes in ("die", "dice")

    @property
    def needs_successes(self) -> bool:
        return self.pool and self.at == "target"

    @cached_property
    def own_sides(self) -> int | None:
        sides, *others = {group.sides for group in self.groups}
        is_counted = self.size_name == "pool" and not others
        return sides if is_counted and isinstance(sides, int) else None

    @cached_property
    def tableable(self) -> bool:
        """Version 1 never was, and which category is its botch depends on that."""
        is_plain = not any(rule.tag or rule.category for rule in self.rules)
        is_d10_pool = self.pool and self.at == "difficulty" and self.own_sides == 10
        return self.version > 1 and is_plain and is_d10_pool

    @property
    def lends_categories(self) -> bool:
        """Whether plain dice against a target can be given this system's categories."""
        return self.at == "target" and not any(rule.category for rule in self.rules)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        switches = (switch.called or name for name, switch in self.switches.items())
        ours = {self.at: self.at != "none", "modifier": self.takes_dice, "floored": self.floor}
        return (self.size_name, *filter(ours.get, ours), *switches)

    @cached_property
    def workings(self) -> Workings:
        drops = {"drop_lowest": self.drop_lowest, "drop_highest": self.drop_highest}
        return read_workings(self.input_names, self.groups, drops, self.score, self.rules)

    @cached_property
    def baseline(self) -> Formula:
        return read_formula("against", self.against, self.input_names)

    @cached_property
    def counting_formula(self) -> Formula:
        return read_formula("counts_as", self.counts_as, ["score"])

    @property
    def sheet_switches(self) -> dict[str, Switch]:
        """Those that a stat fills in."""
        return {name: switch for name, switch in self.switches.items() if switch.stat}

    @cached_property
    def knows_contests(self) -> bool:
        own = {*self.input_names, *self.workings.counters}
        return any(name in self.workings.names - own for name in CONTEST)

    @property
    def rerolls_some(self) -> bool:
        return any(group.reroll for group in self.groups)

    @cached_property
    def tags(self) -> Mapping[str, str]:
        return {rule.tag: rule.colour for rule in self.rules if rule.tag}

    @property
    def tag_totals(self) -> Mapping[str, Sequence[str]]:
        return self.totals

    @property
    def losing_words(self) -> Sequence[str]:
        return self.cannot_win

    def by_score(self, categories: Sequence[Category]) -> Sequence[Category]:
        """From version 2, the worst takes the rest if no other does, though a rule gives it too."""
        by_rule = {rule.category for rule in self.rules}
        if self.version > 1 and all(c.word in by_rule for c in categories if c.at_least is None):
            by_rule -= {worst.word for worst in categories[-1:]}
        return [c for c in categories if c.at_least is not None or c.word not in by_rule]

    # What a player may ask for.

    def sizes(self) -> range:
        if self.takes == "die":
            return range(2, MOST_SIDES + 1, 2)
        if self.size_name == "pool":
            return range(-MOST_DICE if self.floor else 0, MOST_DICE + 1)
        return range(-MOST_SKILL, MOST_SKILL + 1)

    def difficulties(self) -> range | None:
        if self.at == "difficulty" and self.fixed_difficulty:
            return range(self.fixed_difficulty, self.fixed_difficulty + 1)
        if self.at == "difficulty":
            highest = (max(group.listed or [MOST_SIDES]) for group in self.workings.groups)
            return range(1, max(highest) + 1)
        if self.at == "target":
            return range(1, MOST_DICE + 1) if self.pool else None
        return range(0)

    def option_names(self) -> tuple[str, ...]:
        return tuple(self.switches)

    def check_option(self, name: str, number: str) -> None:
        switch = self.switches[name]
        if switch.max is None and number:
            raise Refusal(f"/{name} takes no number.")
        if switch.max and not (number.isdecimal() and int(number) in switch.values):
            raise Refusal(
                f"/{name} needs a number from {switch.min} to {switch.max}, "
                f"as in /{name}={switch.example}."
            )

    def check(self, attempt: Attempt) -> None:
        for what, number in (("target", attempt.difficulty or 0), ("modifier", attempt.plus)):
            if abs(number) > MOST_SKILL:
                raise Refusal(f"The {what} must be within {MOST_SKILL:,} of 0.")
        if choices := self.clash(attempt):
            raise Refusal(f"Choose one of {listed(f'/{each}' for each in choices)}.")

    def clash(self, attempt: Attempt) -> tuple[str, ...]:
        """Some switches of which the attempt may have only one, if it has more."""
        given = _given(attempt)
        for name, switch in self.switches.items():
            if name in given and given.keys() & switch.not_with:
                return (name, *switch.not_with)
        return ()

    def opposite(self, attempt: Attempt) -> list[str]:
        given = _given(attempt)
        return [s.opposite for name, s in self.switches.items() if s.opposite and name in given]

    def inputs(self, attempt: Attempt) -> dict[str, int]:
        """What the player gave, by the names that formulas use. A target left out is 0."""
        given, size = _given(attempt), self.asked_for(attempt)
        values = {self.size_name: size, self.at: attempt.difficulty or 0}
        if self.floor:
            values |= {self.size_name: max(size, self.floor), "floored": size < self.floor}
        if self.takes_dice:
            values["modifier"] = attempt.plus
        for name, switch in self.switches.items():
            values[switch.called or name] = given.get(name, switch.unset)
        return values

    def asked_for(self, attempt: Attempt) -> int:
        """The pool or skill, with what its switches add and before any floor."""
        given = _given(attempt).items()
        return attempt.size + sum(self.switches[s].adds * n for s, n in given if s in self.switches)

    def dice(self, attempt: Attempt) -> int:
        inputs = self.inputs(attempt)
        return sum(group.size(inputs) for group in self.workings.groups)

    def mean_dice(self, attempt: Attempt) -> float:
        inputs = self.inputs(attempt)
        each = (group.size(inputs) * group.mean_throws(inputs) for group in self.workings.groups)
        return sum(each) + attempt.again

    def effort(self, throws: int) -> int:
        # Each throw is set against the baseline several times as it is judged and worded.
        each = self.workings.throw_effort + 4 * formula.effort(self.baseline)
        each += 4 * formula.steps(self.counting_formula)
        return self.workings.faces_effort + throws * each

    # How it is worded.

    def option_words(self, option: str) -> str:
        name, _, number = option.partition("=")
        return f"{self.switches[name].says or name} {number}".strip()

    def switches_add(self, attempt: Attempt) -> int:
        is_all_dice = self.pool and not self.floor
        return (self.dice(attempt) if is_all_dice else self.asked_for(attempt)) - attempt.size

    def size_words(self, attempt: Attempt) -> str:
        size, said = self.asked_for(attempt), super().size_words(attempt)
        if self.takes_dice:
            said = f"d{size}" if self.takes == "die" else f"{size}D"
            said += f"{attempt.plus:+}" if attempt.plus else ""
        if self.floor and size < self.floor:
            said += f" ({self.floor_says or f'raised to {self.floor}'})"
        return said

    def score_word(self, score: int) -> str:
        rungs = sorted((floor, word) for word, floor in self.ladder.items())
        reached = [rung for rung in rungs if rung[0] <= score] or rungs[:1]
        return reached[-1][1] if reached else ""

    # Its rolls and its odds.

    def target(self, attempt: Attempt) -> int | None:
        return attempt.difficulty if self.at == "target" else self.par(attempt)

    def par(self, attempt: Attempt) -> int:
        return formula.number(self.baseline, self.inputs(attempt)) if self.against else 0

    def counted(self, score: int) -> int:
        return formula.number(self.counting_formula, {"score": score})

    def later_round(self, throws: int) -> int:
        return throws * self.extended_adds

    def roll(self, attempt: Attempt, die: Die) -> Result:
        hand = Hand(self.workings, self.inputs(attempt), attempt.earlier, die)
        more = hand.reroll(attempt.again)
        columns = [[total] for total in hand.totals(more)]
        (score,), held = self._judge(attempt, Outcomes(len(hand.dice), columns, [1]))
        category, tags = self.workings.verdict([holds for (holds,) in held])
        faces, groups = list[int](), []
        for place, dice in groupby(hand.dice, key=attrgetter("group")):
            groups.append((len(faces), self.groups[place].name))
            faces += [face for each in dice for face in each.faces]
        groups += [(len(faces), "again")] if more else []
        faces += [face for each in more for face in each.faces]
        named = tuple(groups) if any(name for _, name in groups) else ()
        return Result(int(score), tuple(faces), tags=tags, category=category, groups=named)

    def hits(self, attempt: Attempt, result: Result) -> list[bool]:
        """In a pool, a face succeeds if it adds to the first counter."""
        hand = Hand(self.workings, self.inputs(attempt), result.faces)
        dice = (*hand.dice, *hand.reroll(attempt.again))
        return [self.pool and counts[0] > 0 for each in dice for counts in each.counts]

    def rerollable(self, attempt: Attempt) -> int:
        hand = Hand(self.workings, self.inputs(attempt), attempt.earlier)
        return min(len(hand.may_reroll()), self.most_rerolled)

    def _judge(self, attempt: Attempt, outcomes: Outcomes) -> tuple[list[int], list[list[int]]]:
        workings, rolls = self.workings, len(outcomes.weights)
        values: dict[str, Value] = dict.fromkeys(CONTEST, 0)
        values.update(self.inputs(attempt), dice=outcomes.dice)
        values.update(zip(workings.counters, outcomes.columns, strict=True))
        auto = self.automatic(attempt)
        scores, held = workings.judge(values, rolls, auto)
        if attempt.rival is None:
            return scores, held
        rival = attempt.rival + self.par(attempt)
        counted = formula.column(self.counting_formula, {"score": scores}, rolls)
        contest: dict[str, Value] = {"contest": 1}
        if attempt.rival != EQUAL_RIVAL:
            contest.update(won=[n > rival for n in counted], lost=[n < rival for n in counted])
        own = (*self.input_names, *workings.counters)
        values.update(each for each in contest.items() if each[0] not in own)
        return workings.judge(values, rolls, auto)

    def rulings(self, attempt: Attempt, budget: Budget) -> Mapping[tuple[int, ...], int]:
        """The ways to each final score, followed by whether each rule held."""
        outcomes = outcomes_of(self.workings, self.inputs(attempt), attempt, budget)
        passes = 1 if attempt.rival is None else 2
        budget.spend(passes * len(outcomes.weights) * (self.workings.steps + 6) // 3)
        scores, held = self._judge(attempt, outcomes)
        ways: dict[tuple[int, ...], int] = defaultdict(int)
        for ruling, weight in zip(zip(scores, *held, strict=True), outcomes.weights, strict=True):
            ways[ruling] += weight
        return ways

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        if self.workings.is_a_sum and not attempt.earlier:
            return self.workings.summed(self.inputs(attempt), budget).shifted(
                self.automatic(attempt)
            )
        if self._size_adds is None or attempt.earlier or attempt.rival is not None:
            return self._by_rules(budget, attempt)
        odds = self._for_any_size(budget, replace(attempt, size=0))
        return odds.shifted(attempt.size) if self._size_adds else odds

    @cached_property
    def _size_adds(self) -> bool | None:
        """True if the skill is only added on, as in 2d6+1, and False if it is only a target.

        Either way, one working serves every skill. None if the skill does more than that.
        """
        workings, size = self.workings, self.size_name
        if self.floor or size in workings.names_in_dice:
            return None
        if size not in workings.names:
            return False
        return True if formula.only_adds(workings.score, size) and not self.rules else None

    @cached_property
    def _for_any_size(self) -> Callable[[Budget, Attempt], Distribution]:
        return remembered(self._by_rules)

    def _by_rules(self, budget: Budget, attempt: Attempt) -> Distribution:
        rulings = self.rulings(attempt, budget)
        budget.spend(4 * len(rulings) + max(rulings)[0] - min(rulings)[0])
        if not any(rule.tag or rule.category for rule in self.rules):
            scores: dict[int, int] = defaultdict(int)
            for ruling, ways in rulings.items():
                scores[int(ruling[0])] += ways
            return Distribution.of(scores)
        verdicts = {held: self.workings.verdict(held) for held in {r[1:] for r in rulings}}
        results: dict[Result, int] = {}
        for ruling, ways in rulings.items():
            category, tags = verdicts[ruling[1:]]
            result = Result(int(ruling[0]), (), None, tags, category)
            results[result] = results.get(result, 0) + ways
        return Distribution.of_results(results)


def _given(attempt: Attempt) -> dict[str, int]:
    """Each switch of the attempt, with its number or else 1."""
    return {name: int(n or 1) for name, _, n in (o.partition("=") for o in attempt.options)}

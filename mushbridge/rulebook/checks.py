"""What a sound table obeys, proved or refuted over every roll in a ruleset's survey."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import listed, percent
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.systems.newdice import D1000
from mushbridge.rulebook.review import review
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.rulebook.table import check_coverage

# A lift is a die that adds this many times what either neighbour adds, and visibly more.
_LIFT_RATIO = 2
_LIFT_MARGIN = Fraction(2, 100)


class _Grid:
    """Odds by attempt. `exact` odds must move strictly; rounded ones may stand still."""

    def __init__(self, ruleset: Ruleset, odds: Mapping[Attempt, Distribution], exact: bool) -> None:
        self.exact, self.botch_below, self._step = exact, ruleset.botch_below, ruleset.sizes.step
        self.botch = {a: ruleset.verdicts(a).botch_chance(d) for a, d in odds.items()}
        self.odds = {
            a: d if ruleset.system.pool else ruleset.standings(a, d) for a, d in odds.items()
        }

    def steps(self, dice: int = 0, harder: int = 0) -> Iterator[tuple[Attempt, Attempt]]:
        for attempt in self.odds:
            difficulty = attempt.difficulty and attempt.difficulty + harder
            after = Attempt(attempt.size + dice * self._step, difficulty, attempt.options)
            if after in self.odds:
                yield attempt, after


# How bad a counter-example is, the roll where it shows, and its words.
_Fault = tuple[Fraction, Attempt, str]
_PLACES_NAMED = 10


@dataclass(frozen=True)
class PropertyCheck:
    """One property, the rolls that break it, and the worst of those in words."""

    name: str
    claim: str
    faults: tuple[Attempt, ...] = ()
    worst: str = ""

    def __str__(self) -> str:
        if not self.faults:
            return f"holds  {self.name}: {self.claim}"
        return f"FAILS  {self.name}: {self.claim} {self.evidence}"

    @property
    def evidence(self) -> str:
        places = [attempt_name(attempt) for attempt in self.faults[:_PLACES_NAMED]]
        if len(self.faults) > _PLACES_NAMED:
            places.append(f"{len(self.faults) - _PLACES_NAMED} more")
        return f"Worst: {self.worst} Broken at {listed(places)}."


def _botch_moves(
    grid: _Grid, likelier_first: Iterable[tuple[Attempt, Attempt]]
) -> Iterator[_Fault]:
    for should_be_more, should_be_less in likelier_first:
        more, less = grid.botch[should_be_more], grid.botch[should_be_less]
        one, other = attempt_name(should_be_less), attempt_name(should_be_more)
        if less > more:
            yield (
                less - more,
                should_be_less,
                (
                    f"{one} botches {percent(less, 2)} of the time, "
                    f"but {other} only {percent(more, 2)}."
                ),
            )
        elif grid.exact and less == more != 0:
            yield (
                Fraction(0),
                should_be_less,
                f"{one} and {other} both botch {percent(less, 2)} of the time.",
            )


def _botch_by_pool(grid: _Grid) -> Iterator[_Fault]:
    return _botch_moves(grid, grid.steps(dice=1))


def _botch_by_difficulty(grid: _Grid) -> Iterator[_Fault]:
    return _botch_moves(grid, ((harder, easier) for easier, harder in grid.steps(harder=1)))


def _botch_depth(grid: _Grid) -> Iterator[_Fault]:
    for fewer, more in grid.steps(dice=1):
        before, after = grid.odds[fewer], grid.odds[more]
        if after.lowest < min(before.lowest, grid.botch_below):
            chance = Fraction(after.weights[0], after.total)
            yield (
                chance,
                more,
                (
                    f"the worst result of {attempt_name(fewer)} is {before.lowest}, but "
                    f"{attempt_name(more)} sinks to {after.lowest} "
                    f"({percent(chance, 2)} of the time)."
                ),
            )


def _never_worse(grid: _Grid) -> Iterator[_Fault]:
    return _does_worse(grid, grid.steps(dice=1))


def _never_easier(grid: _Grid) -> Iterator[_Fault]:
    return _does_worse(grid, ((harder, easier) for easier, harder in grid.steps(harder=1)))


def _does_worse(grid: _Grid, weaker_first: Iterable[tuple[Attempt, Attempt]]) -> Iterator[_Fault]:
    """On a d1000 ordered best to worst, a roll does worse only if an 'at least' chance falls."""
    for weaker, stronger in weaker_first:
        before, after = grid.odds[weaker], grid.odds[stronger]
        scores = range(max(before.highest, after.highest), min(before.lowest, after.lowest), -1)
        old_total, new_total = before.total, after.total
        reach = zip(scores, _at_least(before, scores), _at_least(after, scores), strict=True)
        falls = ((old * new_total - new * old_total, score, old, new) for score, old, new in reach)
        fall, score, old, new = max(falls, default=(0, 0, 0, 0))
        if fall > 0:
            where = f"on a d1000 of {old}, " if old_total == new_total == D1000 else ""
            yield (
                Fraction(fall, old_total * new_total),
                stronger,
                (
                    f"{where}{attempt_name(stronger)} does worse than {attempt_name(weaker)}: "
                    f"it gets {score} or more {percent(Fraction(new, new_total), 2)} of the time, "
                    f"down from {percent(Fraction(old, old_total), 2)}."
                ),
            )


def _at_least(odds: Distribution, falling_scores: range) -> Iterator[int]:
    ways = dict(odds.items())
    return accumulate(ways.get(score, 0) for score in falling_scores)


def _lift(grid: _Grid) -> Iterator[_Fault]:
    success = {a: d.chance(lambda score: score > 0) for a, d in grid.odds.items()}
    gain = {a: chance for a, chance in success.items() if a.size == 1}
    gain |= {more: success[more] - success[fewer] for fewer, more in grid.steps(dice=1)}
    for attempt, added in gain.items():
        before, after = (
            gain.get(Attempt(attempt.size + n, attempt.difficulty, attempt.options))
            for n in (-1, 1)
        )
        if before is None:
            continue
        most = max(abs(before), abs(after or Fraction(0)))
        if added > _LIFT_RATIO * most and added - most >= _LIFT_MARGIN:
            neighbours = [f"{float(100 * g):.2f}" for g in (before, after) if g is not None]
            yield (
                added - most,
                attempt,
                (
                    f"the last die of {attempt_name(attempt)} lifts the chance of success from "
                    f"{percent(success[attempt] - added, 2)} to {percent(success[attempt], 2)}; "
                    f"its neighbours add {listed(neighbours)} points."
                ),
            )


_Search = Callable[[_Grid], Iterator[_Fault]]

# The properties that staff may waive. Coverage is not among them.
FAIRNESS: dict[str, tuple[str, _Search]] = {
    "botch-by-pool": ("The botch chance must fall with more dice.", _botch_by_pool),
    "botch-by-difficulty": ("The botch chance must rise with difficulty.", _botch_by_difficulty),
    "botch-depth": ("The worst botch must never deepen with more dice.", _botch_depth),
    "never-worse": ("On the same d1000, one more die must never do worse.", _never_worse),
    "never-easier": ("On the same d1000, a harder roll must never do better.", _never_easier),
    "lift": ("No one die may be worth far more than its neighbours.", _lift),
}
# Checks that releases 1 and 2 did not make. A table that went live without them stays live.
LATER_CHECKS = ("never-easier",)
_BY_DIFFICULTY = ("botch-by-difficulty", "never-easier")


def check(ruleset: Ruleset) -> list[PropertyCheck]:
    rolled = {attempt: ruleset.odds(attempt) for attempt in ruleset.survey()}
    grids = [_Grid(ruleset, rolled, exact=ruleset.table is None)]
    if not ruleset.system.pool:
        return [_find("never-worse", "More skill must never do worse.", _never_worse, grids)]
    if ruleset.table and (formula := ruleset.table.parameters):
        exact = {Attempt(*key): formula.exact(*key) for key in ruleset.table.rows}
        grids.insert(0, _Grid(ruleset, exact, exact=True))
    if isinstance(ruleset.system, Custom) and not ruleset.tableable:
        # What the dice alone decide cannot move with the successes needed.
        names = [
            n for n in FAIRNESS if n not in _BY_DIFFICULTY or ruleset.system.at == "difficulty"
        ]
        return [_find(name, *FAIRNESS[name], grids) for name in names]
    check_coverage(ruleset.rows())
    coverage = PropertyCheck("coverage", "Each row must cover 1 to 1000 once, with none missing.")
    return [coverage, *(_find(name, *FAIRNESS[name], grids) for name in FAIRNESS)]


def failures(properties: Iterable[PropertyCheck]) -> list[PropertyCheck]:
    return [each for each in properties if each.faults]


def _find(name: str, claim: str, search: _Search, grids: list[_Grid]) -> PropertyCheck:
    # The rolled odds come last and are told first: they are what players would meet.
    for grid in reversed(grids):
        if faults := sorted(search(grid), key=lambda fault: -fault[0]):
            return PropertyCheck(name, claim, tuple(place for _, place, _ in faults), faults[0][2])
    return PropertyCheck(name, claim)


def _extent(ruleset: Ruleset) -> list[str]:
    """For a custom system, a line that says which of its rolls the checks look at."""
    if not isinstance(ruleset.system, Custom):
        return []
    survey = ruleset.survey()
    if not survey:
        return [f"No roll of {ruleset.name} was looked at: its odds take too long."]
    switches = sorted({f"/{option}" for attempt in survey for option in attempt.options})
    said = f"Looked at {ruleset.system.size_word}s of {survey[0].size} to {survey[-1].size} under "
    if not switches:
        return [f"{said}{ruleset.name}."]
    most = max(attempt.size for attempt in survey if attempt.options)
    as_far = "" if most == survey[-1].size else f" as far as {most}"
    return [f"{said}{ruleset.name}, plain and{as_far} with {listed(switches, 'or')}."]


def _repair_advice(source: str) -> str:
    """`source` is the ruleset's name or the file, as it would be typed."""
    command = f"mushbridge tables repair {shlex.quote(source)} --output repaired.table"
    return f"For the nearest sound table, run: {command}"


# The digests of the rulesets that have passed every check, which is too slow to do twice.
_PROVED: set[str] = set()


def require_sound(ruleset: Ruleset, waived: Iterable[str], source: str = "") -> tuple[str, ...]:
    """Refuse a table that breaks a property not waived. Returns the waivers that were needed.

    `source` is where the table came from, if staff could repair that.
    """
    if ruleset.digest in _PROVED or not (broken := failures(check(ruleset))):
        _PROVED.add(ruleset.digest)
        return ()
    if unwaived := [finding for finding in broken if finding.name not in waived]:
        flags = " ".join(f"--waive {finding.name}" for finding in broken)
        lines = "\n".join(map(str, unwaived))
        raise Refusal(
            f"The {ruleset.name} table fails its checks, so it cannot go live.\n{lines}\n"
            + (f"{_repair_advice(source)}\n" if source else "")
            + f"If you want it as it is, build or import it at the shell with {flags}"
        )
    return tuple(finding.name for finding in broken)


@dataclass(frozen=True)
class CheckReport:
    """What `tables check` says, at the shell and in the game.

    `broken` counts what fails. `advice` says how to repair that, if the table can be repaired.
    """

    lines: list[str]
    broken: int
    advice: str


def check_report(ruleset: Ruleset) -> CheckReport:
    properties, reviewed = check(ruleset), review(ruleset)
    lines = [*reviewed.lines, *map(str, properties), *_extent(ruleset)]
    broken = len(reviewed.faults) + len(failures(properties))
    advice = _repair_advice(ruleset.name) if broken and ruleset.tableable else ""
    return CheckReport(lines, broken, advice)

"""One ruleset's odds at each pool or skill, which most pages start from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import listed
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, switches
from mushbridge.web.query import MOST_RULESETS, Mistake, Query
from mushbridge.web.report import Cell, DataTable, Figure, Notice

USUAL_POOLS = 15
MOST_SIZES = 40
USUAL_SKILLS = 10
MOST_TARGETS = 200

OddsBySize = dict[int, Distribution]
Column = tuple[str, Mapping[int, Fraction], Callable[[Fraction], Figure]]


def size_word(ruleset: Ruleset) -> str:
    return ruleset.system.size_word.title()


def difficulty_word(ruleset: Ruleset) -> str:
    return "Successes needed" if ruleset.system.needs_successes else "Difficulty"


def is_pool(ruleset: Ruleset) -> bool:
    return ruleset.system.pool


def of_kind(query: Query, pool: bool) -> list[str]:
    return [name for name, ruleset in query.shelf.items() if ruleset.system.pool == pool]


def usual(query: Query, pool: bool) -> str:
    return query.usual(lambda ruleset: ruleset.system.pool == pool)


def chosen(query: Query, pool: bool, most: int = MOST_RULESETS) -> list[Ruleset]:
    rulesets = query.rulesets(usual(query, pool), most)
    for ruleset in rulesets:
        if ruleset.system.pool != pool:
            raise Mistake(
                "ruleset",
                f"This page is for {'pool' if pool else 'skill'} rulesets, and {ruleset.name} is "
                f"not one. Try {listed(of_kind(query, pool), 'or')}.",
            )
    return rulesets


def switch_fields(query: Query, usual: str) -> list[forms.Field]:
    return switches.fields(query, query.every("ruleset") or [usual])


def conditions(ruleset: Ruleset, difficulty: int | None) -> str:
    """What the number means under this ruleset: 'at difficulty 6', or 'needing 6'."""
    if not difficulty or len(ruleset.usual_difficulties) == 1:
        return ""
    return (
        f"needing {difficulty}" if ruleset.system.needs_successes else f"at difficulty {difficulty}"
    )


def read_upto(query: Query, default: int, most: int = MOST_SIZES) -> int:
    return query.number("upto", range(2, most + 1)) or default


def difficulty_field(query: Query, blank: str) -> forms.Field:
    return forms.select("difficulty", "Difficulty", query.first("difficulty"), DIFFICULTIES, blank)


def difficulty_for(ruleset: Ruleset, asked: int | None) -> int | None:
    """A ruleset with one fixed difficulty keeps it, so that it can stand beside the others."""
    if asked is None or (ruleset.system.pool and len(ruleset.usual_difficulties) == 1):
        return ruleset.definition.default_difficulty
    return asked


def difficulty_notes(asked: int | None, rulesets: Iterable[Ruleset]) -> list[Notice]:
    return [
        Notice(f"{ruleset.name} has no difficulty to choose, so {asked} makes no difference to it.")
        for ruleset in rulesets
        if asked and difficulty_for(ruleset, asked) != asked
    ]


def odds_by_size(
    query: Query, ruleset: Ruleset, upto: int, difficulty: int | None = None, step: int = 1
) -> OddsBySize:
    first = step if step > 1 else ruleset.system.pool
    sizes = [size for size in range(first, upto + 1, step) if size in ruleset.sizes]
    if not sizes:
        word = ruleset.system.size_word
        raise Mistake("upto", f"{ruleset.name} has no {word} from 1 to {upto}.")
    return {
        size: ruleset.odds(switches.attempt(query, ruleset, size, difficulty), query.budget)
        for size in sizes
    }


def top_target(query: Query, ruleset: Ruleset) -> int | None:
    """The dice's highest result, where the skill is only their target and does not move them."""
    weak, strong = (ruleset.settle(Attempt(ruleset.sizes[end])) for end in (0, -1))
    if ruleset.system.par(weak) == ruleset.system.par(strong):
        return None
    odds, other = (ruleset.odds(attempt, query.budget) for attempt in (weak, strong))
    steady = (odds.lowest, odds.weights) == (other.lowest, other.weights)
    return min(max(odds.highest, USUAL_SKILLS), MOST_TARGETS) if steady else None


def table(title: str, word: str, columns: Sequence[Column], note: str = "") -> DataTable:
    """A row for each pool or skill. A ruleset that cannot roll one leaves its cell empty."""
    sizes = sorted({size for _, values, _ in columns for size in values})
    rows: list[list[Cell]] = [
        [size, *(show(values[size]) if size in values else None for _, values, show in columns)]
        for size in sizes
    ]
    return DataTable(title, [word, *(label for label, _, _ in columns)], rows, note)


def cautions(rulesets: Iterable[Ruleset]) -> list[Notice]:
    return [
        Notice(
            f"The figures for {name} are those of its live table. Its parameters have been "
            "changed since, and the table has not been rebuilt."
        )
        for name in dict.fromkeys(ruleset.name for ruleset in rulesets if ruleset.unbuilt())
    ]

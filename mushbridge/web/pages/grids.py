"""Chances over two things at once: pool by difficulty, and one side against another."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction

from mushbridge.basics.recorded import Attempt, Result
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook import contests
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, sizes, switches
from mushbridge.web.charts import HeatMap
from mushbridge.web.page import Page
from mushbridge.web.query import Mistake, Query
from mushbridge.web.report import Cell, DataTable, Notice, Report, chance

_USUAL_SIDES = 10
_MOST_SIDES = 20

_Axis = tuple[str, Iterable[int]]


def _grid(
    title: str, down: _Axis, across: _Axis, at: Callable[[int, int], Fraction]
) -> tuple[HeatMap, DataTable]:
    rows, columns = tuple(down[1]), tuple(across[1])
    chances = tuple(tuple(at(row, column) for column in columns) for row in rows)
    cells: list[list[Cell]] = [
        [row, *map(chance, line)] for row, line in zip(rows, chances, strict=True)
    ]
    return (
        HeatMap(title, across[0], down[0], columns, rows, chances, "Chance (%)"),
        DataTable(title, [down[0], *(f"{across[0]} {column}" for column in columns)], cells),
    )


def _words(ruleset: Ruleset) -> list[str]:
    """What can be mapped: the categories from best to worst, then the tags."""
    words = [category.word for category in ruleset.definition.categories]
    return [*words, *ruleset.system.tags, *ruleset.system.tag_totals]


def _spelled(ruleset: Ruleset, typed: str) -> str | None:
    return next((word for word in _words(ruleset) if word.casefold() == typed.casefold()), None)


def _usual_word(ruleset: Ruleset) -> str:
    one = ruleset.verdicts(ruleset.settle(Attempt(ruleset.sizes[-1]))).category(Result(1))
    return one.word if one else _words(ruleset)[0]


def _chosen_word(query: Query, ruleset: Ruleset) -> tuple[str, list[Notice]]:
    """The category to map, and a notice if it is not the one asked for."""
    usual = _usual_word(ruleset)
    typed = query.text("category") or usual
    if word := _spelled(ruleset, typed):
        return word, []
    # The form can send any ruleset's word.
    if any(_spelled(other, typed) for other in query.shelf.values()):
        return usual, [Notice(f"{ruleset.name} has no {typed}, so this shows {usual}.")]
    raise Mistake(
        "category",
        f"{ruleset.name} has no '{excerpt(typed)}'. Choose {listed(_words(ruleset), 'or')}.",
    )


def _heat_form(query: Query) -> forms.Form:
    (ruleset,) = sizes.chosen(query, pool=True, most=1)
    word = _spelled(ruleset, query.first("category")) or _usual_word(ruleset)
    pools = sizes.of_kind(query, pool=True)
    # Every ruleset's words are there, so that both can be chosen at once.
    others = [(name, _words(query.shelf[name])) for name in pools if name != ruleset.name]
    return forms.simple(
        "heatmap",
        forms.one_ruleset(query, pools, ruleset.name),
        replace(forms.select("category", "Category", word, _words(ruleset)), others=others),
        forms.number(query, "upto", "Pools up to", sizes.USUAL_POOLS),
        *switches.fields(query, [ruleset.name]),
    )


def _heat_map(query: Query) -> Report:
    (ruleset,) = sizes.chosen(query, pool=True, most=1)
    word, notices = _chosen_word(query, ruleset)
    upto, difficulties = sizes.read_upto(query, sizes.USUAL_POOLS), ruleset.usual_difficulties
    chances: dict[tuple[int, int], dict[str, Fraction]] = {}
    for difficulty in difficulties:
        for pool, odds in sizes.odds_by_size(query, ruleset, upto, difficulty).items():
            verdicts = ruleset.verdicts(switches.attempt(query, ruleset, pool, difficulty))
            chances[pool, difficulty or 0] = verdicts.chances_by_word(odds)
    across = sizes.difficulty_word(ruleset)

    def grid(words: str, counted: list[str]) -> tuple[HeatMap, DataTable]:
        return _grid(
            f"Chance of {words} ({switches.label(query, ruleset)})",
            ("Pool", dict.fromkeys(pool for pool, _ in chances)),
            (
                across if difficulties[0] else "Difficulty (it has none)",
                [d or 0 for d in difficulties],
            ),
            lambda *roll: sum((chances[roll][each] for each in counted), Fraction(0)),
        )

    best_first = [category.word for category in ruleset.definition.categories]
    # A saved chart has no notice beside it, to say what else a total of tags takes in.
    kin = [tag for tags in ruleset.system.tag_totals.values() if word in tags for tag in tags]
    apart = [tag for tag in kin if tag != word]
    grids = [grid(f"{word}, not {listed(apart, 'or')}" if apart else word, [word])]
    # A middling category thins out as big pools pass it, which misleads when seen alone.
    if word in best_first[1:-1]:
        grids.append(grid(f"{word} or better", best_first[: best_first.index(word) + 1]))
    charts, tables = zip(*grids, strict=True)
    notices += [*switches.notices(query, [ruleset]), *sizes.cautions([ruleset])]
    return Report(f"{word} by pool and {across.lower()}", charts, tables, notices)


def _contest_has_difficulty(ruleset: Ruleset) -> bool:
    """The other side stands in for a target, so only a difficulty that changes the dice counts."""
    system = ruleset.system
    return system.pool and len(ruleset.usual_difficulties) > 1 and not system.needs_successes


def _opposed_form(query: Query) -> forms.Form:
    ruleset = query.shelf.get(query.first("ruleset", query.usual()).lower())
    ignored = ruleset and not _contest_has_difficulty(ruleset)
    return forms.simple(
        "opposed",
        forms.one_ruleset(query, query.shelf, query.usual()),
        *([] if ignored else [sizes.difficulty_field(query, "The default")]),
        forms.number(query, "upto", "Each side up to"),
        *sizes.switch_fields(query, query.usual()),
    )


def _opposed(query: Query) -> Report:
    (ruleset,) = query.rulesets(query.usual(), most=1)
    asked, notices = query.number("difficulty", DIFFICULTIES), sizes.cautions([ruleset])
    difficulty = sizes.difficulty_for(ruleset, asked) if _contest_has_difficulty(ruleset) else None
    if asked and not difficulty:
        notices.append(Notice(f"An opposed roll under {ruleset.name} has no difficulty to choose."))
    notices += switches.notices(query, [ruleset])
    # Where the skill is only the dice's target, it runs as high as they do, in even steps.
    top = sizes.top_target(query, ruleset)
    upto = sizes.read_upto(query, top or _USUAL_SIDES, sizes.MOST_TARGETS if top else _MOST_SIDES)
    step = next(step for step in (1, 5, 10) if upto <= step * _MOST_SIDES)
    odds = sizes.odds_by_size(query, ruleset, upto, difficulty, step)
    sides = {
        size: (switches.attempt(query, ruleset, size, difficulty), each)
        for size, each in odds.items()
    }
    outcomes = {
        (ours, theirs): contests.chances(ruleset, sides[ours], sides[theirs], query.budget)
        for ours in sides
        for theirs in sides
    }
    word = sizes.size_word(ruleset).lower()
    both = ", on both sides" if switches.used(query, ruleset) else ""
    where = f"{f' at difficulty {difficulty}' if difficulty else ''} "
    where += f"({switches.label(query, ruleset)}{both})"
    axes = (f"Your {word}", sides), (f"Their {word}", sides)
    win, wins = _grid(f"Chance that you win{where}", *axes, lambda *pair: outcomes[pair][0])
    tie, ties = _grid(f"Chance of a tie{where}", *axes, lambda *pair: outcomes[pair][1])
    return Report("Opposed rolls", [win, tie], [wins, ties], notices)


HEAT_MAP = Page(
    "heatmap",
    "Heat map",
    "The chance of one category or tag at every pool and difficulty. Brighter is likelier.",
    ("ruleset", "category", "upto", "switches"),
    _heat_map,
    [_heat_form],
    suits=sizes.is_pool,
)
OPPOSED = Page(
    "opposed",
    "Opposed",
    "Both sides roll and the better result wins. Find your row and their column; a tie is not "
    "counted as a win.",
    ("ruleset", "difficulty", "upto", "switches"),
    _opposed,
    [_opposed_form],
)

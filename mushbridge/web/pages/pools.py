"""What more dice do: to the chance of a botch, and to the chance of success."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise

from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, sizes, switches
from mushbridge.web.charts import Lines, percentages
from mushbridge.web.page import Page
from mushbridge.web.query import MOST_RULESETS, Query
from mushbridge.web.report import DataTable, Notice, Report, chance, points
from mushbridge.web.sizes import USUAL_POOLS, OddsBySize

_POOL = "Dice in the pool"

Curves = dict[str, dict[int, Fraction]]
_Measure = Callable[[Ruleset, int | None, OddsBySize], dict[int, Fraction]]


def _form(page: str, no_difficulty: str, query: Query) -> forms.Form:
    return forms.simple(
        page,
        forms.some_rulesets(query, sizes.of_kind(query, pool=True), sizes.usual(query, pool=True)),
        sizes.difficulty_field(query, no_difficulty),
        forms.number(query, "upto", "Pools up to", USUAL_POOLS),
        *sizes.switch_fields(query, sizes.usual(query, pool=True)),
    )


def botch_curve(
    query: Query, ruleset: Ruleset, difficulty: int | None, each: OddsBySize
) -> dict[int, Fraction]:
    return {
        pool: ruleset.verdicts(switches.attempt(query, ruleset, pool, difficulty)).botch_chance(o)
        for pool, o in each.items()
    }


def botches(curves: Curves, where: str, legend: str = "") -> tuple[Lines, DataTable]:
    title = f"Botch chance {where}"
    columns = [(f"{legend} {label}".strip(), curve, chance) for label, curve in curves.items()]
    return (
        Lines(title, _POOL, "Chance of a botch (%)", percentages(curves.items()), legend),
        sizes.table(title, "Pool", columns),
    )


def success_curve(
    ruleset: Ruleset, difficulty: int | None, each: OddsBySize
) -> dict[int, Fraction]:
    needed = (difficulty or 1) if ruleset.system.needs_successes else 1
    return {pool: odds.chance(lambda score: score >= needed) for pool, odds in each.items()}


def successes(curves: Curves, where: str) -> tuple[Lines, Lines, DataTable]:
    """The chance of success, what each die adds to it, and both as a table."""
    title = f"Chance of success {where}"
    gains = {
        label: {more: curve[more] - curve[fewer] for fewer, more in pairwise(curve)}
        for label, curve in curves.items()
    }
    columns: list[sizes.Column] = []
    for label in curves:
        prefix = f"{label}: " if len(curves) > 1 else ""
        columns += [
            (f"{prefix}Success", curves[label], chance),
            (f"{prefix}Last die adds", gains[label], points),
        ]
    return (
        Lines(title, _POOL, "Chance of success (%)", percentages(curves.items())),
        Lines(
            f"What the last die adds {where}",
            _POOL,
            "Percentage points added",
            percentages(gains.items()),
        ),
        sizes.table(title, "Pool", columns, "What a die adds is in percentage points."),
    )


def _side_by_side(
    query: Query, rulesets: Sequence[Ruleset], asked: int | None, measure: _Measure
) -> tuple[Curves, str]:
    """Each ruleset's curve, and words for what they share."""
    upto = sizes.read_upto(query, USUAL_POOLS)
    rolled = [(ruleset, sizes.difficulty_for(ruleset, asked)) for ruleset in rulesets]
    terms = {sizes.conditions(*each) for each in rolled}
    shared = terms.pop() if len(terms) == 1 else ""
    curves = {}
    for ruleset, at in rolled:
        own = "" if shared else sizes.conditions(ruleset, at)
        label = f"{switches.label(query, ruleset)} {own}".strip()
        curves[label] = measure(ruleset, at, sizes.odds_by_size(query, ruleset, upto, at))
    return curves, (shared or "by pool") + (f" ({label})" if len(rulesets) == 1 else "")


def _every_difficulty(query: Query, ruleset: Ruleset) -> tuple[Lines, DataTable]:
    """A line for each, or just one if the difficulty makes no difference to a botch."""
    upto, label = sizes.read_upto(query, USUAL_POOLS), switches.label(query, ruleset)
    each = {
        str(at): botch_curve(query, ruleset, at, sizes.odds_by_size(query, ruleset, upto, at))
        for at in ruleset.usual_difficulties
    }
    first, *others = each.values()
    legend = sizes.difficulty_word(ruleset)
    if all(curve == first for curve in others):
        any_at = f", whatever the {legend.lower()}" if others else ""
        return botches({label: first}, f"under {label}{any_at}")
    return botches(each, f"under {label}", legend)


def _notices(query: Query, rulesets: Sequence[Ruleset], asked: int | None) -> list[Notice]:
    return [
        *sizes.difficulty_notes(asked, rulesets),
        *switches.notices(query, rulesets),
        *sizes.cautions(rulesets),
    ]


def _botch(query: Query) -> Report:
    rulesets = sizes.chosen(query, pool=True)
    if asked := query.number("difficulty", DIFFICULTIES):
        parts = [botches(*_side_by_side(query, rulesets, asked, partial(botch_curve, query)))]
    else:
        parts = [_every_difficulty(query, ruleset) for ruleset in rulesets]
    charts, tables = zip(*parts, strict=True)
    meanings = [
        Notice(f"Under {r.name}, {f'a botch is {r.botch}' if r.botch else 'nothing is a botch'}.")
        for r in rulesets
        if r.botch != "BOTCH"
    ]
    return Report(
        "Botch chance by pool",
        charts,
        tables,
        [*meanings, *_notices(query, rulesets, asked)],
    )


def _lift(query: Query) -> Report:
    rulesets = sizes.chosen(query, pool=True)
    asked = query.number("difficulty", DIFFICULTIES)
    success, gain, table = successes(*_side_by_side(query, rulesets, asked, success_curve))
    notices = _notices(query, rulesets, asked)
    return Report("What one more die is worth", [success, gain], [table], notices)


BOTCH = Page(
    "botch",
    "Botches",
    "Each ruleset says what a botch is. Under fair rules each line falls as the pool grows: where "
    "one climbs, more skill means more disasters.",
    ("ruleset", "difficulty", "upto", "switches"),
    _botch,
    [partial(_form, "botch", "Every one")],
    suits=sizes.is_pool,
    most_rulesets=MOST_RULESETS,
)
LIFT = Page(
    "lift",
    "Lift",
    "Each die should add a little less than the one before. A spike is a lift: one point of skill "
    "that is worth several.",
    ("ruleset", "difficulty", "upto", "switches"),
    _lift,
    [partial(_form, "lift", "The default")],
    suits=sizes.is_pool,
    most_rulesets=MOST_RULESETS,
)

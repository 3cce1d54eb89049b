"""How a skill ruleset's results move and spread as the skill rises."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from mushbridge.basics.recorded import Attempt
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, sizes
from mushbridge.web.bins import axis, bins, charted, shares
from mushbridge.web.charts import Chart, Lines, Ridges, percentages, series
from mushbridge.web.page import Page
from mushbridge.web.query import MOST_RULESETS, Query
from mushbridge.web.report import Cell, DataTable, Notice, Report, chance, decimal
from mushbridge.web.sizes import OddsBySize

_SHOWN_WHOLE = 20
_MOST_RESULTS = 60


def usual_upto(rulesets: Sequence[Ruleset]) -> int:
    """Every skill, unless the ruleset has no natural top."""
    tops = [ruleset.sizes[-1] for ruleset in rulesets]
    return max(top if top <= _SHOWN_WHOLE else sizes.USUAL_SKILLS for top in tops)


def _form(query: Query) -> forms.Form:
    names, usual = sizes.of_kind(query, pool=False), sizes.usual(query, pool=False)
    return forms.simple(
        "skills",
        forms.some_rulesets(query, names, usual),
        forms.number(query, "upto", "Skills up to"),
    )


def moments(
    odds_of: Mapping[str, OddsBySize], size: str = "Skill"
) -> tuple[Lines, Lines, DataTable]:
    """The mean by skill, the variance by skill, and both as a table."""
    means = {name: {s: odds.mean for s, odds in each.items()} for name, each in odds_of.items()}
    spreads = {name: {s: o.variance for s, o in each.items()} for name, each in odds_of.items()}
    whose = f" ({next(iter(odds_of))})" if len(odds_of) == 1 else ""
    measures = {"Mean": means, "Variance": spreads}
    mean, variance = (
        Lines(
            f"{word} by {size.lower()}{whose}",
            size,
            f"{word} of the result",
            tuple(series(*line) for line in lines.items()),
        )
        for word, lines in measures.items()
    )
    columns = [
        (word if whose else f"{name}: {word}", lines[name], decimal)
        for name in odds_of
        for word, lines in measures.items()
    ]
    return mean, variance, sizes.table(f"Mean and variance by {size.lower()}{whose}", size, columns)


def _verdicts(ruleset: Ruleset, each: OddsBySize) -> dict[str, dict[int, Fraction]]:
    """The chance of each category and tag by skill. Without a target there are no categories."""
    found: dict[str, dict[int, Fraction]] = {}
    for skill, odds in each.items():
        verdicts = ruleset.verdicts(ruleset.settle(Attempt(skill)))
        for word, p in verdicts.chances_by_word(odds).items():
            found.setdefault(f"{word} (tag)" if word in ruleset.system.tags else word, {})[
                skill
            ] = p
    return found


def _outcomes(ruleset: Ruleset, each: OddsBySize) -> tuple[Lines, DataTable] | None:
    if not (chances := _verdicts(ruleset, each)):
        return None
    word = sizes.size_word(ruleset)
    title = f"Chance of each outcome by {word.lower()} ({ruleset.name})"
    return (
        Lines(title, word, "Chance (%)", percentages(chances.items())),
        sizes.table(title, word, [(label, line, chance) for label, line in chances.items()]),
    )


def _distributions(ruleset: Ruleset, each: OddsBySize) -> tuple[Ridges, DataTable]:
    size = sizes.size_word(ruleset)
    title = f"Results at each {size.lower()} ({ruleset.name})"
    rows = bins(list(each.values()), _MOST_RESULTS)
    chances = {skill: shares(odds, rows) for skill, odds in each.items()}
    ridges = tuple(charted(str(skill), rows, column) for skill, column in chances.items())
    cells: list[list[Cell]] = [
        [row.label, *(chance(column[place]) for column in chances.values())]
        for place, row in enumerate(rows)
    ]
    cells += [[word, *map(chance, ps.values())] for word, ps in _verdicts(ruleset, each).items()]
    return (
        Ridges(title, axis("Result", rows), f"{size} (taller is likelier)", ridges),
        DataTable(title, ["Result", *(f"{size} {skill}" for skill in each)], cells),
    )


def _report(query: Query) -> Report:
    rulesets = sizes.chosen(query, pool=False)
    targets = {r.name: top for r in rulesets if (top := sizes.top_target(query, r))}
    asked = query.number(
        "upto", range(2, (sizes.MOST_TARGETS if targets else sizes.MOST_SIZES) + 1)
    )
    upto = min(asked or usual_upto(rulesets), sizes.MOST_SIZES)
    odds_of = {ruleset.name: sizes.odds_by_size(query, ruleset, upto) for ruleset in rulesets}
    results = {r.name: _distributions(r, odds_of[r.name]) for r in rulesets}
    mean, variance, table = moments(
        odds_of, " or ".join(dict.fromkeys(map(sizes.size_word, rulesets)))
    )
    outcomes: list[tuple[Lines, DataTable]] = []
    for ruleset in rulesets:
        each = odds_of[ruleset.name]
        if top := targets.get(ruleset.name):
            each = sizes.odds_by_size(query, ruleset, asked or top)
        outcomes += filter(None, [_outcomes(ruleset, each)])
    # Dice that never change make flat charts. Those keep their addresses, but are not shown.
    moving = [pair for name, pair in results.items() if name not in targets]
    layout: list[Chart | DataTable] = [chart for chart, _ in outcomes + moving]
    layout += [mean, variance, table] if moving else []
    layout += [sheet for _, sheet in outcomes + moving]
    return Report(
        "Results by skill",
        [*(chart for chart, _ in results.values()), mean, variance, *(c for c, _ in outcomes)],
        [table, *(sheet for _, sheet in [*results.values(), *outcomes])],
        [
            Notice(f"Under {name} the dice are the same at every skill. The skill is their target.")
            for name in targets
        ],
        layout=layout,
    )


SKILLS = Page(
    "skills",
    "Skills",
    "What each point of skill is worth. A mean is the average result, and a variance says how much "
    "is left to luck.",
    ("ruleset", "upto"),
    _report,
    [_form],
    suits=lambda ruleset: not ruleset.system.pool,
    most_rulesets=MOST_RULESETS,
)

"""How a skill ruleset's results move and spread as the skill rises."""

from collections.abc import Mapping, Sequence

from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Attempt
from mushbridge.web import forms, sizes
from mushbridge.web.bins import axis, bins, charted, shares
from mushbridge.web.charts import Lines, Ridges, series
from mushbridge.web.page import Page
from mushbridge.web.query import Query
from mushbridge.web.report import Cell, Report, Table, chance, decimal
from mushbridge.web.sizes import OddsBySize

_USUAL_SKILLS = 10
_SHOWN_WHOLE = 20
_MOST_RESULTS = 60


def usual_upto(rulesets: Sequence[Ruleset]) -> int:
    """Every skill, unless the ruleset has no natural top."""
    tops = [ruleset.sizes[-1] for ruleset in rulesets]
    return max(top if top <= _SHOWN_WHOLE else _USUAL_SKILLS for top in tops)


def _form(query: Query) -> forms.Form:
    names, usual = sizes.of_kind(query, pool=False), sizes.usual(query, pool=False)
    return forms.simple(
        "skills",
        forms.some_rulesets(query, names, usual),
        forms.number(query, "upto", "Skills up to"),
    )


def moments(odds_of: Mapping[str, OddsBySize]) -> tuple[Lines, Lines, Table]:
    """The mean by skill, the variance by skill, and both as a table."""
    means = {name: {s: odds.mean for s, odds in each.items()} for name, each in odds_of.items()}
    spreads = {name: {s: o.variance for s, o in each.items()} for name, each in odds_of.items()}
    whose = f" ({next(iter(odds_of))})" if len(odds_of) == 1 else ""
    measures = {"Mean": means, "Variance": spreads}
    mean, variance = (
        Lines(
            f"{word} by skill{whose}",
            "Skill",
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
    return mean, variance, sizes.table(f"Mean and variance by skill{whose}", "Skill", columns)


def _distributions(ruleset: Ruleset, each: OddsBySize) -> tuple[Ridges, Table]:
    title = f"Results at each skill ({ruleset.name})"
    rows = bins(list(each.values()), _MOST_RESULTS)
    chances = {skill: shares(odds, rows) for skill, odds in each.items()}
    ridges = tuple(charted(str(skill), rows, column) for skill, column in chances.items())
    cells: list[list[Cell]] = [
        [row.label, *(chance(column[place]) for column in chances.values())]
        for place, row in enumerate(rows)
    ]
    # Where the skill is the target, it moves the verdict and not the dice.
    verdicts = [
        ruleset.verdicts(ruleset.settle(Attempt(s))).category_chances(o) for s, o in each.items()
    ]
    cells += [[category.word, *(chance(v[category]) for v in verdicts)] for category in verdicts[0]]
    tags = [ruleset.verdicts(Attempt(skill)).tag_chances(odds) for skill, odds in each.items()]
    cells += [[f"{tag} (tag)", *(chance(t[tag]) for t in tags)] for tag in tags[0]]
    return (
        Ridges(title, axis("Result", rows), "Skill (taller is likelier)", ridges),
        Table(title, ["Result", *(f"Skill {skill}" for skill in each)], cells),
    )


def _report(query: Query) -> Report:
    rulesets = sizes.chosen(query, pool=False)
    upto = sizes.read_upto(query, usual_upto(rulesets))
    odds_of = {ruleset.name: sizes.odds_by_size(query, ruleset, upto) for ruleset in rulesets}
    ridges, spreads = zip(*(_distributions(r, odds_of[r.name]) for r in rulesets), strict=True)
    mean, variance, table = moments(odds_of)
    return Report("Results by skill", [*ridges, mean, variance], [table, *spreads])


SKILLS = Page(
    "skills",
    "Skills",
    "The mean says how well each skill does. The variance says how much is left to luck.",
    ("ruleset", "upto"),
    _report,
    _form,
)

"""Rolls' odds in short, as a table."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from mushbridge.commands.analysis import OPPOSED, Analysis
from mushbridge.web.report import Cell, DataTable, chance, decimal


def _exactly(analysis: Analysis) -> dict[str, Fraction]:
    return (
        dict(zip(OPPOSED, analysis.opposed or (), strict=False))
        | {category.word: p for category, p in analysis.categories.items()}
        | {f"{tag} (tag)": p for tag, p in analysis.tags.items()}
    )


def _or_better(analysis: Analysis) -> dict[str, Fraction]:
    """The best category has nothing better, and the worst or better is certain."""
    running = zip(analysis.categories, accumulate(analysis.categories.values()), strict=True)
    return {f"{category.word} or better": p for category, p in list(running)[1:-1]}


def _measures(analysis: Analysis) -> dict[str, Cell]:
    odds = analysis.odds
    return {
        "Range": f"{odds.lowest} to {odds.highest}",
        "Mean": decimal(odds.mean),
        "Variance": decimal(odds.variance),
    }


def table(title: str, analyses: Sequence[Analysis], categories: bool) -> DataTable:
    """A row for each roll, with an empty cell under a category that it does not have."""
    groups = [[_measures(analysis) for analysis in analyses]]
    if categories:
        exactly, or_better = (
            [_figures(chances(analysis)) for analysis in analyses]
            for chances in (_exactly, _or_better)
        )
        groups = [exactly, *groups, or_better]
    columns = [
        (word, [cells.get(word) for cells in group])
        for group in groups
        for word in dict.fromkeys(word for cells in group for word in cells)
    ]
    rows = [[a.title, *(cells[row] for _, cells in columns)] for row, a in enumerate(analyses)]
    return DataTable(title, ["Roll", *(word for word, _ in columns)], rows, sideways=categories)


def _figures(chances: dict[str, Fraction]) -> dict[str, Cell]:
    return {word: chance(p) for word, p in chances.items()}

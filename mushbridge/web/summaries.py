"""A roll's odds in short: the answer in a line, and the table behind it."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from mushbridge.basics.words import percent
from mushbridge.commands.analysis import OPPOSED, Analysis
from mushbridge.web.report import Cell, DataTable, Headline, chance, decimal


def headline(analysis: Analysis, subject: str) -> Headline:
    """The chance of a win; or else of succeeding at all; or with no target, the average."""
    odds = analysis.odds
    if analysis.opposed:
        win, tie, loss = map(percent, analysis.opposed)
        return Headline(f"You win: {win}", f"Tie {tie}, loss {loss}.", subject)
    chances = {category.word: p for category, p in analysis.categories.items()}
    tags = f" Along with one of those: {_in_turn(analysis.tags)}." if analysis.tags else ""
    if not chances:
        detail = f"From {odds.lowest} to {odds.highest}.{tags}"
        return Headline(f"Average: {float(odds.mean):.1f}", detail, subject)
    passing = list(chances)[: _passing(analysis)]
    words = f"{passing[-1]} or better" if len(passing) > 1 else passing[0]
    in_all = percent(sum(chances[word] for word in passing))
    return Headline(f"{words}: {in_all}", f"{_in_turn(chances)}.{tags}", subject)


def _in_turn(chances: dict[str, Fraction]) -> str:
    return ", ".join(f"{word} {percent(p)}" for word, p in chances.items())


def _passing(analysis: Analysis) -> int:
    """How many of the categories, from the best, take a success or meet the target."""
    ruleset = analysis.ruleset
    least = int(ruleset.counts_successes(analysis.attempt) and not ruleset.system.needs_successes)
    floors = enumerate((category.at_least for category in analysis.categories), 1)
    return max((n for n, floor in floors if floor is not None and floor >= least), default=1)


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

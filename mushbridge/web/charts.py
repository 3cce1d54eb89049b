"""The kinds of chart, as data. They are hashable, so a chart is drawn once and remembered."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Series:
    """`colour` is a category's, so that its bars look as it does in the game."""

    label: str
    points: tuple[tuple[float, float], ...]
    colour: str = ""


def series(label: str, values: Mapping[int, Fraction], scale: int = 1) -> Series:
    return Series(label, tuple((x, float(scale * y)) for x, y in values.items()))


def percentages(lines: Iterable[tuple[str, Mapping[int, Fraction]]]) -> tuple[Series, ...]:
    return tuple(series(label, chances, 100) for label, chances in lines)


@dataclass(frozen=True)
class Chart:
    """`across` and `up` label the axes."""

    title: str
    across: str
    up: str


@dataclass(frozen=True)
class Lines(Chart):
    series: tuple[Series, ...]
    legend: str = ""


@dataclass(frozen=True)
class Bars(Chart):
    """With `names`, the bars stand at 0, 1, 2 ... and these label them."""

    series: tuple[Series, ...]
    names: tuple[str, ...] = ()
    # Series that share no place, such as a roll's categories, need not stand side by side.
    apart: bool = False


@dataclass(frozen=True)
class Ridges(Chart):
    """One small distribution above another, all to the same scale."""

    series: tuple[Series, ...]


@dataclass(frozen=True)
class HeatMap(Chart):
    columns: tuple[int, ...]
    rows: tuple[int, ...]
    chances: tuple[tuple[Fraction, ...], ...]
    scale: str

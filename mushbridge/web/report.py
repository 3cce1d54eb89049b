"""What a page has to say, as plain data: words, tables and charts."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from mushbridge.basics.words import inert, percent
from mushbridge.web.charts import Chart


@dataclass(frozen=True)
class Figure:
    """A number: rounded for the page, and in full for a spreadsheet."""

    shown: str
    value: float
    unit: str = ""

    def __str__(self) -> str:
        return self.shown


@dataclass(frozen=True)
class Hyperlink:
    text: str
    address: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Notice:
    """`mood` is good, bad, plain or quote. It only colours what the words already say."""

    text: str
    mood: str = "plain"

    def __str__(self) -> str:
        return self.text


Cell = str | int | Figure | Hyperlink | tuple[Hyperlink, ...] | Notice | None


def chance(value: Fraction) -> Figure:
    return Figure(percent(value), float(100 * value), "%")


def points(change: Fraction) -> Figure:
    """The difference between two chances."""
    sign = "+" if change > 0 else "-" if change else ""
    size = percent(abs(change)).removesuffix("%").replace("<0.1", "0.0").replace(">99.9", "100.0")
    return Figure(sign + size, float(100 * change), "points")


def decimal(value: Fraction | float, form: str = ".3f") -> Figure:
    return Figure(format(float(value), form), float(value))


@dataclass(frozen=True)
class DataTable:
    """The first cell of a row is its heading.

    A `wordy` table holds sentences, which may wrap. A `sideways` one has few rows and many
    columns, so a page turns it to fit a phone. `links` lead to more of its rows.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    wordy: bool = False
    sideways: bool = False
    links: Sequence[Hyperlink] = ()

    def as_shown(self) -> Sequence[Sequence[Cell]]:
        """The headings, then each row."""
        lines = [self.columns, *self.rows]
        return list(zip(*lines, strict=True)) if self.sideways else lines

    def as_csv(self) -> str:
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow(
            inert(column) + _unit(row[place] for row in self.rows)
            for place, column in enumerate(self.columns)
        )
        writer.writerows(map(_for_spreadsheet, row) for row in self.rows)
        text = out.getvalue()
        # Excel misreads accents without this mark. Scripts may trip on it, so plain text has none.
        return text if text.isascii() else f"\ufeff{text}"


def _unit(cells: Iterable[Cell]) -> str:
    units = {cell.unit for cell in cells if isinstance(cell, Figure)} - {""}
    return f" ({units.pop()})" if units else ""


def _for_spreadsheet(cell: Cell) -> str | int | None:
    if isinstance(cell, Figure):
        return f"{cell.value:.12g}"
    if isinstance(cell, tuple):
        cell = ", ".join(map(str, cell))
    return cell if cell is None or isinstance(cell, int) else inert(str(cell))


@dataclass(frozen=True)
class Card:
    title: str
    badge: str
    text: str
    links: Sequence[Hyperlink]


@dataclass(frozen=True)
class Headline:
    """What a visitor came to learn, in a few words. It stands above the form."""

    text: str
    detail: str
    subject: str = ""


@dataclass(frozen=True)
class Report:
    """A download names a chart or a table by its place here, so a new one goes last.

    `main_table` is the one that a download gives unless it asks for another, counted from 1.
    `layout` is what the page shows, where that is not every chart and then every table.
    """

    title: str
    charts: Sequence[Chart] = ()
    tables: Sequence[DataTable] = ()
    notices: Sequence[Notice] = ()
    links: Sequence[Hyperlink] = ()
    cards: Sequence[Card] = ()
    main_table: int = 1
    headlines: Sequence[Headline] = ()
    layout: Sequence[Chart | DataTable] | None = None

    def shown(self) -> Sequence[Chart | DataTable]:
        return [*self.charts, *self.tables] if self.layout is None else self.layout

    def main_chart(self) -> int:
        """The place of the chart that the page shows first."""
        return next((self.charts.index(c) + 1 for c in self.shown() if isinstance(c, Chart)), 1)

"""A whole d1000 table. A `Table` cannot be made with a gap, an overlap or a missing row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import product
from typing import Self

from mushbridge.basics.errors import Refusal
from mushbridge.dice.system import DIFFICULTIES, MOST_DICE
from mushbridge.dice.systems.newdice import D1000, Band, Newdice, Row, make_row

COLUMNS = ("dice", "difficulty", "successes", "from", "to")
RANGES = {
    "dice": range(1, MOST_DICE + 1),
    "difficulty": DIFFICULTIES,
    "successes": range(-200, 201),
    "from": range(1, D1000 + 1),
    "to": range(1, D1000 + 1),
}

Rows = Mapping[tuple[int, int], Row]


@dataclass(frozen=True)
class Table:
    """`parameters` are those it was built from; a table from a spreadsheet has none.

    `waived` names the fairness properties that staff let it break.
    """

    rows: Rows
    parameters: Newdice | None = None
    waived: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.rows:
            raise Refusal("the table has no rows.")
        check_coverage({key: self.rows.get(key, ()) for key in _keys(self.pools)})

    @classmethod
    def build(cls, parameters: Newdice, pools: int) -> Self:
        pools = parameters.plain_dice_after or pools
        return cls({key: make_row(parameters.exact(*key)) for key in _keys(pools)}, parameters)

    @property
    def pools(self) -> int:
        return max(pool for pool, _ in self.rows)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the CSV export, so that a trip through a spreadsheet keeps it."""
        return sha256(as_csv(self.rows).encode()).hexdigest()


def _keys(pools: int) -> list[tuple[int, int]]:
    return list(product(range(1, pools + 1), DIFFICULTIES))


def row_name(key: tuple[int, int]) -> str:
    return f"{key[0]}@{key[1]}"


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def as_csv(rows: Rows) -> str:
    lines = [",".join(COLUMNS)]
    for (pool, difficulty), row in sorted(rows.items()):
        lines += [f"{pool},{difficulty},{b.successes},{b.first},{b.last}" for b in row]
    return "\n".join(lines) + "\n"


class BadRow(Refusal):
    """A fault in one row, with the band at fault so that a reader can add its line."""

    def __init__(self, key: tuple[int, int], fault: str, band: Band | None = None) -> None:
        super().__init__(f"row {row_name(key)} {fault}.")
        self.key = key
        self.band = band


def check_coverage(rows: Rows) -> None:
    for key, row in rows.items():
        if not row:
            raise BadRow(key, "is missing")
        covered, above = 0, RANGES["successes"].stop
        for band in row:
            if band.first > band.last:
                raise BadRow(key, f"has a band running backwards, {band.first}-{band.last}", band)
            if band.first > covered + 1:
                gap = span(covered + 1, band.first - 1)
                raise BadRow(key, f"has a gap: no band covers {gap}", band)
            if band.first <= covered:
                twice = span(band.first, min(covered, band.last))
                raise BadRow(key, f"has an overlap: two bands cover {twice}", band)
            if band.successes >= above:
                fault = f"is out of order: {band.successes} successes follows {above}"
                raise BadRow(key, f"{fault}, but each band must be worse than the last", band)
            covered, above = band.last, band.successes
        if covered < D1000:
            raise BadRow(key, f"has a gap: no band covers {span(covered + 1, D1000)}", row[-1])
        if covered > D1000:
            raise BadRow(key, f"runs past {D1000}", row[-1])

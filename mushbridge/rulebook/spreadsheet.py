"""Reading a table from CSV, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.systems.newdice import Band
from mushbridge.rulebook.table import COLUMNS, RANGES, BadRow, Table

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_MOST_LINES = 100_000
# If a "1.000" did mean 1, reading it as 1000 leaves a gap or an overlap, which is refused.
_THOUSAND = re.compile(r"1[,.' ]000(?:[.,]0+)?")
_THREE_PLACES = re.compile(r"-?(?:[02-9]|\d{2,4})[.,]000")
_NUMBER = re.compile(r"'?([+-]?\d{1,9}(?:[.,]\d{0,20})?(?:[eE][+-]?\d{1,2})?)")
_MINUS = str.maketrans("−–", "--")


def parse(text: str) -> Table:
    separator, header_line, header = _find_header(text)
    places = _places(header, header_line)
    beyond = max(places) + 1
    lines: dict[tuple[int, int], dict[Band, int]] = defaultdict(dict)
    # A line may stop short of any column.
    records = [
        (number, defaultdict(str, {p: cells[p] for p in (*places, beyond) if p < len(cells)}))
        for number, cells in _records(text, separator, after=header_line)
        if _folded(cells) != header
    ]
    # Where other numbers are written like 2.000, a 1.000 is not a thousand.
    decimal = {p for _, cells in records for p in places if _THREE_PLACES.fullmatch(cells[p])}
    for number, cells in records:
        # A line may hold only a remark.
        if not any(cells[place] for place in places):
            continue
        try:
            if not any(header[beyond : beyond + 1]):
                _check_stray(cells[beyond])
            pool, difficulty, *band = (
                _number(name, cells[place], place in decimal)
                for name, place in zip(COLUMNS, places, strict=True)
            )
        except Refusal as refusal:
            raise Refusal(f"line {number}: {refusal}") from None
        if earlier := lines[pool, difficulty].get(Band(*band)):
            raise Refusal(f"line {number}: row {pool}@{difficulty} overlaps line {earlier}.")
        lines[pool, difficulty][Band(*band)] = number
    try:
        return Table({key: tuple(sorted(row, key=lambda b: b[1:])) for key, row in lines.items()})
    except BadRow as bad:
        if bad.band is None:
            raise
        raise Refusal(f"line {lines[bad.key][bad.band]}: {bad}") from None


def _records(text: str, separator: str, after: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each line past `after` that is not blank, with its number."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num > after and any(cells):
                if reader.line_num > _MOST_LINES:
                    raise Refusal(f"the table runs past the limit of {_MOST_LINES:,} lines.")
                yield reader.line_num, [_clean(cell) for cell in cells]
    except csv.Error as error:
        raise Refusal(f"line {reader.line_num}: this is not CSV ({error}).") from None


def _clean(cell: str) -> str:
    if not cell.isascii():
        kinds = {"Cf": "", "Zs": " "}
        cell = "".join(kinds.get(unicodedata.category(letter), letter) for letter in cell)
    return cell.strip()


def _folded(cells: list[str]) -> list[str]:
    return [cell.casefold() for cell in cells]


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The line near the top that names most of the columns, and the separator that shows it."""
    top = "\n".join(text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN])
    lines = [(s, n, _folded(cells)) for s in _SEPARATORS for n, cells in _records(top, s)]
    best = max(lines, key=lambda line: len(set(COLUMNS) & set(line[2])), default=None)
    if best is None or len(set(COLUMNS) & set(best[2])) < 2:
        raise Refusal(
            f"no header in the first {_HEADER_WITHIN} lines. It should read {','.join(COLUMNS)}."
        )
    return best


def _places(header: list[str], line: int) -> list[int]:
    """Where each column is. Any other is taken for remarks."""
    for name in COLUMNS:
        if header.count(name) > 1:
            raise Refusal(f"line {line}: the column '{name}' appears twice.")
        if name not in header:
            near = next((each for each in header if suggestion(each, [name])), None)
            hint = f" Is '{excerpt(near)}' meant to be that?" if near else ""
            raise Refusal(
                f"line {line}: the column '{name}' is missing. "
                f"The columns are {listed(COLUMNS)}.{hint}"
            )
    return [header.index(name) for name in COLUMNS]


def _check_stray(cell: str) -> None:
    """A number just past the table may have been pushed out of its column. Words are remarks."""
    if _NUMBER.fullmatch(cell):
        raise Refusal(f"'{excerpt(cell)}' is in a column with no heading.")


def _number(column: str, cell: str, three_places: bool) -> int:
    if not cell:
        raise Refusal(f"'{column}' is empty.")
    # Accountants' formats write -2 as (2).
    plain = re.sub(r"^\((\d.*)\)$", r"-\1", cell.translate(_MINUS))
    allowed = RANGES[column]
    if _THOUSAND.fullmatch(plain) and 1000 in allowed and not (three_places and len(plain) == 5):
        return 1000
    written = _NUMBER.fullmatch(plain)
    if not written or (value := Fraction(Decimal(written[1].replace(",", ".")))).denominator != 1:
        raise Refusal(f"'{column}' is '{excerpt(cell)}'. Write it as a plain whole number.")
    if int(value) not in allowed:
        raise Refusal(f"'{column}' is {excerpt(cell)}, but must be {allowed[0]} to {allowed[-1]}.")
    return int(value)

"""Reading a table from CSV, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from mushbridge.dice.bands import Band
from mushbridge.errors import Refusal, suggestion
from mushbridge.rulebook.table import COLUMNS, RANGES, BadRow, Table
from mushbridge.words import excerpt, listed

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
# If a "1.000" did mean 1, reading it as 1000 leaves a gap or an overlap, which is refused.
_THOUSAND = re.compile(r"1[,.' ]000(?:[.,]0+)?")
_WHOLE = re.compile(r"'?([+-]?\d{1,9})(?:[.,]0{1,2})?")
_MINUS = str.maketrans("−–", "--")


def parse(text: str) -> Table:
    separator, header_line, header = _find_header(text)
    places = _places(header, header_line)
    lines: dict[tuple[int, int], dict[Band, int]] = defaultdict(dict)
    for number, cells in _records(text, separator):
        if number <= header_line or not any(cells) or _folded(cells) == header:
            continue
        try:
            pool, difficulty, *band = _numbers(cells, places)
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


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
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
    for name in filter(None, header):
        if name not in COLUMNS:
            raise Refusal(
                f"line {line}: unknown column '{excerpt(name)}'. "
                f"The columns are {listed(COLUMNS)}.{suggestion(name, COLUMNS)}"
            )
    for name in COLUMNS:
        if header.count(name) != 1:
            fault = "appears twice" if name in header else "is missing"
            raise Refusal(f"line {line}: the column '{name}' {fault}.")
    return [header.index(name) for name in COLUMNS]


def _numbers(cells: list[str], places: list[int]) -> list[int]:
    for place, cell in enumerate(cells):
        if cell and place not in places:
            raise Refusal(f"'{excerpt(cell)}' is in a column with no heading.")
    cells = cells + [""] * (max(places) + 1 - len(cells))
    return [_number(name, cells[place]) for name, place in zip(COLUMNS, places, strict=True)]


def _number(column: str, cell: str) -> int:
    if not cell:
        raise Refusal(f"'{column}' is empty.")
    # Accountants' formats write -2 as (2).
    plain = re.sub(r"^\((\d.*)\)$", r"-\1", cell.translate(_MINUS))
    allowed = RANGES[column]
    if _THOUSAND.fullmatch(plain) and 1000 in allowed:
        return 1000
    if not (whole := _WHOLE.fullmatch(plain)):
        raise Refusal(f"'{column}' is '{excerpt(cell)}'. Write it as a plain whole number.")
    if int(whole[1]) not in allowed:
        raise Refusal(f"'{column}' is {whole[1]}, but must be {allowed[0]} to {allowed[-1]}.")
    return int(whole[1])

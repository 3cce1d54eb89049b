"""The `.table` format: one row a line, each with a checksum, so that damage can be named."""

import json
import re
from functools import lru_cache
from zlib import crc32

import msgspec

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import check_version, convert
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import Band, Newdice, Row
from mushbridge.rulebook.definition import plain_data, read_chance
from mushbridge.rulebook.table import RANGES, Table, row_name, span

VERSION = 1
MAGIC = "mushbridge table"

_GUIDE = """\
# A row is dice@difficulty, then successes:d1000 for each band, then the line's checksum.
# To change it: mushbridge tables export, edit the CSV, then mushbridge tables import."""
_ROW = re.compile(r"(\d{1,3})@(\d{1,2})(?= |$)")
_BAND = re.compile(r"(-?\d{1,3}):(\d{1,4})(?:-(\d{1,4}))?")


def dump(table: Table) -> str:
    lines = [
        f"parameters {json.dumps(plain_data(table.parameters))}",
        f"waived {json.dumps(table.waived)}",
        f"pools {table.pools}",
        f'digest "{table.digest}"',
    ]
    for key, row in sorted(table.rows.items()):
        bands = " ".join(f"{band.successes}:{span(band.first, band.last)}" for band in row)
        lines.append(f"{row_name(key)} {bands}")
    checked = [f"{line} ~{_checksum(line)}" for line in lines]
    return "\n".join([f"{MAGIC} {VERSION}", _GUIDE, *checked, ""])


def check_opening(line: str) -> bool:
    """Whether this is a table's first line. A table from a later release is refused."""
    if opening := re.fullmatch(rf"{MAGIC} ([1-9]\d{{0,5}})\s*", line):
        check_version(int(opening[1]), VERSION, "table")
    return bool(opening)


# One step reads the old table and the new several times each.
@lru_cache(maxsize=2)
def parse(text: str) -> Table:
    first, *lines = text.strip().split("\n")
    if not check_opening(first):
        raise Refusal(f"line 1 should be '{MAGIC} {VERSION}': the file is empty or damaged.")
    header: dict[str, object] = {}
    rows: dict[tuple[int, int], Row] = {}
    for number, line in enumerate(map(str.strip, lines), 2):
        if not line or line.startswith("#"):
            continue
        content, _, checksum = line.rpartition(" ~")
        try:
            if checksum != _checksum(content):
                raise ValueError
            if name := _ROW.match(content):
                rows[_key(name)] = tuple(map(_band, content.split()[1:]))
            else:
                key, _, value = content.partition(" ")
                header[key] = msgspec.json.decode(value)
        except (ValueError, RecursionError, msgspec.DecodeError):
            expected = f", row {row_name(_next_key(rows))}," if "digest" in header else ""
            raise Refusal(f"line {number}{expected} is cut or damaged.") from None
    return _whole(header, rows)


def _whole(header: dict[str, object], rows: dict[tuple[int, int], Row]) -> Table:
    for key in ("parameters", "waived", "pools", "digest"):
        if key not in header:
            raise Refusal(f"the {key} line is missing: the file is cut or damaged.")
    if len(rows) < convert(header["pools"], int, "pools") * len(DIFFICULTIES):
        raise Refusal(f"row {row_name(_next_key(rows))} is missing: the file is cut or damaged.")
    built = header["parameters"]
    parameters = None if built is None else convert(built, Newdice, "parameters", read_chance)
    table = Table(rows, parameters, convert(header["waived"], tuple[str, ...], "waived"))
    if table.digest != header["digest"]:
        raise Refusal("the rows do not match the digest: the file was changed by hand.")
    return table


def _checksum(line: str) -> str:
    return f"{crc32(line.encode()):08x}"


def _key(name: re.Match[str]) -> tuple[int, int]:
    if int(name[1]) not in RANGES["dice"] or int(name[2]) not in DIFFICULTIES:
        raise ValueError
    return int(name[1]), int(name[2])


def _band(text: str) -> Band:
    if not (band := _BAND.fullmatch(text)):
        raise ValueError
    return Band(int(band[1]), int(band[2]), int(band[3] or band[2]))


def _next_key(rows: dict[tuple[int, int], Row]) -> tuple[int, int]:
    """The first row that has not been read."""
    pools = range(1, len(rows) + 2)
    return next((p, d) for p in pools for d in DIFFICULTIES if (p, d) not in rows)

import re
import tracemalloc

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.rulebook import spreadsheet
from mushbridge.rulebook.library import TABLE_BYTES, read_table

HEADER = "dice,difficulty,successes,from,to\n"
LINES = [
    f"1,{d},{band}\n" for d in range(1, 11) for band in ("1,1,600", "0,601,999", "-1,1000,1000")
]
CLEAN = HEADER + "".join(LINES)
EXPECTED = {(1, d): ((1, 1, 600), (0, 601, 999), (-1, 1000, 1000)) for d in range(1, 11)}

SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "excel's sep line": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows title": ("Dés – révision, the dice,,,\n\n" + CLEAN).encode("cp1252"),
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n").encode(),
    "case and spaces": CLEAN.upper().replace(",", " , ").encode(),
    "rows reversed": (HEADER + "".join(reversed(LINES))).encode(),
    "columns reversed": "\n".join(",".join(x.split(",")[::-1]) for x in CLEAN.split()).encode(),
    "quoted": "\n".join(f'"{x}"'.replace(",", '","') for x in CLEAN.split()).encode(),
    "empty columns": "\n".join(f",{x},," for x in CLEAN.split()).encode(),
    "thousands": CLEAN.replace("1000", '"1,000"').encode(),
    "decimals": CLEAN.replace("600", "600.0").replace("-1", "−1").encode(),
    "remarks": CLEAN.replace("to\n", "to,Notes\n").replace(",600\n", ',600,"ok, 5"\n').encode(),
    "remarks with no heading": CLEAN.replace(",999\n", ",999,see rows 3, 4\n").encode(),
    "remarks first": ("why," + CLEAN.replace("\n", "\n,") + ",,,,\nask Sam,,,,,\n").encode(),
    "exponents": re.sub(r"-?\d+", lambda n: f"{int(n[0]):.2E}", CLEAN).encode(),
    "short exponents": re.sub(r"\b1(000)?\b", lambda n: f"{int(n[0]):.0E}", CLEAN).encode(),
    "one place": re.sub(r"\d+", r"\g<0>.0", CLEAN).encode(),
    "three places": re.sub(r"\d+", r"\g<0>.000", CLEAN).encode(),
    "decimal commas": re.sub(r"\d+", r"\g<0>,000", CLEAN.replace(",", ";")).encode(),
}


def read(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    return read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("form", SAVED)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, form):
    assert read(tmp_path, SAVED[form]).rows == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1,2,0,601", "1,2,0,603", "line 6: row 1@2 has a gap: no band covers 601-602"),
        ("1,2,0,601", "1,2,0,600", "line 6: row 1@2 has an overlap: two bands cover 600"),
        ("1,2,-1,1000,1000\n", "", "line 6: row 1@2 has a gap: no band covers 1000"),
        ("1,2,0,601,999\n", "1,2,0,601,999\n" * 2, "line 7: row 1@2 overlaps line 6"),
        ("1,2,0,", "1,2,3,", "line 6: row 1@2 is out of order"),
        ("1,10,", "2,10,", "row 1@10 is missing"),
        ("1,2,0,601", "1,11,0,601", "line 6: 'difficulty' is 11, but must be 1 to 10"),
        ("1,2,0,601", "1,2,0.5,601", "line 6: 'successes' is '0.5'"),
        ("1,2,0,601", "1,2,,601", "line 6: 'successes' is empty"),
        ("1,2,0,601", "1,2,=A1,601", "line 6: 'successes' is '=A1'"),
        ("1,2,0,601,999", "1,2,0,601,999,7", "line 6: '7' is in a column with no heading"),
        ("successes", "sucesses", "line 1: the column 'successes' is missing.*Is 'sucesses' meant"),
        ("1,2,0,601", "1,2,0,6.015E+02", "line 6: 'from' is '6.015E.02'"),
        ("1,2,0,601", "1,2,0,1E+99", "line 6: 'from' is 1E.99, but must be"),
        ("from,to", "from,from", "line 1: the column 'from' appears twice"),
        (HEADER, "", "no header"),
        ("".join(LINES), "", "the table has no rows"),
        ("dice", "PK\3\4\0", "this is not a text file"),
    ],
    ids=range(18),
)
def test_a_fault_is_refused_with_the_file_the_line_and_the_cause(tmp_path, old, new, cause):
    with pytest.raises(Refusal, match=f"t.csv: {cause}"):
        read(tmp_path, CLEAN.replace(old, new).encode())


def test_a_huge_file_is_refused(tmp_path):
    with pytest.raises(Refusal, match="larger than the limit of 4,096 KB"):
        read(tmp_path, CLEAN.encode().ljust(TABLE_BYTES + 1, b"\n"))


def test_a_wide_header_does_not_widen_every_line():
    text = "," * 2000 + "dice,difficulty,successes,from,to\n" + "a remark\n" * 2000
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="no rows"):
            spreadsheet.parse(text)
        # Four million cells would take 32 MB.
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


def test_there_is_a_limit_to_lines():
    with pytest.raises(Refusal, match="limit of 100,000 lines"):
        spreadsheet.parse("dice,difficulty,successes,from,to" + "\n" * 100_000 + "1,1,1,1,1000")

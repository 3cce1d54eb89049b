import hashlib
import random
import zlib

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.library import read_table
from tests.support import ROOT, ruleset

PUBLISHED = {
    (6, 6): (7, "1 13 70 223 477 743 918 985 999 1000"),
    (8, 7): (7, "5 26 97 254 495 745 914 983 998 1000"),
    (11, 1): (12, "38 177 415 667 850 946 985 997 999 1000"),
    (20, 6): (15, "3 9 27 68 143 261 415 586 743 863 939 978 994 999 1000"),
}
SHIPPED = (ROOT / "tables/newdice.table").read_text()


@pytest.mark.parametrize("key", PUBLISHED)
def test_the_published_rows(key):
    best, ends = PUBLISHED[key]
    expected = [(best - step, int(last)) for step, last in enumerate(ends.split())]
    assert [(b.successes, b.last) for b in ruleset("newdice").table.rows[key]] == expected


@pytest.mark.parametrize("name", ["newdice", "tinymux"])
def test_a_build_gives_the_shipped_file_byte_for_byte(cli, tmp_path, name):
    cli("tables", "build", name, "--output", "built.table")
    assert (tmp_path / "built.table").read_bytes() == (ROOT / f"tables/{name}.table").read_bytes()


def test_the_export_is_in_order_and_its_hash_is_the_digest(cli):
    exported = cli("tables", "export")
    header, *lines = exported.splitlines()
    bands = [tuple(map(int, line.split(","))) for line in lines]
    assert header == "dice,difficulty,successes,from,to"
    assert bands == sorted(bands, key=lambda band: (band[0], band[1], band[3]))
    assert len({band[:2] for band in bands}) == 400
    assert f'digest "{hashlib.sha256(exported.encode()).hexdigest()}"' in SHIPPED
    assert "6@6  7: 1  6: 2-13  5: 14-70" in cli("tables", "show")


def test_any_one_changed_character_is_caught_and_its_row_named():
    chance = random.Random(1)
    small = (ROOT / "tables/tinymux.table").read_text()
    for _ in range(150):
        place = chance.randrange(small.index("\n1@1 ") + 1, len(small))
        if small[place] not in "\n7":
            row = small[small.rindex("\n", 0, place) + 1 :].split()[0]
            with pytest.raises(Refusal, match=f"row {row}\\b"):
                tablefile.parse(small[:place] + "7" + small[place + 1 :])


def with_line(line):
    """The shipped table and one more line, whose checksum fits."""
    return f"{SHIPPED}{line} ~{zlib.crc32(line.encode()):08x}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty or damaged"),
        (SHIPPED[: SHIPPED.index("\n9@4 ")], "row 9@4 is missing"),
        (SHIPPED[: SHIPPED.index("\n9@4 ") + 20], "row 9@4, is cut"),
        (SHIPPED.replace("\n9@4 ", "\n#9@4 "), "row 9@4 is missing"),
        (SHIPPED.replace('"bad_dice": 3', '"bad_dice": 2'), "line 4 is cut or damaged"),
        (SHIPPED.replace("table 1", "table 2", 1), "version 2.*Upgrade"),
        (with_line("waived " + "[" * 100_000), "is cut or damaged"),
        (with_line('parameters {"\\ud800": 1}'), "is cut or damaged"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named(tmp_path, text, cause):
    (tmp_path / "bad.table").write_text(text)
    with pytest.raises(Refusal, match=f"bad.table: .*{cause}"):
        read_table(tmp_path / "bad.table")


def test_a_table_checked_out_with_crlf_is_the_same_table(tmp_path):
    (tmp_path / "crlf.table").write_bytes(SHIPPED.replace("\n", "\r\n").encode())
    assert read_table(tmp_path / "crlf.table") == ruleset("newdice").table

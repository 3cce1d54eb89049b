"""A file reads the same however it was saved, even one too short for statistics to judge."""

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import parse_toml, read_text, write_text

SAVED_AS = {
    "UTF-8": lambda text: text.encode("utf-8"),
    "UTF-8, marked": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16-le"),
    "UTF-16, marked": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "UTF-16, big-endian": lambda text: text.encode("utf-16-be"),
    "UTF-16, big-endian and marked": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}
TEXTS = {
    "nothing": "",
    "a short password": "pw",
    "a secret that opens like a picture": "GIF89a.abcdefghijkl",
    "one accent": 'ledger = "café"\n',
    "an accent last": "# café",
    "a euro": "# €\n",
    "curly quotes": "# “fair”, it’s\n",
    "a declaration that is wrong": '<?xml encoding="koi8-r"?> é\n',
    "a late accent": "1,1,2,1,500\n" * 30_000 + "é\n",
}


def read(tmp_path, raw):
    (tmp_path / "file").write_bytes(raw)
    return read_text(tmp_path / "file", 10**6)


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_file_reads_as_it_was_written(tmp_path, caplog, saved_as, text):
    assert read(tmp_path, SAVED_AS[saved_as](text.replace("\n", "\r\n"))) == text
    assert not caplog.records


def test_an_old_end_of_file_mark_is_dropped(tmp_path):
    assert read(tmp_path, b"a = 1\r\n\x1a") == "a = 1\n"


def test_a_byte_that_windows_never_writes_spoils_no_accent(tmp_path):
    assert read(tmp_path, b"# \x81 caf\xe9\n").endswith(" café\n")


@pytest.mark.parametrize("raw", [b"PK\x03\x04\x14", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_a_workbook_or_a_picture_is_refused(tmp_path, raw):
    with pytest.raises(Refusal, match="not a text file"):
        read(tmp_path, raw)


def test_writing_to_a_link_keeps_the_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_text(tmp_path / "link", "new")
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "real").read_text()) == (True, "new")


RUNAWAY = {
    "a long key": ("\n" + "a." * 2000 + "a = 1", "line 2: a key may have 16 dots"),
    "a long heading": ("[[ " + "'a' . " * 2000 + "a ]]", "line 1: a key may have 16 dots"),
    "a long key in braces": ("x = {b = 1, " + '"\\"".' * 2000 + "a = 1}", "16 dots"),
    "many keys": ("".join(f"[k{n}.a.a.a.a]\n" for n in range(3000)), "line 2501: .*keys 10,000"),
    "deep brackets": ("a = " + "[" * 5000, "nested too deeply"),
    "a huge number": ("a = " + "9" * 5000, "too large"),
    "a huge exponent": ("a = 1e" + "9" * 50, "too large"),
    "a huge number in hex": ("[[a]]\nb = 0x" + "f" * 5000, "a.b: this number is too large"),
}


@pytest.mark.parametrize(("text", "cause"), RUNAWAY.values(), ids=RUNAWAY)
def test_toml_that_would_run_away_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_toml(text)


def test_what_releases_took_for_text_is_still_text():
    dotted = "a." * 99
    text = f'# {"." * 99}\n# {dotted}\nsecret = "{dotted}"\ndescription = "\\u0000"'
    assert parse_toml(text) == {"secret": dotted, "description": "\0"}

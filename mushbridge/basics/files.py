"""Reading files as people really save them, and writing files so that a crash loses nothing."""

import json
import logging
import os
import re
import tempfile
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO, TypeVar

import msgspec
from bs4 import UnicodeDammit
from msgspec.inspect import type_info

from mushbridge.basics.errors import Refusal, suggestion

TOML_BYTES = 256 * 1024

T = TypeVar("T")

# It warns that characters were lost from any file that is empty.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

# The parser takes a kilobyte for each part of a key such as games.main.port, and the square of that
# for a long key. No key of ours has over three dots.
_MOST_DOTS_IN_A_KEY, _MOST_DOTS = 16, 10_000
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+"""
_DOTTED_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?=((?:{_KEY_PART}\.)++))")
# Python will not write out a longer number, though it reads one that is given in hex.
_MOST_BITS = 14_000

_PLAIN_TYPES = {
    "int": "a whole number",
    "str": "text in quotes",
    "bool": "true or false",
    "float": "a number",
    "decimal": "a decimal number",
    "array": "a list",
    "object": "a section",
}


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Say which file a refusal or a system error inside this block is about."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{source}: {refusal}") from None
    except OSError as error:
        raise Refusal(f"{source}: {error.strerror or error}.") from None


def read_text(path: Path, most_bytes: int) -> str:
    """The file's text with plain newlines, from UTF-8, UTF-16 or Windows-1252."""
    with path.open("rb") as file:
        raw = file.read(most_bytes + 1)
    if len(raw) > most_bytes:
        raise Refusal(f"the file is larger than the limit of {most_bytes // 1024:,} KB.")
    # The first of these that fits is taken. Latin-1 fits anything, so nothing is left to
    # statistics, which misjudge a short file.
    encodings = [json.detect_encoding(raw), "windows-1252", "latin-1"]
    text = UnicodeDammit(raw, user_encodings=encodings).unicode_markup or ""
    if raw.startswith(b"PK\x03\x04") or "\0" in text:
        raise Refusal("this is not a text file. Save it as plain text, or a spreadsheet as CSV.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def bounded_lines(file: TextIO, most: int) -> Iterator[str]:
    """Each line of a file, refusing one that is over `most` characters before it is all read."""
    for number, line in enumerate(iter(lambda: file.readline(most + 2), ""), 1):
        if len(line.rstrip("\n")) > most:
            raise Refusal(f"line {number:,} is longer than the limit of {most:,} characters.")
        yield line


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & 0o077


def parse_toml(text: str) -> dict[str, Any]:
    """Decimals stay exact, because a chance of 0.1 must be one in ten."""
    _check_keys(text)
    try:
        data = tomllib.loads(text, parse_float=Decimal)
        _check_values(data, "")
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"this is not valid TOML: {error}.{_pasted(text, str(error))}") from None
    except (ValueError, ArithmeticError):
        raise Refusal("a number in this file is too large.") from None
    except RecursionError:
        raise Refusal("the brackets in this file are nested too deeply.") from None
    return data


def _check_keys(text: str) -> None:
    in_all = 0
    for key in _DOTTED_KEY.finditer(text):
        dots = key[1].count(".")
        in_all += dots
        if dots > _MOST_DOTS_IN_A_KEY or in_all > _MOST_DOTS:
            line = text.count("\n", 0, key.end()) + 1
            raise Refusal(
                f"line {line}: a key may have {_MOST_DOTS_IN_A_KEY} dots at most, and all the "
                f"file's keys {_MOST_DOTS:,}."
            )


def _check_values(value: object, key: str) -> None:
    """Refuse what TOML can spell, but no file's name could hold and no message could show."""
    match value:
        case dict():
            for name, each in value.items():
                _check_values(each, f"{key}.{name}" if key else name)
        case list():
            for each in value:
                _check_values(each, key)
        # It does no harm in a ruleset's description, where releases have accepted it.
        case str() if "\0" in value and key != "description":
            raise Refusal(f"{key}: this holds a NUL character, written \\u0000. Delete it.")
        case int() if value.bit_length() > _MOST_BITS:
            raise Refusal(f"{key}: this number is too large.")


def _pasted(text: str, error: str) -> str:
    """Word processors and web pages leave characters that look right and are not."""
    place = re.search(r"\(at line (\d+), column (\d+)\)$", error)
    letter = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if letter and letter in "“”‘’„":
        return " Use straight quotes, not curly ones."
    if not letter.isascii() and unicodedata.category(letter) in ("Zs", "Cf", "Pd"):
        return f" The character there is a {unicodedata.name(letter).lower()}: delete or retype it."
    return ""


def check_version(found: object, known: int, what: str) -> None:
    if type(found) is not int or found < 1:
        raise Refusal(f"the {what} version must be a whole number, such as {known}.")
    if found > known:
        raise Refusal(
            f"the {what} format is version {found}, but this mushbridge reads up to version "
            f"{known}. Upgrade mushbridge; nothing was changed."
        )


def convert(
    data: object,
    shape: type[T],
    section: str = "",
    hook: Callable[[type, Any], Any] | None = None,
) -> T:
    """Validate parsed TOML. A refusal names the key and never repeats a value."""
    try:
        return msgspec.convert(data, shape, dec_hook=hook)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        key = (section + place.rstrip("`")).lstrip(".")
        key = re.sub(r"\[(\d+)\]", lambda index: f" (entry {int(index[1]) + 1})", key)
        raise Refusal(f"{key}{': ' if key else ''}{_plainly(cause, shape)}") from None


def _plainly(cause: str, shape: type) -> str:
    if field := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        return f"unknown key {field[1]!r}.{suggestion(field[1], _keys(type_info(shape)))}"
    if field := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f"the key {field[1]!r} is missing."
    cause = re.sub(r"`(\w+)(?: \| \w+)*`", lambda name: _PLAIN_TYPES.get(name[1], name[1]), cause)
    cause = cause.replace(" >= ", " at least ").replace(" <= ", " at most ")
    return cause[0].lower() + cause[1:].rstrip(".") + "."


def _keys(shape: object) -> Iterator[str]:
    """Every key of a file's shape, however deep."""
    for field in getattr(shape, "fields", ()):
        yield field.encode_name
        yield from _keys(field.type)
    for inner in ("type", "item_type", "value_type"):
        if hasattr(shape, inner):
            yield from _keys(getattr(shape, inner))


@contextmanager
def replacing(path: Path, mode: int = 0o644) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path`, whole, if the block succeeds.

    If `path` is a link, it is the file behind it that is replaced.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        yield Path(name)
        os.fchmod(handle, mode)
        os.fsync(handle)
        os.replace(name, path)
    finally:
        os.close(handle)
        Path(name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def write_text(path: Path, text: str, mode: int = 0o644) -> None:
    with naming(path), replacing(path, mode) as scratch:
        scratch.write_bytes(text.encode())

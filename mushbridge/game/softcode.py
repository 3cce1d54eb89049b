"""Turning the commented source in conf/softcode into the object's attributes."""

import re
from functools import cache
from hashlib import sha1
from importlib.resources import files

from mushbridge.game.dialect import Dialect

PROVE = "+prove"
# The files that every server shares.
PARTS = (
    "bridge", "people", "sheets", "gmccg", "hooks", "costs", "table", "shelves", "calls", "offline",
)  # fmt: skip
# The attributes that any code in the game may evaluate.
PUBLIC = ("SUCCESSES", "CATEGORY", "CALL")

# How the names start of the attributes that answer what players type.
TYPED = ("ON.ROLL", "ON.ALSO", "ON.PROVE")

_OPENING = re.compile(r"(&[A-Z0-9.]+|\{\{[a-z0-9 ]+\}\}) =(.*)")
_SNIPPET = re.compile(r"\{\{[a-z0-9 ]+\}\}")


def attributes(dialect: Dialect, command: str, prove: bool, also: str = "") -> dict[str, str]:
    """Every attribute of code, by name.

    `prove` is False where the game has its own +prove, and `also` is a second name for the command.
    """
    source = {name: text for part in (*PARTS, dialect.key) for name, text in _read(part).items()}
    source["{{side effects}}"] = dialect.side_effects
    for name, typed in (("command", command), ("prove", PROVE), ("also", also or command)):
        source[f"{{{{{name}}}}}"] = typed
        # A character class needs no backslash, which some servers would evaluate.
        source[f"{{{{{name} pattern}}}}"] = re.sub(r"\W", r"[\g<0>]", typed)
    for name, text in list(source.items()):
        if also and name.startswith("&ON.ROLL"):
            source[name.replace("ROLL", "ALSO")] = text.replace("{{command", "{{also")

    def filled(text: str) -> str:
        return _SNIPPET.sub(lambda snippet: filled(source[snippet[0]]), text)

    return {
        name[1:]: filled(text)
        for name, text in source.items()
        if name[0] == "&" and text and (prove or not name.startswith("&ON.PROVE"))
    }


def commands(dialect: Dialect, command: str, prove: bool, also: str = "") -> dict[str, list[str]]:
    """What players type, and the attributes that answer each."""
    names = attributes(dialect, command, prove, also)
    roots = zip((command, also, PROVE), TYPED, strict=True)
    answering = {typed: [n for n in names if n.startswith(root)] for typed, root in roots}
    return {typed: found for typed, found in answering.items() if found}


def digest(text: str) -> str:
    return sha1(text.encode()).hexdigest()


@cache
def _read(name: str) -> dict[str, str]:
    """A file's attributes and snippets, each under its opening word."""
    source = (files("mushbridge.conf") / "softcode" / f"{name}.mush").read_text(encoding="utf-8")
    code: dict[str, str] = {}
    current = ""
    for line in source.splitlines():
        if opening := _OPENING.fullmatch(line):
            current = opening[1]
            code[current] = opening[2].strip()
        elif line.startswith(" "):
            code[current] += line.strip()
    return code

"""Turning the commented source in conf/softcode into the object's attributes."""

import re
from hashlib import sha1
from importlib.resources import files

from mushbridge.game.dialect import Dialect

PROVE = "+prove"


def attributes(dialect: Dialect, command: str, prove: bool) -> dict[str, str]:
    """Every attribute of code, by name. `prove` is False where the game has its own +prove."""
    code = _read("bridge") | _read(dialect.key)
    for name, typed in (("command", command), ("prove", PROVE)):
        # A character class needs no backslash, which some servers would evaluate.
        pattern = re.sub(r"\W", r"[\g<0>]", typed)
        code = {key: text.replace(f"{{{{{name}}}}}", pattern) for key, text in code.items()}
    if not prove:
        del code["ON.PROVE"]
    return code


def commands(command: str, prove: bool) -> dict[str, str]:
    """What players type, and the attribute that answers each."""
    return {command: "ON.ROLL", PROVE: "ON.PROVE"} if prove else {command: "ON.ROLL"}


def digest(text: str) -> str:
    return sha1(text.encode()).hexdigest()


def _read(name: str) -> dict[str, str]:
    source = (files("mushbridge.conf") / "softcode" / f"{name}.mush").read_text(encoding="utf-8")
    code: dict[str, str] = {}
    current = ""
    for line in source.splitlines():
        if opening := re.fullmatch(r"&([A-Z.]+) =(.*)", line):
            current = opening[1]
            code[current] = opening[2].strip()
        elif line.startswith(" "):
            code[current] += line.strip()
    return code

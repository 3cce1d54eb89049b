"""Turning the commented source in conf/softcode into the object's attributes."""

import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha1
from importlib.resources import files

from mushbridge.dice.system import COLOURS
from mushbridge.game.dialect import CLERK, RELAY, Dialect
from mushbridge.protocol import layouts
from mushbridge.protocol.hooks import ANNOUNCED, Hook
from mushbridge.protocol.layouts import Layout

PROVE = "+prove"
# The files that every server shares.
PARTS = """
bridge people hearing notices sheets gmccg hooks declared costs destinations style table shelves
calls offline setup doctor
"""
# The attributes that any code in the game may evaluate.
PUBLIC = ("SUCCESSES", "CATEGORY", "CALL")

# How the names start of the attributes that answer what players type.
TYPED = ("ON.ROLL", "ON.ALSO", "ON.PROVE")

_OPENING = re.compile(r"(&[A-Z0-9.]+|\{\{[a-z0-9 ]+\}\}) =(.*)")
# A snippet that has no other inside it.
_SNIPPET = re.compile(r"\{\{([^{}]+)\}\}")
_READING = re.compile(r"(\w+)\.(\w+(?: to \w+)?)(?: of (.+))?")
_WRITING = re.compile(r"(write|list) (\w+):(.+)")
_LAYOUTS = {name.lower(): each for name, each in vars(layouts).items() if isinstance(each, Layout)}
_FROM_THE_PROTOCOL = {
    "version": str(layouts.VERSION),
    "more after a cut": str(layouts.MORE_AFTER_A_CUT),
    "hook digits": "".join("[{{has " + hook.lower() + "}}]" for hook in ANNOUNCED),
    **{f"has {hook.lower()}": f"gt(strlen(v({hook})),0)" for hook in ANNOUNCED},
    "colours": " ".join(name for name in COLOURS if name != "none"),
    "hook names": " ".join(hook for hook in Hook if hook not in (Hook.TO, Hook.OK)),
    **{f"kind {name}": layout.kind for name, layout in _LAYOUTS.items() if layout.kind},
    **{f"sign {name}": sign for name, sign in layouts.SIGNS.items()},
}


def attributes(dialect: Dialect, command: str, prove: bool, also: str = "") -> dict[str, str]:
    """Every attribute of code, by name.

    `prove` is False where the game has its own +prove, and `also` is a second name for the command.
    """
    source = _FROM_THE_PROTOCOL | _from_the_dialect(dialect)
    for part in (*PARTS.split(), dialect.key):
        source |= _read(part)
    for name, typed in (("command", command), ("prove", PROVE), ("also", also or command)):
        source[name] = typed
        # A character class needs no backslash, which some servers would evaluate.
        source[f"{name} pattern"] = re.sub(r"\W", r"[\g<0>]", typed)
    for name, text in list(source.items()):
        if also and name.startswith("&ON.ROLL"):
            source[name.replace("ROLL", "ALSO")] = text.replace("{{command", "{{also")
    return {
        name[1:]: expand(text, source)
        for name, text in source.items()
        if name[0] == "&" and text and (prove or not name.startswith("&ON.PROVE"))
    }


def clerks_attributes(dialect: Dialect) -> dict[str, str]:
    source = _read("clerk")
    snippets = source | _read(dialect.key)
    return {name[1:]: expand(text, snippets) for name, text in source.items() if name[0] == "&"}


def _from_the_dialect(dialect: Dialect) -> dict[str, str]:
    places = {
        "{bridge}": "bridge:[u(STRAYS,num(me),{})]",
        "{keeper}": "keeper:[u(STRAYS,owner(me),{})]",
        "{bot}": "bot:[u(STRAYS,first(v(BOT),:),{})]",
        "{room}": "booth:[u(STRAYS,v(BOOTH),{})]",
        RELAY: "relay:[u(STRAYS,v(RELAY),{})]",
        CLERK: "clerk:[u(STRAYS,v(CLERK),{})]",
    }
    return {
        "side effects": dialect.side_effects,
        "harmful flags": dialect.harmful_flags,
        "harmful locks": dialect.harmful_locks,
        "all strays": "|".join(places[it].format(chosen) for it, chosen in dialect.chosen.items()),
    }


def expand(text: str, snippets: Mapping[str, str]) -> str:
    """Softcode with its snippets pasted in, and the protocol's names turned into places.

    >>> expand("[{{show.room of %0}}] {{write note: who = {{me}}; told = 0}}", {"me": "%#"})
    '[index(%0,^,3,1)] %#//0'
    """

    def meaning(snippet: re.Match[str]) -> str:
        if reading := _READING.fullmatch(snippet[1]):
            return _reading(_LAYOUTS[reading[1]], reading[2], reading[3])
        if writing := _WRITING.fullmatch(snippet[1]):
            layout = _LAYOUTS[writing[2]]
            return _writing(layout, writing[3], "," if writing[1] == "list" else layout.separator)
        return expand(snippets[snippet[1]], snippets)

    while _SNIPPET.search(text):
        text = _SNIPPET.sub(meaning, text)
    return text


def _places(layout: Layout, fields: str) -> range:
    """Where `room` stands, or `room to text`, counting from 1 as softcode does."""
    names = fields.split()
    return range(layout.fields.index(names[0]) + 1, layout.fields.index(names[-1]) + 2)


def _reading(layout: Layout, fields: str, record: str | None) -> str:
    places = _places(layout, fields)
    if record:
        return f"index({record},{layout.separator.replace(' ', '%b')},{places[0]},{len(places)})"
    return f"{places[0]},{len(places)}" if len(places) > 1 else str(places[0])


def _writing(layout: Layout, assignments: str, separator: str) -> str:
    """Values go in the layout's order, and a field between them that has none is left empty."""
    values: dict[int, str | None] = {}
    for assignment in assignments.split(";"):
        fields, _, value = assignment.partition("=")
        first, *covered = _places(layout, fields)
        values |= {first: value.strip(), **dict.fromkeys(covered)}
    ordered = (values.get(place, "") for place in range(min(values), max(values) + 1))
    # A value that ends in %b has brought its own space.
    return separator.join(value for value in ordered if value is not None).replace("%b ", "%b")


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
            current = opening[1].strip("{}")
            code[current] = opening[2].strip()
        elif line.startswith(" "):
            code[current] += line.strip()
    return code

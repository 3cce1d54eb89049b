"""Text that a server, or careless softcode, would evaluate, split or mangle."""

import random

_PIECES = [
    "[add(1,2)]",
    "%r",
    ";",
    "{a},b)",
    "##",
    "|",
    "\\",
    "\\\\",
    "é",
    "100% sure",
    "%#",
    "%0",
    "#@",
    "#$",
    "$0",
    "%cr",
    "%xh",
    "%b",
    "%t",
    "%q0",
    "[",
    "]",
    "(",
    "{",
    "}",
    ",",
    "=",
    "%",
    "^",
    "`",
    "~",
    "~n",
    "~p",
    '"',
    "'",
    "a  b",
    "*",
    ":",
    "<Dice>",
    "%<u000A>",
    "%<065>",
    "[set(me,OWNED:1)]",
    "_me/SECRET",
]


def hostile_texts(dialect):
    """Each piece alone, then a hundred mixtures."""
    pieces, chance = _PIECES + ["é日本"] * (dialect.encoding == "utf-8"), random.Random(2)
    return pieces + ["".join(chance.choices(pieces, k=chance.randint(2, 9))) for _ in range(100)]

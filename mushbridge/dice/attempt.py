"""A die, and the switches that change how it is rolled."""

from collections.abc import Callable

# Given a number of sides, returns a face from 1 to that number, each equally likely.
Die = Callable[[int], int]

# How many times one die may be rolled again. Rolls and odds stop at the same depth.
EXPLOSION_DEPTH = 10

# Switches that change the dice, with the words a result line uses for them.
OPTIONS = {
    "wp": "willpower",
    "spec": "a specialty",
    "9": "9-again",
    "8": "8-again",
    "noagain": "no 10-again",
    "rote": "rote",
}
# Switches that any roll takes, to be thrown twice.
TWICE = {"adv": "advantage", "dis": "disadvantage"}
# Names that a custom system cannot give a switch, since +roll has them or may come to.
KEPT_SWITCHES = frozenset((
    "help", "odds", "answer", "decline", "save", "saved", "forget", "sheet", "prove", "verify",
    "log", "luck", "seeds", "for", "status", "tables", "private", "staff", "blind", "room",
    "repeat", "extended", "target", "adv", "dis", "ask", "init", "reroll", "nomods",
))  # fmt: skip


def chain(die: Die, sides: int, again: int) -> list[int]:
    """Roll one die, and roll it again for as long as it shows `again` or more."""
    faces = [die(sides)]
    while faces[-1] >= again and len(faces) <= EXPLOSION_DEPTH:
        faces.append(die(sides))
    return faces

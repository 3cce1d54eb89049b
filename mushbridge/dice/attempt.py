"""What is rolled, and what comes up."""

from collections.abc import Callable

from msgspec import Struct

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


class Handful(Struct, frozen=True, omit_defaults=True):
    """One term of plain notation, such as `4d6kh3`. A negative `keep` keeps the lowest."""

    count: int
    sides: int
    keep: int | None = None
    explode: bool = False
    subtract: bool = False

    def __str__(self) -> str:
        keep = "" if self.keep is None else f"k{'l' if self.keep < 0 else 'h'}{abs(self.keep)}"
        return f"{self.count}d{self.sides}{'!' if self.explode else ''}{keep}"


class Attempt(Struct, frozen=True, omit_defaults=True):
    """A roll, as understood.

    `size` is the pool or the skill. With `handfuls` the roll is plain notation, and `size` is the
    number added to the dice. `difficulty` is a pool's difficulty or a score's target.
    """

    size: int
    difficulty: int | None = None
    options: tuple[str, ...] = ()
    handfuls: tuple[Handful, ...] = ()


class Result(Struct, frozen=True, omit_defaults=True):
    """A score, and every die that led to it in the order drawn: the d1000 first, then faces."""

    score: int
    faces: tuple[int, ...] = ()
    d1000: int | None = None


def chain(die: Die, sides: int, again: int) -> list[int]:
    """Roll one die, and roll it again for as long as it shows `again` or more."""
    faces = [die(sides)]
    while faces[-1] >= again and len(faces) <= EXPLOSION_DEPTH:
        faces.append(die(sides))
    return faces

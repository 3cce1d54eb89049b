"""What every rule system provides, and what they all share: the die, the switches, the categories.

To add a system, subclass `System` with `roll` and `odds`, and list it in `systems.SYSTEMS`. Its
fields are its parameters in a ruleset file.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution

# Given a number of sides, returns a face from 1 to that number, each equally likely.
Die = Callable[[int], int]

# How many times one die may be rolled again. Rolls and odds stop at the same depth.
EXPLOSION_DEPTH = 10


def mean_throws(first: float, later: float) -> float:
    """How often one die is thrown, from the chances that its first and later throws roll again."""
    return 1 + first * sum(later**throw for throw in range(EXPLOSION_DEPTH))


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
KEPT_SWITCHES = frozenset(
    """
    help odds answer decline save saved forget sheet prove verify log luck seeds for status tables
    private staff blind room repeat extended target adv dis ask init reroll nomods
    """.split()
)


COLOURS = ("red", "green", "yellow", "blue", "magenta", "cyan", "white", "none")


def check_word(key: str, word: str, colour: str = "none") -> None:
    """For a word that a ruleset file puts in result lines."""
    if not (0 < len(word) <= 24 and word.strip() and word.isprintable()):
        raise ValueError(f"{key} must be 1 to 24 printable characters")
    if colour not in COLOURS:
        raise ValueError(f"colour must be one of {', '.join(COLOURS)}")


class Category(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Results from `at_least` up to the next category. The worst category has no floor."""

    word: str
    colour: str = "none"
    at_least: int | None = None

    def __post_init__(self) -> None:
        check_word("word", self.word, self.colour)


POOL_CATEGORIES = (
    Category("BONUS", "cyan", 4),
    Category("SUCCESS", "green", 1),
    Category("FAILURE", "yellow", 0),
    Category("BOTCH", "red"),
)
TARGET_CATEGORIES = (Category("SUCCESS", "green", 0), Category("FAILURE", "yellow"))


def categorise(categories: Sequence[Category], margin: int) -> Category | None:
    """`categories` run from best to worst. `margin` is successes, or the lead over a target."""
    for category in categories:
        if category.at_least is None or margin >= category.at_least:
            return category
    return None


MOST_DICE = 100
DIFFICULTIES = range(1, 11)

Sides = Annotated[int, Meta(ge=2, le=100)]
DiceCount = Annotated[int, Meta(ge=1, le=MOST_DICE)]


class System(Struct, frozen=True, forbid_unknown_fields=True):
    """A way to turn an attempt into a score. The ruleset has already checked the attempt."""

    # A pool counts successes; any other system gives a score to set against a target.
    pool: ClassVar[bool] = False
    options: ClassVar[tuple[str, ...]] = ()

    @property
    def size_word(self) -> str:
        return "pool" if self.pool else "skill"

    @property
    def needs_successes(self) -> bool:
        """Whether a pool's difficulty is the successes needed, and not the face that succeeds."""
        return False

    @property
    def d10_pool(self) -> bool:
        """Whether `7d10 vs 8` is another way to write a pool of 7 at difficulty 8."""
        return self.pool

    @property
    def tags(self) -> Mapping[str, str]:
        """Each tag that a roll can have, with its colour."""
        return {}

    def by_score(self, categories: Sequence[Category]) -> Sequence[Category]:
        """Those of a ruleset's categories that a score alone can give."""
        return categories

    def option_names(self) -> tuple[str, ...]:
        return self.options

    def check_option(self, name: str, number: str) -> None:
        """Refuse a wrong number, or the lack of one, after one of the system's own switches."""
        if number:
            raise Refusal(f"/{name} takes no number.")

    def option_words(self, option: str) -> str:
        """How a result line names one of an attempt's options."""
        return OPTIONS[option]

    def roll(self, attempt: Attempt, die: Die) -> Result:
        raise NotImplementedError

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        raise NotImplementedError

    def hits(self, attempt: Attempt, result: Result) -> list[bool]:
        """Which faces were successes. Only a pool has any."""
        return [self.succeeds(attempt, face) for face in result.faces]

    def succeeds(self, attempt: Attempt, face: int) -> bool:
        return self.pool and attempt.difficulty is not None and face >= attempt.difficulty

    def sizes(self) -> range:
        """The pools or skills that the system can roll at all."""
        return range(1, MOST_DICE + 1)

    def difficulties(self) -> range | None:
        """The difficulties a player may name, or None for any target."""
        return DIFFICULTIES if self.pool else None

    def check(self, attempt: Attempt) -> None:
        """Refuse what the limits above cannot express."""

    def dice(self, attempt: Attempt) -> int:
        """How many dice the attempt picks up, before any are rolled again."""
        return attempt.size

    def mean_dice(self, attempt: Attempt) -> float:
        """How many it throws on average, counting those that are rolled again."""
        return self.dice(attempt)

    def effort(self, throws: int) -> int:
        """What a budget is charged for this many throws of one attempt, besides their dice."""
        return 0

    def target(self, attempt: Attempt) -> int | None:
        """What a score is measured from to find its category, or None if it has none."""
        return 0 if self.pool else attempt.difficulty

    def par(self, attempt: Attempt) -> int:
        """What a score is measured from in an opposed roll."""
        return 0

    def counted(self, score: int) -> int:
        """What a score counts for in a contest or an extended roll."""
        return score

    def fumbled(self, attempt: Attempt, score: int) -> bool:
        """Whether this score fails whatever the target, and loses whatever the opponent rolls."""
        return False

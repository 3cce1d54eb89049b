"""What every rule system provides, and what they all share: the die, the switches, the categories.

To add a system, subclass `System` with `roll` and `odds`, and list it in `systems.SYSTEMS`. Its
fields are its parameters in a ruleset file.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from mushbridge.basics import words
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.dice.distribution import Budget, Distribution

# Given a number of sides, returns a face from 1 to that number, each equally likely.
Die = Callable[[int], int]

# How many times one die may be rolled again. Rolls and odds stop at the same depth.
EXPLOSION_DEPTH = 10


def mean_throws(first: float, later: float) -> float:
    """How often one die is thrown, from the chances that its first and later throws roll again."""
    return 1 + first * sum(later**throw for throw in range(EXPLOSION_DEPTH))


# Switches that any roll takes, to be thrown twice; and the one that adds successes to any pool.
# A custom system may give these names a meaning of its own.
TWICE = {"adv": "advantage", "dis": "disadvantage"}
AUTO = "auto"
# For the odds of a contest: a rival whom every score beats, one that ties all, and one beating all.
WEAKEST_RIVAL, EQUAL_RIVAL, STRONGEST_RIVAL = -(10**9), 10**9 - 1, 10**9
# Names that a custom system cannot give a switch, since +roll has them or may come to.
KEPT_SWITCHES = frozenset(
    """
    help odds answer decline save saved forget sheet prove verify log luck seeds for status tables
    private staff blind room repeat extended target ask init reroll nomods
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


MOST_DICE = MOST_SIDES = 100
DIFFICULTIES = range(1, 11)

Sides = Annotated[int, Meta(ge=2, le=MOST_SIDES)]
DiceCount = Annotated[int, Meta(ge=1, le=MOST_DICE)]


class System(Struct, frozen=True, forbid_unknown_fields=True):
    """A way to turn an attempt into a score. The ruleset has already checked the attempt.

    Only `roll` and `odds` must be given. The rest suit a system with no switches and no rules.
    """

    # A pool counts successes; any other system gives a score to set against a target.
    pool: ClassVar[bool] = False

    def roll(self, attempt: Attempt, die: Die) -> Result:
        raise NotImplementedError

    def odds(self, attempt: Attempt, budget: Budget) -> Distribution:
        raise NotImplementedError

    # What kind of system it is.

    @property
    def size_word(self) -> str:
        return "pool" if self.pool else "skill"

    @property
    def takes_dice(self) -> bool:
        """Whether players give it dice and a modifier, as in `d8+1`."""
        return False

    @property
    def needs_successes(self) -> bool:
        """Whether a pool's difficulty is the successes needed, and not the face that succeeds."""
        return False

    @property
    def own_sides(self) -> int | None:
        """10, if `7d10 vs 8` is another way to write a pool of 7 at difficulty 8."""
        return 10 if self.pool else None

    @property
    def tableable(self) -> bool:
        """Whether a d1000 table could stand for it. A table gives only a number of successes."""
        return self.pool

    @property
    def knows_contests(self) -> bool:
        """Whether a result can depend on the other side's, and so needs `Attempt.rival`."""
        return False

    @property
    def rerolls_some(self) -> bool:
        """Whether /reroll is of only some dice."""
        return False

    @property
    def tags(self) -> Mapping[str, str]:
        """Each tag that a roll can have, with its colour."""
        return {}

    @property
    def tag_totals(self) -> Mapping[str, Sequence[str]]:
        """Words under which the odds give the chance of any of several tags."""
        return {}

    @property
    def losing_words(self) -> Sequence[str]:
        """The categories that cannot win a contest."""
        return ()

    def by_score(self, categories: Sequence[Category]) -> Sequence[Category]:
        """Those of a ruleset's categories that a score alone can give."""
        return categories

    # What a player may ask for.

    def sizes(self) -> range:
        """The pools or skills that the system can roll at all."""
        return range(1, MOST_DICE + 1)

    def difficulties(self) -> range | None:
        """The difficulties a player may name, or None for any target."""
        return DIFFICULTIES if self.pool else None

    def option_names(self) -> tuple[str, ...]:
        """Its own switches."""
        return ()

    def check_option(self, name: str, number: str) -> None:
        """Refuse a wrong number, or the lack of one, after one of its own switches."""

    def check(self, attempt: Attempt) -> None:
        """Refuse what the limits above cannot express."""

    def opposite(self, attempt: Attempt) -> list[str]:
        """The switches that the other side of a contest gets, as damage is met by a soak."""
        return []

    def is_twice(self, attempt: Attempt) -> bool:
        return any(name in TWICE and name not in self.option_names() for name in attempt.options)

    def automatic(self, attempt: Attempt) -> int:
        """The successes that /auto adds."""
        numbers = (o.partition("=")[2] for o in attempt.options if o.startswith(f"{AUTO}="))
        return 0 if AUTO in self.option_names() else sum(map(int, numbers))

    def dice(self, attempt: Attempt) -> int:
        """How many dice the attempt picks up, before any are rolled again."""
        return attempt.size

    def mean_dice(self, attempt: Attempt) -> float:
        """How many it throws on average, counting those that are rolled again."""
        return self.dice(attempt)

    def effort(self, throws: int) -> int:
        """What a budget is charged for this many throws of one attempt, besides their dice."""
        return 0

    # How it is worded.

    def option_words(self, option: str) -> str:
        """How a result line names one of its own switches."""
        return option

    def switches_add(self, attempt: Attempt) -> int:
        """The dice that an option such as willpower adds to the pool."""
        return 0

    def size_words(self, attempt: Attempt) -> str:
        """'5 dice', or 'skill 5'."""
        size = attempt.size + self.switches_add(attempt)
        return words.dice(size) if self.pool else f"{self.size_word} {size}"

    def score_word(self, score: int) -> str:
        """The word for a score on the system's ladder, if it has one."""
        return ""

    def hits(self, attempt: Attempt, result: Result) -> list[bool]:
        """Which faces were successes. Only a pool has any."""
        return [self.pool and face >= (attempt.difficulty or 0) for face in result.faces]

    # What a result comes to.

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

    def later_round(self, throws: int) -> int:
        """The dice that an extended roll has gained, or lost, after this many throws."""
        return 0

    def rerollable(self, attempt: Attempt) -> int:
        """How many of the dice that were shown `earlier` a player may roll again."""
        return 0

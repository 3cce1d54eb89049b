"""The named kinds of result, such as BONUS and BOTCH."""

from collections.abc import Sequence

from msgspec import Struct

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

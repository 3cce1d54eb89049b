"""The Python API: plain values over the internals, so that the internals stay free to change."""

from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike, fspath
from random import Random, SystemRandom

from mushbridge.basics.errors import Refusal
from mushbridge.commands.analysis import analyse, order_from
from mushbridge.grammar.orders import Challenge, Opposed
from mushbridge.rulebook import ruleset as rulebook
from mushbridge.rulebook.library import DEFAULT_RULESET, Library


class Ruleset:
    """A loaded ruleset, for `roll` and `odds`. Get one from `load_ruleset`."""

    def __init__(self, rules: rulebook.Ruleset) -> None:
        self._rules = rules
        self.name = rules.name
        self.description = rules.definition.description

    def __repr__(self) -> str:
        return f"<Ruleset {self.name}>"


@dataclass(frozen=True)
class Rolled:
    score: int
    category: str | None
    faces: tuple[int, ...]
    d1000: int | None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Odds:
    """`opposed` is the chances of a win, a tie and a loss, if the roll names an opponent."""

    outcomes: dict[int, Fraction]
    categories: dict[str, Fraction]
    mean: Fraction
    variance: Fraction
    opposed: tuple[Fraction, Fraction, Fraction] | None
    tags: dict[str, Fraction] = field(default_factory=dict)


def load_ruleset(name_or_file: str | PathLike[str] = DEFAULT_RULESET) -> Ruleset:
    """A ruleset that ships, by name; or a ruleset, table or CSV file."""
    return Ruleset(Library().find(fspath(name_or_file)))


def roll(
    text: str, ruleset: Ruleset | str = DEFAULT_RULESET, *, random: Random | None = None
) -> Rolled:
    """Make one roll, such as "6@6" or "3d6+2". Nothing is recorded."""
    order = order_from(text, _rules(ruleset))
    if order.most > 1 or isinstance(order, Opposed | Challenge):
        raise Refusal("This makes one roll. Call it again for each repeat, or each side.")
    source, attempt = random or SystemRandom(), order.side.attempt
    result = order.ruleset.roll(attempt, lambda sides: source.randint(1, sides))
    category = order.ruleset.verdicts(attempt).category(result)
    word = category.word if category else None
    return Rolled(result.score, word, result.faces, result.d1000, result.tags)


def odds(text: str, ruleset: Ruleset | str = DEFAULT_RULESET) -> Odds:
    """The exact odds of a roll, such as "6@6" or "6 vs Guard/4"."""
    found = analyse(order_from(text, _rules(ruleset)))
    categories = {category.word: chance for category, chance in found.categories.items()}
    return Odds(
        found.odds.chances(),
        categories,
        found.odds.mean,
        found.odds.variance,
        found.opposed,
        found.tags,
    )


def _rules(ruleset: Ruleset | str) -> rulebook.Ruleset:
    return (ruleset if isinstance(ruleset, Ruleset) else load_ruleset(ruleset))._rules

"""What a ruleset file says. It is data: nothing in it is ever run."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

from mushbridge.dice.categories import POOL_CATEGORIES, TARGET_CATEGORIES, Category
from mushbridge.dice.system import DIFFICULTIES, MOST_DICE, System
from mushbridge.dice.systems import SYSTEMS
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.errors import Refusal, suggestion
from mushbridge.files import check_version, convert
from mushbridge.words import listed

VERSION = 1

_NUMBER = r"(\d{1,24}(?:\.\d{1,12})?|\.\d{1,12})"
_CHANCE = re.compile(rf"{_NUMBER} *(?:/ *{_NUMBER}|(%))?")


class Limits(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    min: int | None = None
    max: int | None = None
    default_difficulty: int | None = None


class _File(Struct, forbid_unknown_fields=True):
    system: str
    version: int = VERSION
    wins: Literal["high", "low"] | None = None
    description: Annotated[str, Meta(max_length=1000)] = ""
    parameters: dict[str, Any] = {}
    limits: dict[str, Any] = {}
    categories: Annotated[list[Category], Meta(max_length=12)] = []


@dataclass(frozen=True)
class Definition:
    """A ruleset file's contents, checked, with every default filled in."""

    system: str
    parameters: System | Newdice
    wins: str
    description: str
    sizes: range
    default_difficulty: int | None
    categories: tuple[Category, ...]

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        check_version(data.get("version", VERSION), VERSION, "ruleset")
        file = convert(data, _File)
        if file.system not in SYSTEMS:
            raise Refusal(
                f"system: there is no system {file.system!r}. "
                f"The systems are {listed(SYSTEMS)}.{suggestion(file.system, SYSTEMS)}"
            )
        parameters: System | Newdice
        parameters = convert(file.parameters, SYSTEMS[file.system], "parameters", read_chance)
        limits = convert(file.limits, Limits, "limits")
        pool = isinstance(parameters, Newdice) or parameters.pool
        if pool and file.wins == "low":
            raise Refusal('wins: a pool counts successes, so it must be "high".')
        return cls(
            file.system,
            parameters,
            file.wins or ("low" if file.system == "roll-under" else "high"),
            " ".join(file.description.split()),
            _sizes(parameters, limits),
            _default_difficulty(parameters, limits),
            _ordered(file.categories) or (POOL_CATEGORIES if pool else TARGET_CATEGORIES),
        )

    def as_data(self) -> dict[str, Any]:
        """The same as plain data, which `read` takes back and which can be saved as TOML."""
        return {
            "version": VERSION,
            "system": self.system,
            "wins": self.wins,
            "description": self.description,
            "parameters": plain_data(self.parameters),
            "limits": plain_data(Limits(self.sizes[0], self.sizes[-1], self.default_difficulty)),
            "categories": plain_data(list(self.categories)),
        }


def read_chance(_: type, value: object) -> Fraction:
    """A chance written as 0.4, "40%", "2/5" or "1/2.5", kept exact."""
    written = _CHANCE.fullmatch(str(value).strip())
    if written and isinstance(value, int | float | Decimal | str):
        out_of = Fraction(written[2] or (100 if written[3] else 1))
        if out_of and Fraction(written[1]) <= out_of:
            return Fraction(written[1]) / out_of
    raise ValueError('a chance runs from 0 to 1, to 12 places at most: 0.4, "40%" or "1/2.5"')


def write_chance(chance: Fraction) -> str:
    if 10**12 % chance.denominator:
        return str(chance)
    return f"{Decimal(chance.numerator) / chance.denominator:f}"


def plain_data(value: object) -> Any:
    return msgspec.to_builtins(value, enc_hook=write_chance)


def _sizes(parameters: System | Newdice, limits: Limits) -> range:
    tabled = isinstance(parameters, Newdice)
    possible = range(1, MOST_DICE + 1) if isinstance(parameters, Newdice) else parameters.sizes()
    if not possible:
        raise Refusal("parameters: these leave no skill that can be rolled.")
    least = possible[0] if limits.min is None else limits.min
    most = (40 if tabled else possible[-1]) if limits.max is None else limits.max
    for key, value in (("min", least), ("max", most)):
        if value not in possible:
            raise Refusal(f"limits.{key}: must be {possible[0]} to {possible[-1]}.")
    if least > most:
        raise Refusal("limits.min: is more than limits.max.")
    return range(least, most + 1)


def _default_difficulty(parameters: System | Newdice, limits: Limits) -> int | None:
    allowed = DIFFICULTIES if isinstance(parameters, Newdice) else parameters.difficulties()
    given = limits.default_difficulty
    if allowed is None:
        return given
    if given is None:
        return 6 if 6 in allowed else next(iter(allowed), None)
    if given not in allowed:
        fault = f"must be {allowed[0]} to {allowed[-1]}" if allowed else "this system has none"
        raise Refusal(f"limits.default_difficulty: {fault}.")
    return given


def _ordered(categories: list[Category]) -> tuple[Category, ...]:
    if not categories:
        return ()
    floors = sorted((c for c in categories if c.at_least is not None), key=_floor, reverse=True)
    rest = [category for category in categories if category.at_least is None]
    if len(rest) != 1:
        raise Refusal("categories: exactly one, the worst, must have no at_least.")
    for better, worse in pairwise(floors):
        if better.at_least == worse.at_least:
            raise Refusal(f"categories: {better.word} and {worse.word} have the same at_least.")
    if len({category.word.casefold() for category in categories}) < len(categories):
        raise Refusal("categories: two have the same word.")
    return (*floors, *rest)


def _floor(category: Category) -> int:
    return category.at_least or 0

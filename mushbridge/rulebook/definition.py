"""What a ruleset file says. It is data: nothing in it is ever run."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.files import check_version, convert, naming, parse_toml
from mushbridge.basics.words import listed
from mushbridge.dice.custom.bounds import check_bounds, check_rolls
from mushbridge.dice.custom.system import VERSION as CUSTOM_VERSION
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import (
    DIFFICULTIES,
    MOST_DICE,
    POOL_CATEGORIES,
    TARGET_CATEGORIES,
    Category,
    System,
)
from mushbridge.dice.systems import SHIPPED_AS_DATA, SYSTEMS
from mushbridge.dice.systems.newdice import Newdice

VERSION = 1
SHIPPED_RULESETS = Path(str(files("mushbridge.conf"))) / "rulesets"

_USUAL_SIZES = {"pool": range(1, 31), "die": range(4, 13)}
_NUMBER = r"(\d{1,24}(?:\.\d{1,12})?|\.\d{1,12})"
_CHANCE = re.compile(rf"{_NUMBER} *(?:/ *{_NUMBER}|(%))?")


class _LimitsSection(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    min: int | None = None
    max: int | None = None
    default_difficulty: int | None = None


class Team(Struct, frozen=True, forbid_unknown_fields=True):
    """What helpers' successes add to a leader's roll.

    A `botch` counts as it would in any total, or ruins the work, or adds this number instead.
    """

    helpers_add: Literal["dice", "successes"] = "successes"
    botch: Literal["counts", "ruins"] | Annotated[int, Meta(ge=-20, le=0)] = "counts"


class _RulesetFile(Struct, forbid_unknown_fields=True):
    system: str
    version: int = VERSION
    wins: Literal["high", "low"] | None = None
    description: Annotated[str, Meta(max_length=1000)] = ""
    botch: str | None = None
    parameters: dict[str, Any] = {}
    limits: dict[str, Any] = {}
    team: dict[str, Any] | None = None
    categories: Annotated[list[Category], Meta(max_length=12)] = []


@dataclass(frozen=True)
class Definition:
    """A ruleset file's contents, checked, with every default filled in but that of `botch`."""

    system: str
    parameters: System | Newdice
    wins: str
    description: str
    sizes: range
    default_difficulty: int | None
    categories: tuple[Category, ...]
    botch: str | None = None
    team: Team | None = None

    @classmethod
    def read(cls, data: dict[str, Any], recorded: bool = False) -> Self:
        """One that ships, or was `recorded` with its rolls, is spared the slow checks."""
        check_version(data.get("version", VERSION), VERSION, "ruleset")
        file = convert(data, _RulesetFile)
        if file.system not in SYSTEMS:
            raise Refusal(
                f"system: there is no system {file.system!r}. "
                f"The systems are {listed(SYSTEMS)}.{suggestion(file.system, SYSTEMS)}"
            )
        parameters = _parameters(file)
        limits = convert(file.limits, _LimitsSection, "limits")
        pool = isinstance(parameters, Newdice) or parameters.pool
        if pool and file.wins == "low":
            raise Refusal('wins: a pool counts successes, so it must be "high".')
        if file.team is not None and not pool:
            raise Refusal("team: helpers add successes or dice, so this is only for a pool.")
        is_written_out = isinstance(parameters, Custom) and bool(file.parameters)
        sizes = _sizes(parameters, limits, is_written_out)
        if isinstance(parameters, Custom) and is_written_out:
            check_bounds(parameters, sizes)
            if not recorded:
                check_rolls(parameters, sizes)
            if parameters.knows_contests and file.wins == "low":
                raise Refusal('wins: a rule uses won or lost, so this must be "high".')
            categories = _as_written(file.categories, parameters)
        else:
            categories = _ordered(file.categories) or (
                POOL_CATEGORIES if pool else TARGET_CATEGORIES
            )
        _check_botch(file.botch, parameters, categories)
        definition = cls(
            file.system,
            parameters,
            file.wins or ("low" if file.system == "roll-under" else "high"),
            " ".join(file.description.split()),
            sizes,
            _default_difficulty(parameters, limits),
            categories,
            file.botch,
        )
        team = None if file.team is None else convert(file.team, Team, "team")
        return definition if team in (None, definition.teamwork) else replace(definition, team=team)

    @property
    def teamwork(self) -> Team | None:
        """Its `team`; or if it gives none, that of its system. A custom system has none."""
        if self.team or self.system not in ("newdice", *SHIPPED_AS_DATA):
            return self.team
        return Team() if self.system == "newdice" else _shipped(self.system).team

    @property
    def is_newest_kind(self) -> bool:
        """Whether it is of a kind that neither release 1 nor release 2 could read."""
        parameters = self.parameters
        return self.system == "custom" and isinstance(parameters, Custom) and parameters.version > 1

    def as_data(self, in_full: bool = False) -> dict[str, Any]:
        """The same as plain data, which `read` takes back and which can be saved as TOML.

        What naming the system already says is left out, unless it is wanted `in_full`.
        """
        parameters, team = plain_data(self.parameters), self.teamwork if in_full else self.team
        for key in self.parameters.unused_keys() if isinstance(self.parameters, Custom) else ():
            del parameters[key]
        is_named = self.system in SHIPPED_AS_DATA and not in_full
        if is_named and self.parameters == _shipped(self.system).parameters:
            parameters = {}
        return {
            "version": VERSION,
            "system": self.system,
            "wins": self.wins,
            "description": self.description,
            **({} if self.botch is None else {"botch": self.botch}),
            "parameters": parameters,
            "limits": plain_data(
                _LimitsSection(self.sizes[0], self.sizes[-1], self.default_difficulty)
            ),
            **({"team": plain_data(team)} if team else {}),
            "categories": plain_data(list(self.categories)),
        }


def _parameters(file: _RulesetFile) -> System | Newdice:
    shape = SYSTEMS[file.system]
    if file.system in SHIPPED_AS_DATA and "takes" not in file.parameters:
        if file.parameters:
            raise Refusal(
                f"parameters: unknown key {next(iter(file.parameters))!r}. To change these dice, "
                f"start from a file that has their rules: mushbridge rulesets copy {file.system} "
                "NAME. docs/own-system.md shows how."
            )
        return _shipped(file.system).parameters
    if shape is Custom:
        with naming("parameters.version"):
            check_version(file.parameters.get("version", 1), CUSTOM_VERSION, "custom system's")
    parameters: System | Newdice = convert(file.parameters, shape, "parameters", read_chance)
    return parameters


@cache
def _shipped(name: str) -> Definition:
    written = parse_toml((SHIPPED_RULESETS / f"{name}.toml").read_text("utf-8"))
    return Definition.read(written, recorded=True)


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


def _sizes(parameters: System | Newdice, limits: _LimitsSection, is_written_out: bool) -> range:
    tabled = isinstance(parameters, Newdice)
    possible = range(1, MOST_DICE + 1) if isinstance(parameters, Newdice) else parameters.sizes()
    if not possible:
        raise Refusal("parameters: these leave no skill that can be rolled.")
    usual = range(1, 41) if tabled else possible
    if isinstance(parameters, Custom) and is_written_out:
        usual = _USUAL_SIZES.get(parameters.size_name, range(-100, 101))
    elif isinstance(parameters, Custom) and not parameters.floor:
        usual = range(1, MOST_DICE + 1)
    least = usual[0] if limits.min is None else limits.min
    most = usual[-1] if limits.max is None else limits.max
    for key, value in (("min", least), ("max", most)):
        if value not in possible:
            even = ", and even" if possible.step == 2 else ""
            raise Refusal(f"limits.{key}: must be {possible[0]} to {possible[-1]}{even}.")
    if least > most:
        raise Refusal("limits.min: is more than limits.max.")
    return range(least, most + 1, possible.step)


def _default_difficulty(parameters: System | Newdice, limits: _LimitsSection) -> int | None:
    allowed = DIFFICULTIES if isinstance(parameters, Newdice) else parameters.difficulties()
    given = limits.default_difficulty
    if allowed is None:
        return given
    if given is None and isinstance(parameters, System) and parameters.needs_successes:
        return 1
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
    _check_distinct(categories)
    return (*floors, *rest)


def _check_distinct(categories: list[Category]) -> None:
    if len({category.word.casefold() for category in categories}) < len(categories):
        raise Refusal("categories: two have the same word.")


def _as_written(categories: list[Category], system: Custom) -> tuple[Category, ...]:
    """A rule may give a category that has no at_least, so only the file's order can rank them."""
    if not categories:
        raise Refusal("categories: a custom system needs some, from best to worst.")
    _check_distinct(categories)
    words = [category.word for category in categories]
    for place, rule in enumerate(system.rules, 1):
        key = f"parameters.rules (entry {place})"
        if rule.category and rule.category not in words:
            raise Refusal(
                f"{key}.category: no category has the word {rule.category!r}."
                f"{suggestion(rule.category, words)} They are {listed(words)}."
            )
        if rule.tag.casefold() in map(str.casefold, words):
            raise Refusal(f"{key}.tag: {rule.tag} is a category's word already.")
    if unknown := [word for word in system.cannot_win if word not in words]:
        raise Refusal(
            f"parameters.cannot_win: no category has the word {unknown[0]!r}. "
            f"They are {listed(words)}."
        )
    for better, worse in pairwise(system.by_score(categories)):
        if better.at_least is None or (
            worse.at_least is not None and worse.at_least >= better.at_least
        ):
            raise Refusal(
                f"categories: {worse.word} could never be reached after {better.word}. List them "
                "from best to worst, each with a lower at_least. Only the worst can have none, "
                "unless a rule gives it."
            )
    return tuple(categories)


def _check_botch(
    word: str | None, parameters: System | Newdice, categories: tuple[Category, ...]
) -> None:
    tags = parameters.tags if isinstance(parameters, System) else ()
    words = [*(category.word for category in categories), *tags]
    if word and word not in words:
        raise Refusal(
            f"botch: no category or tag has the word {word!r}.{suggestion(word, words)} "
            f'Give {listed(words, "or")}; or "" if nothing is a botch.'
        )


def _floor(category: Category) -> int:
    return category.at_least or 0

"""A custom system's parts as its file gives them. The ledger stores these, so they never change."""

from typing import Annotated

from msgspec import Meta, Struct

from mushbridge.dice.system import Sides, check_word

_Small = Annotated[int, Meta(ge=-100, le=100)]
_Words = Annotated[str, Meta(max_length=45)]


class _Written(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Switch(_Written, frozen=True):
    """With a `max` it takes a number. `says` is its name in a result line."""

    says: _Words = ""
    help: _Words = ""
    min: Annotated[int, Meta(ge=0, le=100)] = 0
    max: Annotated[int, Meta(ge=1, le=100)] | None = None
    default: Annotated[int, Meta(ge=0, le=100)] | None = None

    def __post_init__(self) -> None:
        if not (self.says + self.help).isprintable():
            raise ValueError("says and help must each be one line of plain text")
        if self.max is None and (self.min or self.default is not None):
            raise ValueError("a switch with a min or a default takes a number, so it needs a max")
        if self.unset not in self.values:
            raise ValueError("min, default and max must be in that order")

    @property
    def values(self) -> range:
        return range(self.min, (self.max or 1) + 1)

    @property
    def example(self) -> int:
        """A number that shows the switch in use."""
        return (
            self.unset - 1
            if self.unset == self.max and self.unset > self.min
            else min(self.unset + 1, self.values[-1])
        )

    def typed(self, name: str) -> str:
        """The switch in use, without its slash."""
        return f"{name}={self.example}" if self.max else name

    @property
    def unset(self) -> int:
        return self.min if self.default is None else self.default


class Group(_Written, frozen=True):
    """Some dice of one kind. `count` says what each face adds to each counter."""

    number: str | int
    count: Annotated[dict[str, str | int], Meta(min_length=1, max_length=6)]
    sides: Sides | None = None
    faces: Annotated[tuple[_Small, ...], Meta(max_length=100)] = ()
    again: str = ""
    name: str = ""

    def __post_init__(self) -> None:
        if bool(self.sides) == bool(self.faces) or len(self.faces) == 1:
            raise ValueError("give either sides, or a list of two or more faces")
        if self.name:
            check_word("name", self.name)


class Rule(_Written, frozen=True):
    """What follows when a condition holds. With no `when`, it always does."""

    when: str = ""
    score: str | int | None = None
    category: str = ""
    tag: str = ""
    colour: str = "none"

    def __post_init__(self) -> None:
        if self.score is None and not (self.category or self.tag):
            raise ValueError("a rule must give a score, a category or a tag")
        check_word("tag", self.tag or "none", self.colour)
        if "|" in self.tag:
            raise ValueError("a tag cannot hold |, which parts tags for the game's code")

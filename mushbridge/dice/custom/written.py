"""A custom system's parts as its file gives them.

The ledger stores these, so a key can be added with a default, but never changed or taken away.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from mushbridge.dice.system import Sides, check_word

_Small = Annotated[int, Meta(ge=-100, le=100)]
_Words = Annotated[str, Meta(max_length=45)]
Names = Annotated[tuple[_Words, ...], Meta(max_length=12)]


class _Written(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Switch(_Written, frozen=True):
    """With a `max` it takes a number. `says` is its name in a result line.

    `called` is its name in formulas, for a switch such as /9. It `adds` dice to the pool, and is
    refused beside those that it is `not_with`. If it is not typed, the sheet's `stat` gives its
    number, unless the roll names one of `stat_unless`. In a contest, the other side gets the switch
    that is its `opposite`.
    """

    says: _Words = ""
    help: _Words = ""
    min: Annotated[int, Meta(ge=0, le=100)] = 0
    max: Annotated[int, Meta(ge=1, le=100)] | None = None
    default: Annotated[int, Meta(ge=0, le=100)] | None = None
    called: str = ""
    adds: _Small = 0
    not_with: Names = ()
    opposite: _Words = ""
    stat: _Words = ""
    stat_unless: Names = ()

    def __post_init__(self) -> None:
        if not (self.says + self.help + self.stat).isprintable():
            raise ValueError("says, help and stat must each be one line of plain text")
        if self.max is None and (self.min or self.default is not None or self.stat):
            raise ValueError("with a min, a default or a stat it takes a number, so it needs a max")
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
    """Some dice of one kind. `count` says what each face adds to each counter.

    A face for which `again` is true is counted and rolled again; one that `replace` names is rolled
    afresh, once. Those that `reroll` names wait for the player to ask.
    """

    number: str | int
    count: Annotated[dict[str, str | int], Meta(min_length=1, max_length=6)]
    sides: Sides | Literal["die"] | None = None
    faces: Annotated[tuple[_Small, ...], Meta(max_length=100)] = ()
    again: str = ""
    name: str = ""
    replace: str = ""
    reroll: str = ""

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

"""The text that a game's SHEET and MODIFIER hooks give. It is only ever read, never evaluated.

Entries are parted by `|`. Most are `name:value`. One such as `<BONUSES>` is a heading, and says how
to read the entries that follow it.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.recorded import Handful, Sum, Term
from mushbridge.basics.words import excerpt, listed

# A sum such as 3+-1, then perhaps a maximum, as in 4:5 or 4/5.
_VALUE = re.compile(r"([+-]?\d{1,6}(?:\+?[+-]\d{1,6}){0,5})(?:[:/]\d{1,6})?")
# Such as d8, 2d6+1, 4D+2 or -1D. With no sides they are six-sided, as in the game that writes so.
_DICE = re.compile(r"(?i)([+-]?)(?=\d|d\d)(\d{0,3})d(\d{0,3})([+-]\d{1,3})?")
_HEADING = re.compile(r"<([A-Za-z]+)(?: ++([^<>]*))?>")
_NAME_LENGTH = 40


@dataclass(frozen=True)
class Stat:
    """One stat, with its value as `written`. `specialties` are those named along with it.

    A specialty with a `switch` turns that on, and has no value.
    """

    name: str
    written: str
    bonuses: tuple["Stat", ...] = ()
    untrained: bool = False
    specialties: tuple["Stat", ...] = ()
    switch: str = ""

    @property
    def dice(self) -> re.Match[str] | None:
        return _DICE.fullmatch(self.written.replace(" ", ""))

    @property
    def number(self) -> int | None:
        """The value with its bonuses, or None if any part is not a whole number."""
        parts = [whole_number(self.written), *(bonus.number for bonus in self.bonuses)]
        return None if None in parts else sum(filter(None, parts))

    @property
    def is_rollable(self) -> bool:
        return whole_number(self.written) is not None or self.dice is not None

    @property
    def value(self) -> int:
        if not self.written:
            raise Refusal(f"{self.name} is not set on the sheet.")
        if (number := self.number) is None:
            bad = next((bonus for bonus in self.bonuses if bonus.number is None), None)
            what = f"a bonus to {self.name}" if bad else self.name
            written = excerpt((bad or self).written)
            raise Refusal(f"The sheet has {what} as '{written}', not a whole number.")
        return number

    @property
    def terms(self) -> Sum:
        specialties = (Term(each.value, each.name, switch=each.switch) for each in self.specialties)
        if not self.dice:
            return (Term(self.value, self.name, untrained=self.untrained), *specialties)
        sign, count, sides, pips = self.dice.groups()
        handful = Handful(int(count or 1), int(sides or 6))
        added = replace(self, written=pips or "0").value
        number = [Term(abs(added), minus=added < 0)] if added else []
        return (Term(0, self.name, handful, minus=sign == "-"), *number, *specialties)


@dataclass
class Section:
    """A heading's word, what follows that word inside its brackets, and the entries below it."""

    heading: str = ""
    detail: str = ""
    entries: list[str] = field(default_factory=list)


def sections(text: str, headings: Collection[str], hook: str) -> Iterator[Section]:
    """The first has no heading. A mistyped heading is refused: it would change what is rolled."""
    section = Section()
    for entry in filter(None, map(str.strip, text.split("|"))):
        # The | after a heading is easy to forget.
        while (heading := _HEADING.match(entry)) and heading[1].upper() in headings:
            yield section
            section = Section(heading[1].upper(), (heading[2] or "").strip())
            entry = entry[heading.end() :].strip()
        if heading and (heading[1].isupper() or suggestion(heading[1], headings)):
            raise faulty(hook, heading[0], f"is no heading: it can have {listed(headings)}")
        section.entries += filter(None, [entry])
    yield section


def faulty(hook: str, entry: str, why: str) -> Refusal:
    """For a mistake in a hook that would otherwise change a pool without a word."""
    return Refusal(f"The game's {hook} hook gives '{excerpt(entry, 60)}', which {why}. Tell staff.")


def whole_number(written: str) -> int | None:
    """What a value on a sheet comes to, or None if it is not a whole number."""
    value = _VALUE.fullmatch(re.sub(r" ?([-+:/]) ?", r"\1", " ".join(written.split())))
    return sum(map(int, re.findall(r"-?\d+", value[1]))) if value else None


def read_stat(entry: str) -> Stat | None:
    name, colon, value = entry.partition(":")
    return Stat(shown(name), value.strip()) if colon and key(shown(name)) else None


def shown(name: str) -> str:
    """Only a name's letters reach the result line, so a stat cannot pose as a verdict."""
    name = " ".join(re.sub(r"[^\w'()-]|_", " ", name).split())[:_NAME_LENGTH]
    return re.sub(r"'S\b", "'s", name.title()) if name.isupper() or name.islower() else name


def key(name: str) -> str:
    """A name without its case, accents or punctuation."""
    bare = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(c for c in bare if not unicodedata.combining(c) and c not in "'’")
    return " ".join(re.findall(r"[^\W_]+", bare))

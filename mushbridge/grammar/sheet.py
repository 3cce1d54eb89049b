"""A character's stats, as the game listed them. Values are read as text and never evaluated."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from mushbridge.errors import Refusal, suggestion
from mushbridge.messages import SheetText
from mushbridge.words import excerpt, listed

# A sum such as 3+-1, then perhaps a maximum, as in 4:5 or 4/5.
_VALUE = re.compile(r"([+-]?\d{1,6}(?:\+?[+-]\d{1,6}){0,5})(?:[:/]\d{1,6})?")
_NAME_LENGTH = 40


@dataclass(frozen=True)
class Stat:
    name: str
    written: str

    @property
    def number(self) -> int | None:
        value = _VALUE.fullmatch(re.sub(r" *([-+:/]) *", r"\1", self.written))
        return sum(map(int, re.findall(r"-?\d+", value[1]))) if value else None

    @property
    def value(self) -> int:
        if not self.written:
            raise Refusal(f"{self.name} is not set on the sheet.")
        if (number := self.number) is None:
            raise Refusal(
                f"The sheet has {self.name} as '{excerpt(self.written)}', not a whole number."
            )
        return number


def key(name: str) -> str:
    """A name without its case, accents or punctuation."""
    bare = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(c for c in bare if not unicodedata.combining(c) and c not in "'’")
    return " ".join(re.findall(r"[^\W_]+", bare))


def _pairs(text: str) -> list[Stat]:
    stats = []
    for pair in text.split("|"):
        name, colon, value = pair.partition(":")
        # Only a name's letters reach the result line, so a stat cannot pose as a verdict.
        name = " ".join(re.sub(r"[^\w'()-]|_", " ", name).split())[:_NAME_LENGTH]
        if colon and key(name):
            shown = (
                re.sub(r"'S\b", "'s", name.title()) if name.isupper() or name.islower() else name
            )
            stats.append(Stat(shown, value.strip()))
    return stats


class Sheet:
    """Read only when a stat is asked for, so that a bad sheet never stops `+roll 6`.

    Code reads it with `whole_names`, so that a stat which is missing never rolls a longer one.
    """

    def __init__(self, text: SheetText | None = None, whole_names: bool = False) -> None:
        self._text, self._whole_names = text or SheetText(), whole_names

    @cached_property
    def stats(self) -> dict[str, list[Stat]]:
        """By key. Two attributes can give the same name."""
        if self._text.cut:
            raise Refusal(
                "The sheet is too big for the game to send whole, so no stat was read. "
                "Roll with numbers, and ask staff to narrow what the dice read."
            )
        stats: dict[str, list[Stat]] = {}
        for stat in _pairs(self._text.stats):
            stats.setdefault(key(stat.name), []).append(stat)
        return stats

    @cached_property
    def _unspaced(self) -> dict[str, list[Stat]]:
        stats: dict[str, list[Stat]] = {}
        for name, same in self.stats.items():
            stats.setdefault(name.replace(" ", ""), []).extend(same)
        return stats

    @property
    def cut(self) -> bool:
        return self._text.cut

    def modifiers(self) -> list[Stat]:
        """Standing modifiers that are not zero. A bare number is one with no name."""
        text = self._text.modifiers.strip()
        named = text if ":" in text or not text else f"Modifier:{text}"
        return [stat for stat in _pairs(named) if stat.written and stat.value]

    def exact(self, typed: str) -> Stat | None:
        name = key(typed)
        # animalken is Animal Ken, but str-ength is a subtraction.
        same = self.stats.get(name) or (
            None if "-" in typed else self._unspaced.get(name.replace(" ", ""))
        )
        if same and len({stat.written for stat in same}) > 1:
            raise Refusal(f"The sheet has {same[0].name} twice, with different values.")
        return same[0] if same else None

    def starting(self, typed: str) -> list[str]:
        start = key(typed)
        return [same[0].name for name, same in self.stats.items() if name.startswith(start)]

    def by_prefix(self, typed: str) -> Stat | None:
        matches = [] if self._whole_names else self.starting(typed)
        if len(matches) > 1:
            some = [*matches[:8], "others"] if len(matches) > 8 else matches
            raise Refusal(f"'{excerpt(typed)}' could be {listed(some, 'or')}. Type more of it.")
        return self.exact(matches[0]) if matches else None

    def unknown(self, typed: str) -> Refusal:
        names = [same[0].name for same in self.stats.values()]
        hint = suggestion(typed, names) if names else " There are no stats to read."
        return Refusal(f"There is no stat called '{excerpt(typed)}'.{hint}")

    def stat(self, typed: str) -> Stat:
        if key(typed) and (found := self.exact(typed) or self.by_prefix(typed)):
            return found
        raise self.unknown(typed)

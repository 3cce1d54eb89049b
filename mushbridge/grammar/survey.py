"""Recognising how a game keeps its stats, from the start of each of one character's attributes.

What is recognised is only ever shown to staff, who choose whether to declare it.

>>> found = layouts({"_SKILL.BRAWL": "2", "_ATTR.WITS": "3.-1", "_XP.SPENT": "9", "SEX": "F"})
>>> [(layout.words, layout.kind) for layout in found]
[('_ATTR.* _SKILL.* offsets', 'one to an attribute, with offsets')]
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from mushbridge.grammar.declared import packed
from mushbridge.grammar.listing import Stat

# An attribute's name, and the start of its value.
Attributes = Mapping[str, str]

_OFFSET = re.compile(r"-?\d{1,3}(\.-?\d{1,3})+")
# An attribute with one of these in its name holds numbers, but not stats.
_NO_STATS = re.compile(
    r"(?<![A-Z])(XP|EXP|EXPERIENCE|BEATS?|CG|CHARGEN|APPROV|JOB|BB|CONF|MUSHBRIDGE|DESC|BONUS|"
    r"FAVOU?RED|SPEC|WOUND|DAMAGE|HEALTH|CREATED|MODIFIED|VOTE|NOTE|ID(?![A-Z]))"
)
# An abbreviation means a stat from the first place that has one, so these come first.
_FIRST = ("ATTR", "ABIL|SKILL|TALENT|KNOW", "STAT")
_MOST_PLACES = 12


@dataclass(frozen=True)
class Recognised:
    """A way of keeping stats, and the words of USE.STATS for it."""

    kind: str
    words: str


def layouts(attributes: Attributes, dictionary: str = "") -> Iterator[Recognised]:
    """Each that fits, the most particular first. `dictionary` is GMCCG's, if the game has it."""
    prefixes = Counter(_prefix(name) for name in attributes)
    has_more = prefixes["_SKILL."] or prefixes["_BIO."] or prefixes["_ADVANTAGE."]
    if (prefixes["_ATTRIBUTE."] and has_more) or "_SPECIAL.SHEET_LOCATION" in attributes:
        yield Recognised("as GMCCG keeps them", f"GMCCG {dictionary}".strip())
    likely = {name: value for name, value in attributes.items() if not _NO_STATS.search(name)}
    numbers = {name: value for name, value in likely.items() if _is_stat(value)}
    counts = Counter(_prefix(name) for name in numbers)
    # An _ alone proves little: it may be part of a name, or just mark it as hidden.
    found = [p for p in counts if p and counts[p] >= (1 if p.endswith((".", "`")) else 3)]
    if found := [prefix for prefix in found if prefix != "_"] or found:
        under = (value for name, value in numbers.items() if _prefix(name) in found)
        offsets = any(map(_OFFSET.fullmatch, under))
        kind = "one to an attribute" + ", with offsets" * offsets
        yield Recognised(kind, _in_order(f"{p}*" for p in found) + " offsets" * offsets)
    if lists := [name for name, value in likely.items() if _is_list(value)]:
        yield Recognised("packed into lists", _in_order(lists))


def place_of(attributes: Attributes, words: str) -> str:
    """Where the character keeps something that has one of these words in its name, if anywhere."""
    for name in attributes:
        if re.search(f"(?<![A-Z])({words})", name):
            prefix = _prefix(name)
            is_group = re.search(words, prefix) and prefix.endswith((".", "`"))
            return f"{prefix}*" if is_group else name
    return ""


def _prefix(name: str) -> str:
    start = re.match(r".*`|[^.]+\.|_?[^_]+_|_", name)
    return start[0] if start else ""


def _is_stat(value: str) -> bool:
    """A large number is a time, or money."""
    stat = Stat("", value)
    return bool(_OFFSET.fullmatch(value) or stat.is_rollable) and abs(stat.number or 0) < 1000


def _is_list(value: str) -> bool:
    """With only spaces between names and numbers, one pair could be any sentence."""
    stats = sum(_is_stat(written) and len(name) < 30 for name, written in packed(value))
    return stats >= (1 if re.search(r"[~=:]\d", value) and not re.search(r"\d:\d\d", value) else 2)


def _in_order(places: Iterable[str]) -> str:
    def rank(place: str) -> tuple[list[bool], str]:
        return [not re.search(words, place) for words in _FIRST], place

    return " ".join(sorted(places, key=rank)[:_MOST_PLACES])

"""Sheets and wounds that staff have declared, turned into the text that a hook would have given.

The object does not understand a declaration. It sends the words, and for each word whatever the
character has in the attributes of that name, with `!` for any `|`. See NAMED.IN in declared.mush.

>>> as_sheet("<USE.STATS>_ATTR.* _SKILLS|<>|WITS:3|<>|:Brawl~2!Occult~1|<>")
'Wits:3|<THEN>|Brawl:2|Occult:1'
>>> as_modifiers("<USE.WOUNDS>_HURT except Stamina|<>|:2/7|<>||<>||<>")
'<EXCEPT Stamina>|Wounds:-2'
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mushbridge.basics.errors import Forbidden
from mushbridge.basics.words import excerpt
from mushbridge.grammar.listing import shown, whole_number

_OPENING = "<USE."
_ATTRIBUTE = re.compile(r"[^\W\d][\w.`'-]*\*?")
_SPECIALTY = re.compile(r"([^/]+/|[^.:=~(]+[.:=~(])\s*([^\W\d].*?)\)?(?:\s*[~=:]\s*(\d+))?")

# What a character has in the attributes that one word names: each one's name after any prefix, and
# its value.
Held = list[tuple[str, str]]


class Misdeclared(Forbidden):
    """A declaration that cannot be followed. `why` is for staff, and the whole is for a player."""

    def __init__(self, message: str, why: str = "") -> None:
        super().__init__(message)
        self.why = why


def _wrong(declaration: str, why: str) -> Misdeclared:
    return Misdeclared(f"The game's {declaration} is wrong: {why}. Tell staff.", why)


@dataclass
class Declared:
    """What one declaration says. `places` are attributes, or prefixes that end in *.

    Stats may have `offsets`. Specialties may turn on a `switch`, as in `/spec only`. Wounds may
    have a penalty for each of their `levels`, and a `heading` that says which rolls they change.
    """

    places: list[str] = field(default_factory=list)
    offsets: bool = False
    switch: str = ""
    levels: list[int] = field(default_factory=list)
    heading: str = ""


def words_of(text: str) -> list[str]:
    return text.replace(",", " ").split()


def read(name: str, text: str) -> Declared:
    """A declaration that names attributes: USE.STATS, USE.SPECIALTIES, USE.WOUNDS or a COST."""
    declared = Declared()
    if name == "USE.SPECIALTIES" and (ending := re.search(r"(?i) (/\w{1,20}( +only)?) *$", text)):
        text, declared.switch = text[: ending.start()], " ".join(ending[1].lower().split())
    if name == "USE.WOUNDS" and (ending := re.search(r"(?i) (always *$|(except|only) .*)", text)):
        text, (heading, _, stats) = text[: ending.start()], ending[1].partition(" ")
        if re.search(r"(?i)\balways\b", stats):
            raise _wrong(name, f"it can have 'always' or '{heading}', but not both")
        names = ", ".join(map(shown, re.split(r",| and ", stats)))
        declared.heading = f"<{heading.upper()} {names}".strip() + ">"
    for word in (word for word in words_of(text) if word.lower() != "and"):
        if name == "USE.STATS" and word.lower() == "offsets":
            declared.offsets = True
        elif name == "USE.WOUNDS" and re.fullmatch(r"-?[0-9]{1,3}", word):
            declared.levels.append(abs(int(word)))
        elif word.lower() in ("always", "except", "only"):
            raise _wrong(name, f"'{word}' is out of place")
        elif word.endswith((".", "`")):
            raise _wrong(name, f"for all that start with {excerpt(word)}, write {excerpt(word)}*")
        elif _ATTRIBUTE.fullmatch(word):
            declared.places.append(word)
        else:
            raise _wrong(name, f"'{excerpt(word)}' is not the name of an attribute")
    if not declared.places:
        raise _wrong(name, "it names no attribute")
    return declared


def is_always(modifiers: str) -> bool:
    """Whether some modifiers, declared or not, may change a roll of plain numbers."""
    return bool(re.search(r"(?i)<ALWAYS>|^<USE\.[^|]* always", modifiers))


def sent(text: str) -> Iterator[tuple[str, str, dict[str, Held]]]:
    """Each declaration that is set: its name, its words, and what each word led to."""
    for part in f"|{text}".split(f"|{_OPENING}")[1:]:
        opening, *places = part.split("|<>")
        name, _, words = opening.partition(">")
        if words.strip():
            yield f"USE.{name}", words, dict(zip(words_of(words), map(_held, places), strict=False))


def _held(place: str) -> Held:
    entries = (entry.partition(":") for entry in place.split("|"))
    return [(name, value.strip()) for name, _, value in entries if name or value]


def as_sheet(text: str) -> str:
    """A hook's own text is left as it is."""
    if not text.startswith(_OPENING):
        return text
    entries: list[str] = []
    for name, words, held in sent(text):
        if name == "USE.UNSET":
            entries += ["<UNSET 0>", *map(shown, words.split(","))]
            continue
        declared = read(name, words)
        if name == "USE.SPECIALTIES":
            entries.append(f"<SPECIALTIES {declared.switch}".strip() + ">")
            for place in declared.places:
                entries += _specialties(held.get(place, []))
        else:
            for rank, place in enumerate(declared.places):
                entries += ["<THEN>"] if rank else []
                entries += _stats(place, held.get(place, []), declared.offsets)
    return "|".join(entries)


def _stats(place: str, held: Held, offsets: bool) -> Iterator[str]:
    for stat, value in held:
        pairs = [(stat, value)] if stat else packed(value) or [(place, value)]
        for name, written in pairs:
            number = written.replace(".", "+") if offsets else written
            yield f"{shown(name)}:{number}" if written else shown(name)


def packed(value: str) -> Held:
    """The stats in an attribute that holds a list of them, or none if it holds a single value.

    >>> packed("Strength=2:5 Drive=4:5"), packed("Animal Ken 2, Wits 3"), packed("2/6")
    ([('Strength', '2:5'), ('Drive', '4:5')], [('Animal Ken', '2'), ('Wits', '3')], [])
    """
    pairs = []
    for entry in _listed(value) if re.match(r"[!\s]*[^\W\d]\D", value) else ():
        mark = next((mark for mark in "~=:" if mark in entry), None)
        name, _, written = entry.partition(mark) if mark else entry.rpartition(" ")
        pairs.append((name.strip(), written.strip()) if name else (entry, ""))
    return pairs


def _listed(value: str) -> list[str]:
    """A list's entries. Spaces part them only where that cannot cut a name in two."""
    if mark := next((mark for mark in "!;," if mark in value), None):
        entries = value.split(mark)
    elif all(re.search(r"\w[~=:/.]\w", word) for word in value.split()):
        entries = value.split()
    else:
        entries = re.split(r"(?<=[\d)]) +(?=[^\W\d])", value)
    return [entry.strip() for entry in entries if entry.strip()]


def _specialties(held: Held) -> Iterator[str]:
    """Such as Melee/Swords:1. Any that cannot be read is passed on, for the layout to skip."""
    for stat, value in held:
        if not stat:
            entries = _listed(value)
        elif value.isdecimal():
            entries = [f"{stat.replace('`', '/')}:{value}"]
        else:
            entries = [f"{stat}/{each}" for each in _listed(value)]
        for entry in entries:
            if not (found := _SPECIALTY.fullmatch(entry)):
                yield shown(entry)
            elif found[3] != "0":
                for name in found[2].split(","):
                    yield f"{shown(found[1][:-1])}/{shown(name)}:{found[3] or 1}"


def as_modifiers(text: str) -> str:
    """A hook's own text is left as it is. Wounds take dice away, whatever their sign."""
    if not text.startswith(_OPENING):
        return text
    name, words, held = next(sent(text), ("USE.WOUNDS", "", {}))
    declared, wounds = read(name, words), 0
    for place in declared.places:
        for _, value in held.get(place, []):
            if (number := whole_number(value or "0")) is None:
                raise _wrong(name, f"{place} holds '{excerpt(value)}', and not a number")
            wounds += abs(number)
    if levels := declared.levels:
        wounds = [0, *levels][min(wounds, len(levels))]
    return f"{declared.heading}|Wounds:{-wounds}"

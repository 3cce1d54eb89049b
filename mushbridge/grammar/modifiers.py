"""Standing modifiers, such as wounds, and which rolls each of them changes."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.recorded import Sum, Term, total
from mushbridge.basics.words import excerpt, listed
from mushbridge.grammar.declared import as_modifiers, is_always
from mushbridge.grammar.listing import Stat, faulty, key, read_stat, sections, shown
from mushbridge.grammar.sums import stats_of

HEADINGS = ("ONLY", "EXCEPT", "ALWAYS")
# After /no, this stands for every modifier.
EVERY = "mods"
_MOST_MODIFIERS = 200


@dataclass(frozen=True)
class Modifier:
    """`heading` is the one that it stood under, and `stats` are those that the heading names."""

    stat: Stat
    heading: str = ""
    stats: tuple[str, ...] = ()
    keys: frozenset[str] = frozenset()

    def applies(self, terms: Sum, is_plain_dice: bool) -> bool:
        named = set(map(key, stats_of(terms)))
        if self.heading == "ALWAYS":
            return bool(named) or not is_plain_dice
        is_listed = not named.isdisjoint(self.keys)
        # A stat that is added and taken away again, as in dex+sta-sta, does its roller no good.
        is_penalty = any(term.minus for term in self.terms[:1]) if is_listed else False
        if is_listed and is_penalty != (self.heading == "ONLY") and not named <= self.keys:
            is_listed = _net_of(self.keys, terms) > 0
        return bool(named) and is_listed == (self.heading == "ONLY")

    @property
    def terms(self) -> Sum:
        """What it adds: a number, or dice such as -1D. Nothing, if it is empty or 0."""
        stat = self.stat
        if stat.dice:
            return stat.terms
        is_set = stat.written and stat.value
        return (Term(abs(stat.value), stat.name, minus=stat.value < 0),) if is_set else ()

    @property
    def scope(self) -> str:
        """The rolls that it changes, in words."""
        return {
            "ALWAYS": "every roll but plain dice",
            "ONLY": f"rolls that use {listed(self.stats, 'or')}",
            "EXCEPT": f"rolls that use a stat, but not with {listed(self.stats, 'or')}",
        }.get(self.heading, "rolls that use a stat")


def _net_of(keys: Collection[str], terms: Sum) -> int:
    """What these stats add to a roll, less all that it subtracts. A scaled one adds nothing."""
    net = 0
    for term in terms:
        worth = term.value or (term.handful.count * term.handful.sides if term.handful else 0)
        if term.minus or worth < 0:
            net -= abs(worth)
        elif term.inner:
            net += 0 if term.scale else _net_of(keys, term.inner)
        elif key(term.stat) in keys:
            net += worth
    return net


def read_modifiers(text: str) -> list[Modifier]:
    """A bare number is a modifier with no name of its own."""
    found = []
    for section in sections(as_modifiers(text), HEADINGS, "MODIFIER"):
        names = tuple(filter(None, map(shown, section.detail.split(","))))
        if section.heading in ("ONLY", "EXCEPT") and not names:
            raise faulty("MODIFIER", f"<{section.heading}>", "names no stat")
        # With no comma, two words may be one stat or two.
        keys = frozenset([*map(key, names), *(key(names[0]).split() if len(names) == 1 else [])])
        for entry in section.entries:
            if entry.startswith("#-"):
                raise faulty("MODIFIER", entry, "is an error")
            nameless = ":" not in entry and (entry == text.strip() or re.search(r"\d", entry))
            if stat := read_stat(f"Modifier:{entry}" if nameless else entry):
                found.append(Modifier(stat, section.heading, names, keys))
            if len(found) > _MOST_MODIFIERS:
                raise faulty("MODIFIER", entry, f"is past the limit of {_MOST_MODIFIERS} modifiers")
    return found


def modified(terms: Sum, text: str, without: Collection[str], is_plain_dice: bool) -> Sum:
    """The terms with the modifiers that apply. `without` is what followed each /no switch."""
    # A fault in the hook must not stop a roll of plain numbers that it could never change.
    if not without and not is_always(text) and not stats_of(terms):
        return terms
    modifiers = read_modifiers(text)
    left_off = {name for typed in without for name in _meant(typed, modifiers)}
    standing = tuple(
        replace(term, left_off=modifier.stat.name in left_off)
        for modifier in modifiers
        if modifier.applies(terms, is_plain_dice)
        for term in modifier.terms
    )
    first, *rest = terms
    if first.handful and stats_of(first.inner) and not first.scale and not stats_of(tuple(rest)):
        # The stats give the number of dice, so that is what a modifier to them changes.
        counted = tuple(term for term in standing if not term.left_off)
        handful = replace(first.handful, count=total(first.inner + counted))
        terms = (replace(first, handful=handful, inner=first.inner + counted), *rest)
        standing = tuple(term for term in standing if term.left_off)
    return terms + standing


def _meant(typed: str, modifiers: list[Modifier]) -> list[str]:
    """The modifiers that /no and this word leave off."""
    names = {key(m.stat.name).replace(" ", ""): m.stat.name for m in modifiers}
    word = key(typed).replace(" ", "")
    if word in names:
        return [names[word]]
    if word == EVERY:
        return list(names.values())
    matches = [short for short in names if word and short.startswith(word)]
    if len(matches) > 1:
        raise Refusal(f"/no{typed} could be {listed((f'/no{m}' for m in matches), 'or')}.")
    if not matches:
        hint = suggestion(f"/no{word}", (f"/no{name}" for name in (*names, EVERY, "again")))
        raise Refusal(f"There is no switch or ruleset /no{excerpt(typed)}.{hint}")
    return [names[matches[0]]]

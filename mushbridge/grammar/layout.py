"""A sheet's entries put together as its headings say: precedence, defaults, bonuses."""

import re
from dataclasses import replace

from mushbridge.grammar.declared import as_sheet
from mushbridge.grammar.listing import (
    Section,
    Stat,
    faulty,
    key,
    read_stat,
    sections,
    shown,
    whole_number,
)

HEADINGS = ("THEN", "EXACT", "SPECIALTIES", "UNSET", "UNTRAINED", "BONUSES", "ALIASES")
# What stands between a stat and its specialty.
SPECIALTY_MARK = re.compile(r"[./]")
_SWITCH = re.compile(r"/([a-z0-9_]{1,20})( +only)?")
# A name may hold a colon, as in Craft: Glass, but a value after one is a number.
_HAS_VALUE = re.compile(r": *[-+]?\d")
# Two values show that a name is in doubt. Each one kept is work for every bonus and default.
_MOST_VALUES = 3


class Layout:
    """Everything here is by key. `skipped` has each entry that was left out, with why.

    A stat's rank is its precedence, 0 first. Two entries of one rank can give the same name, so
    `stats` holds lists. Those in `exact_ranks` cannot be shortened. The `guarded` switches are only
    for a player who has a specialty that turns them on.
    """

    def __init__(self, text: str) -> None:
        self.stats: dict[str, list[Stat]] = {}
        self.ranks: dict[str, int] = {}
        self.exact_ranks: set[int] = set()
        self.specialties: dict[str, dict[str, Stat]] = {}
        self.guarded: set[str] = set()
        self.aliases: dict[str, str] = {}
        self.skipped: list[tuple[str, str]] = []
        self._set_at: dict[str, int] = {}
        rank, found = 0, list(sections(as_sheet(text), HEADINGS, "SHEET"))
        self.has_specialties = any(section.heading == "SPECIALTIES" for section in found)
        for section in found:
            # With defaults in play, a part that failed would count as 0.
            if found[1:] and (
                error := next((e for e in section.entries if e.startswith("#-")), None)
            ):
                raise faulty("SHEET", error, "is an error")
            rank += section.heading in ("THEN", "EXACT")
            if section.heading == "EXACT":
                self.exact_ranks.add(rank)
            self._list(section, rank)
        # Defaults before bonuses, so that a bonus can add to a stat that is not set.
        for section in found:
            if section.heading in ("UNSET", "UNTRAINED"):
                self._fill_in(section)
        for section in found:
            if section.heading == "BONUSES":
                self._add_bonuses(section)
        self._drop_strays()

    def _list(self, section: Section, rank: int) -> None:
        if section.heading in ("UNSET", "UNTRAINED"):
            for name in section.entries:
                self.ranks.setdefault(key(shown(name)), rank)
        elif section.heading == "ALIASES":
            self.aliases |= {key(s.name): shown(s.written) for s in self._stats_in(section.entries)}
        elif section.heading == "SPECIALTIES":
            self._list_specialties(section, rank)
        elif section.heading != "BONUSES":
            for stat in self._stats_in(section.entries):
                self._add(stat, rank)

    def _list_specialties(self, section: Section, rank: int) -> None:
        asked = _SWITCH.fullmatch(section.detail.lower())
        if section.detail.startswith("/") and not asked:
            written = f"<SPECIALTIES {section.detail}>"
            raise faulty("SHEET", written, "must end as in /spec> or /spec only>")
        switch = asked[1] if asked else ""
        if asked and asked[2]:
            self.guarded.add(switch)
        for entry in section.entries:
            owner, *specialty = SPECIALTY_MARK.split(entry.partition(":")[0], 1)
            if not specialty:
                stat = read_stat(entry)
                if stat and (stat.is_rollable or key(stat.name) not in self.stats):
                    self._add(stat, rank)
                elif entry != ":":
                    self.skipped.append((entry, "a specialty is written like Melee/Swords"))
                continue
            listed = f"{specialty[0]}:0" if switch else entry[len(owner) + 1 :]
            for stat in self._stats_in([listed]):
                known = self.specialties.setdefault(key(shown(owner)), {})
                known[key(stat.name)] = replace(stat, switch=switch)

    def _stats_in(self, entries: list[str]) -> list[Stat]:
        read = [(entry, read_stat(entry)) for entry in entries]
        # A preset gives a lone colon for an empty attribute.
        self.skipped += [(e, "it is not NAME:VALUE") for e, stat in read if not stat and e != ":"]
        return [stat for _, stat in read if stat]

    def _add(self, stat: Stat, rank: int) -> None:
        name = key(stat.name)
        self.ranks.setdefault(name, rank)
        if self._set_at.setdefault(name, rank) == rank:
            same = self.stats.setdefault(name, [])
            if len(same) < _MOST_VALUES and all(stat.written != each.written for each in same):
                same.append(stat)
        else:
            self.skipped.append((f"{stat.name}:{stat.written}", "an earlier stat has that name"))

    def _fill_in(self, section: Section) -> None:
        untrained = section.heading == "UNTRAINED"
        if whole_number(section.detail) is None:
            written = f"<{section.heading} {section.detail}".strip() + ">"
            raise faulty("SHEET", written, f"needs a whole number, as in <{section.heading} 0>")
        if valued := next((entry for entry in section.entries if _HAS_VALUE.search(entry)), None):
            raise faulty("SHEET", valued, f"is under <{section.heading}>: put <THEN> before stats")
        for name in filter(key, map(shown, section.entries)):
            same = self.stats.get(key(name), [])
            if all(not stat.written or (untrained and stat.number == 0) for stat in same):
                self.stats[key(name)] = [Stat(name, section.detail, untrained=untrained)]

    def _add_bonuses(self, section: Section) -> None:
        if unread := next((e for e in section.entries if ":" not in e), None):
            raise faulty("SHEET", unread, "is not NAME:VALUE")
        for bonus in self._stats_in(section.entries):
            if same := self.stats.get(key(bonus.name)):
                added = (bonus,) if bonus.written else ()
                same[:] = [replace(stat, bonuses=stat.bonuses + added) for stat in same]
            else:
                self.skipped.append((f"{bonus.name}:{bonus.written}", "no stat takes this bonus"))

    def _drop_strays(self) -> None:
        for owner in self.specialties.keys() - self.stats.keys():
            why = f"it is a specialty of {shown(owner)}, which is not on the sheet"
            self.skipped += [(stat.name, why) for stat in self.specialties.pop(owner).values()]
        for alias in self.aliases.keys() & self.stats.keys():
            self.skipped.append((f"{alias}:{self.aliases.pop(alias)}", "a stat has that name"))

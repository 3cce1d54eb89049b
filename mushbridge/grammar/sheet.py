"""Finding the stat that a player means, on their sheet or from the game's STAT hook."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from mushbridge.basics.errors import Malformed, Refusal, suggestion
from mushbridge.basics.recorded import Term
from mushbridge.basics.words import excerpt, listed
from mushbridge.grammar.layout import SPECIALTY_MARK, Layout
from mushbridge.grammar.listing import Stat, key, read_stat, whole_number
from mushbridge.protocol.messages import SheetText


def _no_rolls(number: int | None) -> Term:
    raise Refusal("There are no earlier rolls here. Type the number of successes instead.")


def any_roll(number: int | None) -> Term:
    """Stands in for an earlier roll, in one that is checked now but made later."""
    return Term(3, from_roll=number or 1)


class Sheet:
    """Read only when a stat is asked for, so that a bad sheet never stops `+roll 6`.

    Code reads it with `whole_names`, so that a stat which is missing never rolls a longer one.
    `ask` gives what the game's STAT hook says of a term, in a game that has one. Where the text
    must first be fetched from the game, it is given as a function. `earlier` gives what a roll of
    that number came to, or with None the character's last.
    """

    def __init__(
        self,
        text: SheetText | Callable[[], SheetText] | None = None,
        whole_names: bool = False,
        ask: Callable[[str], str] | None = None,
        earlier: Callable[[int | None], Term] = _no_rolls,
    ) -> None:
        self.earlier = earlier
        self._text, self._whole_names, self._ask = text or SheetText(), whole_names, ask
        self._why_not: dict[str, str] = {}

    @cached_property
    def text(self) -> SheetText:
        return self._text() if callable(self._text) else self._text

    @cached_property
    def layout(self) -> Layout:
        if self.cut:
            raise Refusal(
                "The sheet is too big for the game to send whole, so no stat was read. "
                "Roll with numbers, and ask staff to narrow what the dice read."
            )
        return Layout(self.text.stats)

    @cached_property
    def _unspaced(self) -> dict[str, list[Stat]]:
        stats: dict[str, list[Stat]] = {}
        for name, same in self.layout.stats.items():
            stats.setdefault(name.replace(" ", ""), []).extend(same)
        return stats

    @property
    def cut(self) -> bool:
        return self.text.cut

    def exact(self, typed: str) -> Stat | None:
        """A stat by its whole name or an alias."""
        if self._names_specialty(typed) and (found := self._with_specialties(typed, short=False)):
            return found
        if alias := self.layout.aliases.get(key(typed)):
            return self._named(alias) or Stat(alias, "")
        return self._named(typed)

    def _named(self, typed: str) -> Stat | None:
        name = key(typed)
        # animalken is Animal Ken, but str-ength is a subtraction.
        same = self.layout.stats.get(name) or (
            None if "-" in typed else self._unspaced.get(name.replace(" ", ""))
        )
        if same and len({stat.written for stat in same}) > 1:
            raise Refusal(f"The sheet has {same[0].name} twice, with different values.")
        return same[0] if same else None

    def starting(self, typed: str) -> list[str]:
        """The names that this could be short for, in the first rank that has any."""
        layout, start = self.layout, key(typed)
        ranks = {name: layout.ranks[name] for name in layout.stats if name.startswith(start)}
        first = min(set(ranks.values()) - layout.exact_ranks, default=None)
        return [layout.stats[name][0].name for name, rank in ranks.items() if rank == first]

    def could_mean(self, typed: str) -> bool:
        """Whether this is a stat's name, or the start of any."""
        return not self.cut and bool(
            self.exact(typed) or self.starting(typed) or self.from_game(typed)
        )

    def by_prefix(self, typed: str) -> Stat | None:
        if self._whole_names:
            return None
        if self._names_specialty(typed):
            return self._with_specialties(typed, short=True)
        name = _only(typed, self.starting(typed))
        return self._named(name) if name else None

    def _names_specialty(self, typed: str) -> bool:
        return self.layout.has_specialties and bool(SPECIALTY_MARK.search(typed))

    def _owner(self, typed: str, short: bool) -> Stat | None:
        name = SPECIALTY_MARK.split(typed)[0]
        return self.exact(name) or (self.by_prefix(name) if short else None)

    def _with_specialties(self, typed: str, short: bool) -> Stat | None:
        """As in `crafts.pottery.clay`. One that is named twice counts once."""
        if not (owner := self._owner(typed, short)):
            return None
        known, found = self.layout.specialties.get(key(owner.name), {}), []
        for word in SPECIALTY_MARK.split(typed)[1:]:
            names = [s.name for name, s in known.items() if short and name.startswith(key(word))]
            name = word if key(word) in known else _only(word, names)
            if not name:
                return None
            found.append(known[key(name)])
        return replace(owner, specialties=tuple(dict.fromkeys(found)))

    def from_game(self, typed: str) -> Stat | None:
        """What the STAT hook makes of a term. It is not asked about a specialty of our own stat."""
        if not self._ask or (self._names_specialty(typed) and self._owner(typed, short=True)):
            return None
        said = self._ask(typed)
        if said.startswith("#-") or not (stat := read_stat(said)):
            self._why_not[typed] = said.partition(" ")[2] if said.startswith("#-") else ""
            return None
        return None if self._whole_names and key(stat.name) != key(typed) else stat

    def check_not_longer(self, stat: Stat, word: str) -> None:
        """In `brawl d`, the d may mean dice; but a game's own look-up would find Brawl Defense."""
        if not self._ask:
            return
        start = key(f"{stat.name} {word}")
        longer = [
            same[0].name for name, same in self.layout.stats.items() if name.startswith(start)
        ]
        _only(f"{stat.name} {word}", [stat.name, *longer])

    def settled(self, stat: Stat) -> Stat:
        """The stat, with the game's own value if the sheet has no number for it."""
        if whole_number(stat.written) is not None:
            return stat
        if derived := self.from_game(stat.name):
            return replace(derived, specialties=stat.specialties)
        if self._why_not.get(stat.name) and not stat.dice:
            raise self.unknown(stat.name)
        return stat

    def nearest(self, typed: str) -> str:
        """A sentence offering the stat that this may be a slip for, or nothing."""
        return suggestion(typed, (same[0].name for same in self.layout.stats.values()))

    def unknown(self, typed: str) -> Refusal:
        stats, specialties = self.layout.stats, self.layout.specialties
        if self._names_specialty(typed) and (owner := self._owner(typed, not self._whole_names)):
            known = [stat.name for stat in specialties.get(key(owner.name), {}).values()]
            wanted = excerpt(SPECIALTY_MARK.split(typed, 1)[1])
            has = f"The sheet has {listed(known)}." if known else "The sheet has none for it."
            if not any(specialties.values()):
                has = "The dice find no specialties on this sheet. If it has some, tell staff."
            return Refusal(f"{owner.name} has no specialty '{wanted}'. {has}")
        hint = self.nearest(typed) if stats else " There are no stats to read."
        for name, known_ones in specialties.items():
            if specialty := known_ones.get(key(typed)):
                hint = f" Name a specialty after its stat: {stats[name][0].name}/{specialty.name}."
        if why := self._why_not.get(typed):
            hint = "" if key(typed) in stats or not stats else hint
            return Refusal(f"The game cannot roll '{excerpt(typed)}': {why.rstrip('.')}.{hint}")
        # With no stat to offer, the player may not know what a roll looks like.
        kind = Refusal if hint and stats else Malformed
        return kind(f"There is no stat called '{excerpt(typed)}'.{hint}")

    def stat(self, typed: str) -> Stat:
        if key(typed) and (found := self.exact(typed) or self.by_prefix(typed)):
            return self.settled(found)
        if key(typed) and (found := self.from_game(typed)):
            return found
        raise self.unknown(typed)


def _only(typed: str, matches: Iterable[str]) -> str | None:
    """The one name that something typed could mean, if there is any."""
    names = list(matches)
    if len(names) > 1:
        some = [*names[:8], "others"] if len(names) > 8 else names
        raise Refusal(f"'{excerpt(typed)}' could be {listed(some, 'or')}. Type more of it.")
    return names[0] if names else None

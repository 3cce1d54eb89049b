"""What a command has to hand while it answers one request."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from mushbridge.config import Game
from mushbridge.grammar import names
from mushbridge.grammar.order import OrderReader
from mushbridge.grammar.sheet import Sheet
from mushbridge.ledger.records import Records
from mushbridge.messages import Find, Reply, Request
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Player, Text

_LONGEST_NAME = 60

# Slow work, to be done away from the ledger so that it never holds up a roll.
SlowWork = Callable[[], Reply]


class Unresolved(Exception):
    """Raised before anything is kept: the request is run again once the game has answered."""

    def __init__(self, find: Find) -> None:
        self.find = find


@dataclass(frozen=True)
class Context:
    request: Request
    game: Game
    rules: LiveRules
    records: Records
    now: int
    status: tuple[str, ...] = ()

    @cached_property
    def rulesets(self) -> Mapping[str, Ruleset]:
        return self.rules.current

    @property
    def player(self) -> Player:
        return self.request.player

    def reader(self, player: Player | None = None, sheet: Sheet | None = None) -> OrderReader:
        who = player or self.player
        sheet = sheet or Sheet(self.request.sheet)
        return OrderReader(
            self.rulesets, self.game.limits, sheet, lambda: self.records.saved(who.id)
        )

    def is_other_ruleset(self, ruleset: Ruleset) -> bool:
        """Whether this is not the game's own ruleset, so that a line must name it."""
        return ruleset.name != self.game.ruleset

    def say(self, text: str | Text) -> Reply:
        return Reply.to(self.player, text)

    def _looked_up(self, spellings: list[str], sheet: bool = False) -> Mapping[str, Player | None]:
        known = self.request.found.players if self.request.found else {}
        wanted = [name for name in spellings if name and len(name) <= _LONGEST_NAME]
        if not known.keys() >= set(wanted):
            raise Unresolved(Find(tuple(dict.fromkeys([*known, *wanted])), sheet))
        return known

    def find(self, name: str, sheet: bool = False) -> Player:
        """With `sheet`, the game also sends that player's sheet, if it was staff who asked."""
        # Only the first name's sheet is sent, so there a second spelling would do no good.
        spellings = names.spellings(name)[: 1 if sheet else None]
        if player := names.player(name, self._looked_up(spellings, sheet)):
            return player
        raise names.nobody(name)

    def recipients(self, text: str | None) -> list[Player]:
        if text is None:
            return []
        return names.players(text, self._looked_up(names.candidates(text)))

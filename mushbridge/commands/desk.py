"""What a command has to hand while it answers one request."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from mushbridge.commands.order import Orders
from mushbridge.commands.sheet import Sheet
from mushbridge.commands.typed import unquoted
from mushbridge.config import Game
from mushbridge.errors import Refusal
from mushbridge.ledger.records import Records
from mushbridge.messages import Find, Player, Reply, Request, Text
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.words import excerpt

MOST_RECIPIENTS = 10
_LONGEST_NAME = 60
_NOT_NAMES = {
    "me": "To roll to yourself, use /private.",
    "here": "To roll to the room, give no names.",
    "staff": "To roll to staff, use /staff.",
}

# Slow work, to be done away from the ledger so that it never holds up a roll.
Later = Callable[[], Reply]


class Unresolved(Exception):
    """Raised before anything is kept: the request is run again once the game has answered."""

    def __init__(self, find: Find) -> None:
        self.find = find


@dataclass(frozen=True)
class Desk:
    request: Request
    game: Game
    rules: LiveRules
    records: Records
    now: int
    status: Callable[[], list[str]] = list

    @cached_property
    def rulesets(self) -> Mapping[str, Ruleset]:
        return self.rules.current

    @property
    def player(self) -> Player:
        return self.request.player

    def orders(self, player: Player | None = None, sheet: Sheet | None = None) -> Orders:
        who = player or self.player
        sheet = sheet or Sheet(self.request.sheet)
        return Orders(self.rulesets, self.game.limits, sheet, lambda: self.records.saved(who.id))

    def is_guest(self, ruleset: Ruleset) -> bool:
        """Whether this is not the game's own ruleset, so that a line must name it."""
        return ruleset.name != self.game.ruleset

    def say(self, text: str | Text) -> Reply:
        return Reply.to(self.player, text)

    def _looked_up(self, names: list[str], sheet: bool = False) -> Mapping[str, Player | None]:
        known = self.request.found.players if self.request.found else {}
        wanted = [name for name in names if name and len(name) <= _LONGEST_NAME]
        if not known.keys() >= set(wanted):
            raise Unresolved(Find(tuple(dict.fromkeys([*known, *wanted])), sheet))
        return known

    def find(self, name: str, sheet: bool = False) -> Player:
        """With `sheet`, the game also sends that player's sheet, if it was staff who asked."""
        name = unquoted(name)
        # Only the first name's sheet is sent, so there a second spelling would do no good.
        spellings = [name] if sheet else [name, _unpunctuated(name)]
        known = self._looked_up(spellings, sheet)
        if player := next(filter(None, map(known.get, spellings)), None):
            return player
        raise _nobody(name)

    def recipients(self, names: str | None) -> list[Player]:
        """Tried as one name, then by commas, then by spaces."""
        if names is None:
            return []
        by_commas = [unquoted(name) for name in names.split(",")]
        by_spaces = [unquoted(name) for name in re.split(r"[ ,&]+", names) if name.lower() != "and"]
        readings = [[name for name in each if name] for each in ([names], by_commas, by_spaces)]
        if len(readings[1]) > MOST_RECIPIENTS or len(readings[2]) > 3 * MOST_RECIPIENTS:
            raise Refusal(f"Name {MOST_RECIPIENTS} players at most.")
        readings += [[_unpunctuated(name) for name in reading] for reading in readings]
        known = self._looked_up([name for reading in readings for name in reading])
        for reading in readings:
            players = [player for name in reading if (player := known.get(name))]
            if players and len(players) == len(reading) <= MOST_RECIPIENTS:
                return list(dict.fromkeys(players))
        closest = (
            readings[2] if "," not in names and any(map(known.get, readings[2])) else readings[1]
        )
        raise _nobody(next((name for name in closest if not known.get(name)), names))


def _unpunctuated(name: str) -> str:
    """Phones add a full stop. A name may really end in one, so this is only a second reading."""
    return name.rstrip(".!?;")


def _nobody(name: str) -> Refusal:
    hint = _NOT_NAMES.get(name.lower(), "Give a full name or an alias.")
    return Refusal(f"There is no player called '{excerpt(name)}'. {hint}")

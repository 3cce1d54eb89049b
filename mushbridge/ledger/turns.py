"""Whose turn it is in a fight, as it is kept for a room. Its JSON is a stored format."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace


class Fighter(Struct, frozen=True):
    """`player` is an id, or None for an NPC with no sheet in the game.

    `roll` gave them their place. Of two fighters, the one with the lower `rank` acts first.
    """

    name: str
    player: str | None
    roll: int
    rank: tuple[int, ...]


class Turns(Struct, frozen=True):
    """The `fighters` in order, and the place of the one who is `acting`.

    `rolled` is what followed the = when the order was made, with its switches.
    """

    fighters: tuple[Fighter, ...]
    rolled: str = ""
    round: int = 1
    acting: int = 0

    def stepped(self) -> Self:
        return self._at(self.acting + 1)

    def joined_by(self, fighter: Fighter) -> Self:
        """They go after any that they tie with. If that place has passed, they wait a round."""
        place = sum(each.rank <= fighter.rank for each in self.fighters)
        fighters = (*self.fighters[:place], fighter, *self.fighters[place:])
        return replace(self, fighters=fighters, acting=self.acting + (place <= self.acting))

    def without(self, fighter: Fighter) -> Self:
        """If it was their turn, it is now the next one's."""
        place = self.fighters.index(fighter)
        rest = replace(self, fighters=self.fighters[:place] + self.fighters[place + 1 :])
        return rest._at(self.acting - (place < self.acting))

    def _at(self, place: int) -> Self:
        if place < len(self.fighters):
            return replace(self, acting=place)
        return replace(self, acting=0, round=self.round + 1)

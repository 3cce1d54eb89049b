"""When to send the game a new copy of the table."""

import math

from mushbridge.game.batch import Piece
from mushbridge.game.tablecopy import TableCopy

# A copy may fail once because the game crashed half-way. After that the cause is likely to last.
_FREE_TRIES = 2
_RETRY_SECONDS = 60


class Copier:
    """Each acknowledgement names the game's copy. While that is not the wanted one, this sends it.

    `on_the_way` counts the pieces that the game has yet to acknowledge.
    """

    def __init__(self) -> None:
        self.on_the_way = 0
        self._mark, self._tries, self._tried_at = "", 0, -math.inf
        self._pieces: list[Piece] = []

    @property
    def failing(self) -> bool:
        return self._tries > _FREE_TRIES

    def want(self, copy: TableCopy) -> None:
        if (mark := copy.mark) != self._mark:
            self._mark, self._pieces, self._tries = mark, copy.pieces(), 0

    def due(self, held: str | None, now: float) -> list[Piece]:
        """The pieces to send now. `held` is None for softcode that keeps no copy."""
        if self.on_the_way or held is None or not self._mark:
            return []
        if held == self._mark:
            self._tries = 0
            return []
        if self._tries >= _FREE_TRIES and now < self._tried_at + _RETRY_SECONDS:
            return []
        self._tries, self._tried_at, self.on_the_way = self._tries + 1, now, len(self._pieces)
        return self._pieces

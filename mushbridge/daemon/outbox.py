"""What one game is still owed, and what goes in the next batch. No I/O.

A ticket is open from the moment its request arrives until the game acknowledges its reply. The game
is told that everything older than the oldest open ticket is settled, and gives up on those.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from mushbridge.messages import Find, Reply


@dataclass
class Parcel:
    """`time` is the game's. `unhurried` is for a player who is asking faster than their share."""

    ticket: str
    time: int
    player: str
    content: Reply | Find
    late: bool = False
    unhurried: bool = False


class Outbox:
    def __init__(self) -> None:
        self._open: dict[str, int] = {}
        self._queues: dict[str, deque[Parcel]] = {}
        self.waiting = 0
        self.hurried = 0

    def __len__(self) -> int:
        return len(self._open)

    def open(self, ticket: str, time: int) -> bool:
        """False if it is open already."""
        fresh = ticket not in self._open
        self._open.setdefault(ticket, time)
        return fresh

    def close(self, ticket: str) -> None:
        self._open.pop(ticket, None)

    def settled_before(self, game_time: int) -> int:
        """`game_time` is that of the last acknowledgement: any older request came before it."""
        return min(game_time, min(self._open.values(), default=game_time))

    def put(self, parcel: Parcel) -> None:
        self._queues.setdefault(parcel.player, deque()).append(parcel)
        self._count(parcel, 1)

    def put_back(self, parcels: list[Parcel]) -> None:
        for parcel in reversed(parcels):
            self._queues.setdefault(parcel.player, deque()).appendleft(parcel)
            self._count(parcel, 1)

    def mark_late(self) -> None:
        for queue in self._queues.values():
            for parcel in queue:
                parcel.late = True

    def take(self, load: Callable[[Parcel], bool]) -> list[Parcel]:
        """As many as `load` accepts, each player's in order and the players in turn."""
        taken: list[Parcel] = []
        while self._queues:
            player = next(iter(self._queues))
            if not load(self._queues[player][0]):
                break
            queue = self._queues.pop(player)
            taken.append(queue.popleft())
            self._count(taken[-1], -1)
            if queue:
                self._queues[player] = queue
        return taken

    def _count(self, parcel: Parcel, change: int) -> None:
        self.waiting += change
        self.hurried += change * (not parcel.unhurried)

"""Which requests are still open, and so before what time everything is settled."""

# More than the object can hold notes for.
_MOST_OPEN = 6000


class Tickets:
    """A ticket is open from when its request arrives until the game acknowledges its reply.

    All times are the game's.
    """

    def __init__(self) -> None:
        self._open: dict[str, int] = {}
        # Kept until they are settled, so that a line that comes twice is answered once.
        self._closed: dict[str, int] = {}
        # The latest settled time that the game may be acting on.
        self._promised = 0

    def __len__(self) -> int:
        return len(self._open)

    def open(self, ticket: str, time: int) -> bool:
        """False if this ticket has come before, or too many are open."""
        if ticket in self._open or ticket in self._closed or len(self._open) >= _MOST_OPEN:
            return False
        self._open[ticket] = time
        return True

    def close(self, ticket: str) -> None:
        if ticket in self._open:
            self._closed[ticket] = self._open.pop(ticket)

    def is_settled(self, time: int) -> bool:
        """Whether the player may already have been told that a request this old was lost."""
        return time < self._promised

    def settle(self, acknowledged_at: int) -> int:
        """The time to give the game. Any request from before an acknowledgement came before it."""
        settled = min(acknowledged_at, min(self._open.values(), default=acknowledged_at))
        if settled > self._promised:
            self._promised = settled
            self._closed = {t: time for t, time in self._closed.items() if time >= settled}
        return settled

    def confirm(self, settled: int, game_time: int) -> None:
        """The game now goes by this settled time. Only a clock set back takes a promise back."""
        if game_time < self._promised:
            self._promised = settled

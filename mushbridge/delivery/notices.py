"""What the daemon says unasked, until the game has shown it.

A notice has no ticket, so the object remembers the names of the last ones that it showed. That
makes sending one again as safe as sending a reply again.
"""

from mushbridge.delivery.events import Action, Announced
from mushbridge.protocol.messages import Notice, Told

# The object remembers this many names. Any further notice is dropped.
MOST_NOTICES = 50


class Notices:
    """Each notice that is put in ends as one `Announced` in `actions`."""

    def __init__(self, actions: list[Action]) -> None:
        self._actions = actions
        self._unsent: list[Notice] = []
        # Those that the game has yet to acknowledge, each with whom it is known to have told.
        self._open: dict[str, frozenset[str]] = {}

    def put(self, notice: Notice) -> None:
        if len(self._open) < MOST_NOTICES:
            self._unsent.append(notice)
            self._open[notice.name] = frozenset()
        else:
            self._actions.append(Announced(notice.name))

    def take(self) -> list[Notice]:
        unsent, self._unsent = self._unsent, []
        return unsent

    def hear(self, told: Told) -> None:
        if told.name in self._open:
            self._open[told.name] = told.dbrefs

    def close(self, name: str) -> None:
        self._actions.append(Announced(name, self._open.pop(name)))

    def drop_all(self) -> None:
        self._unsent.clear()
        for name in list(self._open):
            self.close(name)

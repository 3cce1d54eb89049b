"""The rulesets that a running game rolls, and staff's care of their tables."""

import threading
from collections.abc import Callable, Mapping

from mushbridge.errors import Refusal
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.workshop import Change, Workshop
from mushbridge.words import excerpt


class LiveRules:
    """`current` is replaced whole and never changed, so a roll sees one set of rules throughout.

    Everything else here reads the disk and is slow.
    """

    def __init__(self, library: Library, default: str, allowed: tuple[str, ...] | None) -> None:
        self._library, self._allowed = library, allowed
        self._changing = threading.Lock()
        self.current: Mapping[str, Ruleset] = library.load_allowed(default, allowed)

    def rebuild(self, name: str) -> Change:
        return self._change(name, lambda workshop: workshop.put_live(workshop.draft()))

    def roll_back(self, name: str) -> Change:
        return self._change(name, Workshop.roll_back)

    def _change(self, name: str, action: Callable[[Workshop], Change]) -> Change:
        if self._allowed is not None and name not in self.current:
            raise Refusal(f"This game does not use a ruleset called '{excerpt(name)}'.")
        with self._changing:
            change = action(Workshop(self._library, name))
            self.current = {**self.current, name: change.after}
        return change

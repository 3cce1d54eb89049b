"""The rulesets that a running game rolls, and staff's care of their tables."""

import threading
from collections.abc import Callable, Mapping

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt
from mushbridge.rulebook.journal import Author
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.workshop import Change, Workshop


class LiveRules:
    """`current` is replaced whole and never changed, so a roll sees one set of rules throughout.

    Everything else here reads the disk and is slow. `log` is told of each change.
    """

    def __init__(
        self,
        library: Library,
        default: str,
        allowed: tuple[str, ...] | None,
        log: Callable[[str], None] = lambda news: None,
    ) -> None:
        self._library, self._allowed, self._log = library, allowed, log
        self._changing = threading.Lock()
        self.current: Mapping[str, Ruleset] = library.load_allowed(default, allowed)

    def rebuild(self, name: str, by: Author) -> Change:
        return self._change(name, lambda workshop: workshop.build(by))

    def roll_back(self, name: str, by: Author) -> Change:
        return self._change(name, lambda workshop: workshop.roll_back(by))

    def workshop(self, name: str) -> Workshop:
        if self._allowed is not None and name not in self.current:
            raise Refusal(f"This game does not use a ruleset called '{excerpt(name)}'.")
        return Workshop(self._library, name)

    def _change(self, name: str, action: Callable[[Workshop], Change]) -> Change:
        with self._changing:
            change = action(self.workshop(name))
            self.current = {**self.current, name: change.after}
        self._log(f"the {name} table is now {change.entry.what()}")
        return change

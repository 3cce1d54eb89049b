"""What the site reads for one game. It looks at the files on every request, so none is stale."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.config import Config, Limits
from mushbridge.ledger import database
from mushbridge.ledger.chain import Chain
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.ruleset import Ruleset


class Missing(Refusal):
    """There is no such page, or none that the public may see."""


class Unavailable(Refusal):
    """A fault in the game's own files. Its cause names paths, so visitors get only `public`."""

    def __init__(self, cause: Refusal, public: str) -> None:
        super().__init__(str(cause))
        self.public = public


@lru_cache(maxsize=128)
def _load(library: Library, name: str, *unchanged: object) -> Ruleset:
    """Every page lists every ruleset, and reading or drafting a table is too slow for that."""
    return library.load(name)


@dataclass(frozen=True)
class Source:
    """`ledger` is None unless the game publishes its rolls."""

    game: str
    library: Library
    ledger: Path | None
    command: str
    limits: Limits

    @classmethod
    def of(cls, config: Config, game: str | None) -> Self:
        name = config.pick(game)
        settings = config.game(name)
        ledger = config.ledger if settings.publish_rolls else None
        return cls(name, config.library(name), ledger, settings.command, settings.limits)

    @property
    def default(self) -> str:
        try:
            return self.library.choices().usual
        except Refusal as cause:
            advice = "Staff can see why with: mushbridge rules"
            raise Unavailable(cause, f"The game's rules cannot be read. {advice}") from None

    def ruleset(self, name: str) -> Ruleset:
        """By name only: what a visitor types never reaches the file system."""
        try:
            return _load(self.library, name, self.library.definition(name), self._stamp(name))
        except Refusal as cause:
            advice = f"Staff can see why with: mushbridge tables check {name}"
            raise Unavailable(cause, f"The {name} ruleset cannot be read. {advice}") from None

    def _stamp(self, name: str) -> tuple[int, ...]:
        """This changes whenever the live table does."""
        if not (path := self.library.live_table(name)):
            return ()
        with naming(path):
            found = path.stat()
        return found.st_ino, found.st_size, found.st_ctime_ns, len(self.library.history().steps)

    def rulesets(self) -> dict[str, Ruleset]:
        """All that can be read, the game's own first: one bad file must not close the site."""
        found, default = {}, self.default
        for name in sorted(self.library.files(), key=lambda name: (name != default, name)):
            with suppress(Unavailable):
                found[name] = self.ruleset(name)
        return found

    @contextmanager
    def chain(self) -> Iterator[Chain]:
        assert self.ledger is not None
        # Until the daemon first runs there is no ledger, which is the same as an empty one.
        new = not self.ledger.exists()
        opened = closing(database.open_in_memory()) if new else database.reading(self.ledger)
        try:
            with opened as ledger:
                yield Chain(ledger, self.game)
        except Missing:
            raise
        except Refusal as cause:
            advice = "Staff can see why with: mushbridge verify"
            raise Unavailable(cause, f"The record of rolls cannot be read. {advice}") from None

"""Packing a game's live table for the copy that the game holds.

conf/softcode/table.mush is the other end, and describes the layout.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from mushbridge.config import Config
from mushbridge.dice.bands import Row
from mushbridge.dice.categories import Category
from mushbridge.dice.system import DIFFICULTIES, MOST_DICE
from mushbridge.game import batch
from mushbridge.game.softcode import digest
from mushbridge.rulebook.ruleset import Ruleset

# One pool's rows travel in one command, and PennMUSH's are the shortest.
_MOST_POOL_BYTES = 3800
_ABOVE_ANY_SCORE = 99_999_999


@dataclass(frozen=True)
class TableCopy:
    """`pools` has each pool's rows as the game stores them, and `words` says how to read those."""

    pools: dict[int, str]
    words: str

    @classmethod
    def live(cls, config: Config, name: str) -> Self:
        """What the files say that this game should hold."""
        return cls.of(config.library(name).load_live(config.games[name].ruleset))

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        table, sizes = ruleset.table, ruleset.sizes
        if not table:
            return cls({}, f"0 THE {ruleset.name.upper()} RULESET HAS NO TABLE")
        if table.pools < sizes[0]:
            return cls({}, "0 THE TABLE STOPS SHORT OF THE SMALLEST POOL")
        tabled = min(table.pools, sizes[-1])
        pools = {
            pool: " ".join(_packed(table.rows[pool, each]) for each in DIFFICULTIES)
            for pool in range(sizes[0], tabled + 1)
        }
        if max(map(len, pools.values())) > _MOST_POOL_BYTES:
            return cls({}, "0 THE TABLE HAS TOO MANY BANDS FOR THE GAME TO HOLD")
        categories = _categories(ruleset.definition.categories[::-1])
        return cls(pools, f"{sizes[0]} {sizes[-1]} {tabled} {categories}")

    @property
    def checksum(self) -> str:
        """A digest of the rows, which the game can work out from what it holds."""
        each = (digest(f":{self.pools.get(pool, '')}") for pool in range(1, MOST_DICE + 1))
        return digest(" ".join(each))

    @property
    def mark(self) -> str:
        """A digest of all of it, by which the game says which copy is live."""
        return digest(f"{self.checksum} {self.words}")[:12]

    def pieces(self) -> list[batch.Piece]:
        """What to send, in order. Only the last changes what the game's code sees."""
        rows = (batch.Piece((str(pool), text), 30) for pool, text in self.pools.items())
        live = batch.Piece(("live", self.checksum, f"{self.mark} {self.words}"), 450)
        return [batch.Piece(("clear",), 250), *rows, live]


def _packed(row: Row) -> str:
    """A score that the row skips repeats the bound before it, so that no d1000 gives it."""
    bounds = []
    for band, below in pairwise(row):
        bounds += [band.last] * (band.successes - below.successes)
    return "/".join(map(str, [row[0].successes + 1, *bounds, row[-1].last]))


def _categories(worst_first: tuple[Category, ...]) -> str:
    tops = [(category.at_least or 0) - 1 for category in worst_first[1:]]
    bounded = (max(min(top, _ABOVE_ANY_SCORE), -_ABOVE_ANY_SCORE) for top in tops)
    words = "`".join(batch.as_word(category.word) for category in worst_first)
    return f"{'/'.join(map(str, [*bounded, _ABOVE_ANY_SCORE]))} {words}"

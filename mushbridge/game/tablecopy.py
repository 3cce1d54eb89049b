"""Packing a game's live table for the copy that the game holds.

conf/softcode/table.mush is the other end, and says how a row is packed.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from mushbridge.config import Config, Game
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import DIFFICULTIES, MOST_DICE, Category
from mushbridge.dice.systems.newdice import Row
from mushbridge.game import batch
from mushbridge.game.softcode import digest
from mushbridge.protocol import layouts
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset

# One pool's rows travel in one command, and PennMUSH's are the shortest.
_MOST_POOL_BYTES = 3800
_ABOVE_ANY_SCORE = 99_999_999


@dataclass(frozen=True)
class TableCopy:
    """`pools` has each pool's rows as the game stores them, and `words` says how to read those.

    `source` is the start of the table's own digest, as `tables history` shows it.
    """

    pools: dict[int, str]
    words: str
    why_none: str = ""
    source: str = ""

    @classmethod
    def live(cls, config: Config, name: str) -> Self:
        """What the files say that this game should hold."""
        rules = LiveRules(config.library(name)).now
        return cls.of(rules.sound(rules.usual), config.games[name])

    @classmethod
    def of(cls, ruleset: Ruleset, game: Game) -> Self:
        table, sizes = ruleset.table, ruleset.sizes
        if not table:
            reads_sheet = isinstance(ruleset.system, Custom) and ruleset.system.sheet_switches
            return cls._none(f"the {ruleset.name} ruleset has no table", bool(reads_sheet))
        if table.pools < sizes[0]:
            return cls._none("the table stops short of the smallest pool")
        tabled = min(table.pools, sizes[-1])
        pools = {
            pool: " ".join(_packed(table.rows[pool, each]) for each in DIFFICULTIES)
            for pool in range(sizes[0], tabled + 1)
        }
        if max(map(len, pools.values())) > _MOST_POOL_BYTES:
            return cls._none("the table has too many bands for the game to hold")
        offline = min(sizes[-1], game.limits.dice)
        tops, words, colours = _categories(ruleset.definition.categories[::-1])
        rules = batch.record(
            layouts.TABLE_RULES,
            smallest=sizes[0],
            largest=sizes[-1],
            tabled=tabled,
            tops=tops,
            words=words,
            colours=colours,
            most_offline=offline if game.offline_rolls and offline >= sizes[0] else 0,
            difficulty=ruleset.definition.default_difficulty,
            longest_reason=min(game.limits.reason, game.limits.characters - len("100 @ 10 # ")),
            ruleset=ruleset.name,
            table=table.digest[:12],
            rules=ruleset.digest[:12],
        )
        return cls(pools, rules, source=table.digest[:12])

    @classmethod
    def _none(cls, why: str, reads_sheet: bool = False) -> Self:
        words, needs = batch.as_word(why.upper()), "sheet" if reads_sheet else "-"
        return cls({}, batch.record(layouts.NO_RULES, smallest=0, why=words, needs=needs), why)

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
        rows = (batch.Piece(str(pool), 30, text) for pool, text in self.pools.items())
        live = batch.Piece("live", 450, self.checksum, f"{self.mark} {self.words}")
        return [batch.Piece("clear", 350), *rows, live]


def _packed(row: Row) -> str:
    """A score that the row skips repeats the bound before it, so that no d1000 gives it."""
    bounds = []
    for band, below in pairwise(row):
        bounds += [band.last] * (band.successes - below.successes)
    return "/".join(map(str, [row[0].successes + 1, *bounds, row[-1].last]))


def _categories(worst_first: tuple[Category, ...]) -> tuple[str, str, str]:
    tops = [(category.at_least or 0) - 1 for category in worst_first[1:]]
    bounded = (max(min(top, _ABOVE_ANY_SCORE), -_ABOVE_ANY_SCORE) for top in tops)
    words = "`".join(batch.as_word(category.word) for category in worst_first)
    colours = "/".join(batch.colour(category.colour) for category in worst_first)
    return "/".join(map(str, [*bounded, _ABOVE_ANY_SCORE])), words, colours

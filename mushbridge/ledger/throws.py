"""An index of every throw, so that a million can be counted without reading their records.

Throws that differ only in who made them, when, and on what d1000 share a *fall*. Each has a small
row in `throws`, stored beside the others of its fall in order of time. Counting those since some
day is then one run through the file for each fall, and touches no other throw.

The index is outside the hash chain. It says nothing that the records do not, and `mushbridge
verify` checks that. Plain dice such as 3d6 are not a ruleset's to decide, so they are left out.
So is a roll in which only some dice were rolled again, since its odds follow from the first.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import msgspec
from msgspec import Struct

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result, Roll, Throw

MENDING = "An admin can make it afresh with mushbridge backup, then mushbridge restore."
# How much of a digest is kept.
_DIGITS = 16
_FIND_FALL = (
    "SELECT id FROM falls WHERE (game, ruleset, size, difficulty, rules, options, public, came_to) "
    "IS (?, ?, ?, ?, ?, ?, ?, ?)"
)
_Rows = tuple[tuple[object, ...], tuple[object, ...]]


class CameTo(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A throw's result, less its dice. `ruled` is a category that a custom system's rule gave.

    A throw on a `table` may have had `further` plain d10s, of which some were `hits`.
    """

    score: int
    category: str | None
    table: str = ""
    tags: tuple[str, ...] = ()
    ruled: str | None = None
    further: int = 0
    hits: int = 0

    @classmethod
    def of(cls, throw: Throw, table: str | None) -> Self:
        result, needed = throw.result, throw.attempt.difficulty or 0
        further = result.faces if result.d1000 else ()
        hits = len([face for face in further if face >= needed])
        table = (table or "")[:_DIGITS]
        return cls(
            result.score, throw.category, table, result.tags, result.category, len(further), hits
        )

    def result(self, d1000: int | None = None) -> Result:
        """A result that any ruleset would judge as it would the real one."""
        faces = (10,) * self.hits + (1,) * (self.further - self.hits)
        return Result(self.score, faces, d1000, self.tags, self.ruled)


class Fall(NamedTuple):
    """`rules` is the start of a digest, or empty for an offline roll whose rules are lost."""

    rules: str
    attempt: Attempt
    came_to: CameTo


@dataclass(frozen=True)
class Scope:
    """Which of a ruleset's throws are wanted. `player` is an id."""

    ruleset: str
    since: int = 0
    size: int | None = None
    difficulty: int | None = None
    player: str | None = None


class ThrowIndex:
    """One game's throws. Counts leave out the `unshown` rolls, and but for `staff` the private."""

    def __init__(
        self,
        database: sqlite3.Connection,
        game: str,
        unshown: Collection[int] = (),
        staff: bool = False,
    ) -> None:
        self._database, self._game, self._unshown, self._staff = database, game, unshown, staff

    def add(self, roll: Roll) -> None:
        self._database.executemany(
            "REPLACE INTO throws VALUES (?, ?, ?, ?, ?, ?)",
            [(self._fall_id(fall), *throw) for fall, throw in self._rows(roll)],
        )
        for name, player in _names_in(roll).items():
            self._name(name, roll.public, player, roll.id)

    def add_all(self, rolls: Iterable[Roll]) -> None:
        """The same for a whole ledger. Sorting the throws first saves rewriting every page."""
        execute, fall_id = self._database.execute, lru_cache(10_000)(self._fall_id)
        names: dict[tuple[str, bool], str] = {}
        execute("CREATE TEMP TABLE unsorted AS SELECT * FROM throws LIMIT 0")
        for roll in rolls:
            # A damaged record can hold a number that is too large for SQLite.
            with suppress(OverflowError):
                for fall, throw in self._rows(roll):
                    row = (fall_id(fall), *throw)
                    execute("INSERT INTO unsorted VALUES (?, ?, ?, ?, ?, ?)", row)
                for name, player in _names_in(roll).items():
                    if names.get((name, roll.public)) != player:
                        names[name, roll.public] = player
                        self._name(name, roll.public, player, roll.id)
        execute("REPLACE INTO throws SELECT * FROM unsorted ORDER BY fall, time, number, place")
        execute("DROP TABLE unsorted")

    def _fall_id(self, fall: tuple[object, ...]) -> int | None:
        if known := self._database.execute(_FIND_FALL, fall).fetchone():
            return int(known[0])
        new = "INSERT INTO falls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._database.execute(new, fall).lastrowid

    def _name(self, name: str, public: bool, player: str, number: int) -> None:
        self._database.execute(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?) ON CONFLICT (game, name, public) "
            "DO UPDATE SET player = excluded.player, number = excluded.number "
            "WHERE player IS NOT excluded.player",
            (self._game, name, public, player, number),
        )

    def _rows(self, roll: Roll) -> Iterator[_Rows]:
        """Each throw's row of `falls` and its row of `throws`, less the id that joins them."""
        for place, throw in enumerate(roll.throws):
            attempt = throw.attempt
            if not attempt.handfuls and not attempt.earlier:
                rolled = (self._game, roll.ruleset, attempt.size, attempt.difficulty)
                under = (roll.rules[:_DIGITS], _written_options(attempt), roll.public)
                came_to = msgspec.json.encode(CameTo.of(throw, roll.table))
                own = (roll.time, roll.id, place, throw.player, throw.result.d1000)
                yield (*rolled, *under, came_to), own

    def called(self, name: str) -> str | None:
        """The id of the last player to roll under a name."""
        found = self._database.execute(
            "SELECT player FROM names WHERE game = ? AND name = ? AND (public OR ?) "
            "AND number NOT IN (SELECT value FROM json_each(?)) ORDER BY number DESC",
            (self._game, name.casefold(), self._staff, json.dumps(list(self._unshown))),
        ).fetchall()
        return str(found[0][0]) if found else None

    def counts(self, scope: Scope) -> Iterator[tuple[Fall, int]]:
        """How many throws each fall has. The falls of one attempt and rules come together."""
        return self._falls(scope, "nullif(count(*), 0)", "size, difficulty, rules, options")

    def d1000s(self, scope: Scope) -> Iterator[tuple[Fall, list[int]]]:
        """The d1000s of each fall that has any. The falls come in the order first rolled."""
        for fall, listed in self._falls(scope, "group_concat(CAST(d1000 AS INTEGER))", "id"):
            yield fall, msgspec.json.decode(f"[{listed}]", type=list[int])

    def _falls(self, scope: Scope, total: str, order: str) -> Iterator[tuple[Fall, Any]]:
        given = asdict(scope) | {"game": self._game, "unshown": json.dumps(list(self._unshown))}

        def narrowed(*columns: str) -> str:
            return "".join(f" AND {each} = :{each}" for each in columns if given[each] is not None)

        rows = self._database.execute(
            f"""
            SELECT rules, size, difficulty, options, came_to, (
                SELECT {total} FROM throws WHERE fall = id AND time >= :since {narrowed("player")}
                AND number NOT IN (SELECT value FROM json_each(:unshown))
            ) FROM falls WHERE game = :game {narrowed("ruleset", "size", "difficulty")}
            {"" if self._staff else "AND public"} ORDER BY {order}
            """,
            given,
        )
        for *stored, found in rows:
            if found is not None:
                yield _read_fall(*stored), found

    def holds(self, roll: Roll) -> bool:
        """Whether each of a roll's throws is indexed as its record has it."""
        return self._has(self._rows(roll))

    def _has(self, rows: Iterable[_Rows]) -> bool:
        indexed = (
            f"SELECT 1 FROM throws WHERE fall = ({_FIND_FALL}) "
            "AND (time, number, place, player, d1000) IS (?, ?, ?, ?, ?)"
        )
        try:
            return all(
                self._database.execute(indexed, fall + throw).fetchall() for fall, throw in rows
            )
        except OverflowError:
            return False

    def mismatches(self, rolls: Iterable[Roll], last: int) -> Iterator[int | None]:
        """Each roll that is indexed wrongly; then None, if the index holds more than they give.

        `rolls` must be all of the game's, in order, as far as roll `last`.
        """
        throws = 0
        names: dict[tuple[str, bool], str] = {}
        for roll in rolls:
            rows = list(self._rows(roll))
            throws += len(rows)
            names |= {(name, roll.public): player for name, player in _names_in(roll).items()}
            if not self._has(rows):
                yield roll.id
        ((held,),) = self._database.execute(
            "SELECT count(*) FROM falls CROSS JOIN throws ON fall = id "
            "WHERE game = ? AND number <= ?",
            (self._game, last),
        )
        # Rolls made since `last` may have added names, or given one to another player.
        query = "SELECT name, public, player, number > ? FROM names WHERE game = ?"
        kept = self._database.execute(query, (last, self._game)).fetchall()
        misnamed = [
            name
            for name, public, player, is_newer in kept
            if names.pop((name, public), None) != player and not is_newer
        ]
        if held > throws or misnamed or names:
            yield None


def _names_in(roll: Roll) -> dict[str, str]:
    return {throw.name.casefold(): throw.player for throw in roll.throws if throw.player}


def _written_options(attempt: Attempt) -> str:
    """The switches, then any further numbers as in `plus:2`. No switch has a colon."""
    further = {"plus": attempt.plus or None, "rival": attempt.rival}
    return " ".join([*attempt.options, *(f"{k}:{n}" for k, n in further.items() if n is not None)])


def _read_fall(rules: str, size: int, difficulty: int, options: str, came_to: bytes) -> Fall:
    try:
        words = options.split()
        stored = {
            "size": size,
            "difficulty": difficulty,
            "options": [w for w in words if ":" not in w],
        }
        stored |= {key: int(n) for key, colon, n in (w.partition(":") for w in words) if colon}
        attempt = msgspec.convert(stored, Attempt)
        return Fall(str(rules), attempt, msgspec.json.decode(came_to, type=CameTo))
    except (ValueError, TypeError):
        raise Refusal(f"The ledger's index of throws is damaged. {MENDING}") from None

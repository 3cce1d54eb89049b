"""One game's rolls and seeds. The caller owns the transaction."""

import re
import secrets
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple, TypeVar

import msgspec

from mushbridge.basics.recorded import CALL_NONCE, NPC_MARK, Roll
from mushbridge.dice.system import Die
from mushbridge.kinds.kind import KINDS
from mushbridge.ledger import proof
from mushbridge.ledger.schema import INDEXED_FROM, THROW_INDEX
from mushbridge.ledger.throws import MENDING, ThrowIndex
from mushbridge.rulebook.ruleset import Ruleset

SEED_SECONDS = 24 * 60 * 60

CANONICAL = msgspec.json.Encoder(order="sorted")

T = TypeVar("T")

# How much of a player's records one look back may read. Only huge rolls come near it.
_MOST_CHARACTERS = 4_000_000
_PAGE_CHARACTERS = 200_000
# A quote in a player's text is escaped, so only the real key can match.
_FACES = re.compile(r'"faces":\[[^\]]*\]')


def read_json(stored: str | bytes, shape: type[T]) -> T | None:
    """Something that the ledger keeps, or None if it is damaged."""
    try:
        return msgspec.json.decode(stored, type=shape)
    except (ValueError, TypeError, RecursionError):
        return None


def read_roll(record: str) -> Roll | None:
    roll = read_json(record, Roll)
    return None if roll and roll.outcome and roll.outcome.kind not in KINDS else roll


def without_faces(record: str) -> str:
    """A record for a list or a count, which need no faces. Those can be nearly all of it."""
    return _FACES.sub('"faces":[]', record) if isinstance(record, str) else record


class _Numbered(msgspec.Struct):
    roll: int = 0


_ENTRY = "position, kind, number, salt, record, link"


class Entry(NamedTuple):
    """One link of the chain, as it is stored. Only a roll has a number."""

    position: int
    kind: str
    number: int | None
    salt: str
    record: str
    link: str


@dataclass(frozen=True)
class Seed:
    secret: bytes
    since: int
    retired: bool

    @property
    def commitment(self) -> str:
        return proof.commitment(self.secret)


@dataclass(frozen=True)
class Draw:
    """A roll's dice, and the commitment to the seed that gives them."""

    commitment: str
    die: Die


@dataclass(frozen=True)
class Viewer:
    """Someone who looks rolls up. With no `player`, it is a stranger, as on the site."""

    unshown: Collection[int] = ()
    player: str = ""
    staff: bool = False

    def may_see(
        self, number: int | None, filed_as: str, audience: str, readers: Collection[str] = ()
    ) -> bool:
        """The one rule of who may see a roll. Nobody may until its audience has been shown it.

        A roll is public only if its entry and its record both say so, so that one edit or fault
        cannot publish it.
        """
        public = filed_as != "private" and audience == "room"
        return number not in self.unshown and (public or self.staff or self.player in readers)


# For the daemon's own use, and for the admin, who can read the ledger's file anyway.
SEES_ALL = Viewer(staff=True)


class Chain:
    """Whatever gives out rolls takes a `Viewer`, and gives only those that they may see.

    A roll that cannot be read is left out of any list, and its number added to `damaged`.
    """

    def __init__(self, database: sqlite3.Connection, game: str) -> None:
        self.database, self.game = database, game
        self.damaged: list[int] = []

    def head(self) -> tuple[int, str]:
        """The last roll number used or skipped, and the last link."""
        query = "SELECT CAST(number AS INTEGER), link FROM heads WHERE game = ?"
        head = self.database.execute(query, (self.game,)).fetchone()
        return (head[0], head[1]) if head else (0, proof.FIRST_LINK)

    def _append(
        self, kind: str, record: object, now: int, reached: int = 0, nonce: str | None = None
    ) -> None:
        last, previous = self.head()
        number = reached if nonce else None
        salt, text = secrets.token_hex(16), CANONICAL.encode(record).decode()
        link = proof.link(previous, kind, number, proof.seal(salt, text))
        self.database.execute(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self.game, kind, number, nonce, now, salt, text, link),
        )
        self.database.execute(
            "REPLACE INTO heads VALUES (?, ?, ?)", (self.game, max(last, reached), link)
        )

    def seeds(self, public: bool, most: int = -1) -> list[Seed]:
        """The newest first. Only a retired seed may be shown to anyone."""
        rows = self.database.execute(
            "SELECT CAST(seed AS BLOB), CAST(since AS INTEGER), retired FROM seeds "
            "WHERE game = ? AND public = ? ORDER BY retired, rowid DESC LIMIT ?",
            (self.game, public, most),
        )
        return [Seed(secret, since, bool(retired)) for secret, since, retired in rows]

    def rotate(self, now: int) -> str:
        """Reveal the seeds in use and commit to new ones. Returns the public commitment."""
        self.database.execute(
            "UPDATE seeds SET retired = 1 WHERE game = ? AND NOT retired", (self.game,)
        )
        fresh = {"public": secrets.token_bytes(32), "private": secrets.token_bytes(32)}
        self.database.executemany(
            "INSERT INTO seeds (game, public, seed, since) VALUES (?, ?, ?, ?)",
            [(self.game, use == "public", seed, now) for use, seed in fresh.items()],
        )
        commitments = {use: proof.commitment(seed) for use, seed in fresh.items()}
        self._append("commit", {**commitments, "time": now}, now)
        return commitments["public"]

    def rotate_if_due(self, now: int) -> str | None:
        # A seed from the future was made while the clock was wrong, and must not outstay its day.
        return self.rotate(now) if abs(now - self._seed(True).since) >= SEED_SECONDS else None

    def _seed(self, public: bool) -> Seed:
        query = "SELECT seed, since FROM seeds WHERE game = ? AND public = ? AND retired = 0"
        secret, since = self.database.execute(query, (self.game, public)).fetchone()
        return Seed(secret, since, retired=False)

    def resume_above(self, highest: int, now: int) -> range:
        """Skip the numbers that the game has seen and a restored ledger has not. Returns them."""
        missing = range(self.head()[0] + 1, highest + 1)
        if missing:
            self._append("gap", {"from": missing[0], "to": highest, "time": now}, now, highest)
        return missing

    def has_drawn(self, nonce: str) -> bool:
        query = "SELECT 1 FROM entries WHERE game = ? AND nonce = ?"
        return self.database.execute(query, (self.game, nonce)).fetchone() is not None

    def has_nonce_starting(self, start: str) -> bool:
        query = "SELECT 1 FROM entries WHERE game = ? AND nonce >= ? AND nonce < ?"
        return self.database.execute(query, (self.game, start, f"{start}~")).fetchone() is not None

    def has_drawn_for(self, ticket: str) -> bool:
        return any(self.has_nonce_starting(f"{kind}{ticket}.") for kind in ("", CALL_NONCE))

    def draw(self, roll: Roll) -> Draw:
        seed = self._seed(roll.public)
        return Draw(seed.commitment, proof.dice_for(seed.secret, roll.id, roll.nonce))

    def record(self, roll: Roll, ruleset: Ruleset | None) -> None:
        self._append("roll" if roll.public else "private", roll, roll.time, roll.id, roll.nonce)
        # Whoever called for a roll finds it in their own log too.
        has_npc = not roll.caller and roll.throws[-1].name.endswith(NPC_MARK)
        keeper = roll.keeper(len(roll.throws) - 1) if has_npc else None
        others = (roll.player, roll.asked_by, None if roll.caller else roll.by, keeper)
        rollers = {t.player for t in roll.throws if t.player} | {p.id for p in others if p}
        self.database.executemany(
            "INSERT INTO rollers VALUES (?, ?, ?)", [(self.game, who, roll.id) for who in rollers]
        )
        ThrowIndex(self.database, self.game).add(roll)
        if ruleset:
            self.keep_rules(ruleset)

    def keep_rules(self, ruleset: Ruleset) -> None:
        key = (self.game, ruleset.digest)
        query = "SELECT 1 FROM rules WHERE game = ? AND digest = ?"
        if not self.database.execute(query, key).fetchone():
            self.database.execute("INSERT INTO rules VALUES (?, ?, ?)", (*key, ruleset.snapshot))

    def entry(self, number: int) -> Entry | None:
        return self._first("game = ? AND number = ?", number)

    def commit_before(self, entry: Entry) -> Entry | None:
        commits = "game = ? AND number IS NULL AND kind = 'commit'"
        return self._first(f"{commits} AND position < ? ORDER BY position DESC", entry.position)

    def commits(self, most: int) -> list[Entry]:
        """The newest first."""
        query = (
            f"SELECT {_ENTRY} FROM entries WHERE game = ? AND number IS NULL AND kind = 'commit' "
            "ORDER BY position DESC LIMIT ?"
        )
        return [Entry(*row) for row in self.database.execute(query, (self.game, most))]

    def entries_around(self, numbers: range) -> Iterator[Entry]:
        """Every entry after the last roll before these numbers, up to the first roll after them."""
        before = self._first("game = ? AND number < ? ORDER BY number DESC", numbers.start)
        after = self._first("game = ? AND number >= ? ORDER BY number", numbers.stop)
        start, end = before.position if before else 0, after.position if after else 2**62
        return self._paged("position", "+game = ? AND position <= ?", end, after=start)

    # With +game these two walk from the entry itself. A served game has an entry every day, so they
    # cross a day of other games' entries at most.
    def link_before(self, entry: Entry) -> str:
        before = self._first("+game = ? AND position < ? ORDER BY position DESC", entry.position)
        return before.link if before else proof.FIRST_LINK

    def entry_after(self, entry: Entry) -> Entry | None:
        return self._first("+game = ? AND position > ? ORDER BY position", entry.position)

    def _first(self, where: str, value: int) -> Entry | None:
        query = f"SELECT {_ENTRY} FROM entries WHERE {where}"
        row = self.database.execute(f"{query} LIMIT 1", (self.game, value)).fetchone()
        return Entry(*row) if row else None

    def viewer(self, player: str = "", staff: bool = False) -> Viewer:
        rows = self.database.execute("SELECT reply FROM unshown WHERE game = ?", (self.game,))
        unshown = {kept.roll for (reply,) in rows if (kept := read_json(reply, _Numbered))}
        return Viewer(unshown, player, staff)

    def readable(self, rows: Iterable[tuple[int, str, str]], viewer: Viewer) -> Iterator[Roll]:
        """The rolls in some rows of number, kind and record."""
        for number, filed_as, record in rows:
            if not (roll := read_roll(record)):
                self.damaged.append(number)
            elif viewer.may_see(number, filed_as, roll.audience, roll.readers):
                yield roll

    def roll(self, number: int, viewer: Viewer) -> Roll | None:
        entry = self.entry(number)
        rows = [(number, entry.kind, entry.record)] if entry else []
        return next(self.readable(rows, viewer), None)

    def rolled_by(self, player: str, most: int, viewer: Viewer) -> Iterator[Roll]:
        """The newest first, without their faces. Each is read only once it is wanted."""
        numbers = self.database.execute(
            "SELECT number FROM rollers WHERE game = ? AND player = ? ORDER BY number DESC LIMIT ?",
            (self.game, player, most),
        )
        read = 0
        for (number,) in numbers.fetchall():
            if entry := self.entry(number):
                read += len(entry.record)
                row = number, entry.kind, without_faces(entry.record)
                yield from self.readable([row], viewer)
            if read > _MOST_CHARACTERS:
                return

    def misfiled(self, most: int) -> list[int]:
        """Rolls that a search by date or player would miss, though their records may be sound."""
        rows = self.database.execute(
            """
            SELECT number FROM entries AS e WHERE game = ? AND number IS NOT NULL
            AND CASE WHEN json_valid(record) THEN
                time IS NOT json_extract(record, '$.time') OR NOT EXISTS (
                    SELECT 1 FROM rollers AS r WHERE (r.game, r.player, r.number)
                    = (e.game, json_extract(record, '$.player.id'), e.number)
                )
            END LIMIT ?
            """,
            (self.game, most),
        )
        return [number for (number,) in rows]

    def rolls(self, viewer: Viewer, since: int = 0, until: int = 2**62) -> Iterator[Roll]:
        """The oldest first, from `since` up to but not including `until`."""
        (end,) = self.database.execute("SELECT max(position) FROM entries").fetchone()
        entries = self._paged(
            "number", "game = ? AND +position <= ? AND time >= ? AND time < ?", end, since, until
        )
        return self.readable(((e.number or 0, e.kind, e.record) for e in entries), viewer)

    def as_it_stands(self) -> tuple[Iterator[Entry], int, str]:
        """Every entry so far, with the head that they lead to, however slowly they are read."""
        end, last, link = self.database.execute(
            "SELECT (SELECT max(position) FROM entries), CAST(number AS INTEGER), link "
            "FROM (SELECT ? AS game) LEFT JOIN heads USING (game)",
            (self.game,),
        ).fetchone()
        entries = self._paged("position", "+game = ? AND position <= ?", end)
        return entries, last or 0, link or proof.FIRST_LINK

    def _paged(self, order: str, where: str, *values: int, after: int = 0) -> Iterator[Entry]:
        """Entries, with no query left open between them.

        While one is open, SQLite can only add to its write-ahead log. And whoever takes these may
        wait for ever, as on a pager.
        """
        query = f"SELECT {_ENTRY} FROM entries WHERE {where} AND {order} > ? ORDER BY {order}"
        while True:
            page, size = [], 0
            with closing(self.database.execute(query, (self.game, *values, after))) as rows:
                while size < _PAGE_CHARACTERS and (row := rows.fetchone()):
                    page.append(Entry(*row))
                    size += len(page[-1].record)
            yield from page
            if size < _PAGE_CHARACTERS:
                return
            after = getattr(page[-1], order)

    def throws(self, viewer: Viewer) -> ThrowIndex:
        """The throws that a viewer may count: for staff all, and for anyone else the public ones.

        A ledger that no daemon has migrated yet is indexed here, for this connection alone.
        """
        if not self.database.execute("PRAGMA table_info(throws)").fetchall():
            for statement in THROW_INDEX.format(place="temp").split(";"):
                self.database.execute(statement)
            for game in games(self.database):
                (self if game == self.game else Chain(self.database, game)).index_throws()
        return ThrowIndex(self.database, self.game, viewer.unshown, viewer.staff)

    def index_throws(self) -> None:
        """Add every recorded roll to an empty index."""
        ThrowIndex(self.database, self.game).add_all(self.rolls(SEES_ALL))

    def index_faults(self, most: int) -> list[str]:
        """Where the index of throws says other than the records do."""
        if self.database.execute("PRAGMA main.user_version").fetchone()[0] < INDEXED_FROM:
            return []
        last = self.head()[0]
        rolls = takewhile(lambda roll: roll.id <= last, self.rolls(SEES_ALL))
        wrong = ThrowIndex(self.database, self.game).mismatches(rolls, last)
        return [
            f"The index of throws differs from {f'roll {number}' if number else 'the records'}."
            f" {MENDING}"
            for number in islice(wrong, most)
        ]

    def snapshots(self, start: str = "") -> dict[str, str]:
        """The rules that have been rolled under, by digest. `start` is how that must begin."""
        query = "SELECT digest, snapshot FROM rules WHERE game = ? AND digest >= ? AND digest < ?"
        return dict(self.database.execute(query, (self.game, start, f"{start}~")))


def games(database: sqlite3.Connection) -> list[str]:
    return [game for (game,) in database.execute("SELECT game FROM heads")]

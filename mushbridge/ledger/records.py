"""All that one game keeps: its chain, and what is kept between requests."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from mushbridge.ledger.chain import Chain, read_json
from mushbridge.ledger.invitations import Invitations
from mushbridge.ledger.turns import Turns
from mushbridge.protocol.messages import Reply


class Records(Chain):
    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undo what this block wrote if it raises."""
        self.database.execute("SAVEPOINT command")
        try:
            yield
        except Exception:
            # A full disk may have ended the whole transaction already.
            if self.database.in_transaction:
                self.database.execute("ROLLBACK TO command")
            raise
        finally:
            if self.database.in_transaction:
                self.database.execute("RELEASE command")

    def saved(self, player: str) -> dict[str, str]:
        query = "SELECT name, text FROM saved WHERE game = ? AND player = ?"
        return dict(self.database.execute(query, (self.game, player)))

    def save(self, player: str, name: str, text: str) -> None:
        self.database.execute(
            "REPLACE INTO saved VALUES (?, ?, ?, ?)", (self.game, player, name, text)
        )

    def forget(self, player: str, name: str) -> None:
        self.database.execute(
            "DELETE FROM saved WHERE game = ? AND player = ? AND name = ?",
            (self.game, player, name),
        )

    def wants_plain(self, player: str) -> bool:
        query = "SELECT 1 FROM plain WHERE game = ? AND player = ?"
        return self.database.execute(query, (self.game, player)).fetchone() is not None

    def set_plain(self, player: str, wanted: bool) -> None:
        change = (
            "REPLACE INTO plain VALUES" if wanted else "DELETE FROM plain WHERE (game, player) ="
        )
        self.database.execute(f"{change} (?, ?)", (self.game, player))

    @property
    def invitations(self) -> Invitations:
        return Invitations(self.database, self.game)

    def npcs(self, keeper: str) -> dict[str, str]:
        """The stats of each NPC that a player keeps, by its name."""
        query = "SELECT name, CAST(stats AS TEXT) FROM npcs WHERE game = ? AND keeper = ?"
        return dict(self.database.execute(query, (self.game, keeper)))

    def keep_npc(self, keeper: str, name: str, stats: str) -> None:
        """With no stats, it is dropped."""
        npc = (self.game, keeper, name)
        if stats:
            self.database.execute("REPLACE INTO npcs VALUES (?, ?, ?, ?)", (*npc, stats))
        else:
            self.database.execute("DELETE FROM npcs WHERE (game, keeper, name) = (?, ?, ?)", npc)

    def keep_initiative(self, room: str, by_gm: bool, number: int, turns: Turns) -> None:
        self.database.execute(
            "REPLACE INTO initiative VALUES (?, ?, ?, ?, ?)",
            (self.game, room, by_gm, number, msgspec.json.encode(turns)),
        )

    def initiative(self, room: str, by_gm: bool) -> tuple[int, Turns | None]:
        """The room's last initiative roll by a GM, or its last by anyone else; or 0 for none."""
        query = "SELECT number, turns FROM initiative WHERE game = ? AND room = ? AND by_gm = ?"
        kept = self.database.execute(query, (self.game, room, by_gm)).fetchone()
        return (kept[0], read_json(kept[1], Turns)) if kept else (0, None)

    def last_told(self, dbref: str) -> int:
        """The number of the last change of rules that a player was told of, or 0."""
        query = "SELECT CAST(step AS INTEGER) FROM told WHERE game = ? AND dbref = ?"
        kept = self.database.execute(query, (self.game, dbref)).fetchone()
        return kept[0] if kept else 0

    def mark_told(self, dbrefs: Iterable[str], step: int) -> None:
        self.database.executemany(
            "REPLACE INTO told VALUES (?, ?, ?)", [(self.game, dbref, step) for dbref in dbrefs]
        )

    def keep_unshown(self, ticket: str, time: int, reply: Reply) -> None:
        self.database.execute(
            "REPLACE INTO unshown VALUES (?, ?, ?, ?)",
            (self.game, ticket, time, msgspec.json.encode(reply)),
        )

    def unshown(self) -> list[tuple[str, int, Reply]]:
        """Each reply that the game has not acknowledged, with its ticket and the game's time."""
        rows = self.database.execute(
            "SELECT ticket, time, reply FROM unshown WHERE game = ?", (self.game,)
        )
        kept = [(ticket, at, r) for ticket, at, reply in rows if (r := read_json(reply, Reply))]
        return sorted(kept, key=lambda each: (each[1], each[2].roll))

    def mark_shown(self, tickets: list[str]) -> None:
        self.database.executemany(
            "DELETE FROM unshown WHERE game = ? AND ticket = ?", [(self.game, t) for t in tickets]
        )

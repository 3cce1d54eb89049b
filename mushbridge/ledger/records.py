"""All that one game keeps: its chain, and what is kept between requests."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from mushbridge.ledger.chain import Chain, read_json
from mushbridge.ledger.challenge import OpenChallenge
from mushbridge.messages import Reply

# An expired challenge is kept this long, so that a late answer can be told what happened.
_EXPIRED_SECONDS = 24 * 60 * 60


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

    def challenges(self, player: str) -> list[OpenChallenge]:
        """Each challenge that the player made or was sent."""
        rows = self.database.execute(
            "SELECT terms FROM challenges WHERE game = ? AND ? IN (opponent, challenger)",
            (self.game, player),
        )
        return [found for (terms,) in rows if (found := read_json(terms, OpenChallenge))]

    def challenge(self, terms: OpenChallenge) -> None:
        self.database.execute(
            "DELETE FROM challenges WHERE game = ? AND expires < ?",
            (self.game, terms.expires - 2 * _EXPIRED_SECONDS),
        )
        key = (self.game, terms.opponent.id, terms.challenger.id)
        self.database.execute(
            "REPLACE INTO challenges VALUES (?, ?, ?, ?, ?)",
            (*key, terms.expires, msgspec.json.encode(terms)),
        )

    def close_challenge(self, challenger: str, opponent: str) -> None:
        self.database.execute(
            "DELETE FROM challenges WHERE game = ? AND opponent = ? AND challenger = ?",
            (self.game, opponent, challenger),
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

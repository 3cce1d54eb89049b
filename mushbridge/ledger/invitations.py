"""Challenges and asked-for rolls, as they are kept. Their JSON is a stored format."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct, field

from mushbridge.basics.recorded import (
    Attempt,
    Audience,
    Destination,
    Place,
    Player,
    Sum,
    Term,
    Text,
)
from mushbridge.ledger.chain import read_json

State = Literal["open", "agreed", "rolled", "declined", "withdrawn"]

# An expired invitation is kept this long, so that a late answer can be told what happened.
_EXPIRED_SECONDS = 24 * 60 * 60
_KEPT_FOR_A_PAIR = 20
_AT_A_TIME = 200
_WORDED_TERM = re.compile(r"([+-]) (?:(\d+d\S+)|(?:(.+?) )??(-?\d+))(?= [+-] |$)")


class ChallengerSide(Struct, frozen=True, omit_defaults=True):
    """What a challenger, an NPC or a member of a team will roll.

    With no `terms`, they are read from `working`.
    Where the challenge is an NPC's, `npc` is its name, and `thing` is whose sheet it has, if any.
    A GM who sent that `sees` the roll even if it is blind.
    """

    attempt: Attempt
    terms: Sum = ()
    working: str = ""
    switches: tuple[str, ...] = ()
    stats: tuple[str, ...] = ()
    npc: str = ""
    thing: Player | None = None
    sees: bool = False

    def added_up(self) -> Sum:
        """The terms. `working` has them in words, such as 'Art 3 - Wounds 1 = 2 dice'."""
        if self.terms:
            return self.terms
        attempt = self.attempt
        said, equals, _ = self.working.partition(" = ")
        if not equals and not attempt.handfuls:
            return (Term(attempt.size),)
        handfuls, signed = iter(attempt.handfuls), said if said.startswith("- ") else f"+ {said}"
        return tuple(
            Term(int(value or 0), stat, next(handfuls) if dice else None, minus=sign == "-")
            for sign, dice, stat, value in _WORDED_TERM.findall(signed)
        )


class AskedRoll(Struct, frozen=True, omit_defaults=True):
    """What /ask wants rolled, as it was typed: it is read from each sheet on being answered.

    For /team, `leading` is the asker's own side, with the `most` rounds and any `target`.
    An NPC who is `opposing` the roll is fixed when it is asked for.
    """

    switches: tuple[str, ...]
    text: str
    leading: ChallengerSide | None = None
    most: int = 1
    target: int | None = None
    opposing: ChallengerSide | None = None


class Invitation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A roll that waits for one player's consent: a challenge has a `side`, and an ask `asked`.

    Those from one command share a `sending`. One that took the place of another cannot be answered
    before `not_before`. Once an ask is rolled, `result` is what its summary says of that `roll`.
    One who has agreed to help a team will roll `helping`, unless the team `is_settled` first.
    """

    asker: Player = field(name="challenger")
    invited: Player = field(name="opponent")
    ruleset: str
    audience: Audience
    named: tuple[Player, ...]
    room: str
    reason: str
    expires: int
    place: Place | None = None
    destination: Destination | None = None
    side: ChallengerSide | None = None
    asked: AskedRoll | None = None
    sending: str = ""
    not_before: int = 0
    state: State = "open"
    roll: int = 0
    result: Text = ()
    helping: ChallengerSide | None = None
    is_settled: bool = False

    @property
    def is_waiting(self) -> bool:
        return self.state in ("open", "agreed")

    @property
    def is_for_team(self) -> bool:
        return bool(self.asked and self.asked.leading)


class Invitations:
    """One game's. Any that is damaged is left out."""

    def __init__(self, database: sqlite3.Connection, game: str) -> None:
        self._database, self._game = database, game

    def keep(self, invitation: Invitation) -> None:
        """Add one, or store what has become of it."""
        pair = (self._game, invitation.invited.id, invitation.asker.id)
        stored = (invitation.is_waiting, invitation.expires, msgspec.json.encode(invitation))
        self._database.execute(
            "INSERT INTO invitations VALUES (?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (game, invited, asker, sending) "
            "DO UPDATE SET open = excluded.open * open, terms = excluded.terms",
            (*pair, invitation.sending, *stored),
        )
        theirs = "SELECT rowid FROM invitations WHERE game = ? AND invited = ? AND asker = ?"
        self._database.execute(
            f"DELETE FROM invitations WHERE rowid IN ({theirs} ORDER BY rowid DESC LIMIT ?, -1)",
            (*pair, _KEPT_FOR_A_PAIR),
        )

    def forget_expired(self, now: int) -> None:
        query = "DELETE FROM invitations WHERE game = ? AND expires < ?"
        self._database.execute(query, (self._game, now - _EXPIRED_SECONDS))

    def open_to(self, player: Player) -> list[Invitation]:
        """Those that the player has not answered. Like `open_from`, it includes the expired."""
        return self._where("invited = ? AND open", player.id)

    def open_from(self, asker: Player) -> list[Invitation]:
        return self._where("asker = ? AND open", asker.id)

    def between(self, asker: Player, invited: Player) -> list[Invitation]:
        return self._where("asker = ? AND invited = ?", asker.id, invited.id)

    def sent_with(self, invitation: Invitation) -> list[Invitation]:
        """All that one command sent."""
        return self._where("asker = ? AND sending = ?", invitation.asker.id, invitation.sending)

    def expired(self, now: int) -> list[Invitation]:
        """Some that ran out of time, and whose askers have not been told. See `mark_told`."""
        return self._where("open = 1 AND expires <= ?", now, most=_AT_A_TIME)

    def mark_told(self, invitation: Invitation) -> None:
        """They stay open, so that a late answer can be told what happened."""
        self._database.execute(
            "UPDATE invitations SET open = 2 WHERE game = ? AND asker = ? AND sending = ? AND open",
            (self._game, invitation.asker.id, invitation.sending),
        )

    def next_expiry(self, now: int) -> int | None:
        query = "SELECT min(expires) FROM invitations WHERE game = ? AND open = 1 AND expires > ?"
        (soonest,) = self._database.execute(query, (self._game, now)).fetchone()
        return soonest if isinstance(soonest, int) else None

    def last_ask(self, asker: Player, of_a_team: bool = False) -> Invitation | None:
        rows = self._database.execute(
            "SELECT terms FROM invitations WHERE game = ? AND asker = ? ORDER BY rowid DESC",
            (self._game, asker.id),
        )
        asks = (each for each in _readable(rows) if each.asked)
        return next((each for each in asks if each.is_for_team or not of_a_team), None)

    def _where(self, condition: str, *values: str | int, most: int = -1) -> list[Invitation]:
        """The oldest first."""
        query = f"SELECT terms FROM invitations WHERE game = ? AND {condition} ORDER BY rowid"
        rows = self._database.execute(f"{query} LIMIT ?", (self._game, *values, most))
        return list(_readable(rows))


def _readable(rows: Iterable[tuple[bytes]]) -> Iterator[Invitation]:
    return filter(None, (read_json(terms, Invitation) for (terms,) in rows))

"""One game's requests, from the line that brings each to the parcel that answers it."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.logger import Logger

from mushbridge.allowance import Allowance
from mushbridge.commands.desk import Desk, Later
from mushbridge.commands.dispatch import answer
from mushbridge.config import Credentials, Game
from mushbridge.daemon.clerk import Clerk, LedgerFault
from mushbridge.daemon.courier import STALE_SECONDS, Courier
from mushbridge.daemon.outbox import Outbox, Parcel
from mushbridge.daemon.session import Session
from mushbridge.game import wire
from mushbridge.ledger.records import Records
from mushbridge.messages import Find, Found, Reply, Request
from mushbridge.rulebook.live import LiveRules

# The object keeps its notes no longer.
_UNSHOWN_SECONDS = 24 * 60 * 60
# More than the object can hold notes for.
_MOST_OPEN = 6000
_log = Logger()


@dataclass(frozen=True)
class Settings:
    """All that a reload replaces, together."""

    game: Game
    credentials: Credentials
    rules: LiveRules


@dataclass(frozen=True)
class Workers:
    """`clock` never jumps. `slowly` runs slow work on a thread that rolls never wait for."""

    reactor: Any
    clock: Callable[[], float]
    clerk: Clerk
    slowly: Callable[[Callable[[], Any]], Deferred[Any]]

    def now(self) -> int:
        """The time of day, as the ledger records it."""
        return int(self.reactor.seconds())


class Bridge:
    def __init__(self, name: str, daemon: str, settings: Settings, workers: Workers) -> None:
        self.name, self._daemon, self.settings, self._workers = name, daemon, settings, workers
        self.outbox = Outbox()
        self.counts: Counter[str] = Counter()
        self.courier: Courier | None = None
        self._server = ""
        self._started = self._resuming = self._leaving = False
        self._early: list[Request] = []
        self._asking: dict[str, tuple[Request, Find]] = {}
        self._allowances: dict[str, Allowance] = {}
        self._shown: list[str] = []

    @property
    def serving(self) -> bool:
        return bool(self.courier and self.courier.confirmed == "yes" and not self.courier.trouble)

    async def serve(self, session: Session) -> str:
        """Answer requests until the connection ends, and return why it did."""
        workers, self._server = self._workers, session.version
        courier = self.courier = Courier(
            workers.reactor, workers.clock, self.name, self._daemon, lambda: self.settings.game,
            session, self.outbox, self._delivered,
        )  # fmt: skip
        session.listener = lambda line: self._heard(line, session, courier)
        courier.nudge()
        try:
            return await session.ended()
        finally:
            session.listener = self.courier = None
            courier.stop()
            for request in self._early:
                self.outbox.close(request.ticket)
            self._early.clear()

    def leave(self) -> None:
        """Have the game say offline, while what is already asked gets its answer."""
        self._leaving = True
        if self.courier and self.courier.online == "yes":
            self.courier.online = "no"
            self.courier.nudge()

    @property
    def drained(self) -> bool:
        courier = self.courier
        if not courier or courier.online == "same" or courier.trouble:
            return True
        return courier.confirmed == "no" and not self.outbox

    async def keep_house(self) -> None:
        """Call every few seconds: rotates the seeds daily, and tidies."""
        now, started = self._workers.now(), self._started
        self._announce(await self._in_ledger(lambda r: r.rotate_if_due(now) if started else None))
        moment = self._workers.clock()
        self._allowances = {
            who: a for who, a in self._allowances.items() if a.left(moment) < a.burst
        }

    async def reveal(self) -> None:
        """The last thing to do: this game may never be served again, and its rolls need a seed."""
        if self._started:
            now = self._workers.now()
            await self._in_ledger(lambda records: records.rotate(now))

    def _announce(self, commitment: str | None) -> None:
        if commitment:
            _log.info("{game}: new seed, with SHA-256 {sha}.", game=self.name, sha=commitment)

    async def _in_ledger(self, job: Callable[[Records], Any]) -> Any:
        # Acknowledgements ride along with other work, to save a commit of their own.
        shown, self._shown = self._shown, []

        def work(database: sqlite3.Connection) -> Any:
            records = Records(database, self.name)
            if shown:
                records.mark_shown(shown)
            return job(records)

        try:
            return await self._workers.clerk.do(work)
        except Exception:
            self._shown += shown
            raise

    def _heard(self, line: str, session: Session, courier: Courier) -> None:
        match wire.read(line, self.settings.credentials.secret, session.dialect):
            case Request() as request if request.daemon == self._daemon:
                if len(self.outbox) < _MOST_OPEN and self.outbox.open(request.ticket, request.time):
                    if courier.online == "same":
                        self._early.append(request)
                    else:
                        self._accept(request, courier)
            case wire.Ack() as ack:
                courier.acknowledged(ack)
            case wire.People() as people:
                self._resolved(people, courier)
            case wire.Unreadable() as unreadable:
                self.counts["unsigned"] += 1
                courier.unreadable(unreadable)

    def _delivered(self, ack: wire.Ack, parcels: list[Parcel]) -> None:
        self.counts["batches"] += 1
        for parcel in parcels:
            if isinstance(parcel.content, Reply):
                self.outbox.close(parcel.ticket)
                self._shown.append(parcel.ticket)
            elif self._asking.get(parcel.ticket, (None, None))[1] is parcel.content:
                # The game's answer comes before its acknowledgement, so this one was lost.
                del self._asking[parcel.ticket]
                self.outbox.close(parcel.ticket)
        courier = self.courier
        if courier and courier.online == "same" and not (courier.trouble or self._resuming):
            Deferred.fromCoroutine(self._resume(ack.highest, courier))

    async def _resume(self, highest: int, courier: Courier) -> None:
        """Nothing is drawn until there is a fresh seed and the numbers are above any shown.

        The old seed is revealed no sooner: this ledger may be a copy of one that still rolls by it.
        """
        now, started, self._resuming = self._workers.now(), self._started, True

        def job(records: Records) -> tuple[str | None, list[tuple[str, int, Reply]], range]:
            commitment, unshown = (
                (None, []) if started else (records.rotate(now), records.unshown())
            )
            return commitment, unshown, records.resume_above(highest, now)

        try:
            commitment, unshown, gap = await self._in_ledger(job)
        except LedgerFault:
            return
        finally:
            self._resuming = False
        self._started = True
        self._announce(commitment)
        for ticket, time, reply in unshown:
            if now - time > _UNSHOWN_SECONDS:
                self._shown.append(ticket)
            elif self.outbox.open(ticket, time):
                self.outbox.put(Parcel(ticket, time, "", reply, late=True))
        if gap:
            _log.warn(
                "{game}: the game has seen rolls {first} to {last}, which this ledger lacks. "
                "The gap is recorded.",
                game=self.name, first=gap[0], last=gap[-1],
            )  # fmt: skip
        if courier is self.courier:
            courier.online = "no" if self._leaving else "yes"
            _log.info("{game}: ready for rolls.", game=self.name)
            early, self._early = self._early, []
            courier.nudge()
            for request in early:
                self._accept(request, courier)

    def _accept(self, request: Request, courier: Courier) -> None:
        self.counts["requests"] += 1
        game, now = self.settings.game, self._workers.clock()
        if wire.is_probe(request, game.bot):
            self._post(request, wire.echo(request))
            return
        fresh = Allowance(game.limits.burst, game.limits.per_second)
        if self._allowances.setdefault(request.player.id, fresh).spend(now):
            Deferred.fromCoroutine(self._answer(request, courier))
        else:
            self.counts["throttled"] += 1
            self._post(request, "Too many requests at once. Nothing was rolled; wait a moment.")

    def _resolved(self, people: wire.People, courier: Courier) -> None:
        request, find = self._asking.get(people.ticket, (None, None))
        if request and find and len(find.names) == len(people.players):
            del self._asking[people.ticket]
            sheet = request.found.sheet if request.found else people.sheet
            found = Found(dict(zip(find.names, people.players, strict=True)), sheet)
            Deferred.fromCoroutine(self._answer(replace(request, found=found), courier))

    async def _answer(self, request: Request, courier: Courier) -> None:
        outcome: Reply | Find | Later | str | None
        try:
            outcome = await self._in_ledger(lambda records: self._work(request, courier, records))
            if callable(outcome):
                outcome = await self._workers.slowly(outcome)
        except LedgerFault:
            self.counts["unrecorded"] += 1
            outcome = (
                "The dice cannot write their record just now, so nothing was rolled. Tell staff."
            )
        except Exception:
            _log.failure("{game}: a request failed.", game=self.name)
            outcome = "Something went wrong in the dice service, so nothing was rolled. Tell staff."
        if outcome is None:
            self.outbox.close(request.ticket)
        else:
            self._post(request, outcome)

    def _work(
        self, request: Request, courier: Courier, records: Records
    ) -> Reply | Find | Later | str | None:
        """Runs on the ledger thread, inside its transaction."""
        if records.has_drawn(request.nonce):
            return None
        if courier.age(request.time) > STALE_SECONDS:
            return "Your request took too long to reach the dice. Nothing was rolled; try again."
        settings, now = self.settings, self._workers.now()
        changes = records.database.total_changes
        outcome = answer(Desk(request, settings.game, settings.rules, records, now, self._status))
        if isinstance(outcome, Reply) and records.database.total_changes > changes:
            records.keep_unshown(request.ticket, request.time, outcome)
        return outcome

    def _post(self, request: Request, outcome: Reply | Find | str) -> None:
        content = Reply.to(request.player, outcome) if isinstance(outcome, str) else outcome
        if isinstance(content, Find):
            self._asking[request.ticket] = (request, content)
        elif content.roll:
            self.counts["rolls"] += 1
        allowance = self._allowances.get(request.player.id)
        eager = bool(allowance and allowance.left(self._workers.clock()) < allowance.burst / 2)
        late = self.courier is None
        self.outbox.put(
            Parcel(request.ticket, request.time, request.player.id, content, late, eager)
        )
        if self.courier:
            self.courier.nudge()

    def _status(self) -> list[str]:
        counts = self.counts
        return [
            f"Server: {self._server}. Connections made: {counts['connections']}.",
            f"Since the daemon started: {counts['requests']} requests, {counts['rolls']} rolls, "
            f"{counts['throttled']} throttled, {counts['unrecorded']} refused by the ledger.",
        ]

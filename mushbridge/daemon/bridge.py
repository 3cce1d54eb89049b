"""One game's bridge: feeds its delivery with lines, timers and the ledger's results."""

import math
import secrets
import sqlite3
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any, TypeVar, assert_never

from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.logger import Logger
from twisted.python.failure import Failure

from mushbridge.basics.recorded import join
from mushbridge.commands.context import Lengthy, SlowWork
from mushbridge.commands.dispatch import reply_to
from mushbridge.config import Credentials, Game
from mushbridge.daemon import logs
from mushbridge.daemon.ledger_thread import LedgerFault, LedgerThread
from mushbridge.daemon.meter import Meter
from mushbridge.daemon.reactor import Reactor, Timer, pause
from mushbridge.daemon.session import Session, Unreachable
from mushbridge.delivery import events
from mushbridge.delivery.machine import Delivery
from mushbridge.delivery.requests import reply_once
from mushbridge.delivery.states import State
from mushbridge.game import wire
from mushbridge.game.tablecopy import TableCopy
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import CommandRequest, Notice, Questions, Reply
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset

T = TypeVar("T")

# Marking replies as shown rides along with other work, unless none comes this soon.
_MARKING_SECONDS = 0.5
_FAULTS_SHOWN = 8
# Less than the 10 seconds after which the game tells a player that their request is slow.
_COPY_SECONDS = 7
_STILL_COPYING = "The game's own copy, for SUCCESSES and offline rolls, is still on its way."
_UNWRITABLE = "The dice cannot write their record just now, so nothing was rolled. Tell staff."
_BROKEN = "Something went wrong in the dice service, so nothing was rolled. Tell staff."
_FAULTED = "The dice service met an unexpected fault."
_GAP = (
    "{game}: the game has seen rolls {first} to {last}, which this ledger lacks. "
    "The gap is recorded."
)
_log = Logger()


@dataclass(frozen=True)
class Settings:
    """All that a reload replaces, together. `unrecorded` is why it could not write the history."""

    game: Game
    credentials: Credentials
    rules: LiveRules
    unrecorded: str = ""


@dataclass(frozen=True)
class Workers:
    """`slowly` runs slow work on a thread that rolls never wait for."""

    reactor: Reactor
    ledger_thread: LedgerThread
    slowly: Callable[[Callable[[], Any]], Deferred[Any]]


class Bridge:
    """`gave_up` is set when the connection was ended for good, until the admin reloads."""

    def __init__(self, name: str, daemon: str, settings: Settings, workers: Workers) -> None:
        self.name, self.settings, self._workers = name, settings, workers
        self._daemon, self._leaving = daemon, False
        self.delivery = Delivery(daemon, settings.game)
        self.counts = self.delivery.counts
        self.gave_up = False
        self._reactor = workers.reactor
        self._session: Session | None = None
        self._timer: Timer | None = None
        self._wakes_at = math.inf
        self._seeded = False
        self._shown: list[str] = []
        self._marking: Timer | None = None
        self._copied: tuple[Game, Ruleset] | None = None
        # How many changes of rules, and how many copies of the table, are being made.
        self._changes = self._copies = 0
        self._announcing: dict[str, Deferred[frozenset[str]]] = {}

    @property
    def serving(self) -> bool:
        return self.delivery.serving(self._reactor.seconds())

    @property
    def is_changing(self) -> bool:
        """Whether a change of rules has yet to be answered, or to reach the game's own copy."""
        return bool(self._changes) or self._is_copying

    @property
    def _is_copying(self) -> bool:
        return bool(self._copies) or self.delivery.is_copying

    @property
    def drained(self) -> bool:
        return self.delivery.state is State.GONE

    async def serve(self, session: Session) -> str:
        """Answer requests until the connection ends, and return why it did."""
        self._session = session
        session.listener = lambda line: self._heard(line, session)
        try:
            self._sieve()
            self._feed(events.Connected(session.dialect, session.mark))
            self.follow_table()
            return await session.ended()
        finally:
            session.listener = self._session = None
            self._feed(events.Disconnected())

    def reconfigure(self, settings: Settings) -> None:
        self.settings = settings
        self._sieve()
        self._feed(events.Reconfigured(settings.game))
        self.follow_table()

    def follow_table(self) -> None:
        """Bring the game's copy of the table up to date. Call when the rules may have changed."""
        game, rules = self.settings.game, self.settings.rules.now
        ruleset = rules.rulesets[rules.usual]
        if not self._copied or self._copied[0] is not game or self._copied[1] is not ruleset:
            self._copied = game, ruleset
            start(self._copy_table(game, ruleset))

    def announce(self, people: tuple[str, ...], text: str) -> Deferred[frozenset[str]]:
        """Say something that no request asked for, once, to player ids, STAFF or EVERYONE.

        It gives the dbrefs of connected players who were told, and may leave some out. It gives
        none if the notice is dropped: too many wait, the softcode is older, or the bridge has left.
        """
        notice = Notice(secrets.token_hex(6), people, text)
        done = self._announcing[notice.name] = Deferred()
        self._feed(notice)
        return done

    def leave(self) -> None:
        """Have the game say offline, while what is already asked gets its answer."""
        self._leaving = True
        self._feed(events.Leave())

    async def rotate_if_due(self) -> None:
        """Call every few seconds, to replace the seeds daily."""
        now, seeded = int(time.time()), self._seeded
        self._log_seed(await self.in_ledger(lambda r: r.rotate_if_due(now) if seeded else None))

    async def reveal(self) -> None:
        """The last thing to do: this game may never be served again, and its rolls need a seed."""
        if self._seeded:
            now = int(time.time())
            await self.in_ledger(lambda records: records.rotate(now))

    def _heard(self, line: str, session: Session) -> None:
        if event := wire.read(line, self.settings.credentials.secret, session.dialect):
            abilities = self.delivery.abilities
            self._feed(event)
            if abilities != self.delivery.abilities:
                self._sieve()

    def _sieve(self) -> None:
        """Any player can send the bot any amount of text, so skip all that cannot be ours."""
        if self._session:
            tag = wire.tag(self.settings.credentials.secret)
            self._session.hear_only(tag, *self.delivery.abilities.untagged)

    def _feed(self, event: events.Event) -> None:
        now = self._reactor.seconds()
        try:
            actions = self.delivery.handle(event, now)
            self._set_timer(self.delivery.wake_at, now)
            for action in actions:
                self._carry_out(action)
        except Exception:
            _log.failure("{game}: delivery failed, and starts afresh.", game=self.name)
            self._start_afresh()

    def _start_afresh(self) -> None:
        """Delivery may be left half-changed, so recover as from a crash, which loses no roll."""
        self.delivery = Delivery(self._daemon, self.settings.game, self.counts)
        self._copied = None
        if self._leaving:
            self.delivery.handle(events.Leave(), self._reactor.seconds())
        dropped, self._announcing = self._announcing, {}
        for done in dropped.values():
            done.callback(frozenset())
        if self._session:
            self._session.close(_FAULTED)

    def _set_timer(self, wake_at: float, now: float) -> None:
        """An early tick does no harm, so the timer is only ever brought forward."""
        if self._timer and (wake_at < self._wakes_at or not self._session):
            self._timer.cancel()
            self._timer = None
        if not self._timer and wake_at < math.inf:
            self._wakes_at = wake_at
            self._timer = self._reactor.callLater(max(wake_at - now, 0), self._tick)

    def _tick(self) -> None:
        self._timer = None
        self._feed(events.Tick())

    def _carry_out(self, action: events.Action) -> None:
        session = self._session
        match action:
            case events.Send() if session:
                session.send(action.line)
            case events.Answer():
                start(self._reply_to(action))
            case events.WorkOut():
                start(self._work_out(action))
            case events.MarkShown():
                self._shown += action.tickets
                if not self._marking:
                    self._marking = self._reactor.callLater(_MARKING_SECONDS, self._mark_shown)
            case events.Resume():
                start(self._resume(action.highest))
            case events.Ping() if session:
                start(self._ping(session))
            case events.HangUp() if session:
                self.gave_up = action.for_good
                session.close(action.why)
            case events.Announced():
                if done := self._announcing.pop(action.name, None):
                    done.callback(action.told)
            case events.Log():
                say = _log.error if action.fault else _log.info
                say("{game}: {text}", game=self.name, text=action.text, subject=action.subject)
            case events.Send() | events.Ping() | events.HangUp():
                pass  # The connection has just ended.
            case _:
                assert_never(action)

    async def _ping(self, session: Session) -> None:
        with suppress(Unreachable):
            await session.think("", None)
            self._feed(events.Ponged())

    async def _resume(self, highest: int) -> None:
        now, new_seed = int(time.time()), not self._seeded

        def work(records: Records) -> tuple[str | None, range, list[events.Unshown]]:
            # The old seed is revealed no sooner: this ledger may be a copy of one that still rolls.
            commitment = records.rotate(now) if new_seed else None
            return commitment, records.resume_above(highest, now), records.unshown()

        try:
            commitment, gap, unshown = await self.in_ledger(work)
        except Exception as fault:
            # The ledger thread logs its own faults.
            if not isinstance(fault, LedgerFault):
                _log.failure("{game}: the ledger could not be resumed.", game=self.name)
            self._feed(events.Resumed(highest, None))
            return
        self._seeded = True
        self._log_seed(commitment)
        if gap:
            _log.warn(_GAP, game=self.name, first=gap[0], last=gap[-1])
        self._feed(events.Resumed(highest, unshown))

    async def _reply_to(self, job: events.Answer) -> None:
        # The ledger thread is given only what cannot change under it.
        request, settings, now, clock = job.request, self.settings, int(time.time()), self._reactor
        by_staff = isinstance(request, CommandRequest) and request.staff
        status, delivery = self._status() if by_staff else (), self.delivery

        def work(records: Records) -> Reply | Questions | SlowWork | None:
            respond = partial(
                reply_to, request, settings.game, settings.rules, records, now, status
            )
            return reply_once(records, job, clock.seconds(), respond)

        meter = Meter()
        try:
            content = await self.in_ledger(partial(meter.run_in_ledger, work))
        except LedgerFault:
            self.counts["unrecorded"] += 1
            # Even /status needs the ledger, so staff are told the cause here.
            content = request.turned_down("\n  ".join([_UNWRITABLE, *status]), "offline")
        except Exception:
            _log.failure("{game}: a request failed.", game=self.name)
            content = request.turned_down(_BROKEN, "offline")
        # A fresh delivery has no ticket for this, and finds a drawn roll in the ledger.
        if delivery is self.delivery:
            self._feed(events.Answered(request, content, meter.cost))

    async def _work_out(self, job: events.WorkOut) -> None:
        meter, delivery = Meter(), self.delivery
        try:
            if isinstance(job.work, Lengthy):
                reply = await self._lengthy(job.work, job.request.player.id)
            else:
                reply = await self._workers.slowly(partial(meter.run, job.work))
        except Exception:
            _log.failure("{game}: a request failed.", game=self.name)
            reply = job.request.turned_down(_BROKEN, "offline")
        if delivery is self.delivery:
            self._feed(events.WorkedOut(job.request, reply, meter.cost))

    async def _lengthy(self, work: Lengthy, player: str) -> Reply:
        """Work on the rules. The reply to a change waits for the game's copy of the table."""
        if work.word:
            self.announce((player,), work.word)
            return await self.apart(work)
        self._changes += 1
        try:
            reply = await self.apart(work)
            self.follow_table()
            deadline = self._reactor.seconds() + _COPY_SECONDS
            while self._is_copying and self._reactor.seconds() < deadline:
                await pause(self._reactor, 0.02)
        finally:
            self._changes -= 1
        if not self._is_copying:
            return reply
        text = join([reply.message.text, _STILL_COPYING], "\n")
        return replace(reply, message=replace(reply.message, text=text))

    def apart(self, work: Callable[[], T]) -> Deferred[T]:
        """Do some work on a thread of its own, which nobody waits for: not even a stop."""
        done: Deferred[T] = Deferred()

        def run() -> None:
            try:
                self._reactor.callFromThread(done.callback, work())
            except Exception:
                self._reactor.callFromThread(done.errback, Failure())

        Thread(target=run, name="rules", daemon=True).start()
        return done

    async def _copy_table(self, game: Game, ruleset: Ruleset) -> None:
        self._copies += 1
        try:
            copy = await self._workers.slowly(lambda: TableCopy.of(ruleset, game))
            if game.offline_rolls and ruleset.table:
                # The game may roll on these long after the files have changed.
                with suppress(LedgerFault):
                    await self.in_ledger(lambda records: records.keep_rules(ruleset))
            self._feed(events.TableChanged(copy))
        finally:
            self._copies -= 1

    def _mark_shown(self) -> None:
        self._marking = None
        start(self._flush_marks())

    async def _flush_marks(self) -> None:
        with suppress(LedgerFault):
            await self.in_ledger(lambda records: None)

    async def in_ledger(self, job: Callable[[Records], T]) -> T:
        shown, self._shown = self._shown, []
        if self._marking:
            self._marking.cancel()
            self._marking = None

        def work(database: sqlite3.Connection) -> T:
            records = Records(database, self.name)
            if shown:
                records.mark_shown(shown)
            return job(records)

        try:
            return await self._workers.ledger_thread.do(work)
        except Exception:
            self._shown += shown
            raise

    def _log_seed(self, commitment: str | None) -> None:
        if commitment:
            _log.info("{game}: new seed, with SHA-256 {sha}.", game=self.name, sha=commitment)

    def _status(self) -> tuple[str, ...]:
        counts, server = self.counts, self._session.version if self._session else "not connected"
        faults = logs.faults(self.name, time.time())[-_FAULTS_SHOWN:]
        return (
            "Faults (times are UTC):" if faults else "No fault is known.",
            *(f"  {fault}" for fault in faults),
            f"Server: {server}. Connections made: {counts['connections']}.",
            f"Since the daemon started: {counts['requests']} requests, {counts['rolls']} rolls, "
            f"{counts['throttled']} throttled, {counts['unrecorded']} refused by the ledger.",
        )


def start(work: Coroutine[Any, Any, None]) -> None:
    Deferred.fromCoroutine(work).addErrback(lambda fault: _log.failure("Unexpected fault.", fault))

"""Carrying the outbox over one connection, with one batch in flight at a time.

Every batch is also a heartbeat. One that goes unacknowledged is sent again, which is safe; if the
game then ignores a plain `think` as well, the link is dead.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.logger import Logger

from mushbridge.config import Game
from mushbridge.daemon.outbox import Outbox, Parcel
from mushbridge.daemon.pacing import Pace
from mushbridge.daemon.session import Session, Unreachable
from mushbridge.game import wire
from mushbridge.messages import Find, Reply, Span

ACK_SECONDS = 4.0
STALE_SECONDS = 10
# A slower round trip says too little about the game's clock.
_CLOCK_SAMPLE_SECONDS = 2.0
# More of another's acknowledgements than a run of doctor causes.
_RIVAL_ACKS = 3
_log = Logger()


@dataclass(frozen=True)
class _Flight:
    name: str
    parcels: list[Parcel]
    online: str
    sent_at: float


class Courier:
    """`online` is what the next batch tells the game: "same" until we are ready, then yes or no."""

    def __init__(
        self,
        reactor: Any,
        clock: Callable[[], float],
        name: str,
        daemon: str,
        game: Callable[[], Game],
        session: Session,
        outbox: Outbox,
        delivered: Callable[[wire.Ack, list[Parcel]], None],
    ) -> None:
        self._reactor, self._clock, self._name, self._game = reactor, clock, name, game
        self._session, self._outbox, self._delivered = session, outbox, delivered
        self._pace = Pace(game().command_burst, game().commands_per_second, clock())
        self._flight: _Flight | None = None
        self._timer: Any = None
        self._offset: float | None = None
        self._daemon = daemon
        self._game_time = self._calls = self._rival_acks = 0
        self._stopped = False
        self.online = "same"
        self.confirmed: str | None = None
        self.trouble: str | None = None

    def age(self, game_time: int) -> float:
        """How long ago the game's clock showed this, erring on the side of older."""
        assert self._offset is not None
        return self._clock() + self._offset - game_time

    def nudge(self) -> None:
        """Send what is waiting: now, or as soon as the game's quota allows."""
        if self._flight or self._stopped:
            return
        news = self.online != self.confirmed
        hurried, waiting = (self._outbox.hurried, self._outbox.waiting) if self._ready else (0, 0)
        delay = self._pace.delay(self._clock(), hurried + news, waiting + news)
        if delay > 0:
            self._set_timer(delay, self.nudge)
        else:
            self._send()

    @property
    def _ready(self) -> bool:
        return self.online != "same" and self._offset is not None

    def _send(self) -> None:
        load = wire.Load(self._session.dialect, self._calls)
        parcels = self._outbox.take(lambda p: self._ready and load.add(self._encode(p), p.content))
        highest = max((p.content.roll for p in parcels if isinstance(p.content, Reply)), default=0)
        settled = self._outbox.settled_before(self._game_time) if self._ready else 0
        name = secrets.token_hex(6)
        self._flight = _Flight(name, parcels, self.online, self._clock())
        self._session.send(
            wire.batch(name, load.items, highest, settled, self.online, self._daemon)
        )
        self._pace.sent(self._clock())
        self._set_timer(ACK_SECONDS, lambda: Deferred.fromCoroutine(self._unanswered()))

    def _encode(self, parcel: Parcel) -> str:
        content, dialect = parcel.content, self._session.dialect
        stale = self.age(parcel.time) > STALE_SECONDS
        if isinstance(content, Find):
            # A look-up that the game cannot finish must not hold up every batch for ever.
            return "" if stale else wire.find_item(parcel.ticket, content, dialect)
        if parcel.late or stale:
            text = (Span("(late) "), *content.message.text)
            content = replace(content, message=replace(content.message, text=text))
        return wire.show_item(parcel.ticket, content, self._game().prefix, dialect)

    def acknowledged(self, ack: wire.Ack) -> None:
        flight = self._flight
        rival = ack.daemon not in (self._daemon, wire.NO_DAEMON)
        if not flight or ack.batch != flight.name:
            self._rival_acks = self._rival_acks + 1 if rival else 0
            if self._rival_acks == _RIVAL_ACKS:
                self._session.close(wire.RIVAL_RUNNING)
            return
        if self._offset is None or self._clock() - flight.sent_at < _CLOCK_SAMPLE_SECONDS:
            # The game's clock shows whole seconds, so on average it is half a second further on.
            self._offset = ack.time + 0.5 - flight.sent_at
        if rival:
            self.online = "same"
            self._complain(wire.RIVAL_HEEDED)
        elif self.trouble:
            self.trouble = None
            _log.info("{game}: the bridge object answers again.", game=self._name)
        self._flight = None
        self._game_time, self._calls, self.confirmed = ack.time, ack.calls, flight.online
        self._delivered(ack, flight.parcels)
        self.nudge()

    def unreadable(self, line: wire.Unreadable) -> None:
        """Only the object can know a batch's name, so such a line is no player's forgery."""
        if self._flight and self._flight.name in line.header:
            self._complain(wire.mismatch(line))

    async def _unanswered(self) -> None:
        flight = self._flight
        try:
            self._pace.sent(self._clock())
            await self._session.think("", ACK_SECONDS)
        except Unreachable:
            self._session.close("The game stopped answering.")
            return
        if flight and flight is self._flight:
            self._complain(self.trouble or wire.SILENT_OBJECT)
            self._flight = None
            self._outbox.put_back(flight.parcels)
            self._send()

    def _complain(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            _log.error("{game}: {trouble}", game=self._name, trouble=trouble)

    def stop(self) -> None:
        self._stopped = True
        self._cancel_timer()
        if self._flight:
            self._outbox.put_back(self._flight.parcels)
            self._flight = None
        self._outbox.mark_late()

    def _set_timer(self, seconds: float, action: Callable[[], object]) -> None:
        self._cancel_timer()
        self._timer = self._reactor.callLater(seconds, action)

    def _cancel_timer(self) -> None:
        if self._timer and self._timer.active():
            self._timer.cancel()

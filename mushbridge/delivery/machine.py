"""One game's delivery as a state machine: events in, actions out. `states` gives the theory."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import assert_never

from mushbridge.config import Game
from mushbridge.delivery import events
from mushbridge.delivery.events import Action, Event, HangUp, Log, Ping, Resume, Send
from mushbridge.delivery.outbox import Parcel
from mushbridge.delivery.pacing import Pace, Throttle
from mushbridge.delivery.requests import OpenRequests
from mushbridge.delivery.states import ONLINE, TRANSITIONS, Cause, State
from mushbridge.game import batch, wire
from mushbridge.protocol import version1
from mushbridge.protocol.messages import (
    Abilities,
    Ack,
    Call,
    ChargeQuery,
    Health,
    LookedUp,
    Notice,
    OfflineRoll,
    Quota,
    Request,
    Said,
    Told,
    TypedRequest,
    Unreadable,
)

ACK_SECONDS = 4.0
# A lagging game needs longer, but the object calls the dice offline after OFFLINE_SECONDS.
_MOST_ACK_SECONDS = 16.0
OFFLINE_SECONDS = 30
# A slower round trip says too little about the game's clock.
_CLOCK_SAMPLE_SECONDS = 2.0
# More of another's acknowledgements than a run of doctor causes.
_RIVAL_ACKS = 3
# A copy of the table may fail once because the game crashed. Any other cause is likely to last.
_FREE_COPIES, _COPY_AGAIN_SECONDS = 2, 60
# The queue in which its pieces wait their turn.
_TABLE = "the table"

SILENT_OBJECT = (
    "The bridge object does not answer. It may be set HALT, or missing from the master room. "
    "Run: mushbridge doctor"
)
_NOT_COPIED = (
    "the game would not take a new copy of the table, so its code may be rolling on an old one. "
    "Run: mushbridge doctor"
)
_OUTDATED = (
    "the game has an earlier release's softcode, without today's safety fixes. "
    "Run: mushbridge install"
)
RIVAL_HEEDED = (
    "The game heeds another daemon, on another ledger or under another name. If that one has died, "
    "this one takes over within 30 seconds."
)
RIVAL_RUNNING = (
    "Another daemon is serving this game, so this one has left it. If this is the right one, stop "
    "the other, then reload."
)


@dataclass
class _Flight:
    """A batch that awaits its acknowledgement. It holds parcels, or the players' pace."""

    name: str
    parcels: list[Parcel]
    online: str
    settled: int
    pace: batch.Item | None
    sent_at: float
    overdue_at: float
    pinged: bool = False


@dataclass
class _Connection:
    """All that is forgotten when a connection ends."""

    mark: str
    pace: Pace
    batches: int = 0
    flight: _Flight | None = None
    # Longer than ACK_SECONDS only while the last batch has gone unacknowledged.
    patience: float = ACK_SECONDS
    ack: Ack | None = None
    acked_at: float = -math.inf
    rival_acks: int = 0
    # What the game has acknowledged being told.
    online: str | None = None
    players_pace: batch.Item | None = None


@dataclass
class _WantedTable:
    """The copy of the table that the game should hold, and how often it has been sent in vain."""

    mark: str
    pieces: list[batch.Piece]
    tries: int = 0
    tried_at: float = -math.inf


class Delivery:
    """Call `handle` with each event and the steady clock, and carry out the actions in order.

    `daemon` is the name by which the game knows this daemon. `trouble` is what is wrong, in words.
    """

    def __init__(self, daemon: str, game: Game, counts: Counter[str] | None = None) -> None:
        self._daemon = daemon
        self.state, self.trouble, self.wake_at = State.DOWN, "", math.inf
        self.counts: Counter[str] = Counter() if counts is None else counts
        self._actions: list[Action] = []
        self._requests = OpenRequests(game, self.counts, self._actions)
        self._link: _Connection | None = None
        self._held: list[Request] = []
        self._table: _WantedTable | None = None
        self._outdated = False

    @property
    def open_requests(self) -> int:
        return len(self._requests.tickets)

    @property
    def abilities(self) -> Abilities:
        """What the object can do. Until it has spoken on this connection, assume the least."""
        return self._link.ack.abilities if self._link and self._link.ack else version1.ABILITIES

    @property
    def is_copying(self) -> bool:
        """Whether the game is being sent a table that it lacks, and may be expected to take."""
        table, ack = self._table, self._link and self._link.ack
        if not table or not ack or self.state is not State.SERVING or self.trouble:
            return False
        return ack.table not in (None, table.mark) and table.tries <= _FREE_COPIES

    def serving(self, now: float) -> bool:
        """Whether a player's roll would be answered."""
        link = self._link
        told = link is not None and link.online == "yes" and now - link.acked_at < OFFLINE_SECONDS
        return told and self.state is State.SERVING and not self.trouble

    def handle(self, event: Event, now: float) -> list[Action]:
        requests = self._requests
        match event:
            case TypedRequest() | Call() | OfflineRoll() | ChargeQuery():
                self._requested(event, now)
            case events.Answered() | events.WorkedOut():
                requests.worked(event, now, late=self._link is None)
            case LookedUp() | Said():
                requests.hear(event, now)
            case Notice():
                requests.notices.put(event)
            case Told():
                requests.notices.hear(event)
            case events.Connected():
                requests.dialect = event.dialect
                self._link = _Connection(event.mark, Pace(self._quota(None), now))
                self._move(Cause.CONNECTED)
            case events.Disconnected():
                self._disconnected()
            case events.Reconfigured():
                self._reconfigured(event.game, now)
            case events.TableChanged():
                if not self._table or self._table.mark != event.copy.mark:
                    self._table = _WantedTable(event.copy.mark, event.copy.pieces())
            case events.Leave():
                self._move(Cause.TOLD_TO_LEAVE)
                if self.trouble:
                    self._move(Cause.IGNORED)
            case Ack() | Unreadable() | events.Ponged() | events.Resumed():
                if self._link:
                    self._on_link(event, self._link, now)
            case events.Tick() | Health():
                pass
            case _:
                assert_never(event)
        self.wake_at = self._advance(self._link, now) if self._link else math.inf
        if self.state is State.GONE:
            requests.notices.drop_all()
        actions = self._actions.copy()
        self._actions.clear()
        return actions

    def _on_link(self, event: Event, link: _Connection, now: float) -> None:
        match event:
            case _ if self.state is State.GONE:
                pass
            case Ack() if link.flight and event.batch == link.flight.name:
                self._acknowledged(event, link, link.flight, now)
            case Ack():
                link.rival_acks = link.rival_acks + 1 if self._is_rival(event) else 0
                if link.rival_acks == _RIVAL_ACKS:
                    # Trying again would take the game from the right daemon at its next restart.
                    self._actions.append(HangUp(RIVAL_RUNNING, for_good=True))
            case Unreadable():
                self.counts["unsigned"] += 1
                # Only the object can know a batch's name, so such a line is no player's forgery.
                if link.flight and link.flight.name in event.header:
                    self._complain(wire.mismatch(event))
            case events.Ponged() if link.flight and link.flight.pinged:
                self._complain(self.trouble or SILENT_OBJECT)
                self._move(Cause.IGNORED)
                self._requests.outbox.put_back(link.flight.parcels)
                link.flight = None
                link.patience = min(2 * link.patience, _MOST_ACK_SECONDS)
            case events.Resumed() if link.ack and event.highest == link.ack.highest:
                self._resumed(event.unshown, link.ack.time, now)
            case events.Resumed():
                self._move(Cause.LEDGER_FAILED)

    def _move(self, cause: Cause) -> bool:
        """The only place where the state changes. True if it did."""
        before, self.state = self.state, TRANSITIONS[self.state].get(cause, self.state)
        return self.state is not before

    def _requested(self, request: Request, now: float) -> None:
        tickets = self._requests.tickets
        if request.daemon == self._daemon and tickets.open(request.ticket, request.time):
            if self.state in ONLINE:
                self._requests.accept(request, now)
            else:
                self._held.append(request)

    def _resumed(self, unshown: list[events.Unshown] | None, game_time: int, now: float) -> None:
        if unshown is None:
            self._move(Cause.LEDGER_FAILED)
        elif self._move(Cause.LEDGER_READY):
            self._requests.restore(unshown, game_time)
            held, self._held = self._held, []
            for request in held:
                self._requests.accept(request, now)

    def _disconnected(self) -> None:
        if self._link and self._link.flight:
            self._requests.outbox.put_back(self._link.flight.parcels)
        self._requests.mark_late()
        for request in self._held:
            self._requests.tickets.close(request.ticket)
        self._link, self._held, self.trouble = None, [], ""
        self._move(Cause.DISCONNECTED)

    def _reconfigured(self, game: Game, now: float) -> None:
        requests = self._requests
        if game.limits != requests.game.limits:
            requests.throttle = Throttle(game.limits)
        requests.game = game
        if self._link:
            self._link.pace.set_quota(self._quota(self._link.ack), now)

    def _quota(self, ack: Ack | None) -> Quota:
        """The config's if it gives one, then the game's own, then a stock game's."""
        game, read = self._requests.game, (ack and ack.quota) or Quota()
        burst, rate = game.command_burst, game.commands_per_second
        return Quota(burst or read.burst, rate or read.per_second)

    def _is_rival(self, ack: Ack) -> bool:
        return ack.daemon not in (self._daemon, wire.NO_DAEMON)

    def _acknowledged(self, ack: Ack, link: _Connection, flight: _Flight, now: float) -> None:
        self.counts["batches"] += 1
        self._learn(ack, link, flight, now)
        if flight.online == "yes" and link.online == "same" and not self._is_rival(ack):
            self._actions.append(Log("ready for rolls.", subject="object"))
        link.ack, link.acked_at, link.online = ack, now, flight.online
        link.flight, link.patience = None, ACK_SECONDS
        self._requests.delivered(flight.parcels, ack.done, now)
        if self._is_rival(ack):
            self._move(Cause.PASSED_OVER)
            self._complain(RIVAL_HEEDED)
            return
        if flight.settled:
            self._requests.tickets.confirm(flight.settled, ack.time)
        if self.trouble:
            self.trouble = ""
            self._actions.append(Log("the bridge object answers again.", subject="object"))
        if self._move(Cause.HEEDED):
            self._actions.append(Resume(ack.highest))

    def _learn(self, ack: Ack, link: _Connection, flight: _Flight, now: float) -> None:
        """Take in the game's clock and limits."""
        requests, before = self._requests, link.ack
        if not before or now - flight.sent_at < _CLOCK_SAMPLE_SECONDS:
            # The game's clock shows whole seconds, so on average it is half a second further on.
            requests.clock_offset = ack.time + 0.5 - flight.sent_at
        if ack.abilities.outdated != self._outdated:
            self._outdated = ack.abilities.outdated
            said = _OUTDATED if self._outdated else "the game's softcode is up to date."
            self._actions.append(Log(said, fault=self._outdated, subject="softcode"))
        requests.calls_allowed, requests.abilities = batch.calls_allowed(ack), ack.abilities
        link.pace.set_quota(self._quota(ack), now)
        link.players_pace = flight.pace or link.players_pace
        # Being told the pace also clears the object's debts, which a clock set back would prolong.
        if not ack.abilities.keeps_pace or (before and ack.time < before.time):
            link.players_pace = None
        if not flight.parcels:
            requests.throttle.forget_idle(now)

    def _complain(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self._actions.append(Log(trouble, fault=True, subject="object"))

    def _advance(self, link: _Connection, now: float) -> float:
        """Do whatever is due, and return when something next will be."""
        if link.online == "no" and not self.open_requests:
            self._move(Cause.DRAINED)
        if self.state is State.GONE:
            return math.inf
        if link.flight:
            return self._watch(link, link.flight, now)
        online, outbox = ONLINE.get(self.state, "same"), self._requests.outbox
        if self.state is State.SERVING and link.ack:
            self._copy_table(link.ack.table, now)
            self._requests.post_notices()
        pace = self._untold_pace(link)
        news = online != link.online or bool(pace) or link.patience > ACK_SECONDS
        # Having something new to tell the game counts as one parcel in a hurry.
        hurried = waiting = int(news)
        if self.state in ONLINE:
            hurried, waiting = hurried + outbox.hurried, waiting + len(outbox)
        if (delay := link.pace.delay(now, hurried, waiting)) > 0:
            return now + delay
        link.flight = self._send(link, online, pace, now)
        return link.flight.overdue_at

    def _copy_table(self, held: str | None, now: float) -> None:
        """Queue a new copy if the game needs one. `held` is the mark of the copy that it has."""
        table, requests = self._table, self._requests
        if not table or held is None or requests.outbox.report_bytes(_TABLE):
            return
        if held == table.mark:
            if table.tries > _FREE_COPIES:
                self._actions.append(Log("the game has taken the table.", subject="table"))
            table.tries = 0
        elif table.tries < _FREE_COPIES or now >= table.tried_at + _COPY_AGAIN_SECONDS:
            table.tries, table.tried_at = table.tries + 1, now
            if table.tries > _FREE_COPIES:
                self._actions.append(Log(_NOT_COPIED, fault=True, subject="table"))
            for piece in table.pieces:
                item = batch.copy(piece, requests.dialect)
                requests.outbox.put(Parcel("", 0, _TABLE, piece, item))

    def _untold_pace(self, link: _Connection) -> batch.Item | None:
        pace = self._requests.throttle.pace
        due = (
            self.state is State.SERVING and self.abilities.keeps_pace and pace != link.players_pace
        )
        return pace if due else None

    def _watch(self, link: _Connection, flight: _Flight, now: float) -> float:
        """A batch that goes unacknowledged is sent again, once the game shows that it is alive."""
        if now < flight.overdue_at:
            return flight.overdue_at
        if flight.pinged:
            self._actions.append(HangUp("The game stopped answering."))
            flight.overdue_at = math.inf
        else:
            self._actions.append(Ping())
            link.pace.sent(now)
            flight.pinged, flight.overdue_at = True, now + ACK_SECONDS
        return flight.overdue_at

    def _send(self, link: _Connection, online: str, pace: batch.Item | None, now: float) -> _Flight:
        requests, parcels, settled = self._requests, [], 0
        if link.ack and self.state in ONLINE:
            # The pace goes alone, so that the longest reply never has to share a batch.
            parcels = [] if pace else requests.take(now)
            settled = requests.tickets.settle(link.ack.time)
        link.batches += 1
        name = f"{link.mark}{link.batches % 4096:03x}"
        items = [pace] if pace else [parcel.item for parcel in parcels]
        highest = max((parcel.roll for parcel in parcels), default=0)
        calls = requests.calls_allowed
        line = batch.line(name, items, highest, settled, online, self._daemon, calls)
        self._actions.append(Send(line))
        link.pace.sent(now)
        return _Flight(name, parcels, online, settled, pace, now, now + link.patience)

"""A request's way from the wire to the ledger, and its reply's way back. `machine` drives this.

`OpenRequests.accept` opens the way, and asks the ledger for a reply, which `reply_once` makes.
`worked` charges the asker for it, and puts that reply, or a command's questions, in the outbox.
`take` fills a batch from there, and `delivered` closes the tickets that the game has acknowledged.
"""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar, assert_never

from msgspec.structs import replace

from mushbridge.basics.recorded import Span
from mushbridge.config import Game
from mushbridge.delivery.events import (
    Action,
    Answer,
    Answered,
    Log,
    MarkShown,
    Unshown,
    WorkedOut,
    WorkOut,
)
from mushbridge.delivery.inquiries import Inquiries
from mushbridge.delivery.notices import Notices
from mushbridge.delivery.outbox import Outbox, Parcel
from mushbridge.delivery.pacing import BYTES_A_REQUEST, Throttle, Turns
from mushbridge.game import batch, wire
from mushbridge.game.dialect import Dialect
from mushbridge.ledger.records import Records
from mushbridge.protocol import version1
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.layouts import MORE_AFTER_A_CUT
from mushbridge.protocol.messages import (
    NOBODY,
    PAGE,
    STAFF,
    Call,
    ChargeQuery,
    CommandRequest,
    Find,
    HookCall,
    HookSaid,
    LookedUp,
    Message,
    Notice,
    OfflineRoll,
    Question,
    Questions,
    Reply,
    Request,
    Said,
    TypedRequest,
)

T = TypeVar("T")

STALE_SECONDS = 10
TOO_SLOW = "Your request took too long to reach the dice. Nothing was rolled; try again."
TOO_MANY = "Too many requests at once. Nothing was rolled for the extra ones; wait a moment."
TOO_COSTLY = (
    "You have used more than your share of the dice's {}. Nothing was rolled; wait a while."
)

# More than the object can hold notes for.
_MOST_OPEN = 6000
# With this many seconds left, a request's questions go at once, whoever asked.
_URGENT = 6
# So that a player who keeps making a hook fail cannot fill the log.
_LOG_AGAIN_SECONDS = 600
# The object keeps its notes no longer.
_UNSHOWN_SECONDS = 24 * 60 * 60
# A player with two batches of reports waiting is refused until those have gone.
_MOST_REPORT_BYTES = 16_000
# Clears a request's note, and shows nothing.
_SILENCE = Reply(NOBODY)
_OUT_OF_CALLS = "The game ran out of function calls"


class Tickets:
    """A ticket is open from when its request arrives until the game acknowledges its reply.

    All times are the game's.
    """

    def __init__(self) -> None:
        self._open: dict[str, int] = {}
        # Kept until they are settled, so that a line that comes twice is answered once.
        self._closed: dict[str, int] = {}
        # The latest settled time that the game may be acting on.
        self._promised = 0

    def __len__(self) -> int:
        return len(self._open)

    def open(self, ticket: str, time: int) -> bool:
        """False if this ticket has come before, or too many are open."""
        if ticket in self._open or ticket in self._closed or len(self._open) >= _MOST_OPEN:
            return False
        self._open[ticket] = time
        return True

    def close(self, ticket: str) -> None:
        if ticket in self._open:
            self._closed[ticket] = self._open.pop(ticket)

    def is_settled(self, time: int) -> bool:
        """Whether the player may already have been told that a request this old was lost."""
        return time < self._promised

    def settle(self, acknowledged_at: int) -> int:
        """The time to give the game. Any request from before an acknowledgement came before it."""
        settled = min(acknowledged_at, min(self._open.values(), default=acknowledged_at))
        if settled > self._promised:
            self._promised = settled
            self._closed = {t: time for t, time in self._closed.items() if time >= settled}
        return settled

    def confirm(self, settled: int, game_time: int) -> None:
        """The game now goes by this settled time. Only a clock set back takes a promise back."""
        if game_time < self._promised:
            self._promised = settled


class OpenRequests:
    """The requests that are under way in one game. What it needs done goes into `actions`."""

    dialect: Dialect

    def __init__(self, game: Game, counts: Counter[str], actions: list[Action]) -> None:
        self.game, self._counts, self._actions = game, counts, actions
        self.tickets, self.outbox, self.throttle = Tickets(), Outbox(), Throttle(game.limits)
        # The game's clock less the steady one, erring towards making a request look older.
        self.clock_offset = 0.0
        self.calls_allowed = 0
        # Until a game has said otherwise, it is taken to have the least able softcode.
        self.abilities = version1.ABILITIES
        self.notices = Notices(actions)
        self._inquiries = Inquiries()
        self._ledger_turns, self._slow_turns = Turns(_has_answers), Turns(_has_answers)
        # The questions that a hook now has.
        self._with_hooks: list[Parcel] = []
        self._log_again_at: dict[str, float] = {}

    def accept(self, request: Request, now: float) -> None:
        """Start on a request whose ticket is open."""
        self._counts["requests"] += 1
        player = request.player.id
        has_room = self.outbox.report_bytes(player) < _MOST_REPORT_BYTES
        if echo := wire.probe_reply(request, self.game.bot):
            self.answered(request, echo, now)
        elif self.tickets.is_settled(request.time):
            self.answered(request, request.turned_down(TOO_SLOW, "lost"), now)
        elif not isinstance(request, TypedRequest):
            # The game sends only a few of these at once, so they are slowed and never refused.
            self.throttle.admit(_share(request), now)
            self._ask_ledger(request, now)
        elif has_room and self.throttle.admit(player, now):
            self._ask_ledger(request, now)
        else:
            self._counts["throttled"] += 1
            tell = self.throttle.should_tell(player, now)
            refusal = Reply.to(request.player, TOO_MANY) if tell else _SILENCE
            # A queue of their own, so that refusals do not pile up behind long answers.
            parcel = self._parcel(request.ticket, request.time, f"refused {player}", refusal)
            parcel.unhurried = True
            self.outbox.put(parcel)

    def _ask_ledger(self, request: Request, now: float) -> None:
        self._queue(Answer(request, self._fresh_until(request.time)), self._ledger_turns, now)

    def _queue(self, job: Answer | WorkOut, turns: Turns[Answer | WorkOut], now: float) -> None:
        if _takes_turns(job.request):
            self._start(turns.join(_share(job.request), job), turns, now)
        else:
            self._actions.append(job)

    def _start(
        self, job: Answer | WorkOut | None, turns: Turns[Answer | WorkOut], now: float
    ) -> None:
        """A cost is known only afterwards, so a job is held to its asker's share as it starts."""
        while job and (what := self.throttle.overdrawn(_share(job.request), now)):
            self._counts["throttled"] += 1
            self.answered(job.request, job.request.turned_down(TOO_COSTLY.format(what)), now)
            job = turns.after(_share(job.request))
        if job:
            self._actions.append(job)

    def worked(self, done: Answered | WorkedOut, now: float, late: bool) -> None:
        """One of the two threads has finished a job."""
        request, content = done.request, done.content
        if _takes_turns(request):
            self.throttle.charge_work(_share(request), done.cost, now)
        if callable(content):
            self._queue(WorkOut(request, content), self._slow_turns, now)
        else:
            self.answered(request, content, now, late)
        if _takes_turns(request):
            turns = self._ledger_turns if isinstance(done, Answered) else self._slow_turns
            self._start(turns.after(_share(request)), turns, now)

    def _fresh_until(self, game_time: int) -> float:
        return game_time - self.clock_offset + STALE_SECONDS

    def answered(
        self, request: Request, content: Reply | Questions | None, now: float, late: bool = False
    ) -> None:
        if content is None:
            self.tickets.close(request.ticket)
            return
        share, for_stats = _share(request), False
        if isinstance(content, Reply):
            calls = request.hook_calls if isinstance(request, CommandRequest) else []
            if any(call.hook == Hook.BEFORE for call in calls):
                content = replace(content, charges="ok" if content.roll else "refund")
            self._counts["rolls"] += bool(content.roll)
            if isinstance(request, CommandRequest):
                self._log_failed_hooks(request, now)
            parcels = [self._parcel(request.ticket, request.time, share, content, late)]
        else:
            assert isinstance(request, CommandRequest)
            questions = self._inquiries.open(request, content)
            parcels = [self._question(request, *each) for each in questions.items()]
            for_stats = any(isinstance(q, HookCall) and q.hook == Hook.STAT for q in content)
        # Each trip for stats that the game works out takes a batch, as a whole request does.
        size = max(parcel.item.size for parcel in parcels) + (BYTES_A_REQUEST if for_stats else 0)
        self.throttle.charge(share, size, now)
        # A request of many trips would go stale if each of them waited.
        is_overdue = isinstance(content, tuple) and now > self._fresh_until(request.time) - _URGENT
        for parcel in parcels:
            parcel.unhurried = self.throttle.is_heavy(share, now) and not is_overdue
            self.outbox.put(parcel)

    def _log_failed_hooks(self, request: CommandRequest, now: float) -> None:
        for asked, answer in request.answers:
            hook = asked.attribute if isinstance(asked, HookCall) else Hook.SHEET
            # A PAGE fails on a player's own lock, which is no fault of the game's.
            failed = isinstance(answer, HookSaid) and answer.fault and hook != PAGE
            if failed and now >= self._log_again_at.get(hook, now):
                self._log_again_at[hook] = now + _LOG_AGAIN_SECONDS
                self._actions.append(Log(f"the game's {hook} hook failed on a roll.", fault=True))

    def hear(self, line: LookedUp | Said, now: float) -> None:
        """The game has answered a question."""
        if request := self._inquiries.hear(line):
            self._ask_ledger(request, now)

    def restore(self, unshown: list[Unshown], game_time: int) -> None:
        """Take on the replies that an earlier run recorded and did not see shown."""
        for ticket, time, reply in unshown:
            if game_time - time > _UNSHOWN_SECONDS:
                self._actions.append(MarkShown([ticket]))
            elif self.tickets.open(ticket, time):
                self.outbox.put(self._parcel(ticket, time, "", reply, late=True))

    def post_notices(self) -> None:
        """Put new notices in the outbox. They share one queue, and so keep their order."""
        for notice in self.notices.take():
            item = batch.notice(notice, self.game.prefix, self.dialect)
            self.outbox.put(Parcel("", 0, "the notices", notice, item))

    def mark_late(self) -> None:
        """The connection has ended, so all that is waiting will be late."""
        for parcel in (parcels := self.outbox.take(lambda parcel: True)):
            self._make_late(parcel)
        self.outbox.put_back(parcels)

    def _make_late(self, parcel: Parcel) -> None:
        if not parcel.late and isinstance(parcel.content, Reply):
            parcel.late, parcel.item = True, self._shown(parcel.ticket, parcel.content, late=True)

    def take(self, now: float) -> list[Parcel]:
        """The parcels of the next batch."""
        load = batch.Load(self.dialect, self.calls_allowed)

        def board(parcel: Parcel) -> bool:
            if now > self._fresh_until(parcel.time):
                self._make_late(parcel)
            return load.add(parcel.item)

        parcels = self.outbox.take(board)
        for parcel in parcels:
            # A stale question can lead to no roll, and may be why its batch is never finished.
            if isinstance(parcel.content, Question) and now > self._fresh_until(parcel.time):
                parcel.item = batch.Item("", 0)
        return parcels

    def delivered(self, parcels: list[Parcel], done: int, now: float) -> None:
        """The game got through the first `done` of a batch's parcels."""
        self._finish(parcels[:done])
        if parcels and not done:
            self._too_costly(parcels[0], now)
        self.outbox.put_back(parcels[max(done, 1) :])
        if 0 < done < len(parcels):
            # Something that heard one item used up the function calls.
            more = 0 if self.abilities.outdated else MORE_AFTER_A_CUT
            heard = parcels[max(done - 1 - more, 0)].queue
            if self.outbox.set_back(heard):
                self.throttle.charge_calls(heard, now)
        self._give_up_on_hooks(now)

    def _give_up_on_hooks(self, now: float) -> None:
        """A hook that runs out of calls answers after the acknowledgement, so each gets time."""
        waiting, self._with_hooks = self._with_hooks, []
        for parcel in filter(self._inquiries.awaits, waiting):
            if now > self._fresh_until(parcel.time):
                asked = self._inquiries.give_up(parcel.ticket)
                self.answered(asked, asked.turned_down(TOO_SLOW, "lost"), now)
            else:
                self._with_hooks.append(parcel)

    def _finish(self, parcels: list[Parcel]) -> None:
        shown = []
        for parcel in parcels:
            if isinstance(parcel.content, Reply):
                self.tickets.close(parcel.ticket)
                shown.append(parcel.ticket)
            elif isinstance(parcel.content, Notice):
                self.notices.close(parcel.content.name)
            elif parcel.item.queued or isinstance(parcel.content, HookCall):
                self._with_hooks.append(parcel)
            elif self._inquiries.awaits(parcel):
                # The game's answer comes before its acknowledgement, so this one was lost.
                self._inquiries.give_up(parcel.ticket)
                self.tickets.close(parcel.ticket)
        if shown:
            self._actions.append(MarkShown(shown))

    def _too_costly(self, parcel: Parcel, now: float) -> None:
        """The game ran out of function calls on this alone, so sending it again is no use."""
        content = parcel.content
        if isinstance(content, Question):
            if self._inquiries.awaits(parcel):
                asked = self._inquiries.give_up(parcel.ticket)
                said = f"{_OUT_OF_CALLS} while looking that up. Nothing was rolled; tell staff."
                self.answered(asked, asked.turned_down(said), now)
        elif parcel.stand_in or isinstance(content, batch.Piece | Notice):
            self._finish([parcel])
        else:
            told = (content.aside or content.message).people
            recorded = f" It is recorded as roll {content.roll}." if content.roll else ""
            text = (Span(f"{_OUT_OF_CALLS} while showing an answer.{recorded} Tell staff."),)
            reply = Reply(
                Message(text, tuple(p for p in told if p != STAFF)[:2]),
                roll=content.roll,
                answer=content.answer,
                charges=content.charges,
            )
            stand_in = self._parcel(parcel.ticket, parcel.time, parcel.queue, reply)
            stand_in.stand_in = True
            self.outbox.put(stand_in)

    def _parcel(
        self, ticket: str, time: int, queue: str, reply: Reply, late: bool = False
    ) -> Parcel:
        return Parcel(ticket, time, queue, reply, self._shown(ticket, reply, late), late=late)

    def _question(self, request: Request, question: str, asked: Question) -> Parcel:
        ticket = request.ticket
        if isinstance(asked, Find):
            puts_off = self.abilities.puts_off_sheets
            item = batch.find(ticket, question, asked, self.dialect, puts_off)
        else:
            item = batch.hook_call(ticket, question, asked, self.dialect)
        return Parcel(ticket, request.time, _share(request), asked, item, question)

    def _shown(self, ticket: str, content: Reply, late: bool) -> batch.Item:
        text, more = content.message.text, content.more
        if late and text:
            message = replace(content.message, text=(Span("(late) "), *text))
            content = replace(content, message=message)
            if more.facts:
                content = replace(content, more=replace(more, label=f"(late) {more.label}".strip()))
        if batch.calls_to_show(content) > self.calls_allowed:
            # Colour is most of the cost.
            closing = content.closing and _uncoloured(content.closing)
            content = replace(content, message=_uncoloured(content.message), closing=closing)
        return batch.show(ticket, content, self.game.prefix, self.dialect)


def reply_once(
    records: Records, job: Answer, now: float, respond: Callable[[], T]
) -> T | Reply | None:
    """Respond to a request unless it is stale, or None if it was drawn already.

    This runs in a transaction that the caller commits. A reply that changed the ledger is kept
    with that change until the game has shown it.
    """
    request = job.request
    if isinstance(request, OfflineRoll):
        # It is never stale, and the game sends it again under a new ticket until it hears "ok".
        if records.has_drawn(request.nonce):
            return Reply(NOBODY, answer=("ok",))
    elif isinstance(request, CommandRequest) and records.has_drawn(request.nonce):
        return None
    elif now > job.fresh_until:
        return request.turned_down(TOO_SLOW, "lost")
    changes = records.database.total_changes
    content = respond()
    if isinstance(content, Reply) and records.database.total_changes > changes:
        records.keep_unshown(request.ticket, request.time, content)
    return content


def _share(request: Request) -> str:
    """Whose share of the dice a request uses. Code that rolls for a player leaves theirs alone."""
    match request:
        case TypedRequest():
            return request.player.id
        case Call():
            return f"{request.caller.id} for {request.player.id}"
        case OfflineRoll() | ChargeQuery():
            return "the game"
        case _:
            assert_never(request)


def _takes_turns(request: Request) -> bool:
    """Whether a request is held to a share of time and disk. Staff and the game's code are not."""
    return isinstance(request, TypedRequest) and not request.staff


def _has_answers(job: Answer | WorkOut) -> bool:
    """Such a roll may have been paid for, and the game can keep only so many charges open."""
    return isinstance(job.request, CommandRequest) and bool(job.request.answers)


def _uncoloured(message: Message) -> Message:
    return replace(message, text=tuple(Span(span.text) for span in message.text))

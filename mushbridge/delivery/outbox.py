"""What one game is still owed, and what goes in the next batch.

The link is shared by bytes. Each parcel is given a *turn*: where the link has got to, plus all that
its asker has waiting before it, plus its own size. The earliest turns go first, so one small reply
passes any number of other players' big ones. Rolls have a lane of their own, ahead of reports.

A listener can use up the game's function calls, and so end a batch at any item that it hears. The
asker of that item then goes last in each batch, until they have nothing waiting.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from mushbridge.game.batch import Item, Piece
from mushbridge.protocol.messages import Find, HookCall, Notice, Question, Reply

# A report goes first once this many batches in a row have had room only for rolls.
_MOST_PASSED_OVER = 3
# A stock batch holds 8,000 bytes or 25,000 function calls.
_CALLS_A_BYTE = 3
# A question for a hook or a sheet is short, but leads to a reply of about this size.
_HOOK_CALL_BYTES = 500


@dataclass(eq=False)
class Parcel:
    """One item on its way to the game. `time` is when its request was made, by the game's clock.

    `queue` is whose turn it waits for, and `question` is the id of a question. A notice, or a piece
    of the table, has no ticket.
    """

    ticket: str
    time: int
    queue: str
    content: Reply | Question | Piece | Notice
    item: Item
    question: str = ""
    late: bool = False
    # Its asker is using more than their share, so it does not call for a batch at once.
    unhurried: bool = False
    # It stands in for a reply that the game ran out of function calls to show.
    stand_in: bool = False
    turn: float = 0
    arrival: int = field(default_factory=count().__next__)

    @property
    def roll(self) -> int:
        """The number of the roll that it shows, or 0."""
        return self.content.roll if isinstance(self.content, Reply) else 0


class _Lane:
    def __init__(self) -> None:
        self.waiting: list[tuple[float, int, Parcel]] = []
        self.bytes: Counter[str] = Counter()
        self._reached = 0.0
        self._last_turns: dict[str, float] = {}

    def give_turn(self, parcel: Parcel) -> None:
        weight = max(parcel.item.size, parcel.item.calls / _CALLS_A_BYTE)
        content = parcel.content
        if isinstance(content, HookCall) or (isinstance(content, Find) and content.sheet):
            weight = max(weight, _HOOK_CALL_BYTES)
        last = max(self._reached, self._last_turns.get(parcel.queue, 0)) + weight
        self._last_turns[parcel.queue] = last
        # A roll that is paid for has had its wait. Were it to queue behind its asker's other
        # questions, a crowd would open more charges than the game can keep.
        is_paid = isinstance(content, Reply) and content.charges
        parcel.turn = self._reached + weight if is_paid else last

    def push(self, parcel: Parcel) -> None:
        heappush(self.waiting, (parcel.turn, parcel.arrival, parcel))
        self.bytes[parcel.queue] += parcel.item.size

    def push_again(self, parcel: Parcel) -> None:
        """The link did not get as far as this parcel after all."""
        self._reached = min(self._reached, parcel.turn)
        self._last_turns[parcel.queue] = max(self._last_turns.get(parcel.queue, 0), parcel.turn)
        self.push(parcel)

    def take(self, board: Callable[[Parcel], bool], most: int = -1) -> list[Parcel]:
        taken: list[Parcel] = []
        while self.waiting and len(taken) != most:
            size = self.waiting[0][2].item.size
            if not board(self.waiting[0][2]):
                break
            self._reached, _, parcel = heappop(self.waiting)
            self.bytes[parcel.queue] -= size
            taken.append(parcel)
        if not self.waiting:
            self.bytes.clear()
            self._last_turns.clear()
        return taken


class Outbox:
    """`hurried` counts the waiting parcels that call for a batch as soon as the quota allows."""

    def __init__(self) -> None:
        self._rolls, self._reports = _Lane(), _Lane()
        self._passed_over = 0
        # How many batches have ended at each queue's parcels, since it was last empty.
        self._ended: Counter[str] = Counter()
        self.hurried = 0

    def __len__(self) -> int:
        return len(self._rolls.waiting) + len(self._reports.waiting)

    def report_bytes(self, queue: str) -> int:
        return self._reports.bytes[queue]

    def put(self, parcel: Parcel) -> None:
        if not (self._rolls.bytes[parcel.queue] or self._reports.bytes[parcel.queue]):
            del self._ended[parcel.queue]
        self._lane(parcel).give_turn(parcel)
        self._lane(parcel).push(parcel)
        self.hurried += not parcel.unhurried

    def put_back(self, parcels: list[Parcel]) -> None:
        """Return parcels that were taken and not delivered. They keep their turns."""
        for parcel in parcels:
            self._lane(parcel).push_again(parcel)
            self.hurried += not parcel.unhurried

    def set_back(self, queue: str) -> bool:
        """A batch ended early at a parcel from this queue. True if more of its parcels wait."""
        waiting = (parcel for *_, parcel in (*self._rolls.waiting, *self._reports.waiting))
        theirs = [parcel for parcel in waiting if parcel.queue == queue]
        for parcel in theirs:
            self.hurried -= not parcel.unhurried
            parcel.unhurried = True
        if theirs:
            self._ended[queue] += 1
        return bool(theirs)

    def take(self, board: Callable[[Parcel], bool]) -> list[Parcel]:
        """Those that `board` accepts, in the order that they were put in unless set back."""
        is_overdue = self._passed_over >= _MOST_PASSED_OVER
        overdue = self._reports.take(board, most=1) if is_overdue else []
        rolls = self._rolls.take(board)
        reports = overdue + self._reports.take(board)
        self._passed_over = 0 if reports or not self._reports.waiting else self._passed_over + 1
        taken = sorted(rolls + reports, key=lambda each: (self._ended[each.queue], each.arrival))
        self.hurried -= sum(not parcel.unhurried for parcel in taken)
        return taken

    def _lane(self, parcel: Parcel) -> _Lane:
        # A question is usually a step towards a roll.
        return self._rolls if parcel.roll or isinstance(parcel.content, Question) else self._reports

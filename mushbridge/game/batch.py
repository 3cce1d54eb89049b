"""What the bot types to the bridge object: a batch of items, within the game's limits."""

import math
import re
from dataclasses import dataclass
from hashlib import sha1

from mushbridge.basics.recorded import Span, Text
from mushbridge.dice.system import COLOURS
from mushbridge.game.dialect import Dialect
from mushbridge.game.wire import CODES, NO_DAEMON
from mushbridge.protocol import layouts
from mushbridge.protocol.layouts import NO_TICKET, Layout
from mushbridge.protocol.messages import NOBODY, STAFF, Ack, Find, HookCall, Message, Notice, Reply

COMMAND = "mushbridge-reply"

_HEADER_BYTES = 80
_PUT_OFF_CALLS = 40
_LEAST_FOR_HOOKS = 200
# A job system queues several commands for each comment, and a game halts whatever queues too many.
_MOST_JOBS = 4
_CODES = str.maketrans(CODES)
_SQUEEZED_SPACE = re.compile(r"^ | $|(?<= ) ")
_CONTROLS = re.compile(r"[\0-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_COLOURS = {name: f"h{name[0]}" for name in COLOURS if name != "none"}
_CUT_SHORT = Span(" [cut short: too long for this game]")
# More than any game allows, for a batch whose items need no guard.
_ANY_CALLS = 999_999


@dataclass(frozen=True)
class Item:
    """One item of a batch. `calls` is a generous count of the softcode functions that it calls.

    tests/live/test_costs.py holds these counts to a real server. A `queued` item involves a hook,
    so the object puts it off to a command of its own. What a room's listeners cost is not counted,
    and can end a batch early.
    """

    text: str
    calls: int
    queued: bool = False
    to_job: bool = False

    @property
    def size(self) -> int:
        return len(self.text.encode()) + 1


@dataclass(frozen=True)
class Piece:
    """Part of a new copy of the table, as in `layouts.COPY`. `calls` is as for an item."""

    name: str
    calls: int
    rows: str = ""
    words: str = ""


def record(layout: Layout, **fields: object) -> str:
    """These fields in their places. Any that is not given is empty, or at the end is left off."""
    values = [""] * len(layout.fields)
    if layout.kind:
        fields["kind"] = layout.kind
    for name, value in fields.items():
        values[layout.fields.index(name)] = str(value)
    return layout.separator.join(values).rstrip(layout.separator)


HEALTH = Item(record(layouts.ASK_REPORT, ticket=NO_TICKET), 2300)


def line(
    name: str,
    items: list[Item],
    highest: int = 0,
    settled: int = 0,
    online: str = "same",
    daemon: str = NO_DAEMON,
    calls: int = _ANY_CALLS,
) -> str:
    """A whole batch. With the defaults, it changes nothing by itself.

    `online` is "yes", "no" or "same". `calls` is how many functions its items may call in all.
    """
    # The object starts an item only if the costliest would still fit.
    spare = max(calls - max((item.calls for item in items), default=0), 0) + 50
    spare = min(spare, _ANY_CALLS)
    header = record(
        layouts.BATCH,
        name=name,
        highest=highest,
        settled=settled,
        online=online,
        daemon=daemon,
        spare=spare,
    )
    return f"{COMMAND} {header}|{'|'.join(item.text for item in items)}"


def calls_allowed(ack: Ack) -> int:
    """How many functions a batch's items may call in this game.

    The batch itself may look over everyone connected twice: for staff, and for who is where.
    """
    return ack.function_limit - 150 - 6 * ack.connected


class Load:
    """The items of one batch. Past any of its limits, the game would cut it with no error."""

    def __init__(self, dialect: Dialect, calls: int) -> None:
        self.items: list[Item] = []
        self._bytes, self._calls = dialect.line_bytes - _HEADER_BYTES, calls
        self._places, self._queue = dialect.batch_items, dialect.batch_hooks
        self._jobs = _MOST_JOBS

    def add(self, item: Item) -> bool:
        """False if it must wait for the next batch. The first always goes."""
        size = item.size
        full = size > self._bytes or item.calls > self._calls or len(self.items) == self._places
        if self.items and (full or item.queued > self._queue or item.to_job > self._jobs):
            return False
        self._jobs -= item.to_job
        self._queue -= item.queued
        self._bytes -= size
        self._calls -= item.calls
        self.items.append(item)
        return True


def pace(burst: int, per_second: float) -> Item:
    """Tells the object how fast one player may ask. Its clock shows only whole seconds."""
    cost = math.floor(1000 / per_second) / 1000
    ahead = cost * (max(burst, per_second) - 0.5)
    return Item(record(layouts.PACE, ticket=NO_TICKET, seconds=f"{cost:.3f} {ahead:.3f}"), 30)


def copy(piece: Piece, dialect: Dialect) -> Item:
    text = record(
        layouts.COPY, ticket=NO_TICKET, piece=piece.name, rows=piece.rows, words=piece.words
    )
    return Item(dialect.escape(text), piece.calls)


def colour(name: str) -> str:
    """A category's colour, as ansi() takes it."""
    return _COLOURS.get(name, "n")


def as_word(text: str) -> str:
    """Text with no space or separator in it, which the object's PLAIN turns back."""
    return _encode(text).replace(" ", "~s")


def find(
    ticket: str, question: str, wanted: Find, dialect: Dialect, puts_off_sheets: bool = True
) -> Item:
    """A look-up whose id is `question`: a number, no less than how many names it has.

    The object does not always send the id back, but it always sends a player or a dash for each
    name. So dashes are added as names until there are as many as the id.
    """
    if not wanted.names:
        return Item(record(layouts.FIND_HERE, ticket=ticket), 2000)
    names = [_encode(name) for name in wanted.names]
    names += ["-"] * (int(question) - len(names))
    sheet = question if wanted.sheet else 0
    text = dialect.escape(record(layouts.FIND, ticket=ticket, sheet=sheet, names="^".join(names)))
    if wanted.sheet and puts_off_sheets:
        return Item(text, _PUT_OFF_CALLS + 10, queued=True)
    return Item(text, 100 + 60 * len(names) + (6000 if wanted.sheet else 0))


def sheet(name: str, secret: str, dialect: Dialect) -> Item:
    """Asks for any player's sheet, for doctor."""
    proof = sha1(f"sheet {secret}".encode()).hexdigest()
    text = record(layouts.ASK_SHEET, ticket=NO_TICKET, proof=proof, name=_encode(name))
    return Item(dialect.escape(text), 6200)


def trial(ticket: str) -> Item:
    return Item(record(layouts.TRIAL, ticket=ticket), 300)


def hook_call(ticket: str, question: str, call: HookCall, dialect: Dialect) -> Item:
    text = record(
        layouts.ASK_HOOK,
        ticket=ticket,
        question=question,
        hook=call.hook,
        player=call.player,
        arguments="`".join(map(_encode, call.arguments)),
    )
    return Item(dialect.escape(text), _PUT_OFF_CALLS, queued=True)


def notice(notice: Notice, prefix: str, dialect: Dialect) -> Item:
    """A notice as one item, shortened from its end if a whole command could not hold it."""
    message, keep = Message((Span(notice.text),), notice.people), len(notice.text)
    while True:
        people, text = _message(message, prefix, keep)
        fields = {"ticket": NO_TICKET, "name": notice.name, "people": people, "text": text}
        item = Item(dialect.escape(record(layouts.NOTICE, **fields)), calls_to_show(Reply(message)))
        if item.size + _HEADER_BYTES <= dialect.line_bytes or keep == 0:
            return item
        keep = keep * 9 // 10


def show(ticket: str, reply: Reply, prefix: str, dialect: Dialect) -> Item:
    """The reply as one item, shortened from its end if a whole command could not hold it.

    The hooks' copies of a line are shortened before what people read, unless one delivers it.
    """
    keep = for_hooks = None
    while True:
        text = dialect.escape(_reply(ticket, reply, prefix, keep, for_hooks))
        if len(text.encode()) + _HEADER_BYTES <= dialect.line_bytes or keep == 0:
            # A reply with no hook but AFTER is counted in full, so that any softcode can show it.
            put_off = reply.more.to or reply.more.facts or reply.charges
            calls = _PUT_OFF_CALLS if put_off else calls_to_show(reply)
            to_job = bool(reply.more.to and reply.more.to[0] == "JOB")
            return Item(text, calls, bool(reply.hook or reply.charges), to_job)
        delivers = reply.more.to or reply.answer
        if reply.hook and not delivers and (for_hooks or len(text)) > _LEAST_FOR_HOOKS:
            for_hooks = (for_hooks or len(text)) * 9 // 10
        else:
            keep = (len(text) if keep is None else keep) * 9 // 10
            for_hooks = min(keep, for_hooks or keep)


def _reply(ticket: str, reply: Reply, prefix: str, keep: int | None, for_hooks: int | None) -> str:
    """`keep` and `for_hooks` are the most characters in a message, and in a field for a hook."""

    def cut(field: str) -> str:
        is_long = for_hooks is not None and len(field) > for_hooks
        return _encode(f"{field[:for_hooks]}..." if is_long else field)

    fields = dict(zip(layouts.ROLL_FIELDS.fields, map(cut, reply.hook), strict=False))
    fields["people"], fields["text"] = _message(reply.message, prefix, keep)
    fields["others"], fields["aside"] = _message(reply.aside or NOBODY, prefix, keep)
    fields["closers"], fields["closing"] = _message(reply.closing or NOBODY, prefix, keep)
    fields["to"], fields["detail"] = map(_encode, reply.more.to or ("", ""))
    fields["label"] = _encode(reply.more.label)
    fields["facts"] = layouts.FACTS.separator.join(map(cut, reply.more.facts))
    fields["answer"] = layouts.ANSWER.separator.join(map(cut, reply.answer))
    fields["plain"] = "1" if reply.plain else ""
    room = reply.message.room
    return record(layouts.SHOW, ticket=ticket, room=room, charges=reply.charges, **fields)


def calls_to_show(reply: Reply) -> int:
    """How many functions the object calls for a reply, not counting the hooks' own."""
    calls = (70 if reply.answer else 0) + (150 if reply.charges else 0)
    for message in filter(None, (reply.message, reply.aside, reply.closing)):
        colours = sum(span.colour in _COLOURS for span in message.text)
        calls += 150 + 40 * colours + 25 * len(message.people)
        calls += 900 if STAFF in message.people else 0
    return calls


def _message(message: Message, prefix: str, keep: int | None) -> tuple[str, str]:
    """Who is told, and what."""
    if not message.text:
        return "", ""
    text = message.text if keep is None else _shortened(message.text, keep)
    painted = "".join(map(_paint, (Span(f"{prefix} " if prefix else ""), *text)))
    return " ".join(message.people), _SQUEEZED_SPACE.sub("~s", painted)


def _paint(span: Span) -> str:
    text = _CONTROLS.sub(" ", span.text).translate(_CODES)
    return f"`{_COLOURS[span.colour]}`{text}`" if span.colour in _COLOURS and text else text


def _encode(text: str) -> str:
    return _SQUEEZED_SPACE.sub("~s", _paint(Span(text)))


def _shortened(text: Text, keep: int) -> Text:
    spans = []
    for span in text:
        spans.append(Span(span.text[:keep], span.colour))
        keep -= len(span.text)
        if keep < 0:
            return (*spans, _CUT_SHORT)
    return text

"""What the bot types to the bridge object: a batch of items, within the game's limits."""

import math
import re
from dataclasses import dataclass
from hashlib import sha1

from mushbridge.basics.recorded import Span, Text
from mushbridge.dice.system import COLOURS
from mushbridge.game.dialect import Dialect
from mushbridge.game.wire import CODES, NO_DAEMON, Ack
from mushbridge.protocol.messages import NOBODY, STAFF, Find, HookCall, Message, Reply

COMMAND = "mushbridge-reply"

_HEADER_BYTES = 80
_HOOK_FIELDS = 7
_PUT_OFF_CALLS = 40
_LEAST_FOR_HOOKS = 200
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
    so the object puts it off to a command of its own.
    """

    text: str
    calls: int
    queued: bool = False

    @property
    def size(self) -> int:
        return len(self.text.encode()) + 1


@dataclass(frozen=True)
class Piece:
    """Part of a new copy of the table. `calls` is as for an item."""

    fields: tuple[str, ...]
    calls: int


HEALTH = Item("r^0.0", 1500)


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
    header = f"{name}^{highest}^{settled}^{online}^{daemon}^{min(spare, _ANY_CALLS)}"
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

    def add(self, item: Item) -> bool:
        """False if it must wait for the next batch. The first always goes."""
        size = item.size
        full = size > self._bytes or item.calls > self._calls or len(self.items) == self._places
        if self.items and (full or item.queued > self._queue):
            return False
        self._queue -= item.queued
        self._bytes -= size
        self._calls -= item.calls
        self.items.append(item)
        return True


def pace(burst: int, per_second: float) -> Item:
    """Tells the object how fast one player may ask. Its clock shows only whole seconds."""
    cost = math.floor(1000 / per_second) / 1000
    return Item(f"p^0.0^{cost:.3f} {cost * (max(burst, per_second) - 0.5):.3f}", 30)


def copy(piece: Piece, dialect: Dialect) -> Item:
    return Item(dialect.escape("^".join(("t", "0.0", *piece.fields))), piece.calls)


def colour(name: str) -> str:
    """A category's colour, as ansi() takes it."""
    return _COLOURS.get(name, "n")


def as_word(text: str) -> str:
    """Text with no space or separator in it, which the object's PLAIN turns back."""
    return _encode(text).replace(" ", "~s")


def find(ticket: str, wanted: Find, dialect: Dialect, puts_off_sheets: bool = True) -> Item:
    if not wanted.names:
        return Item(f"h^{ticket}", 2000)
    names = "^".join(_encode(name) for name in wanted.names)
    text = dialect.escape(f"f^{ticket}^{wanted.mark}^{names}")
    if wanted.sheet and puts_off_sheets:
        return Item(text, _PUT_OFF_CALLS + 10, queued=True)
    return Item(text, 100 + 60 * len(wanted.names) + 6000 * wanted.sheet)


def sheet(name: str, secret: str, dialect: Dialect) -> Item:
    """Asks for any player's sheet, for doctor."""
    proof = sha1(f"sheet {secret}".encode()).hexdigest()
    return Item(dialect.escape(f"c^0.0^{proof}^{_encode(name)}"), 6200)


def hook_call(ticket: str, call: HookCall, dialect: Dialect) -> Item:
    arguments = "`".join(map(_encode, call.arguments))
    text = dialect.escape(f"q^{ticket}^{call.mark}^{call.hook}^{call.player}^{arguments}")
    return Item(text, _PUT_OFF_CALLS, queued=True)


def show(ticket: str, reply: Reply, prefix: str, dialect: Dialect) -> Item:
    """The reply as one item, shortened from its end if a whole command could not hold it.

    The hooks' copies of a line are shortened before what people read, unless one delivers it.
    """
    keep = for_hooks = None
    while True:
        text = dialect.escape(f"s^{ticket}^{_fields(reply, prefix, keep, for_hooks)}".rstrip("^"))
        if len(text.encode()) + _HEADER_BYTES <= dialect.line_bytes or keep == 0:
            # Version 1 knows only AFTER, and shows even that reply within the batch.
            put_off = reply.more.to or reply.more.facts or reply.charges
            calls = _PUT_OFF_CALLS if put_off else calls_to_show(reply)
            return Item(text, calls, bool(reply.hook or reply.charges))
        delivers = reply.more.to or reply.answer
        if reply.hook and not delivers and (for_hooks or len(text)) > _LEAST_FOR_HOOKS:
            for_hooks = (for_hooks or len(text)) * 9 // 10
        else:
            keep = (len(text) if keep is None else keep) * 9 // 10
            for_hooks = min(keep, for_hooks or keep)


def _fields(reply: Reply, prefix: str, keep: int | None, for_hooks: int | None) -> str:
    def cut(field: str) -> str:
        is_long = for_hooks is not None and len(field) > for_hooks
        return _encode(f"{field[:for_hooks]}..." if is_long else field)

    more = reply.more
    fields = [reply.message.room, *_message(reply.message, prefix, keep)]
    fields += _message(reply.aside or NOBODY, prefix, keep)
    fields += map(cut, reply.hook or [""] * _HOOK_FIELDS)
    fields += ["`".join(map(cut, reply.answer))]
    fields += [reply.charges, *map(_encode, (*(more.to or ("", "")), more.label))]
    fields += ["`".join(map(cut, more.facts))]
    fields += _message(reply.closing or NOBODY, prefix, keep)
    return "^".join(fields)


def calls_to_show(reply: Reply) -> int:
    """How many functions the object calls for a reply, not counting the hooks' own."""
    messages = filter(None, (reply.message, reply.aside, reply.closing))
    return sum(map(_calls, messages)) + 70 * bool(reply.answer) + 150 * bool(reply.charges)


def _calls(message: Message) -> int:
    colours = sum(span.colour in _COLOURS for span in message.text)
    return 150 + 40 * colours + 25 * len(message.people) + 900 * (STAFF in message.people)


def _message(message: Message, prefix: str, keep: int | None) -> list[str]:
    if not message.text:
        return ["", ""]
    text = message.text if keep is None else _shortened(message.text, keep)
    painted = "".join(map(_paint, (Span(f"{prefix} " if prefix else ""), *text)))
    return [" ".join(message.people), _SQUEEZED_SPACE.sub("~s", painted)]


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

"""The lines between the bridge object and the daemon. conf/softcode/bridge.mush is the other end.

Only a line's header is signed. Its text is framed by the signature instead, because servers
re-encode text on the way out, and a signature over it would lose rolls to a stray accent.
"""

import hmac
import re
from dataclasses import dataclass
from hashlib import sha1

from mushbridge.dice.categories import COLOURS
from mushbridge.game.dialect import Dialect
from mushbridge.messages import STAFF, Find, Message, Player, Reply, Request, SheetText, Span, Text

VERSION = 1
REPLY_COMMAND = "mushbridge-reply"
REPORT_ITEM = "r^0.0"
NO_DAEMON = "0"
PROBE = "/probe"
SILENT_OBJECT = (
    "The bridge object does not answer. It may be set HALT, or missing from the master room. "
    "Run: mushbridge doctor"
)
RIVAL_HEEDED = (
    "The game heeds another daemon, on another ledger or under another name. If that one has died, "
    "this one takes over within 30 seconds."
)
RIVAL_RUNNING = (
    "Another daemon is serving this game, so this one has left it. If this is the right one, stop "
    "the other, then reload."
)

_HEADER_BYTES = 80
# The smallest that a server ships with, for a game that will not say.
_LOW_FUNCTION_LIMIT = 2500
_OPENING = re.compile(r"mushbridge (\d{1,4}) ([0-9A-Fa-f]{40}) ")
_FRAME_LENGTH = 12
_TOO_BIG = "!TOO BIG"
_CODES = str.maketrans({"~": "~t", "|": "~p", "^": "~c", "`": "~g", "\n": "~n"})
_SQUEEZED_SPACE = re.compile(r"^ | $|(?<= ) ")
_CONTROLS = re.compile(r"[\0-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_COLOURS = {name: f"h{name[0]}" for name in COLOURS if name != "none"}
_CUT_SHORT = Span(" [cut short: too long for this game]")


@dataclass(frozen=True)
class Ack:
    """The object has dealt with a batch. `highest` is the highest roll number it has seen.

    `daemon` is the one that it heeds, and `calls` is how many functions a batch's items may call.
    """

    batch: str
    time: int
    highest: int
    daemon: str
    calls: int


@dataclass(frozen=True)
class People:
    ticket: str
    players: tuple[Player | None, ...]
    sheet: SheetText


@dataclass(frozen=True)
class Report:
    code: str
    can_reach: bool
    can_queue: bool
    notes: int


@dataclass(frozen=True)
class Unreadable:
    """A line that claims to be the object's but cannot be trusted. Any player can send one."""

    version: int
    header: str


Line = Request | Ack | People | Report | Unreadable


def read(line: str, secret: str, dialect: Dialect) -> Line | None:
    if not (opening := _OPENING.match(line)):
        return None
    version, signature = int(opening[1]), opening[2]
    header, *pieces = line[opening.end() :].split(signature[:_FRAME_LENGTH])
    expected = sha1(f"{secret}{header}{secret}".encode(errors="replace")).hexdigest()
    if version != VERSION or not hmac.compare_digest(expected, signature.lower()):
        return Unreadable(version, header)
    # A piece counts only if its closing frame arrived.
    whole = [dialect.unescape(piece) for piece in pieces[:-1]]
    names, text, modifiers, stats = [*whole, None, None, None, None][:4]
    cut = stats is None or _TOO_BIG in stats
    sheet = SheetText(cut=True) if cut else SheetText(stats or "", modifiers or "")
    try:
        return _event(header.split(), names or "", text, sheet) or Unreadable(version, header)
    except ValueError:
        return Unreadable(version, header)


def _event(header: list[str], names: str, text: str | None, sheet: SheetText) -> Line | None:
    match header:
        case ["roll", ticket, nonce, time, who, room, staff, hooked, daemon]:
            return Request(
                ticket, f"{ticket}.{nonce}", int(time), Player(who, names), room, text,
                staff == "1", sheet, hooked == "1", daemon,
            )  # fmt: skip
        case ["ack", batch, time, highest, daemon, connected, limit]:
            calls = int(limit) if limit.isdecimal() else _LOW_FUNCTION_LIMIT
            # A batch may look over everyone connected twice: for staff, and for who is where.
            return Ack(batch, int(time), int(highest), daemon, calls - 100 - 6 * int(connected))
        case ["people", ticket, *ids]:
            pairs = zip(ids, names.split("|"), strict=True)
            return People(
                ticket, tuple(None if i == "-" else Player(i, n) for i, n in pairs), sheet
            )
        case ["report", code, reach, queue, notes]:
            return Report(code.lower(), reach == "1", queue == "1", int(notes))
    return None


def mismatch(line: Unreadable) -> str:
    """Why a line that is known to be the object's could not be read."""
    if line.version > VERSION:
        return (
            f"The game's softcode speaks version {line.version}, but this mushbridge reads up to "
            f"version {VERSION}. Upgrade mushbridge; nothing was changed."
        )
    return (
        "The bridge object's secret is not the one that was read from the config. If the config "
        "has changed since, reload; otherwise run install again."
    )


def is_probe(request: Request, bot: str) -> bool:
    """Doctor's round trip, which only the bot can type."""
    return request.player.name.lower() == bot.lower() and (request.text or "").startswith(PROBE)


def echo(probe: Request) -> Reply:
    return Reply.to(probe.player, probe.text or "")


def batch(
    name: str,
    items: list[str],
    highest: int = 0,
    settled: int = 0,
    online: str = "same",
    daemon: str = NO_DAEMON,
) -> str:
    """`online` is "yes", "no" or "same". With the defaults, a batch changes nothing by itself."""
    return f"{REPLY_COMMAND} {name}^{highest}^{settled}^{online}^{daemon}|{'|'.join(items)}"


class Load:
    """The items of one batch. Past any of its limits, the game would cut it with no error."""

    def __init__(self, dialect: Dialect, calls: int) -> None:
        self.items: list[str] = []
        self._bytes, self._calls = dialect.line_bytes - _HEADER_BYTES, calls
        self._places = dialect.batch_items

    def add(self, item: str, content: Reply | Find) -> bool:
        """False if it must wait for the next batch. The first always goes."""
        self._bytes -= len(item.encode()) + 1
        self._calls -= _calls(content)
        if self.items and (min(self._bytes, self._calls) < 0 or len(self.items) == self._places):
            return False
        self.items.append(item)
        return True


def _calls(content: Reply | Find) -> int:
    """A generous count of the softcode functions that an item calls."""
    if isinstance(content, Find):
        return 100 + 50 * len(content.names) + 6000 * content.sheet
    return sum(
        70 + 20 * len(message.text) + 25 * len(message.people) + 900 * (STAFF in message.people)
        for message in (content.message, content.aside)
        if message
    )


def find_item(ticket: str, find: Find, dialect: Dialect) -> str:
    names = "^".join(_encode(name) for name in find.names)
    return dialect.escape(f"f^{ticket}^{int(find.sheet)}^{names}")


def show_item(ticket: str, reply: Reply, prefix: str, dialect: Dialect) -> str:
    """The reply as one item, shortened from its end if a whole command could not hold it."""
    keep: int | None = None
    while True:
        fields = ["s", ticket, reply.message.room, *_message(reply.message, prefix, keep)]
        if reply.aside or reply.hook:
            fields += _message(reply.aside, prefix, keep) if reply.aside else ["", ""]
            fields += [_encode(field[:keep]) for field in reply.hook]
        item = dialect.escape("^".join(fields))
        if len(item.encode()) + _HEADER_BYTES <= dialect.line_bytes or keep == 0:
            return item
        keep = (len(item) if keep is None else keep) * 9 // 10


def _message(message: Message, prefix: str, keep: int | None) -> list[str]:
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

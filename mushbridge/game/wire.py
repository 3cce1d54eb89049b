"""The lines that the bridge object sends. `batch` writes the bot's, and
conf/softcode/bridge.mush is the other end of both.

Only a line's header is signed. Its text is framed by the signature instead, because servers
re-encode text on the way out, and a signature over it would lose rolls to a stray accent.
"""

import hmac
import re
from dataclasses import dataclass
from hashlib import sha1

from msgspec.structs import asdict, replace

from mushbridge.basics.recorded import (
    CALL_NONCE,
    MOST_COUNTED,
    OFFLINE_NONCE,
    Attempt,
    Place,
    Player,
    Result,
)
from mushbridge.basics.words import excerpt
from mushbridge.game.dialect import Dialect
from mushbridge.protocol.hooks import ANNOUNCED
from mushbridge.protocol.messages import (
    Call,
    ChargeQuery,
    HookSaid,
    OfflineRoll,
    Reply,
    Request,
    SheetText,
    TypedRequest,
)

VERSION = 2
# Version 1's lines carry no tag, so only this marks them out.
UNTAGGED = "mushbridge 1 "
NO_DAEMON = "0"
PROBE = "/probe"
# The smallest that a server ships with. The costliest reply fits within it.
LEAST_FUNCTION_LIMIT = 2500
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

# A NOSPOOF player sees the sender's name in brackets first.
_OPENING = re.compile(r"(?:\[.{0,200}?\] )?mushbridge (\d{1,4}) ([0-9A-Fa-f]{40}) ")
_FRAME_LENGTH = 12
# How the daemon writes the separators in text that it sends.
CODES = {"~": "~t", "|": "~p", "^": "~c", "`": "~g", "\n": "~n"}
_CODED = {code: letter for letter, code in CODES.items()} | {"~s": " "}
_CODE = re.compile("|".join(_CODED))
# What a preset, or a server that runs out of function calls, leaves in place of part of a sheet.
_INCOMPLETE = ("!TOO BIG", "#-1 FUNCTION INVOCATION LIMIT")


@dataclass(frozen=True)
class Quota:
    """How many commands a connection may send at once, and then each second."""

    burst: int = 100
    per_second: float = 1


@dataclass(frozen=True)
class Ack:
    """The object has dealt with a batch, and says how the game stands.

    `highest` is the highest roll number that it has seen, and `daemon` the one that it heeds.
    `done` counts the items that it got through, and `table` is the mark of its copy of the table.
    Version 1 gives neither of those, nor `quota`.
    """

    batch: str
    time: int
    highest: int
    daemon: str
    connected: int = 0
    function_limit: int = LEAST_FUNCTION_LIMIT
    done: int | None = None
    quota: Quota | None = None
    table: str | None = None

    @property
    def tagged(self) -> bool:
        return self.done is not None


@dataclass(frozen=True)
class People:
    """The object's answer to a look-up, with the sets of a `Found`. Version 1 gives no `mark`."""

    ticket: str
    players: tuple[Player | None, ...]
    sheet: SheetText
    mark: str | None = None
    away: frozenset[str] = frozenset()
    near: frozenset[str] = frozenset()
    things: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Said:
    """The object's answer to the question for a hook that bore this `mark`."""

    ticket: str
    mark: str
    answer: HookSaid


@dataclass(frozen=True)
class Health:
    """The object's report on itself, for doctor. `code` and `rows` are digests of its softcode, and
    of its copy of the table. `kept` counts the offline rolls that it holds."""

    code: str
    can_reach: bool
    can_queue: bool
    notes: int
    can_act: bool = True
    private: bool = True
    rows: str | None = None
    can_call_back: bool = True
    kept: int = 0
    bot_is_staff: bool = False


@dataclass(frozen=True)
class Unreadable:
    """A line that claims to be the object's but cannot be trusted. Any player can send one."""

    version: int
    header: str


Line = Request | Ack | People | Said | Health | Unreadable


def tag(secret: str) -> str:
    """A word in each of the object's lines that no player knows, so that theirs can be skipped."""
    return sha1(f"tag {secret}".encode()).hexdigest()[:10]


def read(line: str, secret: str, dialect: Dialect) -> Line | None:
    if not (opening := _OPENING.match(line)):
        return None
    version, signature = int(opening[1]), opening[2]
    header, *pieces = line[opening.end() :].split(signature[:_FRAME_LENGTH])
    expected = sha1(f"{secret}{header}{secret}".encode(errors="replace")).hexdigest()
    if not 1 <= version <= VERSION or not hmac.compare_digest(expected, signature.lower()):
        return Unreadable(version, header)
    # A piece counts only if its closing frame arrived.
    whole = [dialect.unescape(piece) for piece in pieces[:-1]]
    names, text, modifiers, stats = [*whole, None, None, None, None][:4]
    cut = stats is None or any(mark in stats for mark in _INCOMPLETE)
    sheet = SheetText("" if cut else stats or "", modifiers or "", cut)
    words = header.split()[version > 1 :]
    try:
        return _event(words, names or "", text, sheet) or Unreadable(version, header)
    except ValueError:
        return Unreadable(version, header)


def _event(header: list[str], names: str, text: str | None, sheet: SheetText) -> Line | None:
    match header:
        case ["roll", ticket, nonce, time, who, room, staff, hooks, daemon, *where]:
            return TypedRequest(
                ticket=ticket,
                nonce=f"{ticket}.{nonce}",
                time=int(time),
                player=Player(who, names),
                room=room,
                text=text,
                staff=staff == "1",
                sheet=sheet,
                hooks=_hooks(hooks),
                daemon=daemon,
                place=_place(where),
                sees_rooms=bool(where),
            )
        case ["call", *request, is_player, caller]:
            roller, _, calling = names.partition("|")
            # A thing's owner can give it any name, so it must not pass for a player.
            roller = roller if is_player == "1" else f"{excerpt(roller)} (NPC)"
            asked = _event(["roll", *request], roller, text, sheet)
            if isinstance(asked, TypedRequest):
                by = Player(caller, excerpt(calling))
                return Call(**asdict(replace(asked, nonce=CALL_NONCE + asked.nonce)), caller=by)
        case [
            "offline",
            ticket,
            time,
            hooks,
            daemon,
            name,
            then,
            who,
            room,
            indoors,
            others,
            *dice,
        ]:
            category, _, roller = names.partition("|")
            pool, difficulty, d1000, faces, score, ruleset, table, rules = dice
            return OfflineRoll(
                ticket=ticket,
                nonce=OFFLINE_NONCE + name,
                time=int(time),
                player=Player(who, roller),
                room=room,
                reason=text or "",
                hooks=_hooks(hooks),
                daemon=daemon,
                place=_place([indoors, others]),
                drawn_at=int(then),
                attempt=Attempt(int(pool), int(difficulty)),
                result=Result(
                    int(score), tuple(int(face) for face in faces.split("/") if face), int(d1000)
                ),
                category=_CODE.sub(lambda code: _CODED[code[0]], category),
                ruleset=ruleset,
                table=table,
                rules=rules,
            )
        case ["ack", batch, time, highest, daemon, connected, limit, *more]:
            return Ack(
                batch, int(time), int(highest), daemon, int(connected),
                int(limit) if limit.isdecimal() else LEAST_FUNCTION_LIMIT,
                int(more[0]) if more else None, _quota(more[1:]),
                names.removeprefix("table:") if names else None,
            )  # fmt: skip
        case ["people", ticket, *ids]:
            return People(ticket, _players(ids, names), sheet)
        case ["found", ticket, mark, *ids]:
            signed = (text or "").split()
            away, near, things = (frozenset(w[1:] for w in signed if w[0] == s) for s in "-+*")
            return People(ticket, _players(ids, names), sheet, mark, away, near, things)
        case ["said", ticket, mark, went]:
            return Said(ticket, mark, HookSaid(went, (text or "").strip()))
        case ["paid", ticket, time, daemon, who, earlier]:
            payer = Player(who, "")
            return ChargeQuery(
                ticket=ticket, time=int(time), player=payer, daemon=daemon, paid_ticket=earlier
            )
        case ["report", code, reach, queue, notes, *more]:
            usual = ("1", "1", "", "1", "0", "0")
            act, private, rows, calls_back, kept, staff = [*more, *usual[len(more) :]][:6]
            return Health(
                code.lower(), reach == "1", queue == "1", int(notes), act == "1", private == "1",
                rows or None, calls_back == "1", int(kept), staff == "1",
            )  # fmt: skip
    return None


def _players(ids: list[str], names: str) -> tuple[Player | None, ...]:
    pairs = zip(ids, names.split("|") if ids else (), strict=True)
    return tuple(None if who == "-" else Player(who, name) for who, name in pairs)


def _hooks(word: str) -> frozenset[str]:
    """A 1 or 0 for each of the fixed hooks, then the name of each TO hook after a slash."""
    digits, *destinations = word.upper().split("/")
    fixed = (hook for hook, digit in zip(ANNOUNCED, digits, strict=False) if digit == "1")
    return frozenset((*fixed, *filter(None, destinations)))


def _place(words: list[str]) -> Place | None:
    """Version 1 does not say."""
    if len(words) != 2 or not words[1].isdecimal():
        return None
    return Place(in_object=words[0] == "0", others=min(int(words[1]), MOST_COUNTED))


def _quota(words: list[str]) -> Quota | None:
    if len(words) != 3 or not all(word.isdecimal() and int(word) for word in words):
        return None
    burst, refill, milliseconds = map(int, words)
    return Quota(burst, min(refill, burst) * 1000 / milliseconds)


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


def is_probe(request: TypedRequest, bot: str) -> bool:
    """Doctor's round trip, which only the bot can type."""
    return request.player.name.lower() == bot.lower() and (request.text or "").startswith(PROBE)


def echo(probe: TypedRequest) -> Reply:
    return Reply.to(probe.player, probe.text or "")

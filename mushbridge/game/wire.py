"""Reading the lines that the bridge object sends. `batch` writes the bot's.

Only a line's header is signed. Its text is framed by the signature instead, because servers
re-encode text on the way out, and a signature over it would lose rolls to a stray accent.
"""

import hmac
import re
from hashlib import sha1
from typing import Any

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
from mushbridge.protocol import layouts, messages, version1, version2
from mushbridge.protocol.hooks import ANNOUNCED
from mushbridge.protocol.layouts import VERSION, Layout

NO_DAEMON = "0"
PROBE = "/probe"
# The smallest that a server ships with. The costliest reply fits within it.
LEAST_FUNCTION_LIMIT = 2500

# A NOSPOOF player sees the sender's name in brackets first.
_OPENING = re.compile(r"(?:\[.{0,200}?\] )?mushbridge (\d{1,4}) ([0-9A-Fa-f]{40}) ")
_FRAME_LENGTH = 12
_OLDER = {1: version1.translate, 2: version2.translate}
# How the daemon writes the separators in text that it sends.
CODES = {"~": "~t", "|": "~p", "^": "~c", "`": "~g", "\n": "~n"}
_CODED = {code: letter for letter, code in CODES.items()} | {"~s": " "}
_CODE = re.compile("|".join(_CODED))
# What a preset, or a server that runs out of function calls, leaves in place of part of a sheet.
_INCOMPLETE = ("!TOO BIG", "#-1 FUNCTION INVOCATION LIMIT")

# A header's fields, and a line's pieces of text, by their names in `layouts`.
_Fields = dict[str, Any]
_Pieces = dict[str, str]


def tag(secret: str) -> str:
    """A word in each of the object's lines that no player knows, so that theirs can be skipped."""
    return sha1(f"tag {secret}".encode()).hexdigest()[:10]


def read(line: str, secret: str, dialect: Dialect) -> messages.Line | None:
    """What a line says, or None if it does not even claim to be the object's."""
    if not (opening := _OPENING.match(line)):
        return None
    version, signature = int(opening[1]), opening[2]
    header, *framed = line[opening.end() :].split(signature[:_FRAME_LENGTH])
    expected = sha1(f"{secret}{header}{secret}".encode(errors="replace")).hexdigest()
    if not 1 <= version <= VERSION or not hmac.compare_digest(expected, signature.lower()):
        return messages.Unreadable(version, header)
    # A piece counts only if its closing frame arrived.
    pieces = dict(zip(layouts.PIECES, map(dialect.unescape, framed[:-1]), strict=False))
    try:
        words, implied = _OLDER[version](header) if version in _OLDER else (header.split()[1:], {})
        return _message(words, implied, pieces)
    except (LookupError, TypeError, ValueError):
        # A field is missing, or is not the number that it should be.
        return messages.Unreadable(version, header)


def _message(words: list[str], implied: _Fields, pieces: _Pieces) -> messages.Line:
    names = pieces.get("names", "")
    match words[0]:
        case layouts.ROLL.kind:
            said = _named(layouts.ROLL, words) | implied
            return messages.TypedRequest(**_for_command(said, names, pieces))
        case layouts.CALL.kind:
            return _call(words, names, pieces)
        case layouts.OFFLINE.kind:
            return _offline_roll(_named(layouts.OFFLINE, words), names, pieces.get("text", ""))
        case layouts.PAID.kind:
            said = _named(layouts.PAID, words)
            return messages.ChargeQuery(player=Player(said.pop("player"), ""), **said)
        case layouts.ACK.kind:
            return _ack(_named(layouts.ACK, words) | implied, names)
        case layouts.FOUND.kind:
            return _looked_up(_named(layouts.FOUND, words), names, pieces)
        case layouts.SAID.kind:
            said = _named(layouts.SAID, words)
            answer = messages.HookSaid(said.pop("went"), pieces.get("text", "").strip())
            return messages.Said(answer=answer, **said)
        case layouts.TOLD.kind:
            dbrefs = frozenset(pieces.get("text", "").split())
            return messages.Told(dbrefs=dbrefs, **_named(layouts.TOLD, words))
        case layouts.REPORT.kind:
            return _health(_named(layouts.REPORT, words), names, pieces.get("text", ""))
    raise ValueError(words[0])


def _named(layout: Layout, words: list[str]) -> _Fields:
    """A record's fields, as far as its words go. The last field takes all that are left."""
    return layout.read(" ".join(words).split(maxsplit=len(layout.fields) - 1))


def _for_command(said: _Fields, name: str, pieces: _Pieces, nonce_prefix: str = "") -> _Fields:
    """The fields that a typed request and a call share."""
    place = _place(said)
    return said | {
        "nonce": f"{nonce_prefix}{said['ticket']}.{said['nonce']}",
        "player": Player(said["player"], name),
        "hooks": _hooks(said["hooks"]),
        "place": place,
        "text": pieces.get("text"),
        "sheet": _sheet(pieces),
    }


def _call(words: list[str], names: str, pieces: _Pieces) -> messages.Call:
    ending = -len(layouts.CALLER.fields)
    said, calling = _named(layouts.CALL, words[:ending]), _named(layouts.CALLER, words[ending:])
    roller, _, caller = names.partition("|")
    if not calling["is_player"]:
        # A thing's owner can give it any name, so it must not pass for a player.
        roller = f"{excerpt(roller)} (NPC)"
    by = Player(calling["caller"], excerpt(caller))
    return messages.Call(caller=by, **_for_command(said, roller, pieces, CALL_NONCE))


def _offline_roll(said: _Fields, names: str, reason: str) -> messages.OfflineRoll:
    category, _, roller = names.partition("|")
    faces = tuple(int(face) for face in said.pop("faces").split("/") if face)
    return messages.OfflineRoll(
        nonce=OFFLINE_NONCE + said.pop("nonce"),
        player=Player(said.pop("player"), roller),
        hooks=_hooks(said.pop("hooks")),
        place=_place(said),
        attempt=Attempt(said.pop("pool"), said.pop("difficulty")),
        result=Result(said.pop("score"), faces, said.pop("d1000")),
        category=_CODE.sub(lambda code: _CODED[code[0]], category),
        reason=reason,
        **said,
    )


def _ack(said: _Fields, table: str) -> messages.Ack:
    limit = said.pop("limit")
    return messages.Ack(
        function_limit=int(limit) if limit.isdecimal() else LEAST_FUNCTION_LIMIT,
        quota=_quota(said.pop("quota", "").split()),
        table=table.removeprefix("table:") if table else None,
        **said,
    )


def _health(said: _Fields, strays: str, hooks: str) -> messages.Health:
    each = (piece.partition(":") for piece in strays.split("|"))
    return messages.Health(
        code=said.pop("code").lower(),
        strays=tuple((whose, what.split()) for whose, _, what in each if what.strip()),
        hooks=tuple(hooks.upper().split()),
        **said,
    )


def _looked_up(said: _Fields, names: str, pieces: _Pieces) -> messages.LookedUp:
    ids, signed = said.get("players", "").split(), pieces.get("text", "").split()
    pairs = zip(ids, names.split("|") if ids else (), strict=True)
    players = tuple(None if who == "-" else Player(who, name) for who, name in pairs)
    sets = {
        name: frozenset(word[1:] for word in signed if word[0] == sign)
        for name, sign in layouts.SIGNS.items()
    }
    # An answer that does not give its question's id has that many players. See `batch.find`.
    question = str(len(players)) if said["question"] == "0" else said["question"]
    return messages.LookedUp(said["ticket"], question, players, _sheet(pieces), **sets)


def _sheet(pieces: _Pieces) -> messages.SheetText:
    stats, modifiers = pieces.get("stats"), pieces.get("modifiers", "")
    if stats is None or any(mark in stats for mark in _INCOMPLETE):
        return messages.SheetText("", modifiers, cut=True)
    return messages.SheetText(stats, modifiers)


def _hooks(word: str) -> frozenset[str]:
    digits, *destinations = word.upper().split("/")
    fixed = (hook for hook, digit in zip(ANNOUNCED, digits, strict=False) if digit == "1")
    return frozenset((*fixed, *filter(None, destinations)))


def _place(said: _Fields) -> Place | None:
    """Takes a place's fields out of a record's."""
    in_room, others = (said.pop(name, "") for name in layouts.PLACE.fields)
    if not others.isdecimal():
        return None
    return Place(in_object=in_room == "0", others=min(int(others), MOST_COUNTED))


def _quota(words: list[str]) -> messages.Quota | None:
    """None where the object is not allowed to read it, and so sends the server's complaint."""
    if len(words) != len(layouts.QUOTA.fields) or not all(w.isdecimal() and int(w) for w in words):
        return None
    said = _named(layouts.QUOTA, words)
    refill = min(said["refill"], said["burst"])
    return messages.Quota(said["burst"], refill * 1000 / said["milliseconds"])


def mismatch(line: messages.Unreadable) -> str:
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


def probe_reply(request: messages.Request, bot: str) -> messages.Reply | None:
    """The echo of doctor's round trip, if this is that. Only the bot can type it."""
    if isinstance(request, messages.TypedRequest) and request.player.name.lower() == bot.lower():
        text = request.text or ""
        return messages.Reply.to(request.player, text) if text.startswith(PROBE) else None
    return None

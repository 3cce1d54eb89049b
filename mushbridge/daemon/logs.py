"""The log: one event a line, as text or as JSON; and the faults in it, for staff to be told.

Any warning or error is a fault. One that is logged with a `subject` stands until something less
grave is logged with the same subject. Any other is forgotten after a day.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TextIO

from twisted.logger import LogLevel, formatEvent, globalLogBeginner

from mushbridge.basics.words import excerpt, when

_DAY_SECONDS = 24 * 60 * 60
# By game, if it is only one game's, and by subject or wording: when, whether it stands, and what.
_faults: dict[tuple[str | None, str], tuple[float, bool, str]] = {}


def faults(game: str, now: float) -> list[str]:
    """Those that this game's staff should know of, the oldest first."""
    return [
        f"{when(time)[:16]}: {excerpt(text.removeprefix(f'{game}: '), 300)}"
        for (whose, _), (time, stands, text) in _faults.copy().items()
        if whose in (game, None) and (stands or now - time < _DAY_SECONDS)
    ]


def mended(subject: str, game: str | None = None) -> None:
    _faults.pop((game, subject), None)


def _note(event: dict[str, Any]) -> None:
    game, subject = event.get("game"), event.get("subject")
    key = subject or str(event.get("text", event.get("log_format")))
    mended(key, game)
    if event["log_level"] >= LogLevel.warn:
        _faults[game, key] = (event["log_time"], bool(subject), formatEvent(event))


def line_for(event: dict[str, Any], as_json: bool) -> str:
    time = f"{datetime.fromtimestamp(event['log_time'], UTC):%Y-%m-%dT%H:%M:%SZ}"
    level, message = event["log_level"].name, formatEvent(event)
    trace = event["log_failure"].getTraceback() if "log_failure" in event else None
    if as_json:
        fields = {"time": time, "level": level, "game": event.get("game"), "message": message}
        return json.dumps(fields | ({"traceback": trace} if trace else {}))
    # Text from a game must not pass for a line of ours.
    shown = "".join(letter if letter.isprintable() else " " for letter in message)
    return f"{time} {level:<5} {shown}" + (f"\n{trace}" if trace else "")


def begin(stream: TextIO, as_json: bool) -> None:
    def observe(event: dict[str, Any]) -> None:
        ours = event.get("log_namespace", "").startswith("mushbridge")
        if ours or event["log_level"] >= LogLevel.warn:
            _note(event)
            # A full disk must not take the dice down with the log.
            with suppress(OSError, ValueError):
                print(line_for(event, as_json), file=stream, flush=True)

    globalLogBeginner.beginLoggingTo([observe], redirectStandardIO=False)  # type: ignore[list-item]

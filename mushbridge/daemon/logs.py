"""The log: one event a line, as text or as JSON."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TextIO

from twisted.logger import LogLevel, formatEvent, globalLogBeginner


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
            # A full disk must not take the dice down with the log.
            with suppress(OSError, ValueError):
                print(line_for(event, as_json), file=stream, flush=True)

    globalLogBeginner.beginLoggingTo([observe], redirectStandardIO=False)  # type: ignore[list-item]

"""How the running daemon is, in a file beside its ledger, for commands at the shell to read.

The daemon touches the file at every beat. A reader waits for a beat, so that it never takes a hung
daemon's last word for news, whatever the clock says.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from mushbridge.ledger import lock

BEAT_SECONDS = 0.5

_PATIENCE_SECONDS = 15


class Served(Struct, frozen=True):
    """One game. `trouble` is why it is not served, and `step` is the latest that its rolls use."""

    trouble: str = ""
    step: int = 0
    broken: tuple[str, ...] = ()
    is_connected: bool = False


def _place(ledger: Path) -> Path:
    return Path(f"{ledger.resolve()}.status")


def beat(ledger: Path, games: dict[str, Served], is_news: bool) -> bool:
    """False if it could not be written, as on a full disk."""
    with suppress(OSError):
        if is_news:
            _place(ledger).write_bytes(msgspec.json.encode(games))
        os.utime(_place(ledger))
        return True
    return False


def beats(ledger: Path) -> Iterator[dict[str, Served]]:
    """What the daemon says at each beat from now on, for as long as it is worth waiting."""
    deadline, last = time.monotonic() + _PATIENCE_SECONDS, None
    while time.monotonic() < deadline and lock.daemon(ledger):
        with suppress(OSError, ValueError):
            before, last = last, _place(ledger).stat().st_mtime_ns
            if before not in (None, last):
                yield msgspec.json.decode(_place(ledger).read_bytes(), type=dict[str, Served])
        time.sleep(0.02)


def has_step(ledger: Path, game: str, number: int) -> bool:
    """Waits for a game's rolls, and its own copy of the table, to use a step."""
    return any(game in games and games[game].step >= number for games in beats(ledger))

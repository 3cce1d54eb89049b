"""The right to be a ledger's one writer. The system takes it back when its holder dies."""

import fcntl
import os
import time
from pathlib import Path
from typing import IO

from mushbridge.errors import Refusal
from mushbridge.files import naming


def hold(ledger: Path, as_daemon: bool = False) -> IO[str]:
    """Held until closed. A daemon leaves its process id there, for `daemon` to find."""
    file = _open(ledger)
    # Someone asking after the daemon holds the lock for an instant.
    for _ in range(3):
        if _take(file):
            with naming(file.name):
                file.truncate(0)
                print(os.getpid() if as_daemon else "", end="", file=file, flush=True)
            return file
        time.sleep(0.05)
    file.close()
    raise Refusal(f"{ledger}: another mushbridge daemon is already running on this ledger.")


def daemon(ledger: Path) -> int | None:
    """The process id of the daemon that is running on this ledger, if one is."""
    if not _place(ledger).exists():
        return None
    with _open(ledger) as file:
        if _take(file):
            return None
        file.seek(0)
        return int(written) if (written := file.read()).isdecimal() else None


def _place(ledger: Path) -> Path:
    return Path(f"{ledger.resolve()}.lock")


def _open(ledger: Path) -> IO[str]:
    with naming(place := _place(ledger)):
        place.parent.mkdir(parents=True, exist_ok=True)
        return open(place, "a+", opener=lambda path, flags: os.open(path, flags, 0o600))


def _take(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

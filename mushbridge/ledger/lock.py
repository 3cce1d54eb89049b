"""The right to be a ledger's one writer. The system takes it back when its holder dies."""

import fcntl
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import IO

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming


@contextmanager
def hold(ledger: Path, as_daemon: bool = False) -> Iterator[None]:
    """While it holds the lock, a daemon leaves its process id there, for `daemon` to find."""
    with _open(ledger) as file:
        # Someone asking after the daemon holds the lock for an instant.
        for _ in range(3):
            if _take(file):
                break
            time.sleep(0.05)
        else:
            raise Refusal(
                f"{ledger}: a mushbridge daemon is already running on this ledger. Stop it first."
            )
        with naming(file.name):
            file.truncate(0)
            print(os.getpid() if as_daemon else "", end="", file=file, flush=True)
        try:
            yield
        finally:
            file.truncate(0)


def identity(ledger: Path, game: str) -> str:
    """How a game tells its daemon from one on a copy of the ledger. It outlasts a restart."""
    place = f"{socket.gethostname()} {game} {ledger.resolve()}"
    return sha256(os.fsencode(place)).hexdigest()[:12]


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

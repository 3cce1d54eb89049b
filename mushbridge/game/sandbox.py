"""A private, throwaway TinyMUX on loopback, for the demo and the tests."""

import ctypes
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from mushbridge.basics.errors import Refusal

WIZARD, STOCK_PASSWORD = "Wizard", "potrzebie"
ROOT_VARIABLE = "MUSHBRIDGE_TINYMUX"

_BIN = "usr/lib/tinymux/game/bin"
_SHARE = "usr/share/tinymux/game"
_START_SECONDS = 15
_PR_SET_PDEATHSIG = 1


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mushbridge"


def installed() -> Path | None:
    """The folder that holds Debian's tinymux package, laid out as on a system."""
    if named := os.environ.get(ROOT_VARIABLE):
        if not (Path(named) / _BIN / "netmux").exists():
            raise Refusal(f"{ROOT_VARIABLE} names a folder with no {_BIN}/netmux in it.")
        return Path(named)
    roots = (Path("/"), _cache() / "tinymux")
    return next((root for root in roots if (root / _BIN / "netmux").exists()), None)


def obtain() -> Path:
    """Unpack Debian's package into the user's cache, which needs no root."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise Refusal("TinyMUX comes from Debian's tinymux package, and this system has no apt.")
    _cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_cache()) as name:
        work = Path(name)
        try:
            _run(work, "apt-get", "download", "tinymux")
        except Refusal:
            # The system's package lists may be missing or old, and only root can refresh those.
            (work / "lists/partial").mkdir(parents=True)
            own = ("-o", f"Dir::State::Lists={work / 'lists'}", "-o", f"Dir::Cache={work}")
            with suppress(Refusal):
                _run(work, "apt-get", *own, "update")
            _run(work, "apt-get", *own, "download", "tinymux")
        _run(work, "dpkg-deb", "--extract", str(next(work.glob("tinymux_*.deb"))), "root")
        with suppress(OSError):  # Another run got there first.
            (work / "root").rename(_cache() / "tinymux")
    return _cache() / "tinymux"


def _run(folder: Path, *command: str) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"{command[0]} took too long to get tinymux.") from None
    if done.returncode:
        last = (done.stderr.strip().splitlines() or ["no reason given"])[-1]
        raise Refusal(f"{command[0]} could not get tinymux: {last}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Sandbox:
    """A stock game in `folder`, but for `settings`: extra lines for its netmux.conf."""

    def __init__(self, root: Path, folder: Path, settings: tuple[str, ...] = ()) -> None:
        self.folder, self.port = folder, free_port()
        self.process: subprocess.Popen[bytes] | None = None
        shutil.copytree(root / _SHARE, folder, dirs_exist_ok=True)
        (folder / "bin").symlink_to(root / _BIN)
        private = (f"port {self.port}", "ip_address 127.0.0.1", "hostnames no")
        with (folder / "netmux.conf").open("a") as conf:
            conf.write("\n".join(("", *private, *settings, "")))

    def start(self) -> None:
        # The server saves under one name and loads from another.
        if (saved := self.folder / "data/netmux.db.new").exists():
            saved.replace(self.folder / "data/netmux.db")
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                ["bin/netmux", "-c", "netmux.conf", "-p", "netmux.pid", "-e", "."],
                cwd=self.folder,
                env={**os.environ, "LD_LIBRARY_PATH": "bin"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=_die_with_parent,
            )
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=1):
                return
            time.sleep(0.02)
        self.kill()
        said = (self.folder / "server.log").read_text(errors="replace").strip()[-200:]
        raise Refusal(f"TinyMUX did not start. {said}")

    def kill(self) -> None:
        """End the server and its helpers at once, without saving."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


_PRCTL = getattr(ctypes.CDLL(None), "prctl", None)


def _die_with_parent() -> None:
    """So that even kill -9 leaves no server behind."""
    if _PRCTL:
        _PRCTL(_PR_SET_PDEATHSIG, signal.SIGKILL)

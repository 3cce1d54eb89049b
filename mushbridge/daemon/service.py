"""The daemon as a whole: its games, its threads, reloading and stopping."""

import os
import socket
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from twisted.internet import task, threads
from twisted.internet.defer import Deferred, DeferredLock
from twisted.logger import Logger
from twisted.python.threadpool import ThreadPool

from mushbridge.basics.errors import Refusal
from mushbridge.config import Config
from mushbridge.daemon import logs
from mushbridge.daemon.bridge import Bridge, Settings, Workers
from mushbridge.daemon.herald import Herald
from mushbridge.daemon.ledger_thread import LedgerFault, LedgerThread
from mushbridge.daemon.link import Link
from mushbridge.daemon.reactor import pause
from mushbridge.ledger import lock, pulse
from mushbridge.rulebook.live import LiveRules

DRAIN_SECONDS = 10
_HOUSEKEEPING_SECONDS = 5
_CONNECTION_KEYS = ("host", "port", "tls", "tls_fingerprint", "tls_ca", "bot")
_log = Logger()


def load_settings(config: Config, name: str, rules: LiveRules | None = None) -> Settings:
    """Reads files and checks tables, so it is slow. A game that is running keeps its `rules`.

    Staff may be changing those at this moment, so they are brought up to date and never replaced.
    """
    credentials, library = config.credentials(name), config.library(name)
    rules = rules or LiveRules(library)
    unrecorded = ""
    try:
        rules.reload(library)
    except Refusal as refusal:
        unrecorded = str(refusal)
    return Settings(config.games[name], credentials, rules, unrecorded)


def load_games(config: Config) -> dict[str, Settings | Refusal]:
    """One game that cannot be served stops no other. If none can be, that is refused."""
    games: dict[str, Settings | Refusal] = {}
    for name in config.games:
        try:
            games[name] = load_settings(config, name)
        except Refusal as refusal:
            games[name] = refusal
    if all(isinstance(each, Refusal) for each in games.values()):
        raise Refusal("\n".join(map(str, games.values())))
    return games


class Service:
    def __init__(self, reactor: Any, config: Config, database: sqlite3.Connection) -> None:
        self._reactor, self._config = reactor, config
        self.links: dict[str, Link] = {}
        self._heralds: dict[str, Herald] = {}
        # Why each game that has no link could not be started.
        self.unserved: dict[str, str] = {}
        self._last_beat: dict[str, pulse.Served] | None = None
        self.ledger_thread = LedgerThread(reactor, database)
        self._pool = ThreadPool(0, 1, "slow")
        self._workers = Workers(reactor, self.ledger_thread, self._slowly)
        self._housekeeping = task.LoopingCall(self._in_turn, self._keep_house)
        self._housekeeping.clock = reactor
        self._beating = task.LoopingCall(self._beat)
        self._beating.clock = reactor
        self._turns = DeferredLock()
        self._stopping = False

    def _slowly(self, work: Callable[[], Any]) -> Deferred[Any]:
        return threads.deferToThreadPool(self._reactor, self._pool, work)

    def _in_turn(self, work: Callable[[], Any]) -> Deferred[Any]:
        done: Deferred[Any] = self._turns.run(lambda: Deferred.fromCoroutine(work()))
        return done.addErrback(lambda failure: _log.failure("Unexpected fault.", failure))

    def start(self, games: Mapping[str, Settings | Refusal]) -> None:
        self._pool.start()
        for name, each in games.items():
            if isinstance(each, Refusal):
                self._leave_out(name, each)
            else:
                self._add(name, each)
                _log_unrecorded(name, each)
        self._beating.start(pulse.BEAT_SECONDS)
        self._housekeeping.start(_HOUSEKEEPING_SECONDS)
        for link in self.links.values():
            link.start()
        _tell_systemd("READY=1")

    def _add(self, name: str, settings: Settings) -> None:
        daemon = lock.identity(self._config.ledger, name)
        self.links[name] = Link(self._reactor, Bridge(name, daemon, settings, self._workers))
        self._heralds[name] = Herald(self.links[name].bridge)
        self.unserved.pop(name, None)

    def _leave_out(self, name: str, why: Refusal) -> None:
        self.unserved[name] = f"{why} Mend that, then reload."
        _log.error("{game}: not served. {why}", game=name, why=self.unserved[name], subject="files")

    def _beat(self) -> None:
        """Follow each game's rules, and say how things stand. An error here would end the beats."""
        games = {name: pulse.Served(why) for name, why in self.unserved.items()}
        for name, link in self.links.items():
            with _log.failuresHandled("{game}: its rules could not be followed.", game=name):
                self._heralds[name].look()
                games[name] = self._served(link)
        is_written = pulse.beat(self._config.ledger, games, is_news=games != self._last_beat)
        self._last_beat = games if is_written else None

    def _served(self, link: Link) -> pulse.Served:
        bridge, rules = link.bridge, link.bridge.settings.rules.now
        trouble = ""
        if fault := self.ledger_thread.fault:
            trouble = f"The ledger cannot be written ({fault})."
        elif not bridge.serving:
            trouble = bridge.delivery.trouble or link.trouble or "It is being connected to."
        elif rules.usual not in rules.loaded:
            trouble = f"Its usual ruleset is broken. {rules.faults.get(rules.usual, '')}"
        step = self._heralds[bridge.name].step
        return pulse.Served(trouble, step, tuple(rules.faults), bridge.serving)

    async def _keep_house(self) -> None:
        for link in list(self.links.values()):
            with suppress(LedgerFault):
                await link.bridge.rotate_if_due()
        # Both the reactor and the ledger thread have just shown that they are alive.
        _tell_systemd("WATCHDOG=1")

    def reload(self) -> Deferred[None]:
        return self._in_turn(self._reload)

    async def _reload(self) -> None:
        if self._stopping:
            return
        old = self._config
        try:
            config = await self._slowly(lambda: Config.load(old.path).with_games())
        except Refusal as refusal:
            _log.error("Not reloaded; the old settings stay. {why}", why=refusal, subject="config")
            return
        logs.mended("config")
        for key in ("ledger", "monitor_port", "log_format"):
            logs.mended(subject := f"the {key} setting")
            if getattr(config, key) != getattr(old, key):
                _log.warn("A change to {key} needs a restart.", key=key, subject=subject)
        await self._drain([self.links[name] for name in self.links if name not in config.games])
        self.links = {name: link for name, link in self.links.items() if name in config.games}
        self.unserved.clear()
        taken = [await self._reload_game(config, name) for name in config.games]
        _log.info("Reloaded." if all(taken) else "Reloaded, but for what is named above.")

    async def _reload_game(self, config: Config, name: str) -> bool:
        rules = self.links[name].bridge.settings.rules if name in self.links else None
        try:
            settings = await self._slowly(lambda: load_settings(config, name, rules))
        except Refusal as refusal:
            if not rules:
                self._leave_out(name, refusal)
                return False
            said = "{game}: its old settings and tables stay. {why}"
            _log.error(said, game=name, why=refusal, subject="files")
            return False
        _log_unrecorded(name, settings)
        if name not in self.links:
            self._add(name, settings)
        link = self.links[name]
        old = link.bridge.settings
        link.bridge.reconfigure(settings)
        moved = any(getattr(old.game, k) != getattr(settings.game, k) for k in _CONNECTION_KEYS)
        if moved or link.state != "connected":
            link.stop()
            link.start()
        self._heralds[name].look()
        return not (settings.unrecorded or settings.rules.now.faults)

    async def _drain(self, links: list[Link]) -> None:
        for link in links:
            link.bridge.leave()
        clock = self._reactor.seconds
        deadline = clock() + DRAIN_SECONDS
        while not all(link.bridge.drained for link in links) and clock() < deadline:
            await pause(self._reactor, 0.02)
        for link in links:
            link.stop()
        with suppress(LedgerFault):
            for link in links:
                await link.bridge.reveal()

    async def stop(self) -> None:
        """Anything recorded and still unshown stays in the ledger for the next start."""
        self._stopping = True
        _tell_systemd("STOPPING=1")
        self._housekeeping.stop()
        self._beating.stop()
        await self._in_turn(lambda: self._drain(list(self.links.values())))
        await self.ledger_thread.stop()
        self._pool.stop()
        _log.info("Stopped.")


def _log_unrecorded(name: str, settings: Settings) -> None:
    logs.mended("files", name)
    if settings.unrecorded:
        said = "{game}: no change to its rules can be recorded. {why}"
        _log.error(said, game=name, why=settings.unrecorded, subject="files")


def _tell_systemd(message: str) -> None:
    """Says how the daemon is, if systemd started it."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.setblocking(False)
        # A leading @ stands for an abstract socket.
        manager.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)

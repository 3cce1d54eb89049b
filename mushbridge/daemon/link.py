"""Keeping one game connected: waiting, connecting, serving, and round again.

ClientService is not used, because it forgets its back-off on every TCP connect, and so would retry
a wrong password every two seconds for ever.
"""

from contextlib import suppress
from random import Random, SystemRandom
from typing import Literal

from twisted.internet.defer import CancelledError, Deferred
from twisted.logger import Logger

from mushbridge.basics.errors import Refusal
from mushbridge.daemon.bridge import Bridge
from mushbridge.daemon.reactor import Reactor, pause
from mushbridge.daemon.session import TurnedAway, Unreachable, connect

# A connection that lasts this long shows that the trouble before it is over.
_STEADY_SECONDS = 10
_LOGGED_IN = "{game}: logged in to {server} as {bot}."
_RETRYING = "{game}: {trouble} Trying again in {seconds:.1f} seconds."
_log = Logger()


class Backoff:
    """Waits between tries. Failures are counted here, since a TCP connect is no sign of health."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._failures = 0
        self._refusals = 0

    def reset(self) -> None:
        self._failures = self._refusals = 0

    def after_failure(self) -> float:
        self._failures += 1
        return self._jittered(min(0.5 * 1.6 ** min(self._failures - 1, 20), 30))

    def after_refusal(self, benefit_of_doubt: int = 0) -> float:
        """A game that is restarting can look like one that refuses us, for a try or two."""
        self._refusals += 1
        if self._refusals <= benefit_of_doubt:
            return self.after_failure()
        return self._jittered(min(60 * 2 ** min(self._refusals - benefit_of_doubt - 1, 10), 900))

    def _jittered(self, seconds: float) -> float:
        return seconds * self._random.uniform(0.75, 1.25)


class Link:
    def __init__(self, reactor: Reactor, bridge: Bridge) -> None:
        self._reactor, self.bridge = reactor, bridge
        self._backoff = Backoff(SystemRandom())
        self._running: Deferred[None] | None = None
        self.state: Literal["connecting", "connected", "waiting", "stopped"] = "stopped"
        self.trouble = ""

    def start(self) -> None:
        self._backoff.reset()
        self.bridge.gave_up = False
        self._running = Deferred.fromCoroutine(self._run())

    def stop(self) -> None:
        self.state = "stopped"
        if self._running:
            self._running.cancel()

    async def _run(self) -> None:
        with suppress(CancelledError):
            while True:
                seconds = await self._try_whatever_happens()
                # A connect that `stop` cancelled ends like any other failure.
                if self.state == "stopped":
                    return
                if self.bridge.gave_up:
                    self.state = "stopped"
                    _log.error("{game}: {trouble}", game=self.bridge.name, trouble=self.trouble)
                    return
                self.state = "waiting"
                _log.warn(_RETRYING, game=self.bridge.name, trouble=self.trouble, seconds=seconds)
                await pause(self._reactor, seconds)

    async def _try_whatever_happens(self) -> float:
        try:
            return await self._try_once()
        except CancelledError:
            raise
        except Exception:
            _log.failure("{game}: the link failed unexpectedly.", game=self.bridge.name)
            self.trouble = "The link met an unexpected fault, which is in the log."
            return self._backoff.after_failure()

    async def _try_once(self) -> float:
        """Returns how long to wait before the next try."""
        self.state = "connecting"
        game, credentials = self.bridge.settings.game, self.bridge.settings.credentials
        try:
            session = await connect(self._reactor, game, game.bot, credentials.password)
        except Refusal as refusal:
            self.trouble = str(refusal)
            if isinstance(refusal, TurnedAway):
                return self._backoff.after_refusal(benefit_of_doubt=2)
            if isinstance(refusal, Unreachable):
                return self._backoff.after_failure()
            self.trouble += " Mend that, with help from 'mushbridge doctor', then reload."
            return self._backoff.after_refusal()
        self.state, self.trouble, since = "connected", "", self._reactor.seconds()
        self.bridge.counts["connections"] += 1
        _log.info(_LOGGED_IN, game=self.bridge.name, server=session.version, bot=game.bot)
        try:
            self.trouble = await self.bridge.serve(session)
        finally:
            session.close()
        if self._reactor.seconds() - since >= _STEADY_SECONDS:
            self._backoff.reset()
        return self._backoff.after_failure()

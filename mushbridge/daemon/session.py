"""One connection to a game: logging in, and asking it questions."""

import re
import secrets
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from twisted.internet import defer, error
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import HostnameEndpoint, connectProtocol, wrapClientTLS
from twisted.python.failure import Failure

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt
from mushbridge.config import Address
from mushbridge.daemon.reactor import Reactor, pause
from mushbridge.daemon.telnet import GameTelnet
from mushbridge.game.dialect import Dialect
from mushbridge.game.servers import DIALECTS, detect

LOGIN_SECONDS = 10
# How long a server may stay silent at first, and how long after a refusal we still hope to be in.
_GREETING_SECONDS = 2
_DOUBT_SECONDS = 3
# Past its burst a game runs one command a second, so a long script may take this long.
SCRIPT_SECONDS = 150

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_REFUSALS = {phrase for dialect in DIALECTS.values() for phrase in dialect.refusals}


class Unreachable(Refusal):
    """The game is down or the link failed: worth trying again soon."""


class TurnedAway(Unreachable):
    """The game spoke, but did not let us in. It may be full, or the site may be banned."""


class LoginRefused(Refusal):
    """Trying again cannot help until someone changes something."""


class Session(GameTelnet):
    """`listener` hears every line. `mark` is unguessable, and is in each answer to `think`."""

    dialect: Dialect
    version: str

    def __init__(self, reactor: Reactor) -> None:
        super().__init__(self._heard)
        self.listener: Callable[[str], None] | None = None
        self.keep_colour = False
        self._reactor: Any = reactor
        self.mark = secrets.token_hex(4)
        self._recent: deque[str] = deque(maxlen=300)
        self._waiting: list[tuple[Callable[[str], object], Deferred[str]]] = []
        self._lost: str | None = None
        self._spoken = False

    def dataReceived(self, data: bytes) -> None:
        super().dataReceived(data)
        if not self._spoken:
            # Wakes a login that waits for the server to speak, though no line has ended.
            self._spoken = True
            self._heard("")

    def hear_only(self, *marks: str) -> None:
        """Skip each line that holds none of these and does not answer one of our questions."""
        self.sieve(self.mark, *marks)

    def _heard(self, line: str) -> None:
        if "\x1b" in line and not self.keep_colour:
            line = _COLOUR.sub("", line)
        self._recent.append(line[:200])
        if self.listener:
            self.listener(line)
        for waiter in [waiter for waiter in self._waiting if waiter[0](line)]:
            waiter[1].callback(line)

    def connectionLost(self, reason: Failure | None = None) -> None:
        self._end(describe(reason.value if reason else None))

    def _end(self, why: str) -> None:
        self._lost = self._lost or why
        while self._waiting:
            self._waiting[0][1].errback(Unreachable(self._lost))

    async def ended(self) -> str:
        """Waits for the connection to end, and says why it did."""
        try:
            return await self.expect(lambda line: False, None)
        except Unreachable as fault:
            return str(fault)

    def close(self, why: str = "The connection was closed.") -> None:
        """Hang up at once: a frozen link would never finish a polite goodbye."""
        if self._lost is None:
            transport: Any = self.transport
            transport.abortConnection()
            self._end(why)

    async def expect(self, wanted: Callable[[str], object], seconds: float | None) -> str:
        """The next line that `wanted` accepts."""
        if self._lost is not None:
            raise Unreachable(self._lost)
        waiter: tuple[Callable[[str], object], Deferred[str]] = (wanted, Deferred())
        self._waiting.append(waiter)
        try:
            if seconds is not None:
                waiter[1].addTimeout(seconds, self._reactor)
            return await waiter[1]
        except defer.TimeoutError:
            raise Unreachable(f"The game did not answer within {seconds:g} seconds.") from None
        finally:
            self._waiting.remove(waiter)

    async def think(self, softcode: str, seconds: float | None = SCRIPT_SECONDS) -> str:
        """What the game makes of some softcode."""
        token = self._ask(softcode)
        return (await self.expect(lambda line: token in line, seconds)).partition(token)[2]

    def _ask(self, softcode: str) -> str:
        """Returns what the answer will follow: a prompt or a NOSPOOF tag may come before it.

        Evaluation drops the backslash, so that an echo of the question is not taken for its answer.
        """
        serial = secrets.token_hex(4)
        self.send(f"think {self.mark}\\-{serial}={softcode}")
        return f"{self.mark}-{serial}="

    def is_own(self, line: str) -> bool:
        """Whether a line is the answer to one of this session's own questions."""
        return self.mark in line

    async def pause(self, seconds: float) -> None:
        await pause(self._reactor, seconds)

    async def run(self, commands: list[str]) -> list[str]:
        self._recent.clear()
        for command in commands:
            self.send(command)
        await self.think("")
        return list(self._recent)[:-1]

    async def log_in(self, name: str, password: str) -> None:
        """No server has a fixed text for success, so ask something that only a player can."""
        try:
            with suppress(Unreachable):
                await self.expect(
                    lambda line: self._spoken, 0 if self._spoken else _GREETING_SECONDS
                )
            quoted = f'"{name}"' if " " in name else name
            self.send(f"connect {quoted} {password}".rstrip())
            token = self._ask("[version()]")
            answer = await self.expect(
                lambda line: token in line or any(no in line for no in _REFUSALS), LOGIN_SECONDS
            )
        except Unreachable as fault:
            said = [line.strip() for line in self._recent if re.search("[a-z]{2}", line)]
            if not said:
                raise
            last = " / ".join(said[-3:])
            last = last.replace(password, "***") if password else last
            raise TurnedAway(
                f"The game did not let {name} in. It may be full or closed, or this site may be "
                f"banned. {fault} Its last words: {excerpt(last, 200)}"
            ) from None
        if token not in answer:
            # Any player can send those words, and a connect screen can hold them.
            try:
                answer = await self.expect(lambda line: token in line, _DOUBT_SECONDS)
            except Unreachable:
                raise LoginRefused(f"The game has no player {name} with that password.") from None
        self.version = answer.partition(token)[2]
        self.dialect = detect(self.version)
        self.own_encoding = self.dialect.encoding


async def connect(reactor: Reactor, address: Address, name: str, password: str) -> Session:
    """A logged-in session, or a refusal that says why not."""
    session = Session(reactor)
    endpoint = endpoint_for(reactor, address, LOGIN_SECONDS)
    try:
        await connectProtocol(endpoint, session)
    except defer.CancelledError:
        raise
    except Exception as error:
        raise Unreachable(f"Cannot reach {address}. {describe(error)}") from None
    try:
        await session.log_in(name, password)
    except BaseException:
        session.close()
        raise
    return session


def endpoint_for(reactor: Any, address: Address, seconds: float) -> Any:
    endpoint: Any = HostnameEndpoint(reactor, address.host, address.port, timeout=seconds)
    if not address.secure:
        return endpoint
    try:
        from mushbridge.daemon import tls
    except ImportError:
        raise Refusal(
            "TLS needs the tls extra. In the mushbridge folder: pip install '.[tls]'"
        ) from None
    trust: Any = tls.Trust(address)
    try:
        return wrapClientTLS(trust, endpoint)
    except NotImplementedError:
        # Twisted looks for OpenSSL only once, as it is imported.
        raise Refusal("The tls extra was installed after the daemon started: restart it.") from None


def describe(fault: BaseException | None) -> str:
    if isinstance(fault, error.ConnectionRefusedError):
        return "Nothing is listening there: the game is down, or the port is wrong."
    if isinstance(fault, error.DNSLookupError):
        return "The host name was not found."
    if isinstance(fault, error.TimeoutError | error.ConnectingCancelledError):
        return "The connection timed out."
    if fault is None or isinstance(fault, error.ConnectionClosed):
        return "The connection closed."
    if isinstance(fault, Refusal):
        return str(fault)
    if type(fault).__module__.startswith("OpenSSL"):
        return f"TLS failed ({fault}). Check that this is the game's TLS port."
    return f"{str(fault).rstrip('.')}."

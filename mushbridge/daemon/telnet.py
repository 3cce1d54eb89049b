"""Bytes to lines: telnet negotiation, then whole lines of bounded length."""

import re
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from twisted.conch.telnet import IAC, Telnet

LINE_BYTES = 64 * 1024

_CHARSET = bytes([42])
_REQUEST, _ACCEPTED, _REJECTED = b"\1", b"\2", b"\3"
_SUBNEGOTIATION_BYTES = 1024
# Text up to the next telnet command. A doubled IAC is the letter with that code.
_TEXT = re.compile(rb"(?:[^\xff]++|\xff\xff)++")
_QUICKACK = getattr(socket, "TCP_QUICKACK", None)


class GameTelnet(Telnet):
    """Agrees to UTF-8 if the server offers it, and refuses every other option.

    It never opens a negotiation: early telnet bytes spoil a PennMUSH login.
    """

    def __init__(self, on_line: Callable[[str], None]) -> None:
        super().__init__()
        self.negotiationMap[_CHARSET] = self._charset
        # What the server speaks unless it agrees to UTF-8. That is known only after logging in.
        self.own_encoding = "utf-8"
        self._agreed_utf8 = False
        self._on_line = on_line
        self._partial = b""
        self._discarding = False
        self._socket: Any = None
        self._marks: tuple[bytes, ...] = ()

    @property
    def encoding(self) -> str:
        return "utf-8" if self._agreed_utf8 else self.own_encoding

    def sieve(self, *marks: str) -> None:
        """From now on skip, unread, each line that holds none of these."""
        self._marks = tuple(mark.encode() for mark in marks)

    def connectionMade(self) -> None:
        # Under TLS, the TCP transport is one layer down.
        tcp: Any = getattr(self.transport, "transport", self.transport)
        if hasattr(tcp, "setTcpNoDelay"):
            tcp.setTcpNoDelay(True)
            self._socket = tcp.getHandle()

    def enableLocal(self, option: bytes) -> bool:
        return option == _CHARSET

    def enableRemote(self, option: bytes) -> bool:
        return option == _CHARSET

    def disableLocal(self, option: bytes) -> None:
        """Nothing to undo: the encoding, once agreed, stays."""

    disableRemote = disableLocal

    def _charset(self, data: list[bytes]) -> None:
        offer = b"".join(data)
        if offer[:1] == _REQUEST:
            names = offer[2:].split(offer[1:2] or b" ")
            utf8 = next((name for name in names if name.upper() == b"UTF-8"), None)
            self._agreed_utf8 = utf8 is not None
            self.requestNegotiation(_CHARSET, _ACCEPTED + utf8 if utf8 else _REJECTED)

    def dataReceived(self, data: bytes) -> None:
        if _QUICKACK and self._socket:
            # Servers leave Nagle on, so a delayed ACK would hold their next line for 40 ms.
            with suppress(OSError):
                self._socket.setsockopt(socket.IPPROTO_TCP, _QUICKACK, 1)
        while data:
            data = self._step(data)

    def _step(self, data: bytes) -> bytes:
        """Take text in bulk, and give Twisted only the telnet commands, a byte at a time.

        Twisted raises on a command it does not know, and would lose the text around it.
        """
        if self.state == "data" and IAC not in data:
            self.applicationDataReceived(data)
            return b""
        if self.state == "data" and (text := _TEXT.match(data)):
            self.applicationDataReceived(text[0].replace(IAC * 2, IAC))
            return data[text.end() :]
        for place in range(len(data)):
            try:
                super().dataReceived(data[place : place + 1])
            except (ValueError, IndexError, AssertionError):
                self.state = "data"
            if len(getattr(self, "commands", ())) > _SUBNEGOTIATION_BYTES:
                self.state, self.commands = "data", []
            if self.state == "data":
                break
        return data[place + 1 :]

    def applicationDataReceived(self, data: bytes) -> None:
        whole, ending, self._partial = (self._partial + data).rpartition(b"\n")
        if ending and self._discarding:
            self._discarding = False
            _, ending, whole = whole.partition(b"\n")
        for line in self._lines(whole) if ending else ():
            if len(line) <= LINE_BYTES:
                self._on_line(line.strip(b"\r\0").decode(self.encoding, errors="replace"))
        if len(self._partial) > LINE_BYTES:
            # The tail of an endless line must not pass for a line of its own.
            self._partial, self._discarding = b"", True

    def _lines(self, text: bytes) -> list[bytes]:
        if not self._marks:
            return text.split(b"\n")
        found = {}
        for mark in self._marks:
            end = 0
            while (place := text.find(mark, end)) >= 0:
                start, end = text.rfind(b"\n", 0, place) + 1, text.find(b"\n", place)
                end = len(text) if end < 0 else end
                found[start] = text[start:end]
        return [found[start] for start in sorted(found)]

    def send(self, line: str) -> None:
        transport: Any = self.transport
        one_line = line.replace("\r", " ").replace("\n", " ")
        data = one_line.encode(self.encoding, errors="replace")
        transport.write(data.replace(IAC, IAC * 2) + b"\r\n")

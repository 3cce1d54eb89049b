"""Logins to servers that cannot be had for real, played by a scripted peer."""

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor
from twisted.internet.protocol import Factory
from twisted.protocols.basic import LineReceiver

from mushbridge.basics.errors import Refusal
from mushbridge.config import Address
from mushbridge.daemon.session import connect


class OtherServer(LineReceiver):
    def connectionMade(self):
        self.sendLine(b"Welcome")

    def lineReceived(self, line):
        if line.startswith(b"think "):
            self.sendLine(line[6:].replace(b"\\", b"").replace(b"[version()]", b"TinyMUSH 3.1"))


class Parrot(OtherServer):
    def lineReceived(self, line):
        self.sendLine(b"I do not understand: " + line)
        self.transport.loseConnection()


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        (OtherServer, "works only with TinyMUX, PennMUSH and RhostMUSH"),
        (Parrot, "did not let Bot in"),
    ],
)
@ensureDeferred
async def test_an_unknown_server_is_refused_and_the_password_never_quoted(server, cause):
    listener = reactor.listenTCP(0, Factory.forProtocol(server), interface="127.0.0.1")
    try:
        with pytest.raises(Refusal, match=cause) as refusal:
            await connect(reactor, Address(port=listener.getHost().port), "Bot", "Hunter22")
    finally:
        await listener.stopListening()
    assert "Hunter22" not in str(refusal.value)

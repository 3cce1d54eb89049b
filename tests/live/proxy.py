"""A loopback proxy between the daemon and the game, which can be cut, frozen or spoken through."""

from twisted.internet import reactor
from twisted.internet.protocol import ClientCreator, Factory, Protocol


class _End(Protocol):
    peer, gone, passed = None, False, b""

    def __init__(self, frozen):
        self.frozen, self.held = frozen, b""

    def connectionMade(self):
        self.transport.setTcpNoDelay(True)

    def dataReceived(self, data):
        self.held += data
        if self.peer and not self.frozen(self.held):
            self.peer.transport.write(self.held)
            self.passed, self.held = self.passed[-100_000:] + self.held, b""

    def connectionLost(self, reason):
        self.gone = True
        if self.peer and not self.frozen(b""):
            self.peer.transport.loseConnection()


class Proxy:
    """`stuck` holds the directions that pass nothing, not even a hang-up: "up" is to the game.

    That direction also sticks when the daemon sends the bytes in `stick_at`.
    """

    def __init__(self, game_port, tls=None):
        self.stuck, self.pairs, self._game_port = set(), [], game_port
        self.stick_at = None
        factory = Factory.forProtocol(self._accept)
        if tls:
            self._listener = reactor.listenSSL(0, factory, tls, interface="127.0.0.1")
        else:
            self._listener = reactor.listenTCP(0, factory, interface="127.0.0.1")
        self.port = self._listener.getHost().port

    def _sticks_up(self, held):
        if self.stick_at and self.stick_at in held:
            self.stuck.add("up")
            self.stick_at = None
        return "up" in self.stuck

    def _accept(self):
        daemon = _End(self._sticks_up)

        def joined(game):
            daemon.peer, game.peer = game, daemon
            self.pairs.append((daemon, game))
            daemon.dataReceived(b"")

        creator = ClientCreator(reactor, _End, lambda held: "down" in self.stuck)
        creator.connectTCP("127.0.0.1", self._game_port).addCallbacks(
            joined, lambda _: daemon.transport.loseConnection()
        )
        return daemon

    @property
    def game_end(self):
        return self.pairs[-1][1]

    def inject(self, data):
        """Send the daemon bytes as if from the game."""
        self.pairs[-1][0].transport.write(data)

    def thaw(self):
        self.stuck.clear()
        for pair in self.pairs:
            for end in pair:
                end.dataReceived(b"")

    def cut(self):
        """Drop every connection, and whatever was held in it."""
        for pair in self.pairs:
            for end in pair:
                end.peer = None
                if not end.gone:
                    end.transport.abortConnection()
        self.pairs.clear()
        self.stuck.clear()

    def close(self):
        self.cut()
        return self._listener.stopListening()

"""Doctor's own connection to a game, and the lines of its report.

Doctor logs in as the bot on a connection of its own, which has its own quota. Its batches settle
nothing and leave the game's idea of "online" alone, so a running daemon is not disturbed.
"""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from mushbridge.config import Config
from mushbridge.daemon.session import Session, Unreachable, connect
from mushbridge.game import batch, wire
from mushbridge.protocol.messages import Line

ANSWER_SECONDS = 8

L = TypeVar("L")


@dataclass(frozen=True)
class Check:
    """A check has failed if it has a `mend`. If it was not `tried`, its `finding` says why."""

    subject: str
    finding: str
    mend: str = ""
    tried: bool = True


def reinstall(config: Config, name: str) -> str:
    return f"mushbridge install {config.games[name]} --wizard NAME --game {name}"


class Visit:
    """`told` is every line that the bot has been sent, as it came."""

    def __init__(self, session: Session, config: Config, name: str) -> None:
        self.session, self.config, self.name = session, config, name
        self.game, self.secret = config.games[name], config.credentials(name).secret
        self.reinstall = reinstall(config, name)
        self.told: list[str] = []
        session.listener = self.told.append

    def read(self, line: str) -> Line | None:
        return wire.read(line, self.secret, self.session.dialect)

    async def think(self, softcode: str) -> str:
        return await self.session.think(softcode, ANSWER_SECONDS)

    async def send(self, item: batch.Item) -> Line | None:
        """The object's acknowledgement, or None if none comes."""
        name = secrets.token_hex(6)
        self.told.clear()
        self.session.send(batch.line(name, [item]))
        return self.read(await self.until(lambda line: name in line))

    async def until(self, wanted: Callable[[str], object], seconds: float = ANSWER_SECONDS) -> str:
        """The first such line since the last item was sent, or nothing if none comes."""
        if not any(map(wanted, self.told)):
            with suppress(Unreachable):
                await self.session.expect(wanted, seconds)
        return next(filter(wanted, self.told), "")

    async def hear(
        self, kind: type[L], wanted: Callable[[L], bool], seconds: float = ANSWER_SECONDS
    ) -> L | None:
        """The same, for one kind of the object's own lines."""

        def fitting(text: str) -> L | None:
            line = self.read(text)
            return line if isinstance(line, kind) and wanted(line) else None

        return fitting(await self.until(fitting, seconds))

    def judge(self, subject: str, well: bool, good: str, bad: str) -> Check:
        return Check(subject, good) if well else Check(subject, bad, self.reinstall)


@asynccontextmanager
async def visiting(reactor: Any, config: Config, name: str) -> AsyncIterator[Visit]:
    game = config.games[name]
    session = await connect(reactor, game, game.bot, config.credentials(name).password)
    try:
        yield Visit(session, config, name)
    finally:
        session.close()

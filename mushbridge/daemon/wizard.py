"""A wizard's login for install, which may send more commands than one connection's burst."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Self

from mushbridge.config import Address
from mushbridge.daemon.reactor import Reactor
from mushbridge.daemon.session import Session, connect

# A stock game's burst of 100, less the login and a margin.
_COMMANDS_A_LOGIN = 90


class WizardLogin:
    """Logs in again whenever the burst is spent: past it, a game runs one command a second."""

    def __init__(self, session: Session, log_in: Callable[[], Awaitable[Session]]) -> None:
        self.session, self._log_in, self._left = session, log_in, _COMMANDS_A_LOGIN

    @classmethod
    async def open(cls, reactor: Reactor, address: Address, name: str, password: str) -> Self:
        log_in = partial(connect, reactor, address, name, password)
        return cls(await log_in(), log_in)

    async def think(self, softcode: str) -> str:
        await self._spend(1)
        return await self.session.think(softcode)

    async def pause(self, seconds: float) -> None:
        await self.session.pause(seconds)

    async def run(self, commands: list[str]) -> list[str]:
        heard: list[str] = []
        for start in range(0, len(commands), _COMMANDS_A_LOGIN - 1):
            part = commands[start : start + _COMMANDS_A_LOGIN - 1]
            await self._spend(len(part) + 1)
            heard += await self.session.run(part)
        return heard

    async def _spend(self, commands: int) -> None:
        if commands > self._left:
            spent, self.session = self.session, await self._log_in()
            spent.close()
            self._left = _COMMANDS_A_LOGIN
        self._left -= commands

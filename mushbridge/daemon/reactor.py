"""What the daemon asks of Twisted's reactor, so that a test can pass in another."""

from collections.abc import Callable
from typing import Any, Protocol

from twisted.internet import task
from twisted.internet.defer import Deferred


class Timer(Protocol):
    def cancel(self) -> None: ...


class Reactor(Protocol):
    """`seconds` must never jump, since every timer runs by it. It is not the time of day."""

    def seconds(self) -> float: ...

    def callLater(self, delay: float, action: Callable[..., Any], /, *args: Any) -> Timer: ...

    def callFromThread(self, action: Callable[..., Any], /, *args: Any) -> None: ...


def pause(reactor: Reactor, seconds: float) -> Deferred[None]:
    clock: Any = reactor
    return task.deferLater(clock, seconds)

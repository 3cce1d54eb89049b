"""Running one coroutine under Twisted's reactor, from a plain command."""

import signal
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import click
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

T = TypeVar("T")


def react(work: Callable[[Any], Coroutine[Any, Any, T]]) -> T:
    """Returns the coroutine's result, or raises what it raised."""
    from twisted.internet import reactor as installed

    reactor: Any = installed
    # Twisted's timers run on the time of day, so setting the clock back would stop them all.
    reactor.seconds = time.monotonic
    outcome: list[T | Failure] = []

    def finish(result: T | Failure) -> None:
        outcome.append(result)
        reactor.stop()

    reactor.callWhenRunning(lambda: Deferred.fromCoroutine(work(reactor)).addBoth(finish))
    reactor.run()
    if not outcome:
        raise click.Abort
    if isinstance(outcome[0], Failure):
        outcome[0].raiseException()
    return outcome[0]


def on_signal(reactor: Any, action: Callable[[], object], *signals: signal.Signals) -> None:
    for each in signals:
        signal.signal(each, lambda *_: reactor.callFromThread(action))


def first_signal(reactor: Any, *signals: signal.Signals) -> Deferred[None]:
    """Fires on the first of these signals, in place of Twisted's own abrupt stop."""
    came: Deferred[None] = Deferred()
    on_signal(reactor, lambda: came.called or came.callback(None), *signals)  # type: ignore[func-returns-value]
    return came

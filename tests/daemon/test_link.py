from random import Random
from types import SimpleNamespace

import pytest
from twisted.internet import endpoints, task
from twisted.logger import Logger

from mushbridge.basics.errors import Refusal
from mushbridge.config import Credentials, Game
from mushbridge.daemon import link
from mushbridge.daemon.link import Backoff, Link
from mushbridge.daemon.session import endpoint_for


def test_reconnects_start_soon_back_off_and_are_jittered():
    waits = [
        [backoff.after_failure() for _ in range(2000)]
        for backoff in (Backoff(Random(n)) for n in (1, 2))
    ]
    assert sum(waits[0][:3]) < 4
    assert all(20 < wait < 40 for wait in waits[0][12:])
    assert waits[0] != waits[1]
    assert Backoff(Random(1)).after_refusal() >= 45


def test_an_unexpected_error_is_logged_and_the_link_is_tried_again(monkeypatch):
    tries, logged, clock = [], [], task.Clock()

    async def connect(*arguments):
        tries.append(clock.seconds())
        raise ZeroDivisionError

    monkeypatch.setattr(link, "connect", connect)
    monkeypatch.setattr(link, "_log", Logger(observer=logged.append))
    settings = SimpleNamespace(game=Game(), credentials=Credentials("", ""))
    kept = Link(clock, SimpleNamespace(name="main", settings=settings))
    kept.start()
    clock.pump([1, 2])
    kept.stop()
    assert tries == [0, 1, 3]
    assert [e["log_failure"].type for e in logged if "log_failure" in e] == [ZeroDivisionError] * 3
    assert "unexpected fault" in kept.trouble
    assert not clock.getDelayedCalls()


def test_tls_that_was_installed_under_a_running_daemon_asks_for_a_restart(monkeypatch):
    monkeypatch.setattr(endpoints, "TLSMemoryBIOFactory", None)
    from twisted.internet import reactor

    with pytest.raises(Refusal, match="restart it"):
        endpoint_for(reactor, Game(tls=True), 1)

"""What is said unasked, and a bridge that outlives its own faults."""

import pytest
import pytest_twisted
from pytest_twisted import ensureDeferred
from twisted.internet import reactor, threads

from mushbridge.config import Config
from mushbridge.daemon import bridge as bridging
from mushbridge.daemon.ledger_thread import LedgerThread
from mushbridge.daemon.link import Link
from mushbridge.delivery.machine import Delivery
from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import EVERYONE, STAFF
from tests.live.harness import BRIDGE, until
from tests.live.hostile import hostile_texts
from tests.support import shipped_rules


@pytest_twisted.async_yield_fixture()
async def bridge(game, proxy):
    """The daemon's bridge, in this process, so that a test can call it."""
    config = Config.load(game.config)
    settings = bridging.Settings(config.games["main"], config.credentials("main"), shipped_rules())
    ledger = LedgerThread(reactor, open_for_writing(config.ledger))
    workers = bridging.Workers(reactor, ledger, threads.deferToThread)
    link = Link(reactor, bridging.Bridge("main", "daemon1", settings, workers))
    link.start()
    await until(lambda: link.bridge.serving)
    yield link.bridge
    link.stop()
    await link.bridge.reveal()
    await ledger.stop()


@ensureDeferred
async def test_a_notice_reaches_its_people_once_and_as_text(game, proxy, bridge):
    ann, bob, wizard = await game.player("Ann"), await game.player("Bob"), game.wizard
    await game.wizard.run([f"@teleport *Bob={await game.elsewhere()}"])
    dbrefs = {client: await client.think("%#") for client in (ann, bob, wizard)}
    assert await bridge.announce((EVERYONE,), "For all.") == set(dbrefs.values())
    assert await bridge.announce((STAFF,), "For staff.") == {dbrefs[wizard]}
    anns = (await wizard.think(f"[u({BRIDGE}/ID,{dbrefs[ann]})]"),)
    hostile = f"<{' '.join(hostile_texts(game.dialect)[:60])}>"
    assert await bridge.announce(anns, hostile) == {dbrefs[ann]}
    # The game shows this one, but the daemon never hears so, and sends it again.
    proxy.stuck.add("down")
    done = bridge.announce(anns, "Resent.")
    await ann.sees("Resent.")
    proxy.cut()
    await done
    assert b"Resent." in proxy.pairs[-1][0].passed
    assert await ann.news() == f"<Dice> For all.\n<Dice> {hostile}\n<Dice> Resent."
    assert await bob.news() == "<Dice> For all."


@pytest.mark.parametrize(("owner", "method"), [(Delivery, "_send"), (Records, "resume_above")])
@ensureDeferred
async def test_a_fault_is_logged_and_the_bridge_carries_on(
    game, proxy, bridge, monkeypatch, owner, method
):
    ann, logged = await game.player("Ann"), []

    def fail_once(*arguments):
        monkeypatch.setattr(owner, method, sound)
        raise ZeroDivisionError

    sound = getattr(owner, method)
    monkeypatch.setattr(owner, method, fail_once)
    monkeypatch.setattr(bridging._log, "failure", lambda text, **fields: logged.append(text))
    if owner is Records:
        proxy.cut()
    else:
        # It is drawn, and then the batch that would show it fails.
        ann.roll()
    await until(lambda: logged)
    await until(lambda: bridge.serving)
    ann.roll()
    await until(lambda: len(ann.results()) == len(ann.sent))
    assert len(logged) == 1

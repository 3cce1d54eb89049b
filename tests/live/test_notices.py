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
from tests.live.harness import BRIDGE, PASSWORD, until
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


DOWN, BACK = "<Dice> The dice are down", "<Dice> The dice are back"


async def swept(game):
    """Wait for the object's next sweep, and for all that it says."""
    due = await game.until(f"[get({BRIDGE}/DUE)]", lambda due: due != "0")
    await game.until(f"[get({BRIDGE}/DUE)]", lambda later: later != due)
    await game.drain()


async def backdate(game, seconds):
    """As if the daemon had been silent for so much longer."""
    for name in ("BEAT", "AWAY"):
        await game.store(BRIDGE, name, f"[max(sub(0[get({BRIDGE}/{name})],{seconds}),0)]")


def told(client, what):
    return sum(line.startswith(what) for line in client.lines)


@ensureDeferred
async def test_staff_hear_that_the_dice_are_down_and_back_though_nobody_rolls(game):
    ann, wizard = await game.player("Ann"), game.wizard
    await game.start()
    await game.daemon.stop()
    await backdate(game, 25)
    await swept(game)
    await game.start()
    assert told(wizard, "<Dice>") == 0, "a quick restart made a noise"

    game.daemon.kill()
    await backdate(game, 50)
    await wizard.sees(DOWN)
    await wizard.run([f"@pcreate Wiz={PASSWORD}", "@set *Wiz=royalty"])
    game.made.append("Wiz")
    await game.unhinder("*Wiz")
    later = await game.log_in("Wiz")
    await later.sees(DOWN)
    await swept(game)
    await game.start()
    await later.sees(BACK)
    await game.drain()
    assert [told(each, what) for each in (wizard, later) for what in (DOWN, BACK)] == [1] * 4
    assert told(ann, "<Dice>") == 0


@ensureDeferred
async def test_the_watch_goes_on_after_the_game_has_been_down(own_server, game):
    await game.start()
    game.daemon.kill()
    await backdate(game, 3600)
    game.wizard.send("@shutdown")
    await until(lambda: game.server.process.poll() is not None)
    game.server.kill()
    game.server.start()
    await game.enter_as_wizard()
    await swept(game)
    assert told(game.wizard, DOWN) == 0, "the daemon was given no time to come back"
    await backdate(game, 50)
    await game.wizard.sees(DOWN)

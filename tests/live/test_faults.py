"""Under each fault: nothing is drawn twice, shown twice or shown unrecorded, and nobody meets
silence. `Game.audit` checks all of that."""

import os
import random
import resource
import shutil
import signal
import socket
import sqlite3
import sys
from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from mushbridge.ledger.database import open_for_writing
from tests.live import processes
from tests.live.harness import BRIDGE, pause, until
from tests.support import roll_number


async def cast(game):
    await game.start(limits={"burst": 1000})
    players = [await game.player(name) for name in ("Ann", "Bob", "Carol")]
    await players[0].sees(players[0].roll())
    return players


async def roll_for_a_while(players, rolls, gap=0.002):
    for turn in range(rolls):
        players[turn % len(players)].roll()
        await pause(gap)


async def recorded_but_unshown(game, proxy, player):
    """A roll whose result is stuck on its way to the game."""
    reason = player.roll()
    proxy.stick_at = reason.encode()
    await until(lambda: "up" in proxy.stuck)
    assert reason in [roll["reason"] for roll in await game.ledger()]
    return reason


@ensureDeferred
async def test_kill_9_at_random_moments(game):
    players, chance = await cast(game), random.Random(9)
    for _ in range(8):
        await roll_for_a_while(players, chance.randint(3, 20), gap=chance.random() / 1000)
        game.daemon.kill()
        await roll_for_a_while(players, 3)
        await game.launch().ready()
    await roll_for_a_while(players, 3)
    await game.audit(*players)


@ensureDeferred
async def test_a_roll_recorded_before_a_crash_is_shown_late(game, proxy):
    ann, bob, carol = await cast(game)
    reason = await recorded_but_unshown(game, proxy, ann)
    game.daemon.kill()
    proxy.cut()
    await game.wizard.run([f"@teleport *Ann={await game.elsewhere()}"])
    await game.launch().ready()
    assert (await ann.sees(reason)).startswith("<Dice> (late) Ann rolls")
    assert await bob.sees(reason) == await ann.sees(reason)
    await game.audit(ann, bob, carol)


@pytest.mark.parametrize("lost", ["requests", "acknowledgements"])
@ensureDeferred
async def test_the_link_is_cut(game, proxy, lost):
    players = await cast(game)
    if lost == "acknowledgements":
        reason = await recorded_but_unshown(game, proxy, players[0])
        proxy.stuck = {"down"}
        proxy.pairs[-1][0].dataReceived(b"")
        await players[0].sees(reason)
    else:
        proxy.stuck.add("down")
        await roll_for_a_while(players, 6)
        await game.drain()
    proxy.cut()
    await game.daemon.ready(times=2)
    await roll_for_a_while(players, 6)
    await game.audit(*players)


@ensureDeferred
async def test_the_link_freezes_silently(game, proxy):
    ann, bob, carol = await cast(game)
    reason = await recorded_but_unshown(game, proxy, ann)
    proxy.stuck.add("down")
    bob.roll()
    await bob.think("")
    # The promise is 15 seconds. A timer in the game is held up by whatever holds up the object's.
    game.wizard.send("@wait 15=@pemit *Bob=Time is up.")
    warning = await bob.sees("A result may still come")
    assert "Time is up." not in bob.lines[: bob.lines.index(warning)]
    await game.daemon.logs("The game stopped answering")
    proxy.thaw()
    await ann.sees(reason)
    await game.audit(ann, bob, carol)
    assert bob.results() == []


@ensureDeferred
async def test_a_stale_request_is_never_drawn(game):
    players = await cast(game)
    game.daemon.process.send_signal(signal.SIGSTOP)
    players[1].roll()
    await players[1].sees("A result may still come")
    # The game counts whole seconds, so its warning may come a little before the request is stale.
    await pause(1.5)
    game.daemon.process.send_signal(signal.SIGCONT)
    await players[1].sees("took too long")
    await game.audit(*players)


@ensureDeferred
async def test_the_game_restarts_in_place(game, proxy):
    players = await cast(game)
    reason = await recorded_but_unshown(game, proxy, players[0])
    await game.restart()
    proxy.thaw()
    await players[0].sees(reason)
    await roll_for_a_while(players, 6)
    await game.audit(*players)


@pytest.mark.parametrize("how", ["shutdown", "crash"])
@ensureDeferred
async def test_the_game_goes_down(own_server, game, proxy, how):
    players = await cast(game)
    await game.wizard.run(["@admin fork_dump=no", "@dump"])
    reason = await recorded_but_unshown(game, proxy, players[0])
    # Until the players are back, there is nobody to show it to.
    game.daemon.process.send_signal(signal.SIGSTOP)
    if how == "shutdown":
        game.wizard.send("@shutdown")
        await until(lambda: game.server.process.poll() is not None)
    game.server.kill()
    proxy.cut()
    game.server.start()
    await game.enter_as_wizard()
    returned = [await game.log_in(player.name) for player in players]
    for before, after in zip(players, returned, strict=True):
        after.lines[:0], after.sent = before.lines, before.sent
    game.daemon.process.send_signal(signal.SIGCONT)
    assert "(late)" in await returned[0].sees(reason)
    await roll_for_a_while(returned, 6)
    await game.audit(*returned)


@ensureDeferred
async def test_the_bot_is_booted(game):
    players = await cast(game)
    await roll_for_a_while(players, 9)
    game.wizard.send("@boot *DiceBot")
    await roll_for_a_while(players, 9)
    await game.daemon.ready(times=2)
    await roll_for_a_while(players, 3)
    await game.audit(*players)


@ensureDeferred
async def test_the_bot_reads_too_slowly(game, proxy):
    players = await cast(game)
    transport = proxy.game_end.transport
    transport.pauseProducing()
    transport.getHandle().setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    flood = "[null(iter(lnum(900),pemit(*DiceBot,repeat(x,7000))))]"
    await game.wizard.run(["@set me=sidefx"])
    await game.wizard.think(flood)
    await roll_for_a_while(players, 3)
    await game.drain()
    await game.wizard.think(flood)
    transport.resumeProducing()
    await roll_for_a_while(players, 3)
    await game.audit(*players)


@ensureDeferred
async def test_the_bots_output_is_flushed(game, proxy):
    """TinyMUX keeps a blocked socket's output, so the proxy drops it as other servers do."""
    players = await cast(game)
    proxy.stuck.add("down")
    for player in players:
        reason = player.roll()
        await until(lambda: reason.encode() in proxy.game_end.held)  # noqa: B023
    held = proxy.game_end.held
    middle_of_first, middle_of_second = held.index(b" roll "), held.index(b"Bob-0-")
    proxy.game_end.held = held[:middle_of_first] + b"<Output Flushed>\r\n" + held[middle_of_second:]
    proxy.thaw()
    await players[1].sees("Your request was lost")
    await game.audit(*players)
    assert [len(player.results()) for player in players] == [1, 0, 1]


@ensureDeferred
async def test_the_object_is_halted(game, proxy):
    players = await cast(game)
    reason = await recorded_but_unshown(game, proxy, players[0])
    await game.wizard.run([f"@halt {BRIDGE}", f"@set {BRIDGE}=halt"])
    proxy.thaw()
    await game.daemon.logs("may be set HALT")
    report = await game.shell("doctor", fails=True)
    assert "HALT" in report or "halted" in report
    await game.wizard.run([f"@set {BRIDGE}=!halt"])
    await players[0].sees(reason)
    await roll_for_a_while(players, 3)
    await game.audit(*players)


@ensureDeferred
async def test_the_disk_is_full(game):
    """A limit on file size makes every write fail, as a full disk does, without needing root."""
    ann, bob, carol = await cast(game)
    pid, unlimited = game.daemon.process.pid, resource.RLIM_INFINITY
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, unlimited))
    await roll_for_a_while([ann, bob, carol], 6)
    await carol.sees("cannot write their record")
    await until(lambda: not any(player.unanswered() for player in (ann, bob, carol)))
    assert bob.results() == []
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    await bob.sees(bob.roll())
    await game.daemon.logs("can be written again")
    await game.audit(ann, bob, carol)


@ensureDeferred
async def test_the_ledger_is_slow_then_locked(game):
    ann, bob, carol = await cast(game)
    with closing(sqlite3.connect(game.folder / "ledger.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        reason = bob.roll()
        await pause(1.5)
        assert bob.results() == []
        other.execute("ROLLBACK")
        await bob.sees(reason)
        other.execute("BEGIN IMMEDIATE")
        carol.roll()
        await carol.sees("cannot write their record")
        assert "has locked" in await game.shell("doctor", fails=True)
    await roll_for_a_while([ann, bob, carol], 3)
    await game.audit(ann, bob, carol)


@ensureDeferred
async def test_a_slow_first_commit_does_not_cost_a_heartbeat_as_well(game, proxy):
    with closing(open_for_writing(game.folder / "ledger.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        game.launch()
        await until(lambda: proxy.pairs and b" ack " in proxy.game_end.passed)
        await pause(0.1)
    await game.daemon.ready()
    assert proxy.pairs[-1][0].passed.count(b"^same^") == 1


@ensureDeferred
async def test_the_ledger_is_moved_away(game):
    ann, bob, carol = await cast(game)
    ledger, away = game.folder / "ledger.sqlite", game.folder / "away"
    ledger.rename(away)
    bob.roll()
    await bob.sees("cannot write their record")
    assert "gone from under" in await game.shell("doctor", fails=True)
    away.rename(ledger)
    await carol.sees(carol.roll())
    await game.audit(ann, bob, carol)


@ensureDeferred
async def test_a_daemon_on_a_copy_draws_nothing_reveals_nothing_and_stays_away(game):
    players, first = await cast(game), game.daemon
    copy = game.folder / "elsewhere/mushbridge.toml"
    copy.parent.mkdir()
    shutil.copy(game.config, copy)
    await game.shell("backup", copy.parent / "ledger.sqlite")
    second = game.launch("--config", copy)
    await second.logs("heeds another daemon")
    for player in players * 3:
        await player.sees(player.roll())
    await second.logs("has left it")
    await game.audit(*players)
    assert len(await game.ledger("--config", copy)) == 1
    assert '"seed"' not in await game.shell("log", "--export", "staff", "--config", copy)
    assert "on another ledger" in await game.shell("doctor", "--config", copy, fails=True)
    await first.stop()
    assert "The dice are offline" in await players[0].ask("+roll 3d6")
    await second.reload()
    await second.ready()
    assert roll_number(await players[0].ask("+roll 6")) == 11


@ensureDeferred
async def test_sigterm_answers_what_was_already_asked(game):
    # The second signal may come as the interpreter shuts down, which a forked command skips.
    game.spawn = processes.fresh
    game.configure(offline_rolls=False)
    players = await cast(game)
    await roll_for_a_while(players, 30, gap=0)
    game.daemon.process.terminate()
    await roll_for_a_while(players, 30, gap=0.001)
    assert await game.daemon.stop() == 0
    await game.audit(*players)
    assert not any("lost" in line for player in players for line in player.lines)
    assert "still secret" not in await game.shell("verify")


@ensureDeferred
async def test_garbage_from_the_server_does_no_harm(game, proxy):
    players = await cast(game)
    noise = random.Random(4).randbytes(200_000)
    for data in (
        noise,
        b"\xff\xf0\r\n",
        b"\xff\xfa\xff\xf0\xff\x01",
        b"x" * 30_000_000,
        b"\xe6\x97",
    ):
        proxy.inject(data)
    proxy.inject(b"\r\n")
    await players[1].sees(players[1].roll())
    await game.audit(*players)


def faked_clock(game):
    """Settings for a daemon whose time of day is off by the seconds in the file `offset`."""
    # Only a new interpreter reads sitecustomize.
    game.spawn, folder = processes.fresh, game.folder
    (folder / "offset").write_text("0")
    (folder / "sitecustomize.py").write_text(
        "import pathlib, time\n"
        "real = time.time\n"
        f"offset = pathlib.Path({str(folder / 'offset')!r})\n"
        "time.time = lambda: real() + float(offset.read_text() or 0)\n"
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}


@ensureDeferred
async def test_the_daemons_clock_is_set_back(game):
    await game.launch(**faked_clock(game)).ready()
    ann = await game.player("Ann")
    (game.folder / "offset").write_text("-90")
    beat = await game.wizard.think(f"[get({BRIDGE}/BEAT)]")
    await game.until(f"[get({BRIDGE}/BEAT)]", lambda latest: int(latest) > int(beat) + 1)
    await ann.sees(ann.roll())
    await game.audit(ann)


@ensureDeferred
async def test_a_daemon_a_day_ahead_still_shows_what_it_recorded_before_a_crash(game, proxy):
    clock = faked_clock(game)
    (game.folder / "offset").write_text(str(25 * 3600))
    await game.launch(**clock).ready()
    ann = await game.player("Ann")
    reason = await recorded_but_unshown(game, proxy, ann)
    game.daemon.kill()
    proxy.cut()
    await game.launch(**clock).ready()
    assert "(late)" in await ann.sees(reason)
    await game.audit(ann)

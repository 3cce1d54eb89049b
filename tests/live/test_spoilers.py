"""One player against the rest. tests/bench/spoilers.py measures how long the rest wait."""

import re
import sqlite3
import time
from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from mushbridge.game.sandbox import free_port
from mushbridge.protocol.layouts import VERSION
from tests.live.harness import BRIDGE, PASSWORD, pause, until
from tests.live.test_faults import recorded_but_unshown
from tests.live.test_service import fetch
from tests.support import roll_number

BOOTH = "[get(*DiceBotKeeper/MUSHBRIDGE.ROOM)]"
# Uses up the function calls of whichever command causes it to be evaluated.
BURN = "[null(iter(lnum(900),iter(lnum(150),add(1,1))))]1"


async def pair(game, **settings):
    await game.start(**settings)
    return await game.player("Eve"), await game.player("Bob")


async def burning_listener(game, owner, room):
    """A thing that uses up the function calls of any command that is heard in its room."""
    listening = ["&HEAR THING=^*:think heard", "@set THING=monitor"]
    await game.thing(
        "Box", owner, room, f"&BURN THING={BURN}", "@lock/use THING=BURN/1", *listening
    )


def allowed_since(began):
    """A player's burst of 20, and one more for each second of the game's clock, whole or begun."""
    return 20 + int(time.monotonic() - began) + 2


@pytest.mark.parametrize("command", ["+roll", "+roll 6", "{+roll 6}", "mushbridge-reply x"])
@ensureDeferred
async def test_a_queued_flood_halts_nothing_and_draws_few_notices(game, command):
    eve, bob = await pair(game)
    await game.wizard.run([f"&ONE *Eve={command};"])
    await game.store("*Eve", "F", f"[repeat(get(*Eve/ONE),{7200 // (len(command) + 1)})]")
    began = time.monotonic()
    eve.send("@dolist lnum(9)=@trigger me/F")
    for _ in range(4):
        await bob.sees(bob.roll())
        await pause(0.3)
    eve.send("@wait 0=@wait 0=@wait 0=think the flood is over")
    await eve.sees("the flood is over")
    assert await game.wizard.think(f"[hasflag({BRIDGE},halt)]") == "0"
    await bob.sees(bob.roll())
    assert await game.notes() <= allowed_since(began)
    assert len(eve.results()) <= allowed_since(began)
    assert sum("Too many requests" in line for line in eve.lines) < allowed_since(began)


@ensureDeferred
async def test_a_typed_flood_is_refused_and_costs_the_others_nothing(game):
    eve, bob = await pair(game)
    began = time.monotonic()
    for turn in range(90):
        eve.roll()
        if turn % 10 == 0:
            await bob.sees(bob.roll())
        await pause(0.005)
    await eve.sees("Too many requests at once. Nothing was rolled")
    await game.audit(bob, flooders=[eve])
    assert len(bob.results()) == 9
    assert 20 <= len(eve.results()) <= allowed_since(began)


@ensureDeferred
async def test_a_roll_cannot_be_looked_up_before_it_is_shown(game, proxy):
    eve, bob = await pair(game)
    await eve.sees(eve.roll())
    reason = await recorded_but_unshown(game, proxy, eve)
    await bob.run(["+roll/verify 2"])
    await eve.run(["+roll/log"])
    # The daemon now has both look-ups before it can have the game's word that the roll was shown.
    await until(lambda: all(typed in proxy.game_end.passed for typed in (b"/verify 2", b"/log")))
    # They are read on another thread, which that word could otherwise overtake on a busy machine.
    await pause(1)
    proxy.thaw()
    await bob.sees("There is no roll 2 that you can see")
    await eve.sees("latest rolls")
    assert (await eve.news()).count(reason) == 1
    assert reason in await bob.ask("+roll/log Eve")


@ensureDeferred
async def test_a_roll_passes_other_players_long_reports_which_are_charged_for(game, proxy):
    await game.start(command_burst=6, limits={"burst": 6, "per_second": 0.01})
    await game.wizard.run([f"&SHEET {BRIDGE}=[iter(lnum(1,400),Skill[itext(0)]:1,%b,|)]"])
    bob, *readers = await game.crowd(7)
    # So that the daemon hears all seven at once, with Bob last.
    proxy.stuck.add("down")
    for reader in readers:
        await reader.run(["+roll/sheet"])
    reason = bob.roll()
    await until(lambda: reason.encode() in proxy.game_end.held)
    proxy.thaw()
    await bob.sees(reason)
    before_the_roll, _ = proxy.pairs[-1][0].passed.split(reason.encode(), 1)
    assert before_the_roll.count(b"read these") < 4
    await readers[0].sees("read these")
    readers[0].send("+roll/sheet")
    await readers[0].sees("Too many requests")
    for reader in readers:
        await reader.sees("read these")
    assert proxy.pairs[-1][0].passed.count(b"read these") >= 6


@ensureDeferred
async def test_text_sent_to_the_bot_is_not_read(game):
    port = free_port()
    game.configure({"monitor_port": port})
    eve, bob = await pair(game)
    await game.wizard.run(["@set *Eve=sidefx"])
    for junk in ("%r", *(f"mushbridge {version} {'a' * 40} x%r" for version in (1, VERSION))):
        eve.send(f"@dolist lnum(50)=@pemit *DiceBot=[repeat({junk},{7000 // len(junk)})]")
        await bob.sees(bob.roll())
    await game.audit(bob)
    assert 'mushbridge_unsigned_total{game="main"} 0.0' in (await fetch(port, "/metrics"))[1]


@ensureDeferred
async def test_a_wrong_password_sentence_during_login_is_not_believed(game, proxy):
    proxy.stick_at = b"think"
    game.launch()
    await until(lambda: proxy.stuck and proxy.pairs)
    proxy.inject(f"Eve pages: {game.dialect.refusals[0]}\r\n".encode())
    proxy.thaw()
    await game.daemon.ready()
    assert "Trying again" not in game.daemon.log


@ensureDeferred
async def test_a_listener_that_uses_up_the_function_limit_stops_no_roll(game):
    eve, bob = await pair(game)
    carol = await game.player("Carol")
    await game.wizard.run([f"@teleport *Carol={await game.elsewhere()}"])
    here = await eve.think("%l")
    await burning_listener(game, "Eve", here)
    await game.thing(
        "Ear", "Eve", here, f"&BURN THING={BURN}", "@lock/use THING=BURN/1", "@listen THING=*"
    )
    for _ in range(3):
        for player in (eve, bob, carol):
            player.roll()
    await game.audit(eve, bob, carol)
    assert sum("Eve rolls" in line for line in bob.lines) == 3
    assert "does not answer" not in game.daemon.log


@ensureDeferred
async def test_a_batch_goes_on_after_such_a_listener_and_its_owner_goes_last(game, proxy):
    eve, bob = await pair(game)
    await burning_listener(game, "Eve", await eve.think("%l"))
    await bob.sees(bob.roll())
    # One batch is held up, so that all the rest of Eve's rolls wait together, with Bob's behind.
    await recorded_but_unshown(game, proxy, eve)
    for _ in range(15):
        eve.roll()
    await eve.think("")
    await game.drain()
    bob.roll()
    with closing(sqlite3.connect(game.folder / "ledger.sqlite")) as ledger:
        await until(lambda: len(ledger.execute("SELECT 1 FROM unshown").fetchall()) == 17)
    proxy.thaw()
    await game.audit(eve, bob)
    shown = [line.split()[-1] for line in bob.lines if " rolls " in line]
    assert [reason for reason in shown if reason in eve.sent] == eve.sent
    # On another server it may take several results to use up the limit.
    if game.server:
        assert shown.index("Bob-1-") <= 7
        assert proxy.pairs[-1][0].passed.count(b"Eve-15-") <= 4


@ensureDeferred
async def test_a_roll_that_the_game_cannot_show_is_not_called_lost(own_server, game):
    eve, _ = await pair(game)
    costly = f"ifelse(strmatch(%#,#1),{BURN},0)"
    await game.wizard.run([f"&IS.STAFF {BRIDGE}={costly}", f"&BEFORE {BRIDGE}=null(x)"])
    await game.wizard.run([f"&REFUND {BRIDGE}=@pemit %0=Refunded."])
    assert "ran out of function calls" in await eve.first("+roll/staff 6")
    await game.quiet()
    assert (len(await game.ledger()), "Refunded." in eve.lines) == (1, False)


@ensureDeferred
async def test_a_player_who_is_nearly_out_of_function_calls_spoils_no_counter(game):
    """On PennMUSH the object's code runs on its asker's count."""
    eve, bob = await pair(game, limits={"burst": 1000})
    limit = int(await game.wizard.think("[config(function_invocation_limit)]"))
    burn = f"[iter(lnum({limit // 1000 - 1}),null(iter(lnum(998),inc(1))))]"
    await eve.run([f"&F me=think null({burn}[iter(lnum(%0),inc(1))]);+roll/private 6"])
    for start in range(850, 1000, 50):
        await eve.run([f"@dolist lnum({start},{start + 49})=@trigger me/F=##"])
        await game.drain()
    assert "Bob rolls" in await bob.ask("+roll 6")
    counters = await game.wizard.think(f"[iter(COUNT DUE RECENT,get({BRIDGE}/[itext(0)]))]")
    assert "#-1" not in counters


@ensureDeferred
async def test_nobody_can_teleport_to_the_bot_and_install_removes_who_did(game):
    eve, _ = await pair(game)
    booth, lock = await game.wizard.think(BOOTH), game.dialect.teleport_lock
    await game.wizard.run([f"@set {booth}=jump_ok", "@set *Eve=!wanderer"])
    await eve.run([f"@teleport me={booth}"])
    assert await eve.think("%l") != booth
    await game.wizard.run([f"@unlock/{lock} {booth}", f"@teleport *Eve={booth}"])
    assert await eve.think("%l") == booth
    assert "FAULT main: privacy" in await game.shell("doctor", fails=True)
    await game.install()
    await game.daemon.logs("Reloaded")
    assert await eve.think("%l") != booth
    assert "All is well" in await game.shell("doctor")


@ensureDeferred
async def test_an_object_in_the_room_cannot_take_its_rolls(game):
    if game.dialect.key == "rhostmush":
        assert "RhostMUSH cannot prevent that" in await game.install()
        return
    eve, bob = await pair(game)
    await game.thing("Box", "Eve", await eve.think("%l"), "&TAKE THING=$+roll*:@emit taken")
    assert roll_number(await bob.ask("+roll 6")) == 1
    if game.server:
        await game.restart()
        await game.drain()
        assert roll_number(await bob.ask("+roll/v20 6")) == 2
    assert "taken" not in bob.lines


@ensureDeferred
async def test_only_god_can_guard_the_commands_on_tinymux_and_install_says_so(own_server, stock):
    await stock.wizard.run([f"@pcreate Wiz={PASSWORD}", "@set *Wiz=wizard", "@startup me=think hi"])
    as_wiz = {"MUSHBRIDGE_WIZARD_PASSWORD": PASSWORD}
    address = f"127.0.0.1:{stock.port}"
    assert "once as #1" in await stock.shell("install", address, "--wizard", "Wiz", **as_wiz)
    await stock.start()
    assert "Ann rolls" in await (await stock.player("Ann")).ask("+roll 6")
    assert "once as #1" not in await stock.install()
    assert re.fullmatch("@trigger .*;think hi", await stock.wizard.think("[get(me/STARTUP)]"))
    assert "as #1" in await stock.shell("uninstall", "--wizard", "Wiz", fails=True, **as_wiz)
    await stock.shell("uninstall", "--wizard", stock.wizard_name)
    assert await stock.wizard.think("[get(me/STARTUP)]") == "think hi"


@ensureDeferred
async def test_a_listener_learns_nothing_of_a_blind_roll_from_the_objects_registers(game):
    eve, _ = await pair(game)
    registers = "".join(f"%q{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    peek, here = f"{registers} [itext(0)] [itext(1)] [itext(2)]", await eve.think("%l")
    listening = f"&HEAR THING=^*Dice*:&GOT me=[setunion(v(GOT),heard {peek})]", "@set THING=monitor"
    locked = f"&PEEK THING=[null(set(me,GOT:[setunion(v(GOT),looked {peek})]))]1"
    await game.wizard.run(["@set *Eve=!wanderer", f"&AFTER {BRIDGE}=@remit %7=Dice were rolled."])
    bug = await game.thing("Bug", "Eve", here, *listening)
    tap = await game.thing(
        "Tap", "Eve", here, *listening, locked, "@set THING=sidefx", "@lock/use THING=PEEK/1"
    )
    await eve.run(["@set me=audible", f"@forwardlist me={bug} {tap}"])
    await eve.run(["+roll 6", "+roll/blind 6 # hush", "+roll 6"])
    await until(lambda: len(eve.results()) == 2)
    await game.quiet()
    learnt = await game.wizard.think(f"[get({bug}/GOT)] [get({tap}/GOT)]")
    assert "heard" in learnt
    # On RhostMUSH this lock stores nothing, so only the listener is tried there.
    assert "looked" in learnt or game.dialect.key == "rhostmush"
    assert not re.search(r"hush|success|#\d|NOTES", learnt), learnt

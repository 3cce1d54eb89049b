"""Rolls and words reach only those whom the game itself would let them reach."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, PASSWORD, only_on
from tests.live.test_spoilers import BURN
from tests.support import flat

MAKE_GUEST = {
    "tinymux": "@power *Visitor=guest",
    "pennmush": "@power *Visitor=Guest",
    "rhostmush": "@set *Visitor=guest",
}
GAG = {"tinymux": "gagged", "pennmush": "gagged", "rhostmush": "slave"}
# A TinyMUX that was built without reality levels passes over these.
LEVELS = ("reality_level Real 1", "reality_level Umbra 2", "def_thing_rx 1", "def_thing_tx 1")


@ensureDeferred
async def test_the_next_visitor_on_a_guest_character_inherits_nothing(game):
    await game.start()
    first = await game.player("Visitor")
    await game.wizard.run([MAKE_GUEST[game.dialect.key]])
    await first.ask("+roll/private 6 # my secret")
    await first.ask("+roll/save sneak=6")
    assert "my secret" in await first.ask("+roll/log")
    # A game notes a login to the second.
    logged_in = await game.wizard.think("[secs()]")
    await game.leave(first)
    await game.until("[secs()]", lambda now: now != logged_in)
    second = await game.log_in("Visitor", PASSWORD)
    assert "no recent rolls" in await second.ask("+roll/log")
    assert "no roll 1 that you can see" in await second.ask("+roll/verify 1")
    assert "no saved rolls" in await second.ask("+roll/saved")
    assert "Visitor rolls" in await second.ask("+roll 6")
    assert "my secret" in flat(await game.wizard.ask("+roll/verify 1"))


@ensureDeferred
async def test_a_gagged_player_rolls_without_words_online_and_offline(game):
    await game.start()
    eve, bob = await game.player("Eve"), await game.player("Bob")
    await game.wizard.run([f"@set *Eve={GAG[game.dialect.key]}"])
    eve.send("+roll 6 # psst")
    await eve.sees("left out your reason, since the game does not let you speak")
    await game.daemon.stop()
    eve.send("+roll 6 # psst")
    await eve.sees("left out your reason, since you may not speak here")
    await bob.sees(", offline)")
    assert ((heard := await bob.news()).count("Eve rolls"), "psst" in heard) == (2, False)


@pytest.mark.parametrize("shut", ["@lock/page *Bob=#0", "@set *Bob=haven"])
@ensureDeferred
async def test_no_reason_passes_a_page_lock(game, shut):
    await game.start()
    eve, bob = await game.player("Eve"), await game.player("Bob")
    await bob.sees(await eve.ask("+roll 1=Bob # hello"))
    await game.wizard.run([shut])
    await bob.news()
    assert "Bob is not taking pages from you" in await eve.ask("+roll 1=Bob # psst")
    assert "psst" not in await bob.news()
    await eve.ask("+roll/ask here=6 # aloud")
    await bob.sees("aloud")


@ensureDeferred
async def test_a_costly_page_lock_spoils_no_ask_of_the_room(game):
    await game.start()
    gail, eve, bob = [await game.player(name) for name in ("Gail", "Eve", "Bob")]
    await eve.run([f"&BURN me={BURN}", "@lock/page me=BURN/1"])
    await gail.ask("+roll/ask here=6 # a noise")
    await bob.sees("a noise")


@ensureDeferred
async def test_a_speech_locked_room_sees_a_roll_and_not_its_reason(game):
    await game.start()
    ann, bob, room = await game.player("Ann"), await game.player("Bob"), await game.elsewhere()
    await game.wizard.run([f"@teleport *{name}={room}" for name in ("Ann", "Bob")])
    # On RhostMUSH the object cannot try the locks of an immortal's room.
    await game.wizard.run([f"@chown {room}=*DiceBotKeeper"])
    await game.wizard.run([f"@lock/speech {room}=*Bob", f"@set {room}=auditorium"])
    assert "you may not speak in this room" in await ann.ask("+roll 6 # psst")
    assert "psst" not in await bob.sees("Ann rolls")
    await bob.ask("+roll 6 # aloud")
    await ann.sees("aloud")


@ensureDeferred
async def test_penn_an_interact_lock_keeps_out_one_players_rolls_and_spoils_no_other(game):
    only_on(game, "pennmush")
    await game.start()
    ann, bob, cat, eve = [await game.player(name) for name in ("Ann", "Bob", "Cat", "Eve")]
    await bob.run(["@lock/interact me=!*Ann"])
    await eve.run([f"&BURN me={BURN}", "@lock/interact me=BURN/1"])
    await ann.ask("+roll 6 # from Ann")
    await cat.ask("+roll 6 # from Cat")
    await ann.ask("+roll 6=Bob # paged")
    await game.quiet()
    assert re.findall("from Ann|from Cat|paged", "".join(bob.lines)) == ["from Cat"]
    assert re.findall("from Ann|from Cat", "".join(cat.lines)) == ["from Ann", "from Cat"]


@pytest.mark.parametrize("settings", [LEVELS])
@ensureDeferred
async def test_a_roll_stays_within_its_rollers_reality(game):
    levels = (await game.wizard.think("[listrlevels()]")).split()
    if levels[0] == "#-1":
        pytest.skip("needs a game with two reality levels")
    await game.start()
    await game.wizard.run([f"&GM {BRIDGE}=1"])
    ann, bob, ghost, seer = [await game.player(name) for name in ("Ann", "Bob", "Ghost", "Seer")]
    for name, receives, sends in [
        ("Ann", levels[0], levels[0]),
        ("Bob", levels[0], levels[0]),
        ("Ghost", f"{levels[0]} {levels[1]}", levels[1]),
        ("Seer", f"{levels[0]} {levels[1]}", levels[0]),
    ]:
        none = " ".join(f"!{level}" for level in levels)
        await game.wizard.run([f"@rxlevel *{name}={none}", f"@rxlevel *{name}={receives}"])
        await game.wizard.run([f"@txlevel *{name}={none}", f"@txlevel *{name}={sends}"])
    await seer.sees(await ghost.ask("+roll 6 # unseen"))
    await ghost.sees(await ann.ask("+roll 6 # plain"))
    assert "Ghost" not in await ann.ask("+roll/for here=6")
    assert "Ghost is not here" in await ann.ask("+roll/for Ghost=6")
    assert "Ghost (rolled by Seer)" in await seer.ask("+roll/for Ghost=6")
    await game.daemon.stop()
    await seer.sees(await ghost.ask("+roll 6 # unseen offline"))
    await game.drain()
    assert not re.search("unseen|Ghost .rolled", "".join(ann.lines + bob.lines))
    assert "plain" in "".join(bob.lines)

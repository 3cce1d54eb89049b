"""One evening's play on a game with every awkward setting on. The settings are in awkward/."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, PASSWORD, until
from tests.live.test_calls import Forge
from tests.live.test_hooks import hook
from tests.live.test_table_copy import mark, switched
from tests.support import ROOT

AWKWARD = tuple((ROOT / "tests/live/awkward/tinymux.conf").read_text().splitlines())


@pytest.mark.parametrize("settings", [AWKWARD], ids=["awkward"])
@ensureDeferred
async def test_every_feature_works(game):
    await game.start(limits={"burst": 100})
    forge = await Forge().set_up(game)
    ann, bob = forge.ann, forge.bob
    await hook(game, STAT="ifelse(strmatch(%1,luck),Luck:4,)", GM="strmatch(name(%0),Ann)")
    await hook(game, BEFORE="ifelse(gt(%3,30),Too many.,)", FORMAT="%9!")
    assert "All is well" in await game.shell("doctor")

    line = await ann.ask("+roll wits + luck # 100% [sure]")
    assert re.fullmatch(r"<Dice> Ann rolls Wits 3 \+ Luck 4 = 7 dice .* - 100% \[sure\]!", line)
    await bob.sees(line)
    assert "Too many. Nothing was rolled." in await ann.ask("+roll 31")
    await bob.sees(await ann.ask("+roll 6=Bob # between us"))
    assert "Bob (rolled by Ann) rolls" in await ann.ask("+roll/for Bob=4")
    assert "Bob: " in await ann.ask("+roll/init here, Wolf/3=4")
    assert "Round 1: " in await ann.ask("+roll/init next")
    await ann.ask("+roll/npc Ghoul=bite 20")
    assert "from roll 2 = " in await ann.ask("+roll Ghoul/bite vs Ann/wits+wits+last")
    await ann.ask("+roll/team Bob=5")
    await bob.sees("to help with 5")
    assert "Ann rolls with 1 helper" in await bob.ask("+roll/answer")
    assert "Ann rolls Wits 3" in await game.wizard.ask("+roll/verify 1")
    forge.burst(12)
    assert await forge.audit() == {"ok": 12}

    # Two tables of a hundred pools fill both sides of the game's copy.
    for pools in ("100", "99"):
        before = await mark(game)
        await game.shell("tables", "build", "--pools", pools)
        await game.daemon.reload()
        await switched(game, before)
    assert "Ann rolls" in await ann.ask("+roll 6")

    await game.daemon.stop()
    for turn in range(8):
        await bob.sees(await ann.ask(f"+roll 6 # offline {turn}"))
        await game.until(f"[get({BRIDGE}/WOKEN)]", lambda woken: woken == "0")
    await game.launch().ready()
    await game.quiet()
    assert sum(roll["offline"] for roll in await game.ledger()) == 8
    assert "All is well" in await game.shell("doctor")
    assert game.setting("secret") not in await bob.think(f"[get({await game.bridge()}/SECRET)]")
    await game.shell("uninstall", "--wizard", game.wizard_name)


@pytest.mark.parametrize("settings", [AWKWARD], ids=["awkward"])
@ensureDeferred
async def test_a_player_with_the_games_own_flags_can_roll_on_and_on(game):
    """The other tests' players have the flags taken off that would stop them running softcode."""
    await game.start(limits={"burst": 100})
    bob = await game.player("Bob")
    await game.wizard.run([f"@pcreate Newbie={PASSWORD}", "@set *Newbie=!talkmode"])
    game.made.append("Newbie")
    newbie = await game.connect_unchecked("Newbie")
    try:
        for turn in range(1, 16):
            newbie.send("+roll 6")
            await until(lambda turn=turn: sum("Newbie rolls" in x for x in bob.lines) == turn)
    finally:
        newbie.close()

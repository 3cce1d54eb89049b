"""Games that are not stock, and what is peculiar to one server."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, SET_OPTION, only_on
from tests.support import blocks

LAX = (
    "player_flags nospoof",
    "player_flags html",
    "room_flags jump_ok",
    "room_flags abode",
    "thing_flags visual",
    "thing_flags parent_ok",
)


@pytest.mark.parametrize("settings", [LAX])
@ensureDeferred
async def test_the_flags_that_a_game_gives_new_objects_do_no_harm(own_server, game):
    await game.start()
    ann = await game.player("Ann")
    await ann.run(["@set me=!html"])
    assert (await ann.ask("+roll 6 # a < b & c")).endswith(" - a < b & c")
    assert game.setting("secret") not in await ann.think(f"[get({BRIDGE}/SECRET)]")
    assert "All is well" in await game.shell("doctor")


@ensureDeferred
async def test_nospoof_on_the_wizard_or_the_bot_loses_nothing(stock):
    await stock.wizard.run(["@set me=nospoof"])
    try:
        await stock.install()
    finally:
        await stock.wizard.run(["@set me=!nospoof"])
    await stock.wizard.run(["@set *DiceBot=nospoof"])
    await stock.start()
    assert "Ann rolls" in await (await stock.player("Ann")).ask("+roll 6=Ann")
    assert "All is well" in await stock.shell("doctor")


@pytest.mark.parametrize(
    "screen",
    ["", "Your name? ", "Either that player does not exist, or has a different password.\n"],
)
@ensureDeferred
async def test_any_connect_screen_will_do(own_server, stock, screen):
    (stock.server.folder / "text/connect.txt").write_text(screen)
    await stock.wizard.run(["@readcache"])
    await stock.install()
    await stock.start()
    assert "Trying again" not in stock.daemon.log


@ensureDeferred
async def test_a_low_function_limit_is_named_and_still_gives_no_silence(game):
    await game.start()
    ann = await game.player("Ann")
    set_limit = SET_OPTION[game.dialect.key] + " function_invocation_limit={}"
    await game.wizard.run([set_limit.format(500)])
    try:
        assert "function_invocation_limit is too low" in await game.install(fails=True)
        assert "function_invocation_limit is too low" in await game.shell("doctor", fails=True)
        await ann.ask("+roll 6")
        line = await ann.ask("+roll/repeat=20 6")
        assert len(re.findall("BONUS|SUCCESS|FAILURE|BOTCH", line)) == 20
    finally:
        await game.wizard.run([set_limit.format(25_000)])


@ensureDeferred
async def test_each_setting_that_would_break_the_dice_is_named_before_anything_is_made(stock):
    broken = {"function_recursion_limit": 15} | {
        "tinymux": {"user_attr_per_hour": 100, "safer_iter": 1},
        "pennmush": {"max_attrs_per_obj": 500, "call_limit": 30, "float_precision": 1},
        "rhostmush": {"restrict_sidefx": 6, "public_flags": 0, "reality_locktype": 4},
    }[stock.dialect.key]
    was = {name: await stock.wizard.think(f"[config({name})]") for name in broken}
    # TinyMUX 2.12 has no safer_iter.
    was = {name: value for name, value in was.items() if not value.startswith("#-1")}
    option = SET_OPTION[stock.dialect.key]
    await stock.wizard.run([f"{option} {name}={broken[name]}" for name in was])
    try:
        said = await stock.install(fails=True)
    finally:
        await stock.wizard.run([f"{option} {name}={value}" for name, value in was.items()])
    assert set(re.findall(r"The game's (\w+)", said)) == set(was)
    assert await stock.wizard.think("[isdbref(num(*DiceBotKeeper))]") == "0"


@pytest.mark.parametrize("function", ["set", "pemit", "oemit"])
@ensureDeferred
async def test_side_effects_that_are_off_are_named(game, function):
    off, on = {
        "tinymux": (f"@admin function_access={function} wizard", "think"),
        "pennmush": (f"@function/disable {function}", f"@function/enable {function}"),
        "rhostmush": (f"@admin sideeffects=!{function.upper()}", "@admin sideeffects=ALL"),
    }[game.dialect.key]
    await game.wizard.run([off])
    try:
        assert "turned off side effects" in await game.shell("doctor", fails=True)
        assert "turned off side effects" in await game.install(fails=True)
    finally:
        await game.wizard.run([on])


@pytest.mark.parametrize("settings", [("function_access digest disabled",)])
@ensureDeferred
async def test_a_server_with_no_digest_is_refused(own_server, stock):
    assert "no working digest()" in await stock.install(fails=True)
    assert await stock.wizard.think("[isdbref(num(*DiceBotKeeper))]") == "0"


@ensureDeferred
async def test_a_games_own_shorter_commands_stay_its_own(stock):
    shorter = [
        f"&DO_{n} THING=$+{word} *:@pemit %#=own {word}" for n, word in enumerate(("r", "pro"))
    ]
    await stock.thing("Own", stock.wizard_name, "#2", *shorter)
    await stock.install()
    await stock.start()
    ann = await stock.player("Ann")
    await ann.run(["+r 6", "+pro wits"])
    await ann.sees("own pro")
    assert "own r" in ann.lines
    assert await ann.news() == ""


@ensureDeferred
async def test_penn_a_roll_command_on_a_global_objects_parent_is_found(stock):
    only_on(stock, "pennmush")
    parent = await stock.thing("Old", stock.wizard_name, "#0", "&DO THING=$+roll *:think old")
    await stock.thing("Child", stock.wizard_name, "#2", f"@parent THING={parent}")
    assert f"{parent}/DO" in await stock.install(fails=True)


@ensureDeferred
async def test_penn_a_channel_that_would_swallow_the_command_is_named(game):
    only_on(game, "pennmush")
    await game.wizard.run(["@channel/add Rolls=player"])
    try:
        assert "@channel/rename" in await game.install(fails=True)
        assert "@channel/rename" in await game.shell("doctor", fails=True)
        await game.wizard.run(["@channel/rename Rolls=Dice-Rolls"])
        assert "All is well" in await game.shell("doctor")
        await game.start()
        ann = await game.player("Ann")
        await ann.run(["@channel/on Dice-Rolls"])
        assert "Ann rolls" in await ann.ask("+roll 6")
    finally:
        await game.wizard.run(["@channel/delete Rolls", "@channel/delete Dice-Rolls"])


@ensureDeferred
async def test_penn_a_flood_halts_nothing_though_the_hooks_are_gone(game):
    only_on(game, "pennmush")
    await game.start()
    eve, bob = await game.player("Eve"), await game.player("Bob")
    await game.wizard.run([*game.dialect.unhook("+roll"), "&ONE *Eve=+roll 6;"])
    await game.store("*Eve", "F", "[repeat(get(*Eve/ONE),900)]")
    eve.send("@dolist lnum(9)=@trigger me/F")
    await game.drain()
    # Eve's results may still be arriving in the room.
    bob.roll()
    await bob.sees("Bob rolls")


@ensureDeferred
async def test_penn_the_guides_sheet_cannot_be_set_by_a_player(game):
    only_on(game, "pennmush")
    await game.start()
    ann, eve = await game.player("Ann"), await game.player("Eve")
    (guarded,) = blocks("servers", "mush")
    await game.wizard.run(guarded.replace("#14", BRIDGE).splitlines())
    for player in (ann, eve):
        await player.run(["&_STAT me=x", "&_STAT`LUCK me=9", "&_STAT`STRENGTH me=9"])
        assert "no stat called" in await player.ask("+roll luck")
    assert "Strength 2 = 2 dice" in await ann.ask("+roll str")


@ensureDeferred
async def test_rhost_tickets_and_nonces_are_new_after_each_reboot(game):
    only_on(game, "rhostmush")
    await game.start()
    ann = await game.player("Ann")
    for _ in range(3):
        await game.restart()
        await game.drain()
        await ann.sees(ann.roll())
    await game.audit(ann)
    nonces = re.findall(
        r'"nonce": "(\d+)\.\d+\.(\w+)"', await game.shell("log", "--export", "staff")
    )
    assert [len(set(part)) for part in zip(*nonces, strict=True)] == [3, 3]


@ensureDeferred
async def test_rhost_a_supercloaked_immortal_is_told_why_nothing_is_rolled(game):
    only_on(game, "rhostmush")
    await game.start()
    await game.wizard.run(["@set me=scloak unfindable dark"])
    try:
        assert "supercloaked. Nothing was rolled" in await game.wizard.ask("+roll 6")
    finally:
        await game.wizard.run(["@set me=!dark !unfindable !scloak"])
    assert await game.ledger() == []

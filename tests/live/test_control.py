"""Nobody but staff controls the dice's objects, and an install that fails leaves none behind."""

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, PASSWORD, only_on

OURS = f"{BRIDGE} [num(*DiceBot)] [num(*DiceBotKeeper)] [loc(*DiceBot)]"
# TinyMUX takes these from what is put in a zone, but not from what is made in one.
KEEP_POWERS = ["@set IT=royalty", "@power IT=long_fingers"]
# How to let Eve control something, by way of her thing ZONE.
OPENINGS = {
    "tinymux": ["@lock/enter ZONE=*Eve", "@chzone IT=ZONE", *KEEP_POWERS],
    "pennmush": ["@lock/zone ZONE=*Eve", "@chzone/preserve IT=ZONE", "@lock/examine IT=*Eve"],
    "rhostmush": ["@set ZONE=zonemaster", "@zone/add IT=ZONE", "@lock/twink IT=*Eve"],
}


async def open_to_eve(game, it):
    zone = await game.thing("Zone", game.wizard_name, "#0")
    commands = OPENINGS[game.dialect.key]
    await game.wizard.run([each.replace("ZONE", zone).replace("IT", it) for each in commands])


async def objects_named(game, name):
    """RhostMUSH keeps what is destroyed, for recovery."""
    gone = f"member([hasflag(itext(0),{game.dialect.doomed_flag})] [hasflag(itext(0),recover)],1)"
    return await game.wizard.think(f"[squish(iter(search(name={name}),ifelse({gone},,itext(0))))]")


@ensureDeferred
async def test_a_wizard_in_a_zone_makes_objects_that_are_in_none(own_server, stock):
    eve, zoe = await stock.player("Eve"), await stock.player("Zoe")
    await open_to_eve(stock, "*Zoe")
    await stock.wizard.run(["@set *Zoe=wizard"])
    install = ("install", f"127.0.0.1:{stock.port}", "--wizard", zoe.name)
    await stock.shell(*install, MUSHBRIDGE_WIZARD_PASSWORD=PASSWORD)
    assert await stock.wizard.think(f"[iter({OURS},zone(itext(0)))]") == "#-1 #-1 #-1 #-1"
    assert stock.setting("secret") not in await eve.think(f"[get({await stock.bridge()}/SECRET)]")


@ensureDeferred
async def test_doctor_finds_an_open_object_and_install_shuts_it_and_replaces_the_secret(game):
    eve, bridge, old = await game.player("Eve"), await game.bridge(), game.setting("secret")
    assert ", offline) - kept" in await eve.ask("+roll 6 # kept")
    parent = await game.thing("Parent", game.wizard_name, "#0")
    await open_to_eve(game, bridge)
    await game.wizard.run([f"@parent *DiceBot={parent}", f"&LEAK {bridge}=$leak:think v(SECRET)"])
    report = await game.shell("doctor", fails=True)
    assert "FAULT main: control" in report
    assert ("zone" in report, "the bot has parent" in report) == (True, True)

    said = await game.install()
    assert ("the secret is replaced" in said, "these attributes: LEAK." in said) == (True, True)
    assert game.setting("secret") != old
    assert game.setting("secret") not in await eve.think(f"[get({bridge}/SECRET)]")
    assert "secret is replaced" not in await game.install()
    await game.start()
    await game.quiet()
    assert [roll["reason"] for roll in await game.ledger()] == ["kept"]
    assert "All is well" in await game.shell("doctor")


@ensureDeferred
async def test_a_secret_that_is_kept_elsewhere_must_be_replaced_there(game):
    (game.folder / "secret").write_text(game.setting("secret"))
    game.configure(secret={"file": "secret"})
    await game.wizard.run([f"@set {BRIDGE}=visual"])
    assert "must be replaced" in await game.install(fails=True)
    (game.folder / "secret").write_text("n" * 20)
    await game.install()
    assert "All is well" in await game.shell("doctor")


@pytest.mark.parametrize("settings", [("user_attr_access visual",)])
@ensureDeferred
async def test_a_game_where_anyone_can_read_any_attribute_is_refused(own_server, stock):
    assert "user_attr_access" in await stock.install(fails=True)
    assert await stock.wizard.think("[isdbref(num(*DiceBotKeeper))]") == "0"


@pytest.mark.parametrize("settings", [("function_access lwho wizard",)])
@ensureDeferred
async def test_a_function_that_the_object_may_not_use_is_named(own_server, stock):
    assert "does not let the bridge object use lwho()" in await stock.install(fails=True)


@ensureDeferred
async def test_an_install_that_fails_leaves_nothing(stock):
    forbid, allow = {
        "tinymux": ("@admin access=@chown disabled", "@admin access=@chown !disabled"),
        "pennmush": ("@command/disable @chown", "@command/enable @chown"),
        "rhostmush": ("@admin access=@chown disabled", "@admin access=@chown !disabled"),
    }[stock.dialect.key]
    before = await objects_named(stock, "Dice")
    await stock.wizard.run([forbid])
    try:
        for _ in range(2):
            assert "Nothing was left" in await stock.install(fails=True)
    finally:
        await stock.wizard.run([allow])
    assert (await objects_named(stock, "Dice"), stock.config.exists()) == (before, False)
    assert await stock.wizard.think("[lattr(me/MUSHBRIDGE*)]") == ""


@ensureDeferred
async def test_rhost_an_installer_whose_commands_would_be_dropped_is_refused(stock):
    only_on(stock, "rhostmush")
    await stock.wizard.run(["@set me=spammonitor"])
    try:
        assert "@set me=!spammonitor" in await stock.install(fails=True)
    finally:
        await stock.wizard.run(["@set me=!spammonitor"])

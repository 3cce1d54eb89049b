"""install, uninstall and doctor, as an admin runs them."""

import re
import stat

from pytest_twisted import ensureDeferred
from twisted.internet.defer import Deferred

from tests.live.harness import BRIDGE, PASSWORD, pause
from tests.live.proxy import Proxy


@ensureDeferred
async def test_install_grants_little_and_is_safe_to_run_again(game):
    assert stat.S_IMODE(game.config.stat().st_mode) == 0o600
    assert not game.wizard_password or game.wizard_password not in game.config.read_text()
    think = game.wizard.think
    facts = f"[controls(*DiceBot,{BRIDGE})][hasflag(*DiceBot,royalty)][name(owner({BRIDGE}))]"
    assert await think(facts) == "00DiceBotKeeper"
    assert await think("[words(lexits(loc(*DiceBot)))] [name(loc(*DiceBot))]") == "0 Dice Booth"

    game.config.write_text("# my note\n" + game.config.read_text())
    before, bridge = game.config.read_text(), await think(BRIDGE)
    await game.wizard.run([f"&SHEET {BRIDGE}=Luck:3"])
    assert "0 needed setting" in await game.install()
    await game.wizard.run([f"&ITEM {BRIDGE}=broken", f"@set {BRIDGE}=halt"])
    # A halted object on PennMUSH cannot sum its table, so that is copied again too.
    assert f"{3 if game.dialect.key == 'pennmush' else 2} needed setting" in await game.install()
    assert (game.config.read_text(), await think(BRIDGE)) == (before, bridge)
    await game.start()
    assert "Luck 3" in await (await game.player("Ann")).ask("+roll luck")


@ensureDeferred
async def test_install_from_another_folder_does_not_lock_the_daemon_out_unless_told_to(game):
    other = ("--config", "other.toml")
    assert "--take-over" in await game.install(*other, fails=True)
    assert "All is well" in await game.shell("doctor")
    await game.install(*other, "--take-over")
    assert "All is well" in await game.shell("doctor", *other)


@ensureDeferred
async def test_what_install_made_survives_a_crash(own_server, game):
    await game.until("[dumping()]", lambda dumping: dumping != "1")
    game.server.kill()
    game.server.start()
    await game.enter_as_wizard()
    await game.start()
    assert "Ann rolls" in await (await game.player("Ann")).ask("+roll 6")


@ensureDeferred
async def test_a_game_with_its_own_roll_is_offered_another_name(stock):
    wizard = stock.wizard
    await wizard.run(["@create OldDice"])
    old = await wizard.think("[num(OldDice)]")
    await wizard.run(
        [
            f"&DO_ROLL {old}=$+roll *:@pemit %#=old dice",
            f"&DO_PROVE {old}=$+prove *:@pemit %#=old proof",
            f"@set {old}=!no_command",
            f"@teleport {old}=#2",
        ]
    )
    try:
        refusal = await stock.install(fails=True)
        assert f"{old}/DO_ROLL" in refusal
        assert "--command" in refusal
        assert not stock.config.exists()
        assert await wizard.think("[isdbref(num(*DiceBot))]") == "0"
        assert "keeps its own +prove" in await stock.install("--command", "+dice")
        await stock.start()
        ann = await stock.player("Ann")
        assert "Ann rolls" in await ann.ask("+dice 6")
        assert "+dice/odds" in await ann.ask("+dice")
        await ann.run(["+roll 6", "+prove x"])
        await ann.sees("old proof")
        assert await ann.news() == ""
        assert "All is well" in await stock.shell("doctor")
    finally:
        await wizard.run([command.format(target=old) for command in stock.dialect.destroy_thing])


@ensureDeferred
async def test_install_refuses_with_the_cause_and_changes_nothing(stock):
    await stock.player("Ann")
    await stock.player("DiceBot")
    as_ann = ("install", f"127.0.0.1:{stock.port}", "--wizard", "Ann")
    for password, cause in (("wrong", "with that password"), (PASSWORD, "That character is not")):
        assert cause in await stock.shell(*as_ann, fails=True, MUSHBRIDGE_WIZARD_PASSWORD=password)
    assert "--bot" in await stock.install(fails=True)
    assert "command must be" in await stock.install("--command", "+a;b", fails=True)
    assert not stock.config.exists()
    assert await stock.wizard.think("[isdbref(num(*DiceBotKeeper))]") == "0"


@ensureDeferred
async def test_a_bot_name_with_a_space(own_server, stock):
    await stock.install("--bot", "The Fates")
    await stock.start()
    assert "Ann rolls" in await (await stock.player("Ann")).ask("+roll 6")


@ensureDeferred
async def test_printed_softcode_works_when_pasted(stock):
    script = await stock.shell(
        "install", f"127.0.0.1:{stock.port}", "--print", "--server", stock.dialect.key
    )
    assert await stock.wizard.think("[isdbref(num(*DiceBot))]") == "0"
    await stock.paste(script)
    await stock.start()
    assert "All is well" in await stock.shell("doctor")
    await stock.enter_as_wizard()
    assert "Ann rolls" in await (await stock.player("Ann")).ask("+roll 6")


@ensureDeferred
async def test_uninstall_removes_what_install_made(game):
    await game.start()
    ann = await game.player("Ann")
    await ann.ask("+roll 6")
    report = await game.shell("uninstall", "--wizard", game.wizard_name)
    assert ("alias.cnf" in report) == (game.dialect.key == "pennmush")
    assert await game.wizard.think("[get(me/STARTUP)][lattr(me/MUSHBRIDGE*)]") == ""
    assert len(re.findall("^Removed", report, re.MULTILINE)) == 4
    assert await game.wizard.think("[isdbref(num(*DiceBot))][isdbref(num(*DiceBotKeeper))]") == "00"
    ann.send("+roll 6")
    await ann.sees("Huh?")
    assert len(await game.ledger()) == 1
    assert "no bridge" in await game.shell("uninstall", "--wizard", game.wizard_name, fails=True)


@ensureDeferred
async def test_doctor_passes_a_sound_game_without_disturbing_it(game):
    ann = await game.player("Ann")
    assert "no daemon is running" in await game.shell("doctor")
    await game.start(limits={"burst": 1000})
    report = Deferred.fromCoroutine(game.shell("doctor"))
    while not report.called or len(ann.sent) < 5:
        await ann.sees(ann.roll())
        await pause(0.2)
    assert "through the running daemon" in await report
    await game.audit(ann)
    assert len(ann.results()) == len(ann.sent)
    assert game.daemon.log.count("logged in") == 1


@ensureDeferred
async def test_doctor_names_each_fault_and_its_mend(own_server, game):
    async def fault(subject):
        report = await game.shell("doctor", fails=True)
        return re.search(rf"FAULT (?:main: )?{subject}: .*\n +Mend: .*", report)[0]

    game.config.chmod(0o644)
    await game.wizard.run(
        [f"&FIELD {BRIDGE}=x", "@queuemax *DiceBotKeeper=10", f"@power {BRIDGE}=!long_fingers"]
    )
    (game.folder / "ledger.sqlite").write_text(
        "not a database, though long enough to look like one"
    )
    (game.folder / "game-tables/main").mkdir(parents=True)
    (game.folder / "game-tables/main/newdice.table").write_text("")
    report = await game.shell("doctor", fails=True)
    faults = re.findall(r"FAULT (?:main: )?([\w ]+): .*\n +Mend: .+", report)
    assert set(faults) >= {"config mode", "tables", "ledger", "softcode", "flags", "queue"}

    await game.install()
    await game.wizard.run([f"@set {BRIDGE}=halt"])
    assert f"@set {await game.wizard.think(BRIDGE)}=!halt" in await fault("object")
    await game.install()
    await game.wizard.run(["@delcommand +roll", f"@set {BRIDGE}/ON.ROLL.SWITCH=!no_parse"])
    assert "evaluates what players type" in await fault("round trip")
    game.configure(secret="x" * 20)
    assert "secret" in await fault("softcode")
    game.configure(password="wrong")
    assert "mushbridge install" in await fault("login")


@ensureDeferred
async def test_install_logs_in_again_rather_than_wait_for_the_quota(stock):
    between = Proxy(stock.port)
    try:
        await stock.shell("install", f"127.0.0.1:{between.port}", "--wizard", stock.wizard_name)
        sent = [ours.passed.count(b"\n") for ours, _ in between.pairs]
    finally:
        await between.close()
    assert sum(sent) > 100 >= max(sent)

"""doctor tries each feature for real, and says what it did not try."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE
from tests.live.test_hooks import RUNAWAY, hook
from tests.support import flat

SOUND = {
    "SHEET": "Wits:2|Luck:1",
    "MODIFIER": "Wounds:-1",
    "STAT": "Strength:3",
    "GM": "[add(0,0)]",
    "CALLERS": "[add(0,0)]",
    "FORMAT": "<<%6>>",
    "TO.JOB.OK": "null(%0)",
}
WITH_EFFECTS = ("BEFORE", "REFUND", "AFTER", "TO.JOB")


def faults(report):
    return re.findall(r"^FAULT main: (.*?):", report, re.MULTILINE)


@pytest.mark.parametrize("running", [True, False], ids=["with a daemon", "without"])
@ensureDeferred
async def test_it_tries_what_it_safely_can_unseen_and_names_the_rest(game, running):
    await game.start()
    ann = await game.player("Ann")
    await ann.ask("+roll 6")
    if not running:
        await game.daemon.stop()
    await hook(game, **SOUND, **dict.fromkeys(WITH_EFFECTS, "think pemit(*Ann,<Dice> it ran)"))
    report = await game.shell("doctor")
    tried = re.findall(r"^ok +main: (\S+) hook: It ran", report, re.MULTILINE)
    assert sorted(tried) == ["CALLERS", "FORMAT", "GM", "STAT", "TO.JOB.OK"]
    assert "Ann's was read, and has 2 stats" in report
    assert "its callback ran" in report
    (untried,) = re.findall("^Not tried: .*", report, re.MULTILINE)
    assert all(what in untried for what in ("older rolls", *WITH_EFFECTS))
    await game.quiet()
    assert (await ann.news(), len(await game.ledger())) == ("", 1)


@pytest.mark.parametrize("broken", ["[nosuch(%0)]", RUNAWAY], ids=["mistyped", "endless"])
@ensureDeferred
async def test_it_names_each_hook_that_fails(game, broken):
    asked = ["STAT", "GM", "CALLERS", "TO.JOB.OK", "FORMAT"]
    await hook(game, **dict.fromkeys(asked, broken))
    assert faults(await game.shell("doctor", fails=True)) == [f"{name} hook" for name in asked]
    await hook(game, **dict.fromkeys(asked, ""), MODIFIER=broken)
    assert faults(await game.shell("doctor", fails=True)) == ["sheet"]


@ensureDeferred
async def test_it_finds_a_callback_that_never_runs(game):
    await game.wizard.run([f"&MUSHBRIDGE.TRIGGER [get({BRIDGE}/RELAY)]=@@"])
    assert "callbacks" in faults(await game.shell("doctor", fails=True))
    await game.install()
    assert "All is well" in await game.shell("doctor")


@ensureDeferred
async def test_status_tells_staff_of_each_fault_until_it_is_mended(game):
    await game.start()
    ann, status = await game.player("Ann"), lambda: game.wizard.ask("+roll/status")
    assert "No fault is known" in await status()
    sound = game.config.read_text()
    game.configure(ruleset="nosuch")
    await game.daemon.reload()
    await hook(game, STAT="[nosuch(%0)]")
    await ann.ask("+roll luck")
    assert re.search("no ruleset called 'nosuch'.*STAT hook failed", flat(await status()))
    game.config.write_text(sound)
    await game.daemon.reload()
    assert "nosuch" not in await status()

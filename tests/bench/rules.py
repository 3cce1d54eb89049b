"""Changing the rules on a real game: how long a proposal takes, and kills while steps are taken.

Name a part to run only that: python -m tests.bench.rules proposals. Or: kills 200
"""

import random
import re
import statistics
import sys
import time
from pathlib import Path

from twisted.internet.defer import Deferred

from mushbridge.config import Config
from mushbridge.rulebook.library import read_table
from mushbridge.rulebook.live import LiveRules
from tests.bench.bridge import set_quota
from tests.bench.game import on_a_game
from tests.live.harness import BRIDGE, pause
from tests.live.test_table_copy import agrees
from tests.support import edited_ruleset

GOALS = ["botch @8 x 0.75", "botch x 0.5", "botch 5@7 = 2%, bonus 10@6 <= 50%"]
CHANGES = ["bad_dice = 2", "bad_dice = 1", "bonus_dice = 2", "BONUS from 5", "BONUS from 3"]


def resident(game):
    status = Path(f"/proc/{game.daemon.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024


async def timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def waits_until(player, is_done):
    waits = []
    while not is_done(waits):
        waits.append(await timed(player.first("+roll 6@8")))
        await pause(0.1)
    return waits


async def proposals(game):
    # At ten rolls a second, a stock quota would be all that the bystander waited for.
    await set_quota(game, stock=False)
    await game.enter_as_wizard()
    await game.wizard.run([f"@teleport me={await game.elsewhere()}"])
    ann, wizard = await game.player("Ann"), game.wizard
    usual, meanwhile = await waits_until(ann, lambda waits: len(waits) == 50), []
    before = resident(game)
    for changes in [*GOALS, "bad_dice = 2", "repair storyteller"]:
        wizard.lines.clear()
        word = await timed(wizard.first(f"+roll/rules propose {changes}"))
        report = Deferred.fromCoroutine(timed(wizard.sees("To put it live")))
        meanwhile += await waits_until(ann, lambda waits, report=report: report.called)
        print(f"{changes}: a word in {word:.2f} s, and the report in {word + await report:.1f} s")
    for name, waits in (("usually", usual), ("meanwhile", meanwhile)):
        median, worst = 1000 * statistics.median(waits), 1000 * max(waits)
        print(f"a bystander waits {median:.1f} ms {name}, and {worst:.0f} ms at worst")
    print(f"the daemon: {before:.1f} MB before, and {resident(game):.1f} MB after")
    adopting = await timed(wizard.first("+roll/rules adopt 1"))
    print(f"adopting, with the game's copy: {adopting:.2f} s, then {resident(game):.1f} MB")


async def some_step(game, library, chance):
    """Prepares for a step, and returns the command that takes it."""
    verb = chance.choice(["adopt", "adopt", "undo", "rebuild"])
    if verb == "rebuild":
        edited_ruleset(game.folder, "newdice", "bad_dice = 3", f"bad_dice = {chance.randint(1, 4)}")
        return "+roll/tables rebuild"
    if verb == "undo":
        return "+roll/rules undo"
    number = library.history().proposed + 1
    changes = f"{chance.choice(CHANGES)}, max = {chance.randint(12, 40)}"
    await game.shell("rules", "propose", f"{changes}, description = 'No. {number}'")
    return f"+roll/rules adopt {number}"


def written(library):
    return len(list(library.tables.glob("kept/*"))), len(library.history().steps)


async def kills(game, times=100):
    chance, library = random.Random(26), Config.load(game.config).library("main")
    await game.start(limits={"burst": 1000, "per_second": 1000})
    ann, wizard, cut_short = await game.player("Ann"), game.wizard, 0
    for _ in range(int(times)):
        command = await some_step(game, library, chance)
        before, deadline = written(library), time.monotonic() + chance.random()
        wizard.send(command)
        ann.roll()
        await pause(0.005)
        # Most kills are aimed at the moments after the daemon has begun to write.
        while time.monotonic() < deadline and written(library) == before:
            pass
        time.sleep(chance.random() ** 2 / 5)
        game.daemon.kill()
        history, on_disk = library.history(), read_table(library.live_table("newdice"))
        cut_short += on_disk.digest != history.live.table("newdice")
        await game.launch().ready()
        assert library.history().steps == history.steps, "a restart made or lost a step"
        await check(game, library, ann)
        for number in library.history().proposals:
            await game.shell("rules", "drop", number)
    await game.audit(ann)
    await agrees(game)
    print(
        f"{times} kills, {len(library.history().steps)} steps taken, {cut_short} cut short before "
        "the table's file was written. The history, files, rolls and game's copy always agreed."
    )


async def check(game, library, player):
    live = LiveRules(library).recorded().loaded["newdice"]
    assert read_table(library.live_table("newdice")) == live.table
    await game.until(
        f"[get({BRIDGE}/TABLE)]",
        lambda words: words.endswith(f"{live.table.digest[:12]} {live.digest[:12]}"),
    )
    await player.sees(player.roll())
    await game.all_marked_shown()
    assert (await game.ledger())[-1]["table"] == live.table.digest


async def main(game):
    if sys.argv[1:]:
        await globals()[sys.argv[1]](game, *sys.argv[2:])
    else:
        await proposals(game)


if __name__ == "__main__":
    on_a_game(main)

"""How long a bystander waits for a roll while others load the dice, on stock quotas.

Name parts to run only those: python -m tests.bench.spoilers flood junk
"""

import os
import statistics
import sys
import time
from pathlib import Path

from twisted.internet import task

from mushbridge.protocol.layouts import VERSION
from tests.bench.game import on_a_game
from tests.live.harness import BRIDGE, pause

SECONDS = 40


def daemon_cpu(game):
    fields = Path(f"/proc/{game.daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def under(game, bystander, label, load, every=1):
    """`load` is called every so many seconds, while the bystander rolls every 1.7."""
    await game.start()
    loading, waits = task.LoopingCall(load), []
    start, cpu = time.perf_counter(), daemon_cpu(game)
    loading.start(every)
    while time.perf_counter() - start < SECONDS:
        asked = time.perf_counter()
        reason = bystander.roll()
        await bystander.session.expect(lambda line: reason in line, 120)  # noqa: B023
        waits.append(time.perf_counter() - asked)
        await pause(1.7)
    loading.stop()
    share = (daemon_cpu(game) - cpu) / (time.perf_counter() - start)
    print(
        f"{label}: worst wait {max(waits):.2f} s, median {statistics.median(waits):.3f} s, "
        f"{len(waits)} rolls, daemon at {share:.1%} of a core"
    )
    await game.daemon.stop()


async def flood(game, bystander, others):
    eve = others[0]
    for typed in ("+roll", "+roll 0"):
        await game.wizard.run([f"&ONE *{eve.name}={typed};"])
        times = min(1200, 7900 // (len(typed) + 1))
        await game.store(f"*{eve.name}", "F", f"[repeat(get(*{eve.name}/ONE),{times})]")
        label = f"{9 * times:,} queued '{typed}' every 5 s"
        await under(game, bystander, label, lambda: eve.send("@dolist lnum(9)=@trigger me/F"), 5)


async def give_stats(game, player, stats):
    await game.wizard.think(
        f"[null(iter(lnum({stats}),set(*{player.name},_STAT.SKILL[itext(0)]:2)))]"
    )


async def reports(game, bystander, others):
    await game.start()
    await (await game.enter_as_wizard()).run(["@set me=sidefx"])
    for other in others:
        await give_stats(game, other, 400)
        await other.run([f"+roll/private 6 # {'a long reason ' * 10}"] * 10)
    await pause(3)
    await game.daemon.stop()
    for typed in ("+roll/sheet", "+roll/log"):
        label = f"20 players each ask {typed} once a second"
        await under(game, bystander, label, lambda t=typed: [other.send(t) for other in others])


async def junk(game, bystander, others):
    eve = others[1]
    await game.wizard.run([f"@set *{eve.name}=sidefx"])
    forged = f"mushbridge {VERSION} {'a' * 40} x%r"
    for label, text in (("empty lines", "%r,3900"), ("forged lines", f"{forged},130")):
        typed = f"think null(iter(lnum(100),pemit(*DiceBot,repeat({text}))))"
        await under(game, bystander, f"780 KB of {label} a second", lambda t=typed: eve.send(t))


async def sheet(game, bystander, others):
    """What a 60-stat sheet costs the game, which handles commands in order."""
    await game.start(limits={"burst": 1000})
    await (await game.enter_as_wizard()).run(["@set me=sidefx"])
    player, took = await game.player("Sheeted"), {"6": [], "skill59": []}
    await give_stats(game, player, 60)
    for _ in range(12):
        for typed, times in took.items():
            start = time.perf_counter()
            await player.first(f"+roll {typed}")
            times.append(time.perf_counter() - start)
            await pause(0.5)
    plain, sheeted = (1000 * statistics.median(times) for times in took.values())
    print(f"a roll from 60 stats: {sheeted:.1f} ms, {sheeted / plain:.1f}x a plain one")
    await game.daemon.stop()


async def scene(game, bystander, others):
    """A GM's roll for a full room, with a sheet and a cost for each; and then that as a flood."""
    gm, here = others[0], ", ".join(other.name for other in others)
    await (await game.enter_as_wizard()).run(["@set me=sidefx"])
    for other in others:
        await give_stats(game, other, 60)
    await game.wizard.run([f"&GM {BRIDGE}=1", f"&BEFORE {BRIDGE}=null(x)"])
    await game.start(limits={"burst": 1000})
    took = {" 6": [], f"/init {here}=skill59": []}
    for _ in range(7):
        for typed, times in took.items():
            start = time.perf_counter()
            await bystander.first(f"+roll{typed}")
            times.append(time.perf_counter() - start)
            await pause(1)
    one, all_ = (1000 * statistics.median(times) for times in took.values())
    print(f"initiative for 20 sheets: {all_:.0f} ms, {all_ / one:.0f}x one player's roll")
    await game.daemon.stop()
    game.configure(limits={})
    typed = f"+roll/init {here}=skill59"
    await under(game, bystander, "a GM's initiative for 20 every second", lambda: gm.send(typed))
    await game.wizard.run([f"&GM {BRIDGE}=", f"&BEFORE {BRIDGE}="])


PARTS = {part.__name__: part for part in (flood, reports, junk, sheet, scene)}


async def main(game):
    bystander, *others = await game.crowd(21)
    for other in others:
        # Reading all that they are sent would load this process, not the dice.
        other.session.hear_only()
    for name in sys.argv[1:] or PARTS:
        await PARTS[name](game, bystander, others)


if __name__ == "__main__":
    on_a_game(main)

"""How long a bystander waits for a roll while others load the dice, on stock quotas.

Name parts to run only those, and give a number to hold each load for so many seconds:
python -m tests.bench.spoilers listener hoard 600
"""

import itertools
import os
import re
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from twisted.internet import task
from twisted.internet.defer import Deferred, gatherResults

from mushbridge.protocol.layouts import VERSION
from tests.bench.game import on_a_game
from tests.live.harness import BRIDGE, pause, until
from tests.live.test_offline import paint_a_reason
from tests.live.test_spoilers import burning_listener

SECONDS = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 40)


def daemon_cpu(game):
    fields = Path(f"/proc/{game.daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def daemon_peak_mb(game):
    status = Path(f"/proc/{game.daemon.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def ledger_mb(game):
    with closing(sqlite3.connect(game.folder / "ledger.sqlite")) as ledger:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return ledger.execute(query).fetchone()[0] / 1e6


async def timed_rolls(player, every):
    """How long each roll takes, at one every so many seconds. None may be refused."""
    start, waits = time.perf_counter(), []
    while (asked := time.perf_counter()) - start < SECONDS:
        answers = rf"{player.roll()}|Nothing was rolled"
        line = await player.session.expect(re.compile(answers).search, 300)
        assert "Nothing was rolled" not in line, f"{player.name}'s roll {len(waits) + 1}: {line}"
        waits.append(time.perf_counter() - asked)
        await pause(max(every - waits[-1], 0))
    return waits


def summary(waits):
    median = statistics.median(waits)
    return f"worst wait {max(waits):.2f} s, median {median:.3f} s, {len(waits)} rolls"


async def under(game, bystander, label, load, every=1, rolls_every=1.7):
    """`load` is called every so many seconds, while the bystander rolls."""
    await game.start()
    loading = task.LoopingCall(load)
    start, cpu, stored = time.perf_counter(), daemon_cpu(game), ledger_mb(game)
    loading.start(every)
    waits = await timed_rolls(bystander, rolls_every)
    loading.stop()
    share = (daemon_cpu(game) - cpu) / (time.perf_counter() - start)
    print(
        f"{label}: {summary(waits)}, daemon at {share:.1%} of a core and "
        f"{daemon_peak_mb(game):.0f} MB at most, {ledger_mb(game) - stored:.1f} MB stored"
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


async def alone(game, name):
    """A new player in a room of their own."""
    await game.enter_as_wizard()
    player = await game.player(name)
    await game.wizard.run([f"@teleport *{name}={await game.elsewhere()}"])
    return player


def twenty(player, commands):
    """A load that types twenty of each command in turn."""
    turns = itertools.cycle(commands)
    return lambda: [player.send(command) for command in [next(turns)] * 20]


async def listener(game, bystander, others):
    """Each of one player's results uses up the function calls of the command that shows it."""
    eve, carol = await alone(game, "Burner"), await game.player("Neighbour")
    room = await eve.think("%l")
    await burning_listener(game, eve.name, room)
    load = twenty(eve, ["+roll 6"])
    await under(game, bystander, "20 rolls beside a costly listener every 22 s", load, 22)
    await game.wizard.run([f"@teleport *{carol.name}={room}"])
    await under(game, carol, "the same, for a bystander in that room", load, 22)


async def speech(game, bystander, others):
    """For comparison, how long that listener holds up the server when its owner only speaks."""
    eve = await alone(game, "Talker")
    await burning_listener(game, eve.name, await eve.think("%l"))
    load = twenty(eve, ["say hello"])
    await under(game, bystander, "20 says beside a costly listener every 22 s", load, 22)


async def hoard(game, bystander, others):
    """One player stores the largest rolls that the dice allow, and has them read back."""
    eve = await alone(game, "Hoarder")
    await game.start(limits={"burst": 100_000, "per_second": 100_000})
    for repeats in (20, 14, 10, 7, 5, 3, 2):
        largest = f"/repeat={repeats}/adv 100d100!>=2"
        if "made blind" in await eve.ask(f"+roll/blind{largest}"):
            break
    else:
        largest = " 100d100!>=2"
    await game.wizard.run([f"&BIG *{eve.name}=+roll/private{largest}"])
    eve.lines.clear()
    for made in range(10, 501, 10):
        eve.send("@dolist lnum(10)=@trigger me/BIG")
        await until(lambda n=made: sum("Hoarder rolls" in line for line in eve.lines) >= n)
    await game.daemon.stop()
    game.configure(limits={})
    largest = f"+roll/blind{largest}"
    # Long answers are charged for, so any sooner and most of the twenty would be refused.
    load = twenty(eve, ["+roll/luck", "+roll/log", largest])
    await under(game, bystander, f"20 of /luck, /log or {largest} every 42 s", load, 42)


async def shelf(game, bystander, others):
    """With the daemon away, one player tries to use up the room for offline rolls."""
    eve = await alone(game, "Shelver")
    await game.start()
    await game.daemon.stop()
    await game.wizard.run([f"&PACE {BRIDGE}=0 1"])
    await bystander.run(["+roll 6"] * 10)
    await paint_a_reason(game, eve)
    await eve.run(["+roll 6"] * 63)
    await game.drain()
    loading = task.LoopingCall(eve.send, f"+roll 6 # {'é' * 200}")
    loading.start(1.1)
    # Any faster, and in ten minutes the bystander would use up their own share of the room.
    waits = await timed_rolls(bystander, 6)
    loading.stop()
    print(f"long reasons while the daemon is away: {summary(waits)}")
    await game.start()
    await game.quiet()
    await game.daemon.stop()


async def costs(game, bystander, others):
    """With BEFORE set a roll takes two of the bot's commands, so these outrun a stock quota."""
    await game.enter_as_wizard()
    polite = [await game.player(f"Polite{n}") for n in range(4)]
    await game.wizard.run([f"&BEFORE {BRIDGE}=null(x)"])
    await game.start()

    async def rolls(player, after, every):
        await pause(after)
        return await timed_rolls(player, every)

    rolling = [rolls(bystander, 0, 5.3), *(rolls(each, n / 2, 2) for n, each in enumerate(polite))]
    seldom, *often = await gatherResults([Deferred.fromCoroutine(each) for each in rolling])
    print(
        f"four players each roll every 2 s, with BEFORE set: {summary(seldom)}, daemon at "
        f"{daemon_peak_mb(game):.0f} MB at most. Their own {summary([*itertools.chain(*often)])}"
    )
    await game.daemon.stop()
    await game.wizard.run([f"&BEFORE {BRIDGE}="])


PARTS = {
    part.__name__: part
    for part in (flood, reports, junk, sheet, scene, listener, speech, hoard, shelf, costs)
}


async def main(game):
    bystander, *others = await game.crowd(21)
    for other in others:
        # Reading all that they are sent would load this process, not the dice.
        other.session.hear_only()
    for name in [word for word in sys.argv[1:] if not word.isdecimal()] or PARTS:
        await PARTS[name](game, bystander, others)


if __name__ == "__main__":
    on_a_game(main)

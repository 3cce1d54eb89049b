"""The daemon on a real TinyMUX: round trip, a crowd, a spent quota, memory and a large ledger.

Name parts to run only those: python -m tests.bench.bridge round_trip crowd
"""

import os
import re
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from twisted.internet import threads

from mushbridge.basics.recorded import Player
from mushbridge.ledger.database import open_for_writing
from tests.bench.game import on_a_game
from tests.bench.relay import log_in, read, read_until
from tests.live.harness import BRIDGE, PASSWORD, pause
from tests.support import Room

UNLIMITED = {"burst": 1_000_000, "per_second": 1_000_000}
CROWD = [f"Extra{n}" for n in range(120)]


async def set_quota(game, stock, limits=UNLIMITED):
    """Start a daemon afresh, with the game's stock quota or with none to speak of."""
    burst, rate = (100, 1) if stock else (100_000, 100_000)
    await game.enter_as_wizard()
    await game.wizard.run(
        [f"@admin command_quota_max={burst}", f"@admin command_quota_increment={rate}"]
    )
    if game.daemons:
        await game.daemon.stop()
    await game.start(limits=limits)
    game.wizard.session.close()


def sync_time(folder):
    times = []
    with open(folder / "probe", "wb", buffering=0) as file:
        for _ in range(200):
            start = time.perf_counter()
            file.write(b"x" * 4096)
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times)


async def round_trip(game):
    await game.enter_as_wizard()
    await game.wizard.run(
        [
            f"@pcreate Relay={PASSWORD}",
            "@teleport *Relay=[loc(*DiceBot)]",
            "@create Rivals",
            "&A Rivals=$+relay *:@pemit *Relay=ask %#",
            "&B Rivals=$relay-reply *:@remit loc(%0)=<Relay> done",
            "&C Rivals=$+soft *@*:@remit %l=<Soft> %n rolls [successes(%0,%1)]",
            "@set Rivals=inherit !no_command",
            "@teleport Rivals=#2",
        ]
    )
    await set_quota(game, stock=False)
    relay = subprocess.Popen([sys.executable, "-m", "tests.bench.relay", str(game.port), PASSWORD])
    await pause(1.5)
    sides = {
        "softcode": b"+soft 6@6\r\n",
        "relay bot": b"+relay 6@6\r\n",
        "mushbridge": b"+roll 6@6\r\n",
    }
    times = {side: [] for side in sides}

    def measure():
        with log_in(game.port, CROWD[0], PASSWORD) as player:
            for _ in range(2000):
                for side, command in sides.items():
                    time.sleep(0.002)
                    start = time.perf_counter()
                    player.sendall(command)
                    read_until(player, b"> ")
                    times[side].append(1000 * (time.perf_counter() - start))

    try:
        await threads.deferToThread(measure)
    finally:
        relay.kill()
        relay.wait()
    floor = statistics.median(times["relay bot"])
    for side, each in times.items():
        median, p99 = statistics.median(each), statistics.quantiles(each, n=100)[-1]
        print(f"{side}: median {median:.2f} ms ({median / floor:.1f}x relay), p99 {p99:.2f} ms")
    print(f"one write and sync on this disk: {1000 * sync_time(game.folder):.2f} ms")


class Crowd:
    """Players in one room. The first counts the results; the rest are drained now and then."""

    def __init__(self, game, size):
        self.links = [log_in(game.port, name, PASSWORD) for name in CROWD[:size]]
        self.sent = self.seen = 0
        self._tail = b""

    def roll(self, each):
        for link in self.links * each:
            link.sendall(b"+roll 6@6\r\n")
        self.sent += each * len(self.links)

    def await_results(self, outstanding=0):
        self.links[0].settimeout(30)
        while self.sent - self.seen > outstanding:
            whole, _, self._tail = (self._tail + read(self.links[0])).rpartition(b"\n")
            self.seen += whole.count(b" rolls 6 dice")
        for link in self.links[1:]:
            link.setblocking(False)
            with suppress(BlockingIOError):
                read(link)
            link.setblocking(True)

    def close(self):
        for link in self.links:
            link.close()


async def crowd(game):
    await set_quota(game, stock=True, limits={})

    def measure():
        players = Crowd(game, 120)
        start = time.perf_counter()
        players.roll(each=10)
        players.await_results()
        print(f"1,200 rolls from 120 players in one room: {time.perf_counter() - start:.2f} s")
        players.close()

    await threads.deferToThread(measure)


async def spent_quota(game, each=75, outstanding=200):
    await set_quota(game, stock=True)

    def measure():
        players, marks = Crowd(game, 120), []
        # Once the burst is gone, results come in one batch a second; time the last fifteen.
        while players.sent < 120 * each:
            players.roll(each=1)
            players.await_results(outstanding)
            marks.append((time.perf_counter(), players.seen))
        (end, last), (start, first) = marks[-1], next(m for m in marks if m[0] > marks[-1][0] - 15)
        print(f"with the bot's burst used up: {(last - first) / (end - start):.0f} rolls a second")
        players.await_results()
        players.close()

    await threads.deferToThread(measure)


async def both_loads(game, wiring, **load):
    wizard = await game.enter_as_wizard()
    await wizard.run([f"&{name} {BRIDGE}={text}" for name, text in wiring.items()])
    wizard.session.close()
    print(f"With {', '.join(wiring)}:")
    await crowd(game)
    await spent_quota(game, **load)
    wizard = await game.enter_as_wizard()
    await wizard.run([f"&{name} {BRIDGE}=" for name in wiring])
    wizard.session.close()


async def hooked(game):
    """The same two loads, where each roll is paid for and then shown in a house style."""
    hooks = {"BEFORE": "null(set(me,SPENT:[inc(0[v(SPENT)])]))", "FORMAT": "[repeat(=,60)]%r%9"}
    await both_loads(game, hooks, each=26, outstanding=0)


async def declared(game):
    """The same, with a declared cost and all three parts of a style."""
    style = {"USE.PREFIX": "red [Dice]", "USE.HEADER": "blue = Dice", "USE.FOOTER": "blue ="}
    await both_loads(game, {"COST.WP": "_WILLPOWER", **style})


async def memory(game):
    await set_quota(game, stock=False)
    status = Path(f"/proc/{game.daemon.process.pid}/status")

    def measure():
        players, sizes, start = Crowd(game, 10), [], time.perf_counter()
        for goal in (0, 10_000, 50_000, 100_000):
            while players.sent < goal:
                players.roll(each=10)
                players.await_results(outstanding=100)
            resident = int(re.search(r"VmRSS:\s+(\d+)", status.read_text())[1]) / 1024
            sizes.append(f"{resident:.1f} MB after {goal:,}")
        players.await_results()
        print(
            f"resident: {', '.join(sizes)} rolls ({100_000 / (time.perf_counter() - start):.0f}/s)"
        )
        players.close()

    await threads.deferToThread(measure)


def grow(path, rolls):
    """Fill a ledger through the real commands, and time each kind of request on it."""
    database = open_for_writing(path)
    room = Room(database)
    room.players |= {name: Player(f"#{n}:1", name) for n, name in enumerate(CROWD, 100)}
    while (done := room.records.head()[0]) < rolls:
        database.execute("BEGIN")
        for turn in range(min(20_000, rolls - done)):
            room.reply("6@6", CROWD[turn % 120])
        database.execute("COMMIT")
    took = {}
    for kind in ("6@6", "/verify {}", "/log", "/luck"):
        times = []
        for turn in range(120):
            start = time.perf_counter()
            database.execute("BEGIN IMMEDIATE")
            room.reply(kind.format(1 + turn * rolls // 120), CROWD[turn])
            database.execute("COMMIT")
            times.append(time.perf_counter() - start)
        took[kind.split()[0]] = statistics.median(times)
    database.close()
    return took


async def large_ledger(game):
    await set_quota(game, stock=True)
    await game.daemon.stop()
    game.configure({"ledger": "large.sqlite"})
    await game.enter_as_wizard()
    took = []
    for rolls in (100_000, 1_000_000):
        took.append(await threads.deferToThread(grow, game.folder / "large.sqlite", rolls))
        starts = []
        for _ in range(5):
            await game.wizard.run([f"&HIGHEST {BRIDGE}=0"])
            start = time.perf_counter()
            await game.launch().logs("ready for rolls")
            starts.append(time.perf_counter() - start)
            await game.daemon.stop()
        took[-1]["start-up"] = statistics.median(starts)
    for kind, small in took[0].items():
        print(f"{kind}: {1000 * small:.2f} ms at 100k rolls, {took[1][kind] / small:.2f}x at 1M")
    print(f"the ledger: {(game.folder / 'large.sqlite').stat().st_size / 1e6:.0f} bytes a roll")


PARTS = {
    part.__name__: part
    for part in (round_trip, crowd, spent_quota, hooked, declared, memory, large_ledger)
}


async def main(game):
    for start in (0, 60):
        wizard = await game.enter_as_wizard()
        await wizard.run([f"@pcreate {name}={PASSWORD}" for name in CROWD[start : start + 60]])
    for name in sys.argv[1:] or PARTS:
        await PARTS[name](game)


if __name__ == "__main__":
    on_a_game(main)

"""Looking back over a long ledger and over huge rolls: its time, and what it costs others.

Name parts to run only those: python -m tests.bench.history huge_rolls
"""

import re
import statistics
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random
from threading import Thread
from unittest.mock import patch

from msgspec import structs
from twisted.internet import threads

from mushbridge.basics.recorded import Player
from mushbridge.ledger.chain import SEES_ALL, Chain
from mushbridge.ledger.database import open_for_writing, reading
from mushbridge.ledger.records import Records
from mushbridge.ledger.replay import replay
from tests.bench.bridge import set_quota
from tests.bench.game import on_a_game
from tests.bench.relay import log_in, read, read_until
from tests.live.harness import PASSWORD
from tests.support import Room, ruleset

PLAYERS = [f"Extra{n}" for n in range(120)]
SECONDS_APART = 90
INDEX = ("falls", "throws", "names")


def typical(room, source):
    """One of 120 players rolls 1 to 15 dice at difficulty 3 to 10. A fifth of rolls are private."""
    room.players |= {name: Player(f"#{n}:1700000000", name) for n, name in enumerate(PLAYERS, 100)}
    audience = "/private " if source.random() < 0.2 else ""
    room.reply(f"{audience}{source.randint(1, 15)}@{source.randint(3, 10)}", source.choice(PLAYERS))


def add_copies(path, rolls, times):
    """Record some rolls over and over, one at each of these times. It is quicker than rolling."""
    with closing(open_for_writing(path)) as database, database:
        database.executescript("PRAGMA cache_size = -50000; BEGIN")
        records = Records(database, "main")
        numbered = enumerate(zip(cycle(rolls), times), records.head()[0] + 1)
        for number, (roll, at) in numbered:
            copy = structs.replace(roll, id=number, nonce=f"copy.{number}", time=at)
            records.record(copy, ruleset("newdice"))


def timed(work, times=5, clock=time.perf_counter):
    took = []
    for _ in range(times):
        start = clock()
        work()
        took.append(clock() - start)
    return statistics.median(took)


def counting(path, now):
    old = ruleset("newdice")
    fewer = structs.replace(old.definition.parameters, bad_dice=2)
    new = replace(old, table=old.table.build(fewer, old.table.pools))
    with closing(open_for_writing(path)) as database:
        room = Room(database)
        room.now, room.players["Extra0"] = now, Player("#100:1700000000", "Extra0")
        asked = ("/stats", "/stats @8", "/stats 5@8", "/stats Extra0", "/stats 30 days")
        took = {typed: timed(lambda typed=typed: room.say(typed, "Wiz")) for typed in asked}
    with reading(path) as ledger:
        took["replay"] = timed(lambda: replay(Chain(ledger, "main"), "newdice", old, new))
    return took


def cost_of_the_index(path):
    with closing(open_for_writing(path)) as database:
        room, source = Room(database), Random(1)

        def roll():
            with database:
                database.execute("BEGIN IMMEDIATE")
                typical(room, source)

        for name, clock in (("time", time.perf_counter), ("CPU", time.thread_time)):
            indexed, bare = [], []
            for _ in range(20):
                indexed.append(timed(roll, 50, clock))
                with patch("mushbridge.ledger.throws.ThrowIndex.add", lambda index, roll: None):
                    bare.append(timed(roll, 50, clock))
            indexed, bare = (1000 * statistics.median(each) for each in (indexed, bare))
            print(
                f"a roll and its commit, in {name}: {indexed:.2f} ms, or {bare:.2f} with no index"
            )
        print(f"the index: {index_bytes(database) / room.records.head()[0]:.0f} bytes a roll")


def index_bytes(database):
    pages = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name IN"
    return database.execute(f"{pages} {INDEX}").fetchone()[0]


async def odd_rolls(game):
    """The most that one player can add to the index: every roll is unlike any before it."""
    room, rolls = Room(ruleset="d20"), 5000
    for target in range(rolls):
        room.reply(f"/repeat=20 1 vs {target}")
    database = room.records.database
    ((records,),) = database.execute("SELECT sum(length(record)) FROM entries")
    size, took = index_bytes(database), timed(lambda: room.say("/stats"), 3)
    print(
        f"{rolls:,} rolls of 20 throws, each against a new target: the index takes "
        f"{size / rolls / 20:.0f} bytes a throw, {size / records:.1f}x their records; "
        f"/stats takes {1000 * took:.0f} ms"
    )


def migration(path):
    with closing(open_for_writing(path)) as database:
        drops = "".join(f"DROP TABLE {table};" for table in (*INDEX, "told"))
        database.executescript(f"{drops} PRAGMA user_version = 2")
    start, used = time.perf_counter(), time.process_time()
    open_for_writing(path).close()
    took, used = time.perf_counter() - start, time.process_time() - used
    print(f"migration from version 2: {took:.0f} s, using {used:.0f} s of CPU")


def beside_a_bystander(game, name, commands):
    """Time a bystander's rolls, at rest and then while someone types each command twenty times."""
    status = Path(f"/proc/{game.daemon.process.pid}/status")

    def report(what, busy):
        waits = []
        while busy(waits):
            waits.append(
                timed(lambda: (bob.sendall(b"+roll 6\r\n"), read_until(bob, b"Bob rolls")), 1)
            )
            time.sleep(0.01)
        now, most = (
            re.search(rf"{key}:\s+(\d+)", status.read_text()) for key in ("VmRSS", "VmHWM")
        )
        print(
            f"{what}: a bystander waits {1000 * statistics.median(waits):.1f} ms, at worst "
            f"{1000 * max(waits):.0f}; the daemon holds {int(now[1]) / 1024:.1f} MB, at most "
            f"{int(most[1]) / 1024:.1f}"
        )

    def type_twenty(typed):
        other.sendall(f"+roll{typed}\r\n".encode() * 20)
        heard = b""
        while len(re.findall(rb"<Dice>\S* (?!Bob)", heard)) < 20:
            heard += read(other)

    with log_in(game.port, "Bob", PASSWORD) as bob, log_in(game.port, name, PASSWORD) as other:
        for link in (bob, other):
            link.settimeout(30)
        report("at rest", lambda waits: len(waits) < 200)
        for typed in commands:
            typing = Thread(target=type_twenty, args=(typed,))
            typing.start()
            report(f"twenty {typed}", lambda waits, t=typing: t.is_alive() or not waits)


async def long_ledger(game):
    path, now = game.folder / "ledger.sqlite", int(time.time())
    await set_quota(game, stock=False)
    await game.daemon.stop()
    sample, source, took = Room(), Random(0), []
    for _ in range(20_000):
        typical(sample, source)
    rolls = list(sample.records.rolls(SEES_ALL))
    times = range(now - 1_000_000 * SECONDS_APART, now, SECONDS_APART)
    for part in (times[:100_000], times[100_000:]):
        await threads.deferToThread(add_copies, path, rolls, part)
        took.append(await threads.deferToThread(counting, path, part[-1]))
    for what, short in took[0].items():
        print(f"{what}: {1000 * short:.0f} ms at 100k rolls, {1000 * took[1][what]:.0f} ms at 1M")
    await threads.deferToThread(cost_of_the_index, path)
    await threads.deferToThread(migration, path)
    await set_quota(game, stock=False)
    await threads.deferToThread(beside_a_bystander, game, "Ann", ["/stats"])


async def huge_rolls(game):
    """500 records of 129 KB, as release 2 stored /repeat=20/adv 100d100!>=2."""
    path, source = game.folder / "ledger.sqlite", Random(0)
    await set_quota(game, stock=False)
    ann = await game.log_in("Ann")
    await ann.ask("+roll/private/repeat=20/adv 1d100")
    ann.session.close()
    await game.daemon.stop()
    with reading(path) as ledger:
        chain = Chain(ledger, "main")
        roll = chain.roll(chain.head()[0], SEES_ALL)
    throw, faces = roll.throws[0], tuple(source.randint(1, 100) for _ in range(1070))
    other = structs.replace(throw.result.other, faces=faces)
    throw = structs.replace(throw, result=structs.replace(throw.result, faces=faces, other=other))
    # Rolls by code are the worst for /reroll, which has to look past them.
    huge = [structs.replace(roll, throws=(throw,) * 20, audience=a) for a in ("private", "code")]
    add_copies(path, huge[:1], [roll.time] * 500)
    await set_quota(game, stock=False)
    commands = ["/log", "/luck", f"/verify {roll.id + 1}"]
    await threads.deferToThread(beside_a_bystander, game, "Ann", commands)
    await game.daemon.stop()
    add_copies(path, huge[1:], [roll.time] * 200)
    await set_quota(game, stock=False)
    await threads.deferToThread(beside_a_bystander, game, "Ann", ["/reroll"])


PARTS = {part.__name__: part for part in (huge_rolls, odd_rolls, long_ledger)}


async def main(game):
    await game.wizard.run([f"@pcreate {name}={PASSWORD}" for name in ("Ann", "Bob")])
    for name in sys.argv[1:] or PARTS:
        await PARTS[name](game)


if __name__ == "__main__":
    on_a_game(main)

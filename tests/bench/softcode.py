"""What the game's own code pays for SUCCESSES and CALL, on stock quotas.

Name parts to run only those: python -m tests.bench.softcode successes
"""

import statistics
import sys
import time

from tests.bench.game import on_a_game
from tests.bench.spoilers import under
from tests.live.harness import pause, until
from tests.live.test_calls import Forge

# Six d10s at difficulty 6, as a game's own thirty lines would count them.
PLAIN = "words(squish(iter(lnum(%0),ifelse(gte(inc(rand(10)),%1),x,))))"
CALLS = 400


async def successes(game, forge):
    bridge, wizard = await game.bridge(), await game.enter_as_wizard()
    await wizard.run([f"&PLAIN {forge.dbref}={PLAIN}", f"&NOTHING {forge.dbref}=x"])
    took = {f"{forge.dbref}/NOTHING": [], f"{forge.dbref}/PLAIN": [], f"{bridge}/SUCCESSES": []}
    for _ in range(25):
        for attribute, times in took.items():
            start = time.perf_counter()
            await wizard.think(f"[null(iter(lnum({CALLS}),u({attribute},6,6)))]")
            times.append((time.perf_counter() - start) / CALLS)
    idle, plain, ours = (1e6 * statistics.median(times) for times in took.values())
    calls = await game.calls(f"u({bridge}/SUCCESSES,6,6)")
    print(
        f"SUCCESSES: {ours - idle:.1f} us and {calls} function calls, "
        f"{(ours - idle) / (plain - idle):.2f}x a plain roller of six d10s"
    )


async def five_hundred(game, forge):
    took = []
    for _ in range(5):
        await game.start()
        await game.enter_as_wizard()
        forge.bob.lines.clear()
        start = time.perf_counter()
        for _ in range(4):
            forge.burst(125)
        await until(lambda: len(forge.bob.lines) >= 500)
        took.append(time.perf_counter() - start)
        assert [back["status"] for back in forge.callbacks] == ["ok"] * 500
        await game.daemon.stop()
        await pause(0.5)
    print(f"500 calls at once: median {statistics.median(took):.2f} s, worst {max(took):.2f} s")


async def looping(game, forge):
    wizard, bridge = await game.enter_as_wizard(), await game.bridge()
    await wizard.run(
        [f"&DONE {forge.dbref}=think", f"&MANY {forge.dbref}=u({bridge}/CALL,*Bob,6,me/DONE,)"]
    )
    flood = f"think null(iter(lnum(200),u({forge.dbref}/MANY)))"
    await under(game, forge.ann, "code makes 200 calls a second", lambda: wizard.send(flood))


PARTS = {part.__name__: part for part in (successes, five_hundred, looping)}


async def main(game):
    forge = await Forge().set_up(game)
    for name in sys.argv[1:] or PARTS:
        await PARTS[name](game, forge)


if __name__ == "__main__":
    on_a_game(main)

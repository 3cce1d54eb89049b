"""Kill the daemon at random moments while players roll, then check that nothing was lost.

Give a number for fewer kills than 1,000: python -m tests.bench.soak 50
"""

import random
import sys

from tests.bench.game import on_a_game
from tests.live.harness import BRIDGE, pause

KILLS = int(sys.argv[1]) if sys.argv[1:] else 1000


async def main(game):
    chance = random.Random(1000)
    # The players outrun a stock quota; the bot gets a fresh burst with each login anyway.
    await game.wizard.run(["@admin command_quota_max=1000", "@admin command_quota_increment=1000"])
    await game.start(limits={"burst": 1000, "per_second": 1000})
    # Every roll costs a point.
    costs = {"BEFORE": "inc", "REFUND": "dec"}
    await game.wizard.run(
        [f"&{hook} {BRIDGE}=null(set(me,SPENT:[{by}(0[v(SPENT)])]))" for hook, by in costs.items()]
    )
    players = [await game.player(name) for name in ("Ann", "Bob", "Carol")]
    for kill in range(1, KILLS + 1):
        for _ in range(chance.randint(1, 12)):
            chance.choice(players).roll()
            await pause(chance.random() / 500)
        game.daemon.kill()
        chance.choice(players).roll()
        daemon = game.launch()
        # One time in ten, it dies again while it is starting.
        await (pause(chance.random()) if kill % 10 == 5 else daemon.logs("ready for rolls"))
    await game.audit(*players)
    asked = sum(len(player.sent) for player in players)
    results = [line for player in players for line in player.results()]
    assert int(await game.wizard.think(f"[get({BRIDGE}/SPENT)]")) == len(results)
    print(
        f"{KILLS:,} kills, {asked:,} requests: {len(results):,} rolls paid for and shown once "
        f"({sum('(late)' in line for line in results):,} late, "
        f"{sum('offline)' in line for line in results):,} offline), and {asked - len(results):,} "
        "told that nothing was rolled"
    )


if __name__ == "__main__":
    on_a_game(main)

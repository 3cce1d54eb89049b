"""Kill the daemon at random moments while players roll, then check that nothing was lost.

Give a number for fewer kills than 1,000: python -m tests.bench.soak 50
Costs are declared. To have hooks take them instead, add a word: python -m tests.bench.soak 50 hooks
"""

import random
import sys

from tests.bench.game import on_a_game
from tests.live.harness import BRIDGE, pause

KILLS = int(sys.argv[1]) if sys.argv[1:] else 1000
BY_HOOKS = "hooks" in sys.argv
POINTS = 100_000


async def main(game):
    chance = random.Random(1000)
    # The players outrun a stock quota; the bot gets a fresh burst with each login anyway.
    await game.wizard.run(["@admin command_quota_max=1000", "@admin command_quota_increment=1000"])
    await game.start(limits={"burst": 1000, "per_second": 1000})
    # Every roll costs a point.
    hooks = {"BEFORE": "inc", "REFUND": "dec"}
    wiring = [
        f"&{hook} {BRIDGE}=null(set(me,SPENT:[{by}(0[v(SPENT)])]))" for hook, by in hooks.items()
    ]
    declared = ["@attribute/access _POINTS=wizard", f"&COST.AUTO {BRIDGE}=_POINTS"]
    await game.wizard.run(wiring if BY_HOOKS else declared)
    typed = "+roll 6@6" if BY_HOOKS else "+roll/auto=1 6@6"
    players = [await game.player(name, _POINTS=f"{POINTS}/9") for name in ("Ann", "Bob", "Carol")]
    for kill in range(1, KILLS + 1):
        for _ in range(chance.randint(1, 12)):
            chance.choice(players).roll(typed)
            await pause(chance.random() / 500)
        game.daemon.kill()
        chance.choice(players).roll(typed)
        daemon = game.launch()
        # One time in ten, it dies again while it is starting.
        await (pause(chance.random()) if kill % 10 == 5 else daemon.logs("ready for rolls"))
    await game.audit(*players)
    asked = sum(len(player.sent) for player in players)
    results = [line for player in players for line in player.results()]
    if BY_HOOKS:
        assert int(await game.wizard.think(f"[get({BRIDGE}/SPENT)]")) == len(results)
    for player in () if BY_HOOKS else players:
        left = await game.wizard.think(f"[get(*{player.name}/_POINTS)]")
        assert left == f"{POINTS - len(player.results())}/9"
    print(
        f"{KILLS:,} kills, {asked:,} requests: {len(results):,} rolls paid for and shown once "
        f"({sum('(late)' in line for line in results):,} late, "
        f"{sum('offline)' in line for line in results):,} offline), and {asked - len(results):,} "
        "told that nothing was rolled"
    )


if __name__ == "__main__":
    on_a_game(main)

"""The coder's guide, pasted into a game."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import until
from tests.support import PATIENCE, blocks, page

FUNCTION, PENN_FUNCTION, SWAP, LOOKOUT, CALLERS, CRAFT, HEAL, QUEUE = blocks("coders", "mush")
RENAME = blocks("coders", "")[0].strip()


async def told(player, command, pattern):
    player.send(command)
    return await player.session.expect(lambda line: bool(re.search(pattern, line)), PATIENCE)


@ensureDeferred
async def test_the_craft(game):
    stats = {"_STAT.COORDINATION": 3, "_STAT.GLASSMAKING": 2, "_SAND": 21}
    ann, bob = await game.player("Ann", **stats), await game.player("Bob", _SAND=2)
    furnace = await game.example(CRAFT)
    await game.wizard.run([f"@teleport {furnace}=[loc(*Ann)]"])

    async def has(name):
        owned = await game.wizard.think(f"[get(*{name}/_SAND)] [add(0[get(*{name}/_GOBLETS)],0)]")
        return tuple(map(int, owned.split()))

    assert await told(ann, "make goblet", "sand") in page("coders")
    await game.start()
    await ann.ask("+roll 40@2 # a goblet")
    await bob.ask("+roll/save glassmaking=40")
    assert "no stat called" in await told(bob, "make goblet", "You keep your sand")
    assert (await has("Ann"), await has("Bob")) == ((21, 0), (2, 0))

    await ann.run(["make goblet"] * 12)
    await until(lambda: sum(bool(re.match("You make|The goblet", x)) for x in ann.lines) == 10)
    scores = [roll["throws"][0]["score"] for roll in await game.ledger() if roll["caller"]]
    assert await has("Ann") == (1, sum(score > 0 for score in scores))
    assert len(scores) == 10
    await bob.sees("rolls Coordination 3 + Glassmaking 2 = 5 dice at difficulty 7")
    await bob.run([f"get {furnace}"])
    assert await game.wizard.think(f"[strmatch(loc({furnace}),loc(*Bob))]") == "1"

    # The bridge has gone, or its dbref was mistyped.
    craft = next(line for line in CRAFT.splitlines() if "CMD.MAKE" in line)
    await game.wizard.run([craft.replace("#14", "#0").replace("Glass Furnace", furnace)])
    await told(bob, "make goblet", "You keep your sand")
    assert await has("Bob") == (2, 0)


@ensureDeferred
async def test_a_flood_neither_halts_the_craft_nor_loses_sand(own_server, game):
    ann = await game.player("Ann", **{"_STAT.COORDINATION": 3, "_STAT.GLASSMAKING": 2}, _SAND=240)
    furnace = await game.example(CRAFT)
    await game.example(QUEUE)
    await game.wizard.run([f"@teleport {furnace}=[loc(*Ann)]", "give *Ann=9000"])
    await game.start()
    ann.send(f"@dolist lnum(10)={{{'make goblet;' * 12}}}")
    await until(lambda: sum(bool(re.match("You make|The goblet", x)) for x in ann.lines) == 120)
    assert await game.wizard.think(f"[hasflag({furnace},halt)] [get(*Ann/_SAND)]") == "0 0"


@ensureDeferred
async def test_the_heal_and_the_first_call(game):
    ann = await game.player("Ann", **{"_STAT.MEDICINE": 4, "_STAT.PERCEPTION": 3})
    bob = await game.player("Bob", _WOUNDS=3)
    kit = await game.example(HEAL)
    await game.wizard.run([f"@teleport {kit}=[loc(*Ann)]"])
    assert "offline" in await told(ann, "heal Bob", "You cannot heal")
    await game.start()
    await told(ann, "heal Nobody", "not here")
    await told(bob, "heal Ann", "not hurt")
    line = await told(ann, "heal Bob", "wounds are now")
    (throw,) = (await game.ledger())[0]["throws"]
    assert (throw["size"], throw["difficulty"]) == (4, 7)
    assert line == f"Bob's wounds are now {max(3 - max(throw['score'], -1), 0)}."
    await bob.sees(line)

    await game.example(CALLERS)
    await game.example(LOOKOUT)
    seen = await game.wizard.sees("the ambush")
    assert re.fullmatch(r"the ambush: Ann got [A-Z]+ \(ok, roll 2\)", seen)


@pytest.mark.parametrize("settings", [(RENAME,)], ids=["renamed"])
@ensureDeferred
async def test_the_global_function_outlasts_a_reboot_and_its_dice_do_not_repeat(game):
    ann = await game.player("Ann")
    await game.example(PENN_FUNCTION if game.dialect.key == "pennmush" else FUNCTION)
    if game.server:
        await game.example(SWAP)
    runs = []
    for _ in range(2):
        await game.restart()
        runs.append((await ann.think("[iter(lnum(40),dicepool(30,6))]")).split())
        assert all(-3 <= int(successes) <= 31 for successes in runs[-1])
        if game.server:
            # A second restart must wait 15 seconds, and only RhostMUSH's numbers would repeat.
            break
    assert len({tuple(run) for run in runs}) == len(runs)
    assert len(set(runs[0])) > 3
    if game.server:
        assert "POOL MUST BE 1 TO 40" in await ann.think("[successes(41,6)]")
        for edge in ("0,6", "5,0", "5,11", "5,", "5,hard", "-1,0", "1.5,6"):
            ours, theirs = [await ann.think(f"[{f}successes({edge})]") for f in ("", "old_")]
            assert ours == theirs
        assert -3 <= int(await ann.think("[successes(05,%b7)]")) <= 6
    for typed, said in re.findall(r"`think (u\(#14/\w+,[\d,]+\))` \|.*`(\w+)` \|", page("coders"))[
        1:
    ]:
        assert await ann.think(f"[{typed.replace('#14', await game.bridge())}]") == said

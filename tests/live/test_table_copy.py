"""SUCCESSES and CATEGORY, from the game's copy of the live table."""

import csv
import io
from collections import Counter
from math import sqrt

from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, until
from tests.support import edited_ruleset


async def on_disk(game):
    """Both edges of every band, from the table's CSV: {(pool, difficulty, d1000): successes}."""
    bands = csv.DictReader(io.StringIO(await game.shell("tables", "export")))
    return {
        (band["dice"], band["difficulty"], band[edge]): band["successes"]
        for band in bands
        for edge in ("from", "to")
    }


async def in_game(game, edges):
    """What a mortal is told for each of those."""
    bridge, edges, answers = await game.bridge(), list(edges), []
    for start in range(0, len(edges), 350):
        if start % (350 * 80) == 0:
            mortal = await game.log_in("Ann")
        listed = " ".join(":".join(edge) for edge in edges[start : start + 350])
        fields = ",".join(f"index(itext(0),:,{place},1)" for place in (1, 2, 3))
        asked = f"[iter({listed},u({bridge}/SUCCESSES,{fields}),%b,|)]"
        answers += (await mortal.think(asked)).split("|")
    mortal.session.close()
    return dict(zip(edges, answers, strict=True))


async def agrees(game):
    edges = await on_disk(game)
    assert await in_game(game, edges) == edges
    return edges


MARK = f"[extract(get({BRIDGE}/TABLE),2,1)]"


async def mark(game):
    return await game.wizard.think(MARK)


async def switched(game, before):
    return await game.until(MARK, lambda now: now != before)


def house_rule(game):
    """A different table, to 100 pools."""
    path = edited_ruleset(game.folder, "newdice", "bad_dice = 3", "bad_dice = 2")
    path.write_text(path.read_text().replace("max = 40", "max = 100"))


@ensureDeferred
async def test_the_copy_follows_every_build_import_and_rollback(game):
    await game.player("Ann")
    shipped, first = await agrees(game), await mark(game)
    assert shipped["6", "6", "13"] == "6"
    await game.start()
    house_rule(game)
    await game.daemon.reload()
    with_new_limits = await switched(game, first)
    assert "Rebuilt" in await game.wizard.ask("+roll/tables rebuild")
    second = await switched(game, with_new_limits)
    assert ("100", "10", "1000") in await agrees(game)
    assert f"both give {second}" in await game.shell("doctor")

    # A table may skip a score.
    rows = "".join(f"{p},{d},3,1,500\n{p},{d},0,501,1000\n" for p in (1, 2) for d in range(1, 11))
    (game.folder / "coin.csv").write_text(f"dice,difficulty,successes,from,to\n{rows}")
    await game.daemon.stop()
    await game.shell("tables", "import", "coin.csv", "--pools", 2)
    assert "table copy" in await game.shell("doctor", fails=True)
    await game.start()
    third = await switched(game, second)
    assert len(await agrees(game)) == 80
    assert "1 TO 2" in await game.wizard.think(f"[u({await game.bridge()}/SUCCESSES,3,6)]")

    await game.wizard.ask("+roll/tables rollback")
    assert await switched(game, third) == second
    assert "All is well" in await game.shell("doctor")


@ensureDeferred
async def test_a_copy_that_is_cut_half_way_changes_nothing(game, proxy):
    await game.player("Ann")
    old, first, rows = await on_disk(game), await mark(game), await game.rows()
    house_rule(game)
    await game.shell("tables", "build")
    proxy.stick_at = b"|t^0.0^60^"
    game.launch()
    await until(lambda: proxy.stuck, explain=lambda: game.daemon.log)
    game.daemon.kill()
    proxy.cut()
    assert 30 < int(await game.wizard.think(f"[words(lattr({rows}/TABLE.1.*))]")) < 60
    assert await in_game(game, old) == old
    await game.start()
    await switched(game, first)
    assert await agrees(game) != old


@ensureDeferred
async def test_doctor_finds_an_edited_copy_and_install_mends_it(game):
    bridge = await game.bridge()
    await game.wizard.run([f"&TABLE.0.6 {await game.rows()}=[repeat(41/1000%b,10)]"])
    assert "copy of the table was edited" in await game.shell("doctor", fails=True)
    await game.install()
    await game.wizard.run([f"@set {bridge}/SUCCESSES=!visual"])
    assert "cannot use SUCCESSES" in await game.shell("doctor", fails=True)
    await game.install()
    assert "All is well" in await game.shell("doctor")


@ensureDeferred
async def test_bad_arguments_and_categories(game):
    ann, bridge = await game.player("Ann"), await game.bridge()
    causes = {
        "0,6": "POOL MUST BE 1 TO 40",
        "41,6": "POOL",
        "x,6": "POOL",
        "*,6": "POOL",
        ",6": "POOL",
        "2.5,6": "POOL",
        "6": "DIFFICULTY",
        "6,11": "DIFFICULTY",
        "6,7x": "DIFFICULTY",
        "6,6,0": "D1000",
        "6,6,1001": "D1000",
        "6,6,1.5": "D1000",
    }
    for arguments, cause in causes.items():
        assert (await ann.think(f"[u({bridge}/SUCCESSES,{arguments})]")).startswith(
            f"#-1 THE {cause}"
        )
    words = f"[iter(-9 -1 0 1 3 4 500,u({bridge}/CATEGORY,itext(0)))]"
    assert await ann.think(words) == "BOTCH BOTCH FAILURE SUCCESS SUCCESS BONUS BONUS"
    for bad in ("", "x", "1.5", "*", "1 2"):
        assert "WHOLE NUMBER" in await ann.think(f"[u({bridge}/CATEGORY,{bad})]")
    assert await game.calls(f"u({bridge}/SUCCESSES,6,6)", ann) < 40
    assert await ann.think(f"[setq(q,mine)][null(u({bridge}/SUCCESSES,6,6))]%qq") == "mine"

    # A word is text, whichever of install and the daemon carries it.
    for word in ("A, [b] 5%|^`~", "é{c};(d) $0"):
        before = await mark(game)
        edited_ruleset(game.folder, "newdice", '"BOTCH"', f'"{word}"')
        await (game.install() if word.isascii() else game.start())
        await switched(game, before)
        assert await ann.think(f"[u({bridge}/CATEGORY,-1)]") == word

    before = await mark(game)
    game.configure(ruleset="v20")
    await game.daemon.reload()
    await switched(game, before)
    for call in ("SUCCESSES,6,6", "CATEGORY,2"):
        assert await ann.think(f"[u({bridge}/{call})]") == "#-1 THE V20 RULESET HAS NO TABLE"


async def draw(game, bridge, arguments, times):
    """It takes fifty commands, so that each stays within any game's limits."""
    asked = f"[iter(lnum({times // 50}),u({bridge}/SUCCESSES,{arguments}))]"
    wizard = await game.enter_as_wizard()
    return [int(n) for _ in range(50) for n in (await wizard.think(asked)).split()]


@ensureDeferred
async def test_the_d1000_and_the_plain_dice_are_fair(game):
    bridge, before = await game.bridge(), await mark(game)
    # Each score from 199 down to -50 takes four numbers of the d1000.
    row = "/".join(map(str, [200, *range(4, 1001, 4)]))
    await game.wizard.run([f"&TABLE.0.1 {await game.rows()}={row}"])
    seen = Counter(await draw(game, bridge, "1,1", 10_000))
    assert set(seen) == set(range(-50, 200))
    # Chi-square with 249 degrees of freedom passes 380 once in five million.
    assert sum((n - 40) ** 2 / 40 for n in seen.values()) < 380

    await game.start(ruleset="tinymux")
    await switched(game, before)
    assert "UP TO 11" in await game.wizard.think(f"[u({bridge}/SUCCESSES,12,6,500)]")
    for pool, difficulty in ((12, 10), (100, 1), (100, 7)):
        good, bad = 0.8575 - 0.07625 * difficulty, 0.1 + difficulty**2 / 1500
        dice = ((12, good), (pool - 11, 1.1 - difficulty / 10), (-3, bad))
        mean, variance = sum(n * p for n, p in dice), sum(abs(n) * p * (1 - p) for n, p in dice)
        drawn = await draw(game, bridge, f"{pool},{difficulty}", 2000)
        assert abs(sum(drawn) / 2000 - mean) < 5.5 * sqrt(variance / 2000)

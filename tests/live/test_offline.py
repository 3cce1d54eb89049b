"""Rolls that the game makes by itself while the daemon is away."""

import random
import re

from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, PASSWORD, until
from tests.live.hostile import hostile_texts
from tests.live.test_rolls import BANDS
from tests.live.test_spoilers import BURN
from tests.live.test_table_copy import mark, switched
from tests.support import edited_ruleset


async def unthrottled(game):
    await game.wizard.run([f"&PACE {BRIDGE}=0 1"])


async def all_shown(game):
    await game.drain()
    await game.until(f"[get({BRIDGE}/KEPT.NEW)]", lambda unshown: not unshown)
    await game.drain()


async def paint_a_reason(game, player):
    """Rolls with a short reason that colour makes 5 KB long, in each server's way."""
    two = {
        "tinymux": "[ansi(hu<#123456>/<#654321>,a)][ansi(i<#abcdef>/<#fedcba>,b)]",
        "pennmush": "[ansi(hu#123456!#654321,a)][ansi(i#abcdef!#fedcba,b)]",
        "rhostmush": "[ansi(hufrB,a)][ansi(hufgR,b)]",
    }[game.dialect.key]
    size = int(await game.wizard.think(f"[u({BRIDGE}/BYTES,{two})]"))
    await game.store(f"*{player.name}", "PAINTED", f"[repeat({two},{min(5000 // size, 100)})]")
    await game.wizard.run([f"@force *{player.name}=+roll 6 # [get(*{player.name}/PAINTED)]"])
    await game.drain()


def awkward_rolls(dialect, count):
    """Rolls that the game can make by itself but for a detail, most often the reason's end."""
    chance = random.Random(10)
    pools = ["6"] * 30 + ["0", "06", "40", "41", "6@0", "6 @ 10", "6@11", "6@", "6 6"]
    openings = ["=", "=", "=", " = ", "=1=", " /", "/", " "]
    words = "Bob bob BOB Nobody me job JOB job5 jobs 5 and a O'Neil Mary_Ann private priv".split()
    words += ["staff", "blind", "Mary Ann", "é", "x" * 195, "%cr" * 70]
    joints = [" ", " ", " ", ", ", ",", " and ", ".", "'", "-", "/"]
    ends = [""] * 12 + [".", "...", "'", " ,", "!", "\xa0"]
    if dialect.encoding == "utf-8":
        words += ["e\u0301" * 110]
        ends += ["\u202e", "\u2028"]
    rolls = ["6 # spy0=job 5"]
    for number in range(1, count):
        first, *others = chance.choices(words, k=chance.choice([1, 1, 1, 2, 2, 3, 6]))
        ending = first + "".join(chance.choice(joints) + word for word in others)
        reason = f"spy{number}{chance.choice(openings)}{ending}{chance.choice(ends)}"
        rolls.append(f"{chance.choice(pools)} # {reason}")
    return rolls


@ensureDeferred
async def test_the_room_sees_an_offline_roll_and_the_ledger_gets_it_later(game):
    ann, bob = await game.player("Ann"), await game.player("Bob")
    await game.wizard.run([f"&AFTER {BRIDGE}=@pemit *Bob=AFTER %0 %2 %5 %7"])
    lines = [await ann.ask(f"+roll {typed}") for typed in ("6@6 # a leap", "6", " 6 @ 6#x")]
    for line in lines:
        shown = re.match(
            r"<Dice> Ann rolls 6 dice at difficulty 6: (-?\d) success(?:es)?, [A-Z]+ "
            r"\(d1000 (\d+), offline\)( - a leap| - x)?$",
            line,
        )
        assert int(shown[1]) == 7 - sum(int(shown[2]) > last for last in BANDS)
    assert await bob.news() == "\n".join(lines)
    for typed, said in {
        " dex+brawl": "+roll 5@7 # a reason",
        "/private 6": "whole room",
        " 6=Bob": "whole room",
        " 3d6": "+roll 5@7",
        "": "+roll 5@7",
        " 41": "1 to 40",
        " 6@11": "1 to 10",
        " 6 # psst=Bob": "Reword it",
        " 6 # psst /private": "Reword it",
        " 6 # psst=bob, carol.": "Reword it",
        f" 6 # {'x' * 201}": "200 characters",
    }.items():
        assert said in await ann.ask(f"+roll{typed}"), typed
    assert await bob.news() == ""

    assert "holds 3 offline rolls for the daemon" in await game.shell("doctor")
    refusal = await game.shell("uninstall", "--wizard", game.wizard_name, fails=True)
    assert "3 offline rolls, which would be lost" in refusal

    # The table changes before the daemon has ever seen the one that the game holds.
    edited_ruleset(game.folder, "newdice", "bad_dice = 3", "bad_dice = 2")
    await game.shell("tables", "build")
    await game.start()
    await bob.sees(f"AFTER 1 Ann a leap {await ann.think('%l')}")
    await game.quiet()
    assert [(f"<Dice> {r['line']}", r["offline"]) for r in await game.ledger()] == [
        (line, True) for line in lines
    ]
    assert await ann.news() == ""
    checked = await ann.ask("+roll/verify 1")
    assert re.search("(?s)Not proved.*The game drew it while the dice were offline", checked)
    assert "Verified" not in checked
    assert "not proved: 3" in await game.shell("verify")


@ensureDeferred
async def test_the_line_is_the_ledgers_for_any_table_and_words(game):
    edited_ruleset(game.folder, "tinymux", '"BONUS"', '"A [b], 5%|^ é"')
    before = await mark(game)
    await game.start(ruleset="tinymux", prefix="<Dice>")
    await switched(game, before)
    await game.daemon.stop()
    ann = await game.player("Ann")
    for typed in ("1@10", "1@1", "12@1", "51@2", "100@3"):
        ann.sent.append(typed)
        await ann.ask(f"+roll {typed} # {typed}")
    assert re.search(
        r"A \[b\], 5%\|\^ é \(d1000 \d+ then (\d+ ){40}and 49 more, off", ann.lines[-1]
    )
    game.configure(ruleset="newdice")
    await game.start()
    await game.audit(ann)
    assert len({roll["table"] for roll in await game.ledger()}.pop()) == 64
    assert "Drawn by the game while the dice were offline: 5 rolls" in await game.shell("fairness")


@ensureDeferred
async def test_hostile_reasons_are_shown_and_recorded_as_typed(game):
    await unthrottled(game)
    reasons = [" ".join(reason.split()) for reason in hostile_texts(game.dialect)]
    players = [await game.player(name) for name in ("Ann", "Bob", "Carol")]
    for place, reason in enumerate(reasons):
        players[place % 3].send(f"+roll 6 # {reason}")
    await until(
        lambda: sum(len(p.results()) for p in players) == len(reasons),
        explain=lambda: players[0].lines,
    )
    for place, player in enumerate(players):
        assert [line.split(") - ", 1)[1] for line in player.results()] == reasons[place::3]
    assert len((await players[0].news()).split("\n")) == len(reasons)
    await game.start()
    await game.quiet()
    assert sorted(roll["reason"] for roll in await game.ledger()) == sorted(reasons)
    assert await game.wizard.think(f"[get({BRIDGE}/OWNED)]") == ""


@ensureDeferred
async def test_a_reason_cannot_start_a_line_or_turn_it_round(game):
    ann = await game.player("Ann")
    await ann.run(["@force me=+roll 6 # a%r<Dice> b", "+roll 6 # c\u202ed\u2028e"])
    await until(lambda: len(ann.results()) == 2)
    assert not any(line.startswith("<Dice> b") for line in ann.lines)
    assert not re.search("[\u202e\u2028]", "".join(ann.lines))


@ensureDeferred
async def test_each_is_recorded_once_whatever_cuts_its_way_to_the_ledger(game, proxy):
    await unthrottled(game)
    players = [await game.player(name) for name in ("Ann", "Bob")]
    for turn in range(100):
        players[turn % 2].roll()
    await until(lambda: sum(len(player.results()) for player in players) == 100)
    for fault in ("kill", "cut", "kill"):
        # The rolls are recorded, and the game is not told so.
        proxy.stick_at = b"^ok"
        if not game.daemons or game.daemon.process.poll() is not None:
            game.launch()
        await until(lambda: proxy.stuck, explain=lambda: game.daemon.log)
        if fault == "kill":
            game.daemon.kill()
        proxy.cut()
    await game.start()
    await game.audit(*players)
    assert len(await game.ledger()) == 100


@ensureDeferred
async def test_one_player_cannot_fill_the_shelf_or_hide_anothers_roll(game):
    await unthrottled(game)
    eve, bob = await game.player("Eve"), await game.player("Bob")
    await game.wizard.run([f"&FLOOD *Eve=+roll 6 # {'é' * 190};", "&QUEUEMAX *Eve=1000"])
    await game.store("*Eve", "FLOOD", "[repeat(get(*Eve/FLOOD),4)]")
    for _ in range(20):
        if not any("Nothing was rolled" in line for line in eve.lines):
            await eve.run(["@dolist lnum(10)=@trigger me/FLOOD"])
            await game.drain()
    await eve.sees("The dice are offline. Nothing was rolled")
    await all_shown(game)
    assert 100 < len(eve.results()) < 330
    await game.thing(
        "Trap",
        "Eve",
        await eve.think("%l"),
        "@listen THING=*",
        f"&BURN THING={BURN}",
        "@lock/use THING=BURN/1",
    )
    for _ in range(5):
        await bob.sees(bob.roll())
    assert len(bob.results()) == 5


@ensureDeferred
async def test_a_config_that_does_not_ask_for_them_refuses_until_it_does(game):
    game.config.write_text(game.config.read_text().replace("offline_rolls = true", ""))
    await game.install()
    ann = await game.player("Ann")
    assert "The dice are offline. Nothing was rolled" in await ann.ask("+roll 6")
    await game.start()
    before = await mark(game)
    game.configure(offline_rolls=True)
    await game.daemon.reload()
    await switched(game, before)
    await game.daemon.stop()
    assert ", offline)" in await ann.ask("+roll 6")


@ensureDeferred
async def test_a_list_that_one_player_has_filled_blocks_nobody(game):
    await unthrottled(game)
    eve, bob = await game.player("Eve"), await game.player("Bob")
    for _ in range(12):
        await bob.sees(bob.roll())
    await paint_a_reason(game, eve)
    await eve.run(["+roll 6"] * 64)
    await all_shown(game)
    assert "Bob rolls" in await bob.ask("+roll 6")
    # Where BEFORE throws some of her rolls away, a player can choose which lists the rest go in.
    store = "*DiceBotKeeper" if game.dialect.key == "rhostmush" else BRIDGE
    count = int(await game.wizard.think(f"[get({BRIDGE}/KEPT.COUNT)]"))
    for name in (f"KEPT.{(count + ahead) % 64}" for ahead in (1, 2, 3)):
        await game.store(store, name, f"[repeat(x,7000)][get({store}/{name})]")
    assert "Bob rolls" in await bob.ask(f"+roll 6 # {'x' * 200}")
    await game.start()
    await game.quiet()
    assert len(await game.ledger()) == len(bob.results()) + len(eve.results())


@ensureDeferred
async def test_whatever_is_refused_online_is_refused_offline(game):
    await game.wizard.run([f"&TO.JOB {BRIDGE}=null(x)"])
    for name in ("Bob", "O'Neil", "Mary_Ann"):
        await game.wizard.run([f"@pcreate {name}={PASSWORD}"])
        game.made.append(name)
    typed = awkward_rolls(game.dialect, 300)

    async def rolled(names):
        """Each player has a burst of commands for a part of them."""
        shown = set()
        for place, name in enumerate(names):
            await game.enter_as_wizard()
            player = await game.player(name)
            part = typed[place :: len(names)]
            await player.run([f"+roll {text}" for text in part])
            await player.hears_the_dice(len(part))
            game.clients.remove(player)
            player.session.close()
            assert not any("took too long" in line for line in player.lines)
            numbers = re.findall(r"\) - spy(\d+)", "".join(player.results()))
            shown |= {typed[int(number)] for number in numbers}
        return shown

    await game.start(limits={"burst": 1000})
    online = await rolled(["Ann", "Bea", "Cat", "Dot"])
    await game.quiet()
    await game.daemon.stop()
    offline = await rolled(["Eve", "Fay", "Gil", "Hal"])
    assert sorted(offline - online) == []
    assert typed[0] not in online
    assert 50 < len(offline) <= len(online) < 225

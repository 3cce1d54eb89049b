"""A whole scene, with a GM who is not staff, five players, and one who would spoil it."""

import re

from pytest_twisted import ensureDeferred

from mushbridge.game import batch
from mushbridge.protocol.messages import Find, HookCall
from tests.live.harness import BRIDGE, everyone_heard
from tests.live.test_hooks import COSTS
from tests.support import combat, roll_number

GM_HOOK = "&GM #14=t(member(v(GMS),%0))\n@force me=&GMS #14=[num(*Gail)]"
WITS = {"Ann": 2, "Bob": 3, "Cat": 4, "Dan": 5, "Eve": 6}
# What a client shows on one line, unless it is told otherwise.
WIDTH = 78
ENDLESS = "iter(lnum(999),iter(lnum(999),null(x)))"


async def open_scene(game):
    await game.start(limits={"burst": 1000})
    cast = {name: await game.player(name, **{"_STAT.WITS": n}) for name, n in WITS.items()}
    cast["Gail"] = await game.player("Gail")
    cast["Far"] = await game.player("Far", **{"_STAT.WITS": 9})
    room = await game.elsewhere()
    await game.wizard.run([f"@teleport *{name}={room}" for name in (*WITS, "Gail")])
    await game.example(GM_HOOK)
    for client in cast.values():
        await client.news()
    return cast, room


async def seen_after(cast, who, command):
    await cast[who].first(command)
    seen = {name: await client.news() for name, client in cast.items()}
    return {name: text for name, text in seen.items() if text}


@ensureDeferred
async def test_a_scene(game):
    cast, room = await open_scene(game)
    gail, ann, eve, everyone = cast["Gail"], cast["Ann"], cast["Eve"], {*WITS, "Gail"}
    await game.thing("Old Wolf", "Gail", room, "&_STAT.WITS THING=7")

    seen = await seen_after(cast, "Gail", "+roll/ask here=wits@7 # 100% [a rustle]")
    assert set(seen) == everyone
    assert "Gail asks Ann, Bob, Cat, Dan and Eve to roll wits@7 - 100% [a rustle]" in seen["Ann"]
    tables = [seen["Ann"]]
    seen = await seen_after(cast, "Ann", "+roll/answer")
    assert set(seen) == everyone
    assert "Ann (asked by Gail) rolls Wits 2 = 2 dice at difficulty 7" in seen["Gail"]
    game.daemon.kill()
    await game.launch().ready()
    assert "Wits 3 + 2 = 5 dice" in await cast["Bob"].ask("+roll/answer +2")
    assert "declines" in await eve.ask("+roll/decline")
    for name in ("Cat", "Dan"):
        cast[name].send("+roll/answer")
    await gail.sees("Eve: declined")
    summary = (await gail.news()).partition("Answers to wits@7")[2]
    scores = {roll["player"]: roll["throws"][0]["score"] for roll in await game.ledger()}
    assert {n: int(score) for n, score in re.findall(r"(\w+): (-?\d+) s", summary)} == scores
    assert len(scores) == 4
    for name in WITS:
        assert "Answers to" not in await cast[name].news()

    await seen_after(cast, "Gail", "+roll/ask/blind Ann, Bob=wits")
    seen = await seen_after(cast, "Ann", "+roll/answer")
    assert (set(seen), "success" in seen["Ann"]) == ({"Ann", "Gail"}, False)
    blind = roll_number(seen["Gail"])
    seen = await seen_after(cast, "Bob", "+roll/answer")
    assert ("success" in seen["Bob"], seen["Gail"].count("success")) == (False, 3)
    assert "no roll" in await ann.ask(f"+roll/verify {blind}")
    assert "Ann (asked by Gail)" in await gail.ask(f"+roll/verify {blind}")

    order = await gail.ask("+roll/init here, old wolf, Rat/1d1+4=1d1+wits # ambush")
    names = re.findall(r"\d\. (.+?):", order)
    assert names[:3] + names[5:] == ["Old Wolf (NPC)", "Eve", "Dan", "Bob", "Ann"]
    assert set(names[3:5]) == {"Cat", "Rat (NPC)"}
    group = await gail.ask("+roll/for here=wits@7")
    assert re.findall(r"(\w+): .*Wits (\d)", group) == [(n, str(w)) for n, w in WITS.items()]
    assert "vs Bob with Wits 3" in await gail.ask("+roll/for Ann=wits vs Bob/wits")
    assert "Old Wolf (NPC) (rolled by Gail) rolls Wits 7" in await gail.ask("+roll Old Wolf/wits")
    first = roll_number(await ann.ask("+roll wits"))
    assert f"Ann (reroll of {first}) rolls Wits 2" in await ann.ask("+roll/reroll")
    tables += [summary, order, group]
    assert max(len(row) for table in tables for row in table.splitlines()[1:]) <= WIDTH

    # Eve tries what is not hers to do.
    dog = await game.thing("Dog", "Eve", room, "&_STAT.WITS THING=1")
    for typed in ("/for Ann=wits", "/ask/blind Ann=wits", " Dog/wits", "/init Ann, me=wits"):
        assert "GM" in await eve.ask(f"+roll{typed}")
    assert "Rat (NPC) (rolled by Eve)" in await eve.ask("+roll Rat/9")
    await eve.ask("+roll/init me, Rat/1=9")
    assert order.removeprefix("<Dice> ") in await ann.ask("+roll/init")
    await eve.run(["+roll/ask Ann=9"] * 8)
    await eve.sees("did not roll the last 3 times")
    await game.quiet()
    assert (await ann.news()).count("Eve asks") == 3

    # Nor does it help her to take another's name, for herself or for a thing.
    await game.wizard.run([f"@name {dog}=Old Wolf", "@alias *Far=Ann,Bob"])
    if game.dialect.key != "rhostmush":
        assert "(rolled by Gail) rolls Wits 7" in await gail.ask("+roll Old Wolf/wits")
    assert "for 2 characters" in await gail.ask("+roll/for Ann,Bob=wits")
    await game.wizard.run(["@name *Eve='Ann'", f"@name {dog}=Dog"])
    assert re.search("'Ann': .*Wits 6", await gail.ask("+roll/for here=wits"))
    await game.wizard.run([f"@name {await eve.think('%#')}=Eve"])

    # Nor can Gail reach past the room, or to what is not hers.
    assert "Far is not here" in await gail.ask("+roll/for Far=wits")
    assert "no thing of yours" in await gail.ask("+roll Dog/wits")
    assert "Only staff" in await gail.ask("+roll/status")
    await game.daemon.stop()
    assert f"{len(await game.ledger())} rolls recomputed" in await game.shell("verify")


@ensureDeferred
async def test_a_scene_with_derived_stats_costs_and_a_house_style(game):
    cast, _ = await open_scene(game)
    gail, bridge = cast["Gail"], await game.bridge()
    await game.example(COSTS)
    await game.wizard.run(
        [
            f"&STAT {bridge}=ifelse(strmatch(%1,speed),Speed:[mul(get(%0/_STAT.WITS),2)],#-1)",
            f"&FORMAT {bridge}=%9 %q0: %2 / %q5",
            *(f"&_WILLPOWER *{name}={1 + (name != 'Eve')}" for name in WITS),
        ]
    )
    if game.dialect.key == "pennmush":
        await game.wizard.run(["@set Dice Costs/ADD=public"])

    async def points():
        await game.quiet()
        return await game.wizard.think(f"[iter({' '.join(WITS)},get(*[itext(0)]/_WILLPOWER))]")

    styled = await gail.ask("+roll/init/v20/wp here=speed")
    assert " initiative: Gail / Order: " in styled
    (roll,) = await game.ledger()
    assert [throw["size"] for throw in roll["throws"]] == [2 * n for n in WITS.values()]
    assert await points() == "1 1 1 1 0"
    assert "For Eve: You have no Willpower" in await gail.ask("+roll/for/v20/wp here=speed")
    assert await points() == "1 1 1 1 0"

    await gail.ask("+roll/ask/v20 Ann, Bob=speed")
    assert " single: Ann" in await cast["Ann"].ask("+roll/answer/wp")
    assert "no Willpower" in await cast["Ann"].ask("+roll/reroll")
    await cast["Bob"].ask("+roll/answer")
    await gail.sees("Answers to /v20 speed")

    await game.example("&BEFORE #14=ifelse(member(%1,reroll),No rerolls here.,)")
    assert "No rerolls here" in await cast["Bob"].ask("+roll/reroll")

    await game.wizard.run([f"&SHEET {bridge}=[ifelse(strmatch(name(%0),Ann),{ENDLESS},Wits:1)]"])
    assert "ran out of function calls" in await gail.ask("+roll/for Ann=wits")
    await game.wizard.run([f"&SHEET {bridge}="])

    for hook in ("no", "hasflg(%0,x)", "[hasflg(%0,x)]", f"[{ENDLESS}]"):
        await game.wizard.run([f"&GM {bridge}={hook}"])
        assert "GM" in await gail.ask("+roll/for Ann=wits")
    assert "single: Gail" in await gail.ask("+roll 3")
    assert len(await game.ledger()) == 4


@ensureDeferred
async def test_the_object_gives_the_bot_no_sheet_that_the_asker_may_not_use(game):
    await game.start()
    await game.daemon.stop()
    for name in ("Gail", "Eve", "Ann", "Far"):
        await game.player(name, **{"_STAT.SECRET": f"{name} unseen"})
    await game.wizard.run([f"@teleport *Far={await game.elsewhere()}"])
    await game.example(GM_HOOK)
    bot = await game.log_in("DiceBot", game.setting("password"))

    async def sheet_sent(asker, name):
        who = await game.wizard.think(f"[u({BRIDGE}/ID,num(*{asker}))]")
        ticket = f"{len(asker)}.1"
        await game.wizard.run([f"&NOTES.1 {BRIDGE}={ticket}/{who}/2000000000/0"])
        for item in (
            batch.hook_call(ticket, "q1", HookCall("GM", who, ()), game.dialect),
            batch.find(ticket, "1", Find((name,), sheet=True), game.dialect),
        ):
            bot.lines.clear()
            bot.send(batch.line("x", [item]))
            await bot.sees(" ack x ")
            await game.drain()
        return f"{name} unseen" in await bot.sees(" found ")

    assert await sheet_sent("Gail", "Ann")
    assert not await sheet_sent("Gail", "Far")
    assert not await sheet_sent("Eve", "Ann")


@ensureDeferred
async def test_the_guides_round_of_combat_and_a_team_outlast_a_restart(game):
    await game.start(ruleset="v20", limits={"burst": 1000})
    stats = {"STRENGTH": 4, "DEXTERITY": 3, "STAMINA": 2, "WITS": 2, "BRAWL": 1, "ATHLETICS": 1}
    sheet = {f"_STAT.{name}": value for name, value in stats.items()}
    cast = {name: await game.player(name, **sheet) for name in ("Ann", "Bob", "Gail")}
    ann, bob, gail = cast.values()
    await game.example(GM_HOOK)
    for who, typed, _ in combat():
        await everyone_heard(cast.values())
        shown = await cast[who].ask(typed)
        if "last" in typed and "was lost by Ghoul" not in shown:
            *_, attack, damage = await game.ledger()
            carried = (
                attack["margin"] if attack["kind"] == "opposed" else attack["throws"][0]["score"]
            )
            carried = max(carried, 0)
            assert f" + {carried} from roll {attack['id']} - 1 = " in shown
            assert damage["builds_on"] == [attack["id"]]
        elif "last" not in typed:
            assert "Ghoul: Str 3" in shown or " rolls " in shown, shown

    await gail.ask("+roll/init next")
    await everyone_heard(cast.values())
    await ann.ask("+roll/team Bob, Gail=str@7 # 100% [the gate]")
    await bob.sees("to help with str@7")
    await bob.ask("+roll/answer")
    await game.all_marked_shown()
    game.daemon.kill()
    await game.start(ruleset="v20", limits={"challenge_seconds": 1})
    await everyone_heard(cast.values())
    assert "Ann rolls with 1 helper" in await ann.ask("+roll/team go")
    await gail.sees("Ann rolls with 1 helper")
    assert "Stamina 4" in await gail.ask("+roll/npc ghoul")
    assert "Next round: " in await gail.ask("+roll/init")

    for command, title in (("ask", "Answers to"), ("team", "Help with")):
        await bob.first(f"+roll/{command} Ann=wits # 100% [a rustle]")
        await bob.sees(f"Time is up. {title} wits - 100% [a rustle]")
    await bob.sees("To roll now, with any who will help")
    assert sum("Ann: did not answer in time" in line for line in bob.lines) == 2
    assert not any("Time is up" in line for line in ann.lines + gail.lines)

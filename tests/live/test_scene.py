"""Every command, with players, a bystander and a staffer: who saw what."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, pause, until
from tests.support import edited_ruleset, flat, roll_number, ruleset

ROOM = {"Ann", "Bob", "Carol", "Dan"}


class Scene:
    """Ann, Bob, Carol and Dan, the bystander, share a room. Sam is staff, and elsewhere."""

    @classmethod
    async def open(cls, game):
        scene = cls()
        await game.start(limits={"burst": 1000})
        sheet = {"_STAT.COORDINATION": 3, "_STAT.GLASSMAKING": 2, "_STAT.ANIMAL_KEN": 1}
        scene.cast = {"Ann": await game.player("Ann", **sheet)}
        for name in ("Bob", "Carol", "Dan", "Sam"):
            scene.cast[name] = await game.player(name, **{"_STAT.WITS": 4})
        away = f"@teleport *Sam={await game.elsewhere()}"
        await game.wizard.run(["@set *Sam=royalty", away])
        for client in scene.cast.values():
            await client.news()
        return scene

    async def act(self, who, command):
        await self.cast[who].first(command)
        seen = {name: await client.news() for name, client in self.cast.items()}
        return {name: text for name, text in seen.items() if text}

    async def shown(self, who, command, to):
        seen = await self.act(who, command)
        assert set(seen) == set(to), (command, seen)
        assert len(set(seen.values())) == 1
        return seen[who]

    async def told(self, who, command):
        return await self.shown(who, command, {who})


@ensureDeferred
async def test_audiences_and_look_ups(game):
    scene = await Scene.open(game)
    public = await scene.shown("Ann", "+roll coord + glassmaking vs 7 # a goblet", ROOM)
    assert "Ann rolls Coordination 3 + Glassmaking 2 = 5 dice at difficulty 7: " in public
    named = await scene.shown("Ann", "+roll 6=bob carol # named", {"Ann", "Bob", "Carol"})
    assert named.startswith("<Dice> (to Bob and Carol) Ann rolls")
    private = await scene.shown("Ann", "+roll/private 6 # private", {"Ann"})
    staff = await scene.shown("Ann", "+roll/staff 6 # staffed", {"Ann", "Sam"})
    seen = await scene.act("Ann", "+roll/blind 6 # blinded")
    assert set(seen) == {"Ann", "Sam"}
    assert "only staff can see" in seen["Ann"]
    assert "success" not in seen["Ann"]
    assert "no player called 'Nobody'" in await scene.told("Ann", "+roll 6=Bob, Nobody")

    readers = {
        public: ROOM,
        named: {"Ann", "Bob"},
        private: {"Ann"},
        staff: {"Ann"},
        seen["Sam"]: (),
    }
    for line, allowed in readers.items():
        for who in ("Ann", "Bob", "Dan", "Sam"):
            answer = await scene.told(who, f"+roll/verify {roll_number(line)}")
            assert (flat(line.removeprefix("<Dice> ")) in flat(answer)) == (
                who in allowed or who == "Sam"
            )
    reasons = ["goblet", "named", "private", "staffed", "blinded"]
    for who, visible in {"Dan": 1, "Bob": 2, "Ann": 4, "Sam": 5}.items():
        log = await scene.told(who, "+roll/log" if who == "Ann" else "+roll/log ann")
        assert re.findall(r" - (?:a )?(\w+)", log) == reasons[:visible]
    assert re.search("(?s)Your last 4 rolls.*Too few", await scene.told("Ann", "+roll/luck"))
    assert "no rolls yet" in await scene.told("Dan", "+roll/luck")


@ensureDeferred
async def test_a_recipient_is_a_whole_name_or_an_alias(game):
    scene = await Scene.open(game)
    await game.wizard.run(["@alias *Carol=Car"])
    assert "no player called 'Caro'" in await scene.told("Ann", "+roll 6=Caro")
    assert "(to Carol)" in await scene.shown("Ann", "+roll 6=car", {"Ann", "Carol"})
    await scene.shown("Carol", "+roll 3 vs Ann", {"Ann", "Carol"})
    assert "declines Carol" in await scene.shown("Ann", "+roll/decline car", {"Ann", "Carol"})
    assert "whole room" in await scene.told("Ann", "+roll 6 # sneaking = Carol")
    assert "takes no /private" in await scene.told("Ann", "+prove/private coord")


@ensureDeferred
async def test_opposed_rolls_and_a_challenge_across_a_restart(game):
    scene = await Scene.open(game)
    line = await scene.shown("Ann", "+roll 6 vs Guard/4", ROOM)
    ours, theirs = map(int, re.findall(r"(-?\d+) success", line))
    assert ("A tie" if ours == theirs else f"wins by {abs(ours - theirs)}") in line
    assert "Ann challenges Bob" in await scene.shown("Ann", "+roll 5 vs Bob", {"Ann", "Bob"})
    assert "declines" in await scene.shown("Bob", "+roll/decline", {"Ann", "Bob"})
    await scene.shown("Ann", "+roll coord@7 vs Bob # arm wrestling", {"Ann", "Bob"})
    assert len(await game.ledger()) == 1
    game.daemon.kill()
    await game.launch().ready()
    assert "no such challenge" in await scene.told("Carol", "+roll/answer 9")
    line = await scene.shown("Bob", "+roll/answer wits", ROOM)
    assert "Coordination 3 = 3 dice vs Bob with Wits 4 = 4 dice at difficulty 7" in line
    assert line.endswith(" - arm wrestling")
    assert "no such challenge" in await scene.told("Bob", "+roll/answer wits")


@ensureDeferred
async def test_the_other_commands(game):
    scene = await Scene.open(game)
    line = await scene.shown("Ann", "+roll/storyteller/repeat=20 100", ROOM)
    assert len(re.findall("BONUS|SUCCESS|FAILURE|BOTCH", line)) == 20
    assert "up to 5 times for 9" in await scene.shown("Ann", "+roll/extended=5/target=9 6", ROOM)
    assert "specialty and willpower" in await scene.shown("Ann", "+roll/v20/wp/spec 3", ROOM)
    assert "9-again and rote" in await scene.shown("Ann", "+roll/cofd/9/rote 3", ROOM)
    assert "has no /wp" in await scene.told("Ann", "+roll/wp 6")
    assert "Saved" in await scene.told("Ann", "+roll/save blow=/private coord+1@7 # puff")
    assert "blow = /private" in await scene.told("Ann", "+roll/saved")
    assert "= 6 dice at difficulty 7" in await scene.told("Ann", "+roll blow+2")
    assert "no stat called 'blow'" in await scene.told("Bob", "+roll blow")
    assert "Forgot" in await scene.told("Ann", "+roll/forget blow")
    assert "Animal Ken 1, Coordination 3, Glassmaking 2" in await scene.told("Ann", "+roll/sheet")
    assert "Ann proves Animal Ken 1." in await scene.shown("Ann", "+prove animal", ROOM)
    assert "Coordination 3" in await scene.shown("Ann", "+prove coord=Bob", {"Ann", "Bob"})
    assert "\n  BOTCH     1.5% #\n" in await scene.told("Ann", "+roll/odds 6@6")
    assert "Tie" in await scene.told("Ann", "+roll/odds 6 vs Guard/4")
    assert "/answer" in await scene.told("Ann", "+roll/help opposed")

    for command in ("/for Ann=coord", "/status", "/tables", "/seeds rotate"):
        assert "Only staff" in await scene.told("Bob", f"+roll{command}")
    line = await scene.shown("Sam", "+roll/for Ann=coord=Carol", {"Ann", "Carol", "Sam"})
    assert "Ann (rolled by Sam) rolls Coordination 3" in line
    assert "rolls" in await scene.told("Sam", "+roll/status")
    assert "FAILS" not in await scene.told("Sam", "+roll/tables check")
    assert (await scene.told("Sam", "+roll/seeds rotate")).count("seed    ") == 2
    assert (await scene.told("Dan", "+roll/seeds")).count("seed    ") == 1
    assert "6 rolls recomputed" in await game.shell("verify")


@ensureDeferred
async def test_every_ruleset_rolls_against_a_target_and_opposed(game):
    await game.start(limits={"burst": 1000})
    ann = await game.player("Ann")
    targets = dict.fromkeys(["newdice", "tinymux", "storyteller", "dice-over-diff", "v20"], "12@7")
    targets |= dict.fromkeys(
        ["zodiac", "zodiac-sharp", "second-highest", "silhouette", "d20"], "4@5"
    )
    for name, typed in (targets | {"cofd": "5", "roll-under": "12-2"}).items():
        assert re.search("[A-Z]{5,}", await ann.first(f"+roll/{name} {typed}"))
        assert re.search(" wins|A tie", await ann.first(f"+roll/{name} 5 vs Guard/3"))
    assert len(await game.ledger()) == 24


@pytest.mark.parametrize(
    ("hook", "attributes"),
    [
        ("", {"_STAT.STRENGTH": "2", "_STAT.ANIMAL_KEN": "4"}),
        ("u(SHEET.ATTRIBUTES,%0,_A. _B.)", {"_A.STRENGTH": "2", "_B.ANIMAL_KEN": "4"}),
        (
            "u(SHEET.OFFSET,%0,_ATTRIBUTE.)",
            {"_ATTRIBUTE.STRENGTH": "3.-1", "_ATTRIBUTE.ANIMAL_KEN": "3.1"},
        ),
        ("u(SHEET.PACKED,%0,STATS,|,~)", {"STATS": "STRENGTH~2|ANIMAL KEN~4"}),
        (
            "u(SHEET.PACKED,%0,ONE TWO,%b,=)",
            {"ONE": "Drive=1:5 Strength=2:5", "TWO": "Animal_Ken=4:4"},
        ),
        ("Strength:[get(%0/POWER)]|Animal Ken:[add(2,2)]", {"POWER": "2"}),
    ],
)
@ensureDeferred
async def test_sheet_presets(game, hook, attributes):
    await game.start()
    ann = await game.player("Ann", **attributes)
    await game.wizard.run([f"&SHEET {BRIDGE}={hook}"])
    assert "rolls Strength 2 + Animal Ken 4 = 6 dice" in await ann.ask("+roll str + animal ken")


@ensureDeferred
async def test_sheets_are_text_private_and_never_cut_silently(game):
    await game.start()
    ann = await game.player("Ann", **{"_STAT.TRAP": "[add(1,2)]", "_STAT.WITS": "3|Luck:9"})
    bob = await game.player("Bob", **{"_STAT.SECRET": "7", "_OTHER": "5"})
    assert "'[add(1,2)]', not a whole number" in await ann.ask("+roll trap")
    assert "no stat called" in await ann.ask("+roll luck")
    for typed in ("secret", "Bob/secret", "*Bob/_STAT.SECRET", "[get(*Bob/_STAT.SECRET)]"):
        assert "rolls" not in await ann.ask(f"+roll {typed}")
    assert "7" not in await ann.ask("+roll/sheet Bob")
    assert "no stat called" in await bob.ask("+roll other")
    # More than the 32 KB that TinyMUX 2.14 holds.
    await game.wizard.run([f"&SHEET {BRIDGE}=[iter(lnum(6),repeat(Skill1:1|,800))]|Wits:2"])
    assert "too big" in await bob.ask("+roll skill1")
    assert "Bob rolls 6 dice" in await bob.ask("+roll 6 dice vs 6")


@ensureDeferred
async def test_a_large_sheet_is_read_whole_and_a_larger_one_refused(own_server, game):
    await game.start()
    ann = await game.player("Ann")
    await game.wizard.think("[null(iter(lnum(300),set(*Ann,_STAT.SKILL_[itext(0)]X:2)))]")
    await game.wizard.run(["&_STAT.ZEAL *Ann=5"])
    assert "Zeal 5" in await ann.ask("+roll zeal")
    await game.wizard.think("[null(iter(lnum(600),set(*Ann,_STAT.SKILL_[itext(0)]X:2)))]")
    assert "too big" in await ann.ask("+roll zeal")


@ensureDeferred
async def test_the_modifier_and_after_hooks(game):
    await game.start()
    ann = await game.player("Ann", **{"_STAT.WITS": 4, "WOUNDS": -1})
    bob = await game.player("Bob")
    await game.wizard.run(
        [
            f"&MODIFIER {BRIDGE}=Wounds:[get(%0/WOUNDS)]",
            f"&AFTER {BRIDGE}=@pemit *Bob=LOGGED %0 %1 %2 %3 %4 %7 %5",
        ]
    )
    await ann.ask("+roll/private wits # hidden")
    line = await ann.ask("+roll wits # [add(1,2)]; think %r,x")
    assert "rolls Wits 4 - Wounds 1 = 3 dice" in line
    score, word = re.search(r": (-?\d) success\w*, (\w+)", line).groups()
    me, here = (await ann.think("%# %l")).split()
    fields = f"{roll_number(line)} {me} Ann {score} {word} {here} [add(1,2)]; think %r,x"
    assert await bob.sees("LOGGED") == f"LOGGED {fields}"


@ensureDeferred
async def test_a_game_can_replace_the_staff_lock(game):
    await game.start()
    ann = await game.player("Ann")
    lock = "user:staff" if game.dialect.key == "pennmush" else "user"
    await game.wizard.run([f"@lock/{lock} {BRIDGE}=*Ann"])
    await game.install()
    assert "The dice are running" in await ann.ask("+roll/status")
    await game.wizard.run([f"@unlock/{lock} {BRIDGE}"])
    assert "FAULT main: staff lock" in await game.shell("doctor", fails=True)
    await game.install()
    assert "Only staff" in await ann.ask("+roll/status")


@ensureDeferred
async def test_a_new_character_on_a_recycled_dbref_inherits_nothing(own_server, game):
    await game.start()
    ann, bob = await game.player("Ann"), await game.player("Bob")
    dbref = await ann.think("%#")
    number = roll_number(await ann.ask("+roll/private 6 # a secret"))
    await ann.ask("+roll/save punch=6")
    await bob.ask("+roll 6 vs Ann")
    await game.destroy("Ann")
    await game.wizard.run(["@dbck"])
    heir = await game.player("Ann")
    assert await heir.think("%#") == dbref
    assert "no roll" in await heir.ask(f"+roll/verify {number}")
    assert "no recent rolls" in await heir.ask("+roll/log")
    assert "no saved rolls" in await heir.ask("+roll/saved")
    assert "no such challenge" in await heir.ask("+roll/answer 3")


@ensureDeferred
async def test_staff_rebuild_a_table_in_the_game_while_players_roll(game):
    await game.start(limits={"burst": 1000})
    players = [await game.player(name) for name in ("Ann", "Bob")]
    carol, sam = await game.player("Carol"), await game.player("Sam")
    await game.wizard.run(["@set *Sam=royalty"])
    edited_ruleset(game.folder, "newdice", "bonus_dice = 1", "bonus_dice = 3")
    assert "Only staff" in await carol.ask("+roll/tables rebuild")
    live_table = game.folder / "game-tables/main/newdice.table"
    assert not live_table.exists()
    for turn in range(30):
        for player in players:
            player.roll()
        if turn == 5:
            await until(lambda: not any(player.unanswered() for player in players))
            sam.send("+roll/tables rebuild")
        if turn == 25:
            assert "400 of 400 rolls change" in await sam.sees("Rebuilt and live")
        await pause(0.06)
    await game.announced(1)
    await game.audit(*players)
    old, tables = ruleset("newdice").table.digest, [roll["table"] for roll in await game.ledger()]
    switch = tables.count(old)
    assert 12 <= switch < len(tables) == 60
    assert tables == [old] * switch + [tables[-1]] * (60 - switch)
    # Two more bonus dice make 6@6 the old 8@6.
    assert (await carol.ask("+roll/odds 6@6")).endswith(_summary("8@6"))

    edited_ruleset(game.folder, "newdice", "0.47625, 0.4,", "0.47625, 0.9,")
    assert "cannot go live" in await sam.ask("+roll/tables rebuild")
    live_table.write_text("mushbridge table 1\nrubbish")
    await game.daemon.reload()
    assert "newdice keeps its last sound rules" in game.daemon.log
    await sam.sees("The newdice ruleset has a fault, so its last sound rules are in use")
    assert (await carol.ask("+roll/odds 6@6")).endswith(_summary("8@6"))
    await game.shell("tables", "rollback", "--to", old[:8])
    await game.announced(2)
    assert (await carol.ask("+roll/odds 6@6")).endswith(_summary("6@6"))
    assert "Rolled back" in await sam.ask("+roll/tables rollback # 100% [sure]")
    await game.announced(3)
    assert re.search(r"rolled back by Sam \(#\d+\) in the game: 100% \[sure]", game.daemon.log)
    assert flat(await sam.ask("+roll/tables history")).endswith("in the game: 100% [sure]")
    assert (await carol.ask("+roll/odds 6@6")).endswith(_summary("8@6"))


def _summary(row):
    bands = ruleset("newdice").table.rows[tuple(map(int, row.split("@")))]
    rolls = [band.successes for band in bands for _ in range(band.first, band.last + 1)]
    mean = sum(rolls) / 1000
    return f"mean {mean:.3f}, variance {sum((r - mean) ** 2 for r in rolls) / 1000:.3f}."


@ensureDeferred
async def test_verify_tells_a_roll_in_the_scene_from_one_alone_in_a_box(game):
    await game.start()
    room, players = await game.elsewhere(), [await game.player(n) for n in ("Ann", "Bob", "Sam")]
    ann, bob, sam = players
    box = await game.thing("Box", "Ann", room)
    await game.wizard.run([f"@teleport *{player.name}={room}" for player in players])
    await ann.ask("+roll 6")
    may_go_dark = "wizard" if game.dialect.key == "pennmush" else "royalty"
    await game.wizard.run([f"@set *Sam={may_go_dark}", "@set *Sam=dark"])
    await ann.ask("+roll 6")
    await game.wizard.run([f"@teleport *Ann={box}"])
    await ann.ask("+roll 6")
    assert "Made here with 2 others" in await bob.ask("+roll/verify 1")
    assert "Made here with 1 other," in await bob.ask("+roll/verify 2")
    boxed = flat(await bob.ask("+roll/verify/proof 3"))
    assert "inside an object other than where you are, with nobody" in boxed
    assert f"inside an object ({box})" in await sam.ask("+roll/verify/proof 3")
    await game.wizard.run([f"@teleport *Ann={room}", f"@set *Sam=!{may_go_dark}"])


@ensureDeferred
async def test_a_challenge_to_someone_who_is_not_connected_warns(game):
    await game.start()
    ann, bob = await game.player("Ann"), await game.player("Bob")
    assert "not connected" not in await ann.ask("+roll 6 vs Bob")
    bob.send("QUIT")
    await bob.session.ended()
    assert "Bob is not connected" in await ann.ask("+roll 6 vs Bob")

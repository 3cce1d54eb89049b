"""Wiring the dice into a game with declarations, as docs/sheets.md and docs/hooks.md show."""

import re

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, until
from tests.live.hostile import hostile_texts
from tests.live.test_doctor import faults
from tests.live.test_hooks import charged_but_unheard, everything, hook
from tests.support import blocks, flat

ANN = {
    "_ATTR.STRENGTH": 2,
    "_ATTR.DEXTERITY": 3,
    "_ATTR.STAMINA": 2,
    "_SKILL.STREETWISE": 1,
    "_SKILL.MELEE": 3,
    "_SKILL.MOTTO": "never again",
    "_SPECIALTIES": "Dexterity:Swift|Melee:Swords",
    "_WOUNDS": 2,
    "_WILLPOWER": "2/6",
}
# Just enough of a job system that answers to Anomaly Jobs' names. Its one job is the object itself.
JOB_SYSTEM = """@create Job Desk
@set Job Desk=inherit
&FN_FIND-JOB Job Desk=[ifelse(strmatch(%0,5),num(me),#-1)]
&HAS_ACCESS Job Desk=0
&FN_GUEST Job Desk=0
&IS_PUBLIC Job Desk=1
&TRIG_ADD Job Desk=&COMMENT me=%3 by %2: %1;&NUM_COMMENT me=[inc(v(NUM_COMMENT))]
&NUM_COMMENT Job Desk=1
"""


@pytest.fixture
def settings():
    """The least that install accepts, as RhostMUSH's starter game has it."""
    return ("function_recursion_limit 25", "function_invocation_limit 2500")


async def declare(game, **declarations):
    await hook(game, **{name.replace("_", "."): words for name, words in declarations.items()})


async def protect(game, *attributes):
    """What the guide has staff do on PennMUSH."""
    if game.dialect.key == "pennmush":
        await game.wizard.run([f"@attribute/access {name}=wizard" for name in attributes])


async def held(game, attribute, name="Ann"):
    await game.quiet()
    return await game.wizard.think(f"[get(*{name}/{attribute})]")


async def job_desk(game, *players):
    desk = await game.example(JOB_SYSTEM)
    await game.store(desk, "OPENED_BY", " ".join(f"[num(*{name})]" for name in players))
    return desk


@ensureDeferred
async def test_the_guides_six_lines_wire_up_a_v20_game(game):
    await game.start(ruleset="v20")
    await protect(game, "_WILLPOWER")
    ann, bob = await game.player("Ann", **ANN), await game.player("Bob")
    desk, bridge = await job_desk(game, "Ann"), await game.bridge()
    # RhostMUSH's starter game comes with Anomaly Jobs, which setup finds and offers.
    advice = re.sub(r".*&USE\.JOBS .*\n", "", await game.wizard.ask("+roll/setup ann"))
    assert advice.replace(bridge, "#14") + "\n" == blocks("start", "setup")[0].split("\n", 1)[1]
    assert "Only staff" in await ann.ask("+roll/setup Ann")

    (six,) = blocks("start", "mush")
    assert (len(six.splitlines()), "(" in six) == (6, False)
    await game.example(six.replace("#20", desk))
    for typed, rolled in {
        " str + melee": "Strength 2 + Melee 3 - Wounds 2 = 3 dice at",
        " dex/swift": "Dexterity 3 (Swift) - Wounds 2 = 1 die with a specialty at",
        " stamina": "Stamina 2 = 2 dice at",
        "/wp 5": "5 dice with willpower at",
    }.items():
        (line,) = await everything(ann, f"+roll{typed}", "Ann rolls")
        assert line.startswith(f"[Dice] Ann rolls {rolled}")
    assert await held(game, "_WILLPOWER") == "1/6"
    await everything(ann, "+roll 6=job 5 # a lead", "was added to job 5")
    assert re.search(
        r": \(for job 5\) Ann rolls 6 .* - a lead",
        await game.wizard.think(f"[get({desk}/COMMENT)]"),
    )
    assert not any("a lead" in line for line in bob.lines)


@ensureDeferred
async def test_a_declared_cost_is_taken_only_for_a_roll_that_is_drawn(game):
    await game.start(ruleset="v20")
    await protect(game, "_WILLPOWER", "_LUCK")
    ann = await game.player("Ann", _WILLPOWER="4:6", _LUCK=1)
    bob = await game.player("Bob", _WILLPOWER="1/6")
    await declare(game, COST_WP="_WILLPOWER", COST_REROLL="_LUCK")
    game.wizard.lines.clear()
    ann.lines.clear()
    assert "with willpower" in await ann.ask("+roll/wp 5")
    assert "reroll" in await ann.ask("+roll/reroll")
    assert [await held(game, each) for each in ("_WILLPOWER", "_LUCK")] == ["2:6", "0"]
    assert not any("Set" in line for line in game.wizard.lines + ann.lines)
    for free in ("+roll 5", "+roll/wp 500", "+roll/odds/wp 5", "+roll/wp/repeat=3 5"):
        await ann.ask(free)
    # Both of a reroll's costs are paid, or neither.
    await declare(game, COST_REROLL="", COST_PRIVATE="_WILLPOWER", COST_SPEC="_LUCK")
    assert "You have no Luck left. Nothing" in await ann.ask("+roll/private/spec 5")
    assert await held(game, "_WILLPOWER") == "2:6"

    await ann.ask("+roll/wp 5 vs Bob")
    await ann.run(["+roll/wp 5"] * 6)
    await until(lambda: sum("You have no Willpower left. Nothing" in x for x in ann.lines) == 4)
    # Bob pays for his side, and gets it back when Ann cannot pay for hers.
    assert "would not allow Ann's side" in await bob.ask("+roll/answer/wp 4")
    assert [await held(game, "_WILLPOWER", who) for who in ("Ann", "Bob")] == ["0:6", "1/6"]
    assert sum("wp" in roll["throws"][0]["options"] for roll in await game.ledger()) == 4

    await hook(game, BEFORE="null(x)")
    assert "with willpower" in await ann.ask("+roll/wp 5")


@ensureDeferred
async def test_a_declared_cost_is_given_back_when_the_daemon_dies(game, proxy):
    await game.start(ruleset="v20")
    await protect(game, "_WILLPOWER")
    ann = await game.player("Ann", _WILLPOWER=9)
    await declare(game, COST_WP="_WILLPOWER")
    await hook(game, REFUND="@pemit %0=The wrong refund.")
    await charged_but_unheard(game, proxy, ann, "never drawn")
    game.daemon.kill()
    proxy.cut()
    await game.launch().ready()
    await ann.sees("Nothing was rolled")
    assert await held(game, "_WILLPOWER") == "9"
    assert not any("wrong refund" in line for line in ann.lines)


@ensureDeferred
async def test_nobody_can_turn_the_clerk_to_their_own_ends(game):
    await protect(game, "_WILLPOWER", "_GOLD")
    ann = await game.player("Ann", _WILLPOWER=3, _GOLD=7, _DIARY="a secret 9")
    await declare(game, COST_WP="_WILLPOWER")
    clerk = await game.wizard.think(game.dialect.clerk.replace("{bridge}", BRIDGE))
    for who in (ann, game.wizard):
        await who.think(f"[u({clerk}/MUSHBRIDGE.SPEND,num(*Ann),WP,give)]")

    # With no daemon, the bot itself is sent a staffer's request, and names what it likes.
    bot = await game.log_in("DiceBot", game.setting("password"))
    bot.send("mushbridge-reply x^0^0^yes^d^9999|")
    await bot.sees(" ack ")
    game.wizard.send("+roll 5")
    ticket = (await bot.sees(" roll ")).split(" roll ")[1].split()[0]
    asking = f"q^{ticket}^{{}}^{{}}^{await game.wizard.think(f'[u({BRIDGE}/ID,num(*Ann))]')}^{{}}"
    items = [
        asking.format("a", "BEFORE", "x````_GOLD"),
        asking.format("b", "SETUP", "PREVIEW`_DIARY"),
        asking.format("c", "SETUP", "SURVEY`1`50"),
    ]
    bot.send(f"mushbridge-reply y^0^0^same^0^9999|{'|'.join(items)}")
    assert " c failed" in await bot.sees(" c ")
    assert not any("a secret" in line for line in bot.lines)
    assert await game.wizard.think("[get(*Ann/_WILLPOWER)] [get(*Ann/_GOLD)]") == "3 7"


@ensureDeferred
async def test_each_mistake_is_told_to_staff_and_never_blamed_on_the_player(game):
    await game.start(ruleset="v20", limits={"burst": 99})
    await protect(game, "_LUCK", "_LUKC")
    ann = await game.player("Ann", GRIT=3, _LUCK="plenty", **{"_STAT.WITS": 2, "_HURT": "badly"})
    assert "Nothing is wired up." in await game.wizard.ask("+roll/setup")
    await declare(game, COST_WP="GRIT", COST_SPEC="_LUCK", COST_PRIVATE="_LUKC", USE_WOUNDS="_HURT")
    await declare(game, USE_JOBS="#0")
    for typed, why in {
        "/wp 5": "COST.WP names GRIT, which players can set",
        "/spec 5": "COST.SPEC names _LUCK, which does not hold a number",
        "/private 5": "COST.PRIVATE names _LUKC, which is not set",
        " wits": "USE.WOUNDS is wrong: _HURT holds 'badly'",
        " 5=job 1": "USE.JOBS does not reach",
    }.items():
        assert re.search(f"The game's {why}.*[Tt]ell staff", await ann.ask(f"+roll{typed}"))
    assert (await held(game, "GRIT"), await game.ledger()) == ("3", [])
    about_ann = flat(await game.wizard.ask("+roll/setup Ann"))
    assert "Ann does not have a number in _LUCK" in about_ann
    assert "_HURT holds 'badly'" in about_ann

    wrong = {
        "USE.STATS": ("_STAT.", "write _STAT.*"),
        "USE.WOUNDS": ("sub(0,get(%0/_HURT))", "It has softcode in it"),
        "USE.SPECIALTY": ("_SPECS", "Did you mean USE.SPECIALTIES?"),
        "USE.GMS": ("Ann, Gial", "No player is called 'Gial'"),
        "USE.CHANNELS": ("Public", "It must be on or off"),
        "USE.FOOTER": ("purple =", "'purple' is shown as text"),
        "COST.WILPOWER": ("_LUCK", "No roll has a switch called /wilpower"),
        "COST.WP": ("GRIT", "Players can set GRIT themselves"),
        "COST.NOWOUND": ("_LUCK", "Did you mean COST.NOWOUNDS?"),
        "COST.SPEC": ("_LUCK", "It does nothing, since COST.SPECIALTY is for the same switch"),
        "USE.JOBS": ("#0", "no working Job Global Object"),
    }
    await hook(game, **{name: words for name, (words, _) in wrong.items()})
    await declare(game, COST_SPECIALTY="_LUCK")
    assert "Ann rolls 5 dice" in await ann.ask("+roll 5")
    in_game = flat(await game.wizard.ask("+roll/setup"))
    doctor = await game.shell("doctor", fails=True)
    assert f"with {len(wrong)} mistakes" in in_game
    assert sorted(set(faults(doctor)) - {"sheet"}) == sorted(wrong)
    for said in (*(said for _, said in wrong.values()), "has a number in _LUKC"):
        assert said in in_game
        assert said in doctor


@ensureDeferred
async def test_a_slip_in_what_wounds_are_limited_to_is_named(game):
    await game.start()
    await protect(game, "_HURT")
    ann = await game.player("Ann", _HURT=1, **{"_STAT.STAMINA": 2, "_STAT.DEXTERITY": 3})
    await ann.ask("+roll 5")
    for words, said in {
        "_HURT excpet Stamina": "'excpet' is read as the name of an attribute. Did you mean except",
        "_HURT except Stamna": "Stamna is not on this sheet. Did you mean Stamina?",
        "_HURT only Dex, Stamina": "Dex is not on this sheet. Write it in full: Dexterity.",
    }.items():
        await declare(game, USE_WOUNDS=words)
        assert said in flat(await game.wizard.ask("+roll/setup Ann"))
        assert said in await game.shell("doctor", fails="excpet" in words)


@ensureDeferred
async def test_gms_are_declared_by_a_list_a_flag_or_an_attribute(game):
    await game.start()
    await protect(game, "_GM")
    gail, bob = await game.player("Gail", _GM=1, OWN_GM=1), await game.player("Bob", _GM="no")
    dbref = await gail.think("%#")
    for words, is_gm in {
        "Carol, gail": True,
        f"#999 {dbref}": True,
        "Gai, G*": False,
        "attribute _GM": True,
        "attribute OWN_GM": False,
        "flag wizard": False,
        "flag wizard, flag connected": True,
    }.items():
        await declare(game, USE_GMS=words)
        assert ("rolled by Gail" in await gail.ask("+roll/for Bob=3")) == is_gm, words
    await declare(game, USE_GMS="attribute _GM")
    assert "Only staff and GMs" in await bob.ask("+roll/for Gail=3")
    await hook(game, GM="0")
    assert "Only staff and GMs" in await gail.ask("+roll/for Bob=3")


@ensureDeferred
async def test_a_roll_is_said_to_be_on_a_job_only_once_it_is(game):
    await game.start(limits={"burst": 999})
    ann, bob = await game.player("Ann"), await game.player("Bob")
    desk = await job_desk(game, "Ann")
    await declare(game, USE_JOBS=desk)
    assert "no job 5 that you can add to" in await bob.ask("+roll 6=job 5")
    assert "no job 6 that you can add to" in await ann.ask("+roll 6=job 6")
    assert "Give the job's number" in await ann.ask("+roll 6=job me")
    for text in list(filter(str.isascii, hostile_texts(game.dialect)))[:12]:
        line, _ = await everything(ann, f"+roll 6=job 5 # {flat(text)} x", "was added to job 5.")
        assert (await game.wizard.think(f"[get({desk}/COMMENT)]")).endswith(line[len("<Dice>") :])
    await ann.run(["+roll 6=job 5"] * 40)
    await until(lambda: sum("was added to job 5." in line for line in ann.lines) == 52)
    assert await game.wizard.think(f"[get({desk}/NUM_COMMENT)]") == "53"

    await game.wizard.run([f"&TRIG_ADD {desk}=think"])
    assert "added" not in "".join(await everything(ann, "+roll 6=job 5", "did NOT reach job 5"))
    await hook(game, **{"TO.JOB": f"@trigger {desk}/TRIG_ADD"})
    line, _ = await everything(ann, "+roll 6=job 5", "cannot tell whether it arrived")
    assert line.startswith("<Dice> (for job 5) Ann rolls")


@ensureDeferred
async def test_a_roll_goes_on_a_channel_that_its_roller_may_speak_on(game):
    await game.start()
    ann, bob, carol = [await game.player(name) for name in ("Ann", "Bob", "Carol")]
    await declare(game, USE_CHANNELS="on")
    if game.dialect.key == "rhostmush":
        assert "USE.CHANNELS does not work. Tell staff" in await ann.ask("+roll 6=chan Inn")
        assert "no channels of its own" in await game.wizard.ask("+roll/setup")
        return
    if game.dialect.key == "tinymux":
        keys = await game.thing("Inn Keys", game.wizard_name, "#0", "@lock/use THING=*Ann")
        make, join = (
            ["@ccreate Inn", "@cset/public Inn", f"@cset/object Inn={keys}"],
            "addcom i=Inn",
        )
    else:
        make, join = ["@channel/add Inn=player", "@clock/speak Inn=*Ann"], "@channel/on Inn"
    await game.wizard.run(make)
    for player in (ann, bob):
        await player.run([join])
    for player, channel in ((bob, "Inn"), (carol, "Inn"), (ann, "Nowhere")):
        assert "that you are on and may speak on" in await player.ask(f"+roll 6=chan {channel}")
    await ann.ask("+roll 6=chan inn # [add(1,2)] a toast")
    assert re.search(r"Inn.*Ann rolls 6 .* - \[add\(1,2\)\] a toast$", await bob.sees("a toast"))
    await game.quiet()
    assert not any("a toast" in line for line in carol.lines)
    assert not any("did NOT reach" in line for line in ann.lines)


@pytest.mark.parametrize("prefix", ["<Dice>", ""])
@ensureDeferred
async def test_a_declared_style_covers_every_message(stock, prefix):
    game = stock
    await game.install()
    game.configure(prefix=prefix)
    await game.install()
    await game.start(offline_rolls=True)
    ann = await game.player("Ann")
    await declare(game, USE_PREFIX="red [Dice]", USE_HEADER="blue = Our Dice", USE_FOOTER="-~")

    async def is_styled(typed, start):
        top, line, *_, bottom = await everything(ann, typed, "-~-~")
        assert (top, bottom) == (" Our Dice ".center(78, "="), "-~" * 39)
        assert line.startswith(f"[Dice] {start}")

    await is_styled("+roll 6 # <Dice> 100% [add(1,2)]", "Ann rolls 6 dice")
    await ann.sees(" - <Dice> 100% [add(1,2)]")
    await is_styled("+roll 600", "")
    await is_styled("+roll/blind 6", "Roll 2 was made blind")
    await is_styled("+roll/help", "Help on")
    assert len(await everything(ann, "+roll/plain", "Plain replies are on")) == 1
    await game.daemon.stop()
    await is_styled("+roll 6", "Ann rolls 6 dice")
    await is_styled("+roll wits", "The dice are offline")
    ann.session.keep_colour = True
    await declare(game, USE_HEADER="", USE_FOOTER="")
    (line,) = await everything(ann, "+roll wits", "offline")
    assert re.match(r"(\x1b\[[\d;]*m)*\x1b\[(1;)?31(;1)?m(\x1b\[1m)?\[Dice\]", line)

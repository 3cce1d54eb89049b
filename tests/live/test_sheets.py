"""The manual's sheets, pasted into a game."""

import re

from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE
from tests.support import page


def examples(guide, language):
    """Each block of softcode, with what the table below it says that Ann then rolls."""
    for block, after in re.findall(rf"(?s)```{language}\n(.*?)```(.*?)(?=```|\Z)", page(guide)):
        rows = re.findall(r"^\| `(\+roll[^`]*)` \| (.*) \|$", after, re.MULTILINE)
        yield block.replace("#14", BRIDGE).splitlines(), rows


@ensureDeferred
async def test_every_example_rolls_what_the_guide_says(game):
    await game.start(limits={"burst": 99})
    ann = await game.player("Ann")
    tabled = 0
    # The hooks come second, and win over the declarations.
    for lines, rows in (*examples("sheets", "mush"), *examples("coders", "sheet")):
        await game.wizard.run(lines)
        tabled += len(rows)
        for typed, rolled in rows:
            line = await ann.first(typed)
            assert re.search(f"Ann rolls {re.escape(rolled)}( at |:)", line), lines
    assert tabled > 8


@ensureDeferred
async def test_gmccgs_sheet_is_the_same_declared_or_by_its_preset(game):
    await game.start()
    stats = {"_ATTRIBUTE.STRENGTH": 3, "_ATTRIBUTE.INTELLIGENCE": "3.1", "_SKILL.WEAPONRY": 2}
    ann = await game.player("Ann", **stats, **{"_SKILL.WEAPONRY.FIRE_AXE": 1})
    advice = await game.wizard.ask("+roll/setup Ann")
    assert re.findall("USE.STATS #.*=(.*)", advice) == ["GMCCG", "_ATTRIBUTE.* _SKILL.* offsets"]
    for wiring in (f"&USE.STATS {BRIDGE}=GMCCG", f"&SHEET {BRIDGE}=u(SHEET.GMCCG,%0)"):
        await game.wizard.run([f"&USE.STATS {BRIDGE}=", wiring])
        assert "Weaponry 2 + Fire Axe 1 = 6 dice" in await ann.ask("+roll str + weaponry.fire axe")
        assert "Intelligence 4 + Occult (untrained) -3 = 1" in await ann.ask("+roll int + occult")


@ensureDeferred
async def test_setup_reads_a_character_with_many_long_attributes(game):
    await game.start()
    await game.player("Ann")
    filling = f"[set(*Ann,DIARY[itext(0)]:{'long ' * 40})][set(*Ann,_ZZ.S[itext(0)]X:3)]"
    await game.example(
        f"@create Filler\n@set Filler=inherit\n&GO Filler=think iter(lnum(80),{filling})"
    )
    await game.wizard.run(["@trigger Filler/GO"])
    await game.drain()
    assert "=_ZZ.*\n  That reads 80 stats" in await game.wizard.ask("+roll/setup Ann")


@ensureDeferred
async def test_doctor_and_the_game_show_how_a_sheet_is_read(game):
    ann = await game.player("Ann", **{"_STAT.STRENGTH": "3.-1", "_STAT.CONCEPT": "a baker"})
    await game.wizard.run([f"&SHEET {BRIDGE}=u(SHEET.OFFSET,%0,_STAT.)"])
    await game.start()
    described = await game.shell("doctor", "--sheet", "ann")
    assert described.splitlines() == [
        "Ann's sheet, as the dice read it.",
        "Skipped:",
        "  Concept: 'a baker' is not a whole number",
        "Stats:",
        "  Strength 2 (from 3+-1)",
    ]
    assert f"{await game.wizard.ask('+roll/sheet ann')}\n" == f"<Dice> {described}"
    assert "no player called 'An'" in await game.shell("doctor", "--sheet", "An", fails=True)

    sheet = "Wits:2|Luck:1|Luck:2|odd|<SPECIALTIES>|Wits/Puns:1|Wits:Quick|Art/Ink:1"
    sheet += "|<BONUSES>|Wits:1|Speed:1"
    modifier = "<EXCEPT Soak>|Wounds:2"
    await game.wizard.run([f"&SHEET {BRIDGE}={sheet}", f"&MODIFIER {BRIDGE}={modifier}"])
    shown = " ".join((await game.shell("doctor", "--sheet", ann.name)).split())
    for finding in (
        "Wits 3 (from 2 and a bonus of 1) Specialties: Wits/Puns adds 1",
        "Wits:Quick: a specialty is written like Melee/Swords",
        "This ADDS dice: a penalty must be negative. Soak is not on this sheet.",
        "Luck: it is there twice",
        "odd: it is not NAME:VALUE",
        "Ink: it is a specialty of Art, which is not on the sheet",
        "Speed:1: no stat takes this bonus",
    ):
        assert finding in shown


@ensureDeferred
async def test_the_bot_alone_learns_nobodys_stats(game):
    await game.player("Ann", **{"_STAT.WITS": 4321})
    await game.wizard.run([f"&STAT {BRIDGE}=Wits:[get(%0/_STAT.WITS)]"])
    ann = await game.wizard.think(f"[u({BRIDGE}/ID,num(*Ann))]")
    bot = await game.log_in("DiceBot", game.setting("password"))
    bot.send("+roll wits")
    ticket = (await bot.sees(" roll ")).split(" roll ")[1].split()[0]
    items = f"c^0.0^*^Ann|f^{ticket}^1^Ann|q^{ticket}^x^STAT^{ann}^wits"
    bot.send(f"mushbridge-reply x^0^0^same^0^9999|{items}")
    assert " x failed" in await bot.sees(" said ")
    assert not any("4321" in line for line in bot.lines)


@ensureDeferred
async def test_under_v5_even_plain_numbers_use_the_sheets_hunger(game):
    await game.start(ruleset="v5")
    ann = await game.player("Ann", **{"_STAT.HUNGER": 3})
    await game.until(f"[last(get({BRIDGE}/TABLE))]", lambda needs: needs == "sheet")
    assert "Ann rolls 6 dice with hunger 3, needing 2:" in await ann.ask("+roll 6@2")


@ensureDeferred
async def test_a_sheet_has_the_stats_of_its_parent(game):
    await game.start()
    stats = ("&_STAT.BITE THING=5", "&_STAT.WITS THING=1")
    template = await game.thing("Any Wolf", game.wizard_name, "#0", *stats)
    await game.player("Ann", **{"_STAT.WITS": 3})
    await game.wizard.run([f"@parent *Ann={template}"])
    assert "Bite 5 + Wits 3 = 8 dice" in await game.wizard.ask("+roll/for Ann=bite+wits")

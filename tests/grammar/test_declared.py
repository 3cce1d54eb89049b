"""Declared sheets and wounds, as games really keep them; and recognising a game's way."""

import pytest

from mushbridge.grammar import survey
from mushbridge.protocol.messages import SheetText
from tests.support import Room

STATS = "<USE.STATS>_ATTR.*|<>|DEXTERITY:3|STAMINA:2|ANIMAL_KEN:1|<>"


def rolled(typed, stats=STATS, modifiers="", ruleset="newdice"):
    room = Room(ruleset=ruleset)
    room.sheet = SheetText(stats, modifiers)
    return room.say(typed)


@pytest.mark.parametrize(
    "kept",
    [
        "WITS~2!ANIMAL KEN~3",
        "!Wits:2!Animal Ken:3!",
        "Wits=2:5 Animal_Ken=3:5",
        "Wits:2 Animal Ken:3",
        "Wits 2, Animal Ken 3",
        "Wits: 2/5; Animal Ken: 3/5; Concept: a baker, retired",
    ],
)
def test_a_list_is_read_however_it_is_parted(kept):
    line = rolled("wits+animal", f"<USE.STATS>_STATS|<>|:{kept}|<>")
    assert "Wits 2 + Animal Ken 3 = 5 dice" in line


def test_one_attribute_is_one_stat_and_offsets_must_be_declared():
    sheet = "<USE.STATS>_WILLPOWER, _A.*{}|<>|:4/6|<>|WITS:3.-1|<>||<>"
    assert "Willpower 4 + Wits 2 =" in rolled("will+wits", sheet.format(" offsets"))
    assert "'3.-1', not a whole number" in rolled("wits", sheet.format(""))


def test_what_a_sheet_holds_cannot_become_a_heading():
    sheet = f"{STATS}|<USE.SPECIALTIES>_S|<>|:<BONUSES>!Dexterity:9!#-1 x|<>"
    assert "Dexterity 3 = 3 dice" in rolled("dex", sheet)


@pytest.mark.parametrize(
    ("place", "kept", "adds"),
    [
        ("_S", ":Dexterity:Swift!Stamina:Tough", 1),
        ("_S", ":Stamina:Tough Dexterity:Swift", 1),
        ("_S", ":Dexterity (Swift), Stamina (Iron Lungs)", 1),
        ("_S", ":Dexterity:Nimble,Swift!Stamina:Tough", 1),
        ("_S", ":Dexterity/Swift~2", 2),
        ("_S.*", "DEXTERITY:Nimble, Swift", 1),
        ("_S.*", "DEXTERITY.SWIFT:2", 2),
        ("_S`*", "DEXTERITY`SWIFT:1", 1),
    ],
)
def test_specialties(place, kept, adds):
    sheet = f"{STATS}|<USE.SPECIALTIES>{place}{{}}|<>|{kept}|<>"
    assert f"Dexterity 3 + Swift {adds} =" in rolled("dex/swift", sheet.format(""))
    assert "3 dice with a specialty" in rolled("/v20 dex/swift", sheet.format(" /spec"))
    assert "needs a specialty" in rolled("/v20/spec animal", sheet.format(" /spec only"))


@pytest.mark.parametrize(
    ("words", "kept", "typed", "pool"),
    [
        ("_W", ":2", "dex", 1),
        ("_W", ":-2", "dex", 1),
        ("_W", "", "dex", 3),
        ("_W", ":2", "5", 5),
        ("_W always", ":2/7", "5", 3),
        ("_W.*", "BASHING:1|LETHAL:1", "dex", 1),
        ("_W 0 -1 -1 -2", ":3", "dex", 2),
        ("_W 0 1 1 2", ":9", "dex", 1),
        ("_W except Stamina and Animal Ken", ":1", "animal", 1),
        ("_W only Stamina", ":1", "dex", 3),
    ],
)
def test_wounds(words, kept, typed, pool):
    line = rolled(typed, modifiers=f"<USE.WOUNDS>{words}|<>|{kept}|<>")
    assert f" {pool} {'die' if pool == 1 else 'dice'} at" in line


@pytest.mark.parametrize("words", ["_W except", "except Stamina", "_W only Wits always", "3", "*"])
def test_a_wrong_declaration_stops_only_the_rolls_that_it_could_change(words):
    modifiers = f"<USE.WOUNDS>{words}|<>|:1|<>"
    said = rolled("dex", modifiers=modifiers)
    assert said.startswith("The game's USE.WOUNDS is wrong")
    assert said.endswith("Tell staff.")
    assert "always" in words or "Ann rolls" in rolled("5", modifiers=modifiers)


@pytest.mark.parametrize(
    ("attributes", "declarations"),
    [
        ({"_STAT.HUNT": "2", "_STAT.VICE": "Luxury", "_XP.TOTAL": "9"}, ["_STAT.*"]),
        ({"D`ATTRIBUTES": "Wits~2!Stamina~3", "D`ID": "12", "D`BONUS": "Wits~1"}, ["D`ATTRIBUTES"]),
        ({"_SKILL`BRAWL": "1", "_ATTR`WITS": "d8"}, ["_ATTR`* _SKILL`*"]),
        ({"_WITS": "2", "_BRAWL": "1", "_DRIVE": "0"}, ["_*"]),
        ({"_A.WITS": "2", "_POOLS": "Blood:7 Rage:2"}, ["_A.*", "_POOLS"]),
        (
            {
                "DESC": "She is 23, and 5 feet tall.",
                "AGE": "23",
                "SEEN": "Tue 10:30",
                "A.B": "86400",
            },
            [],
        ),
    ],
)
def test_each_layout_that_fits_is_recognised(attributes, declarations):
    assert [layout.words for layout in survey.layouts(attributes)] == declarations

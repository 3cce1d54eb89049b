import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mushbridge.basics.recorded import plain
from mushbridge.protocol.messages import SheetText
from tests.support import SHEET, Room

SIX_AT_SEVEN = [
    *("6@7", "6 @ 7", "6 vs 7", "6vs7", "6 VS. 7", "6 at 7", "6 diff 7", "6=7", "6 versus 7"),
    *("6 dice at difficulty 7", "6 dice vs diff 7", "6d @7", "6@5+2", "6 vs 8-1", "6 = 9 − 2"),
    *("6d10 vs 7", "6D10@7", "6d10vs7", "6@7.", "6, vs 7!", "6\u00a0@\u20097", "６＠７", "(6)@7"),
    *("pool of 6 at 7", "+6@7", "6\u200b@7", "6 against 7", "6 diff=7", "6 dc 7"),
]


@pytest.mark.parametrize("typed", SIX_AT_SEVEN)
def test_habits(typed):
    assert Room().say(typed).startswith("Ann rolls 6 dice at difficulty 7: ")


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("6", "6 dice at difficulty 6"),
        ("1", "1 die at difficulty 6"),
        ("Athletics-2", "Athletics 4 - 2 = 2 dice at difficulty 6"),
        ("athletics–2", "Athletics 4 - 2 = 2 dice at difficulty 6"),
        ("dex+-1", "Dexterity 3 - 1 = 2 dice at difficulty 6"),
        ("dex-wits", "Dexterity 3 - Wits 2 = 1 die at difficulty 6"),
        ("dex plus wits minus 1", "Dexterity 3 + Wits 2 - 1 = 4 dice at difficulty 6"),
        ("9-(dex-1)", "9 - Dexterity 3 + 1 = 7 dice at difficulty 6"),
        ("art", "Art 1 = 1 die at difficulty 6"),
        ("arti", "Artillery 5 = 5 dice at difficulty 6"),
        ("ANIMAL  KEN+occult", "Animal Ken 2 + Occult 0 = 2 dice at difficulty 6"),
        (
            "animal_ken + animalken + animal-ken",
            " + ".join(["Animal Ken 2"] * 3) + " = 6 dice at difficulty 6",
        ),
        ("self-control-1", "Self-Control 4 - 1 = 3 dice at difficulty 6"),
        ("self-con dice", "Self-Control 4 = 4 dice at difficulty 6"),
        ("man at arms at 8", "Man At Arms 3 = 3 dice at difficulty 8"),
        ("mani at 8", "Manipulation 2 = 2 dice at difficulty 8"),
        ("lore (fae)+elan", "Lore (Fae) 2 + Élan 2 = 4 dice at difficulty 6"),
        ("dex vs7", "Dexterity 3 = 3 dice at difficulty 7"),
        ("dex @ 10-wits", "Dexterity 3 = 3 dice at difficulty 8"),
        ("2D6+3", "2d6 + 3"),
        ("d%", "1d100"),
        ("4d6k3 + str", "4d6kh3 + Strength 2"),
        ("7d10", "7d10"),
        ("7d10 vs 11", "7d10 against 11"),
        ("2d10+3 vs 10", "2d10 + 3 against 10"),
        ("3d10+2d10 vs 8", "3 + 2 = 5 dice at difficulty 8"),
        ("2d10kh1+1 vs 8", "2d10kh1 + 1 against 8"),
        ("dex+brawl vs 6 +2 dice", "Dexterity 3 + Brawl 1 + 2 = 6 dice at difficulty 6"),
        ("6@6 - 1 die", "6 - 1 = 5 dice at difficulty 6"),
        ("6@7+2d-1d", "6 + 2 - 1 = 7 dice at difficulty 7"),
        ("6 dice vs diff 7 + wits dice", "6 + Wits 2 = 8 dice at difficulty 7"),
        ("/d20 5 vs 15 + 2 skill", "5 + 2 = skill 7 against 15 (d20)"),
        ("7 dice vs 5 dice", "7 dice vs Opponent (NPC) with 5 dice at difficulty 6"),
        ("7d vs 5d", "7 dice vs Opponent (NPC) with 5 dice at difficulty 6"),
        ("7 vs 5 dice + 1 @8", "7 dice vs Opponent (NPC) with 5 + 1 = 6 dice at difficulty 8"),
        ("4d6-lore", "4d6 - Lore (Fae) 2"),
        ("4d6-(L)", "4d6 - Lore (Fae) 2"),
        ("9-L", "9 - Lore (Fae) 2 = 7 dice at difficulty 6"),
        ("-1d4+1d20", "- 1d4 + 1d20"),
        ("1d20+l", "1d20 + Lore (Fae) 2"),
        ("dex@(3+wits)", "Dexterity 3 = 3 dice at difficulty 5"),
        ("dex@wits+3", "Dexterity 3 = 3 dice at difficulty 5"),
        ("/d20 dex+1d20+1d4 vs 15", "Dexterity 3 + 1d20 + 1d4 against 15 (d20)"),
        ("/d20 str+1d8", "Strength 2 + 1d8 (d20)"),
        ("20-d6", "20 - 1d6"),
        ("+2d6", "2d6"),
        ("2d6! vs 5", "2d6! against 5"),
        *((f"/cofd/{s} 5", "5 dice with 9-again (cofd)") for s in ("9again", "9-again", "again=9")),
        *((f"/cofd/{s} 5", "5 dice with 8-again (cofd)") for s in ("8again", "8a", "again = 8")),
        ("/cofd/no-again 5", "5 dice with no 10-again (cofd)"),
        ("/cofd/wp 5", "5 + 3 = 8 dice with willpower (cofd)"),
        ("/cofd/willpower wits", "Wits 2 + 3 = 5 dice with willpower (cofd)"),
        ("/cofd/wp 1-4", "1 - 4 + 3 = 0 dice (a chance die) with willpower (cofd)"),
        ("/v20/will/specialty 5", "5 dice with a specialty and willpower at difficulty 6 (v20)"),
        ("6-(-1)", "6 + 1 = 7 dice at difficulty 6"),
        ("/zodiac 7d10 vs 8", "7d10 against 8 (zodiac)"),
        ("/roll-under 3d6 vs 8", "3d6 against 8 or less (roll-under)"),
        ("/cofd 2-3", "2 - 3 = -1 dice (a chance die) (cofd)"),
        ("/cofd 7d10 vs 8", "7 dice (cofd)"),
        ("/D20 dex vs 15", "Dexterity 3 = skill 3 against 15 (d20)"),
        (" /story 3", "3 dice at difficulty 6 (storyteller)"),
    ],
)
def test_the_line_shows_what_was_understood(typed, understood):
    assert Room().say(typed).startswith(f"Ann rolls {understood}: ")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("per", "could be Perception or Persuasion"),
        ("strenght+2", "Did you mean Strength?"),
        ("dex+flying", "no stat called 'flying'"),
        ("dex brawl", "I cannot read 'brawl'"),
        ("concept", "'a baker', not a whole number"),
        ("occult", "Occult 0 comes to 0, but the newdice ruleset needs 1 or more"),
        ("41", "pools of 1 to 40, not 41"),
        ("6@0", "must be 1 to 10"),
        ("6@11", "must be 1 to 10"),
        ("6@", "Expected a difficulty"),
        ("6+", "Expected something to roll"),
        ("6@6@7", "two difficulties"),
        ("6 6", "cannot read '6'"),
        ("6²", "not a plain digit"),
        ("6½", "not a plain digit"),
        ("2.5", "whole numbers"),
        (".5", "whole numbers"),
        ("1/2", "whole numbers"),
        ("1,000", "whole numbers"),
        ("(6", "not closed"),
        ("1d1!", "explode for ever"),
        ("70000000d9000000", "the limit is 100"),
        ("60d6+60d6", "120 dice"),
        ("0d6", "no dice"),
        ("1d0", "sides"),
        ("3d6kh4", "keep from 1 to 3"),
        ("9" * 400, "too large"),
        ("6 # " + "x" * 201, "limit is 200"),
        ("6" + " " * 500 + "6", "limit is 500"),
        ("# only a reason", "Say what to roll"),
        ("6=", "names of players"),
        ("6=#12", "names of players"),
        ("6=Nobody", "no player called 'Nobody'"),
        ("6=Bob Nobody", "no player called 'Nobody'"),
        ("6 vs Guard", "vs Guard/4"),
        ("6 vs 2d6", "cannot hold dice"),
        ("6 vs Guard/2d6", "same way"),
        ("/privat/blind 6", "Choose one"),
        ("/blind 6=Bob", "takes no names"),
        ("/prvate 6", "Did you mean /private?"),
        ("/p 6", "could be /prove or /private"),
        ("/secret 6", "use /private"),
        ("/repeat 3 6", "as in /repeat=3"),
        ("3#1d20", "use /repeat=3"),
        *(
            (typed, "which of that is dice")
            for typed in (
                *("6@5 dice", "6=5 dice", "6@6+1+2 dice", "6@6+2 dice-1", "6@6-(1+1) dice"),
                *("7 vs (3+2) dice", "7 dice vs 3+2 dice", "7 vs Guard/5@6+1 die"),
            )
        ),
        *((typed, "without saying which") for typed in ("2d6 + 1 die", "2d6 vs 7 + 1 die")),
        *((typed, "4d6kh3") for typed in ("4d6-L", "4d6 - l + 2", "2d20-H", "4d6-lowest", "4d6+L")),
        *((typed, "is not") for typed in ("2d6!=5", "1d20 != 10", "2d6! = 5", "6 != 7")),
        *((typed, "disadvantage") for typed in ("-d20", "+d20", "- 1d20 + 5", "-(2d6)")),
        *((typed, "difficulty itself") for typed in ("dex diff +2", "6@+1", "6 vs +2")),
        *((typed, "pool or to the difficulty") for typed in ("dex vs 6 + brawl", "6@6+wits")),
        *((f"/d20 {typed}", "1d20+1d4") for typed in ("dex+1d4 vs 15", "5+1d4 vs Guard/1d20")),
        *((typed, "a pool or a total") for typed in ("/cofd 5d10", "/v20 5d10!")),
        ("2d6 vs Guard/-d20", "disadvantage"),
        *((f"/cofd/{s} 5", "/9again, /8again") for s in ("7again", "again", "again=10")),
        ("dex -- 1", "Two minus signs"),
        ("7d10+2 vs 8", "a pool or a total"),
        ("5d10+dex vs 7", "a pool or a total"),
        ("5d10! vs 8", "a pool or a total"),
        ("6 vs Bob/dex", "only your own sheet"),
        ('6="Bob Carol"', "no player called 'Bob Carol'"),
        ("6=Bob, No Body", "no player called 'No Body'"),
        ("6=,", "no player called ','"),
        ("6=me", "use /private"),
        ("6 # sneaking = Bob", "whole room"),
        ("6 # sneaking=bob, Mary Jane", "whole room"),
        ("6 vs Bob # a feint /blind", "whole room"),
        ("/st 6", "could be"),
        ("/repeat 6", "needs a number"),
        ("/repeat=21 6", "limit is 20"),
        ("/repeat=2 6 vs Guard/2", "cannot be repeated"),
        ("/target=3 6", "goes with /extended"),
        ("/rote 6", "newdice ruleset has no /rote"),
        ("/v20/wp 2d6", "notation has no /wp"),
        ("/cofd/9/8 6", "Choose one of /9"),
        ("/cofd 6@7", "no difficulty"),
        ("/zodiac 11", "skills of 1 to 10"),
        ("/v20/cofd 6", "one ruleset"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause_and_show_a_form_that_works(typed, cause):
    room = Room()
    refusal = room.refused(typed)
    assert cause in refusal
    if example := refusal.partition("Try: +roll")[2]:
        assert "Ann rolls" in room.say(example)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("6 # “a leap”", "“a leap”"),
        ("6@7 “a leap”", "a leap"),
        ("dex ‘Bob’s leap’", "Bob’s leap"),
        ('6 "attempt #2"', "attempt #2"),
        ("6 # a # b = Bob vs 3 @ 9 ½", "a # b = Bob vs 3 @ 9 ½"),
        ("6 # speed = distance", "speed = distance"),
        ("6 # sword/staff", "sword/staff"),
        ("6 # one\ntwo\u2028three\u202e", "one two three"),
    ],
)
def test_reasons(typed, reason):
    room = Room()
    assert room.reply(typed).message.room == "#0"
    assert room.say(typed).endswith(f"roll 2) - {reason}")


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("6=Mary Jane", "Mary Jane"),
        ('6="Mary Jane"', "Mary Jane"),
        ("6=mary jane, bob", "Mary Jane and Bob"),
        ("6@7=Bob Carol", "Bob and Carol"),
        ("6=7=Bob and Carol", "Bob and Carol"),
        ("6=Bob@7", "Bob"),
        ('6="Mary Jane" and Bob', "Mary Jane and Bob"),
        ("6=Mary Jane & Bob", "Mary Jane and Bob"),
        ("6=Bob, and Mary Jane", "Bob and Mary Jane"),
        ("6=Bob and “Mary Jane”", "Bob and Mary Jane"),
        ('6="Mary Jane" Bob', "Mary Jane and Bob"),
        ("6=Mary, Jane", "Mary and Jane"),
        ("6=O’Neil", "O'Neil"),
        ("6=Bob, Carol.", "Bob and Carol"),
        ("6=Bob vs 7", "Bob"),
        ("6!=Bob", "Bob"),
        ("6 vs Guard/4@7=Bob,Bob", "Bob"),
    ],
)
def test_recipients(typed, names):
    message = Room().reply(typed).message
    assert plain(message.text).startswith(f"(to {names}) Ann rolls 6 dice")
    assert (message.room, len(message.people)) == ("", 2 + names.count(" and "))


def test_the_example_in_a_refusal_keeps_the_audience():
    assert Room().refused("/blind/v20 flying").endswith("Try: +roll/v20/blind 6@6")


def test_a_sheet_that_was_cut_is_never_used():
    room = Room()
    room.sheet = SheetText(cut=True)
    assert "too big" in room.refused("dex")
    assert "rolls 6 dice" in room.say("6 dice vs 7")


def test_a_stat_that_the_sheet_gives_twice_is_refused():
    room = Room()
    room.sheet = SheetText("Wits:2|WITS:3|Dex:1|DEX:1")
    assert "twice" in room.refused("wits")
    assert "Dex 1 = 1 die" in room.say("dex")


WORDS = """
0 1 6 10 100 d D d6 d10 d% ! k kh kl + - @ = # / , . ( ) " “ ” vs at diff dice
* × > >= < r ro dl f F df [ { /adv /dis /v5 /hunger=2 /edge /fate /shadowrun
dex art per Bob Guard/ man ² ½ − é 日 \0 ٣ ß İ _ '
/odds /save /saved /forget /answer /decline /prove /sheet /verify /log /luck
/seeds /for /help /blind /repeat=3 /extended=4 /target=2 /wp /9 /cofd /d20
"""
FRAGMENTS = WORDS.split() + [" "] * 12


@settings(max_examples=1500)
@given(
    st.lists(st.text(max_size=600) | st.lists(st.sampled_from(FRAGMENTS)).map("".join), max_size=3),
    st.sampled_from(["Ann", "Wiz"]),
)
def test_any_text_gives_a_roll_or_a_private_answer(texts, who):
    room = Room()
    for text in texts:
        reply = room.reply(text, who)
        said = plain(reply.message.text)
        assert said
        if reply.roll:
            assert re.search(r"roll \d+\)", said)
            assert len(said.splitlines()) == 1
        elif not re.search("proves|challenge", said):
            assert (reply.message.people, reply.message.room) == ((room.players[who].id,), "")


@given(st.text(), st.text())
def test_any_sheet_gives_a_roll_or_a_refusal(stats, modifiers):
    room = Room()
    room.sheet = SheetText(f"{SHEET}|{stats}", modifiers)
    reply = room.reply("dex")
    assert plain(reply.message.text).startswith("Ann rolls") == bool(reply.roll)
    assert room.say("/sheet")

"""What each game's book asks of a roll, as a player types it and sees it."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest

import mushbridge
from mushbridge.basics.recorded import plain
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from mushbridge.protocol.messages import SheetText
from tests.commands.scene import scene, told
from tests.dice import oracles
from tests.support import Room, ruleset, scripted

SHEET = "Dexterity:3|Melee:2|Willpower:4|Hunger:2|Fighting:d8|Vigor:6|Blaster:4D+2"


def room_with(stats=SHEET, modifiers="", **settings):
    room = Room(**settings)
    room.sheet = SheetText(stats, modifiers)
    return room


@pytest.mark.parametrize(
    ("typed", "faces", "line"),
    [
        (
            "/v5/hunger=0 3d10 vs 2",
            [6, 2, 3],
            "3 dice with hunger 0, needing 2 (v5): 1 success, FA",
        ),
        ("/shadowrun 3d6@3", [5, 5, 4], "3 dice, needing 3 (shadowrun): 2 successes, FAILURE"),
        ("/shadowrun/edge 1d6", [6, 5], "1 die with Edge, needing 1 (shadowrun): 2 successes"),
        ("/v5 1d10 vs 6", [6], "1d10 against 6 (v5): 6, SUCCESS"),
        ("/auto=2 6", [301], "6 dice with 2 automatic successes at difficulty 6: 5 successes"),
        ("/v20/auto=1 2", [1, 2], "(v20): 1 success, SUCCESS"),
        ("/v20/soak 2", [1, 2], "(v20): 0 successes, FAILURE"),
        ("/owod/spec 2", [10, 1, 7], "(owod): 2 successes, SUCCESS (10 1 7,"),
        ("/fs3 dex-5", [6], "3 - 5 = -2 dice (raised to 1) (fs3): 1 success"),
        ("/v5 dex", [2, 1, 3], "3 dice with hunger 2, needing 1 (v5): 0 successes, FAILURE, BEST"),
        ("/v5/hunger=1 dex", [2, 1, 3], "with hunger 1, needing 1 (v5): 0 successes, FAILURE ("),
        ("/v5 willpower-3", [1], "= 1 die, needing 1 (v5): 0 successes, FAILURE (1,"),
        ("/v5 Rat/1", [1], "rolls 1 die, needing 1 (v5): 0 successes, FAILURE (1,"),
        ("/pbta/dis 1", [6, 2, 5], "with disadvantage (pbta): 8, PARTIAL HIT (6 2 5,"),
        ("/fate 2 vs 3", [3, 3, 2, 2], ": 4 (Great), SUCCESS"),
        ("/savage d8+1", [8, 3, 5], "d8+1 against 4 (savage): 12, SUCCESS, 2 RAISES (8 3 wild 5,"),
        ("/savage fighting+9", [1, 1], "Fighting 1d8 + 9 = d8+9 against 4 (savage): 10, CRITICAL"),
        ("/savage vigor-1", [2, 4], "Vigor 1d6 - 1 = d6-1 against 4 (savage): 3, FAILURE"),
        ("/savage vigor+d4!", [6, 1, 2], "Vigor 1d6! + 1d4! (savage): 9 (6 1 2,"),
        (
            "/savage d12 vs Rat/d12",
            [9, 1, 9, 1],
            "Ann 9, SUCCESS (9 wild 1); Rat (NPC) 9, SUCCESS (",
        ),
        ("/d6 melee - 1D + 2", [3], "Melee 2 - 1d6 + 2 = 1D+2 (d6): 5"),
        ("/d6 1+2", [3], "rolls 1D+2 (d6): 5"),
        ("/v5 3d10 vs Rat/1d10", [7, 7, 7, 7], "3 dice with hunger 2 vs Rat (NPC) with 1 die"),
        ("/savage fighting! + d6!", [8, 1, 2], "Fighting 1d8! + 1d6! (savage): 11 (8 1 2,"),
        ("/savage d20", [20], "1d20 (savage): 20"),
        ("/d6 2D+2 vs 15", [3, 6, 4], "2D+2 against 15 (d6): 15, SUCCESS (3 wild 6 4,"),
        ("/d6 blaster - 2D", [3, 1], "Blaster 4d6 + 2 - 2d6 = 2D+2 (d6): 6, WILD 1"),
        ("/shadowrun/extended=5 2", [5, 2, 6], "2 successes in 2 rolls: done"),
        ("/percentile 50 vs Rat/10", [51, 99], "Neither wins: both failed"),
        ("/percentile 150 vs Rat/10", [100, 9], "Rat (NPC) wins: Ann rolled a failure"),
        ("/percentile 50 vs Rat/10", [40, 20], "Ann wins by 20"),
        ("/v5 dex vs Rat/2", [7, 1, 2, 8, 8], "Ann 1 success, FAILURE, BESTIAL FAILURE"),
        ("/v5 dex vs Rat/2", [7, 1, 2, 8, 2], "Ann 1 success, SUCCESS (7 hunger 1 2)"),
        ("7@6 vs 5@6", [1, 1], "7 dice vs Opponent (NPC) with 5 dice at difficulty 6:"),
    ],
)
def test_a_roll_with_these_dice(typed, faces, line):
    room = room_with()
    room.force(*faces)
    assert line in room.say(typed)


def test_every_kind_of_new_roll_verifies_and_is_counted_beside_its_own_odds():
    room = room_with()
    for typed in (
        *("/v5 dex+4 vs Rat/5", "/reroll", "/v5/adv 6 vs Rat/5", "/reroll 1", "/auto=1 5"),
        *("/shadowrun/extended=4 5", "/savage d4+1 vs Rat/d6", "/d6 3D+1", "/pbta/adv 0"),
    ):
        assert room.reply(typed).roll, typed
    room.records.rotate(room.now)
    verdict = verify(export(room.records, staff=False))
    assert (verdict.faults, verdict.recomputed) == ([], 9)
    assert "damaged" not in room.say("/luck")
    room.say("/repeat=20/savage d4+20")
    # Only a critical failure, one time in 24, fails with that modifier.
    assert "22 public savage rolls" in room.say("/savage/stats")
    expected = next(row for row in room.say("/savage/stats").splitlines() if "SUCCESS" in row)
    assert float(expected.split()[-2]) > 20 * 23 / 24


@pytest.mark.parametrize("switch", ["", "/adv"])
def test_a_lost_contest_is_bestial_by_the_contest(switch):
    def throws(pool, hunger):
        for faces in itertools.product((1, 2, 6, 10), repeat=pool):
            ways = 4 ** (faces.count(2) + faces.count(6))
            yield sum(f > 5 for f in faces) + faces.count(10) // 2 * 2, 1 in faces[:hunger], ways

    ours, found = list(throws(3, 2)), Counter()
    if switch:
        # The higher score is kept; and of two that are equal, one with no hungry 1.
        best = lambda a, b: max(a, b, key=lambda each: (each[0], not each[1]))  # noqa: E731
        ours = [(*best(a, b)[:2], a[2] * b[2]) for a in ours for b in ours]
    for (score, has_one, ways), (theirs, _, more) in itertools.product(ours, throws(2, 0)):
        found[has_one and score < max(theirs, 1)] += ways * more
    odds = mushbridge.odds(f"{switch}/hunger=2 3 vs Guard/2", "v5")
    assert odds.tags["BESTIAL FAILURE"] == Fraction(found[True], found.total())


def test_the_published_contests():
    odds = mushbridge.odds("/hunger=3 5 vs Guard/6", "v5")
    assert round(float(odds.tags["BESTIAL FAILURE"]), 3) == 0.166
    # With no winner if both fail: 70 in 100 times 90 in 100, and ten ways to the same margin.
    assert mushbridge.odds("30 vs Guard/10", "percentile").opposed[1] == Fraction(6310, 10000)


@pytest.mark.parametrize(
    ("system", "typed", "oracle"),
    [
        ("v20", "/spec 4@7", lambda: oracles.v20(4, 7, "spec")),
        ("v20", "/wp 3@9", lambda: oracles.v20(3, 9, "wp")),
        ("cofd", "/9/rote/wp -1", lambda: oracles.cofd(2, 9, rote=True)),
    ],
)
def test_a_file_that_only_names_its_system_has_the_same_rules(tmp_path, system, typed, oracle):
    (tmp_path / "old.toml").write_text(f'system = "{system}"')
    odds = mushbridge.odds(typed, mushbridge.load_ruleset(tmp_path / "old.toml"))
    assert odds.outcomes == oracles.figures(oracle())[0]


@pytest.mark.parametrize(
    ("stats", "why"),
    [("Hunger:7", "Hunger 7, but it runs from 0 to 5"), ("Hunger:lots", "not a whole number")],
)
def test_a_hunger_that_cannot_be_read_is_never_taken_for_none(stats, why):
    room = room_with(stats, ruleset="v5")
    assert why in room.refused("4")
    assert room.reply("/hunger=1 4").roll


def test_a_wound_can_be_dice_or_a_number():
    room = room_with(modifiers="<ALWAYS>|Wounds:-1D", ruleset="d6")
    assert "4d6 + 2 - Wounds 1d6 = 3D+2" in room.say("blaster")
    assert "= 4D+2 without Wounds" in room.say("/nowounds blaster")
    room = room_with(modifiers="<ALWAYS>|Wounds:-2", ruleset="savage")
    assert "1d8 - Wounds 2 = d8-2" in room.say("d8")


def test_a_specialty_turns_its_switch_on_only_where_the_sheet_says_so():
    def under(heading):
        room = room_with(f"{SHEET}|<SPECIALTIES{heading}>|Melee/Swords:1", ruleset="v20")
        room.hooks = {"BEFORE"}
        return room

    assert "Melee 2 + Swords 1 = 3 dice at" in under("").say("melee/swords")
    room = under(" /spec")
    room.force(10, 2)
    assert "Melee 2 (Swords) = 2 dice with a specialty at difficulty 6: 2 s" in room.say("melee/sw")
    assert room.asked[-1].arguments[:2] == ("v20 spec", "Melee|Swords")
    assert under(" /spec").reply("/spec dex").roll
    assert under(" /spec").reply("/cofd melee/swords").roll
    room = under(" /spec only")
    for typed in ("/spec dex", "/specialty 9", "/spe/odds dex"):
        assert "needs a specialty" in room.refused(typed)
    assert all(room.reply(typed).roll for typed in ("/spec dex+melee", "dex", "/spec Rat/3"))
    assert "Melee/Swords (/spec)" in room.say("/sheet")
    assert "Tell staff" in under(" /spec onyl").refused("dex")


def test_willpower_rolls_three_failed_dice_again_and_never_hunger_dice():
    room = room_with(ruleset="v5")
    room.hooks = {"BEFORE"}
    room.force(5, 10, 2, 3, 4, 1, 2, 10, 6, 1)
    assert "1 success, FAILURE, BESTIAL FAILURE" in room.say("dex+4@3")
    assert "can roll 3 dice again" in room.refused("/reroll 4")
    assert room.say("/reroll") == (
        "Ann (reroll of 1) rolls Dexterity 3 + 4 = 7 dice with hunger 2 and 3 rolled again, "
        "needing 3: 5 successes, SUCCESS, CRITICAL (5 10 2 3 4 hunger 1 2 again 10 6 1, roll 2)"
    )
    assert [call.arguments[0] for call in room.asked] == ["v5 hunger=2", "v5 reroll"]
    assert "only once" in room.refused("/reroll")
    # Two of three dice at 6 or more would do, and so would one 10.
    attempt = room.last().throws[0].attempt
    odds = ruleset("v5").odds(attempt)
    assert odds.chance(lambda score: score >= 3) == Fraction(500 + 3 * 25, 1000)
    assert ruleset("v5").roll(attempt, scripted(2, 2, 2)).score == 1


def test_edge_keeps_the_hits_and_the_glitch_and_is_used_once():
    room = room_with(ruleset="shadowrun")
    room.force(1, 1, 3, 5, 6, 2, 2, 5)
    room.say("3")
    assert "2 successes, SUCCESS, CRITICAL GLITCH (1 1 3 again 5 6 2," in room.say("/reroll")
    room.say("/edge 2")
    assert "no die that may be rolled again" in room.refused("/reroll")


def test_each_side_of_a_contest_may_roll_again_while_the_others_dice_stand():
    room = scene("BEFORE", ruleset="v5")
    room.force(7, 2, 8, 3, 9, 4)
    room.say("/private 2@1 vs Bob@1")
    assert "A tie" in room.say("/answer 2", "Bob")
    room.asked.clear()
    again = room.reply("/reroll", "Bob")
    assert "Ann 1 success, FAILURE (7 2); Bob 2 successes, SUCCESS (8 3 again 9)" in plain(
        again.message.text
    )
    assert told(room, again.message) == {"Ann", "Bob"}
    assert "Ann (Bob's reroll of 1) rolls" in plain(again.message.text)
    assert "(7 2 again 4); Bob 2 successes, SUCCESS (8 3 again 9). Bob wins" in room.say("/reroll")
    assert [call.player for call in room.asked] == [room.players[n].id for n in ("Bob", "Ann")]
    assert all("only once" in room.refused("/reroll", name) for name in ("Ann", "Bob"))


@pytest.mark.parametrize(
    ("typed", "advice", "meant"),
    [
        ("/cofd 5 8 again", "/cofd/8again 5", "with 8-again"),
        ("/v5 7@3 hunger 2", "/v5/hunger=2 7@3", "7 dice with hunger 2, needing 3"),
        ("/shadowrun/staff 6 edge # a shot", "/shadowrun/staff/edge 6 # a shot", "with Edge"),
        ("/cofd 5, with rote and 9-again", "/cofd/rote/9-again 5", "with 9-again and rote"),
        ("dex private@7", "/private dex@7", "(private) Ann rolls Dexterity 3 = 3 dice at diff"),
    ],
)
def test_advice_means_what_was_typed(typed, advice, meant):
    room = room_with()
    assert room.refused(typed).endswith(f": {advice}")
    assert meant in room.say(advice)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("3d6 <= 12", "such as /roll-under, with vs 12 in place of <=12."),
        ("2d6<8", "such as /roll-under, with vs 7 in place of <8."),
        ("3d6>12", "write vs 13 in place of >12."),
        ("/v20 dex willpower", "put it before the roll. For the stat, put + before it."),
        ("/v20 6 wp+1", "If /wp is meant as a switch"),
        ("/v20 6 edge", "The v20 ruleset has no /edge. A switch goes before"),
        ("/pbta/adv 2d6+1", "leave out the 2d6"),
        ("7@6 vs Bob@8", "A challenged player gives their own"),
    ],
)
def test_advice_where_no_one_command_is_sure_to_be_meant(typed, advice):
    assert advice in room_with().refused(typed)


def test_a_tip_says_that_plain_dice_did_not_explode():
    room = room_with(ruleset="savage")
    assert [bool(room.reply(typed).aside) for typed in ("2d6", "2d6!", "d20")] == [
        True,
        False,
        False,
    ]


def test_an_example_is_given_only_where_the_form_was_the_trouble():
    room = room_with()
    assert all(room.refused(typed).endswith("Try: +roll 6@6") for typed in ("6 6", "+", "# hi"))
    assert all("Try" not in room.refused(typed) for typed in ("99", "6@11", "dexterty", "6=Nobody"))
    assert "If /edge is meant as a switch" in room.refused("6 edge of the cliff")


@pytest.mark.parametrize(("name", "asked"), [("d20", "wits vs 15"), ("newdice", "wits@7")])
def test_dice_in_an_answer_never_replace_the_roll_that_was_asked_for(name, asked):
    room = scene(ruleset=name)
    room.say(f"/ask Ann={asked}", "Carol")
    assert "Roll the 1d4 by itself first" in room.refused("/answer +1d4")
    assert room.reply("/answer +3").roll


def test_the_console_shows_the_tip_on_counting_dice(cli):
    assert "roll 8d6>=5." in cli("console", stdin="8d6 vs 5\n")

"""The notation that players bring from other rollers: what is rolled, and what is refused."""

import pytest

from mushbridge.basics.recorded import plain
from mushbridge.protocol.messages import SheetText
from tests.support import SHEET, Room


@pytest.mark.parametrize(
    ("typed", "faces", "said"),
    [
        ("4dF+2 vs 3", (1, 2, 3, 3), "4dF + 2 against 3: 3, SUCCESS (-1 0 1 1,"),
        ("df", (1,), "1dF: -1 ("),
        ("3d6>=5", (5, 4, 6), "3d6>=5: 2 successes (5 4 6,"),
        ("3d6 ≥ 5 f1 vs 1", (5, 1, 1), "3d6>=5f1 against 1: -1 successes, FAILURE"),
        ("2d10>=8 vs 2", (8, 9), "2d10>=8 against 2: 2 successes, SUCCESS"),
        ("2d10>=8!", (10, 8, 2), "2d10!>=10>=8: 2 successes (10 8 2,"),
        ("3d6dl1", (5, 1, 2), "3d6kh2: 7 ("),
        ("1d6r1", (1, 1, 4), "1d6r1: 4 (1 1 4,"),
        ("1d6ro1", (1, 1), "1d6ro1: 1 (1 1,"),
        ("1d10!>8", (9, 10, 8), "1d10!>=9: 27 ("),
        ("(2d6+6)*5", (1, 2), "(2d6 + 6)*5: 45 ("),
        ("1d6*str", (4,), "1d6*(Strength 2): 8 ("),
        ("1 + 2*1d6", (4,), "1 + 1d6*2: 9 ("),
        ("9 - (1d8 + str)/2", (5,), "9 - (1d8 + Strength 2)/2: 6 ("),
        ("(dex+brawl)d10kh3", (1, 2, 3, 4), "(Dexterity 3 + Brawl 1)d10kh3: 9 ("),
        ("(dex+brawl)d10 vs 7", (1,), "Dexterity 3 + Brawl 1 = 4 dice at difficulty 7: "),
        ("str*2 + (dex+wits)/2", (1,), "(Strength 2)*2 + (Dexterity 3 + Wits 2)/2 = 6 dice at"),
        ("/adv 1d20", (4, 17), "1d20 with advantage: 17 (kept 17, not 4,"),
        (
            "/dis 5@7",
            (1, 612),
            "5 dice with disadvantage at difficulty 7: 1 success, SUCCESS (kept",
        ),
        (
            "/v5/hunger=1 3@2",
            (10, 3, 10),
            "3 dice with hunger 1, needing 2 (v5): 4 successes, SUCCESS, MESSY CRITICAL (10 3 h",
        ),
        ("/percentile 2d6>=5 vs 1", (5, 6), "2d6>=5 against 1 (percentile): 2 successes, SUCCESS"),
        ("/pbta -1", (4, 4), "modifier -1 (pbta): 7, PARTIAL HIT (4 4,"),
        ("/percentile 45", (45,), "skill 45 (percentile): 45, SUCCESS"),
        ("/exalted 2d10 vs 8", (4, 4), "2d10 against 8 (exalted): 8, SUCCESS"),
    ],
)
def test_what_is_rolled(typed, faces, said):
    room = Room()
    room.force(*faces)
    assert room.say(typed).startswith(f"Ann rolls {said}")


def test_a_saved_roll_is_not_multiplied_in_silence():
    room = Room()
    room.say("/save hit=2d6+3")
    assert "can be added to but not multiplied" in room.refused("hit*2")
    assert "rolls 2d6 + 3 + 2*2: " in room.say("hit+2*2")


def test_a_modifier_changes_the_number_of_dice_that_stats_give():
    room = Room()
    room.sheet = SheetText(f"{SHEET}|DF:4", "Wounds:-1")
    assert "rolls (Dexterity 3 - Wounds 1)d6>=5 + 1: " in room.say("(dex)d6>=5 + 1")
    assert len(room.last().throws[0].result.faces) == 2
    assert "rolls Df 4 - Wounds 1 = 3 dice" in room.say("df")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("(1, 3+3)", "A list in brackets"),
        ("(6@7)", "can hold only a sum"),
        ("{4d6,3d8}kh1", "braces"),
        ("[[1d20]]", "Leave out the [["),
        ("2d6[fire]+3", "cannot be labelled"),
        ("floor(3d6/2)", "no functions"),
        ("2**3", "Only +, -, * and /"),
        ("1d20%3", "Only +, -, * and /"),
        ("1d(2+3)", "sides must be a plain number"),
        ("2d[1,3,5]", "sides must be a plain number"),
        ("(1d4)d6", "not a sum of dice"),
        ("1d6*1d6", "not by dice"),
        ("3d6/0", "divided by 0"),
        ("1d6*9999*9999", "1,000,000 at most"),
        *(
            (typed, "could divide, or give a difficulty")
            for typed in ("6/7", "dex+brawl/7", "7d10/8")
        ),
        *((typed, "dl1") for typed in ("4d6d1", "4d6pl1", "4d6 d1", "4d6k>2", "2d20kh")),
        ("4d6dl4", "would drop all"),
        ("4d6kh3>=5", "but not both"),
        *(
            (typed, "3d10!>=9")
            for typed in ("3d6!p", "3d6!5", "3d6!<2", "3d6! >=5", "3d6e6", "3d6x")
        ),
        *((typed, "2d6ro1 once") for typed in ("2d6r<2", "2d6rr1", "2d6ro<3", "2d6r")),
        ("8d6r1r2", "only one 'reroll'"),
        ("2d6r7", "do not have"),
        ("1d1r1", "again for ever"),
        *((typed, "explode for ever") for typed in ("1d6!>=1", "1d2r1!")),
        *((typed, "8d6>=5") for typed in ("6d10cs>7", "6d10 t7", "3d6f1", "1d20+5>=15", "6>4")),
        *(("3d6+1<=10", "/roll-under 3d6+1 vs"), ("2d6>=7", "vs 7 in place of >=7")),
        ("8d6>=5!!", "write ! and not !!"),
        ("1d20/adv", "goes first, before the roll"),
        ("/percentile 45%", "as a plain number"),
        ("/v5/hunger=hunger dex", "After /hunger=, give a plain number"),
        ("2d6mi2", "least or greatest"),
        ("8d6s", "sorted"),
        ("4dF.1", "one kind of Fate die"),
        ("4dF>=1", "only added up"),
        ("1d20 adv", "/adv or /dis"),
        *((typed, "/repeat=3") for typed in ("6 4d6", "3x4d6", "4d6 x6")),
        ("1d20, 2d6", "one roll"),
        ("/adv/dis 6", "cancel each other"),
        ("/edge 6", "newdice ruleset has no /edge"),
        ("/shadowrun/edge=2 6", "/edge takes no number"),
        *((f"/v5/{s} 6", "a number from 0 to 5, as in /hunger=1") for s in ("hunger", "hunger=6")),
        ("/fs3 6@2", "no difficulty to set"),
    ],
)
def test_other_forms_are_refused_with_the_true_cause(typed, cause):
    assert cause in Room().refused(typed)


@pytest.mark.parametrize(
    ("typed", "tip"),
    [
        ("8d6 vs 5", "8d6>=5"),
        ("5d6=6", "5d6>=6"),
        ("8d6 vs 7", ""),
        ("1d20 vs 15", ""),
        ("2d20kh1 vs 9", ""),
    ],
)
def test_a_sum_that_may_have_been_meant_as_a_count_gets_a_private_tip(typed, tip):
    reply = Room().reply(typed)
    assert " against " in plain(reply.message.text)
    told = reply.aside and (reply.aside.people, plain(reply.aside.text).split()[-1])
    assert told == ((("#10:1",), f"{tip}.") if tip else None)

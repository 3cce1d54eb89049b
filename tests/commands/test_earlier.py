"""An earlier roll as a term, and what else a round of combat needs."""

import re

import pytest

from mushbridge.basics.recorded import plain
from mushbridge.protocol.messages import SheetText
from tests.commands.scene import scene


def v20(*hooks):
    """Every die shows 7, so each pool gives as many successes as it has dice."""
    room = scene(*hooks, ruleset="v20")
    room.force(*[7] * 300)
    return room


@pytest.mark.parametrize(
    ("first", "carried"),
    [
        *(("3", 3), ("5 vs Rat/3", 2), ("2 vs Rat/2", 0), ("/extended=2 2", 4)),
        *(("4d10>=6", 4), ("/private 3", 3), ("/for Ann, Bob=2", 2)),
    ],
)
def test_last_is_the_successes_or_the_margin(first, carried):
    room = v20()
    room.say(first, "Carol" if first.startswith("/for") else "Ann")
    room.say("Rat/9")
    room.say("9", "Bob")
    line = room.say("str + 2 + last - 1")
    assert f"Strength 5 + 2 + {carried} from roll 1 - 1 = {6 + carried} dice" in line
    assert room.last().builds_on == [1]


@pytest.mark.parametrize(
    ("first", "why"),
    [
        ("2 vs Rat/3", "was lost by Ann"),
        ("/repeat=2 3", "several results"),
        ("1d10", "not a count of successes"),
        ("/d20 1", "not a count of successes"),
        ("/blind 3", "was blind"),
        ("Rat/3", "no recent roll"),
    ],
)
def test_what_cannot_be_carried(first, why):
    room = v20()
    room.say(first)
    assert why in room.refused("str+last")


def test_a_botch_carries_what_it_counts_for_and_an_old_roll_nothing():
    room = scene(ruleset="v20")
    room.force(1, *[7] * 9)
    room.say("1")
    assert "5 + 0 from roll 1 = 5 dice" in room.say("str+last")
    assert "but not in a difficulty" in room.refused("str@last")
    assert "write result 1." in room.refused("str + roll 1")
    room.now += 3601
    assert all("over an hour old" in room.refused(f"1+{term}") for term in ("last", "result 1"))


def test_a_stat_or_a_saved_roll_called_last_wins():
    room = v20()
    room.say("2")
    room.say("/save last=4")
    assert "rolls 4 + 1 = 5 dice" in room.say("last+1")
    assert "saved roll called last" in room.refused("1+last")
    room.sheets["Bob"] = SheetText("Last Stand:1")
    assert "1 + Last Stand 1 = 2 dice" in room.say("1+last", "Bob")


def test_a_refusal_is_the_same_for_a_private_roll_and_for_none():
    room = v20()
    before = room.refused("1+result 1")
    room.say("/private 3", "Bob")
    assert room.refused("1+result 1") == room.refused("/odds 1+result 1") == before
    assert "no recent roll" in room.refused("/for Bob=last", "Carol")
    room.say("2", "Bob")
    room.say("/private 3", "Bob")
    assert "rolls 2 from roll 2 = 2 dice" in room.say("/for Bob=last", "Carol")


def test_a_roll_that_is_not_yet_shown_cannot_be_used():
    room = v20()
    room.records.keep_unshown("ticket", 0, room.reply("3"))
    assert "not been shown yet" in room.refused("last")
    assert "no roll 1 that you can see" in room.refused("result 1", "Bob")


@pytest.mark.parametrize(
    ("first", "who", "typed", "is_allowed"),
    [
        ("3=Bob", "Ann", "result 1", True),
        ("3=Bob", "Bob", "result 1", False),
        ("3=Bob", "Bob", "result 1=Carol", False),
        ("3=Bob", "Bob", "result 1=job 5", False),
        ("3=Bob", "Bob", "result 1 vs Carol", False),
        ("3=Bob", "Bob", "2*(result 1)=Ann", True),
        ("3=Bob", "Bob", "/staff result 1", True),
        ("/private 3", "Wiz", "/for Ann=last", False),
        ("/private 3", "Wiz", "/for/private Ann=last", True),
        ("/blind 3", "Wiz", "result 1", False),
        ("/blind 3", "Wiz", "/for/private Ann=last", False),
        ("/blind 3", "Wiz", "/for/blind Ann=last", True),
    ],
)
def test_only_its_own_roller_can_pass_a_private_result_on(first, who, typed, is_allowed):
    room = v20("TO.JOB")
    room.say(first)
    if is_allowed:
        assert "3 from roll 1" in room.say(typed, who)
    else:
        assert "would show its result to others" in room.refused(typed, who)


def test_a_blind_result_never_goes_public_even_by_its_own_roller():
    room = v20()
    room.say("/blind 3", "Wiz")
    assert "was blind" in room.refused("last", "Wiz")


def test_an_ask_uses_each_players_own_last_but_cannot_draw_out_a_private_one():
    room = v20()
    room.say("2")
    room.say("/private 3", "Bob")
    room.say("/ask Ann, Bob=1+last", "Mary")
    assert "1 + 2 from roll 1 = 3 dice" in room.say("/answer")
    assert "would show its result" in room.refused("/answer", "Bob")


def test_a_leader_cannot_draw_out_a_helpers_private_result():
    room = v20()
    room.say("2")
    room.say("/private 3", "Bob")
    room.say("/team Bob=last")
    assert "would show its result" in room.refused("/answer", "Bob")
    assert "Bob: 3 successes, SUCCESS (3 from roll 2" in room.say("/answer last", "Bob")


def test_it_works_in_saved_rolls_odds_costs_and_calls():
    room = v20("BEFORE")
    room.say("/save/damage hurt=str+last-1")
    room.say("3")
    assert "Odds for Strength 5 + 3 from roll 1 - 1 = 7 dice" in room.say("/odds hurt")
    room.say("hurt")
    assert room.asked[-1].arguments == ("v20 damage", "Strength", "7", "6")
    forge, other = room.things["Old Wolf"], room.players["Wiz"]
    room.reply("2", caller=forge)
    assert "2 from roll 3" in room.reply("last", caller=forge).answer[4]
    assert "no roll 3" in room.reply("result 3", caller=other).answer[-1]
    assert "7 from roll 2" in room.say("last")
    room.say("/private 1")
    assert "not public" in room.reply("last", caller=other).answer[-1]


def test_an_npc_has_its_own_last_and_nobody_else_can_plant_one():
    room = v20()
    room.say("Rat/2")
    room.say("Rat/9 vs Ann", "Bob")
    room.say("/answer 1")
    assert "Rat (NPC) (rolled by Ann) rolls 1 + 2 from roll 1 = 3 dice" in room.say("Rat/1+last")


def test_each_side_has_its_own_difficulty_and_damage_is_met_by_a_soak():
    room = scene(ruleset="v20")
    room.force(7, 7, 7, 1)
    assert "Ann wins by 1" in room.say("1@6 vs Guard/1@8")
    room.say("/damage 1@7 vs Bob")
    line = plain(room.reply("/answer 1@5", "Bob").message.text)
    assert "(damage) at difficulty 7 vs Bob with 1 die with no botch (soak) at difficulty 5" in line
    assert "Bob 0 successes, FAILURE" in line
    # Half the time against three times in ten: 50 x 70 to win, and 50 x 30 to lose.
    odds = room.say("/odds 1@6 vs Guard/1@8")
    assert re.findall(r"\S+%", odds) == ["35.0%", "50.0%", "15.0%"]


@pytest.mark.parametrize(
    ("typed", "modifiers"),
    [
        *((typed, ["Wounds"]) for typed in ("dex", "dex+sta-sta", "dex+sta-3", "dex+sta*0")),
        *((typed, ["Wounds"]) for typed in ("9+dex-sta", "(dex+sta)*4/7", "(dex+sta-sta)*1")),
        *((typed, []) for typed in ("sta", "sta-1", "sta+dex", "sta+dex-1", "9-sta")),
        *(("sta+aim", ["Scope"]), ("sta+aim-2", []), ("sta+run-1", ["Limp"])),
    ],
)
def test_naming_a_stat_and_taking_it_away_is_no_way_round_a_modifier(typed, modifiers):
    room = v20()
    room.sheets["Ann"] = SheetText(
        "Dexterity:4|Stamina:3|Aim:2|Run:1",
        "<EXCEPT Stamina>|Wounds:-1|<ONLY Aim>|Scope:1|<ONLY Run>|Limp:-1",
    )
    line = room.say(typed)
    assert [name for name in ("Wounds", "Scope", "Limp") if name in line] == modifiers

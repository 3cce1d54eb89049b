"""Making one's last roll again."""

import pytest

from mushbridge.basics.recorded import plain
from tests.commands.scene import rows, scene, told


@pytest.mark.parametrize(
    "typed",
    [
        "wits+1@7 # a leap",
        "/v20/wp/private wits",
        "/staff 3d6=Carol",
        "/repeat=2 3",
        "/extended=1/target=9 3",
        "wits vs Rat/2",
        "Rat/2",
        "3=job 5",
    ],
)
def test_a_reroll_is_a_new_roll_on_the_same_terms_for_the_same_audience(typed):
    room = scene("TO.JOB")
    shown, first = room.reply(typed, "Bob"), room.last()
    again, second = room.reply("/reroll", "Bob"), room.last()
    assert (second.id, second.outcome.follows) == (2, 1)
    assert "reroll of 1) rolls " in plain(again.message.text)
    assert [t.attempt for t in second.throws] == [t.attempt for t in first.throws]
    assert (second.outcome.terms, second.reason) == (first.outcome.terms, first.reason)
    assert (again.message.people, again.message.room) == (shown.message.people, shown.message.room)
    assert again.more.to == shown.more.to
    assert [row[0] for row in rows(room.reply("/log", "Bob").message)[1:]] == ["1", "2"]
    assert "only once" in room.refused("/reroll", "Bob")


def test_before_can_charge_for_it_or_forbid_it():
    room = scene("BEFORE", hook=lambda call: "No rerolls" * ("reroll" in call.arguments[0]))
    room.say("/v20/spec/repeat=2 wits@7")
    assert room.refused("/reroll") == "No rerolls. Nothing was rolled."
    assert room.asked[-1].arguments == ("v20 spec repeat=2 reroll", "Wits", "2", "7")
    room.hook = lambda call: ""
    assert room.reply("/reroll").roll == 2


@pytest.mark.parametrize(
    ("before", "why"),
    [
        ([], "no roll in the last hour"),
        ([("/blind 3", "Ann")], "was blind"),
        ([("3 vs Ann", "Bob"), ("/answer 3", "Ann")], "another character in it"),
        ([("3 vs Bob", "Ann"), ("/answer 3", "Bob")], "another character in it"),
        ([("Rat/3 vs Ann", "Bob"), ("/answer 3", "Ann")], "NPC's challenge"),
        ([("3", "Ann"), ("/init Ann, Bob=3", "Carol")], "another character in it"),
        ([("/ask Bob=3", "Ann"), ("/answer", "Bob")], "no roll in the last hour"),
    ],
)
def test_what_cannot_be_rolled_again(before, why):
    room = scene()
    for typed, who in before:
        room.say(typed, who)
    assert why in room.refused("/reroll")


def test_an_old_roll_and_the_games_own_are_not_made_again():
    room = scene()
    room.say("3")
    assert "takes only a # reason" in room.refused("/reroll 4")
    room.now += 3601
    room.reply("3", caller=room.players["Wiz"])
    assert "no roll in the last hour" in room.refused("/reroll")
    room.reply("/room 3", caller=room.players["Wiz"])
    assert "the game's code" in room.refused("/reroll")


def test_whoever_called_for_the_first_roll_sees_the_second_and_it_is_in_their_summary():
    room = scene()
    room.say("/for/private Ann=3", "Carol")
    assert "another character in it" in room.refused("/reroll", "Carol")
    assert told(room, room.reply("/reroll").message) == {"Ann", "Carol"}
    room.say("/ask/private Ann, Bob=3", "Carol")
    room.say("/answer")
    assert told(room, room.reply("/reroll").message) == {"Ann", "Carol"}
    assert rows(room.reply("/decline", "Bob").closing)[1].endswith("roll 4, reroll of 3)")

"""Asking players for a roll, and what asks share with challenges."""

import re

import pytest

from mushbridge.basics.recorded import Player, plain
from tests.commands.scene import rows, scene, told


def test_each_rolls_from_their_own_sheet_and_then_the_asker_gets_one_summary():
    room = scene(ruleset="storyteller")
    sent = room.reply("/ask here=wits@7 # a rustle", "Carol")
    assert rows(sent.message)[0] == "Carol asks Ann and Bob to roll wits@7 - a rustle"
    assert (told(room, sent.message), sent.message.room) == ({"Ann", "Bob", "Carol"}, "")
    room.force(9, 8, 2, 3, 4, 5)
    first = room.reply("/answer")
    assert plain(first.message.text) == (
        "Ann (asked by Carol) rolls Wits 2 = 2 dice at difficulty 7: 2 successes, SUCCESS "
        "(9 8, roll 1) - a rustle"
    )
    assert (first.message.room, first.closing) == ("#0", None)
    assert room.say("/ask", "Carol").endswith("Bob: has not answered yet")
    last = room.reply("/answer +1 # keen ears", "Bob")
    assert "rolls Wits 4 + 1 - Wounds 1 = 4 dice at difficulty 7" in plain(last.message.text)
    assert told(room, last.closing) == {"Carol"}
    assert rows(last.closing) == [
        "Answers to wits@7 - a rustle",
        "Ann: 2 successes, SUCCESS (2 dice, roll 1)",
        "Bob: 0 successes, FAILURE (4 dice, roll 2)",
    ]
    assert "No roll is asked of you" in room.refused("/answer")


@pytest.mark.parametrize(
    ("who", "ending", "said"),
    [
        ("Bob", "/decline", "Bob: declined"),
        ("Carol", "/decline", "Bob: did not answer"),
        ("Carol", "/decline Bob", "Bob: did not answer"),
        ("Carol", "/ask Bob=5", "Bob: did not answer"),
        ("Carol", "5 vs Bob", "Bob: did not answer"),
    ],
)
def test_the_summary_comes_however_the_last_answer_is_settled(who, ending, said):
    room = scene()
    room.say("/ask Ann, Bob=wits", "Carol")
    room.say("/answer")
    # A later roll of Ann's for the same GM must not take the place of this one.
    room.say("/ask Ann=3", "Carol")
    assert room.reply("/answer").closing is None
    _, ann, bob = rows(room.reply(ending, who).closing)
    assert (ann.endswith("(2 dice, roll 1)"), bob) == (True, said)


def test_an_ask_expires_as_a_challenge_does():
    room = scene()
    room.say("/ask Ann, Bob=3", "Carol")
    room.now += 599
    assert room.reply("/answer").roll
    room.now += 1
    assert "expired" in room.refused("/answer", "Bob")
    assert room.say("/ask", "Carol").endswith("Bob: did not answer in time")


@pytest.mark.parametrize(
    "asked", ["/v20/adv wits", "/repeat=2 wits", "/extended=2 wits", "wits vs Guard/3", "1d10+wits"]
)
def test_any_roll_of_one_player_can_be_asked_for(asked):
    room = scene()
    switches, _, roll = asked.partition(" ") if asked[0] == "/" else ("", "", asked)
    room.say(f"/ask{switches} Ann=" + roll, "Bob")
    room.say("/answer")
    answered = room.last()
    room.say(asked)
    own = room.last()
    assert (answered.ruleset, answered.outcome.kind) == (own.ruleset, own.outcome.kind)
    assert answered.throws[0].attempt == own.throws[0].attempt
    assert "roll 1)" in room.say("/ask", "Bob")


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("/ask Ann=6", "cannot ask yourself"),
        ("/ask Bob, me=6", "cannot ask yourself"),
        ("/ask Bob", "then = and the roll"),
        ("/ask Nobody=6", "no player called"),
        ("/ask Bob=6@11", "must be 1 to 10"),
        ("/ask Bob=wits+", "Expected"),
        ("/ask/wp Bob=6", "has no /wp"),
        ("/ask Bob=6 vs Carol", "cannot be a challenge"),
        ("/ask Bob=6 vs Carol/wits", "only your own sheet"),
        ("/ask Bob=6 # psst=Carol", "The reason ends in"),
        ("/ask/blind Bob=6", "Only staff and GMs"),
        ("/ask", "asked nobody"),
    ],
)
def test_what_cannot_be_asked(typed, why):
    room = scene()
    assert why in room.refused(typed)
    assert "No roll is asked of you" in room.refused("/answer", "Bob")


@pytest.mark.parametrize(
    "answer", [" 9", " +1@3", " +1=Bob", "/private", "/repeat=2", "/v20", " +1 vs Rat/1", " *2"]
)
def test_an_answer_can_only_add_to_the_roll(answer):
    room = scene()
    room.say("/ask Ann=wits@7", "Bob")
    room.refused(f"/answer{answer}")
    assert "Wits 2 - 1 = 1 die at difficulty 7" in room.say("/answer -1")


def test_a_saved_roll_of_the_answerer_is_not_what_was_asked_for():
    room = scene()
    room.say("/save notice=20")
    room.say("/ask Ann=notice", "Bob")
    assert "no stat called 'notice'" in room.refused("/answer")


def test_several_who_ask_one_player_are_told_apart():
    room = scene()
    room.say("/ask Ann=3", "Bob")
    room.say("/ask Ann=4", "Mary Jane")
    room.say("5 vs Ann", "Carol")
    assert "with Bob and Mary Jane. Say which" in room.refused("/answer")
    assert "Say which" in room.refused("/answer +1")
    assert "(asked by Mary Jane) rolls 4 + 1" in room.say("/answer +1 to mary jane")
    assert "(asked by Bob) rolls 3 dice" in room.say("/answer")
    assert "give your pool" in room.refused("/answer")
    assert "Carol rolls 5 dice vs Ann with 2 dice" in room.say("/answer 2")


@pytest.mark.parametrize("inviting", ["/ask Ann=3", "3 vs Ann", "Rat/3 vs Ann"])
@pytest.mark.parametrize("then", [None, ("/decline", "Ann"), ("/decline", "Bob")])
def test_nobody_can_be_pestered(inviting, then):
    room = scene()
    for _ in range(3):
        assert "Ann" in told(room, room.reply(inviting, "Bob").message)
        assert not then or room.say(*then)
    assert "did not roll the last 3 times" in room.refused(inviting, "Bob")
    here = room.reply("/ask here=3", "Bob")
    assert (told(room, here.message), told(room, here.aside)) == ({"Bob", "Carol"}, {"Bob"})
    assert "Ann" in told(room, room.reply(inviting, "Carol").message)
    room.now += 600
    assert "Ann" in told(room, room.reply(inviting, "Bob").message)
    assert "did not roll" in room.refused(inviting, "Bob")


def test_one_who_answers_can_be_asked_without_end():
    room = scene()
    for _ in range(30):
        room.say("/ask Ann=3", "Bob")
        assert room.reply("/answer").roll
    assert len(room.records.invitations.between(room.players["Bob"], room.players["Ann"])) == 20


def test_an_ask_cannot_be_swapped_under_its_answer():
    room = scene()
    room.say("/ask Ann=wits", "Bob")
    room.say("/ask Ann=secret", "Bob")
    assert "has just changed" in room.refused("/answer")
    room.now += 3
    assert "Secret 7" in room.say("/answer")


def test_only_the_answerer_pays_and_only_on_answering():
    room = scene("BEFORE")
    room.say("/ask/v20/private Ann, Bob=wits", "Mary")
    room.say("/decline", "Bob")
    room.say("/answer/wp")
    paid = [(call.player, call.arguments) for call in room.asked]
    assert paid == [("#10:1", ("v20 wp private ask", "Wits", "2", "6"))]


def test_release_1s_softcode_is_told_what_it_lacks():
    room = scene()
    room.place, room.sees_rooms = None, False
    for typed in ("/ask Ann=3", "/for here=3"):
        assert "run mushbridge install again" in room.refused(typed, "Wiz")


def test_a_gm_can_have_a_modifier_left_off():
    room = scene()
    room.say("/ask/nowounds Bob=wits", "Carol")
    assert "Wits 4 = 4 dice without Wounds" in room.say("/answer", "Bob")
    assert "4 dice without Wounds" in room.say("/init/nowounds Bob, Rat/2=wits", "Carol")


def test_nobody_can_catch_an_answer_by_naming_themselves_after_it():
    room = scene()
    room.players["Eve"] = Player("#40:1", "to Carol")
    room.say("/ask Ann=secret", "Eve")
    assert "no such challenge" not in room.refused("/answer to Carol")
    room.say("/ask Ann=wits", "Carol")
    assert "(asked by Carol) rolls Wits 2" in room.say("/answer to Carol")


def test_a_gm_is_warned_of_a_slip_and_may_correct_it_as_often_as_they_need():
    room = scene()
    for _ in range(5):
        reply = room.reply("/ask here, Mary=witts", "Carol")
        assert "Your sheet has no Witts. Did you mean Wits?" in plain(reply.aside.text)
    assert told(room, reply.message) == {"Ann", "Bob", "Carol"}
    assert "Mary did not roll" in plain(reply.aside.text)
    room.say("/ask here=wits", "Carol")
    room.now += 3
    assert "Wits 2 + 1" in room.say("/answer+1")
    assert room.say("/decline # asleep", "Bob") == "Bob declines to roll for Carol - asleep"


@pytest.mark.parametrize("late", [False, True])
def test_a_gm_follows_and_ends_several_asks_together(late):
    room = scene()
    room.say("/ask Mary, Jane=4", "Carol")
    room.say("/ask Ann, Bob=3", "Carol")
    room.say("/answer")
    room.say("/answer", "Mary")
    room.now += 600 * late
    asks = ["3"] if late else ["4", "3"]
    assert re.findall("Answers to (.)", room.say("/ask", "Carol")) == asks
    reply = room.reply("/decline", "Carol")
    assert re.findall("Answers to (.)", plain(reply.closing.text)) == asks
    assert told(room, reply.message) == ({"Carol"} if late else {"Bob", "Jane", "Carol"})

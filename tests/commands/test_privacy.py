"""A roll reaches its audience and nobody else, by any route."""

import pytest

from mushbridge.basics.recorded import Place
from mushbridge.protocol.messages import STAFF
from tests.commands.scene import scene, told
from tests.support import Room, flat

CAST = ("Ann", "Bob", "Carol", "Wiz")


def names(room, people):
    return {name for name in CAST if room.players[name].id in people} | {STAFF} & set(people)


@pytest.mark.parametrize(
    ("typed", "sent_to", "may_look"),
    [
        ("6", None, set(CAST)),
        ("6=Bob", {"Ann", "Bob"}, {"Ann", "Bob", "Wiz"}),
        ("/private 6", {"Ann"}, {"Ann", "Wiz"}),
        ("/staff 6", {"Ann", STAFF}, {"Ann", "Wiz"}),
        ("/staff 6=Carol", {"Ann", "Carol", STAFF}, {"Ann", "Carol", "Wiz"}),
        ("/blind 6", {STAFF}, {"Wiz"}),
        ("/private/repeat=2 6", {"Ann"}, {"Ann", "Wiz"}),
        ("/private 6 vs Guard/4", {"Ann"}, {"Ann", "Wiz"}),
    ],
)
def test_who_is_sent_a_roll_and_who_can_look_it_up(typed, sent_to, may_look):
    room = Room()
    reply = room.reply(f"{typed} # hush")
    assert (reply.message.room, bool(reply.hook)) == (("", False) if sent_to else ("#0", True))
    assert not sent_to or names(room, reply.message.people) == sent_to
    assert "hush" not in str(reply.aside)
    for lookup in ("/verify 1", "/log Ann"):
        assert {who for who in CAST if "hush" in room.say(lookup, who)} == may_look
    assert ("Your last" in room.say("/luck")) == ("Ann" in may_look)
    for who in set(CAST) - may_look:
        assert room.say("/verify 1", who) == room.say("/verify 2", who).replace("2", "1")


def test_nobody_can_look_up_a_roll_until_it_is_shown():
    room = Room()
    room.records.keep_unshown("ticket", 0, room.reply("6 # hush"))
    lookups = [(lookup, who) for lookup in ("/verify 1", "/log Ann") for who in CAST]
    assert not any("hush" in room.say(*each) for each in lookups)
    assert "no rolls yet" in room.say("/luck")
    room.records.mark_shown(["ticket"])
    assert all("hush" in room.say(*each) for each in lookups)


@pytest.mark.parametrize(
    ("saved", "typed", "sent_to"),
    [
        ("6=Bob", "/private spot", {"Ann"}),
        ("6=Bob", "/staff spot", {"Ann", STAFF}),
        ("6=Bob", "/blind spot", {STAFF}),
        ("6=Bob", "spot=Carol", {"Ann", "Carol"}),
        ("/staff 6", "spot=Carol", {"Ann", "Carol"}),
        ("/staff 6=Bob", "/private spot", {"Ann"}),
        ("/staff 6=Bob", "spot+1", {"Ann", "Bob", STAFF}),
    ],
)
def test_a_typed_audience_replaces_a_saved_one(saved, typed, sent_to):
    room = Room()
    room.say(f"/save spot={saved}")
    message = room.reply(typed).message
    assert (message.room, names(room, message.people)) == ("", sent_to)


@pytest.mark.parametrize("challenge", ["6 vs Bob", "6 vs Bob=Wiz"])
@pytest.mark.parametrize(
    "reason", ["psst=Carol", "psst /private", "a=Carol, Nobody", "a=me", "a/priv"]
)
def test_an_answer_whose_reason_names_an_audience_is_refused(challenge, reason):
    room = Room()
    room.say(challenge)
    assert "The reason ends in" in room.refused(f"/answer 4 # {reason}", "Bob")
    assert "Ann rolls" in room.say("/answer 4 # speed=distance", "Bob")


@pytest.mark.parametrize(
    ("place", "who", "standing_in", "said"),
    [
        (Place(False, 3), "Bob", "#7", "Made here, with 3 players there besides Ann"),
        (Place(False, 10), "Bob", "#0", "in a room other than where you are, with 10 or more"),
        (Place(True, 0), "Bob", "#0", "inside an object other than where you are, with nobody"),
        (Place(True, 1), "Wiz", "#0", "inside an object (#7) other than where you are, with 1 p"),
        (Place(True, 0), "Ann", "#0", "inside an object (#7)"),
        (None, "Bob", "#7", "Made here. Who was there was not recorded."),
    ],
)
def test_verify_says_where_a_roll_was_made_to_those_who_may_know(place, who, standing_in, said):
    room = Room()
    room.place, room.rooms["Ann"] = place, "#7"
    room.say("6")
    room.rooms[who] = standing_in
    answer = flat(room.say("/verify/proof 1", who))
    assert said in answer
    assert ("#7" in answer) == (who != "Bob")


def test_verify_says_that_no_room_saw_a_private_roll():
    room = Room()
    room.say("/staff 6=Bob")
    assert "No room saw it. It was sent only to 2 players and staff." in room.say("/proof 1")
    assert (room.last().room, room.last().place) == ("", None)


def test_a_contest_is_not_credited_with_onlookers_who_were_there_only_for_the_challenge():
    room = Room()
    for answered_in, said in (("#0", "with 1 player there besides Bob"), ("#9", "is not known")):
        room.place = Place(False, 8)
        room.say("6 vs Bob")
        room.place, room.rooms["Bob"] = Place(False, 1), answered_in
        room.say("/answer 4", "Bob")
        assert said in flat(room.say(f"/verify/proof {room.last().id}", "Carol"))


@pytest.mark.parametrize(
    ("typed", "answer", "sent_to"),
    [
        ("/ask/blind Ann=6", "/answer", {"Carol"}),
        ("/ask/private Ann, Bob=6", "/answer", {"Ann", "Carol"}),
        ("/ask/staff Ann=6", "/answer", {"Ann", "Carol", STAFF}),
        ("/ask Ann=6=Bob", "/answer", {"Ann", "Bob", "Carol"}),
        ("/for/blind Ann=6", None, {"Carol", STAFF}),
        ("/for/blind Ann, Bob=6", None, {"Carol", STAFF}),
        ("/for/private Ann=wits vs Bob/wits", None, {"Ann", "Bob", "Carol"}),
        ("/init/private Ann, Old Wolf=wits", None, {"Ann", "Carol"}),
        ("/init/blind Ann, Bob=wits", None, {"Carol", STAFF}),
        ("/private Wolf/4", None, {"Carol"}),
        ("/blind Wolf/4 vs Ann", "/answer 3", {"Carol", STAFF}),
    ],
)
def test_a_roll_that_a_gm_calls_for_reaches_its_audience_only(typed, answer, sent_to):
    room = scene("AFTER")
    reply = room.reply(f"{typed} # hush", "Carol")
    reply = room.reply(answer) if answer else reply
    assert (reply.message.room, reply.hook, told(room, reply.message)) == ("", (), sent_to)
    assert "success" not in str(reply.aside)
    looks = ("/verify 1", "/log Ann", "/log Carol", "/log", "/ask", "/init")
    saw = {who for who in CAST if any("success" in room.say(look, who) for look in looks)}
    assert saw == sent_to - {STAFF} | {"Wiz"}
    if "blind" in typed:
        assert "no rolls yet" in room.say("/luck")


def test_a_player_cannot_see_anothers_blind_roll_by_way_of_an_npc():
    room = scene()
    room.say("/blind Wolf/4 vs Ann", "Bob")
    assert told(room, room.reply("/answer 3").message) == {STAFF}


def test_the_answers_so_far_hold_no_roll_that_is_still_to_be_shown():
    room = scene()
    room.say("/ask Ann=6", "Bob")
    room.records.keep_unshown("ticket", 0, room.reply("/answer"))
    assert room.say("/ask", "Bob").endswith("Ann: is rolling")

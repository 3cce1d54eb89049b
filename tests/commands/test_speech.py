"""A player's own words go only where the game would let them. The roll stands without them."""

import pytest

from mushbridge.basics.recorded import plain
from tests.commands.scene import scene, told


def everything(reply):
    return " ".join(plain(m.text) for m in (reply.message, reply.aside, reply.closing) if m)


def note_to(room, reply, who):
    notes = [m for m in (reply.aside, reply.closing) if m and told(room, m) == {who}]
    return " ".join(plain(each.text) for each in notes)


@pytest.mark.parametrize(
    ("before", "typed"),
    [
        ([], "6 # Psst"),
        ([], "6=Bob # Psst"),
        ([], "/staff 6 # Psst"),
        ([], "/blind 6 # Psst"),
        ([], "6=job 5 # Psst"),
        ([], "Psst/6"),
        ([], "6 vs Psst/4"),
        ([], "/init me, Psst/4=6"),
        ([], "6 vs Bob # Psst"),
        ([], "Psst/6 vs Bob"),
        ([("/save hiss=6 # Psst", "Ann")], "hiss"),
        ([("6", "Ann")], "/reroll # Psst"),
        ([("6 vs Ann", "Bob")], "/answer 6 # Psst"),
        ([("/private 6 vs Ann", "Bob")], "/answer 6 # Psst"),
        ([("6 vs Ann", "Bob")], "/decline # Psst"),
        ([("/ask/blind Ann, Bob=6", "Carol"), ("/decline", "Bob")], "/answer # Psst"),
    ],
)
def test_a_gagged_player_says_nothing_through_the_dice(before, typed):
    def reply(**more):
        room = scene("TO.JOB")
        for text, who in before:
            room.reply(text, who)
        return room, room.reply(typed, **more)

    _, free = reply()
    room, gagged = reply(gagged=True)
    assert "Psst" in everything(free)
    assert "Psst" not in f"{gagged} {room.last()}"
    assert (gagged.roll, gagged.message.people) == (free.roll, free.message.people)
    assert "since the game does not let you speak" in note_to(room, gagged, "Ann")


def test_what_a_gagged_player_left_out_of_a_challenge_is_not_in_its_roll():
    room = scene()
    room.reply("Psst/6 vs Bob # Psst", gagged=True)
    assert "Psst" not in everything(room.reply("/answer 6", "Bob"))


def test_a_gagged_player_keeps_anothers_words_and_their_own_private_ones():
    room = scene()
    room.reply("Wolf/6 vs Ann # a duel", "Bob")
    assert "Wolf (NPC)" in (line := everything(room.reply("/answer 6", gagged=True)))
    assert line.endswith(" - a duel")
    assert everything(room.reply("/private 6 # mine", gagged=True)).endswith(" - mine")
    assert "left out" not in everything(room.reply("6 vs 4 dice", gagged=True))
    assert "cannot ask" in everything(room.reply("/ask Bob=any words", gagged=True))
    assert "staff's" in everything(room.reply("6 # staff's", "Wiz", gagged=True))


def test_a_speech_lock_keeps_words_from_the_room_and_not_from_a_page():
    room = scene()
    public, private = (room.reply(f"6{to} # Psst", silenced=True) for to in ("", "=Bob"))
    assert "you may not speak in this room" in note_to(room, public, "Ann")
    assert ("Psst" in everything(public), "Psst" in everything(private)) == (False, True)


def test_no_words_go_to_a_room_that_the_player_has_left():
    room = scene()
    room.reply("6 # first")
    room.rooms["Ann"] = "#9"
    reply = room.reply("/reroll # Psst")
    assert plain(reply.message.text).endswith(" - first")
    assert "you are not in the room" in note_to(room, reply, "Ann")


@pytest.mark.parametrize("typed", ["6=Bob, Carol", "6 vs Bob", "/ask Carol=6=Bob"])
def test_no_words_go_to_one_who_takes_no_pages(typed):
    room = scene()
    room.deaf = {"Bob": "hears"}
    reply = room.reply(f"{typed} # Psst")
    assert "Psst" not in everything(reply)
    assert "Bob is not taking pages from you" in note_to(room, reply, "Ann")


def test_an_ask_leaves_out_only_those_whom_its_words_may_not_reach():
    room = scene()
    room.deaf = {"Bob": "hears", "Ann": "deaf"}
    reply = room.reply("/ask here=wits # a noise", "Carol")
    assert "asks Bob to roll wits - a noise" in everything(reply)
    assert "Ann is not taking pages from you, and cannot be asked" in note_to(room, reply, "Carol")
    assert "Bob is not taking pages" in room.refused("/ask Bob=wits", "Carol")

"""A roll with helpers."""

import itertools
import re
from collections import Counter

import pytest

from mushbridge.basics.recorded import Attempt, plain
from mushbridge.commands import invitations
from mushbridge.design.keys import edited, read_edit
from mushbridge.dice.distribution import Budget
from mushbridge.kinds import team
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from mushbridge.rulebook.definition import Definition, Team
from tests.commands.scene import rows, scene, told
from tests.dice import oracles
from tests.support import ruleset


def helped(room, typed, *answers):
    """The last reply, once Bob and then Carol have answered Ann."""
    reply = room.reply(typed)
    for who, answer in zip(("Bob", "Carol"), answers, strict=False):
        reply = room.reply(answer, who)
    return reply


def test_nothing_is_drawn_until_all_have_answered_and_then_successes_are_added():
    room = scene("BEFORE", "FORMAT", ruleset="v20")
    room.force(7, 8, 2, 9, 1, 7)
    asked = room.reply("/team/wp Bob, Carol=wits@7 # the gate")
    assert rows(asked.message)[0] == "Ann asks Bob and Carol to help with wits@7 - the gate"
    assert "Bob will help Ann with 3 dice. Waiting for Carol" in room.say("/answer", "Bob")
    assert (room.records.head()[0], [c for c in room.asked if c.hook == "BEFORE"]) == (0, [])
    reply = room.reply("/answer 1", "Carol")
    assert rows(reply.message) == [
        "Ann rolls with 2 helpers at difficulty 7: 4 successes, BONUS (roll 1) - the gate",
        "Ann: 1 success, SUCCESS (Wits 2 = 2 dice with willpower; 1 7)",
        "Bob: 2 successes, SUCCESS (Wits 4 - Wounds 1 = 3 dice; 7 8 2)",
        "Carol: 1 success, SUCCESS (1 die; 9)",
    ]
    paid = [call.arguments[0] for call in room.asked if call.hook == "BEFORE"]
    assert paid == ["v20 wp team", "v20 team", "v20 team"]
    assert reply.hook[1:4] == ("#10", "Ann", "1 2 1")
    assert reply.more.facts[5:7] == ("Together, 4 successes, BONUS", "BONUS|total 4")
    assert "4 from roll 1" in room.say("/odds last", "Bob")
    assert "3@7: 4 in all - the gate" in room.say("/log", "Bob")
    assert "no team waiting" in room.refused("/team go")
    assert "another character" in room.refused("/reroll")


@pytest.mark.parametrize(
    ("name", "faces", "first", "leader"),
    [
        ("v20", [1, 7, 7], ": 0 successes, BOTCH", "2 successes, SUCCESS (2 dice"),
        ("storyteller", [1, 7, 7], ": 1 success, SUCCESS", "2 successes"),
        ("cofd", [10, 8, 8, 8, 2, 2], ": 2 successes, SUCCESS", "(2 + Teamwork 2 = 4 dice"),
        ("shadowrun", [5, 1, 1, 6], ": 1 success, SUCCESS", "GLITCH (2 + Teamwork 1 = 3 dice"),
    ],
)
def test_the_ruleset_says_what_help_adds_and_what_a_botch_does(name, faces, first, leader):
    room = scene(ruleset=name)
    room.force(*faces)
    shown = rows(helped(room, "/team Bob=2", "/answer 1").message)
    assert first in shown[0]
    assert leader in shown[1]


def test_a_file_that_only_names_its_system_has_its_teams_and_a_key_changes_only_itself():
    old = Definition.read({"system": "cofd"})
    assert "team" not in old.as_data()
    changed = edited(old, [read_edit("", "team.botch", "0", old)])
    assert (old.teamwork, changed.teamwork) == (Team("dice", -4), Team("dice", 0))


def test_a_dramatic_failure_costs_the_leader_four_dice():
    room = scene(ruleset="cofd")
    room.force(1, 8)
    assert "5 - Teamwork 4 = 1 die" in rows(helped(room, "/team Bob=5", "/answer 0").message)[1]


@pytest.mark.parametrize("name", ["newdice", "v20", "cofd", "shadowrun"])
def test_plain_and_extended_team_rolls_verify(name):
    room = scene(ruleset=name)
    helped(room, "/team/private Bob, Carol=40", "/answer", "/answer/adv -9")
    reply = helped(room, "/team/extended=3/target=99 Bob=wits+9", "/answer 9")
    assert rows(reply.message)[0].startswith("Ann rolls with 1 helper")
    assert rows(reply.message)[1].startswith("1. Ann: ")
    room.records.rotate(room.now)
    verdict = verify(export(room.records, staff=True))
    assert (verdict.faults, verdict.recomputed) == ([], 2)


def test_an_extended_team_stops_at_its_target_or_on_a_botch():
    room = scene(ruleset="v20")
    room.force(7, 7, 7, 7, 7, 7, 1, 7)
    for ending in (
        "4 successes in 2 rolls: target reached",
        "2 successes in 2 rolls: stopped by a",
    ):
        reply = helped(room, "/team/extended=5/target=3 Bob=1", "/answer")
        assert ending in rows(reply.message)[0]


def test_a_helper_who_never_answers_holds_nobody_up():
    room = scene()
    helped(room, "/team/private Bob, Carol=3", "/answer")
    assert rows(room.reply("/team").message)[1:3] == [
        "Bob: will help",
        "Carol: has not answered yet",
    ]
    room.now += 600
    ((ask, summary),) = invitations.expired(room.records, room.game, room.now)
    assert "Carol: did not answer in time\n  To roll now, with any who will help" in summary
    room.records.invitations.mark_told(ask)
    assert not invitations.expired(room.records, room.game, room.now)
    assert "expired" in room.refused("/answer", "Carol")
    reply = room.reply("/team go")
    assert ("with 1 helper" in plain(reply.message.text), told(room, reply.message)) == (
        True,
        {"Ann", "Bob"},
    )
    helped(room, "/team Bob, Carol=3", "/answer")
    room.now += 1201
    assert "no team waiting" in room.refused("/team go")


def test_declining():
    room = scene()
    reply = helped(room, "/team/private Bob, Carol=3", "/answer", "/decline")
    assert told(room, reply.message) == {"Ann", "Bob"}
    assert "no roll 1 that you can see" in room.say("/verify 1", "Carol")
    assert (reply.roll, plain(reply.closing.text)) == (1, "Carol declines to help Ann.")
    reply = helped(room, "/team Bob, Carol=3", "/answer")
    room.say("/decline", "Bob")
    assert "/team go" in plain(room.reply("/decline", "Carol").closing.text)
    assert room.say("/team/go").startswith("Ann rolls 3 dice at")
    helped(room, "/team Bob, Carol=3", "/answer")
    assert "no longer asks Bob and Carol to help" in room.say("/decline")
    room.refused("/team go")
    room.refused("/answer", "Carol")


def test_a_helper_can_withdraw_for_as_long_as_they_could_be_rolled():
    room = scene()
    helped(room, "/team Bob, Carol=3", "/answer")
    room.say("3 vs Bob")
    assert "declines Ann's challenge" in room.say("/decline", "Bob")
    room.now += 900
    assert "declines to help" in room.say("/decline", "Bob")
    assert room.say("/team go").startswith("Ann rolls 3 dice at")


def test_a_leader_can_let_a_helper_go():
    room = scene()
    helped(room, "/team Bob, Carol=3", "/answer")
    assert told(room, room.reply("/team Carol, Mary=3").closing) == {"Bob"}
    room.say("/answer", "Mary")
    assert "with 1 helper" in room.say("/decline Carol")


def test_whoever_cannot_pay_is_left_out_or_as_leader_calls_it_off():
    room = scene(
        "BEFORE", hook=lambda call: "No Willpower" * ("wp" in call.arguments[0]), ruleset="v20"
    )
    reply = helped(room, "/team Bob, Carol=3", "/answer/wp", "/answer")
    assert "with 1 helper" in plain(reply.message.text)
    assert (told(room, reply.aside), told(room, reply.closing)) == ({"Ann", "Bob"}, {"Bob"})
    assert plain(reply.aside.text) == "The game would not allow Bob to help."
    assert plain(reply.closing.text) == "No Willpower."
    helped(room, "/team/extended=2/private Bob=3", "/answer")
    assert room.asked[-1].arguments[0] == "v20 extended=2 private team"
    room.asked.clear()
    reply = helped(room, "/team/wp Bob=3", "/answer")
    assert (reply.roll, told(room, reply.message), told(room, reply.aside)) == (0, {"Ann"}, {"Bob"})
    assert "No Willpower" not in plain(reply.aside.text)
    assert [call.player for call in room.asked if call.hook == "BEFORE"] == [room.players["Ann"].id]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("/team Bob=3 vs Rat/2", "not opposed or repeated"),
        ("/team Bob=2d6", "must be a pool"),
        ("/team/d20 Bob=2", "must be a pool"),
        ("/team/v5 Bob=2", "does not say how helpers count"),
        ("/team Bob=Rat/2", "not by an NPC"),
        ("/team/blind Bob=2", "cannot be blind"),
        ("/team/extended=20 Bob, Carol=2", "60 throws in all"),
        ("/team me=2", "cannot ask yourself"),
        ("/team/for Bob=2", "cannot be used together"),
        ("/odds/team here=2", "Name each helper"),
        ("/odds/team Bob/dex=2", "only your own sheet"),
    ],
)
def test_what_a_team_cannot_roll(typed, why):
    assert why in scene().refused(typed)


@pytest.mark.parametrize(
    "answer", [" 4@2", " +1@2", " 2d6", "/private", " 4=Mary", "/cofd", " # hi"]
)
def test_a_helper_cannot_change_the_terms(answer):
    room = scene()
    room.say("/team Bob=3")
    room.refused(f"/answer{answer}", "Bob")


def test_saved_rolls_destinations_and_calls():
    room = scene("TO.JOB")
    room.say("/save lift=/v20/wp wits@8=job 5")
    assert "give a saved roll alone" in room.refused("/team Bob=lift+1")
    reply = helped(room, "/team Bob=lift", "/answer")
    assert reply.more.to == ("JOB", "5")
    assert [throw.attempt for throw in room.last().throws] == [
        Attempt(2, 8, ("wp",)),
        Attempt(3, 8),
    ]
    assert "Code cannot answer" in room.reply("/team Bob=3", caller=room.players["Wiz"]).answer[-1]


def test_the_odds_of_successes_that_are_added():
    def v20(faces):
        hits, ones = sum(face >= 7 for face in faces), faces.count(1)
        return None if ones and not hits else max(hits - ones, 0)

    ways = Counter()
    for faces in itertools.product(range(1, 11), repeat=4):
        each = [v20(faces[:2]), v20(faces[2:3]), v20(faces[3:])]
        ways["BOTCH" if None in each else ["FAILURE", *["SUCCESS"] * 3, "BONUS"][sum(each)]] += 1
    shown = rows(scene(ruleset="v20").reply("/odds/team Bob/1, Carol/1=2@7").message)
    helped = {row.split()[0]: float(row.split()[2].rstrip("%")) for row in shown[4:8]}
    assert helped == pytest.approx({word: n / 100 for word, n in ways.items()}, abs=0.051)
    assert "Bob: 2 dice, if the same as yours" in scene().say("/odds/team Bob=wits")


def test_the_odds_of_dice_that_are_added():
    helpers = (
        oracles.shadowrun(2, 2).marginals[0] + oracles.shadowrun(3, 2).marginals[0]
    ).simplify()
    hits = helpers.map(lambda more: oracles.shadowrun(4 + more, 2).marginals[0])
    sides = Attempt(4, 2), [Attempt(2, 2), Attempt(3, 2)]
    chances, mean = team.odds(ruleset("shadowrun"), *sides, Budget())
    assert (chances["SUCCESS"], mean) == (hits.probability(">=", 2), hits.mean())
    assert "Helped" in scene(ruleset="cofd").say("/odds/team Bob/8, Carol/8, Mary/8=10")


def test_the_odds_of_a_reroll():
    room = scene(ruleset="v5")
    room.force(7, 2, 8, 8)
    room.say("2 vs Rat/2")
    # One die is rolled again, and a success on it ties.
    assert re.findall(r"\S+%", room.say("/odds/reroll"))[:3] == [*("0.0%", "50.0%", "50.0%")]

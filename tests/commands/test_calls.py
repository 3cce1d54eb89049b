"""What the daemon makes of a call, and of an offline roll. tests/live/ has the game's side."""

import json
import re

import pytest
from msgspec.structs import replace

from mushbridge.basics.recorded import Attempt, Player, Result
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.check import Evidence
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from mushbridge.protocol.messages import NOBODY, OfflineRoll
from tests.support import Room, flat, rules_of, ruleset

FORGE = Player("#30:1", "Forge")


def call(room, text, *faces):
    room.force(*faces)
    return room.reply(text, caller=FORGE, nonce=f"call.{room.records.head()[0]}")


@pytest.mark.parametrize(
    ("text", "faces", "scores", "categories", "size", "target", "tags"),
    [
        ("dexterity+3@6", [1000], "-2", "BOTCH", "6", "6", ""),
        ("/repeat=2 6", [1, 918], "7 1", "BONUS|SUCCESS", "6", "6", ""),
        (
            "/extended=5/target=8 6",
            [1, 918],
            "7 1",
            "BONUS|SUCCESS",
            "6",
            "6",
            "stopped by target|total 8",
        ),
        ("6 vs Guard/6", [918, 13], "1 6", "SUCCESS|BONUS", "6", "6", "beaten|margin 5"),
        ("6 vs Guard/6", [2, 13], "6 6", "BONUS|BONUS", "6", "6", "tied|margin 0"),
        ("/d20 0 vs Guard/9", [2, 1], "2 10", "", "0", "", "natural 1|won"),
        ("2d6+3 vs 9", [1, 2], "6", "FAILURE", "3", "9", ""),
    ],
)
def test_a_callbacks_fields(text, faces, scores, categories, size, target, tags):
    reply = call(Room(), text, *faces)
    status, *fields, line, pool, difficulty, tagged = reply.answer
    assert (status, *fields) == ("ok", scores, categories, "1")
    assert (pool, difficulty, tagged) == (size, target, tags)
    assert line.startswith("Ann (rolled by Forge) rolls")
    assert (reply.message, reply.aside, reply.hook) == (NOBODY, None, ())


def test_only_staff_can_find_a_call_that_was_not_shown():
    room = Room()
    call(room, "6 # a secret door", 500)
    assert "no recent rolls" in room.say("/log")
    assert "no rolls yet" in room.say("/luck")
    assert re.search(r"\(not shown\) 6@6: .* \(by Forge\)", room.say("/log Ann", "Wiz"))
    assert "for the code on Forge (#30)" in flat(room.say("/verify/proof 1", "Wiz"))
    assert "secret door" not in "".join(export(room.records, staff=False))


def test_a_call_reaches_its_audience_and_never_the_caller():
    room = Room()
    ann, bob = room.players["Ann"].id, room.players["Bob"].id
    assert call(room, "6=Bob", 1).message.people == (ann, bob)
    public = call(room, "/room 6", 1)
    assert (public.message.room, public.hook[1]) == ("#0", "#10")
    assert "(#30)" not in room.say("/verify 2", "Bob")
    assert call(room, "/room 6=Bob").answer[0] == "refused"


def test_room_makes_a_private_saved_roll_public():
    room = Room()
    room.say("/save/private spot=6")
    assert room.reply("/room spot").message.room == "#0"


def offline(room, name="1.1", **changes):
    rules = ruleset("newdice")
    drawn = OfflineRoll(
        ticket="9.9",
        time=room.now,
        player=room.players["Ann"],
        nonce=f"offline.{name}",
        room="#0",
        reason="a\nb",
        hooks=room.hooks,
        place=room.place,
        drawn_at=room.now - 99,
        attempt=Attempt(6, 6),
        result=Result(6, (), 13),
        category="BONUS",
        ruleset="newdice",
        table=rules.table.digest[:12],
        rules=rules.digest[:12],
    )
    return room.reply_to(replace(drawn, **changes))


@pytest.mark.parametrize(
    "changes", [{}, {"rules": "f" * 12}, {"result": Result(7, (), 13)}, {"attempt": Attempt(99, 6)}]
)
def test_an_offline_roll_is_recorded_as_shown_and_never_called_proved(changes):
    room = Room()
    assert offline(room, **changes).answer == ("ok",)
    roll = room.last()
    assert (roll.time, roll.reason, bool(roll.rules)) == (room.now - 99, "a b", not changes)
    room.say("6")
    room.records.rotate(room.now)
    assert str(Evidence.gather(room.records, 1, SEES_ALL).check()).startswith("Not proved")
    verdict = verify(export(room.records, staff=False))
    assert (verdict.faults, verdict.offline, verdict.recomputed) == ([], 1, 1)
    assert "damaged" not in room.say("/luck")


def test_an_offline_roll_finds_rules_that_the_game_has_since_left():
    room = Room(ruleset="v20")
    room.rules = rules_of(ruleset("v20"))
    room.records.keep_rules(ruleset("newdice"))
    offline(room)
    assert room.last().table == ruleset("newdice").table.digest


def test_a_seeded_roll_cannot_escape_its_proof_by_being_marked_offline():
    room = Room()
    room.say("6")
    forged = Room()
    forged.records.record(replace(room.last(), offline=True, commitment=""), ruleset("newdice"))
    assert "makes no such roll" in verify(export(forged.records, staff=False)).faults[0]


def test_an_export_is_version_2_only_if_release_1_would_misjudge_it():
    room = Room()

    def versions():
        return [json.loads(next(export(room.records, staff)))["version"] for staff in (False, True)]

    room.say("6")
    assert versions() == [1, 1]
    call(room, "6", 1)
    assert versions() == [1, 2]
    offline(room)
    assert versions() == [2, 2]

"""A custom ruleset's tags, wherever a roll or its odds are shown."""

import json
import re

import pytest

from mushbridge.ledger.export import export
from tests.support import Room


def test_a_tag_is_in_the_line_the_callback_and_formats_fields():
    room = Room(ruleset="shadowrun")
    room.hooks = {"FORMAT"}
    room.force(*[1, 1, 5] * 3, 2, 2)
    reply = room.reply("dex")
    assert ("GLITCH", "magenta") in [(span.text, span.colour) for span in reply.message.text]
    assert reply.more.facts[4:7] == ("1 1 5*", "", "GLITCH")
    assert room.reply("dexterity@2", caller=room.players["Wiz"]).answer[-3:] == ("3", "2", "GLITCH")
    room.say("3 vs Bob")
    assert "Ann 1 success, SUCCESS, GLITCH (1 1 5); Bob 0 successes" in room.say("/answer 2", "Bob")


def test_the_odds_and_luck_count_tags(cli):
    room = Room(ruleset="exalted")
    assert re.search(r"Along with one of those:\n +BOTCH +9.1%", room.say("/odds 3"))
    assert json.loads(cli("odds", "3", "--ruleset", "exalted", "--json"))["tags"] == {
        "BOTCH": "91/1000"
    }
    room.force(*[1, 2, 3] * 200)
    for _ in range(10):
        room.say("/repeat=20 3")
    luck = room.say("/luck")
    assert re.search(r"BOTCH \(tag\) +200 seen +18.2 expected", luck)
    assert "BOTCH (tag) is far too common" in luck


def test_help_comes_from_the_file():
    page = " ".join(Room(ruleset="v5").say("/help").split())
    assert "+roll/hunger=1 6@1 that many of the dice are hunger dice" in page
    assert "CRITICAL, MESSY CRITICAL or BESTIAL FAILURE" in page


def test_a_saved_roll_keeps_its_switchs_number():
    room = Room()
    room.say("/save/v5/hunger=2 feed=wits+3@2")
    assert "with hunger 2, needing 2 (v5)" in room.say("feed")
    assert "with hunger 4, needing 2 (v5)" in room.say("/hung=4 feed")


@pytest.mark.parametrize(
    ("typed", "public", "staff"),
    [
        *(('6 # "fate": 1', 1, 1), ("/private 4dF", 1, 2), ("/adv 6", 2, 2)),
        *(("/pbta 1", 3, 3), ("/private/auto=1 6", 1, 3)),
    ],
)
def test_an_export_has_the_version_of_the_first_release_that_could_check_it(typed, public, staff):
    room = Room()
    room.say(typed)
    versions = [json.loads(next(export(room.records, whole)))["version"] for whole in (False, True)]
    assert versions == [public, staff]

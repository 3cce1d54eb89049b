import re

import pytest

from mushbridge.basics.recorded import Span
from mushbridge.commands.dispatch import COMMANDS
from mushbridge.commands.help import PLAYERS_TOPICS
from mushbridge.protocol.messages import SheetText
from mushbridge.rulebook.library import Library
from tests.support import Room


def test_the_documented_lines():
    room = Room()
    room.records.resume_above(1040, room.now)
    room.force(301, 870)
    reply = room.reply("6@6")
    assert reply.message.text == (
        Span("Ann rolls 6 dice at difficulty 6: 3 successes, "),
        Span("SUCCESS", "green"),
        Span(" (d1000 301, roll 1041)"),
    )
    assert room.say("coord + glassmaking vs 7 # a crystal goblet") == (
        "Ann rolls Coordination 3 + Glassmaking 2 = 5 dice at difficulty 7: 0 successes, "
        "FAILURE (d1000 870, roll 1042) - a crystal goblet"
    )


@pytest.mark.parametrize(
    ("typed", "faces", "ending"),
    [
        ("6", [223], "4 successes, BONUS (d1000 223, roll 1)"),
        ("6", [224], "3 successes, SUCCESS (d1000 224, roll 1)"),
        ("6", [1000], "-2 successes, BOTCH (d1000 1000, roll 1)"),
        ("/tinymux 13@1", [38, 1, 5], "14 successes, BONUS (d1000 38 then 1 5, roll 1)"),
        ("/v20/wp 2", [1, 1], "1 success, SUCCESS (1 1, roll 1)"),
        ("/cofd 2", [10, 10, 9, 8], "4 successes, SUCCESS (10 10 9 8, roll 1)"),
        ("/d20 30 vs 5", [1], "31, FAILURE (1, roll 1)"),
        ("/d20 3 vs 5", [2], "5, SUCCESS (2, roll 1)"),
        ("/roll-under 12-2", [3, 3, 4], "10, SUCCESS (3 3 4, roll 1)"),
        ("/roll-under 9", [3, 3, 4], "10, FAILURE (3 3 4, roll 1)"),
        ("/silhouette 2", [2, 5], ": 5 (2 5, roll 1)"),
        ("4d6kh3+1", [1, 6, 2, 3], ": 12 (1 6 2 3, roll 1)"),
        ("6 vs Guard/6", [300, 400], "A tie (roll 1)"),
        ("6 vs Guard/6", [800, 400], "Guard (NPC) wins by 2 (roll 1)"),
        ("/roll-under 14 vs Guard/9", [4, 4, 4, 3, 3, 2], "Ann wins by 1 (roll 1)"),
        (
            "/extended=5/target=6 6",
            [300, 950, 300],
            "6 successes in 3 rolls: target reached (roll 1)",
        ),
        (
            "/extended=2/target=9 6",
            [300, 300],
            "6 successes in 2 rolls: target not reached (roll 1)",
        ),
        (
            "/extended=5/target=9 6",
            [300, 990],
            "2 successes in 2 rolls: stopped by a botch (roll 1)",
        ),
    ],
)
def test_results(typed, faces, ending):
    room = Room()
    room.force(*faces)
    assert room.say(typed).endswith(ending)


def test_twenty_repeats_of_a_hundred_dice_are_shortened_with_every_verdict():
    room = Room()
    line = room.say("/storyteller/repeat=20 100 # " + "x" * 200)
    assert len(re.findall("BONUS|SUCCESS|FAILURE|BOTCH", line)) == 20
    assert len(line) < 1400
    assert [len(throw.result.faces) for throw in room.last().throws] == [100] * 20


def test_a_game_can_change_the_line_but_the_reason_stays_last():
    room = Room(line="#{id} {category}! {name}, {roll} -> {score}")
    room.force(301)
    assert room.say("6 # {name}") == "#1 SUCCESS! Ann, 6 dice at difficulty 6 -> 3 - {name}"


def test_a_standing_modifier_applies_to_rolls_from_the_sheet():
    room = Room()
    room.sheet = SheetText("Wits:4", "Wounds:-1|Blessing:0")
    assert "rolls Wits 4 - Wounds 1 = 3 dice" in room.say("wits")
    assert "rolls 4 dice" in room.say("4 dice")


def test_saved_rolls():
    room = Room()
    room.say("/save Punch=/v20/private dex+brawl@7 # jab")
    assert re.match(
        r"\(private\) .*= 5 dice at difficulty 8 \(v20\).* - hook$", room.say("punch+1@8 # hook")
    )
    assert re.search(r"= 4 dice at difficulty 7 .* - jab$", room.say("PUNCH"))
    assert "a stat wins" in room.refused("/save wits=9")
    assert "a stat wins" in room.refused("/save dex=9")
    assert "one word" in room.refused("/save help=9")
    assert "no stat called 'punch'" in room.refused("/save combo=punch+1")
    assert "one word" in room.refused("/save d6=9")
    room.sheet = SheetText("Punch:9")
    assert "Ann rolls Punch 9" in room.say("punch")


@pytest.mark.parametrize(
    "typed",
    ["/save/private/v20 spot=4", "/save spot=+roll/v20/private 4", "/v20/save spot=/private 4"],
)
def test_a_saved_roll_keeps_its_switches_wherever_they_are_typed(typed):
    room = Room()
    room.say("/save spot=9")
    assert "in place of '9'" in room.say(typed)
    assert room.say("spot").startswith("(private) Ann rolls 4 dice at difficulty 6 (v20)")


def test_an_action_may_be_typed_as_a_switch():
    assert "holds  lift" in Room().say("/tables/check", "Wiz")


def test_only_those_who_cannot_see_a_blind_roll_are_told_so():
    room = Room()
    assert room.reply("/blind 6", "Wiz").aside is None
    assert room.reply("/blind/for Ann=6", "Wiz").aside.people == (room.players["Ann"].id,)


def test_luck_accounts_for_every_roll():
    room = Room()
    assert "no rolls yet" in room.say("/luck")
    room.say("/repeat=3 2d6")
    room.say("6")
    assert re.search(r"(?s)last 4 rolls.*high or low: 3 rolls", room.say("/luck"))


def test_challenges():
    room = Room()
    assert "yourself" in room.refused("6 vs Ann")
    room.say("6@7 vs Bob")
    room.say("/private 5 vs Bob", "Carol")
    assert room.records.head()[0] == 0
    assert "Ann and Carol" in room.refused("/answer 4", "Bob")
    assert "no such challenge" in room.refused("/answer 4", "Ann")
    message = room.reply("/answer 4 vs carol", "Bob").message
    assert (message.room, message.people) == ("", ("#12:1", "#11:1"))
    room.now += 601
    assert "expired" in room.refused("/answer 4", "Bob")
    room.say("6 vs Bob")
    assert "withdraws" in room.say("/decline")
    assert "consent" in room.refused("/for Ann=6 vs Bob", "Wiz")


def test_an_answer_that_would_go_public_from_a_private_saved_roll_is_refused():
    room = Room()
    room.say("/save quiet=/private 4", "Bob")
    room.say("6 vs Bob")
    assert "audience" in room.refused("/answer quiet", "Bob")


@pytest.mark.usefixtures("refusals_say_try")
@pytest.mark.parametrize("name", Library().files())
def test_help_fits_a_screen_and_its_examples_are_understood(name):
    room = Room(ruleset=name)
    room.sheet = SheetText("Dexterity:4|Brawl:1|<SPECIALTIES>|Melee:4|Melee/Swords:1")
    topics = [
        "",
        "npc",
        "team",
        "stats",
        "private",
        "opposed",
        "repeat",
        "saved",
        "dice",
        "fair",
        "staff",
    ]
    for topic in topics:
        lines = room.say(f"/help {topic}").split("\n")
        assert len(lines) <= 22
        assert max(map(len, lines)) <= 79
        for example in re.findall(r"^  \+roll(.*?)(?:  |$)", "\n".join(lines), re.MULTILINE):
            if not re.search(
                "/answer|none|/team|/decline|/tables|/extended|/reroll|/prop|last|result", example
            ):
                assert "Try:" not in room.say(example, "Wiz"), example


def test_help_shows_every_command_and_all_that_the_staff_guide_teaches():
    room = Room()
    pages = {topic: room.say(f"/help {topic}") for topic in ("", *PLAYERS_TOPICS, "staff")}
    # That is only another name for /log.
    for name in COMMANDS.keys() - {"history"}:
        assert any(re.search(rf"\+roll(/verify)?/{name}\b", said) for said in pages.values()), name
    for typed in ("/rules propose", "/tables check", "/log Ann", "/for Ann=", "/seeds rotate"):
        assert f"+roll{typed}" in pages["staff"]


def test_a_template_places_the_pool_the_difficulty_and_the_reason():
    room = Room(
        line='{name}: {pool} vs {difficulty}{ for "{reason}"} = {score} #{id}',
        other_line="[{kind}] {name}, {roll}{ ({reason})} >> {result} #{id}",
    )
    room.force(612, 612, 1, 1000, 4)
    assert room.say("dex+2@7 # {id} %r") == 'Ann: 5 vs 7 for "{id} %r" = 1 #1'
    assert room.say("/private 5@7") == "(private) Ann: 5 vs 7 = 1 #2"
    assert re.fullmatch(
        r"\[opposed\] Ann, 1 die vs Guard .* 6 \(a shove\) >> Ann .*Ann wins by \d #3",
        room.say("1 vs Guard/1 # a shove"),
    )
    assert room.say("1d100 vs 7") == "Ann rolls 1d100 against 7: 4, FAILURE (4, roll 4)"


def test_odds_are_by_category_where_the_ruleset_has_them():
    lines = Room().say("/odds 6@6").splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == ["BONUS", "SUCCESS", "FAILURE", "BOTCH"]


def test_the_help_names_a_games_destinations_only_if_it_has_some():
    room = Room()
    assert "can also end in" not in room.say("/help private")
    room.hooks = frozenset(["TO.JOB", "TO.JOB.OK"])
    assert "can also end in =job, then" in room.say("/help private")


def test_the_list_of_tables_speaks_of_no_waiver_where_there_is_none():
    assert "waived" not in Room().say("/tables", "Wiz")


def test_one_who_has_sent_two_challenges_must_say_which_to_withdraw():
    room = Room()
    room.say("6 vs Bob")
    room.say("6 vs Carol")
    assert "Say which" in room.refused("/decline")

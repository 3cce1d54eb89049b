"""What a player reads: reports that fit a screen, and plain replies for a screen reader."""

import re

import pytest

from mushbridge.basics.recorded import Span, plain
from mushbridge.commands import screen
from mushbridge.commands.help import PLAYERS_TOPICS
from mushbridge.ledger.chain import SEES_ALL
from tests.support import Room, flat

REASON = "a crystal goblet for the queen of the summer court"
ROLLS = [
    f"coord + glassmaking vs 7 # {REASON}",
    f"dex + brawl vs Guard/4 # {REASON[:20]}",
    f"/v20/wp/private dex + wits + athletics # {REASON}",
    "/extended=3/target=9 6",
    "3d6+2",
]
REPORTS = [
    *("/log", "/luck", "/stats", "/seeds", "/sheet", "/rules", "/status", "/saved", "/init"),
    *("/verify 2", "/verify/proof 3", "/tables check", "/tables history", "/sheet Ann"),
    "/odds/v20/wp dex + brawl + athletics - 1 @7 vs Guard/4@8",
    "/odds/shadowrun 6",
    "/odds/team/v20 Bob/4, Carol/2=6@7",
    *(f"/help {topic}" for topic in ("", "staff", *PLAYERS_TOPICS)),
]


@pytest.fixture
def room():
    room = Room()
    for typed in (*ROLLS, *ROLLS, f"/save long=dex+brawl+athletics+wits@7 # {REASON}"):
        room.say(typed, "Wiz")
    room.say(f"/init Ann, Bob, Old Wolf=dex+wits+athletics+brawl # {REASON}", "Wiz")
    return room


def on_screen(room, typed, who="Wiz"):
    return f"<Dice> {room.say(typed, who)}".split("\n")


def test_every_report_fits_78_columns(room):
    for typed in REPORTS:
        assert max(map(len, on_screen(room, typed))) <= 78, typed
    assert len(on_screen(room, "/log")) == 1 + 10


@pytest.mark.parametrize("number", range(1, 6))
def test_verify_gives_the_line_when_and_whether_in_four_lines(room, number):
    lines, shown = on_screen(room, f"/verify {number}"), room.records.roll(number, SEES_ALL)
    # Only a result that takes over three lines by itself, such as the extended roll, needs more.
    assert len(lines) <= (4 if number != 4 else 5)
    assert re.match(r"<Dice> Not yet verified\. Made .*, 2027-01-15 08:00 UTC:$", lines[0])
    assert plain(shown.line) in flat(" ".join(lines))
    assert shown.commitment[:16] not in "".join(lines)
    assert shown.commitment[:16] in room.say(f"/verify/proof {number}", "Wiz")


def test_verify_says_that_a_roll_was_removed(room):
    room.records.database.execute("DELETE FROM entries WHERE number = 2")
    assert room.say("/verify 2").startswith("NOT VERIFIED: Roll 2 was removed")
    for number in (0, 3, 99):
        assert room.say(f"/verify {number}") == f"There is no roll {number} that you can see."


def test_history_and_verify_last(room):
    assert "no recent rolls" in room.say("/verify last", "Carol")
    room.say("6 # mine", "Carol")
    room.say("/blind 6", "Carol")
    room.say("6", "Bob")
    assert "- mine" in flat(room.say("/verify last", "Carol"))
    assert room.say("/history Bob") == room.say("/log Bob")


def test_the_log_of_a_thing_or_an_npc_has_only_what_its_reader_may_see(room):
    room.say("/private Old Wolf/dex # unseen", "Wiz")
    room.say("Old Wolf/dex # a bite", "Wiz")
    room.say("Rat/2 # a squeak")
    for who, reasons in {"Wiz": ["unseen", "a bite"], "Bob": ["a bite"]}.items():
        assert re.findall(r"- (.*)", room.say("/log old wolf", who))[-len(reasons) :] == reasons
    assert "unseen" not in room.say("/log old wolf", "Bob")
    assert room.say("/log Rat").endswith("- a squeak")
    assert "no player called 'Cat'" in room.refused("/log Cat")


def test_plain_replies_are_kept_for_one_player_with_no_bars_or_columns(room):
    assert "are on" in room.say("/plain", "Wiz")
    for typed in REPORTS:
        reply = room.reply(typed, "Wiz")
        assert reply.plain
        assert not re.search("##|  ", plain(reply.message.text)), typed
    assert room.say("/odds 6@6", "Wiz").startswith("SUCCESS or better: 91.8%, for 6 dice")
    for typed in ("/luck", "/stats"):
        assert room.say(typed, "Wiz").startswith("Too few rolls to tell")
    assert [room.reply(each, "Wiz").plain for each in ("/private 6", "6", "6=Bob")] == [1, 0, 0]
    assert "####" in room.say("/odds 6@6", "Bob")
    room.say("/plain off", "Wiz")
    assert "####" in room.say("/odds 6@6", "Wiz")


def test_wrapping_keeps_colours_and_a_line_that_is_to_be_pasted():
    pasted = f"  &USE.STATS #14={'_A.* ' * 20}".rstrip()
    text = (Span(f"{'x' * 68} "), Span("GREAT   SUCCESS", "green"), Span(f"\n{pasted}"))
    assert screen.fitted(text, "") == (text[0], Span("GREAT\n  SUCCESS", "green"), text[2])
    assert plain(screen.fitted(text, "<Dice>")).startswith(f"{'x' * 68}\n  GREAT   SUCCESS\n")

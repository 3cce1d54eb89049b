"""Rolling for others: /for, /init and NPCs."""

import json
from collections import Counter

import pytest

from mushbridge.basics.recorded import Player, plain
from mushbridge.game import batch
from mushbridge.game.servers import DIALECTS
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.check import Evidence, examine
from mushbridge.protocol.messages import SheetText
from tests.commands.scene import rows, scene, told
from tests.support import ruleset


def test_several_roll_at_once_each_from_their_own_sheet():
    room = scene(ruleset="storyteller")
    room.force(9, 2, 3, 4, 5, 7, 8)
    reply = room.reply("/for Ann, Bob, Rat/2@8=wits@7 # a rustle", "Carol")
    assert rows(reply.message) == [
        "Carol rolls for 3 characters at difficulty 7: 2 SUCCESS, 1 FAILURE (roll 1) - a rustle",
        "Ann: 1 success, SUCCESS (Wits 2 = 2 dice; 9 2)",
        "Bob: 0 successes, FAILURE (Wits 4 - Wounds 1 = 3 dice; 3 4 5)",
        "Rat (NPC): 1 success, SUCCESS (2 dice at difficulty 8; 7 8)",
    ]
    assert all("a rustle" in room.say(f"/log {name}") for name in ("Ann", "Bob", "Carol"))


@pytest.mark.parametrize("names", ["here", "Ann and Bob", "ann bob", "here, Bob", '"Ann", Bob,'])
def test_ways_to_name_them(names):
    room = scene()
    room.say(f"/for {names}=wits", "Carol")
    assert [throw.name for throw in room.last().throws] == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (
            "/for Ann=str vs Bob/dex",
            "Ann (rolled by Carol) rolls Strength 5 = 5 dice vs Bob with Dexterity 3 - Wounds 1 =",
        ),
        (
            "Old Wolf/bite@7",
            "Old Wolf (NPC) (rolled by Carol) rolls Bite 8 = 8 dice at difficulty 7",
        ),
        ("/for old wolf=bite vs Ann/wits", "(rolled by Carol) rolls Bite 8 = 8 dice vs Ann with"),
        (
            "wits vs Old Wolf/wits",
            "Carol rolls Wits 2 = 2 dice vs Old Wolf (NPC) (rolled by Carol)",
        ),
        ("/for Ann=str vs Bob/2", "vs Bob (NPC) with 2 dice"),
    ],
)
def test_a_gm_rolls_from_other_sheets_and_a_player_cannot(typed, said):
    room = scene()
    assert said in room.say(typed, "Carol")
    assert "GM" in room.refused(typed, "Mary")


@pytest.mark.parametrize(
    "typed",
    [
        "/for Mary=6",
        "/for Ann, Mary=6",
        "/for Ann=6 vs Mary/wits",
        "Mary/wits",
        "/init Ann, Mary=wits",
        "/ask/blind Ann, Mary=6",
        "/blind Wolf/4 vs Mary",
    ],
)
def test_a_gm_who_is_not_staff_reaches_only_their_own_room(typed):
    room = scene()
    assert "Mary is not here" in room.refused(typed, "Carol")
    room.rooms["Wiz"] = "#0"
    assert "Mary" in plain(room.reply(typed, "Wiz").message.text).partition("Try:")[0]
    assert room.records.head()[0] == ("blind" not in typed)


def test_a_gm_gains_nothing_else_of_staffs():
    room = scene()
    room.say("/private 6 # hush")
    room.say("/save spot=/private 9")
    assert "hush" not in room.say("/verify 1", "Carol") + room.say("/log Ann", "Carol")
    assert "no stat called 'spot'" in room.refused("/for Ann=spot", "Carol")
    for typed in ("/status", "/tables rebuild", "/seeds rotate"):
        assert "Only staff" in room.refused(typed, "Carol")


@pytest.mark.parametrize("said", ["", "0", "#-1", "hasflg(#12,x)", "#-1 FUNCTION (X) NOT FOUND"])
def test_a_gm_hook_that_does_not_say_yes_makes_no_gm(said):
    room = scene()
    room.hook = lambda call: said
    assert "GM" in room.refused("/for Ann=6", "Carol")


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("/for Ann, Bob=strength", "For Bob: There is no stat called 'strength'"),
        ("/for Ann, Ann=6", "Ann is named twice"),
        ("/init Rat/1, rat/2", "Give each NPC its own name"),
        ("/for Ann, Nobody=6", "no player called 'Nobody'"),
        ("/for/repeat=2 Ann, Bob=6", "one plain roll"),
        ("/init Ann, Bob=6 vs Rat/2", "one plain roll"),
        ("/init Ann, Rat/4=1d10+wits", "All must roll the same way"),
        ("/init Ann, Rat/4=5@(2+wits)", "difficulty as a number"),
        ("/init Ann=wits", "two or more"),
        ("/init Ann, Bob", "then = and the roll"),
        ("/init Ann, Rat/=6", "give a pool"),
        ("/init Ann, Rat) 9 successes/1=6", "up to 30 letters"),
        ("/init " + ",".join(f"R{n}/1" for n in range(21)), "over 20"),
        ("/for Ann=wits vs Ann/wits", "both sides"),
        ("/for Ann=wits vs Bob", "vs Bob/dex"),
        ("/init Ann/+2, Bob=wits", "give all of it: Ann/wits+2"),
        ("/for here=witz", "For Ann: There is no stat called 'witz'"),
        ("/for Wolf/4=3 vs Rat/2", "Nobody would make"),
        ("/for Ann=Rat/4", "before the ="),
    ],
)
def test_what_cannot_be_rolled_for_others(typed, why):
    assert why in scene().refused(typed, "Carol")


def test_each_pays_and_one_who_cannot_stops_the_roll():
    room = scene("BEFORE", hook=lambda call: "No Willpower" * (call.player == "#11:1"))
    assert room.refused("/init/v20/wp Ann, Bob, Rat/1=wits", "Carol").startswith("For Bob: No Will")
    paid = [(call.player, call.arguments[0]) for call in room.asked if call.hook == "BEFORE"]
    assert paid == [("#10:1", "v20 wp init for"), ("#11:1", "v20 wp init for")]


@pytest.mark.parametrize(
    ("typed", "dice", "order"),
    [
        ("/storyteller A/1, B/2, C/1", (2, 9, 9, 9, 1, 1, 1), "BCA"),
        ("/storyteller A/1, B/2", (9, 9, 2, 1, 1), "BA"),
        ("/storyteller A/1, B/1, C/1", (9, 9, 9, 3, 1, 1), "BCA"),
        ("A/1d6+1, B/1d6+3, C/1d6", (4, 2, 6, 1, 1, 1), "CBA"),
        ("/d20 A/20, B/0", (1, 2, 1, 1), "BA"),
        ("/percentile A/40, B/60, C/90", (35, 30, 95, 1, 1, 1), "BAC"),
    ],
    ids=["successes", "pool", "lot", "bonus", "natural 1", "margin"],
)
def test_initiative_goes_by_result_then_by_size_then_by_lot(typed, dice, order):
    room = scene()
    room.force(*dice)
    _, *said = rows(room.reply(f"/init{typed if typed[0] == '/' else ' ' + typed}").message)
    assert "".join(row[3] for row in said[: len(order)]) == order


def test_lots_favour_no_place_in_the_list_and_the_line_says_when_they_counted():
    room, firsts = scene(), Counter()
    for first in (1, 2, 3):
        for second in (1, 2):
            room.force(1, 1, 1, first, second, 1)
            assert room.say("/init A/1d2, B/1d2, C/1d2").endswith("and then by lot.")
            firsts[room.last().outcome.order] += 1
    assert len(firsts) == 6
    room.force(1, 2, 1, 1)
    assert "lot" not in room.say("/init A/1d2, B/1d2")


def _less_turns(shown):
    """Without its last line, which says whose turn it is."""
    order, _, turns = shown.rpartition("\n")
    assert turns.startswith("Round 1: ")
    return order


def test_a_rooms_last_order_is_its_own_and_a_player_cannot_bury_the_gms():
    room = scene()
    assert "no initiative order" in room.refused("/init")
    first = room.say("/init Ann, Bob=wits # first", "Carol")
    room.say("/init/private Ann, Bob=wits # hush", "Carol")
    assert _less_turns(room.say("/init")).endswith(f":\n{first}")
    assert "no initiative order" in room.refused("/init", "Mary")
    for _ in range(3):
        spoiler = room.say("/init me, Rat/1=9", "Bob")
    assert first in room.say("/init")
    shown = _less_turns(room.say("/init"))
    assert shown.endswith(f"not by a GM, at 2027-01-15 08:00:00 UTC:\n{spoiler}")
    reply = room.reply("/init Ann, Bob=wits # second", "Carol")
    room.records.keep_unshown("ticket", 0, reply)
    assert "second" not in room.say("/init")
    room.records.mark_shown(["ticket"])
    assert _less_turns(room.say("/init")).endswith(f"UTC:\n{plain(reply.message.text)}")
    assert "Rat" not in room.say("/init")


def test_anyone_rolls_an_npc_and_it_is_not_their_own_luck():
    room = scene()
    assert room.say("Wolf/4@6", "Bob").startswith("Wolf (NPC) (rolled by Bob) rolls 4 dice at")
    assert "Wolf" in room.say("/log", "Bob")
    assert "no rolls yet" in room.say("/luck", "Bob")
    room.say("/save pack=Wolf/4@7", "Bob")
    assert "Wolf (NPC) (rolled by Bob) rolls 4 + 1 = 5 dice at" in room.say("pack+1", "Bob")
    assert room.say("Bob/4").startswith("Bob (NPC) (rolled by Ann)")
    assert room.say('"Wits"/4').startswith("Wits (NPC)")
    assert not room.asked


@pytest.mark.parametrize(
    "typed", ["Wits/7", "Wi/7", "wolf/7", "Wits-secret/2", "Witz vs Rat/2", "Witz/fast", "6/7"]
)
def test_a_slip_in_ones_own_roll_is_not_taken_for_an_npc(typed):
    assert "GM" not in scene().refused(typed)


def test_an_npc_can_challenge_a_player():
    room = scene()
    assert told(room, room.reply("Old Wolf/bite vs Ann", "Carol").message) == {"Ann", "Carol"}
    assert "(rolled by Carol) rolls Bite 8 = 8 dice vs Ann with Wits 2" in room.say("/answer wits")


NEW_KINDS = [
    ("/ask Ann=wits", "/answer"),
    ("/for Ann, Bob=wits", None),
    ("/for Ann=wits vs Bob/wits", None),
    ("/init Ann, Bob, Rat/2=wits", None),
    ("Wolf/4", None),
    ("/for Ann=wits", "/reroll"),
]


def played(room, typed, then):
    reply = room.reply(typed, "Carol")
    return room.reply(then) if then else reply


@pytest.mark.parametrize(("typed", "then"), NEW_KINDS)
def test_every_kind_is_recomputed_from_its_seed(typed, then):
    room = scene()
    number = played(room, typed, then).roll
    room.say("/seeds rotate", "Wiz")
    assert "Verified. " in room.say(f"/verify {number}", "Mary")


@pytest.mark.parametrize("forged", ["order", "lots", "both"])
def test_an_order_or_its_lots_cannot_be_forged(forged):
    room = scene()
    room.say("/init A/1d1, B/1d1")
    room.say("/seeds rotate", "Wiz")
    evidence = Evidence.gather(room.records, 1, SEES_ALL)
    roll, seeds = evidence.roll, {evidence.roll.commitment: evidence.seed}
    record = json.loads(evidence.entry.record)

    def fault():
        committed = {"public": roll.commitment}
        return examine(1, "roll", record, committed, lambda _: ruleset("newdice"), seeds).fault

    assert not fault()
    for key in ("order", "lots"):
        if forged in (key, "both"):
            record["outcome"][key].reverse()
    assert "was altered" in fault()


@pytest.mark.parametrize(
    ("kind", "label", "name", "what"),
    [
        (0, "(asked by Carol)", "Ann", "Wits 2 = 2 dice at"),
        (1, "(rolled by Carol)", "Carol", "Ann with Wits 2 = 2 dice; Bob with Wits 4 - W"),
        (2, "(rolled by Carol)", "Ann", "vs Bob with Wits 4"),
        (3, "(rolled by Carol)", "Carol", "initiative at difficulty 6: Ann with"),
        (4, "(rolled by Carol)", "Wolf (NPC)", "4 dice at"),
        (5, "(reroll of 1)", "Ann", "Wits 2 = 2 dice at"),
    ],
)
def test_format_is_told_who_rolled_what_in_every_kind(kind, label, name, what):
    reply = played(scene("FORMAT"), *NEW_KINDS[kind])
    assert (reply.more.label, reply.hook[2]) == (label, name)
    assert what in reply.more.facts[1]
    assert reply.more.facts[5].startswith("Order: ") == (kind == 3)


def test_here_goes_by_who_is_there_and_not_by_what_they_call_themselves():
    room = scene()
    room.players["Eve"], room.sheets["'me'"] = Player("#40:1", "'me'"), SheetText("Wits:9")
    room.players["Guest"], room.sheets["Guest"] = Player("#41:1", "Guest"), SheetText()
    reply = room.reply("/init here=wits", "Carol")
    assert [(t.name, t.attempt.size) for t in room.last().throws] == [
        ("'me'", 9),
        ("Ann", 2),
        ("Bob", 3),
    ]
    assert told(room, reply.closing) == {"Carol"}
    assert rows(reply.closing)[1].startswith("For Guest: There is no stat called 'wits'")


@pytest.mark.parametrize(
    "typed", ["/for Ann,Bob=3", "/ask Ann,Bob=3", "3=Ann,Bob", "3=Ann and Bob"]
)
def test_a_player_cannot_take_over_a_list_by_calling_themselves_that(typed):
    room = scene()
    room.players["Ann,Bob"] = room.players["Ann And Bob"] = Player("#40:1", "Eve")
    assert told(room, room.reply(typed, "Carol").message) == {"Ann", "Bob", "Carol"}


def test_a_name_may_hold_a_comma_and_a_list_may_end_in_and():
    room = scene()
    room.players["Smith, John"] = Player("#40:1", "Smith, John")
    assert room.say("/for Smith, John=3", "Carol").startswith("Smith, John (rolled by Carol)")
    room.say("/initiative Ann, Old Wolf and Mr. Rat/2=wits", "Carol")
    assert [t.name for t in room.last().throws] == ["Ann", "Old Wolf (NPC)", "Mr. Rat (NPC)"]
    logged = room.say("/log").splitlines()[-1]
    assert f" 2@6: {room.last().throws[0].result.score}, " in logged
    assert "Rat" not in logged


@pytest.mark.parametrize("names", ["Ann", "Ann, Bob"])
def test_a_gm_sends_a_roll_only_where_they_could_send_their_own(names):
    room = scene("TO.JOB", "TO.JOB.OK", hook=lambda call: "No" * (call.player != "#12:1"))
    assert room.reply(f"/for {names}=3=job 5", "Carol").more.to == ("JOB", "5")


def test_on_a_short_line_the_hooks_copies_are_cut_before_anyone_is_left_off():
    room = scene("FORMAT", "AFTER")
    names = [f"Rat {letter}" for letter in "abcdefghijklmnopqrst"]
    reply = room.reply(f"/init/storyteller {', '.join(f'{name}/1+2+3+4+5+6' for name in names)}")
    assert rows(reply.message)[1].endswith("(21 dice)")
    item = batch.show("1.1", reply, "<Dice>", DIALECTS["pennmush"])
    fields = item.text.split("^")
    assert all(name in fields[4] for name in names)
    assert (item.size < 4000, "cut short" in fields[4], fields[13][-3:]) == (True, False, "...")


def test_a_row_says_so_when_it_lacks_the_first_rows_target():
    shown = scene().say("/for Rat/1d20@10, Bat/1d20=1d20", "Carol")
    assert ["with no target" in row for row in shown.splitlines()] == [False, False, True]

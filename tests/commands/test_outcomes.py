"""A roll's facts are in its record, and its line is made from that record alone."""

from fractions import Fraction
from itertools import product

import msgspec
import pytest

import mushbridge
from mushbridge.basics.recorded import Attempt, Handful, Term, plain
from mushbridge.commands.context import Command, Context
from mushbridge.commands.dispatch import COMMANDS
from mushbridge.kinds.kind import kind_of
from mushbridge.ledger.invitations import ChallengerSide
from mushbridge.protocol.messages import Find
from tests.support import Room, ruleset


@pytest.mark.parametrize(
    ("typed", "faces", "facts", "ending"),
    [
        ("6", [301], {"kind": "single"}, "(d1000 301, roll 1)"),
        ("/repeat=2 6", [301, 999], {"kind": "repeated", "most": 2, "total": None}, "(roll 1)"),
        ("6 vs Guard/6", [800, 400], {"kind": "opposed", "winner": 1, "margin": 2}, "wins by 2"),
        ("6 vs Guard/6", [300, 400], {"winner": None, "margin": 0}, "A tie"),
        ("/v20 1 vs Guard/1", [9, 1], {"counted": (1, 0), "margin": 1}, "0 successes, BOTCH (1)"),
        ("/v20 1 vs Guard/1", [3, 1], {"winner": None}, "A tie"),
        ("/storyteller 1 vs Guard/1", [9, 1], {"counted": (1, -1), "margin": 2}, "Ann wins by 2"),
        (
            "/v20/extended=5 1",
            [9, 9, 1],
            {"counted": (1, 1, 0), "total": 2, "stopped": "botch"},
            "2 successes in 3 rolls: stopped by a botch",
        ),
        ("/v20/extended=5/target=1 1", [2, 9], {"total": 1, "stopped": "target"}, "reached"),
        ("/v20/extended=2/target=9 1", [2, 9], {"stopped": "limit"}, "target not reached"),
        (
            "/d20 30 vs Guard/2@10",
            [1, 2],
            {"winner": 1, "margin": None, "tags": ("natural 1",)},
            "Guard (NPC) wins: Ann rolled a natural 1",
        ),
        ("/d20 2 vs Guard/30", [2, 1], {"winner": 0}, "Ann wins: Guard (NPC) rolled a natural 1"),
        ("/d20 9 vs Guard/2", [1, 1], {"winner": None}, "A tie: each rolled a natural 1"),
        ("/d20 1d20+9 vs Guard/1d20", [1, 2], {"winner": 0, "margin": 8}, "Ann wins by 8"),
    ],
)
def test_outcomes(typed, faces, facts, ending):
    room = Room()
    room.force(*faces)
    assert ending in room.say(typed)
    roll = room.last()
    assert {key: getattr(roll.outcome, key) for key in facts} == facts
    blank = msgspec.structs.replace(roll, line=())
    assert kind_of(blank, ruleset(roll.ruleset)).line(room.game) == roll.line


def test_the_record_says_who_asked_which_stats_were_rolled_and_to_whom():
    room = Room()
    room.say("dex-1 vs Bob=Carol")
    line = room.say("/answer wits", "Bob")
    roll = room.last()
    assert (roll.player.name, roll.outcome.asker.name, roll.named[0].name) == (
        "Ann",
        "Bob",
        "Carol",
    )
    assert roll.outcome.terms == ((Term(3, "Dexterity"), Term(1, minus=True)), (Term(2, "Wits"),))
    assert plain(kind_of(roll, ruleset("newdice")).line(room.game)) == line


def test_the_after_hook_keeps_its_arguments():
    room = Room()
    room.force(9, 1)
    reply = room.reply("/v20 1 vs Guard/1 # why")
    line = plain(reply.message.text)
    assert reply.hook == ("1", "#10", "Ann", "1 -1", "SUCCESS|BOTCH", "why", line)


def contest(standings):
    pairs = list(standings)
    tallies = [sum(a > b for a, b in pairs), sum(a == b for a, b in pairs)]
    return tuple(Fraction(n, len(pairs)) for n in (*tallies, len(pairs) - sum(tallies)))


def test_opposed_odds_follow_the_same_rules():
    def v20(faces):
        return max(sum(face >= 6 for face in faces) - faces.count(1), 0)

    d10s, d20s = product(range(1, 11), repeat=3), product(range(1, 21), repeat=2)
    expected = contest((v20(faces[:2]), v20(faces[2:])) for faces in d10s)
    assert mushbridge.odds("2 vs Guard/1", "v20").opposed == expected
    expected = contest((-99 if a == 1 else a + 9, -99 if b == 1 else b - 2) for a, b in d20s)
    assert mushbridge.odds("9 vs Guard/0-2", "d20").opposed == expected


def test_a_player_who_is_not_connected_is_warned_of():
    room = Room()
    assert room.reply("6 vs Bob").aside is None
    room.away = ["Bob", "Carol"]
    for typed, warning in (
        ("6 vs Bob", "Bob is not connected, and has not seen this challenge."),
        ("6=Bob, Wiz, Carol", "Bob and Carol are not connected, and can find it later in the log."),
        ("/prove dex=Carol", "Carol is not connected, and did not see that."),
    ):
        aside = room.reply(typed).aside
        assert (plain(aside.text), aside.people) == (warning, (room.players["Ann"].id,))


def test_a_command_that_asks_the_game_goes_on_with_nothing_done_twice(monkeypatch):
    def count_then_ask(context: Context, typed):
        mine = context.player.id
        context.records.save(mine, f"n{len(context.records.saved(mine))}", "6")
        answers = [context.ask(Find((name,))).players[name] for name in ("bob", "carol")]
        return context.say(" ".join(player.name for player in answers))

    monkeypatch.setitem(COMMANDS, "luck", Command(count_then_ask, help={}))
    room = Room()
    assert room.say("/luck") == "Bob Carol"
    assert room.records.saved(room.players["Ann"].id) == {"n0": "6"}


def test_the_log_has_one_line_for_a_roll_whatever_the_template():
    room = Room(line="{name} rolls {roll}\n{result} (roll {id})")
    room.force(301)
    room.say("6")
    assert room.say("/log").splitlines()[1:] == ["  1 01-15 08:00 6@6: 3, SUCCESS"]


@pytest.mark.parametrize(
    ("attempt", "working", "terms"),
    [
        (Attempt(5), "5 dice with willpower", [Term(5)]),
        (Attempt(-3), "skill -3", [Term(-3)]),
        (
            Attempt(2),
            "Man At Arms 3 - Wounds 2 + 1 = 2 dice",
            [Term(3, "Man At Arms"), Term(2, "Wounds", minus=True), Term(1)],
        ),
        (
            Attempt(2, handfuls=(Handful(4, 6, 3),)),
            "4d6kh3 + Strength 2",
            [Term(handful=Handful(4, 6, 3)), Term(2, "Strength")],
        ),
    ],
)
def test_a_challenge_from_release_1_gives_its_terms(attempt, working, terms):
    assert list(ChallengerSide(attempt, working=working).added_up()) == terms

"""The limits on what one roll may draw, work out and store."""

from random import Random
from statistics import fmean

import pytest

from mushbridge.basics.recorded import plain
from mushbridge.commands.analysis import order_from
from mushbridge.config import Limits
from mushbridge.dice.custom.workings import _first_and_later
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from tests.dice.costly import costly
from tests.support import Room, rules_of, ruleset


def npcs(pool):
    return "/for " + ",".join(f"W{n}/{pool}" for n in range(20))


def room_under(rules):
    room = Room(ruleset=rules.name)
    room.rules = rules_of(rules)
    return room


def refused_untouched(room, text, who="Wiz"):
    """The refusal, having checked that the game charged nobody and that no die was picked up."""
    room.hooks, room.records.draw = frozenset({"BEFORE"}), pytest.fail
    said = room.refused(text, who)
    assert not room.asked
    return said


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v20", "30d6!+30d4!>=2"),
        ("v20", "60d2r1"),
        ("v20", "60d2ro2!"),
        ("v20", "60d3r2!>=2"),
        ("v20", "(60d4r1!>=3)*2"),
        ("cofd", "/8/rote/wp 60"),
        ("cofd", "/noagain 60"),
        ("shadowrun", "/edge 30"),
        ("v5", "/hunger=3 30"),
    ],
)
def test_the_mean_number_of_dice_is_what_rolls_show(name, text):
    rules, random = ruleset(name), Random(0)
    attempt = order_from(text, rules).side.attempt
    rolls = (rules.roll(attempt, lambda sides: random.randint(1, sides)) for _ in range(150))
    shown = fmean(len(result.faces) for result in rolls)
    assert rules.system_for(attempt).mean_dice(attempt) == pytest.approx(shown, rel=0.025)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        # 4,000 dice, each thrown (1 - 0.99 ** 11) / 0.01 times.
        ("/blind/repeat=20/adv 100d100!>=2", "about 41,865 dice in all"),
        ("/extended=20/dis 51d6", "about 2,040 dice in all"),
        ("100d100!>=2 vs Guard/100d100!>=2", "about 2,093 dice in all"),
        (npcs("100d6!"), "about 2,400 dice in all"),
        ("/repeat=20 " + "+".join(["1d6r1!>=6>=5f2"] * 20), "KB to record; the limit is 24 KB"),
    ],
    ids=range(5),
)
def test_too_large_a_roll_is_refused_before_it_is_paid_for_or_drawn(text, cause):
    assert cause in refused_untouched(Room(), text)


def test_a_challenge_is_sized_up_before_either_side_pays():
    room = Room()
    room.say("100d100!>=2 vs Bob")
    assert "the limit is 2,000" in refused_untouched(room, "/answer 100d100!>=2", "Bob")
    del room.records.draw
    assert room.reply("/answer 3d6", "Bob").roll


@pytest.mark.parametrize(
    "text",
    [
        "/repeat=20 100d6",
        "/repeat=50 4d6r1kh3+1d4+2",
        "/cofd/8/rote/extended=20 30",
        "/shadowrun/edge/adv/repeat=20 30",
        "/v5/hunger=5/adv/repeat=20 20",
        "/percentile/adv/repeat=50 60",
        "/exalted" + npcs("30"),
        npcs("1d20+1d4+3+2-1"),
    ],
    ids=range(8),
)
def test_the_largest_rolls_that_games_make_are_allowed(text):
    reply = Room(limits=Limits(repeats=50)).reply(text, "Wiz")
    assert reply.roll, plain(reply.message.text)


def test_the_slowest_ruleset_still_rolls_but_not_twenty_times_at_once():
    room = room_under(costly(rules=30))
    assert room.reply("/adv 25").roll
    for text in ("/repeat=20 1", "/extended=20 1", npcs(1)):
        assert "the costly ruleset's formulas" in refused_untouched(room, text)


def test_repeats_work_out_what_each_face_does_only_once():
    room = room_under(costly(groups=1))
    _first_and_later.cache_clear()
    assert room.reply("/repeat=20/adv 7").roll
    assert _first_and_later.cache_info().misses == 1


def test_a_roll_from_before_the_limits_still_verifies(monkeypatch):
    room = Room()
    with monkeypatch.context() as then:
        then.setattr("mushbridge.commands.drawing.check_size", lambda *roll: None)
        room.say("/repeat=3 100d100!>=2")
    assert "the limit is 2,000" in room.refused("/reroll")
    room.records.rotate(room.now)
    verdict = verify(export(room.records, staff=False))
    assert (verdict.faults, verdict.recomputed) == ([], 1)

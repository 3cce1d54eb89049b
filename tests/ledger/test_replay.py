"""The replay that a proposal shows. rulebook/test_history.py has `tables diff --rolled`."""

from collections import Counter
from dataclasses import replace

from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.replay import replay
from mushbridge.rulebook.library import Library
from tests.support import Room, edited_ruleset, rules_of, ruleset


def edited(folder, name, old, new):
    return replace(Library().find(str(edited_ruleset(folder, name, old, new))), name=name)


def word(successes):
    floors = {"BONUS": 4, "SUCCESS": 1, "FAILURE": 0, "BOTCH": -99}
    return next(word for word, floor in floors.items() if successes >= floor)


def test_each_d1000_is_looked_up_in_the_new_table_and_its_plain_dice_stay(tmp_path):
    room, old = Room(ruleset="tinymux"), ruleset("tinymux")
    new = edited(tmp_path, "tinymux", "bad_dice = 3", "bad_dice = 6")
    for typed in ("1@8", "3@9", "/private 5@6", "14@9", "20@10", "3d6") * 3:
        room.say(f"/repeat=20 {typed}")
    moves = Counter()
    for roll in room.records.rolls(SEES_ALL):
        for throw in filter(lambda throw: throw.result.d1000, roll.throws):
            pool, difficulty, result = throw.attempt.size, throw.attempt.difficulty, throw.result
            row = new.table.rows[min(pool, new.table.pools), difficulty]
            (band,) = (band for band in row if band.first <= result.d1000 <= band.last)
            now = word(band.successes + sum(face >= difficulty for face in result.faces))
            moves[throw.category, now] += now != throw.category
    room.say("/adv 1@8")
    room.records.keep_unshown("ticket", 0, room.reply("1@8"))
    found = replay(room.records, "tinymux", old, new)
    assert (found.made.total(), found.unplayable) == (300, 1)
    assert found.moves == found.effects == +moves != {}
    assert found.summary().startswith(f"Of 300 real rolls, {moves.total()} would have changed")
    assert [len(line) <= 76 for line in found.summary().splitlines()] == [True, True]


def test_the_summary_tells_of_this_change_and_not_of_an_earlier_one(tmp_path):
    room, live = Room(), edited(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 0")
    assert "no rolls" in replay(room.records, "newdice", live, live).summary()
    room.force(1000)
    assert "BOTCH" in room.say("1@8")
    found = replay(room.records, "newdice", live, live)
    assert found.summary() == "Of 1 real roll, none would have changed category."
    assert found.moves == {("BOTCH", "FAILURE"): 1}


def test_real_dice_are_judged_again_only_if_the_dice_stay_the_same(tmp_path):
    room, old = Room(ruleset="v20"), ruleset("v20")
    room.force(*[8] * 5, *[8] * 6, 8, 8, *[8] * 5)
    for typed in ("5", "6", "/adv 1"):
        room.say(typed)
    room.rules = rules_of(replace(ruleset("storyteller"), name="v20"))
    room.say("5")
    best = old.definition.categories[0]
    new = edited(tmp_path, "v20", f"at_least = {best.at_least}", "at_least = 6")
    found = replay(room.records, "v20", old, new)
    assert (found.made.total(), found.unplayable) == (2, 2)
    assert found.effects == {(best.word, "SUCCESS"): 1}
    assert "2 more cannot be replayed" in " ".join(found.summary().split())
    for before, after in ((old, ruleset("cofd")), (ruleset("newdice"), old)):
        found = replay(room.records, before.name, before, after)
        assert "real dice cannot be replayed" in found.summary()
        assert found.report("v20", "v20") == [found.summary()]

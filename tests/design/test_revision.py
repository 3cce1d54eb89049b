import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.design.revision import revise, split_changes
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.table import Table, as_csv
from tests.design import arithmetic
from tests.support import edited_ruleset, ruleset


def revised(text, start="newdice"):
    start = ruleset(start) if isinstance(start, str) else start
    return revise(start, split_changes(text), ruleset)


def rows(of):
    return arithmetic.from_csv(as_csv(of.table.rows))


@pytest.mark.parametrize(
    "changes",
    [
        ["botch @8 x 0,75", "BONUS from 5"],
        ['description = "Fair, and \\"fast\\", too"', "max = 30"],
        ["description = Ann's dice", "BONUS.word = 'A, B'", "description = “a, b”"],
        ["dice.1.faces = [1, 2,3]", 'rules.2 = {when = "a, ]", tag = "X"}', "score = max(a, 1)"],
        [],
    ],
)
def test_changes_are_parted_only_at_commas_between_them(changes):
    assert split_changes(", ".join(changes)) == split_changes(",".join(changes) + ",") == changes


@pytest.mark.parametrize(
    ("name", "typed", "old", "new", "said"),
    [
        ("newdice", "bad_dice = 2", "bad_dice = 3", "bad_dice = 2", "bad_dice is 2 (was 3)."),
        ("newdice", "bonus from 5", "at_least = 4", "at_least = 5", "BONUS from 5 (was 4)."),
        ("newdice", "bad @8 = 14,5%", '"214/1500"', "0.145", "bad @8 is 14.5% (was 14.267%)."),
        ("newdice", "max = 30", "max = 40", "max = 30", "limits.max is 30 (was 40)."),
        ("newdice", "limits.max=42", "max = 40", "max = 42", "limits.max is 42 (was 40)."),
        ("newdice", "BOTCH.colour = blue", '"red"', '"blue"', 'BOTCH.colour is "blue"'),
        ("newdice", 'botch = ""', "wins =", 'botch = ""\nwins =', 'botch is "" (was none).'),
        ("newdice", "BONUS.word = CRIT", '"BONUS"', '"CRIT"', "is CRIT, SUCCESS, FAILURE and"),
        (
            "fs3",
            "switches.zz = {}",
            "[[parameters.d",
            "switches.zz = {}\n[[parameters.d",
            "zz is {}",
        ),
        ("v5", "messy critical.colour = red", '"magenta"', '"red"', 'rules.2.colour is "red"'),
        ("zodiac", "dice = 14", "dice = 12", "dice = 14", "dice is 14 (was 12)."),
        ("d20", "natural one fails = False", "= true", "= false", "fails is false (was true)."),
        ("fs3", "dice.count.hits = face >= 7", ">= 6", ">= 7", 'dice.1.count.hits is "face >= 7"'),
        ("fs3", "Great Success from 6", "least = 5", "least = 6", "GREAT SUCCESS from 6 (was 5)."),
        (
            "fs3",
            'rules.2 = {when = "hits > 3", tag = "WOW"}',
            "# From best",
            '[[parameters.rules]]\nwhen = "hits > 3"\ntag = "WOW"\n#',
            'rules.2.when is "hits > 3" (was none).',
        ),
    ],
)
def test_a_key_does_what_editing_the_file_would(tmp_path, name, typed, old, new, said):
    by_hand = Library().find(str(edited_ruleset(tmp_path, name, old, new)))
    revision = revised(typed, name)
    assert revision.ruleset == replace(by_hand, name=name)
    assert said in revision.changed[0]
    assert len(revision.changed) <= 2


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("newdice", "bad_dise = 2", "no key 'bad_dise'. Did you mean bad_dice?"),
        ("newdice", "good_dice = 2", "no key 'good_dice'. It has"),
        ("newdice", "bad_dice = 2 # or 1", "not a whole number"),
        ("newdice", "BONUS from five", "a whole number"),
        ("newdice", "description = \ud800", "cannot be shown"),
        ("newdice", 'description = "\\u001b"', "cannot be shown"),
        ("newdice", "default_difficulty = 0x" + "f" * 9, "under a million"),
        ("newdice", "good = " + "[" * 900 + "]" * 900, "quotes or brackets"),
        ("newdice", "max = 30, " * 41, "the limit is 40"),
        ("newdice", "bad @8 = 14%, good @8 = 25%, botch @8 x 0.5", "kept: good @8 and bad @8"),
        ("newdice", "6 dice at 7 should succeed 80% of the time", "Try: success 6@7 = 80%"),
        ("newdice", "botch at 8 x 75%", "Try: botch @8 x 0.75"),
        ("newdice", "BONUS = 5", "write BONUS from 5. For its chance, add a % sign: BONUS = 5%"),
        ("newdice", "BOTCH = 5", "A chance needs its % sign: 5%."),
        ("newdice", "BONUS from 5 and reroll off", "Put a comma between two changes"),
        ("d20", "natural_one_fails = no", "either true or false"),
        ("newdice", "min = 50", "'min = 50': It is more than limits.max."),
        ("fate", "default_difficulty = 5000", "must be within 1,000"),
        ("newdice", "port = 1", "no key 'port'. It has bonus_dice"),
        ("newdice", "make it nicer", "offer NAME or reroll on|off"),
        ("newdice", "bad_dice = 2, parameters.bad_dice = 1", "contradicts 'bad_dice = 2'"),
        ("newdice", "repair v20, botch x 0.5", "contradicts 'botch x 0.5'"),
        ("newdice", "repair ../newdice.table", "Name a ruleset"),
        ("newdice", "repair fs3", "has no d1000 table"),
        ("newdice", "waive coverage", "can be waived are botch-by-pool"),
        ("newdice", "BONUS from -1", "BONUS must start above SUCCESS"),
        ("newdice", "BOTCH from -2", "Move where FAILURE starts"),
        ("newdice", "max = 101", "'max = 101': It must be 1 to 100."),
        ("newdice", "bad_dice = 21", "at most 20"),
        ("newdice", "bad @11 = 5%", "1 to 10"),
        ("newdice", "system = v20", "ruleset NAME"),
        ("newdice", "good @8 = 33%", "add: waive botch-by-difficulty, waive never-easier"),
        ("v20", "botch x 0.5", "real dice"),
        ("fs3", "rules.1.when = hits < 0", "never fires"),
        ("fs3", "dice.number = pool * 50", "the limit is 100"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_bad_change_is_refused_with_its_cause(name, typed, cause):
    with pytest.raises(Refusal) as refusal:
        revised(typed, name)
    assert cause in str(refusal.value)
    assert "mushbridge" not in str(refusal.value)


def test_a_goal_can_say_botch_whatever_the_game_calls_it():
    fumbling = revised("BOTCH.word = FUMBLE").ruleset
    assert revised("botch 1@8 = 20%", fumbling).reached[0].after == "20.0%"


def test_an_imported_table_is_kept_with_its_waivers_until_a_change_needs_the_formula():
    waiving = revised("good @8 = 33%, waive never-easier, waive botch-by-difficulty, waive lift")
    assert waiving.ruleset.table.waived == ("botch-by-difficulty", "never-easier")
    assert waiving.changed[-1] == "It waives botch-by-difficulty and never-easier."
    imported = replace(ruleset("newdice"), table=replace(waiving.ruleset.table, parameters=None))
    kept = revised("BONUS from 5, description = Ours, botch <= 50%", imported)
    assert (kept.ruleset.table, kept.notes) == (imported.table, [])
    assert "own shape is dropped" in revised("bad_dice = 2", imported).notes[0]


def test_a_goal_on_a_repaired_table_moves_one_edge_and_keeps_its_shape():
    repaired = revised("repair storyteller").ruleset
    before = rows(repaired)
    for subject, at in (("botch", 8), ("bonus", 8)):
        after = rows(revised(f"{subject} @{at} x 0.9", repaired).ruleset)
        for pool in range(1, 12):
            was = arithmetic.amount(before[pool, at], subject)
            wanted = pytest.approx(was * 0.9, abs=0.001)
            assert arithmetic.amount(after[pool, at], subject) == wanted
        assert {key[1] for key in before if before[key] != after[key]} == {at}
        assert not arithmetic.faults(after)
    forcing = revised("botch 5@8 = 2%", repaired)
    after = rows(forcing.ruleset)
    assert [d for d in range(1, 8) if arithmetic.amount(before[5, d], "botch") > 0.02] == [5, 6, 7]
    assert "The checks forced difficulties 5, 6 and 7 to move" in forcing.notes[0]
    for (pool, difficulty), row in before.items():
        was, is_bound = arithmetic.amount(row, "botch"), pool >= 5 and difficulty <= 8
        now = arithmetic.amount(after[pool, difficulty], "botch")
        assert now == (min(was, 0.02) if is_bound else was)
    with pytest.raises(Refusal, match="The nearest table gives"):
        revised("botch 5@7 = 2%, botch 6@7 = 9%", repaired)


def test_it_starts_from_the_live_table_and_not_the_file():
    formula = revised("bad_dice = 2").ruleset.table.parameters
    live = replace(ruleset("newdice"), table=Table.build(formula, 12))
    after = revised("bonus_dice = 0", live).ruleset
    assert (after.odds(Attempt(1, 10)).lowest, after.sizes[-1]) == (-2, 12)


def test_a_repair_takes_the_tables_place_and_a_goal_is_met():
    repaired = revised("repair storyteller", "tinymux").ruleset
    assert (repaired.name, repaired.sizes[-1]) == ("tinymux", 100)
    assert arithmetic.distance_from_storyteller(rows(repaired)) < 0.2
    assert not arithmetic.faults(rows(repaired))
    assert arithmetic.amount(rows(revised("botch 5@7 = 4%").ruleset)[5, 7], "botch") == 0.04


def test_a_typed_chance_is_kept_while_a_goal_is_met_and_a_waiver_frees_the_others():
    waivers = "waive never-easier, waive botch-by-difficulty"
    after = revised(f"bad @8 = 14%, botch 5@8 = 2%, {waivers}").ruleset
    assert after.table.parameters.bad[7] == Fraction(14, 100)
    old, new = rows(ruleset("newdice")), rows(after)
    assert arithmetic.amount(new[5, 8], "botch") == pytest.approx(0.02, abs=0.00101)
    assert {key[1] for key in old if old[key] != new[key]} == {8}


def test_without_scipy_only_a_goal_is_refused():
    code = """
import sys
sys.modules.update(scipy=None, numpy=None)
from mushbridge.design.revision import Refusal, revise
from mushbridge.rulebook.library import Library
for change in ("bad_dice = 2", "botch x 0.5"):
    try:
        print(*revise(Library().load("tinymux"), [change], Library().load).changed)
    except Refusal as refusal:
        print(refusal)
"""
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert said.startswith("bad_dice is 2 (was 3).\nGoals and repairs need SciPy")

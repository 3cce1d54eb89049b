import re

import pytest

from mushbridge.basics.recorded import Attempt
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.checks import check
from mushbridge.rulebook.library import Library, read_table
from tests.support import edited_ruleset, ruleset


def broken(rules):
    return {finding.name: finding for finding in check(rules) if finding.faults}


def test_newdice_is_sound_to_a_hundred_dice(tmp_path):
    assert broken(ruleset("newdice")) == {}
    assert (
        broken(Library().find(str(edited_ruleset(tmp_path, "newdice", "max = 40", "max = 100"))))
        == {}
    )


def test_storytellers_rising_and_deepening_botches_are_found():
    found = broken(ruleset("storyteller"))
    # At difficulty 9 the published botch chance rises all the way from one die to six.
    assert {Attempt(n, 9) for n in range(2, 7)} <= set(found["botch-by-pool"].faults)
    assert "2@10 botches 17.00% of the time, but 1@10 only 10.00%" in found["botch-by-pool"].worst
    assert "sinks to -2 (1.00% of the time)" in found["botch-depth"].worst


def test_dice_over_diffs_lift_is_found_one_die_past_the_difficulty():
    lifts = broken(ruleset("dice-over-diff"))["lift"].faults
    assert Attempt(8, 7) in lifts
    assert all(lift.size == lift.difficulty + 1 for lift in lifts)


@pytest.mark.parametrize(
    ("old", "new", "name", "words"),
    [
        ("6,6,-1,986", "6,6,-1,986", None, ""),
        (
            "6,6,0,919,985\n6,6,-1,986",
            "6,6,0,919,920\n6,6,-1,921",
            "botch-by-pool",
            "6@6 botches 8.00%",
        ),
        (
            "6,6,0,919,985\n6,6,-1,986,999\n6,6,-2,1000,1000",
            "6,6,0,919,1000",
            "botch-by-difficulty",
            "6@5",
        ),
        ("6,6,-2,1000", "6,6,-9,1000", "botch-depth", "6@6 sinks to -9"),
        ("6,6,7,1,1", "6,6,12,1,1", "never-worse", "on a d1000 of 1, 7@6 does worse than 6@6"),
        ("6,6,7,1,1", "6,6,8,1,1", "never-easier", "on a d1000 of 1, 6@5 does worse than 6@6"),
    ],
    ids=range(6),
)
def test_a_hand_edited_table_is_checked(cli, tmp_path, old, new, name, words):
    exported = cli("tables", "export")
    assert old in exported
    (tmp_path / "edited.csv").write_text(exported.replace(old, new))
    report = cli("tables", "check", "edited.csv", fails=bool(name))
    assert f"FAILS  {name}:" in report if name else "is sound" in report
    assert words in report


def test_a_table_from_before_never_easier_stays_live_but_a_new_one_needs_a_waiver(cli, tmp_path):
    # Only the best result of the largest pool is raised, so no larger pool does worse.
    edited = re.sub(r"(?m)^40,10,\d+,1,", "40,10,30,1,", cli("tables", "export"))
    (tmp_path / "t.csv").write_text(edited)
    assert "with --waive never-easier\n" in cli("tables", "import", "t.csv", fails=True)
    table = read_table(tmp_path / "t.csv")
    (tmp_path / "then").mkdir()
    (tmp_path / "then/newdice.table").write_text(tablefile.dump(table))
    assert Library(tables=tmp_path / "then").load_live("newdice").table == table


def test_diff_names_the_rows_the_shifts_and_the_mean(cli, tmp_path):
    exported = cli("tables", "export")
    edited = exported.replace("6,6,0,919,985\n6,6,-1,986", "6,6,0,919,975\n6,6,-1,976")
    (tmp_path / "edited.csv").write_text(edited)
    report = " ".join(cli("tables", "diff", "newdice", "edited.csv").split())
    assert report.startswith("1 of 400 rolls change. Changed: 6@6 ")
    assert "BOTCH: 6@6 1.5% -> 2.5% (+1.0 points)" in report
    assert "6@6 2.429 -> 2.419 (-0.010)" in report
    assert cli("tables", "diff", "newdice", "newdice") == "0 of 400 rolls change.\n"
    assert "pools and the other skills" in cli("tables", "diff", "newdice", "zodiac", fails=True)

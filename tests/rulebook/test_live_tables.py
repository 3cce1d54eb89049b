import os
from dataclasses import replace

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.library import Library, read_table
from mushbridge.rulebook.live import LiveRules
from tests.support import edited_ruleset, ruleset

SHIPPED = ruleset("newdice").table.digest


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "rulesets", tmp_path / "game-tables/main")


def live(library):
    return library.load_live("newdice").table


def test_build_import_and_rollback_keep_every_table(cli, tmp_path, library):
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2")
    assert live(library).digest == SHIPPED
    cli("tables", "build")
    built = live(library).digest
    (tmp_path / "t.csv").write_text(cli("tables", "export", "tinymux"))
    assert "end at 11 dice, where 40" in cli("tables", "import", "t.csv", fails=True)
    assert "290 rolls removed" in cli("tables", "import", "t.csv", "--pools", "11")
    imported = live(library).digest
    for expected in (built, SHIPPED):
        cli("tables", "rollback")
        assert live(library).digest == expected
    assert "no earlier" in cli("tables", "rollback", fails=True)
    assert {path.stem for path in (library.tables / "kept").iterdir()} == {SHIPPED, built, imported}
    cli("tables", "rollback", "--to", imported[:6])
    assert library.load_live("newdice").sizes == range(1, 12)


def test_staff_can_build_to_a_hundred_dice(cli, tmp_path, library):
    (tmp_path / "forty.csv").write_text(cli("tables", "export"))
    cli("tables", "build", "--pools", "100")
    assert "--pools 40" in cli("tables", "import", "forty.csv", fails=True)
    assert library.load_live("newdice").sizes == range(1, 101)


def test_only_a_fairness_property_can_be_waived(cli, tmp_path, library):
    exported = cli("tables", "export")
    (tmp_path / "deep.csv").write_text(exported.replace("6,6,-2,1000", "6,6,-3,1000"))
    (tmp_path / "gap.csv").write_text(exported.replace("6,6,-2,1000,1000\n", ""))
    waivers = ["--waive", "botch-depth", "--waive", "never-worse", "--waive", "never-easier"]
    assert " ".join(waivers) in cli("tables", "import", "deep.csv", *waivers[:2], fails=True)
    assert "gap" in cli("tables", "import", "gap.csv", *waivers, fails=True)
    assert "coverage" in cli("tables", "import", "gap.csv", "--waive", "coverage", fails=True)
    assert not library.tables.exists()
    cli("tables", "import", "deep.csv", *waivers, "--waive", "lift")
    assert live(library).waived == ("botch-depth", "never-worse", "never-easier")


def test_an_unsound_table_put_in_place_by_hand_never_goes_live(tmp_path, library):
    unfair = edited_ruleset(tmp_path, "newdice", "0.47625, 0.4,", "0.47625, 0.9,", "draft")
    library.tables.mkdir(parents=True)
    (library.tables / "newdice.table").write_text(tablefile.dump(library.find(str(unfair)).table))
    with pytest.raises(Refusal, match="cannot go live"):
        live(library)


def test_a_new_ruleset_is_offered_once_its_table_is_built(cli, tmp_path, library):
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2", "house")
    assert "house" not in LiveRules(library).current
    assert "tables build house" in LiveRules(replace(library, usual="house")).now.faults["house"]
    cli("tables", "build", "house")
    assert "house" in LiveRules(library).current


@pytest.mark.parametrize("survived", range(7))
def test_a_crash_at_any_write_leaves_a_step_whole_or_absent(
    cli, tmp_path, library, monkeypatch, survived
):
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2")
    rename, left = os.replace, [survived]

    def crashing(source, target):
        if not left[0]:
            raise KeyboardInterrupt
        left[0] -= 1
        rename(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", crashing)
        cli("tables", "build", fails=survived < 6)
    # Three tables are kept, and then the history is written.
    is_taken = survived > 3
    rules = LiveRules(library)
    rules.reload(library)
    table = rules.current["newdice"].table
    assert (rules.now.number, table.parameters.bad_dice) == ((1, 2) if is_taken else (0, 3))
    assert table == live(library) == read_table(library.live_table("newdice"))
    cli("tables", "build")
    cli("tables", "rollback")
    assert live(library).digest == SHIPPED


def test_a_table_from_a_later_release_is_left_alone(cli, library):
    library.tables.mkdir(parents=True)
    (library.tables / "newdice.table").write_text("mushbridge table 2\n")
    assert "version 2" in cli("tables", "build", fails=True)
    assert (library.tables / "newdice.table").read_text() == "mushbridge table 2\n"

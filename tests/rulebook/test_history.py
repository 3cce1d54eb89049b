"""`tables history`, `rollback --to` and `diff --rolled`."""

import re
from contextlib import closing

import pytest

from mushbridge.ledger.database import open_for_writing
from mushbridge.rulebook.library import Library, read_table
from mushbridge.rulebook.live import LiveRules
from tests.design import arithmetic
from tests.support import Room, copy_release, edited_ruleset, ruleset

SHIPPED = ruleset("newdice").table.digest[:12]


@pytest.fixture(autouse=True)
def staffer(monkeypatch):
    monkeypatch.setenv("SUDO_USER", "sam")


def entries(said):
    return [
        re.sub(r"^\d{4}-\d\d-\d\d \d\d:\d\d +", "", x.strip())
        for x in re.sub(r"\n {4}", " ", said).splitlines()[1:]
    ]


def digest(said):
    return re.search("table is ([0-9a-f]{12})", said)[1]


def test_each_change_at_the_shell_and_in_the_game_is_in_the_history(cli, tmp_path):
    assert entries(cli("tables", "history")) == [
        f"date unknown      {SHIPPED}, shipped with mushbridge"
    ]
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2")
    built = digest(cli("tables", "build", "--note", "fewer botches\n2030-01-01 forged"))
    (tmp_path / "old.csv").write_text(cli("tables", "export", "tinymux"))
    imported = digest(cli("tables", "import", "old.csv", "--pools", 11))
    room = Room()
    library = Library(tmp_path / "rulesets", tmp_path / "game-tables/main")
    room.rules = LiveRules(library)
    room.say("/tables rollback # Too SMALL", "Wiz")
    expected = [
        f"date unknown      {SHIPPED}, shipped with mushbridge",
        f"{built}, built by sam at the shell: fewer botches?2030-01-01 forged",
        f"{imported}, imported from old.csv by sam at the shell",
        f"{built}, rolled back by Wiz (#14) in the game: Too SMALL",
    ]
    assert entries(cli("tables", "history")) == expected
    assert entries(room.say("/tables/history", "Wiz")) == expected
    assert "2027-01-15 08:00" in room.say("/tables history", "Wiz")
    assert "Only staff" in room.say("/tables history")

    assert expected[2] in cli("tables", "rollback", "--to", "nothing", fails=True)
    assert "limit is 200" in cli("tables", "rollback", "--note", "x" * 201, fails=True)
    assert digest(cli("tables", "rollback", "--to", imported)) == imported
    assert entries(cli("tables", "history"))[4:] == [f"{imported}, rolled back by sam at the shell"]


def test_another_rulesets_table_is_not_rolled_back_to(cli, tmp_path):
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2", "house")
    first = digest(cli("tables", "build", "house"))
    second = digest(cli("tables", "build", "house", "--pools", 9))
    cli("tables", "rollback", "house")
    for table in (first, second):
        assert "is house's" in cli("tables", "rollback", "--to", table, fails=True)
    assert SHIPPED in cli("tables", "show", "--row", "1@1")
    assert digest(cli("tables", "rollback", "house", "--to", first)) == first


def test_release_1s_tables_are_listed_and_can_be_had_back(cli, tmp_path):
    copy_release(tmp_path)
    assert entries(cli("tables", "history", "house")) == [
        "date unknown      bc995407b12d, put live, unrecorded"
    ]
    cli("tables", "build", "house", "--pools", 3)
    cli("tables", "rollback", "house", "--to", "bc99")
    assert [
        entry.count("bc995407b12d") for entry in entries(cli("tables", "history", "house"))
    ] == [1, 0, 1]


def test_release_2s_rollback_sticks_and_a_damaged_journal_line_is_left_out(cli, tmp_path):
    copy_release(tmp_path, 2)
    folder, path = tmp_path / "game-tables/main", tmp_path / "rulesets/house.toml"
    with (folder / "house.journal").open("ab") as journal:
        journal.write(b"\xff{cut")
    rejected = read_table(next(folder.glob("kept/2957*"))).parameters
    path.write_text(
        re.sub(r"(?m)^bad_dice = .*", f"bad_dice = {rejected.bad_dice}", path.read_text())
    )
    assert (
        digest(cli("tables", "build", "--pools", read_table(folder / "house.table").pools))
        == "6a17b62a1e9c"
    )
    assert len(entries(cli("tables", "history"))) == 3
    assert "no earlier" in cli("tables", "rollback", fails=True)


def category(score):
    return "BONUS" if score > 3 else "SUCCESS" if score > 0 else "BOTCH" if score else "FAILURE"


def test_the_ledgers_own_d1000s_are_replayed_on_a_proposal(cli, tmp_path):
    made = [(pool, 7, d1000) for pool in (2, 2, 5, 30) for d1000 in range(10, 1001, 30)]
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as ledger:
        ledger.execute("BEGIN")
        room = Room(ledger)
        for pool, difficulty, d1000 in made:
            room.force(d1000)
            room.say(f"/private {pool}@{difficulty}")
        for other, faces in (("3d6", (1, 1, 1)), ("/tinymux 2@7", (999,)), ("/v20 1", (1,))):
            room.force(*faces)
            room.say(other)
        ledger.execute("COMMIT")
    path = edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 1", "new")
    path.write_text(path.read_text().replace("max = 40", "max = 20"))
    old, new = (arithmetic.from_csv(cli("tables", "export", each)) for each in ("newdice", path))
    moves = [
        (pool, category(old[pool, d][n - 1]), category(new[pool, d][n - 1]))
        for pool, d, n in made
        if pool <= 20
    ]
    changed = [move for move in moves if move[1] != move[2]]
    said = cli("tables", "diff", "--rolled", path)
    assert said == cli("tables", "diff", "newdice", path, "--rolled")
    assert f"Of the 102 newdice rolls that this game really made, {len(changed)} (" in said
    assert f" {sum(move[1:] == ('BOTCH', 'FAILURE') for move in changed)}  BOTCH -> FAILURE" in said
    assert re.search(
        rf"most:\n +2 dice  {sum(move[0] == 2 for move in changed)} of 68 change", said
    )
    assert "Left out: 34 rolls" in said
    assert "really made, 0 (0.0%)" in cli("tables", "diff", "newdice", "newdice", "--rolled")
    assert "really made" in cli("tables", "diff", "storyteller", "--rolled")
    assert "136 of them were made on some other table" in cli(
        "tables", "diff", path, "newdice", "--rolled"
    )

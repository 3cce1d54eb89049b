"""The pages that read the ledger. conftest.record_rolls says what is in it."""

import hmac
import re
import shutil
import sqlite3
import struct
from contextlib import closing
from hashlib import sha256
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.records import Records
from tests.cli.test_damage import relink
from tests.support import TAMPERING, Room
from tests.web.games import play

PRIVATE = (2, 3, 4, 66)


def seeds(game, where):
    with closing(sqlite3.connect(game.folder / "ledger.sqlite")) as ledger:
        return [seed for (seed,) in ledger.execute(f"SELECT seed FROM seeds WHERE {where}")]


def test_a_roll_can_be_recomputed_by_hand_from_its_page(game):
    page = game.get("/roll?id=1")
    proof = {name: value for name, (value,) in page.rows("The proof").items()}
    seed = bytes.fromhex(proof["Seed"])
    assert sha256(seed).hexdigest() == proof["Seed commitment"]
    words = struct.unpack(">8I", hmac.digest(seed, f"1:{proof['Nonce']}:0".encode(), "sha256"))
    faces = [word % 10 + 1 for word in words if word < 4_294_967_290][:5]
    assert page.rows("What came up")["Dice"] == [" ".join(map(str, faces))]
    assert page.notices[1].startswith("Verified")


@pytest.mark.parametrize(
    "typed", ["#12", "Roll #12", "(roll 12)", "12).", "0,012", "Al rolls 2d6: 7 (3 4, roll 12) - 5"]
)
def test_a_rolls_number_as_people_copy_it(game, typed):
    assert game.get(f"/roll.csv?id={quote(typed)}").body == game.get("/roll.csv?id=12").body


def test_every_throw_is_shown_with_every_die(tmp_path, site_of):
    script = ["/repeat=5 50d6", "/adv 50d6", "/v5/hunger=2 40", "/tinymux 13@6"]
    site = site_of(play(tmp_path, [(0, "Ann", typed) for typed in script]))
    repeated, twice, hungry, tabled = (
        [row[3] for row in site.get(f"/roll.csv?id={number}").csv()[1:]] for number in (1, 2, 3, 4)
    )
    assert [len(dice.split()) for dice in repeated] == [50] * 5
    assert re.fullmatch(r"kept( \d){50}, not( \d){50}", twice[0])
    assert re.fullmatch(r"(\d+ ){38}hunger \d+ \d+", hungry[0])
    assert re.fullmatch(r"d1000 \d+ then \d+ \d+", tabled[0])


def test_a_reason_stays_text(game):
    for page in (game.get("/roll?id=1"), game.get("/rolls?before=2")):
        assert "&lt;script&gt;alert(1)" in page.body
        assert "<script" not in page.body


def test_a_roll_under_the_seed_in_use_waits_and_needs_no_odds(game):
    page = game.get("/roll?id=65")
    assert page.rows("The proof")["Seed"] == ["Not yet revealed"]
    assert "still secret" in page.notices[1]


@pytest.mark.parametrize("view", ["", ".csv", ".svg"])
def test_a_private_roll_is_a_missing_roll(game, view):
    def seen(number):
        page = game.get(f"/roll{view}?id={number}")
        return page.status, page.body, [h for h in page.headers.items() if h[0] != "Date"]

    assert seen(9999)[0] == 404
    assert all(seen(number) == seen(9999) for number in PRIVATE)


def test_no_page_holds_a_secret(game):
    secrets = [seed.hex() for seed in seeds(game, "NOT public OR NOT retired")]
    secrets += [sha256(seed).hexdigest() for seed in seeds(game, "NOT public")]
    assert len(secrets) == 5
    paths = ["/rolls", "/rolls?before=10", "/rolls.csv", "/seeds", "/seeds.csv", "/fairness"]
    for path in [*paths, "/roll?id=1", "/roll?id=65", "/roll.csv?id=65&table=2"]:
        page = game.get(path)
        assert page.status == 200
        assert not [secret for secret in [*secrets, "whispered"] if secret in page.body]


def test_the_list_reaches_every_public_roll_once(game):
    listed, paths = [], ["rolls"]
    for _ in range(2):
        page = game.get(f"/{paths[0]}")
        listed += map(int, page.rows("The newest first"))
        paths = [link for link in page.links if link.startswith("rolls?before")]
    assert not paths
    assert listed == [number for number in range(66, 0, -1) if number not in PRIVATE]


def test_the_seeds_page(game):
    (secret,), (revealed,) = (
        seeds(game, "public AND NOT retired"),
        seeds(game, "public AND retired"),
    )
    assert list(game.get("/seeds").rows("Seeds").values()) == [
        [sha256(secret).hexdigest(), "Still in use, so still secret", "1"],
        [sha256(revealed).hexdigest(), revealed.hex(), "61"],
    ]


def test_fairness_counts_only_public_rolls(game):
    page = game.get("/fairness")
    assert "counts 61 throws" in page.notices[1]
    assert "Left out: 1 throw" in page.notices[1]
    rows = page.rows("Each category")
    assert sum(int(seen) for seen, _, _ in rows.values()) == 61
    # Sixty of 6@6 at 22.3%, and Storyteller's 5@7 with five successes, or four and a blank.
    assert rows["BONUS"][1] == f"{60 * 0.223 + 0.4**5 + 5 * 0.4**4 * 0.5:.1f}"


def test_fairness_leads_from_the_rolls_to_the_totals_of_its_tables(tmp_path, site_of):
    script = ["6", "/repeat=3 6", "6 vs Guard/4", "3d6", "100d1000", "/private/repeat=9 6"]
    page = site_of(play(tmp_path, [(0, "Ann", typed) for typed in script])).get("/fairness")
    for said in ("5 public rolls", "makes 8 throws", "out: 1 throw", "counts 7", "1 had no target"):
        assert said in page.notices[1]
    for title in ("Each category", "Each tenth"):
        assert sum(int(seen) for seen, *_ in page.rows(title).values()) == 7


def test_stats_are_the_shells_for_public_rolls_with_a_chart_by_difficulty(tmp_path, site_of, cli):
    script = [("Ann", "/repeat=20 6@6"), ("Ann", "/repeat=20 6@6"), ("Bob", "1@10")]
    script += [("Bob", "/private 1@9"), ("Eve", "/private 6@6")]
    site = site_of(play(tmp_path, [(1, who, typed) for who, typed in script]))
    page, (title, _, *rows, verdict) = site.get("/stats"), cli("stats", "--public").splitlines()
    assert page.notices == [title, verdict]
    assert [[word, *cells] for word, cells in page.rows("Each result").items()] == [
        row.split() for row in rows
    ]
    # The shipped table botches 1.5% of 6@6 and 35.8% of 1@10.
    by_difficulty = page.rows("BOTCH by difficulty")
    assert {name: (row[0], row[-1]) for name, row in by_difficulty.items()} == {
        "6": ("40", "1.5%"),
        "10": ("1", "35.8%"),
    }
    assert "BONUS by difficulty" in site.get("/stats.svg?result=bonus").body
    assert site.get("/stats?player=BOB&pool=1").notices[0].startswith("1 public newdice roll by")
    assert site.get("/stats?player=Eve").body == site.get("/stats?player=Zed").body.replace(
        "Zed", "Eve"
    )
    for bad in ("difficulty=11", "days=0", "result=x", "pool=x", "ruleset=x"):
        assert site.get(f"/stats?{bad}").status == 400


def test_a_game_that_does_not_publish_has_no_such_pages(game, serve, tmp_path):
    shutil.copy(game.folder / "ledger.sqlite", tmp_path)
    (tmp_path / "two.toml").write_text("[games.main]\n[games.other]\npublish_rolls = true\n")
    with serve(tmp_path, "--config", "two.toml", "--game", "main") as quiet:
        for path in ("/rolls", "/roll?id=1", "/roll.csv?id=1", "/seeds", "/fairness.svg", "/stats"):
            assert quiet.get(path).status == 404
        assert "./rolls" not in quiet.get("/nowhere").links


def test_a_ledger_that_is_absent_damaged_or_altered(game, site_of, tmp_path):
    shutil.copy(game.folder / "mushbridge.toml", tmp_path)
    path = tmp_path / "ledger.sqlite"
    copy = site_of(tmp_path)
    assert copy.get("/rolls").notices == ["Nobody has made a public roll yet."]
    assert not path.exists()
    path.write_text("not a ledger, " * 100)
    page = copy.get("/fairness")
    assert page.status == 503
    assert str(tmp_path) not in page.body
    for change, statement in TAMPERING.items():
        shutil.copy(game.folder / "ledger.sqlite", path)
        with closing(sqlite3.connect(path)) as ledger, ledger:
            ledger.execute(statement)
        page = copy.get("/roll?id=5")
        assert "Verified" not in page.body, change
        assert any(notice.startswith("NOT VERIFIED") for notice in page.notices), change
        others = [copy.get(other) for other in ("/rolls?before=9", "/fairness", "/seeds")]
        assert [other.status for other in others] == [200] * 3, change
        for other in others:
            assert any("record has been changed" in said for said in other.notices), change
        assert "Nothing here suggests" not in others[1].body, change
        # One that cannot be read is not listed at all.
        if listed := others[0].rows("The newest first").get("5"):
            assert listed[0].startswith("NOT VERIFIED"), change


def test_a_rolls_page_says_where_it_was_made_and_what_is_not_proved(game):
    *_, where, beyond_proof = game.get("/roll?id=1").notices
    assert where == "Made in a room, with nobody there besides Ann."
    assert beyond_proof.startswith("No check can show")


def test_an_unshown_roll_is_on_no_page(game, site_of, tmp_path):
    for name in ("mushbridge.toml", "ledger.sqlite"):
        shutil.copy(game.folder / name, tmp_path)
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("""INSERT INTO unshown VALUES ('main', '1.1', 0, '{"roll": 65}')""")
    copy = site_of(tmp_path)
    assert copy.get("/roll?id=65").status == 404
    assert "65" not in copy.get("/rolls").rows("The newest first")


def changed(game, folder, statement):
    for name in ("mushbridge.toml", "ledger.sqlite"):
        shutil.copy(game.folder / name, folder)
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as ledger, ledger:
        ledger.execute(statement)
    return folder


def test_an_altered_roll_is_marked_and_not_counted_and_the_one_before_is_only_in_doubt(
    game, site_of, tmp_path
):
    copy = site_of(changed(game, tmp_path, TAMPERING["line"].replace("= 5", "= 30")))
    rows = copy.get("/rolls").rows("The newest first")
    assert rows["30"][0].startswith("NOT VERIFIED. It reads: Ann rolls 40 dice")
    assert [rows[n][0][:8] for n in ("28", "29", "31")] == ["Ann roll", "In doubt", "Ann roll"]
    verdict, counted, warning = copy.get("/fairness").notices
    assert (verdict[:10], "counts 60 throws" in counted) == ("No verdict", True)
    assert warning == "The record has been changed. NOT VERIFIED: roll 30. Tell staff."
    assert warning in copy.get("/stats").notices
    before = copy.get("/roll?id=29")
    assert "own seal holds and its seed gives these dice" in before.notices[0]
    assert (before.notices[0][-11:], "NOT VERIFIED" in before.body) == ("Tell staff.", False)


@pytest.mark.parametrize(("number", "listing"), [(30, ""), (3, "?before=9"), (66, "")])
def test_a_deleted_roll_raises_a_notice(game, site_of, tmp_path, number, listing):
    copy = site_of(changed(game, tmp_path, f"DELETE FROM entries WHERE number = {number}"))
    for page in (f"/rolls{listing}", "/fairness"):
        assert any(f"Removed: roll {number}." in said for said in copy.get(page).notices), page
    assert f"Roll {number} was removed" in copy.get(f"/roll?id={number}").notices[0]


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM throws WHERE number = 30",
        "UPDATE seeds SET seed = zeroblob(32) WHERE public AND retired",
    ],
)
def test_stats_give_no_verdict_on_counts_that_may_be_false(game, site_of, tmp_path, change):
    assert "No verdict" not in game.get("/stats").body
    assert site_of(changed(game, tmp_path, change)).get("/stats").notices[-1][:10] == "No verdict"


def test_a_public_roll_that_is_filed_away_as_private_raises_a_notice(game, site_of, tmp_path):
    copy = site_of(changed(game, tmp_path, "UPDATE entries SET kind = 'private' WHERE number = 30"))
    assert "record has been changed" in copy.get("/rolls?player=Ann").notices[0]


def test_numbers_that_a_restore_skipped_are_not_taken_for_removed(tmp_path, site_of):
    play(tmp_path, [(0, "Ann", "6")])
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as database:
        room = Room(database)
        room.records.resume_above(40, room.now)
        room.say("6")
    site = site_of(tmp_path)
    assert site.get("/rolls").notices == []
    assert site.get("/roll?id=7").notices == ["There is no public roll with that number."]


@pytest.mark.parametrize("which", ["retired", "NOT retired"])
def test_a_swapped_seed_does_not_change_its_commitment(game, site_of, tmp_path, which):
    (real,) = seeds(game, f"public AND {which}")
    swap = f"UPDATE seeds SET seed = zeroblob(32) WHERE public AND {which}"
    page = site_of(changed(game, tmp_path, swap)).get("/seeds")
    shown = {commitment: seed for commitment, seed, _ in page.rows("Seeds").values()}
    assert shown[sha256(real).hexdigest()].startswith("NOT VERIFIED: its seed was swapped")
    assert sha256(bytes(32)).hexdigest() not in page.body
    assert "does not match its commitment" in page.notices[0]


def test_a_forgery_with_the_whole_chain_made_to_fit_is_marked_too(game, site_of, tmp_path):
    assert site_of(changed(game, tmp_path, "SELECT 1")).get("/rolls").notices == []
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as database:
        forged = SimpleNamespace(records=Records(database, "main"))
        relink(forged, 30, lambda roll: roll.update(nonce="chosen"), through=9999)
    assert "NOT VERIFIED: roll 30." in site_of(tmp_path).get("/rolls").notices[0]

import csv
import io
import json

import click
import pytest

from mushbridge.ledger import chain
from mushbridge.ledger.database import open_for_writing, reading
from tests.support import Room

REASONS = ["=HYPERLINK(1)", "+1", "-1", "@x", 'a,"b";=1', "é日本"]


@pytest.fixture(autouse=True)
def ledger(tmp_path):
    (tmp_path / "mushbridge.toml").write_text("")
    database = open_for_writing(tmp_path / "ledger.sqlite")
    room = Room(database)
    for reason in REASONS:
        room.say(f"6 # {reason}")
    room.now += 86400
    room.say("/private/repeat=2 6", "Bob")
    room.say("/seeds rotate", "Wiz")
    Room(database, "other").say("6", "Carol")
    yield database
    database.close()


def test_filters(cli):
    def ids(*filters):
        return [json.loads(line)["id"] for line in cli("log", "--json", *filters).splitlines()]

    assert ids() == [1, 2, 3, 4, 5, 6, 7, 1]
    assert ids("--player", "bob") == ids("--player", "#11") == ids("--since", "2027-01-16") == [7]
    assert ids("--game", "main", "--until", "2027-01-15") == [1, 2, 3, 4, 5, 6]
    assert "2027-01-15 08:00:00 UTC other 1: Carol rolls" in cli("log", "--game", "other")
    assert "no game called" in cli("log", "--game", "nope", fails=True)


def test_a_reason_stays_text_in_a_spreadsheet(cli):
    rows = list(csv.DictReader(io.StringIO(cli("log", "--csv", "--game", "main"))))
    expected = ["'=HYPERLINK(1)", "'+1", "'-1", "'@x", 'a,"b";=1', "é日本", "", ""]
    assert [row["reason"] for row in rows] == expected


def test_verify_reads_an_export_or_the_ledger(cli, tmp_path, ledger):
    exported = cli("log", "--export", "public", "--game", "main")
    (tmp_path / "rolls.jsonl").write_text(exported, encoding="utf-16", newline="\r\n")
    assert "6 rolls recomputed" in cli("verify", "rolls.jsonl")
    assert "Roll 2 was altered" in cli(
        "verify", "-", stdin=exported.replace('"+1"', '"+2"'), fails=True
    )
    assert "log --export public" in cli("verify", "-", stdin=cli("log", "--json"), fails=True)
    ledger.execute("DELETE FROM entries WHERE number = 4")
    assert "Roll 4 was removed" in cli("verify", fails=True)


def test_a_noted_link_must_be_in_one_games_chain(cli, ledger):
    (link,) = ledger.execute("SELECT link FROM entries WHERE number = 4").fetchone()
    cli("verify", "--link", f"{link[:16].upper()}. ")
    assert "not in this chain" in cli("verify", "--link", link, "--game", "other", fails=True)
    assert "hex digits" in cli("verify", "--link", "zzz", fails=True)


def test_a_backup_goes_into_a_new_folder(cli, tmp_path):
    cli("backup", "copies/")
    (copy,) = (tmp_path / "copies").iterdir()
    assert "main: the last roll is 7." in cli("restore", copy)


def test_fairness_counts_only_public_rolls_unless_asked(cli):
    assert "main: 6 public rolls" in cli("fairness")
    assert "main: 2 rolls" in cli("fairness", "--private", "--player", "Bob")


def test_the_log_gives_the_dice_the_options_and_the_outcome(cli, ledger):
    room = Room(ledger, "third")
    room.force(1, 2, 3, 4, 9, 1)
    room.say("3d6+2-1d4")
    room.say("/v20/spec 1 vs Guard/1")
    plain, contest = map(json.loads, cli("log", "--json", "--game", "third").splitlines())
    assert (plain["kind"], plain["throws"][0]["dice"]) == ("single", "3d6-1d4+2")
    assert (contest["winner"], contest["margin"], contest["asker"]) == ("Ann", 1, "Ann")
    assert contest["place"] == {"in_object": False, "others": 2}
    rows = list(csv.DictReader(io.StringIO(cli("log", "--csv", "--game", "third"))))
    assert [(r["dice"], r["options"], r["score"], r["counted"], r["winner"]) for r in rows] == [
        ("3d6-1d4+2", "", "4", "", ""),
        ("", "spec", "1", "1", "Ann"),
        ("", "", "-1", "0", "Ann"),
    ]


def test_a_scenes_rolls_are_logged_as_data(cli, ledger):
    room = Room(ledger, "scene")
    room.say("/ask Ann=3", "Bob")
    room.say("/answer")
    room.say("/reroll")
    room.say("/init Rat/1d1, Cat/1d1+5, Bat/1d1+2", "Carol")
    asked, again, order = map(json.loads, cli("log", "--json", "--game", "scene").splitlines())
    assert (asked["asked_by"], asked["follows"], again["follows"]) == ("Bob", None, 1)
    assert (order["kind"], [throw["rank"] for throw in order["throws"]]) == (
        "initiative",
        [3, 1, 2],
    )
    listed = cli("log", "--csv", "--game", "scene", "--player", "carol")
    assert [(row["player"], row["rank"]) for row in csv.DictReader(io.StringIO(listed))] == [
        ("Rat (NPC)", "3"),
        ("Cat (NPC)", "1"),
        ("Bat (NPC)", "2"),
    ]


@pytest.mark.parametrize("flags", [[], ["--csv"], ["--export", "staff"]], ids=str)
def test_a_paused_reader_lets_the_write_ahead_log_be_used_again(
    cli, ledger, tmp_path, monkeypatch, flags
):
    """At each line, a roll is made and the log is emptied, which any open read would prevent."""
    monkeypatch.setattr(chain, "_PAGE_CHARACTERS", 2000)
    room, echo, held = Room(ledger), click.echo, []
    ledger.executescript("PRAGMA busy_timeout = 0; PRAGMA synchronous = OFF")
    unpaused = cli("log", "--game", "main", *flags)

    def pause(line):
        echo(line)
        # The CSV's first line comes before any roll is read.
        if not line.startswith("game,id"):
            room.say("6")
            held.append(ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])

    monkeypatch.setattr(click, "echo", pause)
    assert cli("log", "--game", "main", *flags) == unpaused
    assert len(held) >= 7
    assert not any(held)


def test_a_write_ahead_log_that_grew_shrinks_again(ledger, tmp_path):
    log, room = tmp_path / "ledger.sqlite-wal", Room(ledger)
    with reading(tmp_path / "ledger.sqlite"):
        room.records.save("#10:1", "huge", "x" * 12_000_000)
        room.say("6")
    assert log.stat().st_size > 12_000_000
    # One write copies the log into the ledger, and the next starts it again.
    room.say("6")
    room.say("6")
    assert log.stat().st_size <= 5_000_000

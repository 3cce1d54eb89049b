"""What release 1 stored still opens whole. Its softcode is tried in live/test_upgrade.py."""

import csv
import io
import json
from contextlib import closing

import pytest

from mushbridge.basics.recorded import Player
from mushbridge.config import Config
from mushbridge.dice.system import OPTIONS
from mushbridge.ledger.database import open_for_writing
from mushbridge.protocol.messages import plain
from mushbridge.rulebook.ruleset import Ruleset
from tests.support import RELEASE_1, Room, copy_release


def entries(kind):
    lines = map(json.loads, (RELEASE_1 / "staff.jsonl").read_text().splitlines())
    return [entry for entry in lines if entry["kind"] in kind.split()]


ROLLS = [entry["record"] for entry in entries("roll private")]


@pytest.fixture(params=["as it was left", "after a daemon has opened it"])
def stored(request, tmp_path):
    copy_release(tmp_path)
    if request.param != "as it was left":
        open_for_writing(tmp_path / "ledger.sqlite").close()


@pytest.fixture
def room(tmp_path):
    """Release 1's players, a minute after its last roll."""
    copy_release(tmp_path)
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as ledger:
        room = Room(ledger)
        room.now = ROLLS[-1]["time"] + 60
        for throw in (throw for roll in ROLLS for throw in roll["throws"] if throw["player"]):
            room.players[throw["name"]] = Player(throw["player"], throw["name"])
        yield room


def test_the_sample_covers_what_release_1_could_roll():
    attempts = [throw["attempt"] for roll in ROLLS for throw in roll["throws"]]
    assert len({roll["ruleset"] for roll in ROLLS}) == 12 + 2
    assert {roll["audience"] for roll in ROLLS} == {"room", "named", "private", "staff", "blind"}
    options = {option for attempt in attempts for option in attempt.get("options", ())}
    assert options == {"wp", "spec", "9", "8", "noagain", "rote"} <= OPTIONS.keys()
    assert max(len(attempt.get("handfuls", ())) for attempt in attempts) == 4


@pytest.mark.parametrize(("export", "recomputed"), [("public", 36), ("staff", 42)])
def test_its_exports_verify(cli, export, recomputed):
    report = cli("verify", RELEASE_1 / f"{export}.jsonl")
    assert f"{recomputed} rolls recomputed" in report
    assert "The chain is whole" in report


@pytest.mark.usefixtures("stored")
def test_its_ledger_verifies_and_exports_the_same_chain(cli):
    assert "42 rolls recomputed" in cli("verify")
    assert "public rolls, beside the exact odds" in cli("fairness")
    for export in ("public", "staff"):
        assert cli("log", "--export", export) == (RELEASE_1 / f"{export}.jsonl").read_text()


def keeps(new, old):
    """Keys may be added; none may go or change."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


@pytest.mark.usefixtures("stored")
def test_the_log_keeps_every_key_and_column(cli):
    then = (RELEASE_1 / "log.jsonl").read_text().splitlines()
    for new, old in zip(cli("log", "--json").splitlines(), then, strict=True):
        assert keeps(json.loads(new), json.loads(old)), new
    rows = csv.reader(io.StringIO((RELEASE_1 / "log.csv").read_text()))
    for new, old in zip(csv.reader(io.StringIO(cli("log", "--csv"))), rows, strict=True):
        assert new[: len(old)] == old


def test_its_snapshots_are_written_back_byte_for_byte():
    for entry in entries("rules"):
        assert Ruleset.from_snapshot(entry["snapshot"]).snapshot == entry["snapshot"]


def test_its_config_rulesets_and_table_give_the_rules_that_it_rolled():
    config = Config.load(RELEASE_1 / "mushbridge.toml")
    assert config.credentials("main").password == "Sample1password"
    assert "[{score}|{category}]" in config.games["main"].line
    for name in ("stars", "house"):
        (digest,) = {roll["rules"] for roll in ROLLS if roll["ruleset"] == name}
        assert config.library("main").load_live(name).digest == digest


def test_its_saved_rolls_and_open_challenge_still_work(room):
    assert "(private) Ann rolls Dexterity 3 + 2 = 5 dice at difficulty 7" in room.say("spot")
    assert "(to Bob) Ann rolls 6 dice with willpower" in room.say("punch")
    line = room.say("/answer 4", "Bob")
    assert "Dexterity 3 = 3 dice with willpower vs Bob with 4 dice at difficulty 7 (v20)" in line
    assert line.endswith("(roll 45) - a rematch")


def test_its_rolls_read_as_they_were_shown(room):
    assert "no roll 42" in room.say("/verify 42", "Wiz")
    room.records.mark_shown([ticket for ticket, _, _ in room.records.unshown()])
    for old in map(json.loads, (RELEASE_1 / "log.jsonl").read_text().splitlines()):
        assert old["line"] in room.say(f"/verify {old['id']}", "Wiz")


def test_its_unshown_reply_is_still_owed(room):
    ((_, _, reply),) = room.records.unshown()
    assert plain(reply.message.text).endswith("roll 42) - never shown")

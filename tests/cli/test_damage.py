"""A changed or damaged ledger: every check agrees, names the roll, and nothing else stops."""

import json
import sqlite3

import pytest

from mushbridge.config import Config
from mushbridge.doctor.files import check_files
from mushbridge.ledger import proof
from mushbridge.ledger.check import CANNOT_SHOW, seal_of
from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.verify import verify
from tests.support import TAMPERING, Room, flat

OPENING = '{"kind": "export", "version": 1}\n'


@pytest.fixture
def room(tmp_path):
    (tmp_path / "mushbridge.toml").write_text("")
    database = open_for_writing(tmp_path / "ledger.sqlite")
    room = Room(database)
    for _ in range(8):
        room.say("6")
    room.say("/seeds rotate", "Wiz")
    yield room
    database.close()


def ledger_fault(folder):
    checks = check_files(Config.load(folder / "mushbridge.toml"))
    return next((check.finding for check in checks if check.subject == "ledger" and check.mend), "")


def test_a_sound_ledger_verifies_everywhere_and_says_what_is_not_proved(cli, room, tmp_path):
    room.say("6")
    assert "Verified." in room.say("/verify 5", "Bob")
    assert "Not yet verified" in room.say("/verify 9", "Bob")
    assert CANNOT_SHOW in flat(room.say("/verify/proof 5", "Bob"))
    assert CANNOT_SHOW in " ".join(cli("verify").split())
    assert ledger_fault(tmp_path) == ""


@pytest.mark.parametrize("change", TAMPERING)
def test_no_check_passes_it_and_no_command_fails_on_it(cli, room, tmp_path, change):
    room.records.database.execute(TAMPERING[change])
    assert "NOT VERIFIED" in room.say("/verify 5", "Bob")
    assert "NOT VERIFIED" in cli("verify", fails=True)
    assert "\n  8 01-15 08:00 6@6: " in room.say("/log")
    assert "Your last" in room.say("/luck")
    assert "roll 9)" in room.say("6")
    for arguments in (["log"], ["log", "--json"], ["log", "--csv"], ["fairness"]):
        cli(*arguments, fails=None)


@pytest.mark.parametrize("change", ["cut short", "not an object", "not text", "bytes", "no throws"])
def test_a_record_that_cannot_be_read_is_named_and_the_rest_go_on(cli, room, tmp_path, change):
    room.records.database.execute(TAMPERING[change])
    report = cli("verify", fails=True)
    assert "7 rolls recomputed" in report
    assert "Roll 5 was altered or damaged" in report
    for said in (cli("log", fails=True), cli("fairness", fails=True), room.say("/log")):
        assert "Roll 5 is damaged" in said
        assert any(rest in said for rest in ("roll 8)", "\n  8 01-15", "7 public rolls"))
    if change != "no throws":
        assert "Roll 5 is damaged" in cli("log", "--export", "public", fails=True)
    assert "damaged" not in room.say("/log Ann", "Bob")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("UPDATE entries SET time = 'x' WHERE number = 5", "Roll 5 is filed under another time"),
        ("DELETE FROM rollers WHERE number = 5", "Roll 5 is filed under another time or player"),
        ("UPDATE heads SET number = 'x'", "The last entries were altered"),
    ],
)
def test_a_change_outside_the_records_is_found(cli, room, tmp_path, change, fault):
    room.records.database.execute(change)
    assert fault in cli("verify", fails=True)


def test_doctor_checks_the_last_roll_and_says_that_it_leaves_the_rest_to_verify(room, tmp_path):
    checks = check_files(Config.load(tmp_path / "mushbridge.toml"))
    assert ["mushbridge verify" in check.finding for check in checks if not check.tried] == [True]
    room.records.database.execute(TAMPERING["score"].replace("number = 5", "number = 8"))
    assert "Roll 8" in ledger_fault(tmp_path)


def test_doctor_does_no_more_work_on_a_longer_ledger(room, tmp_path, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_progress_handler(lambda: steps.append(1), 1)
        return database

    def work():
        steps.clear()
        assert ledger_fault(tmp_path) == ""
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", counting)
    room.say("6")
    short = work()
    for _ in range(100):
        room.say("6")
    assert 0 < work() <= short


def test_an_edit_to_its_kind_does_not_publish_a_private_roll(cli, room):
    room.say("/private 6 # hush")
    room.records.database.execute("UPDATE entries SET kind = 'roll' WHERE number = 9")
    assert "hush" not in cli("log", "--export", "public") + room.say("/verify 9", "Bob")


def relink(room, number, change, through):
    """Change a record, and work the links out again as far as roll `through`."""
    database, link = room.records.database, proof.FIRST_LINK
    rows = database.execute("SELECT position, kind, number, salt, record FROM entries").fetchall()
    for position, kind, each, salt, text in rows:
        record = json.loads(text)
        if each == number:
            change(record)
        link = proof.link(link, kind, each, seal_of(salt, record))
        update = "UPDATE entries SET record = ?, link = ? WHERE position = ?"
        database.execute(update, (json.dumps(record), link, position))
        if each == through:
            return
    database.execute("UPDATE heads SET link = ?", (link,))


def test_a_record_with_its_own_link_made_to_fit_is_caught_by_the_next(cli, room):
    relink(room, 5, lambda record: record.update(reason="forged"), through=5)
    assert room.say("/verify 5").startswith("In doubt: ")
    assert room.say("/verify 6").startswith("NOT VERIFIED: ")
    assert "NOT VERIFIED" in cli("verify", fails=True)


@pytest.mark.parametrize(
    ("typed", "forgery"),
    [
        ("6", lambda roll: roll["throws"][0].update(category="TRIUMPH")),
        ("6 vs Guard/4", lambda roll: roll["outcome"].update(margin=77)),
        ("6 vs Guard/4", lambda roll: roll["outcome"].update(winner=2)),
        ("/repeat=3 6", lambda roll: roll["throws"].pop()),
        ("/cofd/extended=3 6", lambda roll: roll["outcome"].update(total=777)),
    ],
)
def test_a_result_that_its_throws_do_not_give_fails_even_in_a_rewritten_chain(
    cli, room, typed, forgery
):
    room.say(typed)
    relink(room, 9, lambda record: None, through=-1)
    assert "Not yet verified" in room.say("/verify 9")
    relink(room, 9, forgery, through=-1)
    for said in (room.say("/verify 9"), cli("verify", fails=True)):
        assert "Roll 9 was altered: its throws give another outcome" in said


def test_a_damaged_private_roll_is_nobodys_business_but_staffs(room):
    room.say("/private 6")
    room.records.database.execute("UPDATE entries SET record = '{' WHERE number = 9")
    assert "no roll 9" in room.say("/verify 9", "Bob")
    assert "NOT VERIFIED" in room.say("/verify 9", "Wiz")


def test_a_damaged_reply_or_challenge_stops_nothing(room):
    room.records.keep_unshown("ticket", 0, room.reply("6 vs Bob"))
    room.records.database.executescript(
        "UPDATE unshown SET reply = 7; UPDATE invitations SET terms = 'x'"
    )
    assert room.records.unshown() == []
    assert "no such challenge" in room.say("/answer 4", "Bob")
    assert "Verified" in room.say("/verify 5")


def test_a_huge_line_is_refused_before_it_is_all_read(cli, tmp_path):
    with (tmp_path / "huge.jsonl").open("w") as file:
        file.write(OPENING)
        file.truncate(2**33)
    assert "line 2 is longer than the limit" in cli("verify", "huge.jsonl", fails=True)
    assert "line 2 is longer than the limit" in cli(
        "console", stdin="6\n" + "6" * 10**6, fails=True
    )
    assert "limit is 500" in cli("console", stdin="6" * 1000)


def test_endless_junk_ends_the_check():
    def junk():
        yield OPENING
        for _ in range(10_000):
            yield "junk"
        raise AssertionError("read to the end")

    assert verify(junk()).faults[0].startswith("Gave up at line 1,001")


@pytest.mark.parametrize(
    "arguments",
    [
        *("X", "--X", "verify X", "odds X", "odds 6 --ruleset X", "log --since X", "log --game X"),
        *("log --export X", "rulesets copy X", "tables show --row X", "tables diff X X"),
        *("console --stat X", "install X --print", "backup --config X", "chart X", "restore X"),
    ],
)
def test_an_error_never_quotes_a_huge_argument(cli, room, arguments):
    huge = [word.replace("X", "x y" * 33_000) for word in arguments.split()]
    assert len(cli(*huge, fails=True)) < 2000

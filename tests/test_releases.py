"""What each release stored still opens whole. Its softcode is tried in live/test_upgrade.py."""

import csv
import io
import json
import re
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest
from msgspec.structs import replace

from mushbridge.basics.recorded import Player, plain
from mushbridge.commands.by_game import ANY_POOL
from mushbridge.config import Config
from mushbridge.grammar.typed import OPTIONS
from mushbridge.kinds.kind import kind_of
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.records import Records
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset
from tests.support import RELEASES, Room, copy_release, flat

# The number of each release's last roll, whose reply was never shown.
LAST = {1: 42, 2: 78}
# How many rolls each export proves. The ledger proves as many as the staff export.
RECOMPUTED = {1: {"public": 36, "staff": 42}, 2: {"public": 60, "staff": 71}}


def only(release):
    return pytest.mark.parametrize("release", [release])


def read(release, name):
    return (RELEASES[release] / name).read_text("utf-8")


def objects(release, name):
    return [json.loads(line) for line in read(release, name).splitlines()]


def entries(release, *kinds):
    return [entry for entry in objects(release, "staff.jsonl") if entry["kind"] in kinds]


def rolls(release):
    return [entry["record"] for entry in entries(release, "roll", "private")]


def attempts(release):
    return [throw["attempt"] for roll in rolls(release) for throw in roll["throws"]]


@pytest.fixture(params=RELEASES, ids="release {}".format)
def release(request):
    return request.param


@pytest.fixture(params=["as it was left", "after a daemon has opened it"])
def stored(request, release, tmp_path):
    copy_release(tmp_path, release)
    if request.param != "as it was left":
        open_for_writing(tmp_path / "ledger.sqlite").close()


@pytest.fixture
def room(release, tmp_path):
    """The release's players, settings and rules, a minute after its last roll."""
    copy_release(tmp_path, release)
    config, made = Config.load(tmp_path / "mushbridge.toml"), rolls(release)
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as ledger:
        room = Room(ledger)
        room.game, room.now = config.games["main"], made[-1]["time"] + 60
        room.rules = LiveRules(config.library("main"))
        for throw in (throw for roll in made for throw in roll["throws"] if throw["player"]):
            room.players[throw["name"]] = Player(throw["player"], throw["name"])
        yield room


def test_the_sample_covers_what_release_1_could_roll():
    assert len({roll["ruleset"] for roll in rolls(1)}) == 12 + 2
    assert {r["audience"] for r in rolls(1)} == {"room", "named", "private", "staff", "blind"}
    options = {option for attempt in attempts(1) for option in attempt.get("options", ())}
    assert options == {"wp", "spec", "9", "8", "noagain", "rote"} <= set(OPTIONS)
    assert max(len(attempt.get("handfuls", ())) for attempt in attempts(1)) == 4


def test_the_sample_covers_what_release_2_could_roll():
    made = rolls(2)
    outcomes = [roll["outcome"] for roll in made]
    assert len({roll["ruleset"] for roll in made}) == 19 + 2
    assert {r["audience"] for r in made} == {"room", "named", "private", "staff", "blind", "code"}
    kinds = {outcome["kind"] for outcome in outcomes}
    assert kinds == {"single", "repeated", "extended", "opposed", "group", "initiative"}
    assert {outcome.get("stopped") for outcome in outcomes} == {None, "botch", "target", "limit"}
    assert {"tags", "called", "lots", "asked_by", "follows"} <= set().union(*outcomes)
    options = {option for attempt in attempts(2) for option in attempt.get("options", ())}
    assert options == {
        *("wp", "spec", "9", "8", "noagain", "rote", "adv", "dis"),
        *("edge", "double=9", "hunger=2", "stoke"),
    }
    terms = [term for outcome in outcomes for side in outcome["terms"] for term in side]
    assert {"stat", "handful", "untrained", "left_off", "scale"} <= set().union(*terms)
    assert any(roll["destination"] for roll in made)
    offline = [roll for roll in made if roll["offline"]]
    assert "BOTCH" in {roll["throws"][0]["category"] for roll in offline}
    assert any(roll["throws"][0]["result"].get("faces") for roll in offline)
    assert [roll["reason"] for roll in offline if not roll["rules"]] == ["an unknown table"]


@pytest.mark.parametrize("export", ["public", "staff"])
def test_its_exports_verify(cli, release, export):
    report = cli("verify", RELEASES[release] / f"{export}.jsonl")
    assert f"{RECOMPUTED[release][export]} rolls recomputed" in report
    assert "The chain is whole" in report


@pytest.mark.usefixtures("stored")
def test_its_ledger_verifies_and_exports_the_same_chain(cli, release):
    assert f"{RECOMPUTED[release]['staff']} rolls recomputed" in cli("verify")
    assert "public rolls, beside the exact odds" in cli("fairness")
    for export in ("public", "staff"):
        assert cli("log", "--export", export) == read(release, f"{export}.jsonl")


@pytest.mark.usefixtures("stored")
def test_its_rolls_are_counted(cli, release):
    shown = [roll for roll in rolls(release) if roll["id"] != LAST[release] and roll["rules"]]
    for name in ("newdice", "house", "v20"):
        throws = (throw for roll in shown if roll["ruleset"] == name for throw in roll["throws"])
        seen = Counter(each["category"] for each in throws if "handfuls" not in each["attempt"])
        rows = re.findall(r"(?m)^  (\S.*?) +(\d+) ", cli("stats", "--ruleset", name, "36500"))
        assert seen
        assert {word: int(times) for word, times in rows if times != "0"} == seen


KILLED_WHILE_MIGRATING = """
import os, pathlib
from mushbridge.ledger import database, throws

def add_some(index, rolls, add_all=throws.ThrowIndex.add_all):
    add_all(index, list(rolls)[:40])
    os.kill(os.getpid(), 9)

throws.ThrowIndex.add_all = add_some
database.open_for_writing(pathlib.Path("ledger.sqlite"))
"""


def test_a_migration_that_is_killed_leaves_its_ledger_as_it_was(cli, release, tmp_path):
    def contents():
        with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as ledger:
            return [*ledger.execute("PRAGMA user_version"), *ledger.iterdump()]

    copy_release(tmp_path, release)
    before = contents()
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MIGRATING], cwd=tmp_path)
    assert (killed.returncode, contents()) == (-signal.SIGKILL, before)
    open_for_writing(tmp_path / "ledger.sqlite").close()
    assert contents()[0] == (4,)
    assert "The chain is whole" in cli("verify")


def keeps(new, old):
    """Keys may be added; none may go or change."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


@pytest.mark.usefixtures("stored")
def test_the_log_keeps_every_key_and_column(cli, release):
    then = objects(release, "log.jsonl")
    for new, old in zip(cli("log", "--json").splitlines(), then, strict=True):
        assert keeps(json.loads(new), old), new
    rows = csv.reader(io.StringIO(read(release, "log.csv")))
    for new, old in zip(csv.reader(io.StringIO(cli("log", "--csv"))), rows, strict=True):
        assert new[: len(old)] == old


def test_its_snapshots_are_written_back_byte_for_byte(release):
    for entry in entries(release, "rules"):
        assert Ruleset.from_snapshot(entry["snapshot"]).snapshot == entry["snapshot"]


def reworded(text):
    """The two ways in which today's lines differ on purpose."""
    return re.sub(
        r"-1 (success|die)\b",
        lambda m: {"die": "-1 dice"}.get(m[1], "-1 successes"),
        text.replace("(to job", "(for job"),
    )


@pytest.mark.parametrize(
    ("release", "template", "words", "own"),
    [
        (1, "line", "[{score}|{category}]", ("stars", "house")),
        (2, "other_line", "({kind}, roll {id})", ("embers", "house")),
    ],
)
def test_its_config_rulesets_and_table_give_the_rules_that_it_rolled(release, template, words, own):
    config = Config.load(RELEASES[release] / "mushbridge.toml")
    assert config.credentials("main").password == f"Sample{release}password"
    assert words in getattr(config.games["main"], template)
    for name in own:
        (digest,) = {roll["rules"] for roll in rolls(release) if roll["ruleset"] == name} - {""}
        assert config.library("main").load_live(name).digest == digest


def test_release_2s_table_history_is_listed_and_can_be_gone_back_through(cli, tmp_path):
    copy_release(tmp_path, 2)
    _, *history = cli("tables", "history", "house").splitlines()
    assert [line.split(maxsplit=2)[2] for line in history] == [
        "6a17b62a1e9c, built by sam at the shell: A small table",
        "295706c27c00, built by sam at the shell: Fewer botches",
        "6a17b62a1e9c, rolled back by sam at the shell: Too kind",
    ]
    assert "is 295706c27c00" in cli("tables", "rollback", "house", "--to", "2957")
    _, *longer = cli("tables", "history", "house").splitlines()
    assert longer[:-1] == history


def test_its_saved_rolls_and_open_challenge_still_work(release, room):
    assert "(private) Ann rolls Dexterity 3 + 2 = 5 dice at difficulty 7" in room.say("spot")
    assert "(to Bob) Ann rolls 6 dice with willpower" in room.say("punch")
    line = room.say("/answer 4", "Bob")
    assert "Dexterity 3 = 3 dice with willpower vs Bob with 4 dice at difficulty 7 (v20)" in line
    assert line.endswith(f"roll {LAST[release] + 3}) - a rematch")


@only(2)
def test_its_open_ask_can_be_answered_and_is_summed_up_with_the_earlier_answer(room):
    line = room.say("/answer", "Carol")
    assert line.startswith("Carol (asked by Gail) rolls Wits 2 + 1 = 3 dice at difficulty 7")
    assert line.endswith("roll 79) - a creak")
    title, ann, carol = room.say("/ask", "Gail").splitlines()
    assert title == "Answers to wits+1@7 - a creak"
    assert ann == "  Ann: 1 success, SUCCESS (3 dice, roll 77)"
    assert carol.startswith("  Carol: ")
    assert carol.endswith("(3 dice, roll 79)")


@only(2)
def test_its_last_initiative_order_is_still_the_rooms(release, room):
    *_, last = (roll for roll in objects(release, "log.jsonl") if roll["kind"] == "initiative")
    assert last["line"] in room.say("/init")


def test_its_rolls_read_as_they_were_shown(release, room):
    assert f"no roll {LAST[release]}" in room.say(f"/verify {LAST[release]}", "Wiz")
    room.records.mark_shown([ticket for ticket, _, _ in room.records.unshown()])
    for old in objects(release, "log.jsonl"):
        assert flat(old["line"]) in flat(room.say(f"/verify {old['id']}", "Wiz"))


# Release 1's records lack the outcome that a line is made from.
@only(2)
def test_its_rolls_are_worded_again_exactly_as_they_were_stored(release, room):
    kept = (Ruleset.from_snapshot(entry["snapshot"]) for entry in entries(release, "rules"))
    rules = {ruleset.digest: ruleset for ruleset in kept}
    for old in rolls(release):
        roll = replace(room.records.roll(old["id"], SEES_ALL), line=())
        ruleset = rules[roll.rules] if roll.rules else Ruleset(roll.ruleset, ANY_POOL)
        line = kind_of(roll, ruleset).line(room.game)
        stored = [[reworded(text), colour] for text, colour in old["line"]]
        assert [[span.text, span.colour] for span in line] == stored


def test_each_game_keeps_the_last_change_of_rules_that_each_player_was_told_of(room):
    records, elsewhere = room.records, Records(room.records.database, "other")
    records.mark_told(["#10", "#11"], 1)
    records.mark_told(["#11"], 2)
    assert [records.last_told(dbref) for dbref in ("#10", "#11", "#12")] == [1, 2, 0]
    assert elsewhere.last_told("#10") == 0


def test_its_unshown_reply_is_still_owed(release, room):
    ((_, _, reply),) = room.records.unshown()
    assert plain(reply.message.text).endswith(f"roll {LAST[release]}) - never shown")

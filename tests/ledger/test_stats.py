"""`+roll/stats` and `mushbridge stats`, and the index of throws behind them."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from random import Random

import numpy
import pytest
from scipy.stats import binom

from mushbridge.basics.errors import Refusal
from mushbridge.grammar.stats import read_stats
from mushbridge.ledger import stats
from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.stats import Asked, Counts, tail
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.live import LiveRules
from tests.support import Room, blocks, edited_ruleset, ruleset

DAY = 24 * 60 * 60


def rows(said):
    """Each result's count, and what was expected of it."""
    found = re.findall(r"(?m)^  (\S.*?) +(\d+) +\S+% +([\d.]+) +\S+%$", said)
    return {word: (int(seen), float(expected)) for word, seen, expected in found}


def counted(said):
    return int(said.split()[0].replace("No", "0"))


@pytest.fixture
def room(tmp_path):
    (tmp_path / "mushbridge.toml").write_text("")
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA synchronous = OFF")
        yield Room(ledger)


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("", Asked()),
        ("@8", Asked(difficulty=8)),
        ("5 @ 8", Asked("", 5, 8)),
        ("Ann", Asked("Ann")),
        ("diff 8", Asked(difficulty=8)),
        ("Pat 5 at difficulty 8 30", Asked("Pat", 5, 8, 30)),
        ("Pat 8", Asked("Pat", days=8)),
        ("Ann@8", Asked("Ann", None, 8)),
        ("Agent7@8", Asked("Agent7", None, 8)),
        ("30", Asked(days=30)),
        ("@8 1 day", Asked(difficulty=8, days=1)),
        ("Revs 7d", Asked("Revs", days=7)),
        ('"Guest 1" -1 vs 10, 30 DAYS', Asked("Guest 1", -1, 10, 30)),
    ],
)
def test_what_is_asked(typed, asked):
    assert read_stats(typed) == asked


@pytest.mark.parametrize("typed", ["@", "@x", "5@8@9", "@8 Ann", "30 days Ann", "3d6", "9" * 30])
def test_what_cannot_be_read_is_refused(typed):
    with pytest.raises(Refusal, match="in this order"):
        read_stats(typed)


def test_bad_input_gets_its_cause():
    room = Room()
    assert "must be 1 to 10, not 11" in room.refused("/stats @11")
    assert "days must be 1 to 36,500, not 0" in room.refused("/stats 0 days")
    assert "no player called 'Zed'" in room.refused("/stats Zed")


def test_the_counts_are_what_came_up_beside_the_odds_of_each_roll():
    room = Room(ruleset="storyteller")
    room.force(*[1] * 20, *[9] * 10, *[5, 5] * 10, 1)
    for typed in ("/repeat=20 1@8", "/repeat=10 1@8", "/repeat=10 2@6", "1d6 vs 3"):
        room.say(typed)
    # One die botches on a 1 and succeeds on 8 to 10. Two botch on 1 1, or a 1 and a 2 to 5.
    said = room.say("/stats @8")
    assert said.startswith("30 public storyteller rolls at difficulty 8 so far.")
    assert (rows(said)["BOTCH"], rows(said)["SUCCESS"]) == ((20, 3.0), (10, 9.0))
    assert "BOTCH came up too often for luck" in " ".join(said.split())
    assert "FAILURE came up too seldom" in said
    assert rows(room.say("/stats"))["BOTCH"] == (20, pytest.approx(3 + 10 * 0.09))
    assert "Too few rolls" in room.say("/stats 2@6")
    assert [counted(room.say(f"/stats {typed}")) for typed in ("2@6", "2@8", "me", "Bob")] == [
        *(10, 0, 40, 0)
    ]


def test_the_guide_shows_what_the_dice_say():
    room = Room()
    room.force(*[1] * 8, *[300] * 255, *[800] * 96, *[1000] * 41)
    for _ in range(20):
        room.say("/repeat=20 5@8")
    assert f"> +roll/stats @8\n<Dice> {room.say('/stats @8')}\n" in blocks("fairness", "text")


def test_tags_and_rolls_with_no_target_are_counted_and_fit_a_screen():
    room = Room()
    room.force(*[1] * 40, *[20] * 12)
    for typed in ["/v5/hunger=1/repeat=20 1"] * 2 + ["/d20/repeat=12 3"]:
        room.say(typed)
    assert rows(room.say("/stats/v5"))["BESTIAL FAILURE (tag)"] == (40, 4.0)
    assert rows(room.say("/stats/d20")) == {"Above average": (12, 6), "Average or below": (0, 6)}
    longest = room.say("/stats/v5 Ann 1@1 36500 days", "Wiz")
    assert max(map(len, f"<Dice> {longest}".splitlines())) <= 78


def test_each_roll_is_judged_by_its_own_rules_and_counted_since_the_last_change(
    cli, room, tmp_path, monkeypatch
):
    library = Library(tmp_path / "rulesets", tmp_path / "game-tables/main")
    room.say("/repeat=20 1@8")
    room.now += 5 * DAY
    monkeypatch.setattr("time.time", lambda: room.now)
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 0")
    cli("tables", "build")
    room.rules = LiveRules(library)
    room.say("/repeat=10 1@8")
    said = room.say("/stats", "Wiz")
    assert said.startswith("10 newdice rolls since the rules changed on 2027-01-20")
    assert rows(said)["BOTCH"] == (0, 0)
    assert cli("stats") == f"{said}\n"
    assert counted(room.say("/stats 4")) == 10
    botching = ruleset("newdice").table.rows[1, 8]
    thousandths = sum(band.last - band.first + 1 for band in botching if band.successes < 0)
    assert rows(room.say("/stats 6 days"))["BOTCH"][1] == round(20 * thousandths / 1000, 1)


def test_no_total_tells_a_player_of_a_roll_that_is_not_public_or_not_yet_shown(cli, room):
    def reports(who):
        return [room.say(f"/stats {typed}", who) for typed in ("", "@6", "Ann", "Bob", "9")]

    room.say("6")
    before = reports("Ann"), reports("Bob"), cli("stats", "--public", "Bob")
    for typed in ("/private 6", "/staff 6", "/blind 6", "6=Carol"):
        room.say(typed)
        room.say(typed, "Bob")
    room.records.keep_unshown("ticket", 0, room.reply("6", "Bob"))
    assert (reports("Ann"), reports("Bob"), cli("stats", "--public", "Bob")) == before
    assert list(map(counted, reports("Wiz"))) == [9, 9, 5, 4, 9]
    assert counted(cli("stats", "bob")) == 4
    room.records.mark_shown(["ticket"])
    assert counted(room.say("/stats Bob")) == counted(cli("stats", "--public", "bob")) == 1


def test_rare_attempts_are_left_out_first_and_owned_up_to(monkeypatch):
    monkeypatch.setattr(stats, "_MOST_ATTEMPTS", 2)
    room = Room(ruleset="d20")
    for typed in ("1 vs 1", "1 vs 2", "/repeat=3 1 vs 12", "1 vs 3", "/repeat=2 1 vs 20"):
        room.say(typed)
    said = room.say("/stats")
    assert (counted(said), "Left out: 3 rolls" in said) == (8, True)
    assert rows(said)["SUCCESS"][1] == pytest.approx(3 * 0.5 + 2 * 0.1)


@pytest.mark.parametrize("throws", [30, 1000, 1_000_000])
@pytest.mark.parametrize("chance", [0.002, 0.1, 0.5, 0.97])
def test_the_tail_is_the_binomials(throws, chance):
    for share in (1e-9, 1e-3, 0.2):
        high, low = (int(end(share, throws, chance)) for end in (binom.isf, binom.ppf))
        for seen, exact in [
            (high, binom.sf(high - 1, throws, chance)),
            (low, binom.cdf(low, throws, chance)),
        ]:
            bound = exact if abs(seen - throws * chance) >= 1 else 1
            assert tail(seen, throws * chance, throws) == pytest.approx(bound, rel=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_fair_dice_with_unequal_chances_are_blamed_under_once_in_a_hundred(seed):
    """The exact chance of an alarm, from the whole distribution of the count."""
    source = Random(seed)
    chances = [source.random() ** (1 + seed) for _ in range(source.choice((30, 200)))]
    exact = numpy.ones(1)
    for chance in chances:
        exact = numpy.convolve(exact, [1 - chance, chance])
    throws, mean = len(chances), sum(chances)

    def blamed(hits):
        seen = Counter(hit=hits, miss=throws - hits)
        return Counts(throws, seen, {"hit": mean, "miss": throws - mean}).strays()

    assert 0 < sum(chance for hits, chance in enumerate(exact) if blamed(hits)) < 0.01


def test_the_switch_takes_no_abbreviation_and_no_name_that_a_game_has_given(tmp_path):
    room = Room(ruleset="v20")
    assert room.say("/stat") == "Only staff can use /status."
    edited_ruleset(tmp_path, "v5", "hunger", "stats", called="own")
    room.rules = LiveRules(Library(tmp_path / "rulesets", None, "v20", ("own",)))
    assert "rolls 5 dice with stats 2" in room.say("/own/stats=2 5")
    edited_ruleset(tmp_path, "d20", "", "", called="stats")
    room.rules = LiveRules(Library(tmp_path / "rulesets", None, "v20", ("stats",)))
    assert "(stats)" in room.say("/stats 3")


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM throws WHERE number = 2",
        "UPDATE throws SET d1000 = d1000 % 1000 + 1",
        "UPDATE throws SET player = '#11:1'",
        "UPDATE throws SET time = 0",
        "INSERT INTO throws SELECT fall, time, number, 7, player, d1000 FROM throws",
        "UPDATE falls SET public = 1",
        "UPDATE falls SET came_to = 'x'",
        "UPDATE falls SET size = 'x'",
        "UPDATE names SET player = '#11:1'",
        "DELETE FROM names",
    ],
)
def test_verify_checks_the_index_against_the_records_and_a_restore_mends_it(cli, tmp_path, change):
    (tmp_path / "mushbridge.toml").write_text("")
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as ledger:
        room = Room(ledger)
        room.say("6")
        room.say("/private 5")
        sound = cli("verify"), cli("stats", "Ann")
        ledger.execute(change)
        assert re.match(r"\d|No|The ledger's index of throws is damaged", room.say("/stats"))
    assert "The index of throws differs" in cli("verify", fails=True)
    cli("backup", "copy")
    cli("restore", "copy")
    assert (cli("verify"), cli("stats", "Ann")) == sound


def test_counting_reads_no_record_and_no_throw_that_it_does_not_cover():
    room, steps = Room(), []
    database = room.records.database

    def work():
        steps.clear()
        database.set_progress_handler(lambda: steps.append(1), 1)
        assert counted(room.say("/stats Ann")) == counted(room.say("/stats 1 day")) == 1
        database.set_progress_handler(None, 1)
        return len(steps)

    def roll_long_ago(times):
        room.now -= 2 * DAY
        for _ in range(times):
            room.say("/repeat=20 6", "Bob")
        room.now += 2 * DAY

    room.force(*[500] * 500)
    room.say("6")
    roll_long_ago(1)
    short = work()
    roll_long_ago(20)
    reads_records = (sqlite3.SQLITE_READ, "entries")
    database.set_authorizer(lambda *asked: sqlite3.SQLITE_DENY * (asked[:2] == reads_records))
    assert work() <= short

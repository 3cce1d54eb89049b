"""Changing the rules in the game and at the shell. live/test_rules.py does so on a real game."""

import json
import re
from contextlib import closing
from dataclasses import replace

import pytest

from mushbridge.basics.recorded import plain
from mushbridge.commands import desk
from mushbridge.config import Config
from mushbridge.design.propose import propose
from mushbridge.ledger.database import open_for_writing
from mushbridge.protocol.messages import EVERYONE
from mushbridge.rulebook import worker
from mushbridge.rulebook.live import LiveRules
from tests.support import Room, blocks, edited_ruleset, flat, page, ruleset

SHIPPED = ruleset("newdice").table


class Game(Room):
    """A room whose rules are kept in a folder. Wiz and Jane are staff."""

    def __init__(self, folder, ledger=None):
        super().__init__(ledger)
        self.folder = folder
        self.library = Config.load(folder / "mushbridge.toml", required=False).library("main")
        self.rules = LiveRules(self.library)
        self.reload()

    def reload(self, **config):
        self.library = replace(self.library, **config)
        self.rules.reload(self.library)

    def reply(self, text, who="Ann", **more):
        return super().reply(text, who, staff=who in ("Wiz", "Jane"), **more)

    def wiz(self, text, who="Wiz"):
        said = self.say(f"/rules {text}", who)
        lines = said.splitlines()
        assert len(lines) <= 23, said
        return " ".join(said.split())

    def change(self, changes):
        number = re.match(r"Proposal (\d+)", self.wiz(f"propose {changes}"))[1]
        assert "is live" in self.wiz(f"adopt {number}")

    @property
    def table(self):
        return self.rules.current["newdice"].table

    def stored(self):
        return (self.library.tables / "history.json").read_bytes()

    def word_for(self, d1000, roll="6@6"):
        self.force(d1000)
        self.say(roll)
        return self.last().throws[0].category


@pytest.fixture
def game(tmp_path, monkeypatch):
    # Starting a process for each proposal would take most of these tests' time.
    monkeypatch.setattr(desk, "work_out", propose)
    return Game(tmp_path)


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    return Game(tmp_path_factory.mktemp("game"))


@pytest.fixture
def strict(game):
    game.game = type(game.game)(approvals=2)
    return game


# On the shipped table, this d1000 gives six dice at difficulty 6 four successes.
FOUR = 100


def test_a_proposal_changes_nothing_until_it_is_adopted_and_an_undo_takes_it_back(game):
    assert game.word_for(FOUR) == "BONUS"
    said = game.wiz("propose BONUS from 5 # too easy")
    assert said.startswith("Proposal 1, by Wiz: BONUS from 5 # too easy BONUS from 5 (was 4).")
    assert said == game.wiz("show 1", "Jane")
    assert "Proposal 1, by Wiz" in game.wiz("show", "Jane")
    assert game.word_for(FOUR) == "BONUS"
    # The row is in docs/tables.md: 223 of 1000 give four or more, and 70 give five or more.
    now, then = game.say("/odds/proposal=1 6@6", "Wiz").split("Under proposal 1: ")
    assert re.search("BONUS +22.3%", now)
    assert re.search("BONUS +7.0%", then)

    assert "Proposal 1 is live, as change 1." in game.say("/rules/adopt 1", "Wiz")
    assert game.word_for(FOUR) == "SUCCESS"
    told = game.wiz("", "Ann")
    assert "1. 2027-01-15 08:00: too easy BONUS from 5 (was 4)." in told
    assert re.search(r"6@6: .*BONUS 22.3% -> 7.0%", told)
    assert "Wiz" not in told
    assert "adopted as proposal 1 by Wiz (#14) in the game" in game.wiz("")

    assert "It takes back change 1." in game.wiz("undo # a mistake")
    assert game.word_for(FOUR) == "BONUS"
    assert game.wiz("undo") == "There is no change to undo."


def test_the_ruleset_those_on_offer_and_rerolls_can_be_changed_and_outlast_a_reload(game, cli):
    assert "SUCCESSES and offline rolls would stop" in game.wiz("propose ruleset v20")
    game.change("ruleset v20, offer cofd, fate, reroll off")
    game.reload()
    assert (
        list(LiveRules(game.library).current) == list(game.rules.current) == ["v20", "cofd", "fate"]
    )
    assert "(v20)" not in game.say("/wp 6")
    assert game.last().ruleset == "v20"
    assert game.refused("/newdice 6") == "The newdice ruleset is not on offer in this game."
    assert game.refused("/reroll") == "This game does not allow rerolls."
    assert json.loads(cli("odds", "6", "--json"))["ruleset"] == "v20"
    # The admin's later edit wins, in that setting alone.
    game.reload(usual="fate")
    assert list(game.rules.current) == ["fate", "cofd"]
    game.wiz("undo")
    game.wiz("undo")
    game.reload()
    assert (game.rules.now.usual, len(game.rules.current)) == ("newdice", 22)
    assert game.reply("/reroll").roll


def test_a_report_says_what_a_roll_by_roll_count_would_hide(game):
    said = game.wiz("propose ruleset v5")
    assert "A roll means something else under v5" in said
    assert "rolls added" not in said
    assert "Every roll that names no difficulty" in game.wiz("propose default_difficulty = 8")
    assert "beats its target" in game.say("/rules/v5 propose SUCCESS from 1", "Wiz")
    assert "beats its target" not in game.say("/rules/fs3 propose GOOD SUCCESS from 4", "Wiz")
    assert "/help staff" in game.say("/help rules", "Wiz")
    assert "/help staff" not in game.say("/help rules")


def test_a_rebuild_says_that_it_replaces_an_imported_table(strict, cli, tmp_path):
    edited = edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2", "other")
    (tmp_path / "own.csv").write_text(cli("tables", "export", edited))
    cli("tables", "import", "own.csv")
    strict.say("/tables rebuild", "Wiz")
    assert "replaces one that was imported or repaired" in strict.wiz("show 1", "Jane")


def test_a_ruleset_that_the_config_left_out_can_be_offered_and_changed(game):
    game.reload(offered=())
    game.change("offer storyteller")
    said = game.say("/rules/storyteller propose BONUS from 5", "Wiz")
    assert "Under storyteller: BONUS from 5" in said
    game.wiz("adopt 2")
    game.force(10, 10, 10, 10)
    assert "4 successes, SUCCESS" in game.say("/storyteller 4")


def test_staff_can_study_and_change_a_ruleset_that_players_are_not_offered(game):
    game.change("offer none")
    for typed, who in (("/v20 6", "Wiz"), ("/odds/v20 6", "Ann"), ("/v20/rules", "Ann")):
        assert "not on offer" in game.refused(typed, who)
    # One die botches only on a 1.
    assert re.search("BOTCH +10.0%", game.say("/odds/v20 1@6", "Wiz"))
    assert "Under v20: BONUS from 2" in game.say("/rules/v20 propose BONUS from 2", "Wiz")
    now, then = game.say("/odds/proposal=2 2@6", "Wiz").split("Under proposal 2: ")
    assert re.search(r"\(v20\):\s+BONUS +0.0%", now)
    assert re.search(r"\(v20\):\s+BONUS +25.0%", then)
    game.wiz("adopt 2")
    assert list(game.rules.current) == ["newdice"]


def test_two_different_staff_must_agree_and_no_command_goes_round_them(strict, tmp_path):
    assert "2 staff must type: +roll/rules adopt 1" in strict.wiz("propose bad_dice = 2")
    for _ in range(2):
        assert "not live yet. Wiz agreed. 1 other staffer must" in strict.wiz("adopt 1")
    assert strict.table == SHIPPED
    assert "Wiz agreed. It waits for approval" in plain(strict.reply("6", "Jane").aside.text)
    assert not strict.reply("6", "Jane").aside
    assert not strict.reply("6", "Ann").aside
    assert "is live" in strict.wiz("adopt 1", "Jane")
    adopted = strict.table
    assert adopted.parameters.bad_dice == 2
    edited_ruleset(tmp_path, "newdice", "bonus_dice = 1", "bonus_dice = 2")
    for typed in ("/tables rebuild", "/tables rollback", "/rules undo"):
        assert "is not live yet" in strict.say(typed, "Wiz")
        assert strict.table == adopted
    assert "is live" in strict.wiz("undo", "Jane")
    assert strict.table == SHIPPED
    assert "Proposal 2 is out of date" in strict.wiz("adopt 2", "Jane")
    assert strict.table == SHIPPED


def test_the_shell_is_one_staffer_under_any_name(cli, tmp_path, monkeypatch):
    (tmp_path / "mushbridge.toml").write_text("version = 1\n[games.main]\napprovals = 2\n")
    monkeypatch.setattr(desk, "work_out", propose)
    cli("rules", "propose", "reroll off")
    for name in ("sam", "kim"):
        monkeypatch.setenv("SUDO_USER", name)
        assert "is not live yet" in cli("rules", "adopt", 1)


def test_two_staff_who_undo_together_take_back_one_change(game):
    game.change("reroll off")
    game.change("BONUS from 5")
    assert "that is now 2" in game.wiz("undo 1")
    assert "It takes back change 2" in game.wiz("undo 2 # too harsh")
    assert game.wiz("undo # too harsh", "Jane") == (
        "Wiz has just undone change 2. To take back change 1 as well: +roll/rules undo 1"
    )
    assert not game.rules.now.history.live.reroll
    assert "It takes back change 1" in game.wiz("undo 1", "Jane")


def test_a_proposal_from_before_another_step_is_worked_out_and_shown_again(strict):
    strict.wiz("propose bad_dice = 2")
    strict.wiz("adopt 1")
    strict.wiz("propose BONUS from 5")
    strict.wiz("adopt 2"), strict.wiz("adopt 2", "Jane")
    assert "out of date" in strict.say("/odds/proposal=1 6", "Wiz")
    for who in ("Jane", "Wiz"):
        said = strict.wiz("adopt 1", who)
        assert said.startswith("Nothing was adopted")
        assert "bad_dice is 2 (was 3)" in said
    # Wiz's first agreement was to something else.
    assert "not live yet" in strict.wiz("adopt 1", "Jane")
    assert "is live" in strict.wiz("adopt 1")
    assert strict.table.parameters.bad_dice == 2
    assert strict.rules.current["newdice"].definition.categories[0].at_least == 5


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("propose", "Say what to change"),
        ("propose botch @8 by half", "say =, <=, >= or x"),
        ("propose bad_dise = 2", "Did you mean bad_dice?"),
        ("propose ledger = 'elsewhere'", "no key 'ledger'"),
        ("propose approvals = 1", "no key 'approvals'"),
        ("propose bad_dice = 3", "would change nothing"),
        ("propose good @8 = 90%", "fails"),
        ("propose repair ../../etc/passwd", "Name a ruleset"),
        ("propose ruleset conf/rulesets/v20.toml", "no ruleset called"),
        ("propose ruleset v20, ruleset v5", "Name one ruleset"),
        ("propose offer none, offer v5", "or say all, or none"),
        ("propose offer storyteler", "Did you mean storyteller?"),
        ("propose reroll", "reroll on or reroll off"),
        (f"propose reroll off # {'x' * 201}", "limit is 200"),
        ("adopt 9", "no such proposal"),
        ("adopt", "Give the proposal's number"),
        ("undo all", "only the number of the last change"),
        ("aprove 1", "is not propose, show, adopt, drop or undo"),
    ],
)
def test_bad_input_gets_its_cause_and_changes_nothing(unchanged, monkeypatch, typed, cause):
    monkeypatch.setattr(desk, "work_out", propose)
    before = unchanged.stored()
    assert cause in unchanged.refused(f"/rules {typed}", "Wiz")
    assert unchanged.stored() == before


def test_only_staff_can_see_or_touch_a_proposal_and_few_can_wait(game, monkeypatch):
    monkeypatch.setattr(desk, "MOST_WAITING", 1)
    game.wiz("propose reroll off # a secret")
    before = game.stored()
    for typed in ("propose reroll off", "show", "show 1", "adopt 1", "drop 1", "undo"):
        assert "Only staff" in game.refused(f"/rules {typed}")
    assert "Only staff" in game.refused("/odds/proposal=1 6")
    assert "secret" not in game.wiz("", "Ann")
    assert "cannot be rolled" in game.refused("/proposal=1 6", "Wiz")
    assert "which is the limit" in game.wiz("propose BONUS from 5")
    assert game.stored() == before
    assert game.wiz("drop 1", "Jane") == "Proposal 1 is withdrawn."
    assert game.wiz("adopt 1") == "Proposal 1 was adopted or withdrawn."


def test_a_player_who_was_away_is_told_once_with_their_next_roll(game):
    game.change("reroll off # by vote")
    game.records.mark_told([game.players["Bob"].dbref, EVERYONE], 1)
    assert not game.reply("6", "Bob").aside
    assert not game.reply("/odds 6").aside
    told = game.reply("6").aside
    assert told.people == (game.players["Ann"].id,)
    assert plain(told.text) == (
        "The dice rules have changed: Rerolls are off. Why: by vote. See +roll/rules"
    )
    assert not game.reply("6").aside
    game.change("reroll on")
    game.records.mark_told([EVERYONE], 2)
    assert plain(game.reply("6", "Carol").aside.text).endswith("for 1 earlier change too.")


def test_no_later_build_or_reload_brings_back_what_was_undone(game, cli, tmp_path):
    path = edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2")
    path.write_text(path.read_text().replace("at_least = 4", "at_least = 5"))
    game.reload()
    assert (game.word_for(FOUR), game.table) == ("SUCCESS", SHIPPED)
    assert "Rebuilt and live" in game.say("/tables rebuild", "Wiz")
    assert game.table.parameters.bad_dice == 2
    cli("rules", "undo"), cli("rules", "undo")
    game.reload()
    assert "0 of 400 rolls change" in game.say("/tables rebuild", "Wiz")
    assert (game.word_for(FOUR), game.table) == ("BONUS", SHIPPED)
    path.write_text(path.read_text().replace("max = 40", "max = 12"))
    said = cli("tables", "build")
    assert "0 of 120 rolls change" in said
    assert "differs from the live rules in bad_dice and BONUS from" in said
    assert game.rules.recorded().loaded["newdice"].table.rows[6, 6] == SHIPPED.rows[6, 6]


def test_a_file_that_asked_for_what_staff_then_adopted_and_undid_does_not_ask_again(game, tmp_path):
    path = edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2")
    path.write_text(path.read_text().replace("at_least = 4", "at_least = 5"))
    game.change("bad_dice = 2")
    game.wiz("undo")
    game.say("/tables rebuild", "Wiz")
    assert (game.table, game.word_for(FOUR)) == (SHIPPED, "SUCCESS")


def test_an_undo_is_not_taken_for_a_proposal_that_would_do_the_same(strict):
    for number, floor in enumerate((5, 6, 5), 1):
        strict.wiz(f"propose BONUS from {floor}")
        strict.wiz(f"adopt {number}")
        if number < 3:
            strict.wiz(f"adopt {number}", "Jane")
    assert "Proposal 4 is not live yet" in strict.wiz("undo", "Jane")
    assert "Proposal 4, by Jane: undo change 2" in strict.wiz("show")


def test_a_new_word_is_no_new_result_and_stats_outlast_a_change_that_moves_no_odds(recorded):
    recorded.word_for(FOUR)
    recorded.change("reroll off")
    assert recorded.say("/stats").startswith("1 public newdice roll so far")
    said = recorded.wiz('propose BONUS.word = "GREAT", description = "No. #1" # why')
    assert "0 of 400 rolls change. Of 1 real roll, none would have changed" in said
    assert "->" not in recorded.wiz("adopt 2")
    assert recorded.rules.current["newdice"].definition.description == "No. #1"


def test_a_ruleset_called_rules_or_with_no_table_yet_is_no_obstacle(game, cli, tmp_path):
    edited_ruleset(tmp_path, "storyteller", "at_least = 4", "at_least = 5", "rules")
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2", "house")
    game.reload()
    assert "(rules)" in game.say("/rules 6")
    game.change("ruleset house")
    game.reload()
    assert (game.rules.now.usual, game.rules.now.faults) == ("house", {})
    assert game.rules.current["house"].table.parameters.bad_dice == 2


def test_an_edit_to_a_file_keeps_what_staff_changed_in_the_game(game, cli, tmp_path):
    game.change("BONUS from 5, bad_dice = 2")
    edited_ruleset(tmp_path, "newdice", "default_difficulty = 6", "default_difficulty = 7")
    game.reload()
    rules = game.rules.current["newdice"].definition
    assert (rules.default_difficulty, rules.categories[0].at_least) == (7, 5)
    assert rules.parameters.bad_dice == 2
    assert "default_difficulty" in game.wiz("", "Ann")
    cli("rulesets", "copy", "newdice", "twin")
    assert game.library.definition("twin") == rules


def test_a_new_file_is_a_step_that_can_be_undone(game, tmp_path):
    path = edited_ruleset(tmp_path, "storyteller", "at_least = 4", "at_least = 5", "harsh")
    game.reload()
    assert game.reply("/harsh 6").roll
    game.wiz("undo")
    game.reload()
    assert "not on offer" in game.refused("/harsh 6")
    path.write_text(path.read_text().replace("at_least = 5", "at_least = 6"))
    game.reload()
    assert game.reply("/harsh 6").roll
    path.unlink()
    game.reload()
    assert "harsh" not in game.rules.current


def test_a_broken_file_stops_only_its_own_ruleset_and_staff_are_told(game, cli, tmp_path):
    game.change("bad_dice = 2")
    adopted, table = game.table, game.library.live_table("newdice")
    table.write_text(table.read_text().replace("6@6 ", "6@6 9"))
    edited_ruleset(tmp_path, "storyteller", "[limits]", "[limits", "draft")
    game.rules = LiveRules(game.library)
    game.reload()
    assert game.table == adopted
    assert game.reply("/v20 6").roll
    assert game.refused("/draft 6").startswith("The draft ruleset is broken")
    told = plain(game.reply("6", "Wiz").aside.text)
    assert re.search("newdice ruleset has a fault, so its last sound rules.*row 6@6", flat(told))
    assert re.search("draft ruleset has a fault, so it cannot be rolled.*draft.toml", flat(told))
    assert "Ann rolls" in cli("console", stdin="6\n")
    assert "It is broken" in cli("rulesets", "list")
    assert "cofd" in cli("odds", "/cofd 6", "--ruleset", "v20")

    assert "Rolled back" in game.say("/tables rollback", "Wiz")
    assert (game.table, list(game.rules.now.faults)) == (adopted, ["draft"])
    game.reload(usual="draft")
    assert game.rules.now.usual == "newdice"


def test_a_table_that_is_mended_at_the_shell_stops_being_a_fault_with_no_reload(game, cli):
    game.change("bad_dice = 2")
    game.library.live_table("newdice").write_text("")
    game.reload()
    assert list(game.rules.now.faults) == ["newdice"]
    cli("tables", "rollback")
    assert game.rules.is_behind()
    assert game.rules.recorded().faults == {}


def test_where_the_usual_ruleset_was_never_sound_the_others_roll(tmp_path):
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = three")
    game = Game(tmp_path)
    assert game.refused("6").startswith("The newdice ruleset is broken")
    assert game.reply("/v20 6").roll
    assert "It is broken" in game.say("/help")
    assert "newdice" in game.say("/status", "Wiz")


def test_the_console_changes_only_a_copy_of_the_rules(game, cli):
    game.change("BONUS from 5")
    before = game.stored()
    said = cli("console", "--ruleset", "v20", stdin="/rules undo\n/rules undo\n/rules\n")
    assert "It takes back change 1" in said
    assert game.stored() == before


@pytest.mark.parametrize(
    ("stored", "cause"), [(b'{"version": 1, "st', "is damaged"), (b'{"version": 2}', "version 2")]
)
def test_a_history_that_cannot_be_read_is_refused_and_left_alone(game, cli, stored, cause):
    (game.library.tables / "history.json").write_bytes(stored)
    assert cause in cli("tables", "build", fails=True)
    assert cause in game.wiz("undo")
    assert game.reply("6").roll
    assert game.stored() == stored


@pytest.fixture
def recorded(game, tmp_path):
    with closing(open_for_writing(tmp_path / "ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA synchronous = OFF")
        yield Game(tmp_path, ledger)


def test_the_guides_show_what_the_dice_say(recorded):
    game = recorded
    d1000s = [n * 137 % 1000 + 1 for n in range(300)]
    game.force(*d1000s)
    for pool in range(2, 7):
        for _ in range(3):
            game.say(f"/repeat=20 {pool}@8")
    examples = blocks("tables", "")
    assert len(examples) == 3
    for example in examples:
        typed, shown = example.removeprefix("> +roll").split("\n", 1)
        said = f"<Dice> {game.say(typed, 'Wiz')}\n"
        # Another release of the solver may end a thousandth away.
        assert re.sub(r"[\d.#\s]+", " ", said) == re.sub(r"[\d.#\s]+", " ", shown), said
        for ours, theirs in zip(*(re.findall(r"([\d.]+)%", x) for x in (said, shown)), strict=True):
            assert float(ours) == pytest.approx(float(theirs), abs=0.5), said


@pytest.mark.parametrize("guide", ["staff", "tables"])
def test_each_change_that_a_guide_suggests_can_be_proposed(game, guide):
    table = page(guide).split("| Propose |")[1].split("\n\n")[0]
    changes = re.findall("`([^`]+)`", "".join(re.findall(r"(?m)\| (`.*) \|$", table)))
    assert len(changes) > 7
    # The goals and the repair are tried in tests/design, and the game offers all already.
    for change in (c for c in changes if not re.match("botch |success|mean|repair|offer all", c)):
        assert "To put it live" in game.wiz(f"propose {change}"), change


def test_the_shell_has_the_same_verbs_and_a_process_of_its_own_works_proposals_out(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("SUDO_USER", "sam")
    said = cli("rules", "propose", "BONUS from 5", "--note", "why not")
    assert said == cli("rules", "show", 1)
    assert said.endswith("To put it live: mushbridge rules adopt 1\n")
    assert "after adopt" in cli("rules", "--game", "other", "adopt", 1, fails=True)
    assert "is change 1. It is not live until the daemon" in cli("rules", "adopt", 1)
    assert "by sam at the shell: why not" in " ".join(cli("rules").split())
    assert Game(tmp_path).word_for(FOUR) == "SUCCESS"

    # This stands in for the package in that process alone.
    (tmp_path / "scipy.py").write_text("raise ModuleNotFoundError(name='scipy')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "design extra" in cli("rules", "propose", "botch x 0.5", fails=True)
    assert "Proposal 2" in cli("rules", "propose", "bad_dice = 2")
    assert "withdrawn" in cli("rules", "drop", 2)

    (tmp_path / "tomlkit.py").write_text("import os\nos.kill(os.getpid(), 9)")
    assert "ended by signal 9" in cli("rules", "propose", "reroll off", fails=True)
    (tmp_path / "tomlkit.py").write_text("import time\ntime.sleep(60)")
    monkeypatch.setattr(worker, "MOST_SECONDS", 0.2)
    assert "not worked out within" in cli("rules", "propose", "reroll off", fails=True)
    assert "No proposal" in cli("rules", "show")

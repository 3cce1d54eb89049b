import re
import subprocess
import sys
import tomllib
from random import Random

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.design.goals import Goal
from mushbridge.design.revision import revise
from tests.design import arithmetic
from tests.design.arithmetic import COMMON, amount
from tests.support import edited_ruleset, ruleset


def table(cli, subject):
    return arithmetic.from_csv(cli("tables", "export", subject))


def fit(cli, *goals, output="new.toml", more=(), fails=False):
    flags = [word for goal in goals for word in ("--goal", goal)]
    return cli("tables", "fit", *flags, "--output", output, *more, fails=fails)


def mean_shift(old, new):
    return sum(abs(amount(old[k], "mean") - amount(new[k], "mean")) for k in COMMON) / len(COMMON)


def test_halving_botches_is_one_goal_and_goes_live(cli, tmp_path):
    old = table(cli, "newdice")
    said = fit(cli, "botch x 0.5", output="rulesets/newdice.toml")
    assert "To put it live, run: mushbridge tables build newdice\n" in said
    # Asked again before it is built, it does not halve them twice.
    fit(cli, "Botches ×0,5", output="rulesets/newdice.toml")
    cli("tables", "build")
    new = table(cli, "newdice")
    chances = [(amount(old[key], "botch"), amount(new[key], "botch")) for key in COMMON]
    ratios = [now / was for was, now in chances if was > 0.02]
    assert 0.45 < min(ratios) <= max(ratios) < 0.55
    assert f"is {min(ratios):.2f} to {max(ratios):.2f} of what it was" in said
    assert mean_shift(old, new) < 0.095
    assert not arithmetic.faults(new)
    text = (tmp_path / "rulesets/newdice.toml").read_text()
    assert " ".join(tomllib.loads(text)["description"].split()) == (
        ruleset("newdice").definition.description
    )
    assert "# From best to worst" in text
    assert "0.8575" not in text
    assert text.count("botch x 0.5") == 1


def test_one_rolls_chance_moves_the_mean_little(cli):
    assert "botch 5@7 = 2%: 2.0% (was 4.7%)" in fit(cli, "botch 5@7 = 2%")
    old, new = table(cli, "newdice"), table(cli, "new.toml")
    assert amount(new[5, 7], "botch") == 0.02
    assert mean_shift(old, new) < 0.095


@pytest.mark.parametrize(("factor", "forced"), [(0.75, []), (0.5, [7]), (2, [9])])
def test_a_goal_for_one_difficulty_moves_only_those_that_it_must(cli, factor, forced):
    said = fit(cli, f"botch @8 x {factor}")
    old, new = table(cli, "newdice"), table(cli, "new.toml")

    def botches(rows, difficulty):
        return sum(amount(rows[pool, difficulty], "botch") for pool in range(1, 12))

    wanted = factor * botches(old, 8)
    assert botches(new, 8) == pytest.approx(wanted, rel=0.02)
    # A difficulty is in the way just if the goal takes difficulty 8 past it.
    passed = [d for d in range(1, 11) if d != 8 and (botches(old, d) < wanted) != (d < 8)]
    assert {key[1] for key in old if old[key] != new[key]} == {8, *forced} == {8, *passed}
    assert re.findall(r"The checks forced difficulty (\d) to move", said) == [*map(str, forced)]
    assert not arithmetic.faults(new)


def test_a_goal_that_forces_several_difficulties_leaves_the_rest():
    """For 40 dice to get a bonus so seldom, difficulty 6 must be harder than 9 now is."""
    old = ruleset("newdice")
    new = revise(old, ["bonus @6 <= 85%"], ruleset).ruleset
    assert {key[1] for key, row in old.rows().items() if new.rows()[key] != row} == {6, 7, 8, 9}


def test_botches_can_be_done_away_with(cli):
    fit(cli, "botch = 0%")
    new = table(cli, "new.toml")
    assert sum(amount(new[key], "botch") for key in COMMON) / len(COMMON) <= 0.001
    assert not arithmetic.faults(new)


@pytest.mark.parametrize("seed", range(12))
def test_random_goals_that_some_table_meets_are_met_soundly(cli, tmp_path, seed):
    """The goals are read off a table of the formula's own kind, so a fit exists."""
    chance = Random(seed)
    good, bad = chance.uniform(0.8, 1.15), chance.uniform(0.4, 1.6)
    (tmp_path / "hidden.toml").write_text(
        'system = "newdice"\n[parameters]\nbonus_dice = 1\nbad_dice = 3\n'
        f"good = {[round(good * (0.8575 - 0.07625 * d), 4) for d in range(1, 11)]}\n"
        f"bad = {[round(bad * (0.1 + d * d / 1500), 4) for d in range(1, 11)]}\n"
    )
    hidden, goals = table(cli, "hidden.toml"), []
    for subject in chance.sample(list(arithmetic.COUNTS), chance.randint(1, 3)):
        key = chance.randint(4, 11), chance.randint(4, 9)
        goals.append((subject, key, chance.choice(["=", "<=", ">="]), amount(hidden[key], subject)))
    written = [f"{value}" if s == "mean" else f"{100 * value:.1f}%" for s, _, _, value in goals]
    fit(
        cli,
        *(f"{s} {n}@{d} {how} {w}" for (s, (n, d), how, _), w in zip(goals, written, strict=True)),
    )
    new = table(cli, "new.toml")
    assert not arithmetic.faults(new)
    for subject, key, how, value in goals:
        got, slack = amount(new[key], subject), 0.0101 if subject == "mean" else 0.00101
        assert {"=": abs(got - value) <= slack, "<=": got <= value, ">=": got >= value}[how]


def test_a_limit_with_no_roll_holds_for_every_roll(cli):
    fit(cli, "botch <= 10%", "bonus @6 <= 99%")
    new = table(cli, "new.toml")
    assert max(amount(row, "botch") for row in new.values()) <= 0.1
    assert amount(new[40, 6], "bonus") <= 0.99


def test_a_games_own_words_and_another_ruleset(cli, tmp_path):
    edited_ruleset(tmp_path, "tinymux", '"BOTCH"', '"Dire Fumble"', "house")
    fit(cli, "dire fumbles 3@8 = 5%", more=("--ruleset", "house"))
    assert amount(table(cli, "new.toml")[3, 8], "botch") == pytest.approx(0.05, abs=0.00101)
    assert "plain_dice_after = 11" in (tmp_path / "new.toml").read_text()
    assert "tables repair v20" in fit(cli, "botch x 2", more=("--ruleset", "v20"), fails=True)


@pytest.mark.parametrize(
    ("goals", "blamed", "said"),
    [
        (["mean 6@6 = 2.5", "botch 5@7 = 2%", "botch 6@7 = 3%"], [1, 2], "conflict"),
        (["botch x 0.9", "bonus 1@6 = 50%"], [1], "cannot be met.*nearest gives 0.0%"),
    ],
)
def test_goals_that_cannot_be_met_are_named_and_nothing_is_written(
    cli, tmp_path, goals, blamed, said
):
    refusal = fit(cli, *goals, fails=True)
    assert re.search(said, refusal)
    assert [place for place, goal in enumerate(goals) if goal in refusal] == blamed
    assert not (tmp_path / "new.toml").exists()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("botch 5@7 2%", "botch 5@7 = 2%"),
        ("botch 5 vs 7 = 2%", "botch 5@7 = 2%"),
        ("bocth 5@7 should be under 2%", "botch 5@7 <= 2%"),
        ("halve botches", "botch x 0.5"),
        ("botch twice as often at difficulty 8", "botch @8 x 2"),
        ("6 dice at difficulty 7 should succeed 80% of the time", "success 6@7 = 80%"),
        ("1 die at 6 must succeed at least 50% of the time.", "success 1@6 >= 50%"),
        ("average 6@6 = 3", "mean 6@6 = 3"),
    ],
)
def test_a_mistyped_goal_is_offered_in_a_form_that_means_the_same(cli, typed, offered):
    assert fit(cli, typed, fails=True).strip().endswith(f"Try: {offered}")
    assert str(Goal.read(offered, ruleset("newdice"))) == offered


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("botch 5@7 = 2", "% sign: 2%."),
        ("botch = 0.5", "% sign: 0.5% or 50%."),
        ("botch 5 = 2%", "needs its difficulty"),
        ("botch 50@7 = 1%", "pools of 1 to 40"),
        ("botch 0@0 = 1%", "1 to 10"),
        ("botch -25%", "say =, <="),
        ("bonus 20% more", "say =, <="),
        ("botch half the time", "say =, <="),
        ("botch should not be under 2%", "say =, <="),
        ("botch 5@7 and 6@7 2%", "say =, <="),
        ("6 dice should succeed 80% of the time", "starts with"),
        ("unsuccessful 5@7 = 9%", "starts with"),
        ("crit 5@7 = 9%", "starts with"),
        ("botch x 0,4, bonus x 2", "by itself"),
        ("botch x -1", "more than 0"),
        ("botch = 1/0", "not a number"),
        ("mean = 50%", "not a percentage"),
        ("", "starts with"),
        ("botch x 2" + " " * 200 + "no", "200 characters"),
    ],
    ids=range(19),
)
def test_a_goal_whose_meaning_is_in_doubt_gets_its_cause_and_no_guess(typed, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        Goal.read(typed, ruleset("newdice"))
    assert "Try" not in str(refusal.value)


def test_edits_that_were_never_built_are_kept_and_an_import_is_warned_of(cli, tmp_path):
    edited_ruleset(tmp_path, "newdice", "bad_dice = 3", "bad_dice = 2")
    for number in (1, 2):
        said = fit(cli, "botch x 0.5", output="rulesets/newdice.toml")
        assert (f"kept as rulesets/newdice.toml.old{number}" in said, "Warning" in said) == (
            True,
            False,
        )
    assert "bad_dice = 2" in (tmp_path / "rulesets/newdice.toml.old1").read_text()
    (tmp_path / "t.csv").write_text(cli("tables", "export"))
    cli("tables", "import", "t.csv")
    assert "Warning: newdice's table was imported" in fit(cli, "botch x 0.5")


def test_a_file_that_is_no_ruleset_is_not_overwritten(cli, tmp_path):
    (tmp_path / "mushbridge.toml").write_text("version = 1\n")
    assert "left alone" in fit(cli, "botch x 0.5", output="mushbridge.toml", fails=True)
    assert (tmp_path / "mushbridge.toml").read_text() == "version = 1\n"


@pytest.mark.parametrize("command", [["fit", "--goal", "botch x 2"], ["repair", "storyteller"]])
def test_without_scipy_it_says_what_to_install(tmp_path, command):
    code = "import sys; sys.modules.update(scipy=None, numpy=None); import mushbridge.__main__"
    done = subprocess.run(
        [sys.executable, "-c", code, "tables", *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "pip install '.[design]'" in done.stderr

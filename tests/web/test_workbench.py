import tomllib
from urllib.parse import urlencode

import icepool
import pytest

from mushbridge.design.revision import revise, split_changes
from mushbridge.rulebook.library import Library
from tests.support import edited_ruleset, ruleset


def test_an_untouched_ruleset_passes_and_changes_nothing(site):
    verdict, difference = site.get("/workbench?good_6=40%25&bad_dice=03").notices
    assert verdict == "This proposal passes every check."
    assert difference == "Nothing changes. 0 of 400 rolls change."


def test_an_unsound_proposal_names_the_check_and_the_place(site):
    page = site.get("/workbench?ruleset=newdice&good_7=0.6")
    assert "fails botch-by-difficulty" in page.notices[0]
    assert "Here, 1@6 botches" in page.notices[0]
    assert "40 of 400 rolls change" in page.notices[1]
    verdict, evidence = page.rows("Checks")["botch-by-difficulty"]
    assert verdict == "FAILS"
    assert "1@7" in evidence
    # The charts move to the difficulty that was changed.
    good, bad = icepool.Die({1: 6, 0: 4}), icepool.Die({1: 199, 0: 1301})
    exact = 100 * (2 @ good - 3 @ bad).probability("<", 0)
    proposed = page.rows("Botch chance at difficulty 7")["1"][1]
    assert float(proposed.rstrip("%")) == pytest.approx(exact, abs=0.05)


def test_zodiac_with_the_sharp_parameters_is_zodiac_sharp(site):
    rows = site.get("/workbench?ruleset=zodiac&dice=10&a=0").rows("Mean and variance")
    assert rows["1"] == ["3.577", "3.797", "2.360", "2.687"]
    assert rows["10"] == ["17.423", "3.797", "18.640", "2.687"]


@pytest.mark.parametrize(("query", "top"), [("dice=14", 12), ("a=3", 6)])
def test_zodiacs_top_skill_follows_its_dice(site, query, top):
    file = tomllib.loads(site.get(f"/workbench.toml?ruleset=zodiac&{query}").body)
    assert file["limits"] == {"min": 1, "max": top}


def boxes(page):
    return {a["name"]: a for tag, a in page.tags if tag == "input"}


def test_every_mistake_is_named_by_its_label_and_marked_and_kept(site):
    page = site.get("/workbench?good_3=lots&bad_dice=21&good_6=&bad_2=40&good_5=0,45&bonus_dice=5")
    assert page.status == 400
    assert page.notices[0].split("\n") == [
        "Bad dice: Expected a whole number at most 20. It was 3.",
        "Good at 3: 'lots' is not a chance from 0% to 100%. It was 62.875%.",
        "Good at 6: It needs a value. It was 40%.",
        "Bad at 2: For 40 in a hundred, write 40%. It was 10.267%.",
    ]
    marked = {name: box["value"] for name, box in boxes(page).items() if "aria-invalid" in box}
    assert marked == {"bad_dice": "21", "good_3": "lots", "good_6": "", "bad_2": "40"}
    assert boxes(page)["bonus_dice"]["value"] == "5"
    assert "good @5 is 45% (was 47.625%)" in site.get("/workbench?good_5=0,45").notices[1]
    assert "at least 13 dice" in site.get("/workbench?ruleset=zodiac&a=6").notices[0]


def test_sending_the_form_untouched_keeps_the_exact_chances_and_the_description(site):
    sent = urlencode({name: box["value"] for name, box in boxes(site.get("/workbench")).items()})
    assert "bad_1=10.067%25" in sent
    assert site.get(f"/workbench?{sent}").notices[1] == "Nothing changes. 0 of 400 rolls change."
    file = tomllib.loads(
        site.get(f"/workbench.toml?{sent.replace('bad_dice=3', 'bad_dice=2')}").body
    )
    assert (file["parameters"]["bad"][0], file["parameters"]["bad_dice"]) == ("151/1500", 2)
    assert file["description"] == ruleset("newdice").definition.description


def test_zodiac_says_which_skills_come_and_go(site):
    more = site.get("/workbench?ruleset=zodiac&dice=30").notices
    assert "18 rolls added: skill 11 to skill 28" in more[1]
    fewer = site.get("/workbench?ruleset=zodiac&a=2").notices
    assert fewer[2] == "Skills 9 to 10 could no longer be rolled."


def test_the_workbench_starts_from_the_live_table_whatever_its_file_says(game, shell):
    def notices():
        return game.get("/workbench?ruleset=drift").notices[1:]

    edited_ruleset(game.folder, "newdice", "max = 40", "max = 5", "drift")
    shell(game.folder, "tables", "build", "drift")
    path = game.folder / "rulesets/drift.toml"
    path.write_text(path.read_text().replace("bad_dice = 3", "bad_dice = 2"))
    changed, note = notices()
    assert (changed, "file are not live" in note) == (
        "Nothing changes. 0 of 50 rolls change.",
        True,
    )
    (theirs,) = [link for link in game.get("/workbench?ruleset=drift").links if "bad_dice" in link]
    assert "bad_dice is 2 (was 3). 50 of 50" in game.get(f"/{theirs.split('#')[0]}").notices[1]
    (game.folder / "t.csv").write_text(shell(game.folder, "tables", "export", "drift").stdout)
    shell(game.folder, "tables", "import", "t.csv", "--ruleset", "drift")
    assert notices() == ["Nothing changes. 0 of 50 rolls change."]
    assert "The live table was imported" in game.get("/workbench?ruleset=drift").body
    assert "shape is dropped" in game.get("/workbench?ruleset=drift&bad_dice=1").notices[2]
    goal = "ruleset=drift&goal=botch+x+0.5"
    assert not any("dropped" in notice for notice in game.get(f"/workbench?{goal}").notices)
    assert (
        game.get(f"/workbench.toml?{goal}").body != game.get("/workbench.toml?ruleset=drift").body
    )


def test_goals_at_fault_are_marked_and_the_work_is_bounded(site):
    page = site.get("/workbench?goal=botch+5@7+%3D+2%25&goal=botch+6@7+%3D+3%25")
    assert (page.status, "conflict" in page.notices[0]) == (400, True)
    assert sum("aria-invalid" in attributes for _, attributes in page.tags) == 2
    assert "Try: botch 5@7 = 2%" in site.get("/workbench?goal=botch+5@7+2%25").notices[0]
    goals = "&".join(
        f"goal=botch+{n}@7+%3C%3D+{n}%25&goal=botch+@{n}+%3E%3D+9%25" for n in (7, 8, 9)
    )
    assert "in the time allowed" in site.get(f"/workbench?bad_dice=20&{goals}").notices[0]
    assert "limit here is 6" in site.get(f"/workbench?{goals}&goal=mean+x+2").notices[0]


def test_the_pasted_line_gives_the_table_that_the_page_showed(tmp_path, site_of):
    (tmp_path / "mushbridge.toml").write_text(
        '[games.main]\ncommand = "+dice"\n[games.main.limits]\ncharacters = 80\n'
    )
    site = site_of(tmp_path)
    form = "ruleset=tinymux&result_2=botch&at_2=8&relation_2=x&number_2=0,9&bad_8=14,1%25"
    line = site.get(f"/workbench?{form}").notices[-1]
    assert line == "+dice/rules/tinymux propose botch @8 x 0.9, bad @8 = 14,1%"
    pasted = revise(ruleset("tinymux"), split_changes(line.partition("propose")[2]), ruleset)
    (tmp_path / "shown.toml").write_text(site.get(f"/workbench.toml?{form}").body)
    assert Library().find(str(tmp_path / "shown.toml")).table == pasted.ruleset.table
    many = "&".join(f"bad_{d}=1{d - 1}%25" for d in range(1, 11))
    assert "and the game takes 80." in site.get(f"/workbench?{many}").notices[-1]


@pytest.mark.parametrize("goal", ["repair+storyteller", "description+%3D+Mine", "max+%3D+9"])
def test_a_goals_place_takes_no_other_change(site, goal):
    assert "A goal starts with" in site.get(f"/workbench?goal={goal}").notices[0]


def test_a_download_can_go_live_and_the_site_sees_each_table(game, shell):
    """With no bonus die and no bad dice, one die succeeds exactly as often as it is good."""

    def adopt(good):
        file = game.get(f"/workbench.toml?ruleset=newdice&bonus_dice=0&bad_dice=0&good_6={good}")
        assert file.headers["content-disposition"] == 'attachment; filename="newdice.toml"'
        (game.folder / "rulesets/house.toml").write_text(file.body)

    def build():
        done = shell(game.folder, "tables", "build", "house")
        assert done.returncode == 0, done.stderr

    def live():
        page = game.get("/odds?roll=1@6&ruleset=house")
        return page.rows("In short")["SUCCESS"][0], "not been rebuilt" in page.body

    adopt("0.41")
    build()
    assert live() == ("41.0%", False)
    adopt("0.42")
    assert live() == ("41.0%", True)
    build()
    assert live() == ("42.0%", False)


def test_a_table_too_costly_to_check_is_refused_before_it_is_built(site):
    chances = "&".join(f"good_{d}=1/99999999999999999999997" for d in range(1, 11))
    page = site.get(f"/workbench?ruleset=tinymux&plain_dice_after=100&{chances}")
    assert page.status == 400
    assert "too long to check" in page.notices[0]

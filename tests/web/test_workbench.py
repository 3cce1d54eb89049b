import tomllib

import icepool
import pytest


def test_an_untouched_ruleset_passes_and_changes_nothing(site):
    verdict, difference = site.get("/workbench?good_6=40%25&bad_dice=03").notices
    assert verdict == "This proposal passes every check."
    assert difference == "Changed: nothing. 0 of 400 rolls change."


def test_an_unsound_proposal_names_the_check_and_the_place(site):
    page = site.get("/workbench?ruleset=newdice&good_7=0.6")
    assert "fails botch-by-difficulty" in page.notices[0]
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


def test_a_mistake_keeps_what_was_typed(site):
    page = site.get("/workbench?good_3=lots&bad_dice=5")
    typed = {a["name"]: a["value"] for tag, a in page.tags if tag == "input"}
    assert (page.status, typed["good_3"], typed["bad_dice"]) == (400, "lots", "5")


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

"""The public rolls in Chromium. conftest.record_rolls says what is in the ledger."""

import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.web.browsing import PHONE, in_browser
from tests.web.games import play


@in_browser
def test_listing_a_players_rolls_by_name_and_day_and_turning_pages(game, page):
    def expect_rolls(first, last):
        expect(page.locator("tbody th").first).to_have_text(str(first))
        expect(page.locator("tbody th").last).to_have_text(str(last))

    page.goto(f"{game.address}/rolls")
    bars = page.locator(".chart").text_content()
    assert ("No target" in bars, "None" in bars) == (True, False)
    page.get_by_role("link", name="Ann").first.click()
    expect(page.locator("h1")).to_have_text("Public rolls by Ann")
    page.get_by_label("Last day").fill("2027-01-15")
    page.get_by_role("button", name="List rolls").click()
    expect_rolls(65, 16)
    page.get_by_role("link", name="Older rolls").click()
    expect_rolls(15, 1)
    page.get_by_role("link", name="Newer rolls").click()
    expect_rolls(65, 16)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save up to").click()
    assert download.value.path().read_text().count("Ann rolls") == 62

    page.get_by_label("First day").fill("2027-01-14")
    assert page.get_by_label("Last day").input_value() == "2027-01-15"
    page.get_by_label("Last day").fill("2027-01-14")
    page.get_by_role("button", name="List rolls").click()
    expect(page.get_by_text("No public roll matches.")).to_be_visible()


@in_browser
def test_the_number_box_takes_what_people_copy_and_leads_on_from_a_mistake(game, page):
    def look_up(typed):
        page.get_by_label("Roll number").fill(typed)
        page.get_by_role("button", name="Look up").click()

    page.goto(f"{game.address}/roll?id=seven")
    expect(page.get_by_role("alert")).to_contain_text("Roll number: 'seven' is not one.")
    assert page.get_by_label("Roll number").input_value() == "seven"
    look_up("#9999")
    expect(page.get_by_role("alert")).to_have_text("There is no public roll with that number.")
    assert page.get_by_role("link", name="All public rolls").get_attribute("href") == "./rolls"
    look_up("roll 65")
    expect(page.locator("h1")).to_have_text("Roll 65")

    # It is 100d1000. All of it is there, and none of it is off the side of the phone.
    total, _, dice, _ = page.locator("table").first.locator("td").all_inner_texts()
    faces = [int(face) for face in dice.split()]
    assert (len(faces), sum(faces)) == (100, int(total))
    box = page.locator("table").first.bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


@in_browser
def test_a_new_games_pages_are_empty_and_not_in_error(new_game, page):
    for path, said in (
        ("rolls", "Nobody has made a public roll yet."),
        ("seeds", "No seed has been committed yet."),
        ("fairness", "There are no public rolls to count yet."),
        ("stats?ruleset=v20", "No public v20 rolls so far."),
    ):
        assert page.goto(f"{new_game.address}/{path}").status == 200
        expect(page.get_by_text(said)).to_be_visible()
        assert page.locator(".bad").count() == 0
    assert new_game.get("/rolls.csv").csv() == [["Roll", "Result", "Time", "Player"]]


@in_browser
def test_an_initiative_order_has_a_line_and_counts_a_throw_for_each_character(
    serve, tmp_path, page
):
    script = [(1_800_000_000, "Wiz", "/init Ann, Rat/1d1+5=1d1 # ambush")]
    with serve(play(tmp_path, script)) as site:
        for address in ("rolls?player=ann", "roll?id=1"):
            page.goto(f"{site.address}/{address}")
            assert re.search(
                r"ambush\n *1\. Rat \(NPC\): 6 .*\n *2\. Ann: 1 ", page.inner_text("main")
            )
        page.goto(f"{site.address}/fairness")
        expect(page.get_by_text(re.compile("1 public roll.* 2 throws"))).to_be_visible()


@in_browser
def test_stats_are_narrowed_by_the_form_and_fit_a_phone(game, page):
    page.goto(f"{game.address}/stats")
    page.get_by_label("Player").fill("ann")
    page.get_by_label("Difficulty", exact=True).fill("6")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text("60 public newdice rolls by ann at difficulty 6")).to_be_visible()
    page.get_by_role("link", name="Chart BONUS").click()
    expect(page.get_by_role("heading", name="BONUS by difficulty").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@in_browser
def test_an_altered_rolls_mark_and_its_whole_line_fit_a_phone(serve, page, tmp_path):
    play(tmp_path, [(1_800_000_000, "Ann", "6")])
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE entries SET record = replace(record, '6 dice', '9 dice')")
    with serve(tmp_path) as site:
        page.goto(f"{site.address}/rolls")
        box = page.get_by_text("NOT VERIFIED. It reads: Ann rolls 9 dice").bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]

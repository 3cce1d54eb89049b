"""The odds pages in Chromium, at a phone's width and with JavaScript off."""

from playwright.sync_api import expect

from tests.web.browsing import DESKTOP, PHONE, in_browser


def show(page):
    page.get_by_role("button", name="Show").click()


def alert(page):
    return page.get_by_role("alert").inner_text()


@in_browser
def test_a_mistyped_roll_is_marked_and_the_advice_works(site, page):
    page.goto(f"{site.address}/odds?roll=6&roll=dex%2Bbrawl")
    assert alert(page).startswith("Compare with: There is no stat called 'dex' here")
    assert alert(page).endswith("Type each stat's number in its place, as in 3+2.")
    assert page.locator("[aria-invalid]").input_value() == "dex+brawl"
    for typed, offer, heading in (
        ("3d6, d20", "Compare 3d6 and d20", "2 rolls compared"),
        ("6 6", "Show 6+6", "Odds for 6 + 6 = 12 dice"),
    ):
        page.goto(f"{site.address}/odds?roll={typed}")
        assert page.get_by_label("Roll", exact=True).input_value() == typed
        assert "Put the second under “Compare with”" in alert(page)
        page.get_by_role("link", name=offer).click()
        expect(page.locator("h1")).to_contain_text(heading)


@in_browser
def test_too_many_rulesets_stay_ticked(site, page):
    ticked = "&".join(f"ruleset={name}" for name in ("v20", "cofd", "fs3", "v5", "newdice"))
    page.goto(f"{site.address}/botch?{ticked}&difficulty=6&upto=2")
    assert alert(page) == "Rulesets: There are 5, and the limit here is 4. Leave out 1."
    page.get_by_label("fs3").uncheck()
    show(page)
    expect(page.locator("h1")).to_have_text("Botch chance by pool")


@in_browser
def test_the_heat_map_can_change_to_a_ruleset_with_other_categories(site, page):
    page.goto(f"{site.address}/heatmap?category=bonus&upto=2")
    page.get_by_label("Ruleset").select_option("cofd")
    show(page)
    expect(page.get_by_text("cofd has no BONUS, so this shows SUCCESS.")).to_be_visible()
    assert page.get_by_label("Category").input_value() == "SUCCESS"


@in_browser
def test_a_broken_default_ruleset_closes_only_what_needs_it(new_game, page):
    for path in (
        "botch?upto=2",
        "lift?upto=2",
        "skills?upto=2",
        "heatmap?upto=2",
        "opposed?upto=2",
    ):
        assert new_game.get(f"/{path.replace('?', '.csv?')}").status == 200
    assert [new_game.get(f"/odds.csv?roll={roll}").status for roll in ("3d6", "/v20+6")] == [
        200
    ] * 2
    assert page.goto(f"{new_game.address}/odds").status == 200
    expect(page.get_by_text("The game's own ruleset, torn, cannot be read")).to_be_visible()

    assert page.goto(f"{new_game.address}/odds?roll=6@6").status == 503
    assert alert(page).startswith("The torn ruleset cannot be read.")
    show(page)
    expect(page.locator("h1")).to_have_text("Odds for 6 dice at difficulty 6 (newdice)")


@in_browser
def test_the_roll_on_show_is_in_its_box_to_be_compared_with(site, page):
    page.goto(f"{site.address}/odds")
    page.get_by_label("Compare with").fill("8@6")
    show(page)
    expect(page.locator(".answers p")).to_contain_text(["6 dice at", "8 dice at"])


@in_browser
def test_the_answer_is_on_a_phones_first_screen(site, page):
    """FiranMUX's row for 6@6 gives one success or more up to 918 on the d1000."""
    page.goto(f"{site.address}/odds?roll=6@6")
    expect(page.get_by_text("SUCCESS or better: 91.8%")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Roll", exact=True)).to_be_in_viewport(ratio=1)


@in_browser
def test_an_opposed_roll_shows_each_rulesets_answer_and_both_sides(site, page):
    """Of the 216 ways for 2d6 and 1d6 to fall, 181 put the 2d6 higher and 20 lower."""
    page.goto(f"{site.address}/odds?roll=2d6+vs+Guard/1d6&ruleset=newdice&ruleset=roll-under")
    expect(page.locator(".answers p")).to_contain_text(
        [f"(newdice) You win: {181 / 216:.1%}", f"(roll-under) You win: {20 / 216:.1%}"]
    )
    who_wins, *results = page.locator(".chart").all_text_contents()
    assert all(word in who_wins for word in ("Win", "Tie", "Loss", "(roll-under)"))
    assert [("You: 2d6" in chart, "Guard: 1d6" in chart) for chart in results] == [(True, True)] * 3
    assert ("at least" in results[1], "at most" in results[2]) == (True, True)


def saved(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@in_browser
def test_a_download_is_saved_under_a_name_that_says_what_it_is(site, page):
    page.goto(f"{site.address}/odds?roll=6@6")
    name, drawing = saved(page, "SVG: 6 dice")
    assert (name, drawing[:4]) == ("odds-6-dice-at-difficulty-6-newdice-6-at-6.svg", b"<svg")
    name, sheet = saved(page, "CSV: Every result")
    assert (name, sheet[:10]) == ("odds-every-result-6-at-6.csv", b"Successes,")

    page.goto(f"{site.address}/odds?roll=d4+vs+Zoë/d2")
    name, sheet = saved(page, "CSV: In short")
    assert name == "odds-in-short-d4-vs-zoe-d2.csv"
    assert sheet.startswith(b"\xef\xbb\xbfRoll,")
    assert b"Zo\xc3\xab" in sheet


@in_browser
def test_a_table_says_when_it_is_cut_off_and_only_then(site, page):
    page.goto(f"{site.address}/botch?upto=2")
    hint = page.get_by_text("Scroll sideways for all 10 columns")
    expect(hint).to_be_visible()
    page.set_viewport_size(DESKTOP)
    try:
        expect(hint).to_be_hidden()
    finally:
        page.set_viewport_size(PHONE)


@in_browser
def test_a_page_shows_only_what_makes_a_difference(site, page):
    page.goto(f"{site.address}/opposed?difficulty=8&upto=2")
    page.get_by_label("Ruleset").select_option("v5")
    show(page)
    expect(page.get_by_text("An opposed roll under v5 has no difficulty")).to_be_visible()
    assert "at difficulty" not in page.content()
    assert page.locator("[name=difficulty]").count() == 0

    page.goto(f"{site.address}/skills?ruleset=roll-under")
    titles = page.locator(".chart > title").all_text_contents()
    assert titles == ["Chance of each outcome by skill (roll-under)"]


@in_browser
def test_a_rulesets_switches_are_controls_and_what_is_assumed_is_said(site, page):
    """A hunger die shows 1 one time in ten, and one die alone cannot make three successes."""
    page.goto(f"{site.address}/odds?roll=1@3&ruleset=v5")
    expect(page.locator("h1")).to_have_text("Odds for 1 die, needing 3 (v5, no hunger)")
    page.get_by_label("Hunger").first.select_option("1")
    show(page)
    expect(page.locator(".answers")).to_contain_text("BESTIAL FAILURE 10.0%")

    page.goto(f"{site.address}/botch?ruleset=v5&ruleset=newdice&ruleset=v20&difficulty=6&upto=2")
    page.locator("select[name=switches]").select_option("1")
    page.get_by_label("/wp").check()
    show(page)
    assert page.locator("thead th").all_text_contents()[1:] == [
        "newdice at difficulty 6",
        "v20 /wp at difficulty 6",
        "v5 /hunger=1 needing 6",
    ]
    expect(page.get_by_text("newdice has no /wp or /hunger, so it is shown")).to_be_visible()
    assert "v20 /wp at difficulty 6" in saved(page, "SVG: Botch")[1].decode()


@in_browser
def test_the_ruleset_follows_the_menu_and_its_category_takes_one_submission(site, page):
    """Four or more 1s on six dice: 15 x 25 + 6 x 5 + 1 ways in 46,656."""
    page.goto(f"{site.address}/heatmap?upto=6")
    page.get_by_label("Ruleset").select_option("shadowrun")
    page.get_by_label("Category").select_option("ANY GLITCH")
    show(page)
    expect(page.locator("tbody tr").last.locator("td").first).to_have_text(f"{406 / 46656:.1%}")
    expect(page.get_by_text("ANY GLITCH is GLITCH and CRITICAL GLITCH together")).to_be_visible()

    def go(name):
        page.get_by_role("navigation").get_by_role("link", name=name).click()

    go("Botches")
    assert page.locator("thead th").all_text_contents() == ["Pool", "shadowrun"]
    go("Odds")
    expect(page.locator("h1")).to_contain_text("(shadowrun)")
    go("Skills")
    assert page.get_by_role("alert").count() == 0

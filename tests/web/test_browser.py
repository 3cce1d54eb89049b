"""The site in headless Chromium."""

import tomllib

from playwright.sync_api import expect

from tests.web.browsing import DESKTOP, PHONE, in_browser


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return tomllib.loads(download.value.path().read_text())["parameters"]


@in_browser
def test_filling_in_the_workbench_without_javascript(site, browser):
    with browser.new_page(viewport=DESKTOP, java_script_enabled=False) as page:
        page.goto(site.address)
        page.get_by_role("navigation").get_by_role("link", name="Workbench").click()
        page.get_by_label("Good at 7").fill("60%")
        page.get_by_role("button", name="Check the proposal").click()
        assert "fails botch-by-difficulty" in page.locator(".notice.bad").inner_text()
        expect(page.get_by_text("Here, 1@6 botches")).to_be_in_viewport(ratio=0.99)
        assert page.locator(".quote").count() == 0
        for waiver in page.get_by_role("checkbox").all():
            waiver.check()
        page.get_by_role("button", name="Check the proposal").click()
        expect(page.locator(".quote")).to_have_text(
            "+roll/rules propose good @7 = 60%, waive botch-by-difficulty, waive never-easier"
        )

        page.get_by_label("Good at 7").fill("much")
        page.keyboard.press("Enter")
        assert "Good at 7: 'much' is not a chance" in page.get_by_role("alert").inner_text()
        assert page.get_by_label("Good at 7").get_attribute("aria-invalid") == "true"

        page.get_by_label("Good at 7").fill("1/3")
        page.get_by_label("Bad dice", exact=True).fill("2")
        page.keyboard.press("Enter")
        assert "passes every check" in page.locator(".notice.good").inner_text()
        page.goto(page.url)
        assert page.get_by_label("Bad dice", exact=True).input_value() == "2"
        assert page.get_by_role("img", name="Botch chance at difficulty 6").is_visible()

        # What is in the boxes now, though it was never checked.
        page.get_by_label("Bonus dice").fill("4")
        parameters = downloaded(page, "Download the ruleset file")
        assert (parameters["bad_dice"], parameters["good"][6], parameters["bonus_dice"]) == (
            2,
            "1/3",
            4,
        )


@in_browser
def test_a_goal_is_built_from_choices_on_a_phone_and_leaves_nothing_when_dropped(site, page):
    page.goto(f"{site.address}/workbench")
    goal, meet = page.get_by_role("group", name="Goal 1"), page.get_by_text("Meet these goals")
    goal.get_by_label("Result").select_option(label="One success or more")
    goal.get_by_label("Dice").select_option("6")
    goal.get_by_label("Difficulty").select_option("7")
    goal.get_by_label("Number").fill("80")
    meet.click()
    assert page.get_by_role("alert").inner_text() == "Goal 1: A chance needs its % sign: 80%."
    goal.get_by_label("Number").fill("80%")
    page.get_by_label("Bad at 7").fill("13%")
    meet.click()
    expect(page.get_by_text("The goal 'success 6@7 = 80%' is met: 80.0%")).to_be_in_viewport()
    expect(page.locator(".quote")).to_have_text(
        "+roll/rules propose success 6@7 = 80%, bad @7 = 13%"
    )
    assert page.get_by_text("Goals make it").count() == 1
    fitted = downloaded(page, "Download the ruleset file")
    assert (fitted["bad"][6], fitted["good"][6] == "0.32375") == ("0.13", False)

    goal.get_by_label("Result").select_option(label="(no goal)")
    meet.click()
    expect(page.locator(".quote")).to_have_text("+roll/rules propose bad @7 = 13%")
    expect(page.get_by_text("Goal 1 has no result, so it is left out.")).to_be_visible()
    assert downloaded(page, "Download the ruleset file")["good"][6] == "0.32375"


@in_browser
def test_by_keyboard_on_a_phone_in_the_dark(game, browser):
    with browser.new_page(viewport=PHONE, color_scheme="dark") as page:
        complaints, fetched = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(game.address)
        for key in ("Tab", "Enter", "Tab"):
            page.keyboard.press(key)
        page.keyboard.type("+roll 3d6+2")
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="Odds for 3d6 + 2").wait_for()

        label = page.locator(".chart text", has_text="Chance (%)")
        assert label.evaluate("text => getComputedStyle(text).fill") == "rgb(233, 236, 242)"
        for path in ("", "botch", "lift", "skills", "workbench", "rolls", "roll?id=1", "seeds"):
            page.goto(f"{game.address}/{path}")
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        assert not complaints
        assert all(url.startswith(game.address) for url in fetched)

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
        expect(page.get_by_text("Here, 1@6 botches")).to_be_in_viewport(ratio=1)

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
def test_asking_for_half_the_botches_on_a_phone(site, page):
    page.goto(f"{site.address}/workbench")
    page.get_by_label("Botches").select_option(label="half as often")
    page.get_by_role("button", name="Meet these goals").click()
    expect(page.get_by_text("The goal “Botches: half as often” is met: ")).to_be_in_viewport()
    assert page.get_by_label("Botches").input_value() == "botch x 0.5"
    assert page.get_by_text("mushbridge tables build newdice").count() == 2
    fitted = downloaded(page, "Download a file that meets them")
    assert downloaded(page, "Download the ruleset file") == fitted
    assert 0.05 < float(fitted["bad"][5]) < 0.07

    # Each button takes what is in the other panel too.
    page.goto(f"{site.address}/workbench")
    page.get_by_label("Botches").select_option(label="half as often")
    assert downloaded(page, "Download the ruleset file") == fitted
    page.get_by_label("Bad dice", exact=True).fill("2")
    page.get_by_role("button", name="Meet these goals").click()
    expect(page.get_by_text("Changed: Bad dice = 2 (was 3) and the chances")).to_be_visible()


@in_browser
def test_goals_that_conflict_are_named_as_their_menus_name_them(site, page):
    page.goto(f"{site.address}/workbench?goal=bonus+x+0.5&goal=mean+x+1.1")
    assert (
        page.get_by_role("alert")
        .inner_text()
        .startswith(
            "The goals “Bonuses: half as often” and “Successes on average: a tenth more” conflict"
        )
    )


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

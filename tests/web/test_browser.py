"""The site in headless Chromium."""

import os
import shutil
import tomllib
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 360, "height": 740}


# Not a fixture: Playwright and pytest-twisted each switch greenlets, so it stays inside one test.
@contextmanager
def visiting(**settings):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(**settings)
        browser.close()


def test_filling_in_the_workbench_without_javascript(site):
    with visiting(java_script_enabled=False) as page:
        page.goto(site.address)
        page.get_by_role("navigation").get_by_role("link", name="Workbench").click()
        page.get_by_label("Good at 7").fill("60%")
        page.get_by_role("button", name="Check the proposal").click()
        assert "fails botch-by-difficulty" in page.locator(".notice.bad").inner_text()

        page.get_by_label("Good at 7").fill("much")
        page.keyboard.press("Enter")
        assert "good_7 cannot be 'much'" in page.get_by_role("alert").inner_text()

        page.get_by_label("Good at 7").fill("1/3")
        page.get_by_label("Bad dice").fill("2")
        page.keyboard.press("Enter")
        assert "passes every check" in page.locator(".notice.good").inner_text()
        page.goto(page.url)
        assert page.get_by_label("Bad dice").input_value() == "2"
        assert page.get_by_role("img", name="Botch chance at difficulty 6").is_visible()

        with page.expect_download() as download:
            page.get_by_role("link", name="Download the ruleset file").click()
        parameters = tomllib.loads(download.value.path().read_text())["parameters"]
        assert (parameters["bad_dice"], parameters["good"][6]) == (2, "1/3")


def test_by_keyboard_on_a_phone_in_the_dark(game):
    with visiting(viewport=PHONE, color_scheme="dark") as page:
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

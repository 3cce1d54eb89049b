"""The public rolls in Chromium. conftest.record_rolls says what is in the ledger."""

from playwright.sync_api import expect

from tests.web.browsing import in_browser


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

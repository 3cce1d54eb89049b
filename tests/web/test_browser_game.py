"""The site in Chromium, behind a proxy with a prefix, while a real game plays."""

from playwright.sync_api import expect
from pytest_twisted import ensureDeferred
from twisted.internet import reactor, threads
from twisted.web import proxy, resource, server

from tests.support import roll_number
from tests.web.browsing import on_thread


def behind_a_proxy(site, prefix):
    root = resource.Resource()
    root.putChild(prefix, proxy.ReverseProxyResource("127.0.0.1", site.port, b""))
    return reactor.listenTCP(0, server.Site(root, timeout=None), interface="127.0.0.1")


@ensureDeferred
async def test_a_rotation_and_an_adopted_proposal_show_under_a_prefix(stock, serve, browser):
    def browse(steps):
        return threads.deferToThread(on_thread, steps)

    await stock.install()
    await stock.start(publish_rolls=True)
    number = roll_number(await (await stock.player("Ann")).ask("+roll 6@6"))
    await stock.all_marked_shown()
    with serve(stock.folder) as site:
        listening = behind_a_proxy(site, b"dice")
        address, answers = f"http://127.0.0.1:{listening.getHost().port}/dice/", []
        page = await browse(browser.new_page)

        def go(name):
            page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()

        def find_the_roll():
            page.on("response", lambda response: answers.append((response.url, response.status)))
            page.goto(address)
            go("Rolls")
            page.get_by_role("link", name=str(number), exact=True).click()
            expect(page.get_by_text("Not yet verified:")).to_be_visible()

        def see_it_verified_and_the_odds():
            page.reload()
            expect(page.locator(".good")).to_contain_text("Verified:")
            assert "Not proved" not in page.inner_text("main")
            go("Odds")
            page.get_by_role("button", name="Show").click()
            expect(page.locator(".answers")).to_contain_text("BONUS 22.3%")

        def see_the_new_odds():
            """FiranMUX's row for 6@6 gives five successes or more up to 70 on the d1000."""
            page.reload()
            expect(page.locator(".answers")).to_contain_text("BONUS 7.0%")
            with page.expect_download() as download:
                page.get_by_role("link", name="CSV: Every result").click()
            assert download.value.url.startswith(address)

        try:
            await browse(find_the_roll)
            await stock.wizard.ask("+roll/seeds rotate")
            await browse(see_it_verified_and_the_odds)
            stock.wizard.send("+roll/rules propose BONUS from 5")
            await stock.wizard.sees("+roll/rules adopt 1")
            stock.wizard.send("+roll/rules adopt 1")
            await stock.wizard.sees("Proposal 1 is live")
            await browse(see_the_new_odds)
        finally:
            await browse(page.close)
            await listening.stopListening()
    assert {(url.startswith(address), status) for url, status in answers} == {(True, 200)}
    assert any(url.endswith("site.css") for url, _ in answers)

"""What holds for every page: downloads, headers, refusals, and text that stays text."""

import re
import threading
from urllib.parse import quote
from xml.etree.ElementTree import fromstring

import pytest
from twisted.web.test.requesthelper import DummyRequest

from mushbridge.web.server import MOST_WAITING, Server
from mushbridge.web.site import Response
from tests.support import flat

PAGES = ["", "odds", "botch", "lift", "skills", "heatmap?upto=2", "opposed?upto=2", "workbench"]
LEDGER_PAGES = ["rolls", "roll?id=1", "seeds", "fairness", "stats"]


@pytest.mark.parametrize("path", PAGES + LEDGER_PAGES)
def test_a_page_has_charts_tables_and_their_downloads(game, path):
    page = game.get(f"/{path}")
    assert page.status == 200
    charts = [link for link in page.links if ".svg?" in link]
    sheets = [link for link in page.links if ".csv?" in link and "table=" in link]
    assert len(charts) == [tag for tag, _ in page.tags].count("svg") > 0
    assert len(sheets) == len(page.tables) > 0
    names = {attributes["download"] for _, attributes in page.tags if "download" in attributes}
    assert len(names) == len(charts + sheets)
    drawing = fromstring(game.get(f"/{charts[-1]}").body)
    words = list(drawing.itertext())
    across, up = drawing.findtext("{*}desc").removeprefix("Across: ").split(". Up: ")
    assert across in words
    assert up.removesuffix(".") in words
    shown, saved = list(page.tables.values())[-1], game.get(f"/{sheets[-1]}").csv()
    assert [len(row) for row in saved] == [len(row) for row in shown]

    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert not {"script", "style"} & {tag for tag, _ in page.tags}
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    assert len(ids) == len(set(ids))
    for _, attributes in page.tags:
        assert "style" not in attributes
        assert "//" not in attributes.get("href", attributes.get("src", ""))


def test_the_front_page_explains_every_ruleset(site):
    page = site.get("/")
    assert [tag for tag, _ in page.tags].count("article") == 22
    assert "one d1000, looked up in a table" in page.body


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/odds?roll=6@11", "difficulty must be 1 to 10, not 11"),
        ("/odds?roll=3d6+2", "Roll: That is two rolls"),
        ("/odds?roll=dex", "no stat called 'dex'"),
        ("/odds?roll=%ff%00", "Expected something to roll"),
        ("/odds?roll=70000000d9000000", "the limit is 100"),
        ("/odds?roll=100d1000", "too long to work out"),
        ("/odds?roll=" + "1" * 501, "501 characters"),
        ("/odds?roll=" + "1" * 7000, "limit of 6,000 characters"),
        (
            "/odds?" + "&".join(f"roll={n}" for n in range(1, 8)),
            "Roll: There are 7, and the limit here is 6",
        ),
        ("/odds?roll=1&roll=2&roll=3&roll=4&ruleset=v20&ruleset=cofd", "the limit is 6"),
        ("/odds?roll=6&roll=50", "Compare with: The newdice ruleset takes pools of 1 to 40"),
        ("/odds?roll=/wp+6&ruleset=v20&ruleset=fs3", "(That is under fs3.)"),
        ("/odds?roll=2d20+adv", "Put /adv or /dis first, before the roll."),
        ("/odds?roll=6+/wp", "A switch goes first, before the roll."),
        ("/odds?roll=[[d6]]", "and give just the roll"),
        ("/odds?roll=3%231d20", "Here a # starts the reason."),
        ("/odds?roll=6/7", "as in (5+1)/2"),
        ("/odds?roll=6+x", "Join the parts of a roll with + or -"),
        ("/botch?switches=rot3", "There is no switch or ruleset /rot3"),
        ("/botch?ruleset=v5&switches=hunger=9", "/hunger"),
        ("/odds?rol=6", "Did you mean roll?"),
        ("/odds?ruleset=storyteler", "Did you mean storyteller?"),
        ("/odds.csv?table=4", "table: '4' is not a whole number from 1 to 3"),
        ("/odds.svg?chart=0", "chart: '0' is not a whole number from 1 to 2"),
        ("/botch?difficulty=hard", "Difficulty: 'hard' is not a whole number from 1 to 10"),
        ("/botch?difficulty=6&difficulty=7", "Difficulty: There are 2"),
        ("/botch?upto=41", "Pools up to: '41' is not a whole number from 2 to 40"),
        ("/botch?upto=%C2%B2", "is not a whole number"),
        ("/lift?ruleset=zodiac", "for pool rulesets, and zodiac is not one"),
        ("/skills?ruleset=newdice", "for skill rulesets"),
        ("/heatmap?category=great", "BONUS, SUCCESS, FAILURE or BOTCH"),
        ("/opposed?upto=21", "from 2 to 20"),
        ("/workbench?ruleset=v20", "not v20"),
        ("/workbench?good_6=1.5", "Good at 6: For 1.5 in a hundred"),
        ("/workbench?bad_dice=21", "Bad dice: Expected a whole number at most 20"),
        ("/workbench?bad_dice=few", "'few' is not a whole number"),
        ("/workbench?sides=6", "newdice has no parameter sides"),
        ("/workbench.toml?ruleset=zodiac&a=9", "needs at least 19 dice"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_parameter_gets_a_400_that_names_the_cause_and_keeps_the_form(site, path, cause):
    page = site.get(path)
    assert page.status == 400
    assert cause in page.notices[0]
    assert "form" in [tag for tag, _ in page.tags]


@pytest.mark.parametrize("path", ["/nowhere", "/odds.pdf", "/odds.toml", "/%ff", "/odds/6"])
def test_what_is_not_here_is_a_404(site, path):
    page = site.get(path)
    assert page.status == 404
    assert page.notices


def test_a_link_survives_a_chat_sites_tracker(site):
    assert site.get("/odds.csv?roll=6@6&utm_source=chat&fbclid=1").status == 200


def test_only_reading_is_allowed(site):
    assert site.get("/workbench", "POST", b"bad_dice=2").status == 405
    page = site.get("/site.css", "HEAD")
    assert (page.status, page.body) == (200, "")


def test_a_parameter_never_names_a_file(site):
    mine = site.folder / "mine.toml"
    mine.write_text('system = "storyteller"')
    for name in ("mine.toml", str(mine), "../mine"):
        assert "There is none called" in site.get(f"/odds?ruleset={quote(name)}").notices[0]


@pytest.mark.parametrize("path", ["/odds?roll=", "/odds?roll=6%23", "/botch?upto=", "/odds?", "/"])
def test_typed_text_stays_text(site, path):
    page = site.get(path + quote('"><marquee>{{7*7}}') + "=1" * path.endswith("?"))
    assert "marquee" in page.body
    assert "marquee" not in [tag for tag, _ in page.tags]
    assert ">49" not in page.body


def test_a_rulesets_words_stay_text_in_pages_charts_and_spreadsheets(game):
    (game.folder / "rulesets/odd.toml").write_text(
        'system = "storyteller"\ndescription = "<marquee>"\n'
        'categories = [{word = "<marquee>$x^$", at_least = 1}, {word = "=1+1"}]'
    )
    for path in ("/", "/odds?ruleset=odd"):
        assert "<marquee" not in game.get(path).body
    assert "<marquee>$x^$" in fromstring(game.get("/odds.svg?ruleset=odd").body).itertext()
    assert "'=1+1 (%)" in game.get("/odds.csv?ruleset=odd&table=1").csv()[0]


def test_a_files_name_is_short_and_plain_and_still_its_own(site):
    reasons = ['"\r\n;../', "Иван", "Ольга", "x" * 150, "x" * 151]
    headers = {
        site.get(f"/odds.csv?roll={quote(f'6 # {reason}')}").headers["content-disposition"]
        for reason in reasons
    }
    assert len(headers) == len(reasons)
    assert all(re.fullmatch(r'attachment; filename="[a-z0-9-]{,110}\.csv"', h) for h in headers)


def test_one_damaged_ruleset_closes_only_its_own_pages(game):
    (game.folder / "rulesets/torn.toml").write_text("system = ")
    assert game.get("/").notices == ["The torn ruleset cannot be read."]
    page = game.get("/odds?ruleset=torn")
    assert page.status == 503
    assert str(game.folder) not in page.body
    assert "torn.toml: this is not valid TOML" in (game.folder / "site.log").read_text()


class StalledSite:
    busy = Response("busy", status=503)

    def __init__(self):
        self.go, self.threads = threading.Event(), set()

    def respond(self, path, parameters):
        self.threads.add(threading.current_thread())
        self.go.wait()
        return Response("made")


class StillReactor:
    def callFromThread(self, *call):
        pass


def test_pages_are_made_in_a_few_threads_behind_a_bounded_queue():
    stalled = StalledSite()
    server = Server(StillReactor(), stalled)
    requests = [DummyRequest([]) for _ in range(MOST_WAITING + 1)]
    server._pool.start()
    try:
        answers = [server._page(request) for request in requests]
    finally:
        stalled.go.set()
        server._pool.stop()
    assert [answer == b"busy" for answer in answers] == [False] * MOST_WAITING + [True]
    assert requests[-1].responseCode == 503
    assert 1 <= len(stalled.threads) <= 2
    assert threading.current_thread() not in stalled.threads
    assert server._page(DummyRequest([])) != b"busy"


def test_a_long_legend_is_whole_so_that_two_opponents_differ(site):
    drawing = site.get("/odds.svg?roll=6+vs+Guard/4&roll=6+vs+Guard/5&ruleset=storyteller").body
    words = flat(" ".join(re.findall(r">([^<>]+)</text>", drawing)))
    for dice in (4, 5):
        assert f"6 dice vs Guard with {dice} dice at difficulty 6 (storyteller)" in words


@pytest.mark.parametrize("typed", ["3%231d20", "4d6-L", "3+2d6x3", "6@11+2"])
def test_a_page_gives_no_advice_that_works_only_in_a_game(site, typed):
    (said,) = site.get(f"/odds?roll={typed}").notices
    assert not re.search("/repeat|For a stat|two rolls|command", said)

"""Real `mushbridge web` processes on loopback, and their pages read as a visitor would."""

import csv
import http.client
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

import pytest

from mushbridge.commands.console import Console
from mushbridge.config import Config
from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.records import Records
from mushbridge.rulebook.live import LiveRules
from mushbridge.web.site import Site
from mushbridge.web.source import Source
from tests.web import browsing

MUSHBRIDGE = [sys.executable, "-m", "mushbridge"]
NOON = 1_800_000_000


class Answer(HTMLParser):
    """`tables` maps each table's title to its rows of text, the headings first."""

    def __init__(self, status, headers, body):
        super().__init__()
        self.status, self.headers, self.body = status, headers, body
        self.tags, self.links, self.notices, self.tables = [], [], [], {}
        self._text, self._title, self._notice = "", "", False
        if "text/html" in self.headers["content-type"]:
            self.feed(self.body)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        if tag in ("h2", "th", "td", "p"):
            self._text, self._notice = "", "notice" in attributes.get("class", "")
        if tag == "a":
            self.links.append(attributes["href"])
        elif tag == "tr":
            self.tables.setdefault(self._title, []).append([])

    def handle_data(self, data):
        self._text += data

    def handle_endtag(self, tag):
        if tag == "h2":
            self._title = self._text
        elif tag in ("th", "td"):
            self.tables[self._title][-1].append(self._text.strip())
        elif tag == "p" and self._notice:
            self.notices.append(self._text)

    def rows(self, title):
        """The rows of the one table whose title starts so, by their first cell."""
        (table,) = [rows for name, rows in self.tables.items() if name.startswith(title)]
        return {first: rest for first, *rest in table[1:]}

    def csv(self):
        return list(csv.reader(self.body.removeprefix("\ufeff").splitlines()))


@dataclass
class Served:
    port: int
    folder: Path

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}"

    def get(self, path, method="GET", body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as link:
            link.request(method, path, body)
            response = link.getresponse()
            return Answer(response.status, response.headers, response.read().decode())


class Unserved:
    """A folder's site in this process, which saves the second or two that a server takes."""

    def __init__(self, folder):
        self._site = Site(Source.of(Config.load(folder / "mushbridge.toml"), None))

    def get(self, address):
        path, _, parameters = address.removeprefix("/").partition("?")
        response = self._site.respond(path, parameters)
        assert response.status != 500
        return Answer(response.status, {"content-type": response.kind}, response.body)


@contextmanager
def serving(folder, *flags):
    log = folder / "site.log"
    with log.open("w") as errors:
        command = [*MUSHBRIDGE, "web", "--port", "0", *flags]
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True
        )
    with process:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
            assert port, log.read_text()
            yield Served(int(port[1]), folder)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert "Traceback" not in log.read_text()


def record_rolls(folder):
    """Rolls 1 to 64 are under a seed since revealed; 65 and 66 under the seeds in use."""
    config = Config.load(folder / "mushbridge.toml")
    with closing(open_for_writing(config.ledger)) as database:
        database.execute("BEGIN")
        records = Records(database, "main")
        rules = LiveRules(config.library("main"))
        console = Console(config.game("main"), rules, records, "", NOON)
        hidden = [f"/{switch} 9@2 # whispered" for switch in ("private", "staff", "blind")]
        for line in ["/storyteller 5@7 # <script>alert(1)</script>", *hidden, *["6@6"] * 60]:
            console.run(line, NOON)
        records.rotate(NOON + 60)
        for line in ["100d1000", "/private 9@2 # whispered"]:
            console.run(line, NOON + 60)
        database.execute("COMMIT")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The site with no config at all."""
    with serving(tmp_path_factory.mktemp("bare")) as served:
        yield served


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """The site of a game that publishes its rolls. Tests may add rulesets of their own."""
    folder = tmp_path_factory.mktemp("game")
    (folder / "mushbridge.toml").write_text("[games.main]\npublish_rolls = true\n")
    (folder / "rulesets").mkdir()
    record_rolls(folder)
    with serving(folder) as served:
        yield served


@pytest.fixture(scope="session")
def new_game(tmp_path_factory):
    """The site of a game that has yet to roll, and whose own ruleset has a slip in it."""
    folder = tmp_path_factory.mktemp("new")
    (folder / "mushbridge.toml").write_text('[games.main]\npublish_rolls = true\nruleset = "torn"')
    (folder / "rulesets").mkdir()
    (folder / "rulesets/torn.toml").write_text("system = ")
    with serving(folder) as served:
        yield served


@pytest.fixture
def serve():
    return serving


@pytest.fixture
def site_of():
    return Unserved


@pytest.fixture(scope="session")
def browser():
    with browsing.launched() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def page(browser):
    """Tests share one tab. Each starts by going to an address."""
    return browsing.phone(browser)


@pytest.fixture
def shell():
    def run(folder, *arguments):
        command = [*MUSHBRIDGE, *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes them all, so that the sites start once."""
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.xdist_group("web"))

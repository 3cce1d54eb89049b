"""Listing public rolls by player and by date."""

import pytest

from mushbridge.ledger.search import Wanted, public_rolls
from mushbridge.web import published
from tests.support import Room
from tests.web.games import play

DAY = 24 * 60 * 60
# The last second of 15 January 2027, in UTC.
MIDNIGHT = 1_800_057_599
ODD_NAMES = ["Zoë", "Иван", "A*", "[x]", "a?n", 'Q"\\', "=cmd", "<b>Al", "A&B #1"]


def numbers(site, query):
    return [int(row[0]) for row in site.get(f"/rolls.csv?{query}").csv()[1:]]


def test_a_player_is_found_on_either_side_but_not_as_an_npc_or_a_reason(tmp_path, site_of):
    script = [
        ("Bob", "6"),
        ("Ann", "6 vs Bob"),
        ("Bob", "/answer 5"),
        ("Ann", "6 vs Bob/4"),
        ("Ann", '6 # "name":"Bob"'),
        ("Wiz", "/for Bob=6"),
        ("Mary Jane", "6"),
    ]
    site = site_of(play(tmp_path, [(MIDNIGHT, *line) for line in script]))
    found = {name: numbers(site, f"player={name}") for name in ("bOB", "Ann", "Wiz", "Mary")}
    assert found == {"bOB": [5, 2, 1], "Ann": [4, 3, 2], "Wiz": [], "Mary": []}
    assert numbers(site, "player=Bob+(NPC)") == []
    assert [link for link in site.get("/roll?id=3").links if "player" in link] == [
        "rolls?player=Ann"
    ]
    heading, _, contest, _ = site.get("/rolls.csv?player=Bob").csv()
    assert (heading, contest[3]) == (["Roll", "Result", "Time", "Player"], "Ann, Bob")


def test_any_name_is_only_a_name_and_its_link_finds_it(tmp_path, site_of):
    site = site_of(play(tmp_path, [(MIDNIGHT, name, "6") for name in [*ODD_NAMES, "Ann"]]))
    page = site.get("/rolls")
    queries = [link.partition("?")[2] for link in page.links if link.startswith("rolls?player")]
    assert [numbers(site, query) for query in queries] == [[n] for n in range(10, 0, -1)]
    assert [numbers(site, f"player={name}") for name in ("ZOË", "иВАН", "*", "%00")] == [
        [1],
        [2],
        [],
        [],
    ]
    assert "b" not in [tag for tag, _ in page.tags]
    assert site.get("/rolls.csv?player==cmd").csv()[1][3] == "'=cmd"


def test_a_range_of_days_takes_in_both_ends(tmp_path, site_of):
    times = [MIDNIGHT - DAY, MIDNIGHT - DAY + 1, MIDNIGHT, MIDNIGHT + 1]
    site = site_of(play(tmp_path, [(time, "Ann", "6") for time in times]))
    assert numbers(site, "since=2027-01-15&until=2027-01-15") == [3, 2]
    assert numbers(site, "since=2027-01-15") == [4, 3, 2]
    assert numbers(site, "until=2027-01-14&player=ann") == [1]
    assert numbers(site, "since=0001-01-01&until=9999-12-31") == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("since=2027-02-30", "First day: '2027-02-30' is not a day."),
        ("since=2027-02-02&until=2027-02-01", "Last day: It is before the first day."),
        ("before=9&after=2", "before or after, not both"),
        ("most=2001", "from 1 to 2,000"),
    ],
)
def test_a_search_that_makes_no_sense(game, query, cause):
    page = game.get(f"/rolls?{query}")
    assert (page.status, cause in page.notices[0]) == (400, True)


def test_rolls_that_are_not_public_change_no_page_of_a_search(tmp_path, site_of):
    """Two games differ in who made the hidden rolls, on what day, and how many came last."""

    def pages(name, who, day, last):
        hidden = [(day, who, typed) for typed in ("/private 6", "/staff 6", "/blind 6", "6=Mary")]
        public = [(MIDNIGHT, "Ann", "1d2*0")]
        site = site_of(play(tmp_path / name, [*hidden, *public, *hidden, *public, *hidden * last]))
        filters = ["player=Bob", "player=Ann", "player=Mary", "since=2027-01-16", "most=1"]
        edges = ["", "before=5", "before=11", "after=0", "after=10"]
        found = [site.get(f"/rolls?{f}&{edge}") for f in filters for edge in edges]
        return [(page.status, page.links, page.notices, [*page.tables]) for page in found]

    assert pages("one", "Bob", MIDNIGHT + 1, 3) == pages("other", "Ann", MIDNIGHT, 0)


@pytest.fixture
def long_ledger(monkeypatch):
    """A roll a day for 200 days, and a site that searches 30 at a time. Bob's are every 70th."""
    monkeypatch.setattr(published, "WINDOW", 10)
    monkeypatch.setattr(published, "SEARCHED", 30)
    room = Room()
    for number in range(1, 201):
        # Roll 101 is recorded late, as an offline roll is.
        room.now = DAY * (95 if number == 101 else number)
        room.say("/private 6" if number % 3 == 0 else "6", "Bob" if number % 70 == 1 else "Ann")
    return room.records


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (Wanted(), [n for n in range(200, 0, -1) if n % 3]),
        (Wanted("Bob"), [71, 1]),
        (Wanted(since=DAY * 94, until=DAY * 96), [101, 95, 94]),
    ],
)
def test_turning_pages_either_way_meets_every_roll_once(long_ledger, wanted, expected):
    back = [published.listing(long_ledger, wanted, 7)]
    while back[-1].older:
        back.append(published.listing(long_ledger, wanted, 7, before=back[-1].older))
    forth = back[-1:]
    while forth[-1].newer is not None:
        forth.append(published.listing(long_ledger, wanted, 7, after=forth[-1].newer))
    for pages in (back, reversed(forth)):
        assert [roll.id for page in pages for roll in page.rolls] == expected


def test_a_search_reads_a_bounded_stretch_and_goes_straight_to_its_dates(long_ledger, monkeypatch):
    read = []

    def search(chain, asked, *more):
        read.extend(asked)
        return public_rolls(chain, asked, *more)

    monkeypatch.setattr(published, "public_rolls", search)
    nobody = published.listing(long_ledger, Wanted("Nobody"), 50)
    assert (sorted(read), nobody.older, nobody.cut_short) == (list(range(171, 201)), 171, True)
    early = published.listing(long_ledger, Wanted(until=DAY * 3), 50)
    assert ([roll.id for roll in early.rolls], early.older) == ([2, 1], None)

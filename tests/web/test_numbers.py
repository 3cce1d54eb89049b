"""The numbers on the pages, against published values, icepool and brute force."""

from fractions import Fraction
from itertools import product
from math import floor

import icepool
import pytest

# FiranMUX's published row for 6@6: the last d1000 of each band, from 7 successes down.
FIRAN_6_AT_6 = [1, 13, 70, 223, 477, 743, 918, 985, 999, 1000]


def shown(chance):
    tenths = floor(1000 * chance + Fraction(1, 2))
    if 0 < chance < 1 and tenths in (0, 1000):
        return ">99.9%" if tenths else "<0.1%"
    return f"{tenths // 10}.{tenths % 10}%"


def storyteller(pool, difficulty):
    return pool @ icepool.d10.map(lambda face: -1 if face == 1 else int(face >= difficulty))


def test_the_published_row_gives_the_bands_the_chances_and_the_categories(site):
    page = site.get("/odds?roll=6@6")
    bands, results = page.rows("d1000 bands"), page.rows("Every result")
    assert len(bands) == len(results) == 10
    for place, (before, last) in enumerate(zip([0, *FIRAN_6_AT_6], FIRAN_6_AT_6, strict=False)):
        assert bands[str(7 - place)] == [str(before + 1), str(last)]
        assert results[str(7 - place)] == [f"{(last - before) / 10}%", f"{last / 10}%"]
    short = page.rows("In short")
    words = ("BONUS", "SUCCESS", "FAILURE", "BOTCH", "Range")
    assert [short[word][0] for word in words] == ["22.3%", "69.5%", "6.7%", "1.5%", "-2 to 7"]


def test_or_better_is_added_after_the_columns_that_spreadsheets_know(site):
    heading, row = site.get("/odds.csv?roll=6@6&table=1").csv()
    assert heading[5:] == [
        "Range",
        "Mean",
        "Variance",
        "SUCCESS or better (%)",
        "FAILURE or better (%)",
    ]
    assert row[8:] == ["91.8", "98.5"]


@pytest.mark.parametrize(
    ("query", "headline"),
    [
        ("0&ruleset=pbta", f"PARTIAL HIT or better: {shown(Fraction(21, 36))}"),
        ("2&ruleset=cofd", "SUCCESS or better: 51.0%"),
        ("2@2&ruleset=v5", "SUCCESS: 25.0%"),
        ("35&ruleset=percentile", "SUCCESS: 35.0%"),
        ("3d6", "Average: 10.5"),
    ],
)
def test_the_answer_is_the_chance_of_succeeding_at_all(site, query, headline):
    assert f"<strong>{headline}</strong>" in site.get(f"/odds?roll={query}").body


def test_the_answer_keeps_tags_apart_since_they_add_to_no_total(site):
    said = "SUCCESS 25.0%, FAILURE 75.0%. Along with one of those: CRITICAL 1.0%"
    assert said in site.get("/odds?roll=2@2&ruleset=v5").body


def test_plain_dice_are_shown_once_for_each_way_of_judging_them(site):
    rulesets = "ruleset=newdice&ruleset=d20&ruleset=roll-under&table=1"
    assert [row[:2] for row in site.get(f"/odds.csv?roll=d20+vs+16&{rulesets}").csv()[1:]] == [
        ["1d20 against 16", "25"],
        ["1d20 against 16 or less", "80"],
    ]
    _, high, low = site.get(f"/odds.csv?roll=d4+vs+Imp/d2&{rulesets}").csv()
    assert high[:2] == ["1d4 vs Imp with 1d2 (newdice and d20)", "62.5"]
    assert low[:2] == ["1d4 vs Imp with 1d2 (roll-under)", "12.5"]


def test_an_opponents_results_follow_the_rollers(site):
    heading, first, *_ = site.get("/odds.csv?roll=d4+vs+Imp/d2").csv()
    assert heading[1::2] == ["Chance (%)", "Imp: 1d2: Chance (%)"]
    assert first == ["1", "25", "100", "50", "100"]


def test_six_opposed_rolls_fit_one_chart(site):
    rolls = "&".join(f"roll=d{sides}+vs+Imp/d{sides}" for sides in range(2, 8))
    assert "Imp: 1d7" in site.get(f"/odds.svg?{rolls}&chart=1").body


def test_3d6_against_d20(site):
    page = site.get("/odds?roll=3d6&roll=d20")
    assert page.rows("In short")["Mean"] == ["10.500", "10.500"]
    assert page.rows("In short")["Variance"] == ["8.750", "33.250"]
    assert page.rows("Every result") == {
        str(score): [
            shown(die.probability(test, score))
            for die in (3 @ icepool.d6, icepool.d20)
            for test in ("==", ">=")
        ]
        for score in range(1, 21)
    }


def test_rulesets_overlay_and_a_switch_picks_one(site):
    botch = shown(storyteller(5, 7).probability("<", 0))
    both = site.get("/odds?roll=5@7&ruleset=storyteller&ruleset=v20").rows("In short")
    assert both["BOTCH"] == [botch, shown(Fraction(6**5 - 5**5, 10**5))]
    typed = site.get("/odds?roll=%2Broll/storyteller+3%2B2+vs+7+%23+a+goblet")
    assert typed.rows("In short")["BOTCH"] == [botch]


def test_a_long_tail_is_gathered_and_nothing_is_lost(site):
    die = 3 @ icepool.d6.explode(depth=10)
    _, *rows, (tail, chance, _) = site.get("/odds.csv?roll=3d6!").csv()
    for score, exactly, at_least in rows:
        assert float(exactly) == pytest.approx(100 * die.probability(int(score)))
        assert float(at_least) == pytest.approx(100 * die.probability(">=", int(score)))
    assert tail == f"{int(rows[-1][0]) + 1} or more"
    assert float(chance) == pytest.approx(100 * die.probability(">", int(rows[-1][0])))


def test_a_wide_roll_is_grouped(site):
    rows = site.get("/odds?roll=d1000").rows("Every result")
    assert len(rows) == 100
    assert rows["11 to 20"] == ["1.0%", "99.0%"]


def test_tinymux_shows_the_row_that_it_really_looks_up(site):
    page = site.get("/odds?roll=13@1&ruleset=tinymux")
    lasts = [int(last) for _, last in page.rows("d1000 bands").values()]
    assert lasts == [38, 177, 415, 667, 850, 946, 985, 997, 999, 1000]
    assert "2 dice more are plain d10s" in page.body


def test_storyteller_botches_at_difficulty_9(site):
    query = "ruleset=storyteller&difficulty=9&upto=6"
    rows = site.get(f"/botch?{query}").rows("Botch chance")
    assert [row[0] for row in rows.values()] == [
        f"{p}%" for p in (10.0, 15.0, 17.5, 18.7, 19.2, 19.4)
    ]
    heading, *lines = site.get(f"/botch.csv?{query}").csv()
    assert heading == ["Pool", "storyteller (%)"]
    assert [round(float(p), 2) for _, p in lines] == [10, 15, 17.5, 18.71, 19.23, 19.37]


def test_with_no_difficulty_there_is_a_line_for_each(site):
    assert site.get("/botch?ruleset=storyteller&upto=8").rows("Botch chance") == {
        str(pool): [shown(storyteller(pool, d).probability("<", 0)) for d in range(1, 11)]
        for pool in range(1, 9)
    }


def test_the_lift_in_dice_over_diff(site):
    rows = site.get("/lift?ruleset=dice-over-diff&difficulty=7").rows("Chance of success")
    assert [rows[pool] for pool in "789"] == [
        ["82.9%", "+3.0"],
        ["94.4%", "+11.4"],
        ["95.0%", "+0.7"],
    ]


def test_a_fixed_difficulty_is_kept_and_named(site):
    heading, first, *_ = site.get("/lift.csv?ruleset=cofd&ruleset=v20&difficulty=4").csv()
    assert heading[1::2] == ["cofd: Success (%)", "v20 at difficulty 4: Success (%)"]
    assert first[1::2] == ["30", "70"]


def test_zodiac_by_skill(site):
    page = site.get("/skills?ruleset=zodiac&ruleset=zodiac-sharp")
    moments = page.rows("Mean and variance")
    assert moments["1"] == ["3.577", "3.797", "2.360", "2.687"]
    assert moments["6"] == ["11.269", "7.184", "11.409", "8.348"]
    assert moments["10"] == ["17.423", "3.797", "18.640", "2.687"]
    kept = [icepool.d20.pool(12)[skill] for skill in range(1, 11)]
    assert page.rows("Results at each skill (zodiac)") == {
        str(face): [shown(die.probability(face)) for die in kept] for face in range(1, 21)
    }


def test_roll_under_shows_what_the_skill_changes(site):
    totals = [sum(faces) for faces in product(range(1, 7), repeat=3)]
    chances = [shown(Fraction(sum(t <= skill for t in totals), 216)) for skill in range(19)]
    rows = site.get("/skills?ruleset=roll-under").rows("Chance of each outcome")
    assert [success for success, _ in rows.values()] == chances
    # The table that the page no longer shows is still at its address.
    *_, (word, *successes), _ = site.get("/skills.csv?ruleset=roll-under&table=2").csv()
    assert (word, [f"{float(p):.1f}%" for p in successes]) == ("SUCCESS", chances[:11])


def test_percentile_is_charted_as_far_as_its_die_goes(site):
    _, *rows = site.get("/skills.csv?ruleset=percentile&table=3").csv()
    assert rows == [[str(n), str(min(n, 99)), str(max(100 - n, 1))] for n in range(101)]
    assert site.get("/skills.csv?ruleset=percentile&table=3&upto=120").csv()[-1][:2] == [
        "120",
        "99",
    ]


@pytest.mark.parametrize("name", ["zodiac", "cofd", "v5", "fs3"])
def test_an_opposed_grid_names_no_difficulty_that_it_ignores(site, name):
    sheet = site.get(f"/opposed.csv?ruleset={name}&difficulty=3&upto=2")
    assert f"opposed-chance-that-you-win-{name}-" in sheet.headers["content-disposition"]


def test_a_difficulty_that_a_ruleset_cannot_take_is_pointed_out(site):
    page = site.get("/botch?ruleset=cofd&ruleset=v20&difficulty=4&upto=2")
    assert page.notices == [
        "cofd has no difficulty to choose, so 4 makes no difference to it.",
    ]


def test_the_heat_maps(site):
    page = site.get("/heatmap?ruleset=storyteller&category=success&upto=6")
    for title, most in (("Chance of SUCCESS (", 3), ("Chance of SUCCESS or better", 99)):
        assert page.rows(title) == {
            str(pool): [
                shown(die.probability("<=", most) - die.probability("<=", 0))
                for die in (storyteller(pool, difficulty) for difficulty in range(1, 11))
            ]
            for pool in range(1, 7)
        }


@pytest.mark.parametrize(
    ("query", "sizes", "standing"),
    [
        ("ruleset=storyteller&difficulty=8", range(1, 5), lambda pool: storyteller(pool, 8)),
        ("ruleset=roll-under", range(5), lambda skill: skill - 3 @ icepool.d6),
    ],
)
def test_the_opposed_grids(site, query, sizes, standing):
    page = site.get(f"/opposed?{query}&upto=4")
    for title, test in (("Chance that you win", ">"), ("Chance of a tie", "==")):
        assert page.rows(title) == {
            str(ours): [
                shown((standing(ours) - standing(theirs)).probability(test, 0)) for theirs in sizes
            ]
            for ours in sizes
        }


def test_tags_are_on_the_odds_botch_and_heat_map_pages(site):
    short = site.get("/odds?roll=/hunger=1+4@2&ruleset=v5").rows("In short")
    assert (short["SUCCESS"], short["MESSY CRITICAL (tag)"]) == (["68.8%"], ["2.7%"])
    assert site.get("/botch?ruleset=exalted&difficulty=2").rows("Botch")["3"] == ["9.1%"]
    assert site.get("/botch?ruleset=fs3").rows("Botch")["4"] == ["0.4%"]
    assert site.get("/heatmap?ruleset=shadowrun&category=glitch").rows("Chance")["4"][0] == "0.6%"
    hungry = site.get("/botch?ruleset=v5&difficulty=2&switches=/hunger=1")
    assert hungry.rows("Botch")["4"] == ["5.0%"]
    assert "Chance of SUCCESS (v5, no hunger)" in site.get("/heatmap?ruleset=v5").tables
    assert site.get("/lift?ruleset=v5&difficulty=2").rows("Chance")["4"][0] == "68.8%"


@pytest.mark.parametrize(
    "name", ["fs3", "shadowrun", "exalted", "v5", "fate", "pbta", "percentile"]
)
def test_every_page_that_a_custom_rulesets_card_links_to_opens(site, name):
    links = [link for link in site.get("/").links if link.endswith(f"ruleset={name}")]
    assert len(links) >= 3
    assert [link for link in links if site.get(f"/{link}").status != 200] == []


HARD = """
version = 1
system = "custom"
categories = [{ word = "SUCCESS", at_least = 1 }, { word = "BOTCH" }]
[parameters]
takes = "pool"
against = "hard"
score = "hits"
switches = { hard = {} }
dice = [{ number = "pool", sides = 6, count = { hits = "face >= 5" } }]
"""


def test_a_switch_that_moves_the_target_moves_the_charts(site_of, tmp_path):
    (tmp_path / "mushbridge.toml").write_text("[games.main]\n")
    (tmp_path / "rulesets").mkdir()
    (tmp_path / "rulesets" / "steep.toml").write_text(HARD)
    # Three dice give no hit 8 times in 27, and one hit 12 times.
    botch = [shown(Fraction(8 + 12, 27))]
    site = site_of(tmp_path)
    asked = "ruleset=steep&switches=/hard"
    assert site.get(f"/botch?{asked}").rows("Botch")["3"] == botch
    assert site.get(f"/heatmap?{asked}&category=botch").rows("Chance")["3"] == botch


def test_roll_under_is_given_at_most(site):
    """3d6 comes to 10 or less in 108 ways of 216."""
    heading, *rows = site.get("/odds.csv?roll=12&ruleset=roll-under").csv()
    assert (heading[2], {row[0]: row[2] for row in rows}["10"]) == ("At most (%)", "50")


def test_opposed_reaches_ordinary_percentile_skills(site):
    heading, *rows = site.get("/opposed.csv?ruleset=percentile").csv()
    wins = {row[0]: dict(zip(heading, row, strict=True)) for row in rows}
    ways = sum(
        ours <= 65 and (theirs > 45 or 65 - ours > 45 - theirs)
        for ours in range(1, 101)
        for theirs in range(1, 101)
    )
    assert float(wins["65"]["Their skill 45 (%)"]) == pytest.approx(ways / 100)


def test_a_saved_chart_or_table_says_what_it_assumes_and_leaves_out(site):
    assert site.get("/botch.csv?ruleset=v20&switches=wp").csv()[0] == ["Pool", "v20 /wp (%)"]
    chart = site.get("/heatmap.svg?ruleset=shadowrun&category=glitch").body
    assert "GLITCH, not CRITICAL GLITCH" in chart

"""Every system's odds against icepool or brute force, and its rolls against its odds."""

import itertools
import random
from collections import Counter
from fractions import Fraction
from math import comb, sqrt

import icepool
import pytest

import mushbridge
from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.commands.analysis import order_from
from mushbridge.dice.distribution import Budget
from mushbridge.rulebook.library import Library
from tests.support import ruleset, scripted

d6, d10, d20 = icepool.d6, icepool.d10, icepool.d20


def attempt(name, text):
    return order_from(text, ruleset(name)).side.attempt


def odds(name, text):
    return ruleset(name).odds(attempt(name, text))


def chances(die):
    return {score: Fraction(ways, die.denominator()) for score, ways in die.items() if ways}


def storyteller(pool, difficulty):
    return pool @ d10.map(lambda face: -1 if face == 1 else int(face >= difficulty))


@pytest.mark.parametrize("pool", [1, 2, 5, 8, 11, 40])
@pytest.mark.parametrize("difficulty", range(1, 11))
def test_storyteller_and_dice_over_diff(pool, difficulty):
    plain = storyteller(pool, difficulty)
    assert odds("storyteller", f"{pool}@{difficulty}").chances() == chances(plain)
    patched = plain.map(lambda n: n if n > 0 else int(n == 0)) if pool > difficulty else plain
    assert odds("dice-over-diff", f"{pool}@{difficulty}").chances() == chances(patched)


@pytest.mark.parametrize(("pool", "difficulty"), [(1, 1), (6, 6), (8, 7), (40, 10), (100, 3)])
def test_the_newdice_formula(pool, difficulty):
    good = Fraction("0.8575") - Fraction("0.07625") * difficulty
    bad = Fraction(1, 10) + Fraction(difficulty**2, 1500)
    expected = Counter()
    for up, down in itertools.product(range(pool + 2), range(4)):
        expected[up - down] += (
            comb(pool + 1, up)
            * good**up
            * (1 - good) ** (pool + 1 - up)
            * comb(3, down)
            * bad**down
            * (1 - bad) ** (3 - down)
        )
    assert ruleset("newdice").definition.parameters.exact(pool, difficulty).chances() == expected


def test_tinymux_is_the_table_then_plain_dice():
    ends = [0, 38, 177, 415, 667, 850, 946, 985, 997, 999, 1000]
    assert odds("tinymux", "14@1").chances() == {
        15 - step: Fraction(last - first, 1000)
        for step, (first, last) in enumerate(itertools.pairwise(ends))
    }
    eleven = icepool.Die(
        {b.successes: b.last - b.first + 1 for b in ruleset("newdice").table.rows[11, 7]}
    )
    assert odds("tinymux", "15@7").chances() == chances(
        eleven + 4 @ d10.map(lambda face: int(face >= 7))
    )
    assert odds("tinymux", "6@6").chances() == odds("newdice", "6@6").chances()


@pytest.mark.parametrize("switches", ["", "/wp", "/spec", "/wp/spec"])
@pytest.mark.parametrize("difficulty", [1, 2, 6, 10])
@pytest.mark.parametrize("pool", [1, 4])
def test_v20_by_brute_force(pool, difficulty, switches):
    rules, asked = ruleset("v20"), attempt("v20", f"{switches} {pool}@{difficulty}")
    ways = Counter()
    for faces in itertools.product(range(1, 11), repeat=pool):
        hits = sum(f >= difficulty and f > 1 for f in faces) + ("spec" in switches) * faces.count(
            10
        )
        score = max(hits - faces.count(1), 0) + ("wp" in switches)
        score = -1 if 1 in faces and not hits and "wp" not in switches else score
        assert rules.roll(asked, scripted(*faces)).score == score
        ways[score] += 1
    assert rules.odds(asked).chances() == {s: Fraction(n, 10**pool) for s, n in ways.items()}


def cofd_die(again, depth=10):
    more = cofd_die(again, depth - 1) if depth else icepool.Die([0])
    return d10.map(lambda face: more + 1 if face >= again else int(face >= 8))


@pytest.mark.parametrize(("switch", "again"), [("", 10), ("/9", 9), ("/8", 8), ("/noagain", 11)])
def test_cofd(switch, again):
    one = cofd_die(again)
    assert odds("cofd", f"{switch} 5").chances() == chances(5 @ one)
    assert odds("cofd", f"{switch}/wp -1").chances() == chances(2 @ one)
    assert odds("cofd", f"{switch}/rote 3").chances() == chances(3 @ one.reroll([0], depth=1))


def test_the_chance_die():
    one = d10.map(lambda face: {1: -1, 10: 1}.get(face, 0))
    assert odds("cofd", "0").chances() == odds("cofd", "/8 -4").chances() == chances(one)
    assert odds("cofd", "/rote 0").chances() == chances(one.reroll([0], depth=1))


@pytest.mark.parametrize("skill", range(1, 11))
def test_skill_systems(skill):
    expected = {
        "zodiac": d20.pool(12)[skill],
        "zodiac-sharp": d20.pool(10)[skill - 1],
        "second-highest": d20.pool(skill + 2)[-2],
        "silhouette": d6.highest(skill, 1),
        "d20": d20 + skill,
        "roll-under": 3 @ d6,
    }
    for name, die in expected.items():
        assert odds(name, str(skill)).chances() == chances(die), name


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("3d6+2", 3 @ d6 + 2),
        ("d%", icepool.d100),
        ("4d6kh3", d6.highest(4, 3)),
        ("5d10kl2", d10.lowest(5, 2)),
        ("2d20k1", d20.highest(2, 1)),
        ("3d6!", 3 @ d6.explode(depth=10)),
        ("3d4!kh2", icepool.d4.explode(depth=10).highest(3, 2)),
        ("3d2!kl2", icepool.d2.explode(depth=10).lowest(3, 2)),
        ("2d8 - 1d4 - 1", 2 @ icepool.d8 - icepool.d4 - 1),
        ("3d1kh2", icepool.Die([2])),
        ("100d6", 100 @ d6),
        ("4dF+1", 4 @ icepool.Die([-1, 0, 1]) + 1),
        ("5dFkh2", icepool.Die([-1, 0, 1]).highest(5, 2)),
        ("8d6>=5", 8 @ d6.map(lambda f: int(f >= 5))),
        ("3d6>5 + 2d6<3 - 1d10<=4", 3 @ (d6 > 5) + 2 @ (d6 < 3) - 1 @ (d10 <= 4)),
        ("6d10>=7f1", 6 @ d10.map(lambda f: (f >= 7) - (f == 1))),
        ("3d10!>=9>=8", 3 @ cofd_die(9)),
        ("4d6dl1", d6.highest(4, 3)),
        ("4d6dh1", d6.lowest(4, 3)),
        ("2d6r1", 2 @ d6.reroll([1], depth="inf")),
        ("2d6ro1", 2 @ d6.reroll([1], depth=1)),
        ("4d6ro2dl1", d6.reroll([2], depth=1).highest(4, 3)),
        ("2d4ro4!", 2 @ icepool.d4.reroll([4], depth=1).explode(depth=10)),
        ("3d10!>=9", 3 @ d10.explode([9, 10], depth=10)),
        ("(2d6+6)*5", (2 @ d6 + 6) * 5),
        ("3d6/2", (3 @ d6) // 2),
        ("(1d6-4)/2 - 2*(1d4*3/2+1)", (d6 - 4) // 2 - 2 * (icepool.d4 * 3 // 2 + 1)),
        ("1d6*10+1d6", d6 * 10 + d6),
        ("(2+3)d10kh3", d10.highest(5, 3)),
        ("/adv 1d20+5", d20.highest(2, 1) + 5),
        ("/dis 3d6", (3 @ d6).lowest(2, 1)),
    ],
)
def test_plain_notation(text, die):
    assert odds("newdice", text).chances() == chances(die)


def test_advantage_follows_the_rulesets_idea_of_better():
    assert odds("roll-under", "/adv 9").chances() == chances((3 @ d6).lowest(2, 1))
    # One die botches on a 1 and fails on 2 to 6, and both score 0.
    for switch, botches in (("adv", 1), ("dis", 19)):
        assert mushbridge.odds(f"/{switch} 1", "exalted").tags["BOTCH"] == Fraction(botches, 100)
    kept = ruleset("exalted").roll(attempt("exalted", "/adv 1"), scripted(1, 4))
    assert (kept.faces, kept.other.faces, kept.second) == ((4,), (1,), True)


def test_explosions_stop_at_the_same_depth_in_rolls_and_odds():
    result = ruleset("newdice").roll(attempt("newdice", "1d6!"), lambda sides: 6)
    assert result.score == odds("newdice", "1d6!").highest == 66
    assert ruleset("cofd").roll(attempt("cofd", "1"), lambda sides: 10).score == 11
    assert odds("cofd", "1").highest == 11


SAMPLED = [
    *((name, "6" if name == "savage" else "5") for name in Library().files()),
    *[("tinymux", "14@7"), ("dice-over-diff", "8@7"), ("v20", "/spec 4@8"), ("cofd", "/8/rote 4")],
    *[("cofd", "/rote 0"), ("newdice", "4d6kh3"), ("newdice", "5d10kl2-1d4"), ("newdice", "3d3!")],
    *(
        ("newdice", dice)
        for dice in ("4dF", "5d6>=5f1", "2d3r1", "2d3ro1!", "2d4!>=3", "(1d6-3)/2*3")
    ),
    *[("newdice", "/adv 4@7"), ("roll-under", "/adv 9"), ("d20", "/dis 2 vs 9"), ("v5", "/adv 2")],
]


@pytest.mark.parametrize(("name", "text"), SAMPLED)
def test_rolls_follow_the_odds(name, text):
    rules, asked, source, samples = ruleset(name), attempt(name, text), random.Random(text), 8000
    seen = Counter(rules.roll(asked, lambda n: source.randint(1, n)).score for _ in range(samples))
    exact = rules.odds(asked).chances()
    assert seen.keys() <= exact.keys()
    for score, chance in exact.items():
        assert abs(seen[score] - samples * chance) < 4 * sqrt(samples * chance * (1 - chance)) + 2


def percent(distribution, test, places=2):
    return round(float(100 * distribution.chance(test)), places)


def test_the_published_values():
    assert ruleset("storyteller").roll(Attempt(5, 7), scripted(2, 8, 4, 7, 1)).score == 1
    botch = [percent(odds("storyteller", f"{n}@9"), lambda s: s < 0) for n in range(1, 7)]
    assert botch == [10, 15, 17.5, 18.71, 19.23, 19.37]
    for n in range(1, 11):
        assert odds("storyteller", f"1@{n}").chance(lambda s: s < 0) == Fraction(1, 10)
        hardest = odds("storyteller", f"{n}@10")
        assert hardest.chance(lambda s: s < 0) == hardest.chance(lambda s: s > 0)
    lift = [percent(odds("dice-over-diff", f"{n}@7"), lambda s: s > 0) for n in range(6, 10)]
    assert lift == [79.94, 82.91, 94.36, 95.03]
    assert percent(odds("silhouette", "3"), lambda s: s == 6, 1) == 42.1
    on_d10 = type(ruleset("silhouette").system)(sides=10)
    assert percent(on_d10.odds(Attempt(3), Budget()), lambda s: s == 10, 1) == 27.1
    assert (odds("newdice", "3d6").mean, odds("newdice", "3d6").variance) == (10.5, 8.75)
    assert (odds("newdice", "d20").mean, odds("newdice", "d20").variance) == (10.5, 33.25)


@pytest.mark.parametrize(
    ("name", "means", "variances"),
    [
        ("zodiac-sharp", [2.360, 11.409, 18.640], [2.687, 8.348, 2.687]),
        ("zodiac", [3.577, 11.269, 17.423], [3.797, 7.184, 3.797]),
    ],
)
def test_the_published_zodiac_values(name, means, variances):
    skills = [odds(name, skill) for skill in ("1", "6", "10")]
    assert [round(float(each.mean), 3) for each in skills] == means
    assert [round(float(each.variance), 3) for each in skills] == variances


@pytest.mark.parametrize("text", ["100d1000", "100d1000000", "1d1000000", "100d100!kh50"])
def test_odds_that_would_be_slow_are_refused(text):
    with pytest.raises(Refusal, match="too long"):
        odds("newdice", text)

"""Systems written in data: their odds against icepool or brute force, and their rolls."""

import hmac
import itertools
import json
import random
import struct
from collections import Counter
from fractions import Fraction
from math import sqrt
from pathlib import Path

import pytest

import mushbridge
from mushbridge.basics.recorded import Attempt
from mushbridge.commands.analysis import order_from
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.ruleset import Ruleset
from tests.dice import oracles
from tests.support import ruleset, scripted


def figures(name, text):
    """Those that an oracle gives, which leaves out the totals of tags."""
    odds = mushbridge.odds(text, name)
    tags = {tag: odds.tags[tag] for tag in ruleset(name).system.tags}
    return [{k: p for k, p in each.items() if p} for each in (odds.outcomes, odds.categories, tags)]


POOLS = (1, 2, 5, 12)
CASES = [
    *(
        (name, f"{s and '/'}{s} {n}@{d}", (n, d, s))
        for name in ("v20", "owod")
        for s in ("", "spec", "wp", "soak", "damage")
        for n, d in ((1, 1), (4, 7))
    ),
    ("v20", "/auto=2 3@8", (3, 8, "", 2)),
    *(("cofd", f"/8/rote {n}", (n, 8, True)) for n in (-1, 2)),
    *(
        ("savage", f"d{s}{m:+} vs {t}", (s, m, t))
        for s, m, t in ((4, -2, 4), (8, 0, 4), (12, 9, 2))
    ),
    ("savage", "/extra d6+9", (6, 9, 4, True)),
    *(("d6", f"{n}D+{p} vs {t}", (n, p, t)) for n, p, t in ((1, 0, 5), (4, 2, 15))),
    ("shadowrun", "/limit=3 9@2", (9, 2, False, 3)),
    ("shadowrun", "/edge/limit=1 3@2", (3, 2, True)),
    ("exalted", "/damage 6@2", (6, 2, 11)),
    ("v5", "/hunger=2 2-4", (-2, 1, 2)),
    *(("pbta", f"/{s} 1", (1, s)) for s in ("adv", "dis")),
    *(("fs3", f"{n}", (n,)) for n in (-3, *POOLS, 30)),
    *(("shadowrun", f"{n}@{t}", (n, t)) for n in (*POOLS, 30) for t in (1, 3)),
    *(("shadowrun", f"/edge {n}@2", (n, 2, True)) for n in (1, 2, 7)),
    *(("exalted", f"{n}", (n, 1)) for n in (*POOLS, 30)),
    *(("exalted", f"/double={d} 6@4", (6, 4, d)) for d in (7, 9, 10)),
    *(("v5", f"/hunger={h} {n}@{t}", (n, t, h)) for n in POOLS for t in (1, 5) for h in (0, 1, 5)),
    *(("fate", f"{s} vs {t}", (s, t)) for s in (-2, 0, 4) for t in (-1, 3)),
    *(("pbta", f"{m}", (m,)) for m in (-3, 0, 2)),
    *(("percentile", f"{s}", (s,)) for s in (0, 1, 45, 100, 120)),
]


@pytest.mark.parametrize(
    ("name", "text", "arguments"), CASES, ids=[f"{c[0]} {c[1]}" for c in CASES]
)
def test_each_shipped_system_against_icepool(name, text, arguments):
    oracle = oracles.star_wars if name == "d6" else getattr(oracles, name)
    assert figures(name, text) == oracles.figures(oracle(*arguments))


@pytest.mark.parametrize(
    ("name", "text", "percents"),
    [
        ("fs3", "4", {"FAILURE": 100 - 84.74, "EMBARRASSING FAILURE": 0.42}),
        ("shadowrun", "4", {"SUCCESS": 80.25, "GLITCH": 0.62, "CRITICAL GLITCH": 1.00}),
        ("exalted", "3", {"BOTCH": 9.10}),
        ("v5", "7d10 vs 3", {"SUCCESS": 78.0}),
        ("shadowrun", "6", {"ANY GLITCH": 0.87}),
        ("pbta", "/adv 0", {"FULL HIT": 35.65}),
        ("percentile", "100", {"SUCCESS": 99}),
        ("savage", "d8", {"SUCCESS": 81.25}),
        (
            "v5",
            "/hunger=1 4@2",
            {"SUCCESS": 68.75, "CRITICAL": 2.52, "MESSY CRITICAL": 2.71, "BESTIAL FAILURE": 5.00},
        ),
    ],
)
def test_the_published_values(name, text, percents):
    odds = mushbridge.odds(text, name)
    found = {word: float(100 * (odds.categories | odds.tags)[word]) for word in percents}
    assert found == pytest.approx(percents, abs=0.005)


@pytest.mark.parametrize(
    ("name", "text"),
    [("fs3", "2"), ("shadowrun", "/edge 3"), ("exalted", "/double=8 3@2"), ("v5", "/hunger=2 5@3")],
)
def test_rolled_tags_follow_their_odds(name, text):
    source, samples = random.Random(text), 4000
    rules, attempt = ruleset(name), order_from(text, ruleset(name)).side.attempt
    rolls = [rules.roll(attempt, lambda n: source.randint(1, n)) for _ in range(samples)]
    for tag, chance in figures(name, text)[2].items():
        seen = sum(tag in each.tags for each in rolls)
        assert abs(seen - samples * chance) < 4 * sqrt(samples * chance * (1 - chance))


def test_a_die_is_rolled_again_ten_times_at_most_and_before_the_next_die():
    result = ruleset("shadowrun").roll(Attempt(2, 1, ("edge",)), scripted(*[6] * 11, 6, 1))
    assert (result.score, result.faces[-3:], result.tags) == (12, (6, 6, 1), ())
    assert max(mushbridge.odds("/edge 1", "shadowrun").outcomes) == 11


def random_system(chance):
    """A small system. Each formula is also Python, which is how the brute force below reads it."""

    def test(names):
        relation = chance.choice(["==", "!=", "<", ">="])
        one = f"{chance.choice(names)} {relation} {chance.choice([0, 0, 1, 2, 3])}"
        return chance.choice(
            [one, one, f"not {one}", f"{one} {chance.choice(['and', 'or'])} {names[0]} > 1"]
        )

    def amount(names):
        a, b = chance.choice(names), chance.choice([*names, "2"])
        return chance.choice(
            [
                a,
                f"{a} - {b}",
                f"{a} * (({b} > 1) + 1)",
                f"{a} / 2",
                f"min({a}, {b})",
                f"({test(names)})",
            ]
        )

    groups = []
    for number in chance.sample(["pool", "1", "pool - big", "boost"], chance.randint(1, 2)):
        faces = chance.choice(
            [{"sides": 2}, {"sides": 3}, {"faces": [-1, 0, 2]}, {"faces": [1, 1, 3]}]
        )
        counts = {name: amount(["face", "face", "first", "boost"]) for name in ("aa", "bb")}
        again = chance.choice(["", "", "first and face > 1", "face == 2 and boost"])
        replace = chance.choice(["", "", "face == 1"])
        groups.append(
            {"number": number, "count": counts, "again": again, "replace": replace, **faces}
        )
    totals = ["aa", "bb", "dice", "target", "big"]
    effects = [{"tag": "ODD"}, {"tag": "RARE"}, {"category": "LUCKY"}, {"category": "LOW"}]
    rules = [
        {
            "when": test(["score", *totals]),
            **chance.choice([*effects, {"score": amount(["score", "bb"])}]),
        }
        for _ in range(chance.randint(0, 3))
    ]
    rules.append({"when": "score == 4", "category": "LUCKY"})
    return {
        "system": "custom",
        "limits": {"max": 2},
        "parameters": {
            "takes": "pool",
            "at": "target",
            "score": amount(totals[:3]),
            "dice": groups,
            "drop_lowest": chance.choice(["0", "0", "1", "big"]),
            "drop_highest": chance.choice(["0", "0", "boost"]),
            "rules": rules,
            "switches": {"boost": {}, "big": {"max": 2}},
        },
        "categories": [
            {"word": "LUCKY"},
            {"word": "HIGH", "at_least": 1},
            {"word": "LOW", "at_least": -1},
            {"word": "NONE"},
        ],
    }


def python(text, names):
    return int(eval(text.replace("/", "//") or "0", {"min": min}, names))


def every_throw(group, inputs, throw=0, is_replacement=False):
    """Each way that one die can go: its chance, its draws and what it counts."""
    faces = group.get("faces") or range(1, group["sides"] + 1)
    for draw, face in enumerate(faces, 1):
        names = inputs | {"face": face, "first": throw == 0}
        counts = [python(group["count"][name], names) for name in ("aa", "bb")]
        again = throw < 10 and python(group["again"], names)
        onward = every_throw(group, inputs, throw + 1) if again else [(1, [], [0, 0])]
        if not (throw or is_replacement) and python(group["replace"], names):
            counts, onward = [0, 0], every_throw(group, inputs, is_replacement=True)
        for chance, draws, more in onward:
            yield (
                Fraction(chance, len(faces)),
                [draw, *draws],
                [a + b for a, b in zip(counts, more, strict=True)],
            )


def brute_force(system, inputs):
    """Each way that the whole roll can go: its chance, its draws, its score, category and tags."""
    dice = [g for g in system["dice"] for _ in range(python(g["number"], inputs))]
    for throws in itertools.product(*(list(every_throw(g, inputs)) for g in dice)):
        names = inputs | {"dice": len(dice), "aa": 0, "bb": 0}
        chance, draws, category, tags = Fraction(1), [], None, []
        for part, drawn, _ in throws:
            chance, draws = chance * part, draws + drawn
        kept = sorted(counts for _, _, counts in throws)[python(system["drop_lowest"], inputs) :]
        for aa, bb in kept[::-1][python(system["drop_highest"], inputs) :]:
            names |= {"aa": names["aa"] + aa, "bb": names["bb"] + bb}
        names["score"] = python(system["score"], names)
        for rule in system["rules"]:
            if python(rule["when"], names):
                names["score"] = python(rule.get("score", "score"), names)
                category = category or rule.get("category")
                tags += [rule["tag"]] if "tag" in rule and rule["tag"] not in tags else []
        over = names["score"] - inputs["target"]
        by_score = "HIGH" if over >= 1 else "LOW" if over >= -1 else "NONE"
        yield chance, draws, (names["score"], category or by_score, tuple(tags))


@pytest.mark.parametrize("seed", range(60))
def test_a_random_system_against_brute_force(seed):
    chance = random.Random(seed)
    data = random_system(chance)
    rules = Ruleset("random", Definition.read(data))
    inputs = {"pool": chance.randint(1, 2), "target": chance.randint(1, 3)}
    inputs |= {"boost": chance.randint(0, 1), "big": chance.randint(0, 2)}
    options = (f"big={inputs['big']}", *["boost"] * inputs["boost"])
    attempt = rules.settle(Attempt(inputs["pool"], inputs["target"], options))

    def judged(result):
        return result.score, rules.verdicts(attempt).category(result).word, result.tags

    every = list(brute_force(data["parameters"], inputs))
    expected, found, odds = Counter(), Counter(), rules.odds(attempt)
    for part, _, came_to in every:
        expected[came_to] += part
    for result, ways in odds.results():
        found[judged(result)] += Fraction(ways, odds.total)
    assert found == expected
    for _, draws, came_to in chance.choices(every, k=40):
        assert judged(rules.roll(attempt, scripted(*draws))) == came_to


@pytest.mark.parametrize(
    ("score", "rule"),
    [
        ("total + skill", "score"),
        ("total + skill", "max(score, 3)"),
        ("total * skill + skill", "score"),
        ("total - skill", "score"),
        ("total", "score"),
        ("total", "score + skill"),
    ],
)
def test_odds_worked_out_for_one_skill_serve_another_only_where_that_is_right(score, rule):
    dice = [{"number": 1, "sides": 4, "count": {"total": "face"}}]
    rules = [] if rule == "score" else [{"score": rule}]
    parameters = {"takes": "skill", "score": score, "dice": dice, "rules": rules}
    data = {"system": "custom", "parameters": parameters, "categories": [{"word": "ANY"}]}
    made = Ruleset("made", Definition.read(data))
    for skill in (3, 1, 2):
        scores = (python(score, {"total": face, "skill": skill}) for face in (1, 2, 3, 4))
        expected = Counter(python(rule, {"score": each, "skill": skill}) for each in scores)
        assert dict(made.odds(Attempt(skill)).items()) == expected


# A ledger's export, with every custom ruleset and each newer form of dice. Never regenerate it.
STORED = Path(__file__).with_name("draw-order.jsonl")


def test_stored_rolls_recompute(cli):
    assert "18 rolls recomputed" in cli("verify", STORED)


def test_the_stored_dice_were_drawn_in_the_documented_order():
    entries = [json.loads(line) for line in STORED.read_text().splitlines()]
    (seed,) = (bytes.fromhex(entry["seed"]) for entry in entries if entry["kind"] == "seed")
    rolls = {entry["id"]: entry["record"] for entry in entries if entry["kind"] == "roll"}

    def stream(number, sides):
        keys = (f"{number}:{rolls[number]['nonce']}:{block}".encode() for block in range(4))
        words = struct.unpack(">32I", b"".join(hmac.digest(seed, key, "sha256") for key in keys))
        return [word % sides + 1 for word in words]

    edge, hunger, fate = (rolls[number]["throws"][0]["result"] for number in (2, 4, 6))
    assert edge["faces"] == stream(2, 6)[: 12 + edge["faces"].count(6)]
    assert (hunger["faces"], hunger["groups"]) == (stream(4, 10)[:6], [[0, ""], [4, "hunger"]])
    assert fate["faces"] == [draw - 2 for draw in stream(6, 3)[:4]]
    assert entries[0]["version"] == 2

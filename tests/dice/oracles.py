"""The rulesets that are written in data, worked out by icepool from their published rules.

Each gives a die whose outcomes are a score, a category and some tags.
"""

from fractions import Fraction

import icepool
from icepool import Die, Vector, d, d6, d8, d10, d100, highest


def _passes(score, needed):
    return "SUCCESS" if score >= needed else "FAILURE"


def v20(pool, difficulty, switch="", auto=0, edition="v20"):
    def judge(counts):
        hits, ones = counts
        score = max(hits - ones, 0) + auto + (switch == "wp")
        if ones and not (hits or score or switch in ("soak", "damage")):
            return -1, "BOTCH", ""
        return score, "BONUS" if score > 3 else _passes(score, 1), ""

    def hit(face):
        return int(face >= max(difficulty, 2))

    more = Die([int(switch == "spec" and edition == "v20")])
    for _ in range(10 * (switch == "spec" and edition == "owod")):
        more = Die([*map(hit, range(1, 10)), more + 1])
    ten = more.map(lambda hits: Vector((hits + 1, 0)))
    one = Die([*(Vector((hit(face), int(face == 1))) for face in range(1, 10)), ten])
    return (pool @ one).map(judge, star=False)


def owod(pool, difficulty, switch=""):
    return v20(pool, difficulty, switch, edition="owod")


def cofd(pool, again=10, rote=False):
    one = Die([0] * 7 + [1] * 3)
    for _ in range(10):
        one = Die([one + 1 if face >= again else int(face >= 8) for face in range(1, 11)])
    if pool < 1:
        one = Die([-1, *[0] * 8, 1])
    words = {-1: "BOTCH", 0: "FAILURE", **dict.fromkeys(range(1, 5), "SUCCESS")}
    total = max(pool, 1) @ (one.reroll([0], depth=1) if rote else one)
    return total.map(lambda hits: (hits, words.get(hits, "EXCEPTIONAL"), ""))


def savage(sides, modifier=0, target=4, extra=False):
    def judge(best):
        score = best + modifier
        if best == 1 and not extra:
            return score, "CRITICAL FAILURE", ""
        raises = max(score - target, 0) // 4
        words = {0: "", 1: "1 RAISE", **{n: f"{n} RAISES" for n in (2, 3, 4)}}
        return score, _passes(score, target), words.get(raises, "5 OR MORE RAISES")

    trait = d(sides).explode(depth=10)
    return (trait if extra else highest(trait, d6.explode(depth=10))).map(judge)


def star_wars(dice, pips, target):
    def judge(others, wild):
        return others + wild + pips, _passes(others + wild + pips, target), "WILD 1" * (wild == 1)

    return icepool.map(judge, (dice - 1) @ d6 if dice > 1 else 0, d6.explode(depth=10))


def fs3(pool):
    pool = max(pool, 1)

    def judge(counts):
        hits, ones = counts
        grade = next(
            (w for w, n in (("AMAZING ", 7), ("GREAT ", 5), ("GOOD ", 3)) if hits >= n), ""
        )
        tag = "EMBARRASSING FAILURE" * (not hits and ones > pool / 2)
        return hits, grade + _passes(hits, 1), tag

    return (pool @ d8.map(lambda f: Vector((int(f >= 6), int(f == 1))))).map(judge, star=False)


def shadowrun(pool, needed, edge=False, limit=999):
    def judge(counts):
        hits, ones = min(counts[0], limit), counts[1]
        return (
            hits,
            _passes(hits, needed),
            ("GLITCH" if hits else "CRITICAL GLITCH") * (ones > pool / 2),
        )

    more = Die([0])
    for _ in range(10 * edge):
        more = Die([0, 0, 0, 0, 1, more + 1])
    six = more.map(lambda hits: Vector((hits + 1, 0)))
    one = Die([Vector((0, 1)), *[Vector((0, 0))] * 3, Vector((1, 0)), six])
    return (pool @ one).map(judge, star=False)


def exalted(pool, needed, double=10):
    """A `double` of 11 is a damage roll."""

    def judge(counts):
        hits, ones = counts
        return hits, _passes(hits, needed), "BOTCH" * (not hits and ones > 0 and double < 11)

    one = d10.map(lambda f: Vector((2 if f >= double else int(f >= 7), int(f == 1))))
    return (pool @ one).map(judge, star=False)


def v5(pool, needed, hunger=0):
    def judge(counts):
        hits, tens, hungry_tens, hungry_ones = counts
        score = hits + 2 * (tens // 2)
        critical = ("MESSY CRITICAL" if hungry_tens else "CRITICAL") * (tens > 1)
        return (
            score,
            _passes(score, needed),
            critical if score >= needed else "BESTIAL FAILURE" * bool(hungry_ones),
        )

    def dice(number, hungry):
        one = d10.map(
            lambda f: Vector(map(int, (f > 5, f == 10, hungry and f == 10, hungry and f == 1)))
        )
        return number @ one if number else Die([Vector((0, 0, 0, 0))])

    pool = max(pool, 1)
    hunger = min(hunger, pool)
    return (dice(pool - hunger, False) + dice(hunger, True)).map(judge, star=False)


def fate(skill, target):
    def judge(score):
        over = score - target
        word = "SUCCESS WITH STYLE" if over >= 3 else "SUCCESS" if over > 0 else "FAILURE"
        return score, word if over else "TIE", ""

    return (4 @ Die([-1, 0, 1]) + skill).map(judge)


def pbta(modifier, switch=""):
    total = {"": lambda: 2 @ d6, "adv": lambda: d6.highest(3, 2), "dis": lambda: d6.lowest(3, 2)}
    total = total[switch]() + modifier
    return total.map(
        lambda n: (n, "FULL HIT" if n >= 10 else "PARTIAL HIT" if n >= 7 else "MISS", "")
    )


def percentile(skill):
    return d100.map(lambda face: (face, _passes(min(skill, 99), face), ""))


def figures(die):
    """The chances of each score, each category and each tag."""
    found = []
    for place in range(3):
        part = die.marginals[place]
        found.append({o: Fraction(n, part.denominator()) for o, n in part.items() if n and o != ""})
    return found

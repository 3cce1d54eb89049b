"""The seven rulesets that are written in data, worked out by icepool from their published rules.

Each gives a die whose outcomes are a score, a category and some tags.
"""

from fractions import Fraction

from icepool import Die, Vector, d6, d8, d10, d100


def _passes(score, needed):
    return "SUCCESS" if score >= needed else "FAILURE"


def fs3(pool):
    def judge(counts):
        hits, ones = counts
        grade = next(
            (w for w, n in (("AMAZING ", 7), ("GREAT ", 5), ("GOOD ", 3)) if hits >= n), ""
        )
        tag = "EMBARRASSING FAILURE" * (not hits and ones > pool / 2)
        return hits, grade + _passes(hits, 1), tag

    return (pool @ d8.map(lambda f: Vector((int(f >= 6), int(f == 1))))).map(judge, star=False)


def shadowrun(pool, needed, edge=False):
    def judge(counts):
        hits, ones = counts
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
    def judge(counts):
        hits, ones = counts
        return hits, _passes(hits, needed), "BOTCH" * (not hits and ones > 0)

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

    hunger = min(hunger, pool)
    return (dice(pool - hunger, False) + dice(hunger, True)).map(judge, star=False)


def fate(skill, target):
    def judge(score):
        over = score - target
        word = "SUCCESS WITH STYLE" if over >= 3 else "SUCCESS" if over > 0 else "FAILURE"
        return score, word if over else "TIE", ""

    return (4 @ Die([-1, 0, 1]) + skill).map(judge)


def pbta(modifier):
    total = 2 @ d6 + modifier
    return total.map(
        lambda n: (n, "FULL HIT" if n >= 10 else "PARTIAL HIT" if n >= 7 else "MISS", "")
    )


def percentile(skill):
    return d100.map(lambda face: (face, _passes(skill, face), ""))


def figures(die):
    """The chances of each score, each category and each tag."""
    found = []
    for place in range(3):
        part = die.marginals[place]
        found.append({o: Fraction(n, part.denominator()) for o, n in part.items() if n and o != ""})
    return found

"""Exact odds beside icepool and dyce, and the slowest queries that the limits let through.

Each library is timed in fresh processes, so that none answers from a cache.
"""

import itertools
import multiprocessing
import statistics
import time
import timeit
import warnings
from fractions import Fraction

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.commands.analysis import analyse, order_from
from mushbridge.rulebook.library import Library

POOLS, DIFFICULTIES, SKILLS = range(1, 41), range(1, 11), range(1, 11)


def faces(difficulty):
    return [-1, *(int(face >= difficulty) for face in range(2, 11))]


def ours():
    storyteller, zodiac = Library().load("storyteller"), Library().load("zodiac")
    return {
        "pools": lambda: [storyteller.odds(Attempt(n, d)) for d in DIFFICULTIES for n in POOLS],
        "12d20": lambda: [zodiac.odds(Attempt(skill)) for skill in SKILLS],
    }


def icepool():
    from icepool import Die, d20

    return {
        "pools": lambda: [n @ die for die in (Die(faces(d)) for d in DIFFICULTIES) for n in POOLS],
        "12d20": lambda: [d20.pool(12)[skill] for skill in SKILLS],
    }


def dyce():
    warnings.simplefilter("ignore")
    from dyce import H

    def pools(die):
        return itertools.accumulate([die] * len(POOLS))

    return {
        "pools": lambda: [
            total for d in DIFFICULTIES for total in pools(H.from_counts((f, 1) for f in faces(d)))
        ],
        "12d20": lambda: [H(20).order_stat_for_n_at_pos(12, skill) for skill in SKILLS],
    }


def timed(library, grid):
    work = library()[grid]
    start = time.perf_counter()
    answers = work()
    seconds = time.perf_counter() - start
    ways = [dict(answer.items()) for answer in answers]
    return seconds, [{s: Fraction(n, sum(w.values())) for s, n in w.items() if n} for w in ways]


def compare():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for grid in ("pools", "12d20"):
            runs = {ours: [], icepool: [], dyce: []}
            # In turn, so that a busy spell on the machine slows all three alike.
            for _, lib in itertools.product(range(11), runs):
                runs[lib].append(fresh.apply(timed, (lib, grid)))
            assert runs[ours][0][1] == runs[icepool][0][1] == runs[dyce][0][1]
            took = {lib: statistics.median(seconds for seconds, _ in runs[lib]) for lib in runs}
            others = (
                f"{lib.__name__} takes {took[lib] / took[ours]:.1f}x" for lib in (icepool, dyce)
            )
            print(f"{grid}: ours {1000 * took[ours]:.1f} ms; {', '.join(others)}")


# Each grid's cells: the roll as typed, and the arguments of its oracle.
_SIZES = range(1, 16)
CUSTOM = {
    **{
        name: [
            (f"{s and '/'}{s} {n}@{d}", (n, d, s))
            for s in ("", "spec")
            for n in _SIZES
            for d in (4, 6, 8)
        ]
        for name in ("v20", "owod")
    },
    "cofd": [(f"/9{'/rote' * r} {n}", (n, 9, r)) for r in (0, 1) for n in range(16)],
    "fs3": [(f"{n}", (n,)) for n in range(1, 31)],
    "shadowrun": [
        (f"{'/edge' * edge} {n}@{t}", (n, t, edge))
        for edge in (0, 1)
        for n in _SIZES
        for t in (1, 2, 4)
    ],
    "exalted": [
        (f"/double={d} {n}@{t}", (n, t, d)) for d in (9, 10) for n in _SIZES for t in (1, 3, 5)
    ],
    "v5": [
        (f"/hunger={h} {n}@{t}", (n, t, h)) for h in range(6) for n in _SIZES for t in (1, 3, 5)
    ],
    "fate": [(f"{s} vs {t}", (s, t)) for s in range(-2, 9) for t in range(9)],
    "pbta": [(f"{s and '/'}{s} {m}", (m, s)) for s in ("", "adv", "dis") for m in range(-10, 11)],
    "savage": [(f"d{s}{m:+}", (s, m)) for s in range(4, 13, 2) for m in range(-4, 5)],
    "d6": [(f"{n}D+{p} vs 15", (n, p, 15)) for n in range(1, 13) for p in range(3)],
    "percentile": [(f"{s}", (s,)) for s in range(1, 101)],
}


def ours_custom(name):
    ruleset = Library().load(name)
    attempts = [order_from(text, ruleset).side.attempt for text, _ in CUSTOM[name]]
    start, found = time.perf_counter(), []
    for attempt in attempts:
        odds = ruleset.odds(attempt)
        categories = {
            c.word: p for c, p in ruleset.verdicts(attempt).category_chances(odds).items()
        }
        found.append([odds.chances(), categories, ruleset.verdicts(attempt).tag_chances(odds)])
    seconds = time.perf_counter() - start
    return seconds, [[{k: p for k, p in part.items() if p} for part in cell] for cell in found]


def icepool_custom(name):
    from tests.dice import oracles

    oracle = oracles.star_wars if name == "d6" else getattr(oracles, name)
    start = time.perf_counter()
    found = [oracles.figures(oracle(*arguments)) for _, arguments in CUSTOM[name]]
    return time.perf_counter() - start, found


def compare_custom():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for name, cells in CUSTOM.items():
            runs = [
                [fresh.apply(side, (name,)) for side in (ours_custom, icepool_custom)]
                for _ in range(5)
            ]
            assert runs[0][0][1] == runs[0][1][1]
            our, their = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
            print(f"{name} ({len(cells)}): ours {1000 * our:.1f} ms; icepool {their / our:.1f}x")


def thirty_dice():
    library = Library()
    for name, switches in (
        ("v20", "/spec"),
        ("owod", "/spec"),
        ("cofd", "/9/rote"),
        ("fs3", ""),
        ("shadowrun", "/edge"),
        ("exalted", "/double=9"),
        ("v5", "/hunger=5"),
    ):
        ruleset = library.load(name)
        times = timeit.repeat(
            lambda r=ruleset, s=switches: analyse(order_from(f"{s} 30", r)).summary(),
            number=1,
            repeat=9,
        )
        print(f"odds of /{name}{switches} 30: {1000 * statistics.median(times):.1f} ms")


def slowest():
    library = Library()
    rulesets = {name: library.load(name) for name in library.files()}
    queries = [f"/{name} {rules.sizes[-1]}" for name, rules in rulesets.items()]
    queries += [f"/cofd/8/rote {size}" for size in (40, 70, 100)]
    queries += [f"/owod/spec {size}" for size in (20, 40, 70, 100)]
    queries += [f"/shadowrun/edge {size}" for size in (20, 30, 35, 50)]
    queries += [f"/v5/hunger=5/adv {size}" for size in (20, 30, 40)]
    queries += ["/adv 100d100", "100d100!>=2>=50f1", "20d1000ro1!>=500", "1d1000*1000+1d1000"]
    counts, sides = (1, 2, 5, 10, 20, 50, 100), (2, 6, 10, 20, 100, 1000, 10_000, 1_000_000)
    for count, side, bang in itertools.product(counts, sides, ("", "!")):
        keeps = ("", *(f"kh{keep}" for keep in {1, 2, count // 2, count - 1} if 0 < keep < count))
        queries += [f"{count}d{side}{bang}{keep}" for keep in keeps]
    queries += ["+".join([f"5d{side}"] * 20) for side in (6, 20, 100)]
    queries += [f"{query} vs Guard/{query.split()[-1]}" for query in queries]
    worst = {"answered": [], "refused": []}
    for query in queries:
        times = []
        for _ in range(3):
            start, outcome = time.perf_counter(), "answered"
            try:
                analyse(order_from(query, rulesets["newdice"], rulesets)).summary()
            except Refusal:
                outcome = "refused"
            times.append(time.perf_counter() - start)
        worst[outcome].append((statistics.median(times), query))
    for outcome, found in worst.items():
        top = ", ".join(f"{query[:40]} {1000 * s:.0f} ms" for s, query in sorted(found)[:-4:-1])
        print(f"{len(found)} queries {outcome}; slowest: {top}")


if __name__ == "__main__":
    compare()
    compare_custom()
    thirty_dice()
    slowest()

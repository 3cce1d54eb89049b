"""Exact odds beside icepool and dyce, and the slowest queries that the limits let through.

Each library is timed in fresh processes, so that none answers from a cache.
"""

import itertools
import multiprocessing
import statistics
import time
import warnings
from fractions import Fraction

from mushbridge.analysis import analyse, order_from
from mushbridge.errors import Refusal
from mushbridge.rulebook.library import Library
from mushbridge.sealed import Attempt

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


def slowest():
    library = Library()
    rulesets = {name: library.load(name) for name in library.files()}
    queries = [f"/{name} {rules.sizes[-1]}" for name, rules in rulesets.items()]
    queries += [f"/cofd/8/rote {size}" for size in (40, 70, 100)]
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
    slowest()

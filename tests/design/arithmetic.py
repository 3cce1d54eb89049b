"""Tables judged with none of the product's own code. A row is the score of each d1000."""

import csv
import io
from itertools import pairwise
from math import comb

COMMON = [(pool, difficulty) for pool in range(1, 12) for difficulty in range(1, 11)]
COUNTS = {
    "botch": lambda score: score < 0,
    "failure": lambda score: score == 0,
    "success": lambda score: score > 0,
    "bonus": lambda score: score > 3,
    "mean": lambda score: score,
}


def from_csv(text):
    rows = {}
    for band in csv.DictReader(io.StringIO(text)):
        row = rows.setdefault((int(band["dice"]), int(band["difficulty"])), [])
        assert int(band["from"]) == len(row) + 1
        row += [int(band["successes"])] * (int(band["to"]) - len(row))
    return rows


def to_csv(rows):
    lines = [
        f"{pool},{difficulty},{score},{row.index(score) + 1},{row.index(score) + row.count(score)}"
        for (pool, difficulty), row in rows.items()
        for score in dict.fromkeys(row)
    ]
    return "\n".join(["dice,difficulty,successes,from,to", *lines])


def amount(row, subject):
    return sum(map(COUNTS[subject], row)) / 1000


def distance(one, other, keys):
    """How many successes apart two tables are on the same d1000, on average."""
    apart = (abs(a - b) for key in keys for a, b in zip(one[key], other[key], strict=True))
    return sum(apart) / 1000 / len(keys)


def faults(rows):
    """The staff guide's checks. A deeper botch or a likelier one is also worse on some d1000."""
    pools, found = range(1, max(rows)[0] + 1), set()
    for difficulty in range(1, 11):
        column = [rows[pool, difficulty] for pool in pools]
        assert all(len(row) == 1000 and row == sorted(row, reverse=True) for row in column)
        if any(a > b for fewer, more in pairwise(column) for a, b in zip(fewer, more, strict=True)):
            found.add("never-worse")
        wins = [0, *(sum(score > 0 for score in row) for row in column)]
        gains = [after - before for before, after in pairwise(wins)]
        for before, gain, after in zip(gains, gains[1:], [*gains[2:], 0], strict=False):
            most = max(abs(before), abs(after))
            if gain > 2 * most and gain - most >= 20:
                found.add("lift")
    for pool in pools:
        steps = pairwise(rows[pool, difficulty] for difficulty in range(1, 11))
        if any(a < b for easier, harder in steps for a, b in zip(easier, harder, strict=True)):
            found.add("never-easier")
        botches = [amount(rows[pool, difficulty], "botch") for difficulty in range(1, 11)]
        if botches != sorted(botches):
            found.add("botch-by-difficulty")
    return found


def storyteller_at_most(pool, difficulty, score):
    """A 1 is -1, and any other face at or over the difficulty is +1."""
    hits = 11 - max(difficulty, 2)
    ways = (
        comb(pool, up) * comb(pool - up, down) * hits**up * (9 - hits) ** (pool - up - down)
        for up in range(pool + 1)
        for down in range(pool - up + 1)
        if up - down <= score
    )
    return sum(ways) / 10**pool


def distance_from_storyteller(rows):
    apart = (
        abs(sum(s <= score for s in rows[key]) / 1000 - storyteller_at_most(*key, score))
        for key in COMMON
        for score in range(-12, 14)
    )
    return sum(apart) / len(COMMON)

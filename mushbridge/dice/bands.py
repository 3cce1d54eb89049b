"""A d1000 row: a distribution rounded to thousandths, with the best results on the low rolls."""

from typing import NamedTuple

from mushbridge.dice.distribution import Distribution

D1000 = 1000


class Band(NamedTuple):
    successes: int
    first: int
    last: int


Row = tuple[Band, ...]


def make_row(odds: Distribution) -> Row:
    total = odds.total
    bands: list[Band] = []
    running = covered = 0
    for successes, weight in reversed(list(odds.items())):
        running += weight
        # FiranMUX's table never opens on a result too rare to earn a band of its own.
        if not bands and 2 * D1000 * weight < total:
            continue
        last = (2 * D1000 * running + total) // (2 * total)
        if last > covered:
            bands.append(Band(successes, covered + 1, last))
            covered = last
    return tuple(bands)


def look_up(row: Row, d1000: int) -> int:
    return next(band.successes for band in row if d1000 <= band.last)


def row_odds(row: Row) -> Distribution:
    return Distribution.of({band.successes: band.last - band.first + 1 for band in row})

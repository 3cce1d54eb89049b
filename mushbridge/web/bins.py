"""Dividing results into few enough rows for a table or a chart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from mushbridge.commands.analysis import grouped, share
from mushbridge.dice.distribution import Distribution
from mushbridge.web.charts import Series

_MOST_ROWS = 100
_SHOWN_WHOLE = 41
# Exploding dice have a long thin tail, which would leave the likely results a few coarse rows.
_TAIL_ONE_IN = 10_000


@dataclass(frozen=True)
class Bin:
    """A `tail` gathers the rare results at one end. It is tabled but not charted."""

    label: str | int
    scores: range
    tail: bool = False


def bins(rolls: Sequence[Distribution], most: int = _MOST_ROWS) -> list[Bin]:
    whole = range(min(odds.lowest for odds in rolls), max(odds.highest for odds in rolls) + 1)
    body = whole
    if len(whole) > _SHOWN_WHOLE:
        body = range(
            min(odds.lowest + _rare(odds.weights, odds.total) for odds in rolls),
            max(odds.highest - _rare(reversed(odds.weights), odds.total) for odds in rolls) + 1,
        )
    found = [
        Bin(f"{body.start - 1} or less", range(whole.start, body.start), tail=True),
        *(
            Bin(label if len(scores) > 1 else scores[0], scores)
            for label, scores in grouped(body, most)
        ),
        Bin(f"{body.stop} or more", range(body.stop, whole.stop), tail=True),
    ]
    return [each for each in found if each.scores]


def _rare(weights: Iterable[int], total: int) -> int:
    """How many results at this end are rare, even taken together."""
    running = enumerate(accumulate(weights))
    return next(place for place, ways in running if ways * _TAIL_ONE_IN >= total)


def shares(odds: Distribution, rows: Sequence[Bin]) -> list[Fraction]:
    return [share(odds, row.scores) for row in rows]


def charted(
    label: str, rows: Sequence[Bin], chances: Sequence[Fraction], colour: str = ""
) -> Series:
    """Each row's chance in percent, placed at the row's first result."""
    pairs = zip(rows, chances, strict=True)
    points = tuple((row.scores[0], float(100 * p)) for row, p in pairs if not row.tail)
    return Series(label, points, colour)


def axis(word: str, rows: Sequence[Bin]) -> str:
    step = max(len(row.scores) for row in rows if not row.tail)
    return f"{word}, in steps of {step:,}" if step > 1 else word

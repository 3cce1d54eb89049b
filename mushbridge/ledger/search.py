"""Searching a game's public rolls by player and by date."""

from collections.abc import Iterator
from dataclasses import dataclass

from mushbridge.basics.recorded import Roll
from mushbridge.ledger.chain import CANONICAL, Chain, without_faces


@dataclass(frozen=True)
class Wanted:
    """Rolls that a `player` took part in, from `since` up to but not including `until`."""

    player: str = ""
    since: int = 0
    until: int = 2**62


def _any_case(text: str) -> str:
    """A GLOB pattern for just this text. SQLite's LIKE knows the case of English letters only."""
    cases = ({c for c in (each, each.lower(), each.upper()) if len(c) == 1} for each in text)
    return "".join(f"[{''.join(c)}]" if len(c) > 1 or c & set("*?[") else c.pop() for c in cases)


def public_rolls(
    chain: Chain, numbers: range, wanted: Wanted, newest_first: bool = False
) -> Iterator[Roll]:
    """They come without their faces. The work grows with `numbers`: keep that bounded."""
    rows = chain.database.execute(
        f"""
        SELECT number, kind, record FROM entries WHERE game = :game AND kind = 'roll'
        AND number >= :start AND number < :stop AND time >= :since AND time < :until
        AND CASE WHEN :name = '' THEN 1 WHEN record NOT GLOB :mention THEN 0
            WHEN NOT json_valid(record) THEN 1
            ELSE json_extract(record, '$.player.name') GLOB :name OR EXISTS (
                SELECT 1 FROM json_each(record, '$.throws')
                WHERE json_extract(record, fullkey || '.name') GLOB :name
                AND json_extract(record, fullkey || '.player') IS NOT NULL
            )
        END ORDER BY number {"DESC" if newest_first else "ASC"}
        """,
        {
            "game": chain.game,
            "start": numbers.start,
            "stop": numbers.stop,
            "since": wanted.since,
            "until": wanted.until,
            "name": _any_case(wanted.player),
            # Most records never mention the name, and this passes over them unparsed.
            "mention": f'*"name":{_any_case(CANONICAL.encode(wanted.player).decode())}*',
        },
    )
    slimmed = ((number, kind, without_faces(record)) for number, kind, record in rows)
    return chain.readable(slimmed, chain.viewer())


def stretches(chain: Chain, size: int) -> Iterator[tuple[range, int]]:
    """Each run of `size` numbers that holds any roll, with the time of its first."""
    query = (
        "SELECT CAST(number AS INTEGER), CAST(time AS INTEGER) FROM entries "
        "WHERE game = ? AND number BETWEEN ? AND 1e18 ORDER BY number LIMIT 1"
    )
    numbers = range(1)
    while first := chain.database.execute(query, (chain.game, numbers.stop)).fetchone():
        start = first[0] - (first[0] - 1) % size
        numbers = range(start, start + size)
        yield numbers, first[1]

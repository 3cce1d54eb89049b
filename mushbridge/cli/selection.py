"""Choosing rolls from the ledger by game, player and date."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Roll, Throw
from mushbridge.basics.words import left_out, listed
from mushbridge.cli.options import config_option
from mushbridge.config import Config
from mushbridge.ledger.chain import Chain, Viewer, games

F = TypeVar("F", bound=Callable[..., Any])

_DAY = click.DateTime(["%Y-%m-%d"])


def selection_options(command: F) -> F:
    for option in (
        config_option,
        click.option(
            "--until", type=_DAY, metavar="YYYY-MM-DD", help="Up to the end of this day (UTC)."
        ),
        click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="From this day (UTC)."),
        click.option(
            "--player", metavar="NAME", help="Only this player's rolls: a name or a #dbref."
        ),
        click.option("--game", metavar="NAME", help="Only this game."),
    ):
        command = option(command)
    return command


def chains(ledger: sqlite3.Connection, config: Config, game: str | None) -> list[Chain]:
    """The ledger may hold games that the config no longer lists."""
    known = list(dict.fromkeys([*games(ledger), *config.games]))
    if game is not None and game not in known:
        raise Refusal(f"The ledger has no game called {game!r}. It has {listed(known)}.")
    return [Chain(ledger, name) for name in known if game in (None, name)]


def is_by(throw: Throw, player: str | None) -> bool:
    if player is None or throw.player is None:
        return player is None
    return player.casefold() in (throw.name.casefold(), throw.player.partition(":")[0])


def select(
    chain: Chain, viewer: Viewer, player: str | None, since: datetime | None, until: datetime | None
) -> Iterator[Roll]:
    start = int(since.replace(tzinfo=UTC).timestamp()) if since else 0
    day = int(timedelta(days=1).total_seconds())
    end = int(until.replace(tzinfo=UTC).timestamp()) + day if until else 2**62
    return (roll for roll in chain.rolls(viewer, start, end) if _is_theirs(roll, player))


def _is_theirs(roll: Roll, player: str | None) -> bool:
    """A roll for an NPC has no throw of the player who made it."""
    own = (roll.player.name.casefold(), roll.player.dbref)
    return player is None or player.casefold() in own or any(is_by(t, player) for t in roll.throws)


def warn_of_damage(chain: Chain, more: Iterable[int] = ()) -> bool:
    """Name on standard error the rolls that could not be read. True if there were any."""
    if damaged := [*chain.damaged, *more]:
        click.echo(f"{chain.game}: {left_out(damaged)}", err=True)
    return bool(damaged)

"""Choosing rolls from the ledger by game, player and date."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Roll, Throw
from mushbridge.basics.words import left_out, listed
from mushbridge.cli.options import config_option, load_config
from mushbridge.ledger import database
from mushbridge.ledger.chain import Chain, Viewer, games

_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "metavar": "YYYY-MM-DD"}


@dataclass(frozen=True)
class Selection:
    config_path: Path | None
    game: str | None
    player: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    @contextmanager
    def chains(self) -> Iterator[list[Chain]]:
        """The ledger may hold games that the config no longer lists."""
        config, game = load_config(self.config_path), self.game
        with database.reading(config.ledger, steady=False) as ledger:
            known = list(dict.fromkeys([*games(ledger), *config.games]))
            if game is not None and game not in known:
                raise Refusal(f"The ledger has no game called {game!r}. It has {listed(known)}.")
            yield [Chain(ledger, name) for name in known if game in (None, name)]

    def rolls(self, chain: Chain, viewer: Viewer) -> Iterator[Roll]:
        start = int(self.since.replace(tzinfo=UTC).timestamp()) if self.since else 0
        end = int(self.until.replace(tzinfo=UTC).timestamp()) + 86_400 if self.until else 2**62
        for roll in chain.rolls(viewer, start, end):
            # A roll for an NPC has no throw of the player who made it.
            if self._is(roll.player.name, roll.player.id) or any(map(self.has, roll.throws)):
                yield roll

    def has(self, throw: Throw) -> bool:
        return self._is(throw.name, throw.player) if throw.player else self.player is None

    def _is(self, name: str, identity: str) -> bool:
        known_as = (name.casefold(), identity.partition(":")[0])
        return self.player is None or self.player.casefold() in known_as


def for_a_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose rolls. The command gets a `Selection` as its first argument."""

    @click.option("--game", metavar="NAME", help="Only this game.")
    @click.option("--player", metavar="NAME", help="Only this player's rolls: a name or a #dbref.")
    @click.option("--since", help="From this day (UTC).", **_DAY)
    @click.option("--until", help="Up to the end of this day (UTC).", **_DAY)
    @config_option
    @wraps(command)
    def selecting(**given: Any) -> None:
        chosen = {field.name: given.pop(field.name) for field in fields(Selection)}
        command(Selection(**chosen), **given)

    return selecting


def warn_of_damage(chain: Chain, more: Iterable[int] = ()) -> bool:
    """Name on standard error the rolls that could not be read. True if there were any."""
    if damaged := [*chain.damaged, *more]:
        click.echo(f"{chain.game}: {left_out(damaged)}", err=True)
    return bool(damaged)

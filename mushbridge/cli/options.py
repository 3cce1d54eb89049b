"""Options that several subcommands share."""

from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from mushbridge.config import DEFAULT_PATH, Config, Game
from mushbridge.rulebook.ruleset import Ruleset

FILE = click.Path(path_type=Path, dir_okay=False)

config_option = click.option(
    "--config", "config_path", type=FILE, help=f"The config file.  [default: {DEFAULT_PATH}]"
)
game_option = click.option("--game", metavar="NAME", help="Which game, if the config has several.")


def load_config(path: Path | None) -> Config:
    return Config.load(path or DEFAULT_PATH)


def optional_config(path: Path | None) -> Config:
    """For commands that work with no config. One that was asked for by name must exist."""
    return Config.load(path or DEFAULT_PATH, required=path is not None)


class ChosenGame:
    """The game that --config and --game mean. With no config, it has the default settings."""

    def __init__(self, config: Config, name: str | None) -> None:
        self.config, self.name = config, config.pick(name)
        self.library = config.library(self.name)

    @cached_property
    def settings(self) -> Game:
        """The config's, with the rulesets that staff have chosen since."""
        chosen = self.library.choices()
        return replace(self.config.game(self.name), ruleset=chosen.usual, rulesets=chosen.offered)

    def ruleset(self, name_or_file: str | None) -> Ruleset:
        """The game's own unless another is named. It warns if the table is older than the file."""
        ruleset = self.library.find(name_or_file or self.settings.ruleset)
        if note := ruleset.unbuilt():
            click.echo(note, err=True)
        return ruleset


def for_a_game(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --config and --game to a command, which gets a `ChosenGame` as its first argument."""

    @config_option
    @game_option
    @wraps(command)
    def choosing(config_path: Path | None, game: str | None, **others: Any) -> None:
        command(ChosenGame(optional_config(config_path), game), **others)

    return choosing

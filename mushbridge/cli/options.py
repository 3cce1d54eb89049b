"""Options that several subcommands share."""

from pathlib import Path

import click

from mushbridge.config import DEFAULT_PATH, Config
from mushbridge.rulebook.library import Library

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path, dir_okay=False),
    help=f"The config file.  [default: {DEFAULT_PATH}]",
)
game_option = click.option("--game", metavar="NAME", help="Which game, if the config has several.")


def load_config(path: Path | None) -> Config:
    return Config.load(path or DEFAULT_PATH)


def load_games(path: Path | None) -> Config:
    return load_config(path).with_games()


def optional_config(path: Path | None) -> Config:
    """For commands that work with no config. One that was asked for by name must exist."""
    return Config.load(path or DEFAULT_PATH, required=path is not None)


def game_rules(path: Path | None, game: str | None) -> tuple[Library, str]:
    """A game's library, and the name of its own ruleset."""
    config = optional_config(path)
    name = config.pick(game)
    return config.library(name), config.game(name).ruleset

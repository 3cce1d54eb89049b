"""`mushbridge backup` and `mushbridge restore`."""

import time
from pathlib import Path

import click

from mushbridge.cli.options import config_option, load_config
from mushbridge.ledger import database
from mushbridge.ledger.chain import Chain, games


@click.command()
@click.argument("place", metavar="[FILE|FOLDER]", type=click.Path(), required=False)
@config_option
def backup(place: str | None, config_path: Path | None) -> None:
    """Copy the ledger, safely, even while players roll.

    The copy holds secret seeds, so only its owner can read it.
    """
    ledger = load_config(config_path).ledger
    target = Path(place or ledger.parent)
    if target.is_dir() or (place or "").endswith("/"):
        target /= f"{ledger.name}.backup-{time.strftime('%Y%m%d-%H%M%S')}"
    database.back_up(ledger, target)
    click.echo(f"Wrote {target}")


@click.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@config_option
def restore(file: Path, config_path: Path | None) -> None:
    """Make a backup the ledger. Stop the daemon first."""
    ledger = load_config(config_path).ledger
    if aside := database.restore(file, ledger):
        click.echo(f"The ledger that it replaces is now {aside}")
    with database.reading(ledger) as restored:
        for game in games(restored):
            click.echo(f"{game}: the last roll is {Chain(restored, game).head()[0]}.")
    click.echo(f"Restored {ledger}. Roll numbers will resume above any that the game has seen.")

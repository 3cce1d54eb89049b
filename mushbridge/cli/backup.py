"""`mushbridge backup`."""

import time
from pathlib import Path

import click

from mushbridge.cli.options import config_option, load_config
from mushbridge.ledger import database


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

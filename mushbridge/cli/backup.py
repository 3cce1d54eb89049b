"""`mushbridge backup`."""

import time
from pathlib import Path

import click

from mushbridge.cli.options import config_option, load_config
from mushbridge.ledger import database


@click.command()
@click.argument("target", metavar="[FILE|FOLDER]", type=click.Path(path_type=Path), required=False)
@config_option
def backup(target: Path | None, config_path: Path | None) -> None:
    """Copy the ledger, safely, even while players roll.

    The copy holds secret seeds, so only its owner can read it.
    """
    ledger = load_config(config_path).ledger
    if target is None or target.is_dir():
        dated = f"{ledger.name}.backup-{time.strftime('%Y%m%d-%H%M%S')}"
        target = (target or ledger.parent) / dated
    database.back_up(ledger, target)
    click.echo(f"Wrote {target}")

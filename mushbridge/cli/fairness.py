"""`mushbridge fairness`."""

from datetime import datetime
from pathlib import Path

import click

from mushbridge.basics.words import count
from mushbridge.cli.options import load_config
from mushbridge.cli.selection import chains, is_by, select, selection_options, warn_of_damage
from mushbridge.ledger import database
from mushbridge.ledger.chain import Viewer
from mushbridge.ledger.fairness import assess


@click.command()
@click.option("--private", is_flag=True, help="Count private rolls too. Do not publish this.")
@selection_options
def fairness(
    private: bool,
    game: str | None,
    player: str | None,
    since: datetime | None,
    until: datetime | None,
    config_path: Path | None,
) -> None:
    """Set the public rolls' results beside their exact odds."""
    config, suspect = load_config(config_path), False
    with database.reading(config.ledger) as ledger:
        for chain in chains(ledger, config, game):
            rolls = select(chain, Viewer(staff=private), player, since, until)
            report = assess(rolls, chain.snapshots(), lambda throw: is_by(throw, player))
            counted = count(report.throws, "roll" if private else "public roll")
            click.echo(
                "\n".join([f"{chain.game}: {counted}, beside the exact odds:", *report.lines()])
            )
            suspect |= warn_of_damage(chain, report.damaged) or bool(report.alarms())
    raise SystemExit(1 if suspect else 0)

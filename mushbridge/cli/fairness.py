"""`mushbridge fairness`."""

import click

from mushbridge.basics.words import count
from mushbridge.cli.selection import Selection, for_a_selection, warn_of_damage
from mushbridge.ledger.chain import Viewer
from mushbridge.ledger.fairness import assess


@click.command()
@click.option("--private", is_flag=True, help="Count private rolls too. Do not publish this.")
@for_a_selection
def fairness(selection: Selection, private: bool) -> None:
    """Set the public rolls' results beside their exact odds."""
    suspect = False
    with selection.chains() as chains:
        for chain in chains:
            rolls = selection.rolls(chain, Viewer(staff=private))
            report = assess(rolls, chain.snapshots(), selection.has)
            counted = count(report.throws, "roll" if private else "public roll")
            click.echo(
                "\n".join([f"{chain.game}: {counted}, beside the exact odds:", *report.lines()])
            )
            suspect |= warn_of_damage(chain, report.damaged) or bool(report.alarms())
    raise SystemExit(1 if suspect else 0)

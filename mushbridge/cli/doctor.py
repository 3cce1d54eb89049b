"""`mushbridge doctor`."""

from pathlib import Path
from typing import Any

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import count
from mushbridge.cli.options import config_option, load_config
from mushbridge.cli.reactor import react
from mushbridge.config import Config
from mushbridge.doctor import sheet
from mushbridge.doctor.check import Check
from mushbridge.doctor.files import check_files
from mushbridge.doctor.game import check_game
from mushbridge.ledger import lock


@click.command()
@config_option
@click.option("--game", metavar="NAME", help="Check only this game.")
@click.option("--sheet", "player", metavar="PLAYER", help="Show how this player's sheet is read.")
def doctor(config_path: Path | None, game: str | None, player: str | None) -> None:
    """Check the whole path of a roll, and say how to mend each fault.

    It is safe to run while the daemon is rolling.
    """
    if player is not None:
        _show_sheet(load_config(config_path).with_games(), game, player)
        return
    faults = 0

    def show(check: Check, prefix: str = "") -> None:
        nonlocal faults
        mark = click.style("FAULT", fg="red") if check.mend else click.style("ok   ", fg="green")
        click.echo(f"{mark} {prefix}{check.subject}: {check.finding}")
        if check.mend:
            faults += 1
            click.echo(f"      Mend: {check.mend}")

    try:
        config = load_config(config_path).with_games()
    except Refusal as refusal:
        show(Check("config", str(refusal), "Correct the file, then run doctor again."))
        raise SystemExit(1) from None
    names = [config.pick(game)] if game else list(config.games)
    for check in check_files(config):
        show(check)

    async def visit(reactor: Any) -> None:
        for name in names:
            async for check in check_game(reactor, config, name):
                show(check, f"{name}: ")

    react(visit)
    idle = (
        ""
        if lock.daemon(config.ledger)
        else " No daemon is running; start one with: mushbridge run"
    )
    click.echo((f"{count(faults, 'fault')} found." if faults else "All is well.") + idle)
    raise SystemExit(1 if faults else 0)


def _show_sheet(config: Config, game: str | None, player: str) -> None:
    async def visit(reactor: Any) -> None:
        name, text = await sheet.fetch(reactor, config, config.pick(game), player)
        click.echo("\n".join([f"{name}'s sheet, as the dice read it.", *sheet.describe(text)]))

    react(visit)

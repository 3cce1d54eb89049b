"""`mushbridge uninstall`."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from mushbridge.cli.options import config_option, game_option, optional_config
from mushbridge.cli.reactor import react
from mushbridge.cli.wizard import game_at, parse_address, wizard_password
from mushbridge.daemon.session import connect
from mushbridge.game.install import Installer
from mushbridge.game.plan import Plan


@click.command()
@click.argument("address", metavar="[HOST:PORT]", required=False)
@click.option("--wizard", metavar="NAME", required=True, help="A wizard to log in as, this once.")
@click.option("--discard", is_flag=True, help="Go on even if offline rolls or calls would be lost.")
@game_option
@config_option
def uninstall(
    address: str | None, wizard: str, discard: bool, game: str | None, config_path: Path | None
) -> None:
    """Remove the bridge from a game. The ledger and the config are kept."""
    config = optional_config(config_path)
    if not address and not config.games:
        raise click.UsageError("Give the game's address, as HOST:PORT.")
    where = parse_address(address) if address else {}
    name = config.pick(game or game_at(config, where))
    settings = replace(config.game(name), **where)
    password = wizard_password(wizard)

    async def carry_out(reactor: Any) -> None:
        session = await connect(reactor, settings, wizard, password)
        plan = Plan(session.dialect, settings.bot, "", "", settings.command, settings.prefix)
        await Installer(session, plan, click.echo).uninstall(discard)
        session.close()

    react(carry_out)
    if name in config.games and (game or settings == config.games[name]):
        click.echo(f"Its rolls stay in the ledger. Now delete [games.{name}] from {config.path}.")

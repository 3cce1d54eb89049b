"""`mushbridge doctor`."""

import os
from pathlib import Path
from typing import Any

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import count, excerpt, listed
from mushbridge.cli.options import config_option, load_config
from mushbridge.cli.reactor import react
from mushbridge.commands import reading
from mushbridge.config import Config, beside
from mushbridge.doctor.files import check_files
from mushbridge.doctor.game import check_game
from mushbridge.doctor.trials import fetch_sheet
from mushbridge.doctor.visit import Check, visiting
from mushbridge.ledger import lock
from mushbridge.rulebook.library import DEFAULT_RULESET, Library, shipped_table


@click.command()
@config_option
@click.option("--game", metavar="NAME", help="Check only this game.")
@click.option("--sheet", "player", metavar="PLAYER", help="Show how this player's sheet is read.")
@click.option("--files", is_flag=True, help="List the files that go with the config, to move them.")
def doctor(config_path: Path | None, game: str | None, player: str | None, files: bool) -> None:
    """Try the whole path of a roll, and say how to mend each fault.

    It is safe to run while the daemon is rolling. Players see nothing, and no roll is recorded.
    """
    if files:
        _list_files(load_config(config_path))
    elif player is not None:
        _show_sheet(load_config(config_path).with_games(), game, player)
    else:
        _examine(config_path, game)


def _examine(config_path: Path | None, game: str | None) -> None:
    checks: list[Check] = []

    def show(check: Check, prefix: str = "") -> None:
        checks.append(check)
        mark = click.style("FAULT", fg="red") if check.mend else click.style("ok   ", fg="green")
        if check.tried:
            click.echo(f"{mark} {prefix}{check.subject}: {check.finding}")
        else:
            click.echo(f"--    {prefix}not tried: {check.subject}. {check.finding}")
        if check.mend:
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
    faults = sum(bool(check.mend) for check in checks)
    said = [f"{count(faults, 'fault')} found." if faults else "All is well with what was tried."]
    if untried := dict.fromkeys(check.subject for check in checks if not check.tried):
        said.append(f"Not tried: {listed(untried)}.")
    if not lock.daemon(config.ledger):
        said.append("No daemon is running; start one with: mushbridge run")
    click.echo("\n".join(said))
    raise SystemExit(1 if faults else 0)


def _show_sheet(config: Config, game: str | None, player: str) -> None:
    async def show(reactor: Any) -> None:
        async with visiting(reactor, config, config.pick(game)) as visit:
            found = await fetch_sheet(visit, player)
        if not found:
            raise Refusal(f"There is no player called '{excerpt(player)}'. Give a full name.")
        click.echo("\n".join(reading.describe(*found)))

    react(show)


def _list_files(config: Config) -> None:
    """One to a line, as the config names them. Any that a move would lose stops the whole list."""
    folder = config.path.absolute().parent.resolve()
    places = [Path(name) for name in dict.fromkeys(config.named)]
    shipped = [Library().file(DEFAULT_RULESET), shipped_table(DEFAULT_RULESET)]
    for place in places:
        real = Path(os.path.realpath(beside(config.path, place)))
        if place.is_absolute() or real != folder / place:
            raise Refusal(
                f"{config.path} names {place}, which is kept somewhere else. Move it into "
                f"{folder}, and name it there by its name alone."
            )
        if real == folder or any(each and real in each.resolve().parents for each in shipped):
            raise Refusal(
                f"{config.path} names the folder {real}, which has files that must stay. Give the "
                f"game's own files a new folder inside {folder}, and name that."
            )
    click.echo("\n".join(str(place) for place in places if (folder / place).exists()))

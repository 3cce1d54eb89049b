"""`mushbridge rules`: the verbs of `+roll/rules`, at the shell."""

import getpass
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from mushbridge.basics.errors import Refusal
from mushbridge.cli.options import (
    ChosenGame,
    config_option,
    for_a_game,
    game_option,
    optional_config,
)
from mushbridge.commands import desk
from mushbridge.ledger import pulse
from mushbridge.rulebook.history import Author
from mushbridge.rulebook.live import LiveRules

note_option = click.option("--note", default="", metavar="TEXT", help="Why, for the history.")
number_argument = click.argument("number", type=click.IntRange(0))


def author(note: str) -> Author:
    who = "someone"
    # A container's user may have no name.
    with suppress(KeyError, OSError):
        who = os.environ.get("SUDO_USER") or getpass.getuser()
    note = note.encode(errors="replace").decode().strip()
    # Anyone there can give any name, so they all count as one staffer.
    return Author(f"{who} at the shell", int(time.time()), note, "the shell")


@contextmanager
def taking_steps(game: ChosenGame) -> Iterator[tuple[LiveRules, bool]]:
    """The game's rules, and whether it is being served. If so, this waits until a step is live."""
    rules, ledger = LiveRules(game.library), game.config.ledger
    before = rules.recorded().number
    served = next(pulse.beats(ledger), {}).get(game.name)
    is_served = served is not None and served.is_connected
    yield rules, is_served
    number = rules.now.number
    if is_served and number != before and not pulse.has_step(ledger, game.name, number):
        raise Refusal(
            f"Change {number} is recorded, but the daemon has not yet taken it up. To see why, "
            "run: mushbridge status"
        )


def _at_desk(game: ChosenGame, note: str, verb: Callable[[desk.Desk], str]) -> None:
    approvals, ledger = game.settings.approvals, str(game.config.ledger)
    with taking_steps(game) as (rules, is_served):
        command, by = "mushbridge rules", author(note)
        said = verb(desk.Desk(rules, by, approvals, command, game.name, ledger, is_served))
    click.echo(said)


@click.group(invoke_without_command=True)
@config_option
@game_option
def rules(config_path: Path | None, game: str | None) -> None:
    """Show the rules and every change to them; or propose, adopt and undo a change."""
    if verb := click.get_current_context().invoked_subcommand:
        if config_path or game:
            raise click.UsageError(f"Put --config and --game after {verb}.")
        return
    library = ChosenGame(optional_config(config_path), game).library
    click.echo(desk.overview(LiveRules(library).recorded(), for_staff=True))


@rules.command()
@click.argument("changes", nargs=-1, required=True)
@click.option("--ruleset", default="", metavar="NAME", help="Change this one, not the usual one.")
@note_option
@for_a_game
def propose(game: ChosenGame, changes: tuple[str, ...], ruleset: str, note: str) -> None:
    """Work out a change and report on it, as in: 'botch @8 x 0.75, BONUS from 5'"""
    typed, why = desk.split_why(" ".join(changes))
    _at_desk(game, note or why, lambda at_desk: at_desk.propose(typed, ruleset.lower()))


@rules.command()
@click.argument("number", type=click.IntRange(0), required=False)
@for_a_game
def show(game: ChosenGame, number: int | None) -> None:
    """Report on a proposal, or list those that wait."""
    if number is None:
        click.echo(desk.those_waiting(LiveRules(game.library).recorded()))
    else:
        _at_desk(game, "", lambda at_desk: at_desk.show(number))


@rules.command()
@number_argument
@for_a_game
def adopt(game: ChosenGame, number: int) -> None:
    """Agree to a proposal. It goes live once enough staff have."""
    _at_desk(game, "", lambda at_desk: at_desk.adopt(number))


@rules.command()
@number_argument
@for_a_game
def drop(game: ChosenGame, number: int) -> None:
    """Withdraw a proposal."""
    _at_desk(game, "", lambda at_desk: at_desk.drop(number))


@rules.command()
@click.argument("number", type=click.IntRange(0), required=False)
@note_option
@for_a_game
def undo(game: ChosenGame, number: int | None, note: str) -> None:
    """Take the last change back. With a number, only if it is that one."""
    _at_desk(game, note, lambda at_desk: at_desk.undo(number))

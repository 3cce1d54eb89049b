"""`mushbridge rules`: the verbs of `+roll/rules`, at the shell."""

import getpass
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from mushbridge.cli.options import (
    ChosenGame,
    config_option,
    for_a_game,
    game_option,
    optional_config,
)
from mushbridge.commands import desk
from mushbridge.grammar.typed import clean_reason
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
    return Author(f"{who} at the shell", int(time.time()), note, who)


@contextmanager
def taking_steps(game: ChosenGame) -> Iterator[LiveRules]:
    """The game's rules. If the block takes a step, this waits until a running daemon has too."""
    rules = LiveRules(game.library)
    before = rules.recorded().number
    yield rules
    if rules.now.number != before and not pulse.has_step(
        game.config.ledger, game.name, rules.now.number
    ):
        raise click.ClickException(
            f"Change {rules.now.number} is recorded, but the running daemon has not yet taken it "
            "up. To see why, run: mushbridge status"
        )


def _at_desk(game: ChosenGame, note: str, verb: str, *arguments: object) -> None:
    with taking_steps(game) as rules:
        approvals, ledger = game.settings.approvals, str(game.config.ledger)
        at_desk = desk.Desk(rules, author(note), approvals, "mushbridge rules", game.name, ledger)
        said = getattr(at_desk, verb)(*arguments)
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
    typed, _, why = " ".join(changes).partition("#")
    _at_desk(game, note or why, "propose", clean_reason(typed), ruleset.lower())


@rules.command()
@click.argument("number", type=click.IntRange(0), required=False)
@for_a_game
def show(game: ChosenGame, number: int | None) -> None:
    """Report on a proposal, or list those that wait."""
    if number is None:
        click.echo(desk.those_waiting(LiveRules(game.library).recorded()))
    else:
        _at_desk(game, "", "show", number)


@rules.command()
@number_argument
@for_a_game
def adopt(game: ChosenGame, number: int) -> None:
    """Agree to a proposal. It goes live once enough staff have."""
    _at_desk(game, "", "adopt", number)


@rules.command()
@number_argument
@for_a_game
def drop(game: ChosenGame, number: int) -> None:
    """Withdraw a proposal."""
    _at_desk(game, "", "drop", number)


@rules.command()
@note_option
@for_a_game
def undo(game: ChosenGame, note: str) -> None:
    """Take the last change back."""
    _at_desk(game, note, "undo")

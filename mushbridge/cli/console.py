"""`mushbridge console`."""

import dataclasses
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from msgspec.structs import replace

from mushbridge.basics.files import bounded_lines, naming
from mushbridge.basics.recorded import Span
from mushbridge.cli.options import ChosenGame, for_a_game
from mushbridge.commands.console import SAMPLE_NAME, SAMPLE_STATS, Console
from mushbridge.ledger.database import open_in_memory
from mushbridge.ledger.records import Records
from mushbridge.rulebook.history import Author
from mushbridge.rulebook.live import LiveRules

# Far more than a request may hold, so that a line that is merely too long gets its own refusal.
LINE_CHARACTERS = 100_000


@click.command()
@click.option("--ruleset", metavar="NAME", help="Roll this ruleset unless a switch says otherwise.")
@click.option(
    "--stat", "stats", metavar="NAME=N", multiple=True, help="In place of the sample sheet."
)
@for_a_game
def console(game: ChosenGame, ruleset: str | None, stats: tuple[str, ...]) -> None:
    """The +roll commands, with no game. Nothing is kept afterwards."""
    if any("=" not in stat for stat in stats):
        raise click.BadParameter("write it as NAME=NUMBER, such as Wits=3.", param_hint="--stat")
    pairs = [stat.replace("=", ":") for stat in stats]
    sheet = "|".join(pairs or (f"{stat}:{value}" for stat, value in SAMPLE_STATS.items()))
    with TemporaryDirectory(prefix="mushbridge-console-") as scratch:
        rules = _rules_to_play_with(game, Path(scratch), ruleset)
        settings, records = game.settings, Records(open_in_memory(), "console")
        table = Console(settings, rules, records, sheet, int(time.time()))
        if sys.stdin.isatty():
            click.echo(f"You are {SAMPLE_NAME}. Try +roll 6@6 or +roll/help; QUIT leaves.")
        for line in typed_lines():
            reply = table.run(line, int(time.time()))
            for message in filter(None, (reply.message, reply.aside, reply.closing)):
                click.echo(f"{settings.prefix} {''.join(map(_coloured, message.text))}".lstrip())


def _rules_to_play_with(game: ChosenGame, scratch: Path, usual: str | None) -> LiveRules:
    """A copy of the game's, so that no change that is tried here reaches the game."""
    rules, folder = LiveRules(game.library), game.library.tables
    for fault in rules.now.faults.values():
        click.echo(f"Note: {fault}", err=True)
    if folder and folder.exists():
        shutil.copytree(folder, scratch, dirs_exist_ok=True)
    rules.reload(dataclasses.replace(game.library, tables=scratch))
    if usual:
        name, now = usual.lower(), rules.now
        chosen = replace(now.history.live, usual=name)
        rules.take(now.propose("chosen with --ruleset", Author(), {name: now.sound(name)}, chosen))
    return rules


def typed_lines() -> Iterator[str]:
    """Lines from a person or a pipe, until QUIT or the end."""
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    lines = _prompted() if sys.stdin.isatty() else bounded_lines(sys.stdin, LINE_CHARACTERS)
    with suppress(EOFError, KeyboardInterrupt), naming("The input"):
        for line in filter(None, map(str.strip, lines)):
            if line.lower() in ("quit", "exit"):
                return
            yield line


def _prompted() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  (importing it gives input() history and editing)
    while True:
        yield input("> ")


def _coloured(span: Span) -> str:
    return span.text if span.colour == "none" else click.style(span.text, span.colour, bold=True)

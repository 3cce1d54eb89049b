"""`mushbridge help-file`."""

import re
from pathlib import Path

import click

from mushbridge.basics.files import write_text
from mushbridge.cli.options import ChosenGame, for_a_game
from mushbridge.commands.dispatch import HELP
from mushbridge.commands.help import PLAYERS_TOPICS
from mushbridge.rulebook.live import LiveRules

# What TinyMUX would evaluate in its +help.
_EVALUATED = re.compile(r"[\\%\[\]{}]")


@click.command("help-file")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Write this file.")
@click.option("--plus-help", is_flag=True, help="For adding to the end of TinyMUX's plushelp.txt.")
@for_a_game
def help_file(game: ChosenGame, output: Path | None, plus_help: bool) -> None:
    """Print the players' help, as a help file for TinyMUX, PennMUSH or RhostMUSH."""
    settings = game.settings
    rulesets = LiveRules(game.library).current
    word = settings.command.lstrip("+@.").lower()
    # A server shows the topic called help when it is given none.
    topics = {} if plus_help else {"help": ""}
    topics |= {word: "", settings.command.lower(): ""}
    topics |= {f"{word} {topic}": topic for topic in (*PLAYERS_TOPICS, *rulesets)}
    text = ""
    for title, topic in topics.items():
        lines = HELP.page(topic, settings, rulesets).splitlines()
        # Only a topic's own line may start with an ampersand.
        body = "".join(f" {line}\n" if line.startswith("&") else f"{line}\n" for line in lines)
        text += f"& {title}\n" + (_EVALUATED.sub(r"\\\g<0>", body) if plus_help else body) + "\n"
    if not output:
        click.echo(text, nl=False)
        return
    write_text(output, text)
    click.echo(f"Wrote {output}, with {len(topics)} topics.")

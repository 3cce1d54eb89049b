"""`mushbridge help-file`."""

import re
from pathlib import Path

import click

from mushbridge.basics.files import naming, write_text
from mushbridge.cli.options import config_option, game_option, optional_config
from mushbridge.commands.dispatch import HELP
from mushbridge.commands.help import PLAYERS_TOPICS
from mushbridge.rulebook.live import LiveRules

# What TinyMUX would evaluate in its +help.
_EVALUATED = re.compile(r"[\\%\[\]{}]")


@click.command("help-file")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Write this file.")
@click.option("--plus-help", is_flag=True, help="For adding to the end of TinyMUX's plushelp.txt.")
@config_option
@game_option
def help_file(
    output: Path | None, plus_help: bool, config_path: Path | None, game: str | None
) -> None:
    """Print the players' help, as a help file for TinyMUX, PennMUSH or RhostMUSH."""
    config = optional_config(config_path)
    name = config.pick(game)
    settings = config.game(name)
    rulesets = LiveRules(config.library(name), settings.ruleset, settings.rulesets).current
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
    with naming(output):
        write_text(output, text)
    click.echo(f"Wrote {output}, with {len(topics)} topics.")

"""`mushbridge reload`."""

import os
import signal
from pathlib import Path

import click

from mushbridge.basics.errors import Refusal
from mushbridge.cli.options import config_option, load_games
from mushbridge.config import Elsewhere
from mushbridge.ledger import lock
from mushbridge.rulebook.review import review


@click.command()
@config_option
def reload(config_path: Path | None) -> None:
    """Have the running daemon read its config, rulesets and tables again."""
    config = load_games(config_path)
    # The daemon would only refuse in its log, so find any fault here, where it will be seen.
    for name, game in config.games.items():
        for ruleset in config.library(name).load_allowed(game.ruleset, game.rulesets).values():
            for fault in () if ruleset.shipped else review(ruleset).faults:
                click.echo(f"Note, on the {ruleset.name} ruleset: {fault}", err=True)
        # The daemon's environment is not this shell's.
        if not any(isinstance(s, Elsewhere) and s.env for s in (game.password, game.secret)):
            config.credentials(name)
    if not (daemon := lock.daemon(config.ledger)):
        raise Refusal("No daemon is running on this config. Start one with: mushbridge run")
    os.kill(daemon, signal.SIGHUP)
    click.echo(f"Sent SIGHUP to the daemon (process {daemon}).")

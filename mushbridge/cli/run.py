"""`mushbridge run`, which is the daemon; `reload`, which signals it; and `status`."""

import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import is_private
from mushbridge.basics.words import listed
from mushbridge.cli.options import config_option, load_config
from mushbridge.config import Config, Elsewhere
from mushbridge.ledger import database, lock, pulse
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.review import review
from mushbridge.rulebook.rules import Rules, on_offer

# While slow work holds Python's lock, each step of a roll waits this long for it.
_SWITCH_SECONDS = 0.0005
_NO_DAEMON = "No daemon is running on this config. Start one with: mushbridge run"
_SILENT = "The daemon does not answer. It may be hung, out of disk, or from an earlier release."


@click.command()
@config_option
@click.option("--log-format", type=click.Choice(["text", "json"]), help="Overrides the config.")
def run(config_path: Path | None, log_format: str | None) -> None:
    """Run the daemon in the foreground.

    SIGHUP reloads the config, rulesets and tables. SIGTERM answers what is pending, then stops.
    """
    # Until the daemon is up there is nothing to reload, and the default would end it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    config = load_config(config_path).with_games()
    with lock.hold(config.ledger, as_daemon=True):
        from twisted.logger import Logger

        from mushbridge.cli.reactor import first_signal, on_signal, react
        from mushbridge.daemon import logs
        from mushbridge.daemon.service import Service, load_games

        settings = load_games(config)
        ledger = database.open_for_writing(config.ledger)
        logs.begin(sys.stderr, as_json=(log_format or config.log_format) == "json")
        if not is_private(config.path):
            said = "Other users can read the config. Run: chmod 600 {path}"
            Logger().warn(said, path=config.path)
        if warning := database.network_warning(config.ledger):
            Logger().warn("{warning}", warning=warning, subject="disk")
        sys.setswitchinterval(_SWITCH_SECONDS)

        async def serve(reactor: Any) -> None:
            service = Service(reactor, config, ledger)
            if config.monitor_port:
                from mushbridge.daemon import monitor

                monitor.listen(reactor, config.monitor_port, service)
            told_to_stop = first_signal(reactor, signal.SIGTERM, signal.SIGINT)
            on_signal(reactor, service.reload, signal.SIGHUP)
            service.start(settings)
            await told_to_stop
            # Python puts the default handlers back as it exits, and a second signal would kill it.
            for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                signal.signal(each, signal.SIG_IGN)
            await service.stop()

        react(serve)


@click.command()
@config_option
def reload(config_path: Path | None) -> None:
    """Have the running daemon read its config, rulesets and tables again."""
    config = load_config(config_path).with_games()
    # The daemon would only speak in its log, so find any fault here, where it will be seen.
    faults = [fault for name in config.games for fault in _faults(config, name)]
    if not (daemon := lock.daemon(config.ledger)):
        raise Refusal("\n".join([*faults, _NO_DAEMON]))
    os.kill(daemon, signal.SIGHUP)
    click.echo(f"Sent SIGHUP to the daemon (process {daemon}).")
    if faults:
        raise Refusal("\n".join(["It takes all but what is broken:", *faults]))


def _faults(config: Config, name: str) -> Iterator[str]:
    game, library = config.games[name], config.library(name)
    try:
        rules = LiveRules(library).now
        yield from rules.faults.values()
        for note in _notes(rules):
            click.echo(note, err=True)
        # The daemon's environment is not this shell's.
        if not any(isinstance(s, Elsewhere) and s.env for s in (game.password, game.secret)):
            config.credentials(name)
    except Refusal as refusal:
        yield str(refusal)


def _notes(rules: Rules) -> Iterator[str]:
    """What the admin's files say that will not be live, and rules of theirs that never fire."""
    library, live = rules.library, rules.history.live
    if (live.usual, live.offered) != (library.usual, library.offered):
        yield (
            f"Note: staff have since chosen {live.usual} as the usual ruleset, with these others "
            f"on offer: {on_offer(live)}. The config wins again only where you edit it."
        )
    for name in sorted(rules.loaded.keys() & library.files().keys() - rules.faults.keys()):
        if not library.is_shipped(name):
            faults = review(rules.loaded[name]).faults
            yield from (f"Note, on the {name} ruleset: {fault}" for fault in faults)
            yield from filter(None, [library.overruled(name)])
            if library.load(name).unbuilt():
                yield f"Note: {name}'s new parameters wait for: mushbridge tables build {name}"


@click.command()
@config_option
def status(config_path: Path | None) -> None:
    """Say whether each game is being served. It exits with 1 if any is not."""
    config = load_config(config_path).with_games()
    games = next(pulse.beats(config.ledger), None)
    unknown = "The daemon has not been reloaded since this game was added."
    if games is None:
        unknown = _SILENT if lock.daemon(config.ledger) else _NO_DAEMON
    found = {name: (games or {}).get(name, pulse.Served(unknown)) for name in config.games}
    for name, game in found.items():
        state = f"NOT SERVED. {game.trouble}" if game.trouble else "served."
        broken = f" These rulesets have faults: {listed(game.broken)}." if game.broken else ""
        click.echo(f"{name}: {state}{broken}")
    raise SystemExit(1 if any(game.trouble for game in found.values()) else 0)

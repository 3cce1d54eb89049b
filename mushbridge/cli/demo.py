"""`mushbridge demo`."""

import os
import re
import signal
import sys
import tempfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from threading import Thread
from typing import Any

import click
from twisted.internet import task
from twisted.internet.defer import CancelledError, Deferred, DeferredQueue

from mushbridge.basics.errors import Refusal
from mushbridge.cli.console import LINE_CHARACTERS, console
from mushbridge.cli.install import Setup
from mushbridge.cli.reactor import on_signal, react
from mushbridge.commands.console import SAMPLE_NAME, SAMPLE_STATS
from mushbridge.commands.rules import CHANGED, WORKING
from mushbridge.daemon.service import Service, load_settings
from mushbridge.daemon.session import Session, Unreachable, connect
from mushbridge.daemon.wizard import WizardLogin
from mushbridge.game import sandbox
from mushbridge.game.install import Installer
from mushbridge.game.plan import new_secret
from mushbridge.ledger.database import open_for_writing
from mushbridge.rulebook import worker

_WELCOME = """
A private TinyMUX is running at 127.0.0.1:{port}, with the dice installed. Your own MUD client can
join it with either of:
    connect Bob {password}
    connect Wizard {wizard_password}

You are {name}. Try these; QUIT ends the demo and removes the game.
    +roll 6@6
    +roll coord + glassmaking vs 7 # a crystal goblet
    +roll/odds 6@6
    make goblet
    +roll/help

Here {name} is staff too, and so can change the dice:
    +roll/rules propose botch @8 x 0.75 # too many botches
    +roll/rules adopt 1
    +roll/rules undo
"""
_CRAFTED = re.compile("You (make a goblet|keep your sand)|The goblet shatters|A goblet takes|Huh")


@click.command()
@click.pass_context
def demo(context: click.Context) -> None:
    """Play in a private TinyMUX with the dice installed."""
    with tempfile.TemporaryDirectory(prefix="mushbridge-demo-") as folder:
        try:
            if not (root := sandbox.installed()):
                click.echo("Getting Debian's tinymux package ...")
            game = sandbox.Sandbox(root or sandbox.obtain(), Path(folder) / "game")
            game.start()
        except (Refusal, OSError) as fault:
            click.echo(f"TinyMUX cannot be had here. {fault}")
            click.echo("Opening mushbridge console instead: the same commands, with no game.")
        else:
            try:
                react(lambda reactor: _until_signalled(reactor, Path(folder), game.port))
            finally:
                game.kill()
            return
    context.invoke(console)


async def _until_signalled(reactor: Any, folder: Path, port: int) -> None:
    playing = Deferred.fromCoroutine(_host(reactor, folder, port))
    on_signal(reactor, playing.cancel, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    with suppress(CancelledError):
        await playing


async def _host(reactor: Any, folder: Path, port: int) -> None:
    setup = Setup(folder / "mushbridge.toml", None, {"host": "127.0.0.1", "port": port})
    setup.save()
    password, wizard_password = new_secret()[:12], new_secret()[:16]
    first = await connect(reactor, setup.game, sandbox.WIZARD, sandbox.STOCK_PASSWORD)
    await first.run([f"@password {sandbox.STOCK_PASSWORD}={wizard_password}"])
    first.close()
    wizard = await WizardLogin.open(reactor, setup.game, sandbox.WIZARD, wizard_password)
    plan = setup.plan(wizard.session.dialect)
    installer = Installer(wizard, plan, lambda news: None)
    await installer.survey()
    await installer.install()
    for name in (SAMPLE_NAME, "Bob"):
        await wizard.run([f"@pcreate {name}={password}", f"@set *{name}=unicode ansi"])
        stats = (f"[set(*{name},_STAT.{s.replace(' ', '_')}:{n})]" for s, n in SAMPLE_STATS.items())
        await wizard.think("".join(stats) + f"[set(*{name},_SAND:20)]")
    craft = _craft(bridge := await wizard.think(plan.fill("{bridge}")))
    staff = f"@lock/user {bridge}=*{SAMPLE_NAME}|*{sandbox.WIZARD}"
    await wizard.run([f"@teleport me=[loc(*{SAMPLE_NAME})]", *craft, staff])
    wizard.session.close()
    service = Service(reactor, setup.config, open_for_writing(setup.config.ledger))
    service.start({setup.name: load_settings(setup.config, setup.name)})
    try:
        player = await connect(reactor, setup.game, SAMPLE_NAME, password)
        for _ in range(200):
            if not service.links[setup.name].bridge.serving:
                await task.deferLater(reactor, 0.05)
        details = {"port": port, "password": password, "wizard_password": wizard_password}
        click.echo(_WELCOME.format(name=SAMPLE_NAME, **details))
        await _play(reactor, player, setup.game.prefix)
    finally:
        await service.stop()


def _craft(bridge: str) -> list[str]:
    """The commands of the craft in docs/coders.md, as they stand there."""
    typed = (files("mushbridge.conf") / "softcode" / "demo-craft.txt").read_text(encoding="utf-8")
    return typed.replace("#14", bridge).splitlines()


async def _play(reactor: Any, player: Session, prefix: str) -> None:
    prompt = "> " if sys.stdin.isatty() else ""
    waiting = False

    def show(line: str) -> None:
        if not player.is_own(line):
            # Something that someone else did arrives while the prompt is showing.
            click.echo(f"\r{line}\n{prompt}" if prompt and waiting else f"{line}\n", nl=False)

    def is_answer(line: str) -> bool:
        is_notice = line.startswith((f"{prefix} {WORKING}", f"{prefix} {CHANGED}"))
        return line.startswith((prefix, "Huh?")) and not is_notice

    player.listener, player.keep_colour = show, True
    lines = _keyboard(reactor)
    with suppress(Unreachable):
        while True:
            click.echo(prompt, nl=False)
            waiting, line = True, await lines.get()
            waiting = False
            if line is None or line.lower() in ("quit", "exit"):
                break
            player.send(line)
            # Wait for the answer, so that piped commands and their results stay in order.
            if line.lower().startswith(("+roll", "+prove")):
                await player.expect(is_answer, worker.MOST_SECONDS + 20)
            elif line.lower() == "make goblet":
                await player.expect(lambda heard: bool(_CRAFTED.match(heard)), 20)
            await player.think("")
    player.close()


def _keyboard(reactor: Any) -> DeferredQueue[str | None]:
    """Standard input, a line at a time, then None. A file cannot be polled, so a thread reads."""
    lines: DeferredQueue[str | None] = DeferredQueue()

    def read() -> None:
        # Unbuffered, since a thread stuck in a buffered read would spoil Python's exit.
        with os.fdopen(os.dup(0), "rb", buffering=0) as keys, suppress(OSError):
            for line in iter(lambda: keys.readline(LINE_CHARACTERS), b""):
                reactor.callFromThread(lines.put, line.decode(errors="replace").strip())
        reactor.callFromThread(lines.put, None)

    Thread(target=read, daemon=True).start()
    return lines

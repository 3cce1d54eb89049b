"""`mushbridge install` and `mushbridge uninstall`, which each log in to a game as a wizard."""

import os
import re
import signal
import sys
from pathlib import Path
from typing import Any

import click
import tomlkit
from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import TOML_BYTES, naming, read_text, write_text
from mushbridge.basics.words import listed
from mushbridge.cli.options import config_option, game_option, optional_config
from mushbridge.cli.reactor import react
from mushbridge.config import DEFAULT_GAME, DEFAULT_PATH, VERSION, Config, check_shape
from mushbridge.daemon.session import connect
from mushbridge.daemon.wizard import WizardLogin
from mushbridge.game.dialect import Dialect
from mushbridge.game.install import Installer
from mushbridge.game.plan import Plan, new_secret
from mushbridge.game.servers import DIALECTS
from mushbridge.game.tablecopy import TableCopy
from mushbridge.ledger import lock

PASSWORD_VARIABLE = "MUSHBRIDGE_WIZARD_PASSWORD"


def _parse_address(text: str) -> dict[str, Any]:
    address = re.fullmatch(r"\[?(.+?)\]?:([0-9]{1,5})", text.strip())
    if not address or not 0 < int(address[2]) < 65536:
        raise Refusal(
            f"Give the game's address as HOST:PORT, such as localhost:2860, not {text!r}."
        )
    check_shape("host", address[1])
    return {"host": address[1], "port": int(address[2])}


def _game_at(config: Config, address: dict[str, Any]) -> str | None:
    """The game in the config that has this address."""
    same = (n for n, g in config.games.items() if {"host": g.host, "port": g.port} == address)
    return next(same, None)


def _wizard_password(name: str) -> str:
    """Used for this one login, and never stored."""
    if PASSWORD_VARIABLE in os.environ:
        return os.environ[PASSWORD_VARIABLE]
    if not sys.stdin.isatty():
        raise Refusal(
            f"There is no terminal to ask for {name}'s password. Set {PASSWORD_VARIABLE}."
        )
    return str(
        click.prompt(f"Password for {name}", hide_input=True, default="", show_default=False)
    )


_OPENING = f"""\
# mushbridge's settings. This file holds secrets, so keep it private.
# conf/mushbridge.example.toml, in the mushbridge folder, describes every key.
version = {VERSION}
"""


class Setup:
    """The config as it will be once this game is installed. Comments in the file are kept."""

    def __init__(self, path: Path, name: str | None, given: dict[str, Any]) -> None:
        before = Config.load(path, required=False)
        address: dict[str, Any] = {key: given[key] for key in ("host", "port") if key in given}
        name = name or (_game_at(before, address) if address else before.pick(None))
        if name is None and before.games:
            raise Refusal(
                f"{path} already has {listed(before.games)}, at another address. Give this game a "
                "name with --game, or give an existing name if that game has moved."
            )
        self.path, self.name = path, name or DEFAULT_GAME
        self._old_text = read_text(path, TOML_BYTES) if path.exists() else None
        self.old_command = before.game(self.name).command if self.name in before.games else None
        with naming(path):
            document = tomlkit.parse(_OPENING if self._old_text is None else self._old_text)
            games = document.setdefault("games", tomlkit.table(is_super_table=True))
            is_new = self.name not in games
            section = games.setdefault(self.name, tomlkit.table())
            section.update(given | ({"offline_rolls": True} if is_new else {}))
            for key in ("password", "secret"):
                section[key] = section.get(key) or new_secret()
            self._text = tomlkit.dumps(document)
        self.config = Config.read(path, self._text)
        self.game = self.config.games[self.name]
        self.credentials = self.config.credentials(self.name)

    def plan(self, dialect: Dialect) -> Plan:
        game, password, secret = self.game, self.credentials.password, self.credentials.secret
        return Plan(
            dialect, game.bot, password, secret, game.command, game.prefix, self._table(), game.also
        )

    def _table(self) -> TableCopy | None:
        """A fault in the rules need not stop a game from being set up or repaired."""
        try:
            return TableCopy.live(self.config, self.name)
        except Refusal as refusal:
            click.echo(f"Note: the table is not copied to the game. {refusal}", err=True)
            return None

    def save(self) -> None:
        write_text(self.path, self._text, mode=0o600)

    def unsave(self) -> None:
        """Put the file back as it was."""
        if self._old_text is None:
            self.path.resolve().unlink()
        else:
            write_text(self.path, self._old_text, mode=0o600)

    def replace_secret(self) -> str:
        """Give the game a new secret, and return that."""
        if not isinstance(self.game.secret, str):
            raise Refusal(
                "A player may have been able to read this game's secret, so it must be replaced. "
                f"Put a new one where {self.path} says that it is kept, and run install again. "
                "Nothing was changed."
            )
        document: Any = tomlkit.parse(self._text)
        document["games"][self.name]["secret"] = secret = new_secret()
        self._text = tomlkit.dumps(document)
        return secret


@click.command()
@click.argument("address", metavar="HOST:PORT", required=False)
@click.option("--wizard", metavar="NAME", help="A wizard to log in as, this once.")
@click.option("--command", metavar="NAME", help="What players type, if not +roll.")
@click.option("--also", metavar="NAME", help="A second name for the command, such as roll.")
@click.option("--bot", metavar="NAME", help="The bot's name, if not DiceBot.")
@click.option(
    "--game", metavar="NAME", help=f"This game's name in the config.  [default: {DEFAULT_GAME}]"
)
@click.option("--tls", is_flag=True, default=None, help="Connect with TLS.")
@click.option("--tls-fingerprint", metavar="SHA256", help="Trust only this certificate.")
@click.option("--take-over", is_flag=True, help="Replace the secrets that another config holds.")
@click.option("--print", "paste", is_flag=True, help="Print softcode to paste; do not connect.")
@click.option("--server", type=click.Choice(list(DIALECTS)), default="tinymux", help="For --print.")
@config_option
def install(
    address: str | None,
    wizard: str | None,
    game: str | None,
    take_over: bool,
    paste: bool,
    server: str,
    config_path: Path | None,
    **keys: str | bool | None,
) -> None:
    """Set a game up and write the config. Run it again to upgrade or repair.

    The wizard's password comes from a prompt or MUSHBRIDGE_WIZARD_PASSWORD, and is not stored.
    """
    path = config_path or DEFAULT_PATH
    if not address and not paste and not path.exists():
        raise click.UsageError("Give the game's address, as HOST:PORT.")
    given = {key: value for key, value in keys.items() if value is not None}
    setup = Setup(path, game, (_parse_address(address) if address else {}) | given)
    if paste:
        setup.save()
        plan = setup.plan(DIALECTS[server])
        click.echo(plan.script(), nl=False)
        click.echo(
            f"Wrote {path}, with the matching secrets, for a game at {setup.game}.", err=True
        )
        if advice := plan.dialect.server_config(plan.commands, "#OBJECT"):
            click.echo(advice, err=True)
        return
    if not wizard:
        raise click.UsageError("Give --wizard NAME, or --print for softcode to paste.")
    password = _wizard_password(wizard)

    async def carry_out(reactor: Any) -> None:
        login = await WizardLogin.open(reactor, setup.game, wizard, password)
        click.echo(f"Logged in to {login.session.version}.")
        installer = Installer(login, setup.plan(login.session.dialect), click.echo)
        await installer.survey(setup.old_command, take_over)
        secret = setup.replace_secret() if installer.exposed else None
        # First, so that the game never holds a secret that the config does not.
        setup.save()
        try:
            await installer.install(secret)
        finally:
            if installer.undone:
                setup.unsave()
        login.session.close()
        # A daemon that still has the old secret can read no request.
        if secret and (daemon := lock.daemon(setup.config.ledger)):
            os.kill(daemon, signal.SIGHUP)

    react(carry_out)
    flag = f" --config {config_path}" if config_path else ""
    start = "reload" if lock.daemon(setup.config.ledger) else "run"
    click.echo(f"Wrote {path}. Start the dice with: mushbridge {start}{flag}")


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
    where = _parse_address(address) if address else {}
    name = config.pick(game or _game_at(config, where))
    settings = replace(config.game(name), **where)
    password = _wizard_password(wizard)

    async def carry_out(reactor: Any) -> None:
        session = await connect(reactor, settings, wizard, password)
        plan = Plan(session.dialect, settings.bot, "", "", settings.command, settings.prefix)
        await Installer(session, plan, click.echo).uninstall(discard)
        session.close()

    react(carry_out)
    if name in config.games and (game or settings == config.games[name]):
        then = f"delete [games.{name}] from {config.path}, and run: mushbridge reload"
        if len(config.games) == 1:
            then = "stop the daemon, and whatever starts it again. docs/admin.md has the steps."
        click.echo(f"Its rolls stay in the ledger. Now {then}")

"""What install and uninstall share: the game's address, and logging in as a wizard."""

import os
import re
import sys
from typing import Any

import click

from mushbridge.basics.errors import Refusal
from mushbridge.config import Config, check_shape

PASSWORD_VARIABLE = "MUSHBRIDGE_WIZARD_PASSWORD"


def parse_address(text: str) -> dict[str, Any]:
    address = re.fullmatch(r"\[?(.+?)\]?:([0-9]{1,5})", text.strip())
    if not address or not 0 < int(address[2]) < 65536:
        raise Refusal(
            f"Give the game's address as HOST:PORT, such as localhost:2860, not {text!r}."
        )
    check_shape("host", address[1])
    return {"host": address[1], "port": int(address[2])}


def game_at(config: Config, address: dict[str, Any]) -> str | None:
    """The game in the config that has this address."""
    same = (n for n, g in config.games.items() if {"host": g.host, "port": g.port} == address)
    return next(same, None)


def wizard_password(name: str) -> str:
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

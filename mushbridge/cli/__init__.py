"""The command line. Each subcommand is a module, imported only when it is used."""

from importlib import import_module
from typing import Any

import click

from mushbridge.errors import Refusal

_SUBCOMMANDS = (
    "demo", "console", "install", "uninstall", "doctor", "run", "reload", "odds", "rulesets",
    "tables", "log", "verify", "fairness", "backup", "restore", "web", "chart",
)  # fmt: skip


class _Lazy(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Lazy, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mushbridge")
def main() -> None:
    """A dice service for MUSH games. To try it: mushbridge demo"""

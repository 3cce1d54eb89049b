"""The command line. A subcommand's module is imported only when it is used.

For `mushbridge odds 6@6`, `_SUBCOMMANDS` names odds.py, whose function `odds` is the command. It
gets its game from `options.for_a_game`. A `Refusal` that it raises is printed, with no traceback.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from mushbridge.basics.errors import Refusal, abridged

# Each subcommand, in the order of --help, and the module that has the function of its name.
_SUBCOMMANDS = {
    "demo": "demo",
    "console": "console",
    "install": "install",
    "uninstall": "install",
    "doctor": "doctor",
    "run": "run",
    "reload": "run",
    "status": "run",
    "odds": "odds",
    "rules": "rules",
    "rulesets": "rulesets",
    "tables": "tables",
    "log": "log",
    "verify": "verify",
    "fairness": "fairness",
    "stats": "stats",
    "backup": "backup",
    "restore": "backup",
    "web": "web",
    "chart": "chart",
    "help-file": "help_file",
}


class _Lazy(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        module = import_module(f"{__name__}.{_SUBCOMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _plain_errors():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors():
            return super().invoke(ctx)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """No traceback for bad input, and no huge argument quoted back."""
    try:
        yield
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        raise click.UsageError(abridged(error.format_message()), error.ctx) from None
    except (Refusal, OSError) as error:
        raise click.ClickException(abridged(str(error))) from None


@click.group(cls=_Lazy, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mushbridge")
def main() -> None:
    """A dice service for MUSH games. To try it: mushbridge demo"""

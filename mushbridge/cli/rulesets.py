"""`mushbridge rulesets`."""

import click

from mushbridge.basics.errors import Refusal
from mushbridge.cli.options import ChosenGame, for_a_game
from mushbridge.commands.dispatch import is_switch
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook.review import review


@click.group()
def rulesets() -> None:
    """List the rulesets, copy one to make a house rule, and check it."""


@rulesets.command("list")
@for_a_game
def list_(game: ChosenGame) -> None:
    """Name each ruleset, and say what it does."""
    library = game.library
    for name, path in library.files().items():
        marks = ["the default"] if name == game.settings.ruleset else []
        if path.parent == library.rulesets:
            marks.append(str(path))
        click.echo(f"{name} ({', '.join(marks)})" if marks else name)
        try:
            about = library.definition(name).description
        except Refusal as refusal:
            about = f"It is broken. {refusal}"
        click.echo(click.wrap_text(about, 78, "    ", "    "))


@rulesets.command()
@click.argument("ruleset", metavar="NAME|FILE")
@for_a_game
def check(game: ChosenGame, ruleset: str) -> None:
    """Read a ruleset's file, and look for rules that never fire and rolls with no category."""
    found = game.library.find(ruleset)
    reviewed = review(found)
    click.echo("\n".join([f"{found.name} can be read.", *reviewed.lines]))
    if found.name in game.library.files() and (note := game.library.overruled(found.name)):
        click.echo(note, err=True)
    raise SystemExit(1 if reviewed.faults else 0)


@rulesets.command()
@click.argument("ruleset")
@click.argument("new_name", required=False)
@for_a_game
def copy(game: ChosenGame, ruleset: str, new_name: str | None) -> None:
    """Copy a ruleset's file to edit. With no new name, the copy replaces the original."""
    library, allowed = game.library, game.settings.rulesets
    name = (new_name or ruleset).lower()
    if is_switch(name):
        raise Refusal(f"/{name} is a switch, so players could not roll a ruleset of that name.")
    path = library.copy(ruleset.lower(), name)
    tabled = isinstance(library.definition(name).parameters, Newdice)
    build = f"    mushbridge {'tables build' if tabled else 'rulesets check'} {name}\n"
    if allowed is not None and name not in allowed:
        click.echo(f'For players to roll it, add "{name}" to rulesets in {game.config.path}.')
    click.echo(f"Edit {path}. Then put it live with:\n{build}    mushbridge reload")

"""`mushbridge stats`."""

import time

import click

from mushbridge.cli.options import ChosenGame, for_a_game
from mushbridge.cli.selection import warn_of_damage
from mushbridge.grammar.stats import read_stats
from mushbridge.ledger import database
from mushbridge.ledger.chain import Chain
from mushbridge.ledger.stats import gather


@click.command()
@click.argument("words", nargs=-1, metavar="[PLAYER] [@8|5@8] [DAYS]")
@click.option("--ruleset", metavar="NAME", help="Count its rolls, if not the game's own ruleset's.")
@click.option("--public", is_flag=True, help="Count only public rolls, as players do.")
@for_a_game
def stats(game: ChosenGame, words: tuple[str, ...], ruleset: str | None, public: bool) -> None:
    """Set how often each result came up beside what the odds expect.

    It counts the rolls since the rules last changed, unless given a number of days.

    \b
      mushbridge stats @8
      mushbridge stats Ann 5@8 30 days
    """
    asked = read_stats(" ".join(words))
    rules = game.library.load((ruleset or game.settings.ruleset).lower())
    asked.check(rules)
    changed = game.library.last_change(rules.name)
    with database.reading(game.config.ledger) as ledger:
        chain = Chain(ledger, game.name)
        viewer = chain.viewer(staff=not public)
        found = gather(chain, viewer, rules, asked, changed, int(time.time()))
    click.echo("\n".join(found.lines()))
    warn_of_damage(chain)

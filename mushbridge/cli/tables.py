"""`mushbridge tables`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import write_text
from mushbridge.cli.design import POOLS, fit, repair
from mushbridge.cli.options import FILE, ChosenGame, for_a_game
from mushbridge.cli.rules import author, note_option, taking_steps
from mushbridge.cli.selection import warn_of_damage
from mushbridge.commands.desk import NOT_YET
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.ledger import database
from mushbridge.ledger.chain import SEES_ALL, Chain
from mushbridge.ledger.replay import replay_d1000s
from mushbridge.rulebook import checks, tablefile
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.history import Proposal
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.steps import Tables
from mushbridge.rulebook.table import as_csv, row_name, span

subject_argument = click.argument("subject", metavar="[RULESET|FILE]", required=False)
ruleset_argument = click.argument("ruleset", required=False)
waive_option = click.option(
    "--waive",
    type=click.Choice(list(checks.FAIRNESS)),
    multiple=True,
    help="Let the table go live although it breaks this property.",
)


@click.group()
def tables() -> None:
    """Build, read, check and change d1000 tables."""


tables.add_command(fit)
tables.add_command(repair)


def _tables(game: ChosenGame, rules: LiveRules, ruleset: str | None) -> Tables:
    return Tables(rules.recorded(), (ruleset or game.settings.ruleset).lower())


def _change(game: ChosenGame, ruleset: str | None, step: Callable[[Tables], Proposal]) -> None:
    """The admin needs nobody's approval."""
    with taking_steps(game) as (rules, is_served):
        store = _tables(game, rules, ruleset)
        later = rules.take(step(store))
    click.echo(f"{store.outcome(later)} {'It is live.' if is_served else NOT_YET}")
    if note := later.faults.get(store.name) or game.library.overruled(store.name):
        click.echo(note)


@tables.command()
@ruleset_argument
@click.option("--pools", type=POOLS, help="The largest pool, if not limits.max.")
@click.option("--output", type=FILE, help="Write here; change nothing live.")
@waive_option
@note_option
@for_a_game
def build(
    game: ChosenGame,
    ruleset: str | None,
    pools: int | None,
    output: Path | None,
    waive: tuple[str, ...],
    note: str,
) -> None:
    """Build a ruleset's table from its parameters, check it, and put it live."""
    if output:
        table = _tables(game, LiveRules(game.library), ruleset).built(pools, waive).table
        assert table is not None
        write_text(output, tablefile.dump(table))
        click.echo(f"Wrote {output}, with digest {table.digest}.")
    else:
        _change(game, ruleset, lambda store: store.build(author(note), pools, waive))


@tables.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--ruleset", metavar="NAME", help="Whose table it is, if not the game's own ruleset's."
)
@click.option("--pools", type=POOLS, help="Accept a table that ends here.")
@waive_option
@note_option
@for_a_game
def import_(
    game: ChosenGame,
    file: Path,
    ruleset: str | None,
    pools: int | None,
    waive: tuple[str, ...],
    note: str,
) -> None:
    """Check a CSV or table file, and put it live."""
    _change(game, ruleset, lambda store: store.import_(file, author(note), pools, waive))


@tables.command()
@ruleset_argument
@click.option("--to", metavar="DIGEST", help="Go to this table from 'tables history'.")
@note_option
@for_a_game
def rollback(game: ChosenGame, ruleset: str | None, to: str | None, note: str) -> None:
    """Put the previous table back."""
    _change(game, ruleset, lambda store: store.roll_back(author(note), to))


@tables.command()
@ruleset_argument
@for_a_game
def history(game: ChosenGame, ruleset: str | None) -> None:
    """List each table that has been live: when, who put it there, how and why."""
    click.echo("\n  ".join(_tables(game, LiveRules(game.library), ruleset).history()))


@tables.command()
@subject_argument
@click.option("--row", "wanted", metavar="6@6", multiple=True, help="Show only this row.")
@for_a_game
def show(game: ChosenGame, subject: str | None, wanted: tuple[str, ...]) -> None:
    """Print a table: each row's successes, with the d1000 rolls that give them."""
    ruleset = game.ruleset(subject)
    rows = {row_name(key): row for key, row in sorted(ruleset.rows().items())}
    if missing := next((name for name in wanted if name not in rows), None):
        raise Refusal(
            f"There is no row {missing}. They run from {next(iter(rows))} to {[*rows][-1]}."
        )
    if ruleset.table:
        click.echo(f"{ruleset.name}: table {ruleset.table.digest}")
    else:
        click.echo(f"{ruleset.name} rolls real dice. This is the table that its odds would make.")
    click.echo("   Row  successes: d1000")
    for name in wanted or rows:
        bands = "  ".join(f"{b.successes}: {span(b.first, b.last)}" for b in rows[name])
        click.echo(f"{name:>6}  {bands}")


@tables.command()
@subject_argument
@for_a_game
def export(game: ChosenGame, subject: str | None) -> None:
    """Print a table as CSV, for a spreadsheet."""
    click.echo(as_csv(game.ruleset(subject).rows()), nl=False)


@tables.command()
@subject_argument
@for_a_game
def check(game: ChosenGame, subject: str | None) -> None:
    """Prove or refute each property of a sound table."""
    ruleset = game.ruleset(subject)
    report = checks.check_report(ruleset)
    verdict = f"fails {report.broken} of these" if report.broken else "is sound"
    click.echo("\n".join([*report.lines, f"{ruleset.name} {verdict}."]))
    if report.advice:
        click.echo(report.advice)
    raise SystemExit(1 if report.broken else 0)


@tables.command()
@click.argument("old", metavar="[A]")
@click.argument("new", metavar="B", required=False)
@click.option("--rolled", is_flag=True, help="Also replay the ledger's own d1000s on B.")
@for_a_game
def diff(game: ChosenGame, old: str, new: str | None, rolled: bool) -> None:
    """Show what changes for players, going from ruleset or file A to B.

    With no A, that is the game's own ruleset.
    """
    library, own = game.library, game.settings.ruleset
    old, new = (old, new) if new else (own, old)
    named = next((each for each in (old.lower(), new.lower()) if _has_table(library, each)), own)
    before, after = (_with_words_of(named, each, library) for each in (old, new))
    click.echo("\n".join(compare(before, after).report()))
    if rolled:
        with database.reading(game.config.ledger) as ledger:
            chain = Chain(ledger, game.name)
            found = replay_d1000s(chain, SEES_ALL, named, before, after)
        click.echo("\n".join(["", *found.report(named, old)]))
        warn_of_damage(chain)


def _has_table(library: Library, name: str) -> bool:
    return name in library.files() and isinstance(library.definition(name).parameters, Newdice)


def _with_words_of(name: str, subject: str, library: Library) -> Ruleset:
    """A table file has no categories, so it takes those of the ruleset that it would serve."""
    found = library.find(subject)
    is_ruleset = subject.lower() in library.files() or subject.lower().endswith(".toml")
    if is_ruleset or not _has_table(library, name):
        return found
    return replace(found, definition=library.definition(name))

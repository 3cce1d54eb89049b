"""`mushbridge tables`."""

from pathlib import Path

import click

from mushbridge.cli.options import config_option, game_option, game_rules
from mushbridge.dice.system import MOST_DICE
from mushbridge.errors import Refusal
from mushbridge.files import naming, write_text
from mushbridge.rulebook import checks, tablefile
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.library import Library, read_table
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import as_csv, row_name, span
from mushbridge.rulebook.workshop import Change, Workshop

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


def _find(subject: str | None, config_path: Path | None, game: str | None) -> Ruleset:
    library, default = game_rules(config_path, game)
    ruleset = library.find(subject or default)
    if note := ruleset.unbuilt():
        click.echo(note, err=True)
    return ruleset


def _workshop(
    ruleset: str | None, config_path: Path | None, game: str | None
) -> tuple[Workshop, Library]:
    library, default = game_rules(config_path, game)
    return Workshop(library, (ruleset or default).lower()), library


def _announce(change: Change, library: Library) -> None:
    click.echo(f"{change}\nIt is live in {library.live_table(change.after.name)}")
    click.echo("A running daemon switches to it when you run: mushbridge reload")


@tables.command()
@ruleset_argument
@click.option(
    "--pools", type=click.IntRange(1, MOST_DICE), help="The largest pool, if not limits.max."
)
@click.option(
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write here; change nothing live.",
)
@waive_option
@config_option
@game_option
def build(
    ruleset: str | None,
    pools: int | None,
    output: Path | None,
    waive: tuple[str, ...],
    config_path: Path | None,
    game: str | None,
) -> None:
    """Build a ruleset's table from its parameters, check it, and put it live."""
    workshop, library = _workshop(ruleset, config_path, game)
    if output:
        table = workshop.passed(workshop.draft(pools), waive)
        write_text(output, tablefile.dump(table))
        click.echo(f"Wrote {output}, with digest {table.digest}.")
    else:
        _announce(workshop.put_live(workshop.draft(pools), waive), library)


@tables.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--ruleset", metavar="NAME", help="Whose table it is, if not the game's own ruleset's."
)
@click.option("--pools", type=click.IntRange(1, MOST_DICE), help="Accept a table that ends here.")
@waive_option
@config_option
@game_option
def import_(
    file: Path,
    ruleset: str | None,
    pools: int | None,
    waive: tuple[str, ...],
    config_path: Path | None,
    game: str | None,
) -> None:
    """Check a CSV or table file, and put it live."""
    workshop, library = _workshop(ruleset, config_path, game)
    table = read_table(file)
    with naming(file):
        workshop.check_whole(table, pools)
        table = workshop.passed(table, waive)
    _announce(workshop.put_live(table, waive), library)


@tables.command()
@ruleset_argument
@click.option("--to", metavar="DIGEST", help="Go to this kept table, by the start of its digest.")
@config_option
@game_option
def rollback(
    ruleset: str | None, to: str | None, config_path: Path | None, game: str | None
) -> None:
    """Put the previous table back."""
    workshop, library = _workshop(ruleset, config_path, game)
    _announce(workshop.roll_back(to), library)


@tables.command()
@subject_argument
@click.option("--row", "wanted", metavar="6@6", multiple=True, help="Show only this row.")
@config_option
@game_option
def show(
    subject: str | None, wanted: tuple[str, ...], config_path: Path | None, game: str | None
) -> None:
    """Print a table: each row's successes, with the d1000 rolls that give them."""
    ruleset = _find(subject, config_path, game)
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
@config_option
@game_option
def export(subject: str | None, config_path: Path | None, game: str | None) -> None:
    """Print a table as CSV, for a spreadsheet."""
    click.echo(as_csv(_find(subject, config_path, game).rows()), nl=False)


@tables.command()
@subject_argument
@config_option
@game_option
def check(subject: str | None, config_path: Path | None, game: str | None) -> None:
    """Prove or refute each property of a sound table."""
    ruleset = _find(subject, config_path, game)
    findings = checks.check(ruleset)
    click.echo("\n".join(map(str, findings)))
    broken = sum(bool(finding.faults) for finding in findings)
    click.echo(f"{ruleset.name} {f'fails {broken} of these' if broken else 'is sound'}.")
    raise SystemExit(1 if broken else 0)


@tables.command()
@click.argument("old", metavar="A")
@click.argument("new", metavar="B")
@config_option
@game_option
def diff(old: str, new: str, config_path: Path | None, game: str | None) -> None:
    """Show what changes for players, going from ruleset or file A to B."""
    library, _ = game_rules(config_path, game)
    click.echo("\n".join(compare(library.find(old), library.find(new)).report()))

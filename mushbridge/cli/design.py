"""`mushbridge tables fit` and `mushbridge tables repair`."""

import itertools
import shlex
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from mushbridge.basics.errors import Refusal, needing_extra
from mushbridge.basics.files import TOML_BYTES, read_text, write_text
from mushbridge.basics.words import excerpt, listed
from mushbridge.cli.options import FILE, ChosenGame, for_a_game
from mushbridge.design import fit as fitting
from mushbridge.design import repair as repairing
from mushbridge.design.goals import Goal
from mushbridge.dice.system import MOST_DICE
from mushbridge.rulebook import tablefile
from mushbridge.rulebook.checks import PropertyCheck
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.library import DEFAULT_RULESET, Library, read_definition
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import as_csv

_QUIET_SECONDS = 4
POOLS = click.IntRange(1, MOST_DICE)

output_option = click.option(
    "--output", type=FILE, help="The file to write. Without it, there is only the report."
)


@contextmanager
def _progress(doing: str) -> Iterator[None]:
    """The solver cannot say how far it has got, so this shows that it is still at work."""
    done, start = threading.Event(), time.monotonic()

    def tell() -> None:
        while not done.wait(_QUIET_SECONDS):
            click.echo(f"Still {doing}, after {time.monotonic() - start:.0f} seconds ...", err=True)

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _checks(findings: list[PropertyCheck]) -> str:
    return f"It passes every check: {listed(finding.name for finding in findings)}."


@click.command()
@click.option(
    "--goal", "typed", metavar="GOAL", multiple=True, required=True, help="One thing that you want."
)
@click.option("--ruleset", metavar="NAME|FILE", help="Start from this, not the game's own ruleset.")
@output_option
@for_a_game
def fit(game: ChosenGame, typed: tuple[str, ...], ruleset: str | None, output: Path | None) -> None:
    """Find the formula's chances that meet your goals, and write them as a ruleset file.

    \b
      --goal 'botch x 0.5'         botches half as often
      --goal 'botch 5@7 = 2%'      one roll's chance
      --goal 'bonus @6 <= 90%'     a limit, for every pool at difficulty 6
      --goal 'success 1@6 >= 50%'  one success or more
      --goal 'mean 6@6 = 3'        the average successes
    """
    library, subject = game.library, ruleset or game.settings.ruleset
    start = library.find(subject)
    formula = fitting.formula_of(start)
    goals = _read_goals(typed, start)
    if output:
        _check_ruleset_output(output)
    with _progress("fitting"), needing_extra("design"):
        found = fitting.fit(start, goals, formula)
    lines = ["Each goal, and what the rounded table gives:"]
    lines += [f"  {each.goal}: {each.after} (was {each.before})" for each in found.reached]
    lines += ["", "What else moved:", *found.notes, *compare(start, found.ruleset).report(), ""]
    lines.append(_checks(found.findings))
    if start.unbuilt():
        lines.append(
            f"It starts from the live table, and not from the chances in {subject}'s file."
        )
    if start.table and not start.table.parameters:
        lines.append(
            f"Warning: {subject}'s table was imported or repaired, and a fit is always a formula. "
            "Building it drops that table's own shape, so read what else moved."
        )
    if output:
        if start.unbuilt() and output.exists() and output.samefile(library.file(start.name)):
            lines.append(f"That file is kept as {_keep(output)}.")
        why = [f"Fitted from table {_digest(start)[:12]} to the goal: {goal}" for goal in goals]
        formula = fitting.formula_of(found.ruleset)
        write_text(output, fitting.with_formula(_source(library, subject), formula, why))
        lines += [f"Wrote {output}.", _how_to_adopt(output, library, subject, found)]
    else:
        lines.append("Nothing was written. To keep it, add: --output proposal.toml")
    click.echo("\n".join(lines))


def _read_goals(typed: tuple[str, ...], start: Ruleset) -> list[Goal]:
    goals, faults = [], []
    for text in typed:
        try:
            goals.append(Goal.read(text, start))
        except Refusal as refusal:
            faults.append(f"I cannot read the goal '{excerpt(text, 60)}'. {refusal}")
    if faults:
        raise Refusal("\n".join(faults))
    return goals


def _check_ruleset_output(output: Path) -> None:
    if output.suffix.lower() != ".toml":
        raise Refusal(f"fit writes a ruleset file, so its name must end in .toml, unlike {output}.")
    if output.exists():
        try:
            read_definition(output)
        except Refusal:
            raise Refusal(
                f"{output} is there already, and is not a ruleset file. It is left alone."
            ) from None


def _keep(path: Path) -> Path:
    """Copy a file that holds edits which were never built, and so exist nowhere else."""
    names = (path.with_name(f"{path.name}.old{number}") for number in itertools.count(1))
    spare = next(name for name in names if not name.exists())
    write_text(spare, read_text(path, TOML_BYTES))
    return spare


def _digest(ruleset: Ruleset) -> str:
    return ruleset.table.digest if ruleset.table else ""


def _source(library: Library, subject: str) -> str:
    """The ruleset file to revise. A table by itself is given the shipped newdice's."""
    path = Path(subject)
    if subject.lower() in library.files():
        path = library.file(subject.lower())
    elif path.suffix.lower() != ".toml":
        path = Library().file(DEFAULT_RULESET)
    return read_text(path, TOML_BYTES)


def _how_to_adopt(output: Path, library: Library, subject: str, found: fitting.Fit) -> str:
    assert library.rulesets is not None
    assert found.ruleset.table is not None
    placed = output.absolute().parent.resolve() == library.rulesets.resolve()
    name = subject.lower() if subject.lower() in library.files() else "NAME"
    if placed:
        name = output.stem.lower()
    formula, pools = fitting.formula_of(found.ruleset), found.ruleset.table.pools
    usual = formula.plain_dice_after or found.ruleset.definition.sizes[-1]
    build = f"mushbridge tables build {name}" + (f" --pools {pools}" if pools != usual else "")
    move = "" if placed else f"move it to {library.rulesets / f'{name}.toml'} and "
    return f"To put it live, {move}run: {build}"


@click.command()
@click.argument("subject", metavar="[RULESET|FILE]", required=False)
@output_option
@click.option(
    "--pools", type=POOLS, help="The largest pool.  [default: the table's own, or 40 for real dice]"
)
@click.option(
    "--worst-botch",
    type=click.IntRange(-200, 200),
    help=f"Give no result below this.  [default: {repairing.USUAL_WORST_BOTCH}]",
)
@for_a_game
def repair(
    game: ChosenGame,
    subject: str | None,
    output: Path | None,
    pools: int | None,
    worst_botch: int | None,
) -> None:
    """Find the nearest sound table to a pool ruleset, a table or a CSV."""
    if output and output.suffix.lower() not in (".table", ".csv"):
        raise Refusal(f"repair writes a table, so {output} must end in .table or .csv.")
    source = game.library.find(subject or game.settings.ruleset)
    with _progress("solving"), needing_extra("design"):
        found = repairing.repair(source, pools, None if worst_botch is None else -abs(worst_botch))
    table = found.ruleset.table
    assert table is not None
    lines = [f"{source.name} is sound already, so its table is unchanged."]
    if found.needed:
        shared = replace(compare(source, found.ruleset), added=[], removed=[])
        lines = [f"The nearest sound table to {source.name}, for pools 1 to {table.pools}:"]
        lines += shared.report()
        if worst_botch is None and found.deepest < repairing.USUAL_WORST_BOTCH:
            lines.append(
                f"Results as bad as {found.deepest} become {repairing.USUAL_WORST_BOTCH}. "
                "To allow worse than that, add --worst-botch and a number."
            )
    lines.append(_checks(found.findings))
    if output:
        is_csv = output.suffix.lower() == ".csv"
        write_text(output, as_csv(table.rows) if is_csv else tablefile.dump(table))
        adopt = f"mushbridge tables import {shlex.quote(str(output))}"
        lines += [f"Wrote {output}.", f"To put it live, run: {adopt}"]
    else:
        lines.append("Nothing was written. To keep it, add: --output repaired.table")
    click.echo("\n".join(lines))

"""`mushbridge odds`."""

import json
from contextlib import nullcontext
from fractions import Fraction
from typing import Any

import click

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.basics.words import percent
from mushbridge.cli.options import ChosenGame, for_a_game
from mushbridge.commands.analysis import OPPOSED, Analysis, analyse, grouped, order_from, share
from mushbridge.rulebook.rules import Broken

_ROWS = 60


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("roll", nargs=-1, required=True)
@click.option(
    "--ruleset", "rulesets", metavar="NAME|FILE", multiple=True, help="Repeat it to compare."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Exact fractions, one object for each ruleset."
)
@for_a_game
def odds(game: ChosenGame, roll: tuple[str, ...], rulesets: tuple[str, ...], as_json: bool) -> None:
    """The exact odds of a roll, such as 6@6, 3d6+2 or '6 vs Guard/4'."""
    # A negative skill looks like an option, so unknown options arrive here.
    if stray := next((word for word in roll if word.startswith("--")), None):
        raise click.NoSuchOption(stray)
    text, analyses, others = " ".join(roll), [], {}
    for name in game.library.files() if "/" in text else ():
        try:
            others[name] = game.library.load(name)
        except Refusal as refusal:
            click.echo(f"Note: {refusal}", err=True)
            others[name] = Broken.called(name)
    for name in rulesets or (game.settings.ruleset,):
        ruleset = game.ruleset(name)
        with naming(name) if len(rulesets) > 1 else nullcontext():
            analyses.append(analyse(order_from(text, ruleset, others)))
    if as_json:
        click.echo("\n".join(json.dumps(_as_data(analysis)) for analysis in analyses))
    else:
        _print(analyses)


def _as_data(analysis: Analysis) -> dict[str, Any]:
    odds, opposed = analysis.odds, analysis.opposed
    return {
        "roll": analysis.title,
        "ruleset": analysis.ruleset.name,
        "outcomes": {str(score): str(chance) for score, chance in odds.chances().items()},
        "categories": {category.word: str(p) for category, p in analysis.categories.items()},
        "tags": {tag: str(chance) for tag, chance in analysis.tags.items()},
        "min": odds.lowest,
        "max": odds.highest,
        "mean": str(odds.mean),
        "variance": str(odds.variance),
        "opposed": opposed and {w.lower(): str(p) for w, p in zip(OPPOSED, opposed, strict=True)},
    }


def _print(analyses: list[Analysis]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Result", justify="right", no_wrap=True)
    for analysis in analyses:
        click.echo(analysis.title)
        table.add_column(analysis.ruleset.name, justify="right", overflow="fold")
        table.add_column("", no_wrap=True)
    lowest = min(analysis.odds.lowest for analysis in analyses)
    highest = max(analysis.odds.highest for analysis in analyses)
    rows = {
        label: [share(analysis.odds, scores) for analysis in analyses]
        for label, scores in grouped(range(lowest, highest + 1), _ROWS)
    }
    width = max(60 // len(analyses) - 18, 4) / max(max(chances) for chances in rows.values())
    for label, chances in rows.items():
        table.add_row(
            label, *(cell for p in chances for cell in (percent(p), "#" * round(p * width)))
        )
    table.add_section()
    for label, cells in _figures(analyses).items():
        table.add_row(label, *(cell for figure in cells for cell in (figure, "")))
    Console(markup=False, highlight=False, emoji=False).print(table)


def _figures(analyses: list[Analysis]) -> dict[str, list[str]]:
    named: list[dict[str, Fraction]] = [
        {category.word: chance for category, chance in analysis.categories.items()}
        | analysis.tags
        | dict(zip(OPPOSED, analysis.opposed or (), strict=False))
        for analysis in analyses
    ]
    words = dict.fromkeys(word for chances in named for word in chances)
    return {
        **{w: [percent(chances[w]) if w in chances else "" for chances in named] for w in words},
        "Range": [f"{a.odds.lowest} to {a.odds.highest}" for a in analyses],
        "Mean": [f"{float(a.odds.mean):.3f}" for a in analyses],
        "Variance": [f"{float(a.odds.variance):.3f}" for a in analyses],
    }

"""`mushbridge chart`."""

from pathlib import Path
from urllib.parse import urlencode

import click

from mushbridge.basics.errors import Refusal, needing_extra
from mushbridge.basics.files import write_text
from mushbridge.basics.words import excerpt
from mushbridge.cli.options import ChosenGame, for_a_game


@click.command()
@click.argument("page")
@click.argument("parameters", nargs=-1, metavar="[NAME=VALUE]...")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    required=True,
    help="The SVG file to write, or - for standard output.",
)
@for_a_game
def chart(game: ChosenGame, page: str, parameters: tuple[str, ...], output: Path) -> None:
    """Write one of the site's charts to an SVG file.

    PAGE is odds, botch, lift, skills, heatmap, opposed, workbench or another page of the site, or
    an address copied from it. Add chart=2 for a page's second chart. The site need not be running.

    \b
      mushbridge chart botch ruleset=storyteller difficulty=9 -o botch.svg
      mushbridge chart '/odds?roll=3d6&roll=d20' -o odds.svg
    """
    if str(output) != "-" and output.suffix.lower() != ".svg":
        raise Refusal(f"A chart is an SVG file, so its name must end in .svg, unlike {output}.")
    with needing_extra("web"):
        from mushbridge.web.site import Site
        from mushbridge.web.source import Source

    path, _, copied = page.partition("#")[0].partition("?")
    name = path.rpartition("/")[2].removesuffix(".svg")
    typed = urlencode([_pair(parameter) for parameter in parameters], errors="replace")
    drawn = Site(Source.of(game.config, game.name)).chart(name, f"{copied}&{typed}")
    if str(output) == "-":
        click.echo(drawn.encode(), nl=False)
    else:
        write_text(output, drawn)
        click.echo(f"Wrote {output}.")


def _pair(parameter: str) -> tuple[str, str]:
    name, equals, value = parameter.partition("=")
    if not equals:
        raise Refusal(f"Write '{excerpt(parameter)}' as NAME=VALUE, as in roll=6@6.")
    return name, value

"""`mushbridge web`."""

import signal
from typing import Any

import click

from mushbridge.basics.errors import needing_extra
from mushbridge.cli.options import ChosenGame, for_a_game
from mushbridge.config import check_shape


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0: any free."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@for_a_game
def web(game: ChosenGame, port: int, host: str) -> None:
    """Serve the odds site. It needs no game, and changes nothing."""
    with needing_extra("web"):
        from mushbridge.cli.reactor import first_signal, react
        from mushbridge.web.server import Server
        from mushbridge.web.site import Site
        from mushbridge.web.source import Source

    # An empty host would mean every address, which nobody should get by accident.
    check_shape("host", host)
    site = Site(Source.of(game.config, game.name))

    async def serve(reactor: Any) -> None:
        stopped = first_signal(reactor, signal.SIGINT, signal.SIGTERM)
        address = Server(reactor, site).listen(host, port)
        click.echo(f"The odds site is at {address} (Ctrl-C stops it)")
        await stopped

    react(serve)

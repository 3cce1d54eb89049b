"""The game that a benchmark runs on: a fresh TinyMUX, or the one that the live tests would use."""

import tempfile
from pathlib import Path

from twisted.internet import task
from twisted.internet.defer import Deferred

from mushbridge.game import sandbox
from tests.live.harness import OUTSIDE_GAME, Game


def on_a_game(main):
    async def run():
        root = None if OUTSIDE_GAME else sandbox.installed() or sandbox.obtain()
        # Not the system's temporary folder, which may be memory and so make a commit look free.
        with tempfile.TemporaryDirectory(dir=".", prefix=".bench-") as folder:
            game = Game(Path(folder).absolute(), root)
            try:
                await game.install()
                await game.enter_as_wizard()
                await main(game)
            finally:
                await game.close()

    task.react(lambda reactor: Deferred.fromCoroutine(run()))

"""A real game for any test that asks for one."""

import pytest
import pytest_twisted

from mushbridge.basics.errors import Refusal
from mushbridge.game import sandbox
from tests.live.harness import OUTSIDE_GAME, Game
from tests.live.processes import Forked
from tests.live.proxy import Proxy
from tests.support import missing


@pytest.fixture(scope="session")
def tinymux():
    try:
        return sandbox.installed() or sandbox.obtain()
    except Refusal as refusal:
        missing(f"TinyMUX ({refusal})")


@pytest.fixture
def own_server():
    """For a test that kills the server, or uses what only TinyMUX has."""
    if OUTSIDE_GAME:
        pytest.skip("needs a TinyMUX of its own")


@pytest.fixture
def settings():
    """Lines for TinyMUX's config. A test gives its own by parametrizing this name."""
    return ()


@pytest_twisted.async_yield_fixture()
async def stock(tinymux, tmp_path, settings):
    """A game without the bridge."""
    game = Game(tmp_path, None if OUTSIDE_GAME else tinymux, settings, spawn=Forked)
    try:
        await game.enter_as_wizard()
        await game.unhinder("me")
        yield game
    finally:
        await game.close()


@pytest_twisted.async_fixture()
async def game(stock):
    """A game with the bridge installed, and the daemon not yet started."""
    await stock.install()
    return stock


@pytest_twisted.async_yield_fixture()
async def proxy(game):
    between = Proxy(game.port)
    game.configure(port=between.port)
    yield between
    await between.close()

"""What every test gets: dice that fall the same way in each run, and a reactor left clean."""

import secrets
from contextlib import contextmanager
from random import Random

import pytest
import pytest_twisted
from hypothesis import HealthCheck, settings
from twisted.internet import task
from twisted.logger import globalLogPublisher

from mushbridge.basics.errors import Refusal

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support", "tests.live.harness")
pytest_plugins = ["tests.live.fixtures"]


def pytest_addoption(parser):
    parser.addoption("--dice", default="0", help="another seed for the dice that tests draw")


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef, request):
    """A fixture that tests share has dice of its own, whichever test is the first to need it."""
    if fixturedef.scope == "function":
        return (yield)
    with seeded_secrets(request.config, fixturedef.argname):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with seeded_secrets(item.config, item.name):
        return (yield)


@contextmanager
def seeded_secrets(config, name):
    """Every seed, salt and nonce in this process comes from `secrets`, so this fixes the dice.

    A daemon or a game has dice of its own. A test of either must hold however they fall.
    """
    source = Random(f"{config.getoption('dice')} {name}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_bytes", source.randbytes)
        yield


@pytest.fixture(autouse=True)
def clean_reactor():
    """pytest-twisted passes a test although a timer raised or was left behind. This does not."""
    from twisted.internet import reactor

    failures = []

    def observe(event):
        if "log_failure" in event:
            failures.append(event["log_failure"])

    globalLogPublisher.addObserver(observe)
    yield
    if reactor.getDelayedCalls():
        pytest_twisted.blockon(task.deferLater(reactor, 0.05))
    globalLogPublisher.removeObserver(observe)
    leaked = reactor.getDelayedCalls()
    described = [str(call) for call in leaked]
    for call in leaked:
        call.cancel()
    assert not failures, "".join(failure.getTraceback() for failure in failures)
    assert not described


@pytest.fixture
def refusals_say_try(monkeypatch):
    """Ends every refusal of a roll with an example, by which a test can tell it from an answer."""
    monkeypatch.setattr("mushbridge.commands.dispatch.Malformed", Refusal)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a subcommand that needs no reactor, in an empty folder. `fails=None` allows either."""
    from click.testing import CliRunner

    from mushbridge.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False, stdin=None):
        done = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert fails in (None, bool(done.exit_code)), done.output
        return done.output if fails else done.stdout

    return run

import pytest
import pytest_twisted
from hypothesis import HealthCheck, settings
from twisted.internet import task
from twisted.logger import globalLogPublisher

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support", "tests.live.harness")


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

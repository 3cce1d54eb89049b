"""Starting mushbridge's commands, each as a process of its own.

The live tests run some seven hundred commands, and importing takes most of each one's time. So they
fork them from a server that has done the importing once.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from contextlib import suppress

COMMAND = [sys.executable, "-m", "mushbridge"]

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["tests.live.preloaded"])


def fresh(arguments, folder, environment, output, errors):
    """A command in a new interpreter, as an admin runs it. `output` and `errors` are paths."""
    with output.open("ab") as stdout, errors.open("ab") as stderr:
        return subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )


class Forked:
    """The same as `fresh`, but forked. It has as much of Popen's interface as the tests use."""

    def __init__(self, arguments, folder, environment, output, errors):
        self._process = _SERVER.Process(
            target=_become_command,
            args=(arguments, folder, environment, output, errors),
            daemon=True,
        )
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _become_command(arguments, folder, environment, output, errors):
    # Commands that inherited one reactor would all share its poller.
    assert "twisted.internet.reactor" not in sys.modules
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for path, stream in ((output, sys.stdout), (errors, sys.stderr)):
        with path.open("ab") as file:
            os.dup2(file.fileno(), stream.fileno())
    sys.argv[1:] = arguments
    runpy.run_module("mushbridge", run_name="__main__")

"""The manual's examples that need a game."""

import os
import shlex
import signal
import subprocess
import sys

from pytest_twisted import ensureDeferred

from tests.live import processes
from tests.live.harness import until
from tests.support import PATIENCE, blocks, program


@ensureDeferred
async def test_the_admins_commands(own_server, stock):
    stock.spawn, ran = processes.fresh, []
    for line in "".join(
        blocks("start", "sh") + blocks("admin", "sh") + blocks("fairness", "sh")
    ).splitlines():
        command, _, output = line.replace("localhost:2860", f"127.0.0.1:{stock.port}").partition(
            " > "
        )
        name, *arguments = shlex.split(command)
        if arguments == ["run"]:
            await stock.start()
            await (await stock.player("Ann")).ask("+roll 6")
            await stock.daemon.stop()
        elif name == "mushbridge":
            (stock.folder / (output or "printed")).write_text(await stock.shell(*arguments))
            ran.append(arguments[0])
    assert ran == [
        "install",
        "doctor",
        "backup",
        "restore",
        "install",
        "doctor",
        "log",
        "verify",
        "fairness",
    ]


@ensureDeferred
async def test_the_cron_line_starts_one_daemon(game):
    program("flock")
    (game.folder / "mushbridge").symlink_to(game.folder)
    (game.folder / ".venv").symlink_to(sys.prefix)
    line, log = blocks("admin", "")[0].removeprefix("* * * * * "), game.folder / "mushbridge.log"
    shell = {
        "shell": True,
        "env": os.environ | {"HOME": str(game.folder)},
        "start_new_session": True,
    }
    first = subprocess.Popen(line, **shell)
    try:
        await until(lambda: log.exists() and "ready for rolls" in log.read_text())
        before = log.read_text()
        subprocess.run(line, timeout=PATIENCE, check=False, **shell)
        assert log.read_text() == before
        os.kill(int((game.folder / "ledger.sqlite.lock").read_text()), signal.SIGTERM)
        await until(lambda: first.poll() == 0)
    finally:
        if first.poll() is None:
            os.killpg(first.pid, signal.SIGKILL)

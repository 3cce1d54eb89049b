"""A real game with the real daemon, as its users meet them: by telnet and at the shell."""

import json
import os
import re
import signal
import socket
import sqlite3
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest
import tomlkit
from twisted.internet import reactor, task
from twisted.internet.defer import Deferred, gatherResults
from twisted.internet.endpoints import TCP4ClientEndpoint, connectProtocol

from mushbridge.config import Address, Config
from mushbridge.daemon.session import Session, Unreachable, connect
from mushbridge.game import batch, sandbox
from mushbridge.protocol.messages import EVERYONE
from tests.live import processes
from tests.support import PATIENCE

PASSWORD = "Sample123pass"
OUTSIDE_GAME = os.environ.get("MUSHBRIDGE_TEST_GAME")
BRIDGE = "[get(*DiceBotKeeper/MUSHBRIDGE.OBJECT)]"
_SHELVES = "CALLS CALLS.ANSWERED KEPT KEPT.NEW PAID PAID.DUE"
_HELD = f"[words(iter([lattr({BRIDGE}/NOTES.*)] {_SHELVES},get({BRIDGE}/[itext(0)])))]"
# A line from the dice, but for those that they say unasked and so at any moment.
_ANSWER = re.compile(
    r"<Dice> (?!The dice rules have changed|The dice are (down|back)|The \S+ ruleset has a fault)"
)

# What a player must set to see colour and Unicode, and how a wizard restarts or configures.
_TERMINAL = {
    "tinymux": ["@set me=unicode", "@set me=ansi"],
    "pennmush": ["@set me=color"],
    "rhostmush": ["@toggle me=utf8"],
}
_UNHINDERED = {
    "tinymux": "!nospoof !fixed !talkmode",
    "pennmush": "!nospoof",
    "rhostmush": "free !nospoof !no_code !spammonitor !scloak !cloak !dark",
}
RESTART = {"tinymux": "@restart", "pennmush": "@shutdown/reboot", "rhostmush": "@reboot"}
SET_OPTION = {"tinymux": "@admin", "pennmush": "@config/set", "rhostmush": "@admin"}


def pause(seconds):
    return task.deferLater(reactor, seconds)


def only_on(game, key):
    if game.dialect.key != key:
        pytest.skip(f"only on {key}")


def waits(explain):
    """Yields how long it has been, each time round a loop that waits. A hang fails the test."""
    began = time.monotonic()
    while (waited := time.monotonic() - began) < PATIENCE:
        yield waited
    raise AssertionError(f"waited {PATIENCE} s in vain. {explain()}")


async def until(condition, explain=lambda: ""):
    waited = waits(explain)
    while not (result := condition()):
        # The benchmarks time this wait, so it overshoots by a hundredth at most.
        await pause(max(0.01, next(waited) / 100))
    return result


class Client:
    """A logged-in player. `lines` is all that they have seen."""

    def __init__(self, name, session):
        self.name, self.session, self.lines, self.sent, self._read = name, session, [], [], 0
        self.think, self.run, self.send = session.think, session.run, session.send
        session.listener = lambda line: session.is_own(line) or self.lines.append(line)

    async def news(self):
        """What the dice have shown this player since the last look."""
        await self.think("")
        fresh, self._read = self.lines[self._read :], len(self.lines)
        start = next((n for n, line in enumerate(fresh) if line.startswith("<Dice>")), len(fresh))
        return "\n".join(
            line for line in fresh[start:] if not re.search("has (dis)?connected", line)
        )

    async def first(self, command):
        """The first line of the answer, at the cost of just one command."""
        self.send(command)
        return await self.session.expect(_ANSWER.match, PATIENCE)

    async def ask(self, command):
        """The whole answer. Anything unread from before is dropped."""
        await self.news()
        await self.first(command)
        return await self.news()

    async def sees(self, text):
        return await until(
            lambda: next((line for line in self.lines if text in line), None),
            lambda: f"{self.name} never saw {text!r}; only {self.lines[-8:]}",
        )

    async def hears_the_dice(self, times):
        await until(lambda: sum(map(bool, map(_ANSWER.match, self.lines))) >= times)

    def roll(self, command="+roll 6@6"):
        """Send a roll that its reason identifies, without waiting."""
        self.sent.append(f"{self.name}-{len(self.sent)}-")
        self.send(f"{command} # {self.sent[-1]}")
        return self.sent[-1]

    def results(self):
        return [
            line for line in self.lines if re.match(rf"<Dice> (\(late\) )?{self.name} rolls", line)
        ]

    def unanswered(self):
        refusals = sum(bool(re.search("othing was rolled|lost track|^Huh", x)) for x in self.lines)
        return len(self.sent) - len(self.results()) - refusals


async def everyone_heard(clients):
    """Wait until the game has run all that these clients sent, and they have heard it."""

    async def heard(client):
        # When many type at once, TinyMUX 2.13 leaves some input unread until more comes.
        nudging = task.LoopingCall(client.send, "")
        nudging.start(1, now=False)
        try:
            # Some may have been booted, or their server killed.
            with suppress(Unreachable):
                await client.think("")
        finally:
            nudging.stop()

    await gatherResults([Deferred.fromCoroutine(heard(client)) for client in clients])


class Daemon:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def log(self):
        return self._log.read_text()

    async def logs(self, text, times=1):
        await until(lambda: self.log.count(text) >= times, lambda: self.log)

    async def ready(self, times=1):
        await self.logs("ready for rolls", times)
        return self

    async def reload(self):
        done = self.log.lower().count("reloaded")
        self.process.send_signal(signal.SIGHUP)
        await until(lambda: self.log.lower().count("reloaded") > done, explain=lambda: self.log)

    async def stop(self):
        self.process.terminate()
        await until(lambda: self.process.poll() is not None, explain=lambda: self.log)
        return self.process.poll()

    def kill(self):
        self.process.kill()
        self.process.wait()


def _keep(port):
    """Stops the system from giving a server's port to another test while that server is down."""
    keeper = socket.socket()
    keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    keeper.bind(("127.0.0.1", port))
    return keeper


class Game:
    """A fresh TinyMUX, or the running game that MUSHBRIDGE_TEST_GAME names.

    `spawn` starts each of mushbridge's commands, in one of the two ways in `processes`.
    """

    def __init__(self, folder, root=None, settings=(), spawn=processes.fresh):
        self.folder, self.server, self.spawn = folder, None, spawn
        self.clients, self.daemons, self.made, self.things = [], [], [], []
        if root:
            self.server = sandbox.Sandbox(
                root, folder / "game", ("pcreate_per_hour 999", *settings)
            )
            self.port = self.server.port
            self._port_keeper = _keep(self.port)
            self.server.start()
            self.wizard_name, self.wizard_password = sandbox.WIZARD, sandbox.STOCK_PASSWORD
        else:
            address = re.fullmatch(r"(.+?):(.*)@(?:127\.0\.0\.1|localhost):(\d+)", OUTSIDE_GAME)
            assert address, "MUSHBRIDGE_TEST_GAME must be WIZARD:PASSWORD@127.0.0.1:PORT"
            self.wizard_name, self.wizard_password, self.port = (
                address[1],
                address[2],
                int(address[3]),
            )

    async def log_in(self, name, password=PASSWORD):
        session = await connect(reactor, Address(port=self.port), name, password)
        self.dialect = session.dialect
        self.clients.append(Client(name, session))
        return self.clients[-1]

    async def enter_as_wizard(self):
        self.wizard = await self.log_in(self.wizard_name, self.wizard_password)
        return self.wizard

    def _unhindering(self, who):
        """The command that lets a test drive a player, whatever flags the game gives them."""
        return f"@set {who}={_UNHINDERED[self.dialect.key]}"

    async def unhinder(self, who):
        await self.wizard.run([self._unhindering(who)])

    def _making(self, name):
        return [f"@pcreate {name}={PASSWORD}", self._unhindering(f"*{name}")]

    async def connect_unchecked(self, name):
        """A player's connection, for one who may not be able to answer a question."""
        session = Session(reactor)
        await connectProtocol(TCP4ClientEndpoint(reactor, "127.0.0.1", self.port), session)
        await session.expect(lambda line: True, PATIENCE)
        session.send(f"connect {name} {PASSWORD}")
        await self.until(f"[hasflag(*{name},connected)]", lambda there: there == "1")
        return session

    async def player(self, name, **attributes):
        sets = [f"&{key} *{name}={value}" for key, value in attributes.items()]
        await self.wizard.run([*self._making(name), *sets])
        self.made.append(name)
        client = await self.log_in(name)
        await client.run(_TERMINAL.get(self.dialect.key, []))
        return client

    async def _build(self, command, name):
        commands, dbref = self.dialect.build(command, name)
        await self.wizard.run(list(commands))
        dbref = await self.wizard.think(dbref)
        # A game with reality levels may put what is new out of everyone's sight.
        if await self.wizard.think(f"[strmatch(txlevel({dbref}),Umbra*)]") == "1":
            await self.wizard.run([f"@txlevel {dbref}=Real", f"@rxlevel {dbref}=Real"])
        return dbref

    async def elsewhere(self):
        """A new room's dbref."""
        return await self._build("dig", "Elsewhere")

    async def store(self, target, attribute, softcode):
        """Set an attribute to what some softcode gives, which may be too long to type."""
        await self.wizard.run([self.dialect.stored(target, attribute, softcode)])

    async def thing(self, name, owner, room, *commands):
        """A player's object, made for them since not every stock game lets players build."""
        dbref = await self._build("create", name)
        self.things.append(dbref)
        placing = [f"@chown {dbref}=*{owner}", f"@set {dbref}=!halt !no_command"]
        placing += [f"@teleport {dbref}={room}"]
        if self.dialect.key == "rhostmush":
            placing[:0] = [f"@power/guild *{owner}=free_quota"]
        await self.wizard.run([*(c.replace("THING", dbref) for c in commands), *placing])
        assert await self.wizard.think(f"[name(owner({dbref}))]") == owner
        return dbref

    async def example(self, block):
        """Paste an example from the coder's guide, changed as it says for each server."""
        lines = block.replace("#14", await self.bridge()).splitlines()
        if self.dialect.key == "pennmush":
            lines = [line.replace("=inherit", "=wizard") for line in lines]
        if lines[0].startswith("@create "):
            name = lines.pop(0).removeprefix("@create ")
            self.things.append(await self._build("create", name))
            if await self.wizard.think("[config(global_sideeffects)]") == "0":
                lines.insert(0, f"@set {name}=sidefx")
        await self.wizard.run(lines)
        return self.things and self.things[-1]

    async def bridge(self):
        return await self.wizard.think(BRIDGE)

    async def rows(self):
        """The object that holds the rows of the table's copy."""
        on_rhost = self.dialect.key == "rhostmush"
        return await self.wizard.think("[loc(*DiceBot)]" if on_rhost else BRIDGE)

    async def until(self, softcode, wanted):
        """Wait for some softcode to give what `wanted` accepts, and return that."""
        waited = waits(lambda: f"{softcode} gives {answer}. {self._logs()}")
        while not wanted(answer := await self.wizard.think(softcode)):
            # Each look spends one of the wizard's commands, which come back at one a second.
            await pause(min(0.05 + next(waited), 1))
        return answer

    def _logs(self):
        return "".join(daemon.log for daemon in self.daemons)

    async def drain(self):
        """Wait for what the game has queued to run, and for everyone to hear what it said.

        A marker goes round the queue more often than any of the object's work does. It goes as the
        object, since a server may run players' commands first.
        """
        session = self.wizard.session
        marker = f"{session.mark}-drained"
        laps = "@force me=" * 10
        session.send(f"@force {BRIDGE}={laps}@pemit *{self.wizard_name}={marker}")
        await session.expect(lambda line: marker in line, PATIENCE)
        await everyone_heard(self.clients)

    async def calls(self, softcode, client=None):
        """How many functions some softcode calls, by the server's own count."""
        counter = "fcount()" if self.dialect.key == "tinymux" else "first(%?)"
        think = (client or self.wizard).think
        idle = int(await think(f"[null(x)][{counter}]"))
        return int(await think(f"[null({softcode})][{counter}]")) - idle

    async def restart(self):
        """Restart the game in place, which keeps its connections."""
        epoch = await self._epoch()
        for _ in waits(lambda: f"The game never restarted: {self.wizard.lines[-2:]}"):
            # TinyMUX will not restart in its first fifteen seconds.
            self.wizard.send(RESTART[self.dialect.key])
            await pause(1.5)
            if await self._epoch() != epoch:
                return

    async def _epoch(self):
        waited = waits(self._logs)
        while True:
            # A restart drops any command that the server had read and not yet run.
            with suppress(Unreachable):
                return await self.wizard.think(f"[get({BRIDGE}/EPOCH)]", 5)
            await pause(min(next(waited), 0.1))

    async def crowd(self, size):
        names, clients = [f"Extra{n}" for n in range(size)], []
        for start in range(0, size, 40):
            # Each connection has a burst of its own.
            wizard = await self.enter_as_wizard()
            await wizard.run([c for name in names[start : start + 40] for c in self._making(name)])
        self.made += names
        for start in range(0, size, 4):
            logins = [Deferred.fromCoroutine(self.log_in(n)) for n in names[start : start + 4]]
            clients += await gatherResults(logins)
        return clients

    async def leave(self, client):
        client.session.close()
        await self.until(f"[hasflag(*{client.name},connected)]", lambda there: there == "0")

    async def destroy(self, name):
        await self.leave(next(each for each in reversed(self.clients) if each.name == name))
        await self.wizard.run([c.format(target=f"*{name}") for c in self.dialect.destroy_player])

    def _command(self, arguments, environment, output, errors):
        output.touch()
        errors.touch()
        words = [str(argument) for argument in arguments]
        return self.spawn(words, self.folder, os.environ | environment, output, errors)

    async def shell(self, *arguments, fails=False, **environment):
        """What a command prints, and its errors too if it is meant to fail."""
        environment.setdefault("MUSHBRIDGE_WIZARD_PASSWORD", self.wizard_password)
        with tempfile.TemporaryDirectory() as scratch:
            paths = Path(scratch, "output"), Path(scratch, "errors")
            process = self._command(arguments, environment, *paths)
            try:
                await until(lambda: process.poll() is not None, lambda: arguments)
            finally:
                process.kill()
            output, errors = (path.read_text() for path in paths)
        assert bool(process.poll()) == fails, output + errors
        assert "Traceback" not in errors, errors
        return output + errors if fails else output

    def install(self, *flags, **options):
        address = f"127.0.0.1:{self.port}"
        return self.shell("install", address, "--wizard", self.wizard_name, *flags, **options)

    async def paste(self, script):
        """Paste a script as a wizard. It goes in parts, since each login has a burst of its own."""
        lines = script.splitlines()
        for start in range(0, len(lines), 90):
            await (await self.enter_as_wizard()).run(lines[start : start + 90])
        await self.enter_as_wizard()

    @property
    def config(self):
        return self.folder / "mushbridge.toml"

    def configure(self, top=None, game="main", **keys):
        document = tomlkit.parse(self.config.read_text()).unwrap()
        document["games"][game].update(keys)
        self.config.write_text(tomlkit.dumps((top or {}) | document))

    def setting(self, key):
        return str(tomlkit.parse(self.config.read_text())["games"]["main"][key])

    def launch(self, *arguments, **environment):
        log = self.folder / f"daemon-{len(self.daemons)}.log"
        self.daemon = Daemon(self._command(["run", *arguments], environment, log, log), log)
        self.daemons.append(self.daemon)
        return self.daemon

    async def start(self, **keys):
        self.configure(**keys)
        await self.launch().ready()
        await self.paced()
        return self.daemon

    async def paced(self):
        """Wait for the object to learn the config's limits, which follow the daemon's greeting."""
        settings = Config.load(self.config).games["main"]
        limits, bridge = settings.limits, f"[get(*{settings.bot}/MUSHBRIDGE.OBJECT)]"
        sent = batch.pace(limits.burst, limits.per_second).text
        # Release 1's softcode has no pace.
        await self.until(
            f"[get({bridge}/PACE)]", lambda pace: not pace or sent.endswith(f"^{pace}")
        )

    async def ledger(self, *filters):
        return [
            json.loads(line) for line in (await self.shell("log", "--json", *filters)).splitlines()
        ]

    async def _until_ledger_says(self, query):
        with closing(sqlite3.connect(self.folder / "ledger.sqlite")) as ledger:
            await until(lambda: ledger.execute(query).fetchall()[0][0], self._logs)

    async def all_marked_shown(self):
        """Wait for the ledger to hold no reply that a daemon would show again."""
        await self._until_ledger_says("SELECT count(*) = 0 FROM unshown")

    async def announced(self, step):
        """Wait for the daemon to know which players heard of this change of rules."""
        query = f"SELECT count(*) FROM told WHERE dbref = '{EVERYONE}' AND step = {step}"
        await self._until_ledger_says(query)

    async def notes(self):
        """How many requests, calls and offline rolls the object still holds."""
        return int(await self.wizard.think(_HELD))

    async def quiet(self):
        """Wait until the object holds nothing, and all that it had to say has been heard."""
        await self.until(_HELD, lambda held: held == "0")
        await self.drain()

    async def all_roll(self, players, command, times):
        """Everyone sends a command several times at once, and waits for as many results.

        Its reason tells each roll apart. A starved daemon rightly refuses what has gone stale, and
        hangs up on a starved game, which loses what was on its way. Players try again after those
        two refusals, and after no other.
        """

        def results(player):
            return sum(f") - {player.name}-" in line for line in player.lines)

        def top_up():
            hung_up = "The game stopped answering" in self._logs()
            for player in players:
                stale = sum("took too long" in line for line in player.lines)
                lost = sum("was lost on its way" in line for line in player.lines) if hung_up else 0
                while len(player.sent) < times + stale + lost:
                    player.roll(command)
            return all(results(player) == times for player in players)

        for _ in waits(lambda: f"{[p.lines[-1:] for p in players]} {self._logs()}"):
            if top_up():
                return
            await everyone_heard(players)
            await pause(1)

    async def audit(self, *players, flooders=()):
        """The first two promises, once the dust has settled. One notice may answer a flood."""
        await until(
            lambda: all(player.unanswered() <= 0 for player in players),
            lambda: (
                str([(p.name, p.unanswered(), p.lines[-3:]) for p in players]) + self.daemon.log
            ),
        )
        await self.quiet()
        recorded = await self.ledger()
        assert max(Counter(roll["reason"] for roll in recorded).values()) == 1, "drawn twice"
        results = (line for player in (*players, *flooders) for line in player.results())
        shown = [line.replace("(late) ", "") for line in results]
        assert sorted(shown) == sorted(f"<Dice> {roll['line']}" for roll in recorded)
        assert [player.unanswered() for player in players] == [0] * len(players)
        assert "The chain is whole" in await self.shell("verify")

    async def close(self):
        for daemon in self.daemons:
            daemon.kill()
        for client in self.clients:
            client.session.close()
        if self.server:
            self.server.kill()
            self._port_keeper.close()
        elif self.clients:
            await self._tidy()
        for daemon in self.daemons:
            assert "Traceback" not in daemon.log, daemon.log

    async def _tidy(self):
        await self.enter_as_wizard()
        # PennMUSH will not destroy a player until it has noticed them hang up.
        ours = f"[setinter(lwho(),iter({' '.join(self.made)},num(*[itext(0)])))]"
        await self.until(ours, lambda connected: not connected)
        self.wizard.session.close()
        for start in range(0, len(self.made) + 1, 40):
            wizard = await self.enter_as_wizard()
            nuke = self.dialect.destroy_player
            names = self.made[start : start + 40]
            doomed, self.things = self.things, []
            await wizard.run(
                [c.format(target=t) for t in doomed for c in self.dialect.destroy_thing]
            )
            await wizard.run([c.format(target=f"*{name}") for name in names for c in nuke])
            installed = await wizard.think("[isdbref(num(*DiceBotKeeper))]") == "1"
            wizard.session.close()
        if installed:
            self.config.unlink(missing_ok=True)
            address = f"127.0.0.1:{self.port}"
            await self.shell("uninstall", address, "--wizard", self.wizard_name, "--discard")

"""A daemon and a game with no I/O between them, on a clock that the test moves.

The daemon is the real state machine, commands and ledger. The game is a model of the bridge object,
written from docs/protocol.md.
"""

import itertools
import math
from collections import deque
from dataclasses import dataclass
from functools import partial

from mushbridge.basics.recorded import Player
from mushbridge.commands.dispatch import reply_to
from mushbridge.config import Game
from mushbridge.delivery import events
from mushbridge.delivery.machine import Delivery
from mushbridge.delivery.requests import reply_once
from mushbridge.game import wire
from mushbridge.game.servers import DIALECTS
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.database import open_in_memory
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import SheetText, TypedRequest
from tests.game.lines import SECRET, signed
from tests.support import shipped_rules

US = "daemon1"
PONG = "pong"


@dataclass
class Asked:
    """One request, and everything that its player was told of it, each with when."""

    request: TypedRequest
    at: float
    told: list

    @property
    def said(self):
        return [text for _, text in self.told]

    @property
    def waited(self):
        return self.told[0][0] - self.at


class ModelGame:
    def __init__(self, world):
        self.world, self.clock_error = world, 1_800_000_000
        self.notes, self.asked = {}, {}
        self.settled = self.highest = self.beat = 0
        self.heeded, self.halted, self.quota, self.pace = US, False, "", None
        # The most items that it gets through in one batch.
        self.stamina = math.inf
        # Those whose results are heard by something that uses up the batch's function calls.
        self.overheard, self.hooks_answer = set(), False
        # The mark of its copy of the table, and the pieces of the next.
        self.table, self.pieces, self.takes_copies = None, [], True
        self.batches, self.version = [], 3
        # Each notice that it has shown, by name.
        self.notices = {}

    def secs(self):
        return int(self.world.now + self.clock_error)

    def ask(self, who, text, sheet="", hooks=frozenset(), staff=False):
        ticket = f"1.{len(self.asked) + 1}"
        time = max(self.secs(), self.settled)
        request = TypedRequest(
            ticket=ticket,
            nonce=f"{ticket}.7",
            time=time,
            player=Player(f"#{who}:1", who),
            room="#0",
            text=text,
            staff=staff,
            sheet=SheetText(sheet),
            daemon=self.heeded,
            hooks=hooks,
        )
        asked = self.asked[ticket] = Asked(request, self.world.now, [])
        if self.world.connected and self.secs() - self.beat < 30:
            self.notes[ticket] = time
            self.world.down.append(request)
        else:
            self._tell(ticket, "Offline. Nothing was rolled.")
        return asked

    def _tell(self, ticket, text):
        self.asked[ticket].told.append((self.world.now, text))

    def sweep(self):
        for ticket in [ticket for ticket, time in self.notes.items() if time < self.settled]:
            del self.notes[ticket]
            self._tell(ticket, "Lost. Nothing was rolled.")

    def hear(self, line):
        if line == PONG:
            self.world.down.append(events.Ponged())
        if line == PONG or self.halted:
            return
        self.batches.append((self.world.now, line))
        header, *items = line.split(" ", 1)[1].split("|")
        name, highest, settled, online, daemon, _ = header.split("^")
        items = [item for item in items if item]
        burning = (n for n, item in enumerate(items, 1) if self._asker(item) in self.overheard)
        more = 4 if self.version > 2 else 0
        done = min(len(items), self.stamina, next(burning, math.inf) + more)
        for item in items[:done]:
            self._item(*item.split("^"))
        self.highest = max(self.highest, int(highest))
        if daemon == self.heeded or self.secs() - self.beat >= 30:
            self.settled = int(settled) or self.settled
            if online != "same":
                self.beat, self.heeded = (self.secs() if online == "yes" else 0), daemon
        heeded = self.heeded if self.secs() - self.beat < 30 else "0"
        ack = f"ack {name} {self.secs()} {self.highest} {heeded} 10 25000"
        if self.version == 1:
            self._send(ack)
        else:
            table = "" if self.table is None else f"table:{self.table}"
            self._send(f"{ack} {done} {self.quota}", table)

    def _asker(self, item):
        asked = self.asked.get(item.split("^")[1])
        return asked and asked.request.player.name

    def _send(self, header, *pieces):
        line = signed(header, *pieces, version=self.version)
        self.world.down.append(wire.read(line, SECRET, DIALECTS["tinymux"]))

    def _look_up(self, ticket, sheet, *names):
        """Every name but a dash is a player's. Only a look-up with a sheet gets its id back."""
        names = names[:1] if sheet != "0" and self.version > 1 else names
        ids = " ".join(name if name == "-" else f"#{name}:1" for name in names)
        opening = f"people {ticket}" if self.version == 1 else f"found {ticket} {sheet}"
        self._send(f"{opening} {ids}", "|".join(names), "", "", "")

    def _item(self, kind, ticket, *fields):
        if kind == "p":
            self.pace = fields[0]
        elif kind == "t":
            self.pieces.append(fields[0])
            if fields[0] == "live" and self.takes_copies:
                self.table = fields[2].split()[0]
        elif kind == "n" and self.version > 2 and fields[0] not in self.notices:
            self.notices[fields[0]] = fields[2]
            self._send(f"told {fields[0]}", "", "#3 #4")
        elif kind == "q" and self.hooks_answer:
            self._send(f"said {ticket} {fields[0]} nothing")
        elif kind == "f" and ticket in self.notes:
            self._look_up(ticket, *fields)
        elif kind == "s" and ticket in self.notes:
            del self.notes[ticket]
            self._tell(ticket, "".join(fields[2:3]).replace("\\", ""))


class World:
    """`up` and `down` are lines on their way to and from the game. `work` is the ledger's."""

    def __init__(self, **settings):
        self.now, self.settings = 1000.0, Game(**settings)
        self.game, self.records = ModelGame(self), Records(open_in_memory(), "main")
        self.up, self.down, self.work = deque(), deque(), deque()
        self.connected, self.ledger_fails, self.log, self.hang_ups = False, False, [], []
        self.announced, self.cost_of = {}, lambda job: events.Cost()
        self._marks = (f"{n:08x}" for n in itertools.count())
        self.delivery = Delivery(US, self.settings)

    def feed(self, event):
        for action in self.delivery.handle(event, self.now):
            match action:
                case events.Send():
                    self.up.append(action.line)
                case events.Ping():
                    self.up.append(PONG)
                case events.HangUp():
                    self.hang_ups.append(action)
                    self.cut()
                case events.Announced():
                    assert action.name not in self.announced
                    self.announced[action.name] = action.told
                case events.Log():
                    self.log.append(action.text)
                case _:
                    self.work.append(action)

    def connect(self):
        if not self.connected:
            self.connected = True
            self.feed(events.Connected(DIALECTS["tinymux"], next(self._marks)))
        return self

    def cut(self):
        if self.connected:
            self.connected = False
            self.up.clear()
            self.down.clear()
            self.feed(events.Disconnected())

    def kill_daemon(self):
        self.cut()
        self.work.clear()
        self.delivery = Delivery(US, self.settings)

    def commit(self):
        """Do the ledger's next job, and return the event that reports it."""
        match job := self.work.popleft():
            case events.MarkShown():
                self.records.mark_shown(job.tickets)
                return events.Tick()
            case events.Resume() if self.ledger_fails:
                return events.Resumed(job.highest, None)
            case events.Resume():
                self.records.rotate(0)
                self.records.resume_above(job.highest, 0)
                return events.Resumed(job.highest, self.records.unshown())
            case events.WorkOut():
                return events.WorkedOut(job.request, job.work(), self.cost_of(job))
        respond = partial(reply_to, job.request, self.settings, shipped_rules(), self.records, 0)
        content = reply_once(self.records, job, self.now, respond)
        return events.Answered(job.request, content, self.cost_of(job))

    def settle(self):
        """Let everything that is under way finish, with no time passing."""
        while self.up or self.down or self.work:
            while self.down:
                self.feed(self.down.popleft())
            while self.work:
                self.feed(self.commit())
            while self.up:
                self.game.hear(self.up.popleft())
        return self

    def run(self, seconds):
        """Let time pass with nothing going wrong."""
        end = self.now + seconds
        while self.settle().now < end:
            self.now = min(max(self.delivery.wake_at, self.now + 1e-6), end)
            self.feed(events.Tick())
            self.game.sweep()
        return self

    def rolls(self):
        return list(self.records.rolls(SEES_ALL))

"""Whatever is dropped, repeated, restarted or set back, each request gets one true answer.

Each seed walks the daemon and a model of the game through a few hundred random steps.
"""

from random import Random

import pytest

from mushbridge.config import Limits
from mushbridge.delivery import events
from mushbridge.protocol.messages import Reply
from tests.delivery.world import World


class Walk:
    def __init__(self, seed):
        self.chance = Random(seed)
        self.world = World(limits=Limits(burst=1000)).connect().settle()
        self.game = self.world.game
        self.overheard, self.committed, self.drawn, self.stepped = [], [], {}, False
        usual = {
            self.ask: 6,
            self.line_to_daemon: 12,
            self.line_to_game: 8,
            self.ledger_commits: 8,
            self.ledger_reports: 8,
            self.time_passes: 6,
            self.old_line_comes_again: 2,
            self.all_goes_well: 1,
            self.game_clock_steps: 0.4,
            self.link_is_cut: 0.5,
            self.daemon_is_killed: 0.5,
            self.world.connect: 2,
        }
        # Each walk has its own slow parts and its own rare faults.
        self.steps = {step: n * self.chance.choice([0.2, 1, 1, 3]) for step, n in usual.items()}

    def step(self):
        (step,) = self.chance.choices(list(self.steps), list(self.steps.values()))
        step()

    def arrivals(self):
        """A line is dropped, arrives, or arrives twice."""
        return range(self.chance.choices([0, 1, 2], [1, 8, 1])[0])

    def ask(self):
        who, text = self.chance.choice(["Ann", "Bob"]), self.chance.choice(["6", "6=Carol", "0"])
        self.game.ask(who, text)

    def line_to_daemon(self):
        if self.world.down:
            self.overheard.append(line := self.world.down.popleft())
            for _ in self.arrivals():
                self.world.feed(line)

    def old_line_comes_again(self):
        if self.overheard and self.world.connected:
            self.world.feed(self.chance.choice(self.overheard[-6:]))

    def line_to_game(self):
        if self.world.up:
            line, self.game.stamina = self.world.up.popleft(), self.chance.choice([1, 99])
            for _ in self.arrivals():
                self.game.hear(line)

    def ledger_commits(self):
        if not self.world.work:
            return
        self.committed.append(event := self.world.commit())
        reply = getattr(event, "content", None)
        if isinstance(reply, Reply) and reply.roll:
            asked = self.game.asked[event.request.ticket]
            assert event.request.ticket not in self.drawn, "drawn twice"
            assert not asked.told, "drawn after its player was answered"
            assert self.stepped or self.world.now - asked.at < 12, "drawn although stale"
            self.drawn[event.request.ticket] = reply.roll

    def ledger_reports(self):
        if self.committed:
            self.world.feed(self.committed.pop(0))

    def time_passes(self):
        self.world.now += self.chance.choice([0.1, 0.3, 0.3, 1, 1, 1, 4.1, 5.1, 11])
        self.world.feed(events.Tick())
        self.game.sweep()

    def all_goes_well(self):
        self.world.connect()
        for _ in range(8):
            for lines, hear in (
                (self.world.down, self.world.feed),
                (self.world.up, self.game.hear),
            ):
                while lines:
                    hear(lines.popleft())
            while self.world.work or self.committed:
                self.ledger_commits()
                self.ledger_reports()

    def game_clock_steps(self):
        self.game.clock_error += self.chance.choice([-90, -3, 3, 90])
        # Nothing can tell an old line from a new one once its time has come round again.
        self.stepped, self.overheard = True, []

    def link_is_cut(self):
        self.world.cut()

    def daemon_is_killed(self):
        self.world.kill_daemon()
        self.overheard, self.committed = [], []

    def check(self):
        unshown = self.world.records.viewer().unshown
        for ticket, asked in self.game.asked.items():
            assert len(asked.told) <= 1
            if ticket in self.drawn and asked.told:
                assert f"roll {self.drawn[ticket]})" in asked.said[0], "drawn, and told otherwise"
            elif ticket in self.drawn:
                assert self.drawn[ticket] in unshown, "could be looked up before it was shown"
            elif asked.told:
                assert " rolls " not in asked.said[0], "shown but not recorded"

    def recover(self):
        """Long enough for a clock that was set back to pass each note's time again."""
        self.game.stamina = 99
        newest = max(self.game.notes.values(), default=0)
        for _ in range(max(newest - self.game.secs(), 0) // 2 + 25):
            self.world.now += 2
            self.world.feed(events.Tick())
            self.all_goes_well()
            self.game.sweep()


@pytest.mark.parametrize(
    "seeds", [range(start, start + 50) for start in (0, 50, 100, 150)], ids=str
)
def test_each_request_gets_one_true_answer(seeds):
    for seed in seeds:
        print(f"seed {seed}")
        walk = Walk(seed)
        for _ in range(300):
            walk.step()
            walk.check()
        walk.recover()
        walk.check()
        assert all(asked.told for asked in walk.game.asked.values()), "met silence"
        assert sorted(walk.drawn.values()) == [roll.id for roll in walk.world.rolls()]
        assert (walk.world.delivery.open_requests, walk.world.records.unshown()) == (0, [])

"""What each player is charged for, on a fake clock."""

import pytest

from mushbridge.config import Limits
from mushbridge.delivery import events
from mushbridge.delivery.pacing import Throttle
from tests.delivery.world import World


@pytest.fixture
def world():
    return World().connect().run(1)


def rolled(asked):
    return [each for each in asked if " rolls " in each.said[0]]


@pytest.mark.parametrize(("text", "kind"), [("6", events.Answer), ("/odds 6", events.WorkOut)])
def test_a_bystander_waits_for_one_of_anothers_jobs_at_most(world, text, kind):
    askers = []

    def cost_of(job):
        if isinstance(job, kind):
            askers.append(job.request.player.name)
        return events.Cost()

    world.cost_of = cost_of
    asked = [world.game.ask(name, text) for name in ["Eve"] * 10 + ["Ann"]]
    world.run(3)
    assert askers == ["Eve", "Ann", *["Eve"] * 9]
    assert all(each.told for each in asked)


def test_behind_a_slow_ledger_paid_rolls_are_drawn_before_more_are_charged_for(world):
    world.game.hooks_answer = True
    asked = [world.game.ask("Ann", f"6 # {n}", hooks=frozenset({"BEFORE"})) for n in range(10)]
    most_open = 0
    while world.down or world.work:
        while world.up or world.down:
            if world.down:
                world.feed(world.down.popleft())
            else:
                world.game.hear(world.up.popleft())
        charged = sum(line.count("|q^") for _, line in world.game.batches)
        most_open = max(most_open, charged - len(world.rolls()))
        world.feed(world.commit())
    world.run(3)
    assert most_open == 2
    assert rolled(asked) == asked
    assert [roll.reason for roll in world.rolls()] == list("0123456789")


def test_a_players_roll_does_not_wait_for_their_own_slow_work(world):
    world.game.ask("Ann", "/odds 6")
    world.feed(world.down.popleft())
    world.feed(world.commit())
    assert isinstance(world.work.popleft(), events.WorkOut)
    asked = world.game.ask("Ann", "6")
    world.settle()
    assert rolled([asked])


@pytest.mark.parametrize("text", ["6", "/odds 6"])
def test_one_player_gets_five_seconds_of_work_and_then_a_tenth_of_the_time(world, text):
    kind, jobs = events.Answer if text == "6" else events.WorkOut, []

    def cost_of(job):
        is_costly = isinstance(job, kind) and job.request.player.name == "Eve"
        jobs.extend([job] * is_costly)
        return events.Cost(seconds=is_costly)

    world.cost_of = cost_of
    asked = [world.game.ask("Eve", text) for _ in range(20)]
    world.run(3)
    assert len(jobs) == 6
    assert "your share of the dice's time. Nothing was rolled" in asked[-1].said[0]
    for _ in range(100):
        world.game.ask("Eve", text)
        asked = world.game.ask("Ann", "6")
        world.run(2)
        assert rolled([asked])
    assert 24 <= len(jobs) <= 27


def test_one_player_stores_20_mb_and_then_43_a_day_but_staff_are_not_held_to_that(world):
    world.cost_of = lambda job: events.Cost(stored=1_000_000)
    eves, wizards = [], []
    for _ in range(30):
        eves.append(world.game.ask("Eve", "6"))
        wizards.append(world.game.ask("Wiz", "6", staff=True))
        world.run(2)
    assert (len(rolled(eves)), len(rolled(wizards))) == (21, 30)
    assert "share of the dice's room in the ledger" in eves[-1].said[0]
    # A megabyte comes back in 2,000 seconds.
    world.run(2000)
    later = [world.game.ask("Eve", "6") for _ in range(2)]
    world.run(3)
    assert rolled(later) == later[:1]


def test_a_gm_can_roll_for_twenty_every_twenty_seconds_all_evening():
    throttle = Throttle(Limits())
    for now in range(0, 6 * 3600, 20):
        # More than initiative for twenty sheets takes.
        throttle.charge_work("Gm", events.Cost(seconds=0.2, stored=20_000), now)
        assert not throttle.overdrawn("Gm", now)


def play(world, seconds, plan, hooks=frozenset()):
    """Each player in the plan makes so many rolls every so many seconds. Gives their waits."""
    start, asked = world.now, {name: [] for name in plan}
    moments = (
        (place / 2 + turn * every, name, rolls)
        for place, (name, (rolls, every)) in enumerate(plan.items())
        for turn in range(int(seconds / every))
    )
    for moment, name, rolls in sorted(moments):
        world.run(start + moment - world.now)
        asked[name] += [world.game.ask(name, "6", hooks=hooks) for _ in range(rolls)]
    world.run(40)
    assert all(rolled(theirs) == theirs for name, theirs in asked.items() if name != "Eve")
    return {name: max(each.waited for each in theirs) for name, theirs in asked.items()}


@pytest.mark.parametrize(
    ("version", "overheard"), [(3, {"Eve"}), (3, {"Eve", "Ann"}), (2, {"Eve"})]
)
def test_a_listener_that_ends_batches_keeps_no_bystander_waiting(version, overheard):
    world = World()
    world.game.version, world.game.overheard = version, overheard
    waits = play(world.connect().run(1), 220, {"Ann": (1, 1.7), "Eve": (20, 22)})
    assert waits["Ann"] < 0.5
    assert waits["Eve"] < 30, "her rolls pile up without end"


def test_where_each_roll_takes_two_commands_the_busy_wait_two_seconds_and_others_less(world):
    world.game.hooks_answer, before = True, frozenset({"BEFORE"})
    busy = dict.fromkeys(("Bob", "Cat", "Dot", "Fay"), (1, 2))
    # At one command a second, nothing could bring this below 2.
    assert max(play(world, 150, busy, before).values()) < 2.3
    waits = play(world, 150, {"Ann": (1, 5.3), **busy}, before)
    assert waits.pop("Ann") < 0.5
    assert max(waits.values()) < 3.1

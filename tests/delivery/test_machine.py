"""Delivery on a fake clock."""

import pytest
from msgspec.structs import replace

from mushbridge.config import Game, Limits
from mushbridge.delivery import events, machine
from mushbridge.delivery.outbox import Outbox, Parcel
from mushbridge.delivery.states import TRANSITIONS, Cause, State
from mushbridge.game import batch
from mushbridge.game.tablecopy import TableCopy
from mushbridge.protocol.messages import NOBODY, Ack, HookCall, Reply
from tests.delivery.world import World
from tests.support import ruleset

SHEET = "|".join(f"Skill{n}x:2" for n in range(400))
UNLIMITED = Limits(burst=100_000, per_second=100_000)


@pytest.fixture
def world():
    return World().connect().settle()


def test_every_state_can_be_reached_and_can_be_left_for_good():
    assert {to for moves in TRANSITIONS.values() for to in moves.values()} == set(State)
    assert {cause for moves in TRANSITIONS.values() for cause in moves} == set(Cause)
    for state in set(State) - {State.GONE, State.LEAVING}:
        assert TRANSITIONS[state][Cause.TOLD_TO_LEAVE] in (State.GONE, State.LEAVING)


def test_nothing_is_drawn_until_the_ledger_has_passed_the_games_highest_roll():
    world = World().connect()
    world.game.highest, world.game.beat, world.ledger_fails = 40, world.game.secs(), True
    asked = world.game.ask("Ann", "6")
    world.settle()
    assert (world.delivery.state, world.rolls(), asked.told) == (State.GREETING, [], [])
    assert not world.delivery.serving(world.now)
    world.ledger_fails = False
    world.run(6)
    assert "roll 41)" in asked.said[0]
    assert world.delivery.serving(world.now)


def test_a_quiet_game_gets_a_heartbeat_every_five_seconds(world):
    world.game.batches.clear()
    world.run(60)
    assert len(world.game.batches) == 12


def test_an_ignored_batch_is_sent_again_and_the_trouble_logged_once(world):
    asked = world.game.ask("Ann", "6")
    world.game.halted = True
    world.run(60)
    assert world.log.count(machine.SILENT_OBJECT) == 1
    assert not world.delivery.serving(world.now)
    world.game.halted = False
    world.run(17)
    assert asked.said[0].startswith("<Dice> (late) Ann rolls")
    assert world.delivery.serving(world.now)


def test_a_link_that_answers_nothing_is_hung_up(world):
    for _ in range(3):
        world.now = world.delivery.wake_at
        world.feed(events.Tick())
    assert world.hang_ups == [events.HangUp("The game stopped answering.")]
    assert world.now == 1000 + 5 + 4 + 4


def test_it_is_not_serving_once_the_game_would_say_offline(world):
    assert world.delivery.serving(world.now + 29)
    assert not world.delivery.serving(world.now + 31)


def test_a_stale_request_is_refused(world):
    asked = world.game.ask("Ann", "6")
    world.now += 11
    world.settle()
    assert "took too long" in asked.said[0]
    assert world.rolls() == []


def test_a_lost_request_is_settled_but_an_open_one_never_is(world):
    lost, slow = world.game.ask("Ann", "6"), world.game.ask("Bob", "6")
    world.down.popleft()
    world.feed(world.down.popleft())
    finished = world.commit()
    world.run(20)
    assert lost.told == slow.told == []
    world.feed(finished)
    world.run(6)
    assert lost.said == ["Lost. Nothing was rolled."]
    assert "(late) Bob rolls" in slow.said[0]


def test_a_request_that_the_game_may_have_called_lost_is_never_drawn(world):
    asked = world.game.ask("Ann", "6")
    delayed = world.down.popleft()
    for _ in range(2):
        world.run(1).game.ask("Bob", "0")
    world.run(1)
    assert asked.said == ["Lost. Nothing was rolled."]
    world.feed(delayed)
    assert world.settle().rolls() == []


def test_a_reply_over_a_day_old_by_the_games_clock_is_dropped_after_a_restart(world):
    asked = world.game.ask("Ann", "6")
    world.feed(world.down.popleft())
    world.commit()
    world.kill_daemon()
    world.now += 25 * 3600
    world.connect().settle()
    assert (asked.told, world.records.unshown()) == ([], [])


def test_it_stands_by_while_another_daemon_is_heeded_then_takes_over():
    world = World()
    world.game.heeded, world.game.beat = "other", world.game.secs()
    assert world.connect().run(29).delivery.state is State.STANDBY
    assert world.run(7).delivery.state is State.SERVING


def test_it_leaves_for_good_a_game_that_another_daemon_is_serving(world):
    for _ in range(3):
        world.feed(Ack("theirs", 0, 0, "other", 1, 2500, done=0))
    assert world.hang_ups == [events.HangUp(machine.RIVAL_RUNNING, for_good=True)]


def test_leaving_answers_what_was_asked_before_the_game_knew(world):
    world.feed(events.Leave())
    early = world.game.ask("Ann", "6=Bob")
    assert world.delivery.state is State.LEAVING
    assert world.settle().delivery.state is State.GONE
    assert "Ann rolls" in early.said[0]
    assert "Offline" in world.game.ask("Ann", "6").said[0]


def test_what_a_batch_did_not_get_through_goes_again_at_once(world):
    world.game.stamina = 1
    asked = [world.game.ask(f"P{n}", "6") for n in range(9)]
    world.settle()
    assert [each.waited for each in asked] == [0] * 9


def test_an_item_that_the_game_can_never_finish_is_given_up_and_says_so(world):
    for text, said in (("6", "It is recorded as roll 1."), ("6=Bob", "Nothing was rolled")):
        asked = world.game.ask("Ann", text)
        world.feed(world.down.popleft())
        world.feed(world.commit())
        world.game.stamina = 0
        world.game.hear(world.up.popleft())
        world.game.stamina = 9
        world.settle()
        assert "ran out of function calls" in asked.said[0]
        assert said in asked.said[0]


@pytest.mark.parametrize("report", ["/sheet", "/log", "/storyteller/repeat=20 100", "0"])
def test_a_bystander_waits_two_seconds_at_most_however_others_load_the_link(world, report):
    for _ in range(10):
        world.game.ask("Eve", "6 # " + "x" * 200)
    waits = []
    for second in range(150):
        for n in range(20):
            world.game.ask(f"P{n}", "/log Eve" if report == "/log" else report, SHEET)
        world.run(0.4)
        if second % 3 == 0:
            waits.append(world.game.ask("Ann", "6"))
        world.run(0.6)
    world.run(2)
    assert max(asked.waited for asked in waits) <= 2
    assert all("Ann rolls" in asked.said[0] for asked in waits)
    times = [time for time, _ in world.game.batches]
    assert all(sent <= 100 + time - 1000 for sent, time in enumerate(times, 1))


def test_reports_are_not_starved_by_rolls():
    world = World(limits=UNLIMITED, command_burst=6).connect().run(5)
    for second in range(12):
        for n in range(80):
            world.game.ask(f"P{n}", "6")
        if second == 1:
            report = world.game.ask("Ann", "/sheet", SHEET)
        world.run(1)
    assert report.waited < 6


def test_a_flood_that_reaches_the_daemon_gets_one_notice_and_keeps_no_roll_waiting(world):
    flood = [world.game.ask("Eve", "0") for _ in range(3000)]
    bystander = world.game.ask("Ann", "6")
    world.run(30)
    assert sum("Too many requests" in asked.said[0] for asked in flood) == 1
    assert (bystander.waited, world.game.notes) == (0, {})


def test_a_long_answer_is_charged_to_whoever_asked(world):
    for _ in range(2):
        world.game.ask("Eve", "/sheet", SHEET)
        world.settle()
    refused, served = world.game.ask("Eve", "6"), world.game.ask("Ann", "6")
    world.settle()
    assert "Too many requests" in refused.said[0]
    assert "Ann rolls" in served.said[0]


def test_the_object_is_told_the_limits_and_told_again_when_its_clock_goes_back(world):
    assert world.game.pace == "1.000 19.500"
    world.feed(events.Reconfigured(replace(world.settings, limits=Limits(burst=5, per_second=0.5))))
    assert world.settle().game.pace == "2.000 9.000"
    world.game.pace = None
    world.game.clock_error -= 90
    assert world.run(6).game.pace == "2.000 9.000"


@pytest.mark.parametrize(
    ("quota", "configured", "waits"),
    [
        ("", {}, True),
        ("5000 5000 1000", {}, False),
        ("5000 5000 1000", {"command_burst": 100, "commands_per_second": 1}, True),
        ("", {"command_burst": 5000, "commands_per_second": 5000}, False),
    ],
)
def test_the_quota_is_the_configs_or_else_the_games(quota, configured, waits):
    world = World(limits=UNLIMITED, **configured)
    world.game.quota = quota
    world.connect().settle()
    for _ in range(200):
        asked = world.game.ask("Ann", "6")
        world.run(0.01)
    world.run(3)
    assert (asked.waited > 0) == waits


def test_the_table_is_copied_once_and_a_game_that_will_not_take_it_is_not_pestered():
    world, copy = World().connect().run(1), TableCopy.of(ruleset("newdice"), Game())
    game = world.game
    world.feed(events.TableChanged(copy))
    assert world.run(20).game.pieces == [], "softcode that keeps no copy was sent one"
    game.table = ""
    world.run(20)
    assert (game.table, game.pieces) == (copy.mark, ["clear", *map(str, range(1, 41)), "live"])
    game.table, game.pieces, game.takes_copies = "from an older save", [], False
    world.run(100)
    assert game.pieces.count("live") == 3
    assert "would not take a new copy" in world.log[-1]
    game.takes_copies = True
    assert world.run(70).game.table == copy.mark


def test_a_hook_that_never_answers_ends_in_a_refusal_that_refunds():
    world = World().connect().run(1)
    asked = world.game.ask("Ann", "6", hooks=frozenset({"BEFORE"}))
    world.run(20)
    assert (len(asked.said), world.rolls()) == (1, [])
    assert "took too long" in asked.said[0]
    assert any(line.endswith("^refund") for _, line in world.game.batches)
    assert world.delivery.open_requests == 0


def test_a_paid_roll_goes_before_its_askers_later_questions():
    outbox = Outbox()
    for player in "ab" * 5:
        outbox.put(Parcel("", 0, player, HookCall("BEFORE", player, ()), batch.Item("q" * 40, 40)))
    paid = Parcel("", 0, "a", Reply(NOBODY, roll=1, charges="ok"), batch.Item("s" * 300, 40))
    outbox.put(paid)
    room = iter([True, False])
    assert outbox.take(lambda parcel: next(room)) == [paid]


def test_the_sheets_of_a_whole_room_share_a_batch(world):
    before = len(world.game.batches)
    asked = world.game.ask("Wiz", f"/for {', '.join('ABCDEFGH')}=6", staff=True)
    world.settle()
    assert [throw.name for throw in world.rolls()[0].throws] == list("ABCDEFGH")
    assert (len(world.game.batches) - before, len(asked.said)) == (2, 1)


def test_one_player_within_their_limit_cannot_use_up_the_games_quota(world):
    for _ in range(300):
        world.game.ask("Eve", "6=Bob")
        world.run(1)
    waits = []
    for _ in range(5):
        waits.append(world.game.ask("Ann", "6=Bob"))
        world.run(0.3)
    assert all("Ann rolls" in asked.said[0] and asked.waited < 0.2 for asked in waits)

from random import Random

from mushbridge.daemon.outbox import Outbox, Parcel
from mushbridge.daemon.pacing import Backoff, Pace


def test_a_quiet_game_waits_for_nothing_and_a_busy_one_stays_in_its_quota():
    pace, now, times = Pace(100, 1, 0), 0.0, []
    for turn in range(500):
        while (delay := pace.delay(now, 60 if turn % 2 else 1, 60)) > 1e-9:
            now += delay
        pace.sent(now)
        times.append(now)
    assert times[:25] == [0] * 25
    assert all(sent <= 100 + time for sent, time in enumerate(times, 1))
    assert 500 / (100 + now) > 0.95


def test_a_flooder_cannot_use_up_the_burst_that_others_need():
    pace, now = Pace(100, 1, 0), 0.0
    for _ in range(1000):
        now += pace.delay(now, hurried=0, waiting=5)
        pace.sent(now)
        assert pace.delay(now, hurried=1, waiting=5) < 0.005


def test_players_take_turns_in_a_batch():
    outbox = Outbox()
    for ticket in ["a1", "a2", "a3", "a4", "b1", "c1"]:
        outbox.put(Parcel(ticket, 0, ticket[0], None))
    taken = outbox.take(lambda parcel: parcel.ticket != "a3")
    assert [parcel.ticket for parcel in taken] == ["a1", "b1", "c1", "a2"]
    assert outbox.waiting == 2


def test_nothing_is_settled_while_an_older_ticket_is_open():
    outbox = Outbox()
    outbox.open("old", 100)
    assert outbox.settled_before(200) == 100
    outbox.close("old")
    assert outbox.settled_before(200) == 200


def test_reconnects_start_soon_back_off_and_are_jittered():
    waits = [
        [backoff.after_failure() for _ in range(2000)]
        for backoff in (Backoff(Random(n)) for n in (1, 2))
    ]
    assert sum(waits[0][:3]) < 4
    assert all(20 < wait < 40 for wait in waits[0][12:])
    assert waits[0] != waits[1]
    assert Backoff(Random(1)).after_refusal() >= 45

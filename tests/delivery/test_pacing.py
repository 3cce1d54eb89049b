import pytest

from mushbridge.delivery.pacing import Pace
from mushbridge.protocol.messages import Quota


def test_a_quiet_game_waits_for_nothing_and_a_busy_one_stays_in_its_quota():
    pace, now, times = Pace(Quota(100, 1), 0), 0.0, []
    for turn in range(500):
        while (delay := pace.delay(now, 60 if turn % 2 else 1, 60)) > 1e-9:
            now += delay
        pace.sent(now)
        times.append(now)
    assert times[:25] == [0] * 25
    assert all(sent <= 100 + time for sent, time in enumerate(times, 1))
    assert 500 / (100 + now) > 0.95


@pytest.mark.parametrize(("waiting", "held_back"), [(5, 0.05), (500, 0.25)])
def test_a_flooder_cannot_use_up_the_burst_that_others_need(waiting, held_back):
    pace, now = Pace(Quota(100, 1), 0), 0.0
    for _ in range(1000):
        now += pace.delay(now, hurried=0, waiting=waiting)
        pace.sent(now)
        assert pace.delay(now, hurried=1, waiting=waiting) < held_back

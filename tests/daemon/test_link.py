from random import Random

from mushbridge.daemon.link import Backoff


def test_reconnects_start_soon_back_off_and_are_jittered():
    waits = [
        [backoff.after_failure() for _ in range(2000)]
        for backoff in (Backoff(Random(n)) for n in (1, 2))
    ]
    assert sum(waits[0][:3]) < 4
    assert all(20 < wait < 40 for wait in waits[0][12:])
    assert waits[0] != waits[1]
    assert Backoff(Random(1)).after_refusal() >= 45

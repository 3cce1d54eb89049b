import time

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor

from mushbridge.daemon.ledger_thread import LedgerThread
from mushbridge.daemon.meter import Meter
from mushbridge.ledger import database
from mushbridge.ledger.records import Records


@ensureDeferred
async def test_a_result_is_committed_when_it_arrives_and_a_bug_undoes_only_its_own_job(tmp_path):
    path = tmp_path / "ledger.sqlite"
    ledger_thread = LedgerThread(reactor, database.open_for_writing(path))

    def save(name):
        def job(ledger):
            Records(ledger, "main").save("#1", name, "6")
            return 1 / len(name)

        return ledger_thread.do(job)

    first, broken, last = save("a"), save(""), save("b")
    await first
    with pytest.raises(ZeroDivisionError):
        await broken
    await last
    with database.reading(path) as ledger:
        assert Records(ledger, "main").saved("#1") == {"a": "6", "b": "6"}
    await ledger_thread.stop()


def test_the_meter_counts_a_jobs_own_time_and_what_it_stores():
    records, meter = Records(database.open_in_memory(), "main"), Meter()
    meter.run_in_ledger(lambda kept: kept.save("#1", "big", "x" * 200_000), records)
    assert 190_000 < meter.cost.stored < 220_000

    def spin_then_fail():
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            pass
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        meter.run(spin_then_fail)
    assert meter.cost.seconds >= 0.02
    meter.run(lambda: time.sleep(0.05))
    assert meter.cost.seconds < 0.02

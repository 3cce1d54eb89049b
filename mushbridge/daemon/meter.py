"""Measuring what a request costs the daemon, so that delivery can charge its asker."""

import sqlite3
import time
from collections.abc import Callable
from typing import TypeVar

from mushbridge.delivery.events import Cost
from mushbridge.ledger.records import Records

T = TypeVar("T")


class Meter:
    """Runs some work on the calling thread. Read `cost` once that has ended, well or badly."""

    cost = Cost()

    def run(self, work: Callable[[], T]) -> T:
        # The thread's own time, so that nobody pays for a busy machine or for another's work.
        began = time.thread_time()
        try:
            return work()
        finally:
            self.cost = Cost(time.thread_time() - began)

    def run_in_ledger(self, job: Callable[[Records], T], records: Records) -> T:
        before = _pragma(records.database, "page_count")
        made = self.run(lambda: job(records))
        if pages := _pragma(records.database, "page_count") - before:
            self.cost = Cost(self.cost.seconds, pages * _pragma(records.database, "page_size"))
        return made


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])

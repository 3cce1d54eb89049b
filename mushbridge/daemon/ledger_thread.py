"""The ledger thread. It runs whatever has queued up in one transaction, then reports back.

No result leaves before its transaction has committed, which is the first of the two promises.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from twisted.internet.defer import Deferred
from twisted.logger import Logger
from twisted.python.failure import Failure

from mushbridge.daemon.reactor import Reactor

T = TypeVar("T")
_Job = tuple[Callable[[sqlite3.Connection], Any], Deferred[Any]]

# Small enough that a crowd's first results are not kept waiting for its last.
_MOST_JOBS = 64
_log = Logger()


class LedgerFault(Exception):
    """The transaction did not commit, so nothing in it happened."""


class LedgerThread:
    def __init__(self, reactor: Reactor, database: sqlite3.Connection) -> None:
        self._reactor, self._database = reactor, database
        self._check_file = _watch(database)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name="ledger", daemon=True)
        self._stopped: Deferred[None] = Deferred()
        self.fault: str | None = None
        self._thread.start()

    def do(self, job: Callable[[sqlite3.Connection], T]) -> Deferred[T]:
        done: Deferred[T] = Deferred()
        self._jobs.put((job, done))
        return done

    def stop(self) -> Deferred[None]:
        self._jobs.put(None)
        return self._stopped

    def _work(self) -> None:
        stopping = False
        while not stopping:
            queued = [self._jobs.get()]
            with suppress(Empty):
                while len(queued) < _MOST_JOBS:
                    queued.append(self._jobs.get_nowait())
            jobs = [job for job in queued if job]
            stopping = len(jobs) < len(queued)
            if jobs:
                self._reactor.callFromThread(self._report, jobs, *self._transact(jobs))
        with suppress(sqlite3.Error):
            self._database.close()
        self._reactor.callFromThread(self._stopped.callback, None)

    def _transact(self, jobs: list[_Job]) -> tuple[list[Any], str | None, bool]:
        """The results, what went wrong if anything, and whether a write was tried."""
        database = self._database
        changes = database.total_changes
        try:
            self._check_file()
            database.execute("BEGIN IMMEDIATE")
            results = [self._run(job) for job, _ in jobs]
            database.execute("COMMIT")
        except sqlite3.Error as error:
            with suppress(sqlite3.Error):
                database.rollback()
            return [Failure(LedgerFault(str(error))) for _ in jobs], str(error), True
        locked = self.fault is not None and "locked" in self.fault
        return results, None, locked or database.total_changes > changes

    def _run(self, job: Callable[[sqlite3.Connection], Any]) -> Any:
        """A bug in one job undoes that job alone."""
        self._database.execute("SAVEPOINT job")
        try:
            return job(self._database)
        except sqlite3.OperationalError:
            raise
        except Exception:
            failure = Failure()
            self._database.execute("ROLLBACK TO job")
            return failure

    def _report(self, jobs: list[_Job], results: list[Any], fault: str | None, tried: bool) -> None:
        if tried and fault != self.fault:
            self.fault = fault
            if fault:
                said = "The ledger cannot be written ({fault}); rolls are refused."
                _log.error(said, fault=fault, subject="ledger")
            else:
                _log.info("The ledger can be written again.", subject="ledger")
        for (_, done), result in zip(jobs, results, strict=True):
            if isinstance(result, Failure):
                done.errback(result)
            else:
                done.callback(result)


def _watch(database: sqlite3.Connection) -> Callable[[], None]:
    """A check to run before each write. SQLite goes on committing to a file that was deleted."""
    path = database.execute("PRAGMA database_list").fetchone()[2]
    files = {name: os.stat(name).st_ino for name in (path, f"{path}-wal")}

    def check() -> None:
        with suppress(OSError):
            if all(os.stat(name).st_ino == inode for name, inode in files.items()):
                return
        raise sqlite3.OperationalError("its file was deleted or replaced while in use")

    return check

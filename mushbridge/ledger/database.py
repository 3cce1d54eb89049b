"""Opening, copying and restoring the ledger file. It holds secret seeds: mode 0600."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import check_version, naming, replacing
from mushbridge.ledger import lock
from mushbridge.ledger.chain import Chain, games
from mushbridge.ledger.schema import APPLICATION_ID, INDEXED_FROM, MIGRATIONS, VERSION

# Shorter than a request may wait, so that a locked ledger gets the player a plain answer.
BUSY_SECONDS = 5
# A write-ahead log that has grown is cut back to this, a little over its usual size.
_LOG_BYTES = 5_000_000
# In KB. The system caches the file too, and a shared host counts only our own memory.
_SMALL_CACHE = "PRAGMA cache_size = -400"
_NETWORK_KINDS = re.compile(r"nfs|cifs|smb|sshfs|rclone|s3fs|davfs|gluster|ceph|lustre|^afs|^9p")


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    with naming(path):
        try:
            yield
        except sqlite3.Error as error:
            raise Refusal(f"the ledger cannot be used: {error}.") from None


def open_for_writing(path: Path) -> sqlite3.Connection:
    """Creates or migrates the ledger. The connection may be handed to another thread."""
    with explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        database = _connect(path, "rw")
        if database.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
            database.close()
            raise Refusal(
                "SQLite cannot keep a write-ahead log here, and without one a backup or the site "
                "would stop the rolls. Keep the ledger on a local disk."
            )
        database.execute("PRAGMA synchronous = FULL")
        database.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        _migrate(database)
        database.execute(_SMALL_CACHE)
        return database


def network_warning(path: Path, mounts: Path = Path("/proc/self/mounts")) -> str | None:
    """A warning if the ledger is on a network file system, where Linux lets us tell."""
    try:
        table = [line.split() for line in mounts.read_text(errors="replace").splitlines()]
    except OSError:
        return None
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in table}
    kind = next((kinds[folder] for folder in path.resolve().parents if folder in kinds), "")
    if not _NETWORK_KINDS.search(kind):
        return None
    return (
        f"{path} is on a network file system ({kind}), where SQLite's locks can fail and damage "
        "it. Move it to a local disk, and name it with the ledger setting."
    )


def open_in_memory() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    _migrate(database)
    return database


@contextmanager
def reading(path: Path, steady: bool = True) -> Iterator[sqlite3.Connection]:
    """A view of the ledger, which never holds the daemon up.

    A `steady` view never changes, but the write-ahead log grows for as long as it is open. So it
    is only for work that is brief, and that waits for nobody.
    """
    with explaining(path):
        if not path.is_file() or not path.stat().st_size:
            raise Refusal("there is no ledger here. The daemon makes one when it first runs.")
        # SQLite would not say that the cause is permission.
        if not os.access(path, os.R_OK):
            raise Refusal("permission denied. Run this as the user who owns the ledger.")
        database = _connect(path, "ro")
    with closing(database):
        try:
            if steady:
                database.execute("BEGIN")
            if not _one(database, "PRAGMA user_version"):
                raise Refusal(
                    f"{path}: this file holds no rolls. A plain copy of a running ledger lacks "
                    "what is in its -wal file; make copies with: mushbridge backup"
                )
            yield database
        except sqlite3.Error as error:
            raise Refusal(f"{path}: the ledger cannot be read: {error}.") from None


def second_reader(database: sqlite3.Connection) -> AbstractContextManager[sqlite3.Connection]:
    """A view of the same ledger, which another thread can enter later to read at its leisure."""
    path = database.execute("PRAGMA database_list").fetchone()[2]

    # Unlike `reading`, this makes no refusal of a fault: that would show players the file's path.
    @contextmanager
    def opened() -> Iterator[sqlite3.Connection]:
        with closing(_connect(Path(path), "ro")) as ledger:
            ledger.execute(_SMALL_CACHE)
            ledger.execute("BEGIN")
            yield ledger

    # The console's ledger is in memory, and its one thread does everything.
    return opened() if path else nullcontext(database)


def check_health(path: Path) -> None:
    with reading(path) as ledger:
        if (fault := ledger.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise Refusal(f"{path} is damaged: {fault}")


def is_locked(path: Path) -> bool:
    """Whether some program keeps the right to write for longer than a roll would wait."""
    with explaining(path), closing(_connect(path, "rw")) as ledger:
        try:
            ledger.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                return True
            raise
    return False


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    database = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    # Bytes that are not text would otherwise stop a whole query, and hide which record holds them.
    database.text_factory = partial(str, encoding="utf-8", errors="replace")
    try:
        if _one(database, "SELECT count(*) FROM sqlite_master"):
            if _one(database, "PRAGMA application_id") != APPLICATION_ID:
                raise Refusal("this database is not a mushbridge ledger.")
            check_version(_one(database, "PRAGMA user_version"), VERSION, "ledger")
    except BaseException:
        database.close()
        raise
    return database


def _one(database: sqlite3.Connection, query: str) -> int:
    return int(database.execute(query).fetchone()[0])


def _migrate(database: sqlite3.Connection) -> None:
    """Bring a ledger up to date in one transaction, so that a kill leaves it as it was."""
    version = _one(database, "PRAGMA user_version")
    if version == VERSION:
        return
    with database:
        database.executescript(
            f"BEGIN; {''.join(MIGRATIONS[version:])} PRAGMA user_version = {VERSION}; "
            f"PRAGMA application_id = {APPLICATION_ID};"
        )
        if version < INDEXED_FROM:
            _index_afresh(database)


def _index_afresh(database: sqlite3.Connection) -> None:
    for table in ("falls", "throws", "names"):
        database.execute(f"DELETE FROM {table}")
    for game in games(database):
        Chain(database, game).index_throws()


def back_up(path: Path, target: Path) -> None:
    if target.exists():
        raise Refusal(f"{target} already exists. Choose a new name, so that nothing is lost.")
    check_health(path)
    with (
        reading(path) as source,
        explaining(target),
        replacing(target, 0o600) as scratch,
        closing(sqlite3.connect(scratch)) as copy,
    ):
        source.backup(copy)
        # One self-contained file, with no -wal beside it to forget.
        copy.execute("PRAGMA journal_mode = DELETE")


def restore(backup: Path, path: Path) -> Path | None:
    """Make a backup the ledger. Returns where the ledger that it replaces was moved."""
    path = path.resolve()
    with lock.hold(path):
        stamp = time.strftime("%Y%m%d-%H%M%S")
        checked, aside = (Path(f"{path}.{word}-{stamp}") for word in ("restoring", "replaced"))
        back_up(backup, checked)
        with explaining(checked), closing(_connect(checked, "rw")) as copy, copy:
            # This is how an admin mends the index. An older ledger gets one when it is migrated.
            if _one(copy, "PRAGMA user_version") >= INDEXED_FROM:
                copy.execute("BEGIN")
                _index_afresh(copy)
        with naming(path):
            for suffix in ("", "-wal", "-shm"):
                if Path(f"{path}{suffix}").exists():
                    os.rename(f"{path}{suffix}", f"{aside}{suffix}")
            os.rename(checked, path)
    return aside if aside.exists() else None

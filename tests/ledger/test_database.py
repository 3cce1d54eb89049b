import re
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.ledger import database
from tests.support import Room


def test_a_new_ledger_is_private_and_durable(tmp_path):
    with closing(database.open_for_writing(tmp_path / "odd ?#name.sqlite")) as ledger:
        assert ledger.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert ledger.execute("PRAGMA synchronous").fetchone() == (2,)
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}


def test_someone_elses_database_is_left_alone(tmp_path):
    path = tmp_path / "other.sqlite"
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE mail (text)")
    before = path.read_bytes()
    with pytest.raises(Refusal, match="not a mushbridge ledger"):
        database.open_for_writing(path)
    assert path.read_bytes() == before


def test_a_backup_never_overwrites_and_a_bad_one_is_never_restored(tmp_path):
    path, rubbish = tmp_path / "ledger.sqlite", tmp_path / "rubbish"
    database.open_for_writing(path).close()
    rubbish.write_text("x" * 5000)
    before = path.read_bytes()
    with pytest.raises(Refusal, match="already exists"):
        database.back_up(path, path)
    with pytest.raises(Refusal, match="not a database"):
        database.restore(rubbish, path)
    with closing(database.open_for_writing(tmp_path / "running.sqlite")):
        shutil.copy(tmp_path / "running.sqlite", rubbish)
    with pytest.raises(Refusal, match="plain copy"):
        database.restore(rubbish, path)
    assert path.read_bytes() == before


def test_a_ledger_that_is_a_link_is_restored_where_it_really_is(tmp_path):
    real, link, backup = (tmp_path / name for name in ("disk/dice.sqlite", "ledger.sqlite", "copy"))
    with closing(database.open_for_writing(real)) as ledger:
        room = Room(ledger)
        room.reply("6")
        database.back_up(real, backup)
        room.reply("6")
    link.symlink_to(real)
    assert database.restore(backup, link).parent == real.parent
    assert link.is_symlink()
    with database.reading(real) as restored:
        assert restored.execute("SELECT number FROM heads").fetchall() == [(1,)]


def test_nothing_a_player_types_scans_the_rolls():
    """This is what keeps a million rolls as quick as a hundred."""
    room, statements = Room(), []
    room.records.database.set_trace_callback(statements.append)
    for typed in ("6", "/verify 1", "/log", "/luck", "/seeds", "/status", "6 vs Bob", "/saved"):
        room.say(typed, "Wiz")
    room.records.has_drawn("nonce")
    room.records.database.set_trace_callback(None)
    for statement in (each for each in statements if each.startswith("SELECT")):
        for *_, step in room.records.database.execute(f"EXPLAIN QUERY PLAN {statement}"):
            if "entries" in step:
                assert re.search(r"number=\?|nonce=\?|rowid[<>]\?", step), statement
            if "rollers" in step:
                assert "player=?" in step, statement


@pytest.mark.parametrize(
    ("place", "kind"), [("/home/a b/l.db", "nfs4"), ("/home/a b/disk/l.db", None), ("/l.db", None)]
)
def test_a_network_file_system_is_warned_of(tmp_path, place, kind):
    mounts = tmp_path / "mounts"
    mounts.write_text(
        "/dev/sda1 / ext4 rw 0 0\n"
        "files:/export /home/a\\040b nfs4 rw 0 0\n"
        "/dev/sdb1 /home/a\\040b/disk xfs rw 0 0\n"
    )
    warning = database.network_warning(Path(place), mounts)
    assert f"network file system ({kind})" in warning if kind else warning is None


def test_a_ledger_that_cannot_have_a_write_ahead_log_is_refused(tmp_path, monkeypatch):
    """SQLite's own dot-file locking, made for network disks, has no shared memory for one."""
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda to, **k: connect(f"{to}&vfs=unix-dotfile", **k))
    with pytest.raises(Refusal, match="write-ahead log"):
        database.open_for_writing(tmp_path / "ledger.sqlite")

import sqlite3
import stat
from contextlib import closing

import pytest

from disentangler import UnbraidError
from storage import channels, migrations
from storage.database import Database, backup, snapshot
from storage.records import Channel

CHANNEL = Channel("slack", "T1", "C1")


async def test_only_the_owner_can_read_the_database_and_its_backup(tmp_path):
    path = tmp_path / "data" / "chat.db"
    async with Database.open(path) as database:
        await database.write(channels.add, CHANNEL)
        assert await database.read(lambda db: db.execute("PRAGMA journal_mode").fetchone()) == ("wal",)
        backup(path, path.with_name("copy.db"))
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()}
    assert modes == dict.fromkeys(["chat.db", "chat.db-wal", "chat.db-shm", "copy.db"], 0o600)
    with snapshot(path.with_name("copy.db")) as db:
        assert channels.find(db, CHANNEL)


async def test_a_transaction_that_fails_leaves_nothing(tmp_path):
    async with Database.open(tmp_path / "chat.db") as database:
        with pytest.raises(sqlite3.IntegrityError):
            await database.write(lambda db: [channels.add(db, CHANNEL) for _ in range(2)])
        assert await database.read(channels.all_channels) == []


@pytest.mark.parametrize(
    ("script", "remedy"),
    [
        ("CREATE TABLE invoices (total)", "another program"),
        (f"PRAGMA application_id = {migrations.APPLICATION_ID}; PRAGMA user_version = 99", "Upgrade Unbraid"),
        (None, "not a database"),
    ],
)
async def test_a_file_that_is_not_ours_is_refused_and_left_as_it_was(tmp_path, script, remedy):
    path = tmp_path / "chat.db"
    if script:
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    else:
        path.write_text("an export, by mistake\n" * 20)
    before = path.read_bytes()
    with pytest.raises(UnbraidError, match=remedy):
        async with Database.open(path):
            pass
    assert path.read_bytes() == before


async def test_damage_is_found(tmp_path):
    path = tmp_path / "chat.db"
    async with Database.open(path) as database:
        await database.check()
    path.write_bytes(path.read_bytes()[:-8192] + b"\xff" * 8192)
    with pytest.raises(UnbraidError, match="Restore it from a backup"):
        async with Database.open(path) as database:
            await database.check()


async def test_a_later_step_is_applied_once_and_a_failed_one_not_at_all(tmp_path, monkeypatch):
    path, released = tmp_path / "chat.db", migrations.MIGRATIONS
    step = ("ALTER TABLE channels ADD COLUMN topic TEXT",)
    async with Database.open(path) as database:
        await database.write(channels.add, CHANNEL)
    monkeypatch.setattr(migrations, "MIGRATIONS", (*released, (*step, "NONSENSE")))
    with pytest.raises(sqlite3.OperationalError), snapshot(path):
        pass
    monkeypatch.setattr(migrations, "MIGRATIONS", (*released, step))
    for _ in range(2):
        with snapshot(path) as db:
            assert db.execute("SELECT id, topic FROM channels").fetchall() == [("C1", None)]

"""The SQLite file, with a connection and a thread each for writing, for reading and for flushing."""

import asyncio
import re
import sqlite3
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

import aiosqlite

from disentangler import UnbraidError
from storage import migrations

T = TypeVar("T")

LOCK_SECONDS = 5.0
_REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some disk space.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space.",
    sqlite3.SQLITE_BUSY: "Close the other program that is using it.",
    sqlite3.SQLITE_READONLY: "Make the file and its folder writable.",
    sqlite3.SQLITE_CANTOPEN: "Check the path and its permissions.",
    sqlite3.SQLITE_NOTADB: "Give the path of an Unbraid database.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup.",
}


class StorageError(UnbraidError):
    """The file or the disk failed, not the work that was asked for."""


class Database:
    """Runs whole transactions off the event loop. A hop between threads costs more than most statements."""

    def __init__(
        self,
        path: Path,
        writer: aiosqlite.Connection,
        reader: aiosqlite.Connection,
        flusher: aiosqlite.Connection,
    ) -> None:
        self.path = path
        self._writer, self._reader, self._flusher = writer, reader, flusher
        self._checkpointing = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, *, create: bool = True) -> AsyncIterator["Database"]:
        _ensure_file(path, create)
        async with _connect(path) as writer, _connect(path) as reader, _connect(path) as flusher:
            database = cls(path, writer, reader, flusher)
            await database._on(writer, lambda db: _prepare(db, path))
            await database._on(reader, lambda db: db.executescript("PRAGMA query_only = ON"))
            yield database

    async def read(self, work: Callable[..., T], *arguments: object) -> T:
        """Call `work(connection, *arguments)` on one snapshot. It never waits for a write."""
        return await self._on(self._reader, lambda db: _transaction(db, "BEGIN", work, *arguments))

    async def write(self, work: Callable[..., T], *arguments: object) -> T:
        """Call `work(connection, *arguments)`, and commit all that it did or nothing."""
        return await self._on(self._writer, lambda db: _transaction(db, "BEGIN IMMEDIATE", work, *arguments))

    async def read_between_writes(self, work: Callable[[Connection], T]) -> T:
        """As `read`, but on the writing thread, for work on what only that thread may touch."""
        return await self._on(self._writer, lambda db: _transaction(db, "BEGIN", work))

    async def checkpoint(self) -> bool:
        """Empty the write-ahead log, which holds pages as they were before an erasure. False if in use."""
        async with self._checkpointing:
            return await self._on(self._writer, _checkpoint)

    async def flush(self) -> None:
        """Copy the log into the file beside the writer, which would otherwise stop to do so itself."""
        async with self._checkpointing:
            # The log starts afresh only if nothing was added during a pass, and each pass is shorter.
            for _ in range(4):
                await self._on(
                    self._flusher, lambda db: db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                )

    async def check(self) -> None:
        verdict = await self.read(lambda db: db.execute("PRAGMA quick_check(1)").fetchone()[0])
        if verdict != "ok":
            raise StorageError(f"{self.path}: the database is damaged. {_REMEDIES[sqlite3.SQLITE_CORRUPT]}")

    async def _on(self, connection: aiosqlite.Connection, work: Callable[[Connection], T]) -> T:
        with _explained(self.path):
            # aiosqlite has no public way to run a function on its thread.
            result: T = await connection._execute(work, connection._conn)  # type: ignore[no-untyped-call]
        return result


@contextmanager
def snapshot(path: Path) -> Iterator[Connection]:
    """The database as it is now, for a program with no event loop. Others can go on writing."""
    _ensure_file(path, create=False)
    with _explained(path), closing(sqlite3.connect(path, LOCK_SECONDS, isolation_level=None)) as db:
        _prepare(db, path)
        db.execute("BEGIN")
        yield db


def backup(path: Path, target: Path) -> None:
    """Copy a snapshot. An existing target is replaced only by a complete copy."""
    if re.sub("-(wal|shm)$", "", str(target.resolve())) == str(path.resolve()):
        raise UnbraidError(f"{target}: that is the database itself. Choose another name.")
    if Path(f"{target}-wal").exists():
        raise UnbraidError(f"{target}: a database that is in use. Choose another name.")
    with snapshot(path) as db, _reachable(target), tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        _ensure_file(draft, create=True)
        with _explained(target), closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)
        draft.replace(target)


def _prepare(db: Connection, path: Path) -> None:
    if migrations.is_foreign(db):
        raise UnbraidError(f"{path}: another program's database. {_REMEDIES[sqlite3.SQLITE_NOTADB]}")
    if migrations.version(db) > len(migrations.MIGRATIONS):
        raise UnbraidError(f"{path}: written by a later release. Upgrade Unbraid.")
    db.executescript(
        """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
        PRAGMA cache_size = -12000; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 30000"""
    )
    if migrations.version(db) < len(migrations.MIGRATIONS):
        _transaction(db, "BEGIN IMMEDIATE", migrations.migrate)


@asynccontextmanager
async def _connect(path: Path) -> AsyncIterator[aiosqlite.Connection]:
    with _explained(path):
        connection = await aiosqlite.connect(path, timeout=LOCK_SECONDS, isolation_level=None)
    try:
        yield connection
    finally:
        await connection.close()


def _ensure_file(path: Path, create: bool) -> None:
    with _reachable(path):
        if path.is_file():
            return
        if not create:
            raise UnbraidError(f"{path}: no such database. `unbraid run` or `unbraid replay` makes one.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its -wal and -shm files the same permissions.
        path.touch(0o600)


def _transaction(db: Connection, begin: str, work: Callable[..., T], *arguments: object) -> T:
    db.execute(begin)
    with db:
        return work(db, *arguments)


def _checkpoint(db: Connection) -> bool:
    # A long reader, such as an export, must not hold up the messages queued behind this.
    db.execute("PRAGMA busy_timeout = 100")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000:.0f}")


@contextmanager
def _reachable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path}: {error.strerror}. {_REMEDIES[sqlite3.SQLITE_CANTOPEN]}") from error


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if remedy := _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise StorageError(f"{path}: {error}. {remedy}") from error
        raise

"""The full-text index.

FTS5 keeps a deleted row's terms until it merges its segments. So it is given a checksum of each term, never
the term, and `scrub` merges the checksums away afterwards.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from sqlite3 import Connection
from zlib import crc32

from storage.channels import KEY_BITS
from storage.records import StoredChannel
from storage.terms import terms


@lru_cache(maxsize=1 << 14)
def _checksum(term: str) -> str:
    return f"{crc32(term.encode()):x}"


def _checksums(found: Iterable[str]) -> str:
    return " ".join(map(_checksum, found))


def add(db: Connection, key: int, text: str) -> None:
    db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (key, _checksums(terms(text))))


def remove(db: Connection, texts: Iterable[tuple[int, str]]) -> None:
    rows = sorted((key, _checksums(terms(text))) for key, text in texts)
    db.executemany("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", rows)
    if rows:
        db.execute("INSERT OR IGNORE INTO chores VALUES ('scrub')")


def matches(
    db: Connection, channel: StoredChannel, wanted: Sequence[str], limit: int
) -> list[tuple[int, int]]:
    """The key and conversation of the messages that hold every term, the last stored first."""
    return db.execute(
        """SELECT key, conversation FROM search CROSS JOIN messages ON key = search.rowid
        WHERE search MATCH ? AND search.rowid BETWEEN ? AND ? ORDER BY search.rowid DESC LIMIT ?""",
        (_checksums(wanted), channel.key << KEY_BITS, channel.last_message, limit),
    ).fetchall()


def scrub(db: Connection, first: bool) -> bool:
    """Take one short step in merging away what was removed. True while there is more to do."""
    if first:
        db.execute("UPDATE OR REPLACE chores SET name = 'scrubbing' WHERE name = 'scrub'")
        if not db.execute("SELECT 1 FROM chores WHERE name = 'scrubbing'").fetchone():
            return False
    before = db.total_changes
    # A negative size starts a merge of all segments, and a positive one carries it on.
    db.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", (-32 if first else 32,))
    if db.total_changes - before > 1:
        return True
    db.execute("DELETE FROM chores WHERE name = 'scrubbing'")
    return False

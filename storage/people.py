"""Who wrote where, within one channel."""

from datetime import datetime
from sqlite3 import Connection

from msgspec import json

from storage.records import micros


def message_counts(db: Connection, channel: int, since: datetime) -> dict[str, int]:
    """By author, bots and notices aside."""
    rows = db.execute(
        """SELECT author, count(*) FROM messages INDEXED BY messages_by_turn
        WHERE channel = ? AND turn >= ? AND NOT bot AND NOT notice GROUP BY author""",
        (channel, micros(since)),
    )
    return dict(rows.fetchall())


def conversations_of(db: Connection, channel: int, author: str, limit: int) -> set[int]:
    """Where the author's latest messages are."""
    select = "SELECT conversation FROM messages WHERE channel = ? AND author = ? ORDER BY turn DESC LIMIT ?"
    return {number for (number,) in db.execute(select, (channel, author, limit)).fetchall()}


def conversations_mentioning(
    db: Connection, channel: int, author: str, since: datetime, limit: int
) -> set[int]:
    """Where the author is mentioned, among at most `limit` of the latest messages."""
    rows = db.execute(
        """SELECT conversation FROM (SELECT conversation, mentions FROM messages
        WHERE channel = ? AND turn > ? ORDER BY turn DESC LIMIT ?) WHERE instr(mentions, ?)""",
        (channel, micros(since), limit, json.encode(author).decode()),
    )
    return {number for (number,) in rows.fetchall()}

"""Messages, and the tombstones that keep erased ones from coming back."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from msgspec import json

from disentangler import Anchor, Assignment, Message
from storage import search, texts
from storage.records import StoredMessage, instant, instant_or_none, micros, micros_or_none

_SELECT = """SELECT m.key, id, author, time, texts.text, name, reply_to, mentions, attachments, threaded,
    notice, bot, turn, thread, conversation, parent, confidence, native, corrected, tag
    FROM messages m CROSS JOIN texts ON texts.key = m.text WHERE channel = ?"""
_OLDEST_FIRST = "ORDER BY turn, m.key"
_NEWEST_FIRST = "ORDER BY turn DESC, m.key DESC"


def _stored(row: Any) -> StoredMessage:
    key, id, author, time, text, name, reply_to, mentions, files, threaded, notice, bot, turn = row[:13]
    thread, conversation, parent, confidence, native, corrected, tag = row[13:]
    written = instant(time)
    mentioned = tuple(json.decode(mentions)) if mentions else ()
    message = Message(
        id, author, written, text, name, reply_to, mentioned, files, threaded == 1, notice == 1, bot == 1
    )
    assignment = Assignment(conversation, parent, confidence, native == 1)
    return StoredMessage(
        key, message, written if turn == time else instant(turn), thread, assignment, corrected, tag
    )


def _select(db: Connection, channel: int, rest: str, *values: object) -> list[StoredMessage]:
    return list(map(_stored, db.execute(f"{_SELECT} {rest}", (channel, *values)).fetchall()))


def _mentions(message: Message) -> str | None:
    return json.encode(message.mentions).decode() if message.mentions else None


def add(db: Connection, channel: int, stored: StoredMessage) -> None:
    message, assignment = stored.message, stored.assignment
    db.execute(
        "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, NULL)",
        (
            *(
                stored.key,
                channel,
                message.id,
                message.author,
                micros(message.timestamp),
                micros(stored.turn),
            ),
            *(texts.add(db, message.text, message.name), message.reply_to, _mentions(message)),
            *(message.attachments, message.threaded, message.notice, message.bot, stored.thread),
            *(assignment.conversation, assignment.parent, float(assignment.confidence), assignment.native),
        ),
    )
    search.add(db, stored.key, message.text)


def rewrite(db: Connection, old: StoredMessage, new: Message, at: datetime | None) -> bool:
    """Take an edit's text, mentions and attachments, unless a later edit is already in."""
    text, edited = db.execute("SELECT text, edited FROM messages WHERE key = ?", (old.key,)).fetchone()
    if at and edited and micros(at) < edited:
        return False
    texts.blank(db, [text])
    search.remove(db, [(old.key, old.message.text)])
    search.add(db, old.key, new.text)
    text = texts.add(db, new.text, old.message.name)
    db.execute(
        "UPDATE messages SET text = ?, mentions = ?, attachments = ?, edited = ? WHERE key = ?",
        (text, _mentions(new), new.attachments, micros_or_none(at) or edited, old.key),
    )
    return True


def remove(db: Connection, doomed: Sequence[StoredMessage]) -> None:
    delete = "DELETE FROM messages WHERE key = ? RETURNING text"
    texts.blank(db, [db.execute(delete, (stored.key,)).fetchall()[0][0] for stored in doomed])
    search.remove(db, [(stored.key, stored.message.text) for stored in doomed])


def bury(db: Connection, channel: int, graves: Iterable[tuple[str, int | None]], now: datetime) -> None:
    """Remember deleted ids, each with its conversation if it had one."""
    rows = [(channel, id, conversation, micros(now)) for id, conversation in graves]
    db.executemany("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)", rows)


def drop_tombstones(db: Connection, before: datetime) -> None:
    db.execute("DELETE FROM tombstones WHERE time < ?", (micros(before),))


def place(db: Connection, placements: Iterable[tuple[int, int, int]]) -> None:
    """Each placement is a message's key, its conversation and its `corrected` level."""
    rows = [(conversation, level, key) for key, conversation, level in placements]
    db.executemany("UPDATE messages SET conversation = ?, corrected = ? WHERE key = ?", rows)


def set_tag(db: Connection, key: int, marker: int | None) -> None:
    db.execute("UPDATE messages SET tag = ? WHERE key = ?", (marker, key))


def seen(db: Connection, channel: int, id: str) -> bool:
    """Whether the message is stored or was deleted."""
    rows = db.execute(
        """SELECT 1 FROM messages WHERE channel = ? AND id = ?
        UNION ALL SELECT 1 FROM tombstones WHERE channel = ? AND id = ?""",
        (channel, id) * 2,
    )
    return bool(rows.fetchall())


def anchor(db: Connection, channel: int, id: str) -> tuple[Anchor, str | None] | None:
    """What a native reply to this id attaches to, and the thread that it is in.

    That is the message, else its tombstone, else the first reply to it.
    """
    row = db.execute(
        """SELECT id, conversation, thread FROM messages WHERE channel = ? AND id = ?
        UNION ALL SELECT id, conversation, NULL FROM tombstones
            WHERE channel = ? AND id = ? AND conversation NOT NULL
        UNION ALL SELECT id, conversation, thread FROM messages WHERE channel = ? AND reply_to = ? LIMIT 1""",
        (channel, id) * 3,
    ).fetchone()
    return (Anchor(row[0], row[1]), row[2]) if row else None


def find(db: Connection, channel: int, id: str) -> StoredMessage | None:
    return next(iter(_select(db, channel, "AND id = ?", id)), None)


def replies_to(db: Connection, channel: int, id: str) -> list[StoredMessage]:
    return _select(db, channel, "AND reply_to = ?", id)


def by_key(db: Connection, channel: int, key: int) -> StoredMessage | None:
    return next(iter(_select(db, channel, "AND m.key = ?", key)), None)


def in_thread(db: Connection, channel: int, thread: str, limit: int) -> list[StoredMessage]:
    return _select(db, channel, "AND thread = ? LIMIT ?", thread, limit)


def by_author(db: Connection, channel: int, author: str, limit: int) -> list[StoredMessage]:
    """Newest first."""
    return _select(db, channel, f"AND author = ? {_NEWEST_FIRST} LIMIT ?", author, limit)


def up_to(db: Connection, channel: int, turn: datetime, limit: int) -> list[StoredMessage]:
    """The last messages up to and including a turn, oldest first."""
    return _select(db, channel, f"AND turn <= ? {_NEWEST_FIRST} LIMIT ?", micros(turn), limit)[::-1]


def after(db: Connection, channel: int, turn: datetime, key: int = 0, limit: int = -1) -> list[StoredMessage]:
    """The messages that follow a turn and key, oldest first."""
    rest = f"AND (turn, m.key) > (?, ?) {_OLDEST_FIRST} LIMIT ?"
    return _select(db, channel, rest, micros(turn), key, limit)


def of_conversation(
    db: Connection, channel: int, number: int, start: int = 0, limit: int = -1
) -> list[StoredMessage]:
    return _select(
        db, channel, f"AND conversation = ? {_OLDEST_FIRST} LIMIT ? OFFSET ?", number, limit, start
    )


def conversation_size(db: Connection, channel: int, number: int) -> int:
    count = "SELECT count(*) FROM messages WHERE channel = ? AND conversation = ?"
    return int(db.execute(count, (channel, number)).fetchone()[0])


def both_ends(db: Connection, channel: int, number: int, head: int, tail: int) -> list[StoredMessage]:
    """A conversation in order, less its middle if it is longer than `head` and `tail` together."""
    start = of_conversation(db, channel, number, limit=head)
    if len(start) < head:
        return start
    rest = f"AND conversation = ? AND (turn, m.key) > (?, ?) {_NEWEST_FIRST} LIMIT ?"
    return start + _select(db, channel, rest, number, micros(start[-1].turn), start[-1].key, tail)[::-1]


def rank_in_conversation(db: Connection, channel: int, stored: StoredMessage) -> int:
    count = "SELECT count(*) FROM messages WHERE channel = ? AND conversation = ? AND (turn, key) < (?, ?)"
    values = channel, stored.assignment.conversation, micros(stored.turn), stored.key
    return int(db.execute(count, values).fetchone()[0])


def turn_from_end(db: Connection, channel: int, count: int) -> datetime | None:
    """The turn at which the channel's last `count` messages begin; None if it has fewer."""
    select = "SELECT turn FROM messages WHERE channel = ? ORDER BY turn DESC LIMIT 1 OFFSET ?"
    row = db.execute(select, (channel, max(count - 1, 0))).fetchone()
    return instant(row[0]) if row else None


def next_turn(db: Connection, channel: int, turn: datetime) -> datetime | None:
    select = "SELECT min(turn) FROM messages WHERE channel = ? AND turn > ?"
    return instant_or_none(db.execute(select, (channel, micros(turn))).fetchone()[0])

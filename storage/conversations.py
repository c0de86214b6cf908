"""Conversations, and the threads that the bot started for them."""

from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from storage.records import Conversation, State, instant, instant_or_none, micros, micros_or_none

_SELECT = """SELECT number, started, latest, size, state, asker, helper, replied, verdict, marker, merged_into
    FROM conversations"""
_STATES = tuple(State)
# The indexes are named: with no statistics, SQLite would sooner walk the whole channel by its primary key.
_BY_LATEST = "INDEXED BY conversations_by_latest WHERE channel = ? AND asker NOT NULL AND latest > ?"
_BY_STATE = """INDEXED BY conversations_by_state WHERE channel = ? AND asker NOT NULL AND state = ?
    AND started >= ?"""


def _conversation(row: Any) -> Conversation:
    number, started, latest, size, state, asker, helper, replied, verdict, marker, merged_into = row
    return Conversation(
        *(number, instant(started), instant(latest), size, _STATES[state], asker, helper),
        *(instant_or_none(replied), None if verdict is None else verdict == 1, marker, merged_into),
    )


def _select(db: Connection, rest: str, *values: object) -> list[Conversation]:
    return list(map(_conversation, db.execute(f"{_SELECT} {rest}", values).fetchall()))


def find(db: Connection, channel: int, number: int) -> Conversation | None:
    return next(iter(_select(db, "WHERE channel = ? AND number = ?", channel, number)), None)


def follow(db: Connection, channel: int, number: int) -> Conversation | None:
    """The conversation, or the one that it was merged into."""
    found = find(db, channel, number)
    while found and found.merged_into:
        found = find(db, channel, found.merged_into)
    return found


def save(db: Connection, channel: int, changed: Iterable[Conversation]) -> None:
    db.executemany(
        """INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (channel, number) DO UPDATE SET started = excluded.started, latest = excluded.latest,
        size = excluded.size, state = excluded.state, asker = excluded.asker, helper = excluded.helper,
        replied = excluded.replied, verdict = excluded.verdict, marker = excluded.marker,
        merged_into = excluded.merged_into""",
        [
            (
                *(
                    channel,
                    each.number,
                    micros(each.started),
                    micros(each.latest),
                    each.size,
                    each.state.value,
                ),
                *(each.asker, each.helper, micros_or_none(each.replied), each.verdict, each.marker),
                each.merged_into,
            )
            for each in changed
        ],
    )


def drop_empty(db: Connection, before: datetime) -> None:
    db.execute("DELETE FROM conversations WHERE size = 0 AND latest < ?", (micros(before),))


def marker_holders(db: Connection, channel: int) -> dict[int, tuple[int, int]]:
    """By marker, the latest time (in microseconds) and the number of the conversation that has it."""
    rows = db.execute(
        """SELECT marker, latest, number FROM conversations INDEXED BY conversations_by_marker
        WHERE channel = ? AND marker NOT NULL""",
        (channel,),
    )
    return {marker: (latest, number) for marker, latest, number in rows.fetchall()}


def release_marker(db: Connection, channel: int, number: int) -> None:
    db.execute("UPDATE conversations SET marker = NULL WHERE channel = ? AND number = ?", (channel, number))


def active(db: Connection, channel: int, since: datetime, limit: int, start: int = 0) -> list[Conversation]:
    """Those that people took part in and that went on after a time, the latest first."""
    rest = f"{_BY_LATEST} ORDER BY latest DESC, number DESC LIMIT ? OFFSET ?"
    return _select(db, rest, channel, micros(since), limit, start)


def count_active(db: Connection, channel: int, since: datetime) -> int:
    count = f"SELECT count(*) FROM conversations {_BY_LATEST}"
    return int(db.execute(count, (channel, micros(since))).fetchone()[0])


def in_state(
    db: Connection, channel: int, state: State, since: datetime, limit: int, start: int
) -> list[Conversation]:
    """Oldest first."""
    rest = f"{_BY_STATE} ORDER BY started, number LIMIT ? OFFSET ?"
    return _select(db, rest, channel, state.value, micros(since), limit, start)


def count_in_state(db: Connection, channel: int, state: State, since: datetime) -> int:
    count = f"SELECT count(*) FROM conversations {_BY_STATE}"
    return int(db.execute(count, (channel, state.value, micros(since))).fetchone()[0])


def first_replies(db: Connection, channel: int, state: State, since: datetime) -> list[tuple[str, float]]:
    """Who replied first in each conversation of a state, and after how many seconds."""
    select = (
        f"SELECT helper, max(replied - started, 0) / 1e6 FROM conversations {_BY_STATE} AND helper NOT NULL"
    )
    return db.execute(select, (channel, state.value, micros(since))).fetchall()


def add_thread(db: Connection, channel: int, id: str) -> None:
    db.execute("INSERT OR IGNORE INTO threads VALUES (?, ?)", (channel, id))


def drop_thread(db: Connection, channel: int, id: str) -> None:
    db.execute("DELETE FROM threads WHERE channel = ? AND id = ?", (channel, id))


def thread(db: Connection, channel: int, number: int) -> str | None:
    """The thread that the bot started on one of the conversation's messages, even one since deleted."""
    row = db.execute(
        """SELECT id FROM threads t WHERE channel = ? AND ? = coalesce(
        (SELECT conversation FROM messages WHERE channel = t.channel AND id = t.id),
        (SELECT conversation FROM tombstones WHERE channel = t.channel AND id = t.id))""",
        (channel, number),
    ).fetchone()
    return row[0] if row else None

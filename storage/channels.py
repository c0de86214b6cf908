"""Channels, servers and the people who opted out."""

from collections.abc import Collection
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from storage.records import Channel, StoredChannel, instant_or_none, micros, micros_or_none

KEY_BITS = 32
_SELECT = """SELECT key, platform, server, id, name, watched_since, unread_since, newest, tagging, size,
    last_message, last_conversation, revision FROM channels"""


def _stored(row: Any) -> StoredChannel:
    watched_since, unread_since, newest = map(instant_or_none, row[5:8])
    return StoredChannel(row[0], Channel(*row[1:5]), watched_since, unread_since, newest, *row[8:])


def all_channels(db: Connection) -> list[StoredChannel]:
    return [_stored(row) for row in db.execute(f"{_SELECT} ORDER BY key")]


def find(db: Connection, channel: Channel) -> StoredChannel | None:
    row = db.execute(f"{_SELECT} WHERE platform = ? AND server = ? AND id = ?", channel.key).fetchone()
    return _stored(row) if row else None


def by_key(db: Connection, key: int) -> StoredChannel:
    return _stored(db.execute(f"{_SELECT} WHERE key = ?", (key,)).fetchone())


def namesakes(db: Connection, channel: Channel) -> list[StoredChannel]:
    """The channels of any server that have this platform and id."""
    rows = db.execute(f"{_SELECT} WHERE platform = ? AND id = ?", (channel.platform, channel.id))
    return [_stored(row) for row in rows]


def written_in(db: Connection, here: Channel, author: str) -> list[StoredChannel]:
    """The channels of this server, or of an unknown one, that hold something of the author's."""
    rows = db.execute(
        f"""{_SELECT} c WHERE platform = :platform AND server IN (:server, '') AND (
        EXISTS (SELECT 1 FROM messages WHERE channel = c.key AND author = :author)
        OR EXISTS (SELECT 1 FROM titles WHERE channel = c.key AND author = :author)
        OR EXISTS (SELECT 1 FROM corrections WHERE channel = c.key AND author = :author)) ORDER BY key""",
        {"platform": here.platform, "server": here.server, "author": author},
    )
    return [_stored(row) for row in rows]


def add(db: Connection, channel: Channel) -> StoredChannel:
    insert = "INSERT INTO channels (platform, server, id, name) VALUES (?, ?, ?, ?)"
    key = db.execute(insert, (*channel.key, channel.name)).lastrowid or 0
    db.execute("UPDATE channels SET last_message = ? WHERE key = ?", (key << KEY_BITS, key))
    return by_key(db, key)


def set_server(db: Connection, stored: StoredChannel, server: str) -> None:
    db.execute("UPDATE channels SET server = ? WHERE key = ?", (server, stored.key))


def save(db: Connection, stored: StoredChannel) -> None:
    db.execute(
        """UPDATE channels SET name = ?, watched_since = ?, unread_since = ?, newest = ?, tagging = ?,
        size = ?, last_message = ?, last_conversation = ?, revision = ? WHERE key = ?""",
        (
            stored.channel.name,
            *map(micros_or_none, (stored.watched_since, stored.unread_since, stored.newest)),
            stored.tagging,
            stored.size,
            stored.last_message,
            stored.last_conversation,
            stored.revision,
            stored.key,
        ),
    )


def clear(db: Connection, channel: int) -> None:
    """Remove what is left of a channel once its messages and titles are gone."""
    for table in ("conversations", "threads", "corrections"):
        db.execute(f"DELETE FROM {table} WHERE channel = ?", (channel,))


def renew_servers(db: Connection, platform: str, account: str, servers: Collection[str]) -> set[str]:
    """Record where an account is. Gives the servers where it was and no longer is."""
    db.executemany("REPLACE INTO servers VALUES (?, ?, ?)", [(platform, id, account) for id in servers])
    known = db.execute("SELECT id FROM servers WHERE platform = ? AND account = ?", (platform, account))
    return {id for (id,) in known}.difference(servers)


def drop_server(db: Connection, platform: str, server: str) -> None:
    db.execute("DELETE FROM servers WHERE platform = ? AND id = ?", (platform, server))


def opt_out(db: Connection, channel: Channel, author: str) -> None:
    db.execute("REPLACE INTO optouts VALUES (?, ?, ?, NULL)", (channel.platform, channel.server, author))


def opt_in(db: Connection, channel: Channel, author: str, now: datetime) -> bool:
    update = "UPDATE optouts SET until = ? WHERE platform = ? AND server = ? AND author = ? AND until IS NULL"
    return db.execute(update, (micros(now), channel.platform, channel.server, author)).rowcount > 0


def opted_out(db: Connection, channel: Channel, author: str, time: datetime) -> bool:
    """Whether what the author wrote at this time is not to be stored. An unknown server could be any."""
    row = db.execute(
        """SELECT 1 FROM optouts WHERE platform = ? AND author = ? AND ? IN (server, '')
        AND (until IS NULL OR until > ?)""",
        (channel.platform, author, channel.server, micros(time)),
    )
    return row.fetchone() is not None

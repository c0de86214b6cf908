"""The titles that people gave, and what it takes to undo a correction."""

from sqlite3 import Connection

from msgspec import Struct, json

from storage import texts

KEPT = 20
"""Corrections that one person can undo in one channel."""


class Title(Struct, frozen=True):
    key: int
    conversation: int
    author: str
    text: str


class Regrouped(Struct, frozen=True, tag=True):
    source: int
    target: int
    levels: dict[int, int]
    """The earlier `corrected` level of each moved message, by key."""
    opened: bool
    """Whether the target was made for them."""


class Renamed(Struct, frozen=True, tag=True):
    conversation: int
    title: int


class Judged(Struct, frozen=True, tag=True):
    conversation: int
    earlier: bool | None


Correction = Regrouped | Renamed | Judged


def record(db: Connection, channel: int, author: str, correction: Correction) -> int:
    insert = "INSERT INTO corrections VALUES (NULL, ?, ?, ?)"
    key = db.execute(insert, (channel, author, json.encode(correction))).lastrowid or 0
    db.execute(
        """DELETE FROM corrections WHERE key IN (SELECT key FROM corrections
        WHERE channel = ? AND author = ? ORDER BY key DESC LIMIT -1 OFFSET ?)""",
        (channel, author, KEPT),
    )
    return key


def take_last(db: Connection, channel: int, author: str) -> tuple[int, Correction] | None:
    rows = db.execute(
        """DELETE FROM corrections WHERE key = (SELECT max(key) FROM corrections
        WHERE channel = ? AND author = ?) RETURNING key, undo""",
        (channel, author),
    ).fetchall()
    return (rows[0][0], json.decode(rows[0][1], type=Correction)) if rows else None


def drop_by(db: Connection, channel: int, author: str) -> None:
    db.execute("DELETE FROM corrections WHERE channel = ? AND author = ?", (channel, author))


def add_title(db: Connection, channel: int, conversation: int, author: str, text: str) -> int:
    key = texts.add(db, text)
    db.execute("INSERT INTO titles VALUES (?, ?, ?, ?)", (channel, conversation, key, author))
    return key


def title(db: Connection, channel: int, conversation: int) -> str | None:
    """The latest title given."""
    row = db.execute(
        """SELECT texts.text FROM titles CROSS JOIN texts ON key = titles.text
        WHERE channel = ? AND conversation = ? ORDER BY titles.text DESC LIMIT 1""",
        (channel, conversation),
    ).fetchone()
    return row[0] if row else None


def titles(db: Connection, channel: int) -> list[Title]:
    """Every title given, the superseded ones too."""
    rows = db.execute(
        """SELECT key, conversation, author, texts.text FROM titles CROSS JOIN texts ON key = titles.text
        WHERE channel = ?""",
        (channel,),
    )
    return [Title(*row) for row in rows.fetchall()]


def drop_title(db: Connection, channel: int, title: Title) -> None:
    delete = "DELETE FROM titles WHERE channel = ? AND conversation = ? AND text = ?"
    db.execute(delete, (channel, title.conversation, title.key))
    texts.blank(db, [title.key])

"""The schema, as numbered steps. A released step never changes: append a new one."""

from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"Unbr")

# Times are microseconds since 1970, UTC.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE channels (
            key INTEGER PRIMARY KEY, platform TEXT NOT NULL, server TEXT NOT NULL, id TEXT NOT NULL,
            name TEXT NOT NULL, watched_since INTEGER, unread_since INTEGER, newest INTEGER,
            tagging TEXT NOT NULL DEFAULT '', size INTEGER NOT NULL DEFAULT 0,
            last_message INTEGER NOT NULL DEFAULT 0, last_conversation INTEGER NOT NULL DEFAULT 0,
            revision INTEGER NOT NULL DEFAULT 0, UNIQUE (platform, id, server))""",
        """CREATE TABLE servers (
            platform TEXT NOT NULL, id TEXT NOT NULL, account TEXT NOT NULL,
            PRIMARY KEY (platform, id)) WITHOUT ROWID""",
        "CREATE TABLE texts (key INTEGER PRIMARY KEY, text TEXT, name TEXT)",
        # A key is the channel's key times 2^32 plus a count, so a channel's rows lie together.
        """CREATE TABLE messages (
            key INTEGER PRIMARY KEY, channel INTEGER NOT NULL, id TEXT NOT NULL, author TEXT NOT NULL,
            time INTEGER NOT NULL, turn INTEGER NOT NULL, text INTEGER NOT NULL, reply_to TEXT, mentions TEXT,
            attachments INTEGER NOT NULL, threaded INTEGER NOT NULL, notice INTEGER NOT NULL,
            bot INTEGER NOT NULL, thread TEXT, conversation INTEGER NOT NULL, parent TEXT,
            confidence REAL NOT NULL, native INTEGER NOT NULL, corrected INTEGER NOT NULL DEFAULT 0,
            tag INTEGER, edited INTEGER)""",
        "CREATE UNIQUE INDEX messages_by_id ON messages (channel, id)",
        "CREATE INDEX messages_by_turn ON messages (channel, turn)",
        "CREATE INDEX messages_by_conversation ON messages (channel, conversation, turn)",
        "CREATE INDEX messages_by_author ON messages (channel, author, turn)",
        "CREATE INDEX messages_by_reply ON messages (channel, reply_to) WHERE reply_to IS NOT NULL",
        "CREATE INDEX messages_by_thread ON messages (channel, thread) WHERE thread IS NOT NULL",
        """CREATE TABLE tombstones (
            channel INTEGER NOT NULL, id TEXT NOT NULL, conversation INTEGER, time INTEGER NOT NULL,
            PRIMARY KEY (channel, id)) WITHOUT ROWID""",
        """CREATE TABLE conversations (
            channel INTEGER NOT NULL, number INTEGER NOT NULL, started INTEGER NOT NULL,
            latest INTEGER NOT NULL, size INTEGER NOT NULL, state INTEGER NOT NULL, asker TEXT, helper TEXT,
            replied INTEGER, verdict INTEGER, marker INTEGER, merged_into INTEGER,
            PRIMARY KEY (channel, number)) WITHOUT ROWID""",
        "CREATE INDEX conversations_by_latest ON conversations (channel, latest) WHERE asker IS NOT NULL",
        """CREATE INDEX conversations_by_state ON conversations (channel, state, started)
            WHERE asker IS NOT NULL""",
        """CREATE UNIQUE INDEX conversations_by_marker ON conversations (channel, marker)
            WHERE marker IS NOT NULL""",
        """CREATE TABLE titles (
            channel INTEGER NOT NULL, conversation INTEGER NOT NULL, text INTEGER NOT NULL,
            author TEXT NOT NULL, PRIMARY KEY (channel, conversation, text)) WITHOUT ROWID""",
        """CREATE TABLE threads (
            channel INTEGER NOT NULL, id TEXT NOT NULL, PRIMARY KEY (channel, id)) WITHOUT ROWID""",
        """CREATE TABLE corrections (
            key INTEGER PRIMARY KEY AUTOINCREMENT, channel INTEGER NOT NULL, author TEXT NOT NULL,
            undo BLOB NOT NULL)""",
        "CREATE INDEX corrections_by_author ON corrections (channel, author)",
        """CREATE TABLE optouts (
            platform TEXT NOT NULL, server TEXT NOT NULL, author TEXT NOT NULL, until INTEGER,
            PRIMARY KEY (platform, author, server)) WITHOUT ROWID""",
        "CREATE TABLE chores (name TEXT PRIMARY KEY) WITHOUT ROWID",
        """CREATE VIRTUAL TABLE search USING fts5(
            terms, content='', detail=none, columnsize=0, tokenize=ascii)""",
        # Now and then a commit merges a fixed number of the index's pages. Small ones make it brief.
        "INSERT INTO search (search, rank) VALUES ('pgsz', 960)",
    ),
)


def version(db: Connection) -> int:
    number: int = db.execute("PRAGMA user_version").fetchone()[0]
    return number


def is_foreign(db: Connection) -> bool:
    """Whether the file belongs to some other program."""
    tables = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    return bool(tables and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID)


def migrate(db: Connection) -> None:
    for number in range(version(db), len(MIGRATIONS)):
        for statement in MIGRATIONS[number]:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number + 1}")

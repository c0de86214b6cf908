"""Everything that people wrote, kept where erasing it leaves no copy.

When SQLite moves a row between pages it can leave the old bytes behind, even with `secure_delete`. So no
row here ever moves: rows are only appended, and erased by emptying them where they lie.
"""

from collections.abc import Iterable
from sqlite3 import Connection

# More empty rows than fit in the neighbouring pages that SQLite rebalances when it deletes.
_MARGIN = 2000


def add(db: Connection, text: str, name: str = "") -> int:
    # JSON can carry half a surrogate pair, which UTF-8 cannot.
    encoded = text.encode(errors="replace"), name.encode(errors="replace")
    insert = "INSERT INTO texts (text, name) VALUES (CAST(? AS TEXT), CAST(? AS TEXT))"
    return db.execute(insert, encoded).lastrowid or 0


def blank(db: Connection, keys: Iterable[int]) -> None:
    db.executemany("UPDATE texts SET text = NULL, name = NULL WHERE key = ?", ((key,) for key in keys))


def release(db: Connection) -> None:
    """Free the space of the oldest rows once they are all empty, as retention leaves them."""
    db.execute(
        """DELETE FROM texts WHERE key < coalesce(
        (SELECT min(key) FROM texts WHERE text NOT NULL), (SELECT max(key) FROM texts)) - ?""",
        (_MARGIN,),
    )

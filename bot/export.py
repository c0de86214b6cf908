"""Reads back what is stored, in the form that `predict` gives."""

from collections.abc import Iterator
from sqlite3 import Connection

from msgspec.structs import astuple

from disentangler import Assignment, Message
from storage import messages
from storage.records import DAWN, StoredChannel

_PAGE = 2000


def assignments(db: Connection, channel: StoredChannel) -> Iterator[tuple[Message, Assignment]]:
    """A channel's messages in order, with parents that are true to the conversations as they now stand.

    Where a correction or a deletion took a parent away, the conversation's previous message stands in.
    """
    latest: dict[int, str] = {}
    page = messages.after(db, channel.key, DAWN, limit=_PAGE)
    while page:
        nearby = {stored.message.id: stored for stored in page}
        for stored in page:
            number, parent, confidence, native = astuple(stored.assignment)
            found = parent and (nearby.get(parent) or messages.find(db, channel.key, parent))
            if (
                not found
                or found.assignment.conversation != number
                or (found.turn, found.key) > (stored.turn, stored.key)
            ):
                parent = latest.get(number)
            latest[number] = stored.message.id
            yield stored.message, Assignment(number, parent, 1.0 if stored.corrected else confidence, native)
        page = messages.after(db, channel.key, page[-1].turn, page[-1].key, _PAGE)

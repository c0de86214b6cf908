"""The records that go into and come out of storage."""

import secrets
from datetime import UTC, datetime, timedelta
from enum import IntEnum

from msgspec import Struct

from disentangler import Assignment, Message

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAWN = datetime.min.replace(tzinfo=UTC)
"""Earlier than any message."""
_MICROSECOND = timedelta(microseconds=1)


def micros(time: datetime) -> int:
    return (time - EPOCH) // _MICROSECOND


def instant(microseconds: int) -> datetime:
    return EPOCH + _MICROSECOND * microseconds


def micros_or_none(time: datetime | None) -> int | None:
    return None if time is None else micros(time)


def instant_or_none(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else instant(microseconds)


class Channel(Struct, frozen=True):
    """A timeline with its public threads. Whoever may read it may read all of it.

    A private thread is therefore a channel of its own.
    """

    platform: str
    server: str
    """The Discord server or Slack workspace; empty where an export does not say."""
    id: str
    name: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        """What identifies the channel, whatever it is called today."""
        return self.platform, self.server, self.id


class StoredChannel(Struct):
    key: int
    channel: Channel
    watched_since: datetime | None
    unread_since: datetime | None
    """Where a reading of the platform's history began that has not finished."""
    newest: datetime | None
    """The time of the latest message ever stored."""
    tagging: str
    size: int
    last_message: int
    """The key of the message that was stored last."""
    last_conversation: int
    revision: int
    """Changes whenever a model's view of the channel does, in this process or another."""

    @property
    def watched(self) -> bool:
        return self.watched_since is not None

    def revise(self) -> None:
        # Random, for a count could be reached twice when a transaction is rolled back.
        self.revision = secrets.randbits(62)


class StoredMessage(Struct, gc=False):
    key: int
    """Rises with arrival within a channel."""
    message: Message
    turn: datetime
    """Orders the channel. It is the message's time, or a little more if the message came slightly late."""
    thread: str | None
    assignment: Assignment
    corrected: int = 0
    """The access level of whoever placed it by hand."""
    tag: int | None = None
    """The marker that the bot set out to put on it."""


class State(IntEnum):
    CHAT = 0
    """Nothing was asked."""
    OPEN = 1
    REPLIED = 2
    SEEMS_RESOLVED = 3
    RESOLVED = 4


class Conversation(Struct, gc=False):
    """What lists and counts need to know. It holds no text."""

    number: int
    started: datetime
    latest: datetime
    size: int = 0
    state: State = State.CHAT
    asker: str | None = None
    """The first person to write in it."""
    helper: str | None = None
    """The second."""
    replied: datetime | None = None
    verdict: bool | None = None
    """Whether it is resolved, if a person has said."""
    marker: int | None = None
    merged_into: int | None = None

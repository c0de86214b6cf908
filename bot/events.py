"""What a platform tells the bot. Repeating an event changes nothing."""

from datetime import datetime

from msgspec import Struct

from disentangler import Message
from storage.records import Channel

__all__ = [
    "Channel",
    "ChannelDeleted",
    "Deleted",
    "Edited",
    "Event",
    "Posted",
    "ServerLeft",
    "ThreadDeleted",
]


class Posted(Struct, frozen=True):
    channel: Channel
    message: Message
    thread: str | None = None
    """The public thread that it was posted in, which on both platforms has its first message's id."""
    live: bool = True
    """False when read from history or an export. Those get no marker."""


class Edited(Struct, frozen=True):
    channel: Channel
    message: Message
    """The message as it now is. Only its text, mentions and attachments are taken."""
    at: datetime | None = None
    """When it was edited, so that an edit delivered late does not replace a newer one."""


class Deleted(Struct, frozen=True):
    channel: Channel
    ids: tuple[str, ...]


class ThreadDeleted(Struct, frozen=True):
    channel: Channel
    thread: str


class ChannelDeleted(Struct, frozen=True):
    channel: Channel


class ServerLeft(Struct, frozen=True):
    """The bot was removed from a server or workspace. An outage is not this."""

    platform: str
    server: str


Event = Posted | Edited | Deleted | ThreadDeleted | ChannelDeleted | ServerLeft

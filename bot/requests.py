"""Who asks the bot for what."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import IntEnum

from bot.events import Channel
from bot.replies import Call


class Access(IntEnum):
    """What the platform lets someone do in a channel."""

    NONE = 0
    READ = 1
    MODERATE = 2


@dataclass(frozen=True)
class Request:
    call: Call
    channel: Channel
    """Where it was asked."""
    asker: str
    """As in `Message.author`."""
    access: Callable[[Channel], Awaitable[Access]]
    """Asks the platform what the asker may do in a channel of this server."""


async def operator(channel: Channel) -> Access:
    """The access of someone who holds the database file."""
    return Access.MODERATE

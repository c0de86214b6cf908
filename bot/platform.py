"""What the bot needs from a chat platform."""

from collections.abc import AsyncIterator, Collection
from datetime import datetime
from typing import Protocol

from msgspec import Struct

from bot.events import Channel, Posted
from bot.markers import Marker
from bot.replies import Reply


class PlatformError(Exception):
    """The platform refused or failed. Its text may be shown and logged, so it holds no chat text."""


class DeniedError(PlatformError):
    """The bot lacks a permission or scope. Its text names it and the remedy."""


class GoneError(PlatformError):
    """The platform says that the message, thread or channel no longer exists."""


class RateLimitedError(PlatformError):
    def __init__(self, retry_after: float) -> None:
        super().__init__(f"The platform asked to wait {retry_after:.0f} s.")
        self.retry_after = retry_after


class Address(Struct, frozen=True):
    """Where a message is."""

    channel: Channel
    message: str
    thread: str | None = None


class Pace(Struct, frozen=True):
    """How fast reactions may change."""

    seconds: float
    """Between one reaction and the next."""
    per_server: bool = False
    """Whether a server's channels share the limit."""


class Platform(Protocol):
    """Each method raises a PlatformError, never the SDK's own exceptions."""

    @property
    def name(self) -> str:
        """As in `Channel.platform`."""

    @property
    def pace(self) -> Pace: ...

    def link(self, address: Address) -> str:
        """The URL that jumps to a message."""

    async def react(self, address: Address, marker: Marker) -> None: ...

    async def unreact(self, address: Address, marker: Marker) -> None: ...

    def history(self, channel: Channel, thread: str | None, after: datetime) -> AsyncIterator[Posted]:
        """Every message after a time in one timeline, the channel's own or a thread's, in any order.

        What is stored but not yielded is erased as deleted, so raise rather than yield too little.
        """

    async def threads(self, channel: Channel, after: datetime) -> Collection[str]:
        """The channel's public threads that may hold messages after a time."""

    async def start_thread(self, address: Address, title: str, opening: Reply) -> None:
        """Post `opening` in the message's thread, starting that thread if there is none."""

"""What a command's handler is given, once access has been checked."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from sqlite3 import Connection
from typing import TypeVar

from bot.config import Config
from bot.events import Channel
from bot.intake import Intake
from bot.ledger import Effects, Ledger
from bot.pipeline import Pipeline
from bot.platform import Address, Platform
from bot.replies import Call, Reply
from bot.requests import Access
from bot.times import Clock, parse_since
from disentangler import UnbraidError
from storage import channels, conversations, messages
from storage.records import Conversation, StoredChannel, StoredMessage

T = TypeVar("T")

NOT_WATCHED = "Unbraid does not read this channel. A moderator can turn it on with /unbraid watch."


@dataclass(frozen=True)
class Services:
    config: Config
    clock: Clock
    pipeline: Pipeline
    intake: Intake
    platforms: Mapping[str, Platform]
    threading: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a thread is started, so that a second click waits and then finds it."""


@dataclass(frozen=True)
class Ask:
    services: Services
    call: Call
    channel: Channel
    """The channel that it is about."""
    asker: str
    access: Access
    now: datetime

    @property
    def platform(self) -> Platform | None:
        """None on the command line."""
        return self.services.platforms.get(self.channel.platform)

    def get(self, name: str) -> str:
        return self.call.arguments.get(name, "").strip()

    def number(self, name: str) -> int:
        """Also takes `#12`, and a suggestion's whole label."""
        found = re.match(r"\W*(\d{1,9})\b", self.get(name))
        if not found:
            raise UnbraidError("Give a conversation's number, such as 12. /unbraid list shows them.")
        return int(found[1])

    def since(self) -> datetime | None:
        return parse_since(self.get("since"), self.now) if self.get("since") else None

    def next(self, command: str, **arguments: object) -> Call:
        """A call for a button, about the same channel."""
        return Call(command, {"channel": self.get("channel")} if self.get("channel") else {}).having(
            **arguments
        )

    async def read(self, work: Callable[["View"], T]) -> T:
        return await self.services.pipeline.database.read(lambda db: work(self._view(db)))

    async def write(self, work: Callable[["View", Ledger], T]) -> T:
        def transaction(db: Connection, effects: Effects) -> T:
            view = self._view(db)
            with self.services.pipeline.sorter.ledger(db, view.stored, effects) as ledger:
                return work(view, ledger)

        return await self.services.pipeline.write(transaction)

    def _view(self, db: Connection) -> "View":
        stored = channels.find(db, self.channel)
        if stored is None or not (stored.watched or stored.size):
            raise UnbraidError(NOT_WATCHED)
        return View(self, db, stored, stored.key)


@dataclass(frozen=True)
class View:
    """One channel, within one transaction."""

    ask: Ask
    db: Connection
    stored: StoredChannel
    key: int

    def address(self, stored: StoredMessage) -> Address:
        return Address(self.stored.channel, stored.message.id, stored.thread)

    def link(self, stored: StoredMessage) -> str | None:
        return self.ask.platform.link(self.address(stored)) if self.ask.platform else None

    def message(self) -> StoredMessage:
        """The one that a message action was used on."""
        if stored := messages.find(self.db, self.key, self.ask.get("message")):
            return stored
        raise UnbraidError(
            "That message is not stored. It may be older than the watch, or its author has opted out."
        )

    def conversation(self, parameter: str = "conversation") -> Conversation:
        """The one named by number, or else the message's."""
        by_message = parameter == "conversation" and not self.ask.get(parameter)
        number = self.message().assignment.conversation if by_message else self.ask.number(parameter)
        found = conversations.follow(self.db, self.key, number)
        if found is None or not found.size:
            raise UnbraidError(
                f"There is no conversation #{number} in this channel. /unbraid list shows them."
            )
        return found


Handler = Callable[[Ask], Awaitable[Reply]]


def reading(work: Callable[[View], Reply]) -> Handler:
    return lambda ask: ask.read(work)


def writing(work: Callable[[View, Ledger], Reply]) -> Handler:
    return lambda ask: ask.write(work)

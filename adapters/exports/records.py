"""What readers produce and writers take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec import Struct

from disentangler import Assignment, Message


class Channel(Struct, frozen=True):
    id: str
    name: str
    platform: str = ""
    server: str = ""
    """The id of the Discord server or Slack workspace, where the source has one."""
    server_name: str = ""
    private: bool = False
    file: str = ""
    """The file outside which its ids mean nothing. Empty for a platform's ids, which join across files."""

    def answers_to(self, name: str) -> bool:
        return name.lstrip("#").casefold() in (self.id.casefold(), self.name.lstrip("#").casefold())


class Row(Struct, gc=False, array_like=True):
    """A message with its labels, be they gold or predicted."""

    message: Message
    conversation: int | str | None = None
    links: tuple[str, ...] = ()
    """Its parents, oldest first. A link to itself opens a conversation."""
    confidence: float | None = None
    edited: float = 0.0
    """When it was last edited, which tells the newest of several copies."""

    @classmethod
    def assigned(cls, message: Message, assignment: Assignment) -> "Row":
        confidence = (assignment.confidence * 10_000 + 0.5) // 1 / 10_000  # Much faster than `round`.
        return cls(message, assignment.conversation, (assignment.parent or message.id,), confidence)

    @property
    def parent(self) -> str | None:
        """The latest one. A link to itself, being the latest of all, does not count."""
        links = self.links
        if links and links[-1] != self.message.id:
            return links[-1]
        return links[-2] if len(links) > 1 else None


Batch = tuple[Channel, list[Row]]
"""Some of a channel's rows, in the order of the file."""

Channels = Iterable[tuple[Channel, Iterable[Row]]]
"""What a writer takes: each channel once, with all its rows in time order."""

Labels = Literal["file", "threads"]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    channels: tuple[str, ...] = ()
    """Names or ids to keep; all if empty."""
    since: datetime | None = None
    until: datetime | None = None
    """Exclusive."""
    private: bool = False
    """Also read the private channels and direct messages of a Slack export."""
    labels: Labels = "file"
    """With `threads`, each thread is a gold conversation, and the messages no longer show it."""
    encoding: str | None = None
    date_order: DateOrder | None = None


class Problem(Struct, frozen=True):
    """One line for the user. A failure means that something in the input was not read."""

    text: str
    failure: bool = True


Report = Callable[[Problem], None]

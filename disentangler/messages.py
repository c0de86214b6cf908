"""The records that go into and come out of the engine."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from disentangler.errors import UnbraidError


class Message(Struct, frozen=True, gc=False):
    """One chat message, free of platform markup."""

    id: str
    """Unique within its channel."""
    author: str
    """A stable id of the author; the nickname where there is nothing better."""
    timestamp: datetime
    """Timezone-aware."""
    text: str
    """As a reader sees it: a mention is written `@Display Name`."""
    name: str = ""
    """The author's display name, where it differs from `author`."""
    reply_to: str | None = None
    """The message that this one natively replies to, or whose thread it was posted in."""
    mentions: tuple[str, ...] = ()
    """The `author` ids that the platform marked as mentioned. Typed names are found in `text`."""
    attachments: int = 0
    threaded: bool = False
    """Posted inside a thread, out of sight of the channel's main timeline."""
    notice: bool = False
    """Written by the server, such as an IRC join."""
    bot: bool = False

    @property
    def display_name(self) -> str:
        return self.name or self.author


class Assignment(Struct, frozen=True, gc=False):
    """Where a message belongs."""

    conversation: int
    """Counted from 1 within the channel, and never reused."""
    parent: str | None
    """The earlier message that it answers or continues; None if it opens the conversation."""
    confidence: float
    """From 0 to 1."""
    native: bool = False
    """Decided by a native reply or thread, not by the model."""


class Anchor(Struct, frozen=True, gc=False):
    """The placed message that a native reply attaches to.

    That is the message replied to or, if that one was never seen, the first reply to it.
    """

    id: str
    conversation: int


class Transcript(Struct, frozen=True):
    """One channel's messages in time order, with their gold labels."""

    channel: str
    messages: Sequence[Message]
    conversations: Mapping[str, str] = {}
    """Gold conversation by message id. A message without one is context: read, but not scored."""
    links: Mapping[str, tuple[str, ...]] = {}
    """Gold parents by message id, where the source has them. A link to itself opens a conversation."""
    platform: str = ""
    """`discord`, `slack`, `irc` and so on, where the source says."""


def require_labels(transcripts: Sequence[Transcript]) -> None:
    if not any(transcript.conversations for transcript in transcripts):
        raise UnbraidError("The input has no conversation labels. Label it, or try --labels threads.")

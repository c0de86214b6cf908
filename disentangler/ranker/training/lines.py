"""Labelled chat in the plain form that the simulations cut up and rearrange."""

import math
import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from disentangler.messages import Message, Transcript

CONTEXT = 150
"""Unlabelled messages that are kept before the first labelled one."""
_ADDRESS = re.compile(r"\s*@?([^\s:,]{2,})[:,]?\s+(?=\S)")


class Line(Struct, frozen=True, gc=False):
    id: str
    author: str
    name: str
    time: float
    text: str
    """Without the address that it may have begun with."""
    sources: tuple[str, ...]
    """The texts that it is made of, which are all that an encoder has to read."""
    original: Message
    addressee: str | None
    conversation: Hashable | None
    """None for context."""
    parents: tuple[str, ...]
    """Its own id if it opens the conversation."""
    linked: bool
    """The parents were labelled, not guessed."""
    attached: bool = False
    cites: bool = False
    """A request that will be brought up again, or the reminder of one."""


Conversation = list[Line]


def lines_of(transcript: Transcript, prefix: str) -> list[Line]:
    """`prefix` keeps ids apart when transcripts are mixed."""
    messages = transcript.messages
    labelled = [at for at, message in enumerate(messages) if message.id in transcript.conversations]
    if not labelled:
        return []
    authors = {message.display_name.casefold(): message.author for message in messages}
    names = sorted(authors)
    latest: dict[str, list[Message]] = {}
    lines = []
    for message in messages[max(labelled[0] - CONTEXT, 0) : labelled[-1] + 1]:
        text, addressee = message.text, None
        if match := _ADDRESS.match(text):
            typed = match[1].casefold()
            name = names[bisect_left(names, typed) % len(names)]
            if name == typed or (name.startswith(typed) and match[0].rstrip()[-1] == ":"):
                text, addressee = text[match.end() :], authors[name]
        conversation = transcript.conversations.get(message.id)
        parents = links = transcript.links.get(message.id, ())
        if conversation is not None:
            earlier = latest.setdefault(conversation, [])
            parents = links or (_guess_parent(message, addressee, earlier[-6:]),)
            earlier.append(message)
        lines.append(
            Line(
                id=prefix + message.id,
                author=message.author,
                name=message.display_name,
                time=message.timestamp.timestamp(),
                text=text,
                sources=(message.text,),
                original=message,
                addressee=addressee,
                conversation=None if conversation is None else prefix + conversation,
                parents=tuple(prefix + parent for parent in parents),
                linked=bool(links),
            )
        )
    return lines


def _guess_parent(message: Message, addressee: str | None, earlier: list[Message]) -> str:
    addressed = [other for other in earlier if other.author == addressee]
    return message.reply_to or (addressed or earlier or [message])[-1].id


def log_uniform(random: Random, low: float, high: float) -> float:
    return low * math.exp(random.random() * math.log(high / low))


def with_seconds(lines: list[Line], random: Random) -> list[Line]:
    """Spread messages over their minute, where a log gives no seconds."""
    if any(line.time % 60 for line in lines[:20]):
        return lines
    times = sorted(line.time + 60 * random.random() for line in lines)
    return [replace(line, time=time) for line, time in zip(lines, times, strict=True)]


def conversations_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The conversations whose opening is among the lines."""
    grouped: dict[Hashable, list[Line]] = {}
    for line in lines:
        if line.conversation is not None and not line.original.notice:
            grouped.setdefault(line.conversation, []).append(line)
    return [group for group in grouped.values() if group[0].id in group[0].parents]

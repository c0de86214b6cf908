"""A channel as the pages take it: a list for each property, which parses faster than an object a message."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct

from adapters.exports import Row
from bot.titles import title
from disentangler import Message

H = TypeVar("H", bound=Hashable)


class View(Struct):
    """Each list but `names` has an entry for every message. Conversations count from 1, and 0 is none."""

    names: list[str]
    author: list[int]
    time: list[int]
    text: list[str]
    conversation: list[int]
    parent: list[int]
    confidence: list[float]
    native: list[int]
    titles: dict[int, str]
    gold: list[int] = []
    gold_titles: dict[int, str] = {}
    paired: dict[int, int] = {}

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)


def numbering(labels: Iterable[H | None]) -> dict[H | None, int]:
    """A number for each label in order of first appearance, and 0 for None."""
    return {label: number for number, label in enumerate(dict.fromkeys([None, *labels]))}


def numbered(labels: Sequence[Hashable]) -> list[int]:
    return list(map(numbering(labels).__getitem__, labels))


def titles(messages: Sequence[Message], numbers: Sequence[int]) -> dict[int, str]:
    members = defaultdict(list)
    for message, number in zip(messages, numbers, strict=True):
        members[number].append(message)
    return {number: title(own) for number, own in members.items() if number}


def view_of(rows: Sequence[Row]) -> View:
    messages = [row.message for row in rows]
    people = {message.author: message.display_name for message in messages}
    person = {author: number for number, author in enumerate(people)}
    position: dict[str | None, int] = {message.id: index for index, message in enumerate(messages)}
    conversations = numbered([row.conversation for row in rows])
    return View(
        names=list(people.values()),
        author=[person[message.author] for message in messages],
        time=[int(message.timestamp.timestamp()) for message in messages],
        text=[message.text or "📎" * min(message.attachments, 10) for message in messages],
        conversation=conversations,
        parent=[position.get(row.parent, -1) for row in rows],
        confidence=[1.0 if row.confidence is None else int(row.confidence * 1000) / 1000 for row in rows],
        native=[int(message.reply_to is not None) for message in messages],
        titles=titles(messages, conversations),
    )

"""The formats of earlier work on disentanglement: CODI's JSON, Elsner's .annot and Kummerfeld's links."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from adapters.exports.readers.codi import Entry
from adapters.exports.readers.irc import LABELS_SUFFIX
from adapters.exports.records import Channel, Channels, Row
from adapters.exports.slack_rules import escape
from adapters.exports.writers import pieces

_ATTACHMENT = msgspec.Raw(b'{"url":""}')
_DAY = 86_400


def codi(channels: Channels, out: BinaryIO) -> None:
    """The members come last, because only then are they all known."""
    encode = msgspec.json.encode
    names: dict[str, str] = {}
    first = None
    for channel, rows in channels:
        out.write(b",\n" if first else _community(channel))
        first = first or channel
        described = encode({"id": channel.id, "name": channel.name, "path": channel.name})
        out.write(described[:-1] + b',"messages":[')
        for number, piece in enumerate(pieces(rows)):
            names.update((row.message.author, row.message.display_name) for row in piece)
            entries = (encode(_entry(row, names, first.platform)) for row in piece)
            out.write((b",\n" if number else b"\n") + b",\n".join(entries))
        out.write(b"]}")
    members = b",\n".join(encode({"id": id, "name": name}) for id, name in names.items())
    out.write(b'%b],\n"members":[\n%b]}\n' % (b"" if first else _community(Channel("", "")), members))


def _community(channel: Channel) -> bytes:
    fields = {"platform": channel.platform, "id": channel.server, "name": channel.server_name}
    return msgspec.json.encode(fields)[:-1] + b',"channels":[\n'


def _entry(row: Row, names: dict[str, str], platform: str) -> Entry:
    message = row.message
    content = escape(message.text) if platform == "slack" else message.text
    for id in sorted(names.keys() & message.mentions, key=lambda id: (-len(names[id]), id)):
        content = content.replace(f"@{names[id]}", f"<@{id}>") if " " not in id else content
    return Entry(
        message.id,
        message.author,
        message.timestamp.isoformat(),
        content,
        f"T{row.conversation}" if isinstance(row.conversation, int) else row.conversation,
        (_ATTACHMENT,) * message.attachments or None,
        message.reply_to,
        row.links or None,
        row.confidence,
        message.mentions or None,
        message.threaded,
        message.notice,
        message.bot,
    )


def annot(channels: Channels, out: BinaryIO) -> None:
    """The format has no channels, so each follows the one before by a day or more, with labels of its own."""
    earliest = used = 0
    for _, rows in channels:
        labels: dict[int | str, int] = {}
        shift = None
        for row in rows:
            message = row.message
            seconds = int(message.timestamp.timestamp())
            shift = max(0, earliest - seconds) if shift is None else shift
            label = (
                -1
                if row.conversation is None
                else labels.setdefault(row.conversation, used + len(labels) + 1)
            )
            speaker = "_".join(message.display_name.split()) or "_"
            text = " ".join(message.text.splitlines())
            out.write(
                f"T{label} {seconds + shift} {speaker} {'*' if message.notice else ':'}  {text}\n".encode()
            )
            earliest = seconds + shift + _DAY
        used += len(labels)


def links(channels: Channels, out: BinaryIO) -> None:
    for channel, rows in channels:
        name = re.sub(r"[:\s]", "_", channel.id.lstrip("#%/")) + LABELS_SUFFIX
        for piece in pieces(_numbered_links(channel, rows)):
            out.write("".join(f"{name}:{parent} {child} -\n" for parent, child in piece).encode())


def _numbered_links(channel: Channel, rows: Iterable[Row]) -> Iterator[tuple[int, int]]:
    """Where only conversations are labelled, each message links to the one before it in its conversation."""
    numbers: dict[str, int] = {}
    latest: dict[int | str, int] = {}
    for position, row in enumerate(rows):
        id = row.message.id
        numbers[id] = number = int(id) if channel.platform == "irc" and id.isdecimal() else position
        if row.conversation is not None:
            parents = [numbers[link] for link in row.links if link in numbers]
            for parent in parents or [latest.get(row.conversation, number)]:
                yield parent, number
            latest[row.conversation] = number

"""CODI's JSON: a community with members and channels."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Raw, Struct

from adapters.exports.discord_rules import discord_text
from adapters.exports.json_stream import JsonStream
from adapters.exports.records import Batch, Channel, Row
from adapters.exports.slack_rules import resolve_markup, slack_text
from adapters.exports.sources import BadInput, Reading
from adapters.exports.times import parse_time
from disentangler import Message

_MENTION = re.compile(r"<@[!U]([^<>|\s]+)")


class Member(Struct, gc=False):
    id: str | int
    name: str | None = None
    nickname: str | None = None


class Entry(Struct, gc=False, rename="camel", omit_defaults=True):
    id: str | int
    author_id: str | int
    timestamp: str | float
    content: str | None
    conversation: str | int | None = None
    attachments: tuple[Raw, ...] | None = None
    reply_to: str | int | None = None
    links: tuple[str, ...] | None = None
    confidence: float | None = None
    mentions: tuple[str, ...] | None = None
    threaded: bool = False
    notice: bool = False
    bot: bool = False


@dataclass
class Outline:
    """All that has been passed of the document, but for its messages."""

    fields: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] | None = None
    channels: list[dict[str, str]] = field(default_factory=list)


def read(reading: Reading) -> Iterator[Batch]:
    stream, passed = JsonStream(reading), Outline()
    whole = None
    for index in _walk(stream, passed):
        # The keys that describe a channel may follow its messages, as they do when keys are sorted.
        if not whole and (passed.names is None or not {"id", "name"} <= passed.channels[index].keys()):
            whole = _outline(reading)
        outline = whole if whole and index < len(whole.channels) else passed
        channel = _channel(reading, outline, index)
        reading.meet((name, id) for id, name in (outline.names or {}).items())
        yield channel, []
        for entries in stream.batches(Entry):
            yield channel, _rows(reading, entries, outline.names or {}, channel.platform)
    stream.finish()


def _walk(stream: JsonStream, outline: Outline) -> Iterator[int]:
    """Fill in the outline, stopping before each channel's messages."""
    for key in stream.keys():  # noqa: SIM118
        if key == "members":
            members = (member for batch in stream.batches(Member) for member in batch)
            outline.names = {str(member.id): member.nickname or member.name or "" for member in members}
        elif key == "channels":
            for _ in stream.elements():
                outline.channels.append({})
                for inner in stream.keys():  # noqa: SIM118
                    if inner == "messages":
                        yield len(outline.channels) - 1
                    else:
                        _note(stream, inner, outline.channels[-1])
        else:
            _note(stream, key, outline.fields)


def _note(stream: JsonStream, key: str, fields: dict[str, str]) -> None:
    if key in ("id", "name", "platform"):
        value = stream.value(object)
        fields[key] = "" if value is None else str(value)
    else:
        stream.skip()


def _outline(reading: Reading) -> Outline:
    stream, outline = JsonStream(reading.quietly()), Outline()
    with suppress(BadInput):  # The pass that reads the messages reports it.
        for _ in _walk(stream, outline):
            stream.skip()
    return outline


def _channel(reading: Reading, outline: Outline, index: int) -> Channel:
    own, community = outline.channels[index], outline.fields
    name = own.get("name") or own.get("id") or reading.source.stem
    return Channel(
        own.get("id") or name,
        name,
        community.get("platform", "").lower(),
        community.get("id", ""),
        community.get("name", ""),
        file=f"{reading.source.name}#{index}",
    )


def _rows(reading: Reading, entries: list[Entry], names: dict[str, str], platform: str) -> list[Row]:
    rows = []
    for entry in entries:
        try:
            time = parse_time(entry.timestamp, reading.options.date_order)
        except ValueError as error:
            reading.skip(f"message {entry.id}", error)
            continue
        text, mentions = entry.content or "", entry.mentions or ()
        if "<" in text or "&" in text:
            text, marked = _text(text, names, platform)
            mentions = mentions or marked
        author = str(entry.author_id)
        message = Message(
            str(entry.id),
            author,
            time,
            text,
            names.get(author, ""),
            None if entry.reply_to in (None, "") else str(entry.reply_to),
            mentions,
            len(entry.attachments or ()),
            entry.threaded,
            entry.notice,
            entry.bot,
        )
        label = None if entry.conversation in ("", "T-1") else entry.conversation
        rows.append(Row(message, label, entry.links or (), entry.confidence))
    return rows


def _text(content: str, names: dict[str, str], platform: str) -> tuple[str, tuple[str, ...]]:
    if "<@U" in content or "<@!" in content:
        content = _MENTION.sub(lambda match: f"<@{match[1]}" if match[1] in names else match[0], content)
    if platform == "slack":
        return slack_text(content, names.get)
    text, mentions = resolve_markup(content, names.get)
    return discord_text(text, names) if "<" in text else text, mentions

"""One line a message: JSON Lines, and CSV that a spreadsheet will not run."""

import codecs
import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime
from typing import BinaryIO

import msgspec

from adapters.exports.records import Channel, Channels, Row
from adapters.exports.writers import pieces

FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
"""A cell that starts so gets an apostrophe in front, which the reader takes off again."""


class Line(msgspec.Struct, gc=False, omit_defaults=True):
    channel_name: str
    channel: str
    id: str
    timestamp: datetime
    author: str
    name: str
    text: str
    conversation: int | str | None
    parent: str | None
    confidence: float | None
    reply_to: str | None = None
    links: tuple[str, ...] | None = None
    mentions: tuple[str, ...] | None = None
    attachments: int = 0
    threaded: bool = False
    notice: bool = False
    bot: bool = False
    platform: str | None = None
    server: str | None = None
    private: bool = False


def _lines(channel: Channel, rows: Iterable[Row]) -> list[Line]:
    platform, server = channel.platform or None, channel.server or None
    return [
        Line(
            channel.name,
            channel.id,
            (message := row.message).id,
            message.timestamp,
            message.author,
            message.name or message.author,
            message.text,
            row.conversation,
            row.parent,
            row.confidence,
            message.reply_to,
            # `parent` alone cannot tell a labelled opener from a message with no link, nor hold two.
            row.links or None if row.confidence is None else None,
            message.mentions or None,
            message.attachments,
            message.threaded,
            message.notice,
            message.bot,
            platform,
            server,
            channel.private,
        )
        for row in rows
    ]


def jsonl(channels: Channels, out: BinaryIO) -> None:
    encoder = msgspec.json.Encoder()
    for channel, rows in channels:
        for piece in pieces(rows):
            out.write(encoder.encode_lines(_lines(channel, piece)))


def spreadsheet(channels: Channels, out: BinaryIO) -> None:
    # Without the mark, Excel reads UTF-8 as a Windows code page.
    out.write(codecs.BOM_UTF8 + ",".join(Line.__struct_fields__).encode() + b"\r\n")
    for channel, rows in channels:
        for piece in pieces(rows):
            text = io.StringIO()
            # Quotes keep a spreadsheet that splits at semicolons from finding a formula inside a cell.
            table = csv.writer(text, quoting=csv.QUOTE_ALL)
            table.writerows(map(_cells, _lines(channel, piece)))
            out.write(text.getvalue().encode())


def _cells(line: Line) -> list[object]:
    return [
        "" if value is None or value is False else _cell(value) for value in msgspec.structs.astuple(line)
    ]


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = " ".join(value)
    if isinstance(value, str):
        return value if value[:1].isalnum() or not FORMULA.match(value) else f"'{value}"
    return value.isoformat() if isinstance(value, datetime) else value

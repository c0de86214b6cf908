"""What a table's columns mean, and the rows that its records make. CSV and JSON Lines share this."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct

from adapters.exports.records import Batch, Channel, DateOrder, Row
from adapters.exports.slack_rules import without_tokens
from adapters.exports.sources import BadInput, Reading
from adapters.exports.times import NUMERIC_DATE, date_order, parse_time
from disentangler import Message

_ALIASES = {
    "timestamp": "timestamp timestamputc datetime createdat sentat created ts date dateutc time timeutc",
    "time": "time timeutc",
    "author": "authorid userid senderid author user username sender from speaker nick nickname name",
    "name": "authorname displayname name author username user sender nickname",
    "text": "text content message body msg messagetext messagecontent",
    "id": "id messageid msgid",
    "channel": "channelid channel room channelname",
    "channel_name": "channelname channel",
    "reply_to": "replyto replytoid inreplyto parentid",
    "conversation": "conversation conversationid",
}
_REQUIRED = {"timestamp", "author", "text"}
_OWN = {"channel", "id", "author", "timestamp", "text", "conversation", "parent", "confidence"}
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+")
_SERIAL_DAYS = re.compile(r"[345]\d{4}[.,]\d{4,}")


class Record(Struct, gc=False):
    """Every column that is understood. Those after `conversation` are read from our own tables only."""

    timestamp: str | float
    author: str | int | None = None
    text: str | int | float | None = None
    time: str | float | None = None
    name: str | int | None = None
    id: str | int | None = None
    channel: str | int | None = None
    channel_name: str | None = None
    reply_to: str | int | None = None
    conversation: str | int | None = None
    parent: str | int | None = None
    confidence: float | None = None
    links: tuple[str, ...] | str = ()
    mentions: tuple[str, ...] | str = ()
    attachments: int = 0
    threaded: bool = False
    notice: bool = False
    bot: bool = False
    platform: str = ""
    server: str = ""
    private: bool = False


Records = Iterator[tuple[Sequence[int], list[Record]]]
"""Records with their line numbers, many at a time."""


def normalised(column: str) -> str:
    return re.sub(r"[\W_]", "", column).casefold()


def columns(header: Iterable[str]) -> dict[str, str] | None:
    """The column for each field of Record; None without a time, an author and a text."""
    found = _matched(header)
    return found if found.keys() >= _REQUIRED else None


def missing_columns(header: Iterable[str]) -> list[str]:
    return sorted(_REQUIRED - _matched(header).keys())


def _matched(header: Iterable[str]) -> dict[str, str]:
    free = {normalised(column): column for column in reversed(list(header))}
    found: dict[str, str] = {}
    names = {field: normalised(field) for field in Record.__struct_fields__}
    for field, aliases in (names if free.keys() >= _OWN else _ALIASES).items():
        if alias := next((alias for alias in aliases.split() if alias in free), None):
            found[field] = free.pop(alias)
    return found


def batches(reading: Reading, records: Callable[[Reading], Records], unit: str = "line") -> Iterator[Batch]:
    source, order = reading.source, reading.options.date_order
    channels: dict[str | int | None, Channel] = {}
    count = 0
    for lines, batch in records(reading):
        if batch and not count:
            _refuse_spreadsheet_damage(batch[0])
            if not order and NUMERIC_DATE.search(str(batch[0].timestamp)):
                everything = chain.from_iterable(batch for _, batch in records(reading.quietly()))
                order = date_order(str(record.timestamp) for record in everything)
        grouped: dict[str | int | None, list[Row]] = {}
        for number, record in enumerate(batch):
            try:
                row = _row(record, count + number, order)
            except ValueError as error:
                reading.skip(f"{unit} {lines[number]}", error)
                continue
            if record.channel not in grouped:
                grouped[record.channel] = []
                id = source.stem if record.channel is None else str(record.channel)
                described = record.channel_name or id, record.platform, record.server, "", record.private
                channels.setdefault(record.channel, Channel(id, *described, source.name))
            grouped[record.channel].append(row)
        count += len(batch)
        for key, rows in grouped.items():
            yield channels[key], rows


def _refuse_spreadsheet_damage(record: Record) -> None:
    for value in (record.id, record.author, record.timestamp):
        if _ROUNDED.fullmatch(str(value)):
            raise BadInput(f"a spreadsheet has rounded a number to {value}. Import that column as text.")
    if _SERIAL_DAYS.fullmatch(str(record.timestamp)):
        raise BadInput(f"the time {record.timestamp} is a spreadsheet's day number. Format it as a date.")


def _row(record: Record, number: int, order: DateOrder | None) -> Row:
    stamp = record.timestamp
    if record.time and ":" not in str(stamp) and ":" in str(record.time):
        stamp = f"{stamp} {record.time}"
    id = str(number if record.id is None else record.id)
    author = "" if record.author is None else str(record.author)
    text = "" if record.text is None else str(record.text)
    name, reply_to, mentions, links = record.name, record.reply_to, record.mentions, record.links
    message = Message(
        id,
        author,
        parse_time(stamp, order),
        without_tokens(text) if "xox" in text else text,
        "" if name is None or name == author else str(name),
        None if reply_to is None or str(reply_to) in ("", id) else str(reply_to),
        tuple(mentions.split()) if isinstance(mentions, str) else mentions,
        record.attachments,
        record.threaded,
        record.notice,
        record.bot,
    )
    if isinstance(links, str):
        links = tuple(links.split())
    elif not links and (record.parent is not None or record.confidence is not None):
        links = (id if record.parent is None else str(record.parent),)
    return Row(message, None if record.conversation == "" else record.conversation, links, record.confidence)

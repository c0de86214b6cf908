"""DiscordChatExporter's JSON, of every age."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from adapters.exports.discord_rules import DEFAULT, REPLY, discord_message
from adapters.exports.json_stream import JsonStream
from adapters.exports.records import Batch, Channel, Row
from adapters.exports.sources import BadInput, Reading
from adapters.exports.times import parse_time

_KINDS = {"default": DEFAULT, "reply": REPLY, str(DEFAULT): DEFAULT, str(REPLY): REPLY}
_PUBLIC_THREADS = ("GuildPublicThread", "GuildNewsThread")
_PRIVATE = ("GuildPrivateThread", "DirectTextChat", "DirectGroupTextChat")


class Place(Struct, rename="camel"):
    """A guild or a channel."""

    id: str | int = ""
    name: str | None = None
    type: str | int | None = None
    category: str | None = None
    category_id: str | int | None = None


class Person(Struct, frozen=True, gc=False, rename="camel"):
    id: str | int
    name: str = ""
    nickname: str | None = None
    is_bot: bool = False


class Reference(Struct, gc=False, rename="camel"):
    message_id: str | int | None = None
    channel_id: str | int | None = None
    type: str | int | None = None


class Forward(Struct, gc=False):
    content: str | None = None


class Entry(Struct, gc=False, rename="camel"):
    id: str | int
    timestamp: str | float
    author: Person
    content: str | None = None
    type: str | int = "Default"
    timestamp_edited: str | float | None = None
    attachments: tuple[Raw, ...] | None = None
    stickers: tuple[Raw, ...] | None = None
    mentions: tuple[Person, ...] | None = None
    reference: Reference | None = None
    forwarded_message: Forward | None = None


def read(reading: Reading) -> Iterator[Batch]:
    stream = JsonStream(reading)
    places = _places(reading)
    channel, thread = _channel(places.get("guild", Place()), places["channel"])
    yield channel, []
    met: set[Person] = set()
    for key in stream.keys():  # noqa: SIM118
        if key != "messages":
            stream.skip()
            continue
        for entries in stream.batches(Entry):
            people = {entry.author for entry in entries}
            people.update(person for entry in entries for person in entry.mentions or ())
            reading.meet((name, str(p.id)) for p in people - met for name in (p.name, p.nickname) if name)
            met |= people
            yield channel, _rows(reading, entries, channel, thread)
    stream.finish()


def _places(reading: Reading) -> dict[str, Place]:
    stream, places = JsonStream(reading.quietly()), {}
    for key in stream.keys():  # noqa: SIM118
        if key in ("guild", "channel"):
            places[key] = stream.value(Place)
        else:
            stream.skip()
        if len(places) == 2:
            break
    if "channel" not in places:
        raise BadInput("it has no `channel`. Export it again with DiscordChatExporter.")
    return places


def _channel(guild: Place, own: Place) -> tuple[Channel, str | None]:
    """A public thread joins its parent. A private one stays apart, for it has other readers."""
    id, name, thread = str(own.id), own.name, None
    if own.type in _PUBLIC_THREADS and own.category_id:
        id, name, thread = str(own.category_id), own.category, id
    return Channel(id, name or id, "discord", str(guild.id), guild.name or "", own.type in _PRIVATE), thread


def _rows(reading: Reading, entries: list[Entry], channel: Channel, thread: str | None) -> list[Row]:
    rows = []
    names = {channel.id: channel.name}
    for entry in entries:
        try:
            time = parse_time(entry.timestamp, reading.options.date_order)
            edited = parse_time(entry.timestamp_edited, "dmy").timestamp() if entry.timestamp_edited else 0.0
        except ValueError as error:
            reading.skip(f"message {entry.id}", error)
            continue
        kind, reference, author = (
            _KINDS.get(str(entry.type).strip().lower(), -1),
            entry.reference,
            entry.author,
        )
        if reference and kind == DEFAULT and _is_early_reply(entry, reference, thread or channel.id):
            kind = REPLY
        message = discord_message(
            id=str(entry.id),
            kind=kind,
            author=str(author.id),
            name=author.nickname or author.name,
            timestamp=time,
            content=entry.content or "",
            mentions={str(p.id): p.nickname or p.name for p in entry.mentions} if entry.mentions else {},
            names=names,
            reference=str(reference.message_id) if reference and reference.message_id else None,
            thread=thread,
            forwarded=entry.forwarded_message.content or "" if entry.forwarded_message else "",
            attachments=len(entry.attachments or ()) + len(entry.stickers or ()),
            bot=author.is_bot,
        )
        if message:
            rows.append(Row(message, None, (), None, edited))
    return rows


def _is_early_reply(entry: Entry, reference: Reference, channel: str) -> bool:
    """Replies were once typed Default, as forwards and crossposts still are."""
    forward = entry.forwarded_message is not None or reference.type in ("Forward", 1)
    said_something = bool(entry.content or entry.attachments or entry.stickers)
    return not forward and said_something and str(reference.channel_id or channel) == channel

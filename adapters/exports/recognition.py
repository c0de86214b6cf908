"""Tells a file's format from its content."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from adapters.exports.json_stream import JsonStream
from adapters.exports.readers import annot, codi, csv_table, discord, irc, json_table, slack, xml
from adapters.exports.readers.columns import columns
from adapters.exports.records import Batch
from adapters.exports.sources import BadInput, Reading

Reader = Callable[[Reading], Iterator[Batch]]

_JSON = re.compile(r'\{\s*(?:["}]|$)|\[\s*(?:[{\[\]]|$)')
_XML = re.compile(r"(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:slack|discord)[\s>]")
_REFUSED = {
    r"(?i)<!doctype html|<html": "it is an HTML export, which has no ids or replies. "
    "Export again as JSON (DiscordChatExporter: --format Json).",
    r"(?:<\?xml[^>]*>\s*)?<!DOCTYPE": "its XML has a DOCTYPE, which is not read. Remove it.",
    r"={20,}\s+Guild:": "it is a plain-text export, which has no ids or replies. "
    "Export again as JSON (DiscordChatExporter: --format Json).",
    r"SQLite format 3": "it is an SQLite database. For slackdump's, run `slackdump convert -f export`; "
    "for Unbraid's, `unbraid export --db`.",
    r"PK\x03\x04": "it is a zip inside another packed file. Unpack the outer one first.",
}
UNKNOWN = (
    "not a chat export that Unbraid knows. Give a Discord or Slack export, CODI JSON, .annot, XML, "
    "an IRC log, or a table with time, author and text columns."
)


def reader_for(reading: Reading) -> Reader | None:
    """None for a file that is not chat. Raises BadInput for chat in a form that cannot be read."""
    head = reading.head()
    start = head.lstrip()
    for pattern, remedy in _REFUSED.items():
        if re.match(pattern, start):
            raise BadInput(remedy)
    if _JSON.match(start):
        return _json_reader(JsonStream(reading.quietly()))
    if _XML.match(start):
        return xml.read
    lines = head.split("\n", 200)[:200]
    if layout := csv_table.layout(lines):
        return partial(csv_table.read, layout)
    lines = [line[:1000].rstrip() for line in lines if line.strip()]
    if 2 * sum(bool(annot.LINE.fullmatch(line)) for line in lines) >= max(1, len(lines)):
        return annot.read
    return irc.read if irc.recognises(lines) else None


def _json_reader(stream: JsonStream) -> Reader | None:
    array = stream.peek() == b"["
    if array:
        next(stream.elements(), None)
        if stream.peek() == b"]":
            return slack.read_rows
    if stream.peek() != b"{":
        stream.skip()
        return None
    flat, keys = [], set()
    for key in stream.keys():  # noqa: SIM118
        keys.add(key)
        opening = stream.peek()
        if not array and key in ("guild", "channel") and opening == b"{" and "timestamp" not in keys:
            return discord.read
        if not array and key in ("members", "channels") and opening == b"[":
            return codi.read
        if not array and key == "messages":
            return slack.read_dump if "channel_id" in keys else None
        if opening not in (b"{", b"["):
            flat.append(key)
        stream.skip()
    if array and "ts" in keys and keys & {"type", "subtype", "client_msg_id", "thread_ts"}:
        return slack.read_rows
    found = columns(flat)
    return partial(json_table.read, found) if found else None

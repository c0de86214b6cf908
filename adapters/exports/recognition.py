"""Tells a file's format from its content."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from adapters.exports.json_stream import JsonStream, decode
from adapters.exports.readers import annot, codi, csv_table, discord, irc, json_table, slack, xml
from adapters.exports.readers.columns import columns, missing_columns
from adapters.exports.records import Batch
from adapters.exports.sources import BadInput, Reading, line_end

Reader = Callable[[Reading], Iterator[Batch]]

_JSON = re.compile(r'\{\s*(?:["}]|$)|\[\s*(?:[{\[\]]|$)')
_MOST_KEYS = 1000
_XML = re.compile(r"(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:slack|discord)[\s>]")
_REFUSED = {
    r"(?i)<!doctype html|<html": "it is an HTML export, which has no ids or replies. "
    "Export again as JSON (DiscordChatExporter: --format Json).",
    r"(?:<\?xml[^>]*>\s*)?<!DOCTYPE": "its XML has a DOCTYPE, which is not read. Remove it.",
    r"={20,}\s+Guild:": "it is a plain-text export, which has no ids or replies. "
    "Export again as JSON (DiscordChatExporter: --format Json).",
}


def reader_for(reading: Reading) -> Reader | None:
    """None for a file that is not chat. Raises BadInput for chat in a form that cannot be read."""
    head = reading.head()
    start = head.lstrip()
    for pattern, remedy in _REFUSED.items():
        if re.match(pattern, start):
            raise BadInput(remedy)
    lines = head.split(line_end(head), 200)[:200]
    if _JSON.match(start):
        return _line_reader(lines) or _document_reader(JsonStream(reading.quietly()))
    if _XML.match(start):
        return xml.read
    if layout := csv_table.layout(lines):
        return partial(csv_table.read, layout)
    written = [line[:1000].rstrip() for line in lines if line.strip()]
    if 2 * sum(bool(annot.LINE.fullmatch(line)) for line in written) >= max(1, len(written)):
        return annot.read
    return irc.read if irc.recognises(written) else _line_reader(lines)


def why_unknown(reading: Reading) -> str:
    head = reading.head().strip()
    if not head:
        return "it is empty. Export it again."
    if head.startswith("PK\x03\x04"):
        return "it is a zip inside another packed file. Unpack the outer one first."
    if head.startswith("SQLite format 3"):
        return "it is a database. Run `slackdump convert -f export` or `unbraid export` on it first."
    lacking = missing_columns(re.findall(r"\w[\w ]*", head.partition(line_end(head))[0][:1000]))
    if len(lacking) == 1 and not head.startswith(("<", "[")):
        return f"as a table it has no {lacking[0]} column. Add one, or give its column that name."
    return (
        "not a chat export that Unbraid knows. Give a Discord or Slack export, CODI JSON, .annot, XML, "
        "an IRC log, or a table with time, author and text columns."
    )


def _line_reader(lines: list[str]) -> Reader | None:
    """For JSON Lines. One line can be damaged, or lack a key that the others have."""
    keys: dict[str, object] = {}
    for line in lines:
        with suppress(ValueError):
            keys |= decode(line, dict[str, object]) if line.startswith("{") else {}
    found = columns(key for key, value in keys.items() if not isinstance(value, dict | list))
    return partial(json_table.read_lines, found) if found else None


def _document_reader(stream: JsonStream) -> Reader | None:
    if stream.peek() == b"[":
        return _array_reader(stream)
    openings: dict[str, bytes] = {}
    for key in islice(stream.keys(), _MOST_KEYS):
        openings[key] = stream.peek()
        if openings.get("guild") == b"{" or (openings.get("channel") == b"{" and "messages" in openings):
            return discord.read
        if b"[" in (openings.get("members"), openings.get("channels")):
            return codi.read
        if openings.keys() >= {"channel_id", "messages"}:
            return slack.read_dump
        stream.skip()
    found = _flat_columns(openings)  # JSON Lines whose first line is very long.
    return partial(json_table.read_lines, found) if found else None


def _array_reader(stream: JsonStream) -> Reader | None:
    openings: dict[str, bytes] = {}
    for number, _ in enumerate(stream.elements()):
        if stream.peek() != b"{":
            stream.skip()
            return None
        for key in stream.keys():  # noqa: SIM118
            openings[key] = stream.peek()
            stream.skip()
        if "ts" in openings and openings.keys() & {"type", "subtype", "client_msg_id", "thread_ts"}:
            return slack.read_rows
        if found := _flat_columns(openings):
            return partial(json_table.read_array, found)
        if number == 10:
            break
    return None if openings else slack.read_rows


def _flat_columns(openings: dict[str, bytes]) -> dict[str, str] | None:
    return columns(key for key, opening in openings.items() if opening not in (b"{", b"["))

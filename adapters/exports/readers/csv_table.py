"""Tables in CSV: plain ones, our own, and both forms of DiscordChatExporter's."""

import csv
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from adapters.exports.discord_rules import discord_text
from adapters.exports.limits import MAX_RECORD
from adapters.exports.readers.columns import Record, Records, batches, columns, normalised
from adapters.exports.records import Batch, Channel
from adapters.exports.sources import BadInput, Reading
from adapters.exports.writers.tables import FORMULA

_DISCORD = {"authorid", "author", "date", "content", "attachments", "reactions"}
_IDS = {"id", "author", "channel", "reply_to", "parent", "conversation"}
_PART = re.compile(r" \[(?:part \d+|\d+ of \d+)\]$")
_NAMED = re.compile(r"(?:.* - )?(.*?) ?\[(\d{15,})\]")
_DISCRIMINATOR = re.compile(r"#\d{4}$")


@dataclass(frozen=True)
class Layout:
    skipped: int
    """Lines above the header."""
    separator: str
    header: list[str]
    positions: dict[str, int]
    """Of each field of Record that has a column."""
    discord: bool


def layout(lines: list[str]) -> Layout | None:
    for skipped, line in enumerate(lines[:10]):
        for separator in ",;\t|":
            header = next(csv.reader(line[:10_000].splitlines()[:1], delimiter=separator), [])
            if found := columns(header):
                positions = {field: header.index(column) for field, column in found.items()}
                names = {normalised(column): position for position, column in enumerate(header)}
                if discord := names.keys() >= _DISCORD:
                    positions["attachments"] = names["attachments"]
                return Layout(skipped, separator, header, positions, discord)
    return None


def read(layout: Layout, reading: Reading) -> Iterator[Batch]:
    found = batches(reading, partial(_records, layout))
    return _as_discord(reading, found) if layout.discord else found


def _records(layout: Layout, reading: Reading) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = (line + "\n" for line in islice(chain.from_iterable(reading.lines()), layout.skipped + 1, None))
    spaced = layout.header[-1].startswith(" ")
    table = csv.reader(lines, delimiter=layout.separator, skipinitialspace=spaced, strict=True)
    numbers: list[int] = []
    records: list[Record] = []
    handed_over = 0
    line = first = layout.skipped + 2
    try:
        for cells in table:
            if any(map(str.strip, cells)) and cells != layout.header:
                try:
                    records.append(_record(layout, cells))
                    numbers.append(line)
                except ValueError as error:
                    reading.skip(f"line {line}", error)
            line = first + table.line_num
            if reading.unpacked > handed_over:
                yield numbers, records
                numbers, records, handed_over = [], [], reading.unpacked
    except (csv.Error, EOFError) as error:
        yield numbers, records
        raise BadInput(
            f"truncated or damaged at line {line} ({error}); the whole rows before it were read. "
            "Save it again."
        ) from error
    yield numbers, records


def _record(layout: Layout, cells: list[str]) -> Record:
    width, needed = len(layout.header), 1 + max(layout.positions["text"], layout.positions["author"])
    if len(cells) < needed or any(map(str.strip, cells[width:])):
        raise ValueError(f"it has {len(cells)} cells under {width} columns")
    cells += [""] * (width - len(cells))
    ours = "confidence" in layout.positions
    values: dict[str, str | int] = {}
    for field, position in layout.positions.items():
        cell = cells[position] if field == "text" else cells[position].strip()
        if not cell:
            continue
        if ours and cell[0] == "'" and FORMULA.match(cell, 1):
            cell = cell[1:]
        if field in _IDS and cell.endswith(".0") and cell[:-2].isdecimal():  # As pandas leaves whole numbers.
            cell = cell[:-2]
        values[field] = cell.replace(",", ".") if field == "confidence" else cell
    if layout.discord and "attachments" in values:
        values["attachments"] = str(values["attachments"]).count(",") + 1
    return msgspec.convert(values, Record, strict=False)


def _as_discord(reading: Reading, found: Iterator[Batch]) -> Iterator[Batch]:
    """The file has no ids. Ids made from a message's content let parts and overlapping exports join."""
    stem = _PART.sub("", reading.source.stem)
    named = _NAMED.match(stem)
    id, name = (named[2], named[1] or named[2]) if named else (stem, stem)
    channel = Channel(id, name, "discord", file="CSV" if named else str(Path(reading.source.name).parent))
    names: dict[str, str] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    moment = None
    for _, rows in found:
        names.update((row.message.author, _DISCRIMINATOR.sub("", row.message.name)) for row in rows)
        joined = []
        for row in rows:
            message = row.message
            if message.timestamp != moment:
                moment, repeats = message.timestamp, Counter()
            said = message.author, message.text
            repeats[said] += 1
            digest = hashlib.blake2b(f"{moment}{said}{repeats[said]}".encode(), digest_size=8).hexdigest()
            text = discord_text(message.text, names)
            joined.append(
                replace(row, message=replace(message, id=f"m{digest}", text=text, name=names[message.author]))
            )
        yield channel, joined

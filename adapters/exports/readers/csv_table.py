"""Tables in CSV: plain ones, our own, and both forms of DiscordChatExporter's."""

import csv
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from adapters.exports.discord_rules import discord_text
from adapters.exports.limits import MAX_RECORD
from adapters.exports.readers.columns import Record, Records, batches, columns
from adapters.exports.records import Batch, Channel
from adapters.exports.sources import BadInput, Reading
from adapters.exports.writers.tables import FORMULA

_DISCORD = ["authorid", "author", "date", "content", "attachments", "reactions"]
_PART = re.compile(r" \[(?:part \d+|\d+ of \d+)\]$")
_NAMED = re.compile(r"(?:.* - )?(.*?) ?\[(\d{15,})\]")
_DISCRIMINATOR = re.compile(r"#\d{4}$")


@dataclass(frozen=True)
class Layout:
    skipped: int
    """Lines above the header."""
    separator: str
    header: list[str]
    columns: dict[str, str]

    @property
    def discord(self) -> bool:
        return {column.strip().casefold() for column in self.header} >= set(_DISCORD)


def layout(lines: list[str]) -> Layout | None:
    for skipped, line in enumerate(lines[:10]):
        for separator in ",;\t|":
            with suppress(csv.Error):
                header = next(csv.reader([line[:10_000].split("\r")[0]], delimiter=separator), [])
                if found := columns(header):
                    return Layout(skipped, separator, header, found)
    return None


def read(layout: Layout, reading: Reading) -> Iterator[Batch]:
    found = batches(reading, partial(_records, layout))
    return _as_discord(reading, found) if layout.discord else found


def _records(layout: Layout, reading: Reading) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    # A line break inside a cell reads the same however the file's lines end.
    lines = (
        part + "\n"
        for line in chain.from_iterable(reading.lines())
        for part in line.removesuffix("\r").split("\r")
    )
    table = csv.reader(islice(lines, layout.skipped + 1, None), delimiter=layout.separator, strict=True)
    numbers: list[int] = []
    records: list[Record] = []
    positions = [(field, layout.header.index(column)) for field, column in layout.columns.items()]
    line = layout.skipped + 2
    try:
        for cells in table:
            if any(map(str.strip, cells)) and cells != layout.header:
                try:
                    records.append(_record(layout, positions, cells))
                    numbers.append(line)
                except ValueError as error:
                    reading.skip(f"line {line}", error)
            line = layout.skipped + 2 + table.line_num
            if len(records) == 1000:
                yield numbers, records
                numbers, records = [], []
    except (csv.Error, EOFError) as error:
        yield numbers, records
        raise BadInput(
            f"truncated or damaged at line {line} ({error}); the whole rows before it were read. "
            "Save it again."
        ) from error
    yield numbers, records


def _record(layout: Layout, positions: list[tuple[str, int]], cells: list[str]) -> Record:
    width = len(layout.header)
    if any(map(str.strip, cells[width:])):
        raise ValueError(f"it has {len(cells)} cells under {width} columns, so a text lacks its quotes")
    cells += [""] * (width - len(cells))
    values: dict[str, str | int] = {}
    for field, position in positions:
        if cell := cells[position] if field == "text" else cells[position].strip():
            guarded = cell[0] == "'" and "confidence" in layout.columns and FORMULA.match(cell, 1)
            values[field] = cell[1:] if guarded else cell
    if layout.discord:
        urls = cells[[column.strip().casefold() for column in layout.header].index("attachments")]
        values["attachments"] = urls.count("://") or bool(urls.strip()) + 0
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

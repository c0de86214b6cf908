"""Tables in JSON: an object on each line, or an array of objects. Our own `jsonl` is one."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import cast

import msgspec

from adapters.exports.json_stream import JsonStream, decode
from adapters.exports.readers.columns import Record, Records, batches
from adapters.exports.records import Batch
from adapters.exports.sources import Reading


def read_lines(columns: dict[str, str], reading: Reading) -> Iterator[Batch]:
    return batches(reading, partial(_lines, _schema(tuple(columns.items()))))


def read_array(columns: dict[str, str], reading: Reading) -> Iterator[Batch]:
    return batches(reading, partial(_array, _schema(tuple(columns.items()))), "entry")


@lru_cache(32)
def _schema(columns: tuple[tuple[str, str], ...]) -> type[Record]:
    """Record under the file's own keys. Some fields may first appear far down, under their usual names."""
    keys = dict(columns)
    late = set(Record.__struct_fields__ if "confidence" in keys else ("reply_to", "conversation"))
    late -= set(keys.values())
    rename = {name: keys.get(name, name if name in late else f" {name}") for name in Record.__struct_fields__}
    fields = [
        (field.name, field.type) if field.required else (field.name, field.type, field.default)
        for field in msgspec.structs.fields(Record)
    ]
    return cast(type[Record], msgspec.defstruct("Record", fields, rename=rename, gc=False))


def _array(schema: type[Record], reading: Reading) -> Records:
    count = 0
    for records in JsonStream(reading).whole_array(schema):
        yield range(count + 1, count + len(records) + 1), records
        count += len(records)


def _lines(schema: type[Record], reading: Reading) -> Records:
    decoder, count = msgspec.json.Decoder(schema), 0
    for lines in reading.lines():
        numbers: Sequence[int] = range(count + 1, count + len(lines) + 1)
        count += len(lines)
        try:
            records = list(map(decoder.decode, lines))
        except (msgspec.DecodeError, RecursionError):
            good = dict(_one_by_one(schema, reading, zip(numbers, lines, strict=True)))
            numbers, records = list(good), list(good.values())
        yield numbers, records


def _one_by_one(
    schema: type[Record], reading: Reading, lines: Iterator[tuple[int, str]]
) -> Iterator[tuple[int, Record]]:
    for number, line in lines:
        try:
            if line.strip():
                yield number, decode(line, schema)
        except ValueError as error:
            reading.skip(f"line {number}", error)

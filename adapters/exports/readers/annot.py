"""Elsner and Charniak's .annot: `T35 7127 Jermaine :  text`."""

import re
from collections.abc import Iterator

from adapters.exports.records import Batch, Channel, Row
from adapters.exports.sources import Reading
from adapters.exports.times import parse_time
from disentangler import Message

LINE = re.compile(r"\s*(T-?\d+)\s+(\d{1,11}(?:\.\d+)?)\s+(\S.{0,80}?)\s+([:*])(?:[ \t]{1,2}(.*))?", re.DOTALL)
_NOTICE = re.compile(r"entered the room|left the room|is now known as|has (?:joined|left|quit)|mode ")


def read(reading: Reading) -> Iterator[Batch]:
    channel = Channel(reading.source.stem, reading.source.stem, file=reading.source.name)
    number = -1
    for lines in reading.lines():
        rows = []
        for number, line in enumerate(lines, number + 1):  # noqa: B020
            if match := LINE.fullmatch(line.rstrip()):
                label, seconds, speaker, separator, text = match.groups("")
                notice = separator == "*" and bool(_NOTICE.search(text))
                message = Message(str(number), speaker, parse_time(seconds), text, notice=notice)
                rows.append(Row(message, None if label == "T-1" else label))
            elif line.strip():
                reading.skip(f"line {number + 1}", "it does not read like `T1 3627 Name :  text`")
        yield channel, rows

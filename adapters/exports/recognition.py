"""Tells a file's format from its content."""

from collections.abc import Iterator

from adapters.exports.readers import codi, irc
from adapters.exports.records import Batch
from adapters.exports.sources import Reading


def read_file(reading: Reading) -> Iterator[Batch]:
    return codi.read(reading) if reading.head().lstrip().startswith("{") else irc.read(reading)

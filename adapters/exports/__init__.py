"""Reads and writes chat exports."""

from adapters.exports.reading import open_feeds, read_transcripts, transcript
from adapters.exports.records import Channel, Problem, ReadOptions, Row
from adapters.exports.sources import Source
from adapters.exports.spool import Feed

__all__ = [
    "Channel",
    "Feed",
    "Problem",
    "ReadOptions",
    "Row",
    "Source",
    "open_feeds",
    "read_transcripts",
    "transcript",
]

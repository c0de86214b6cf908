"""Reads and writes chat exports."""

from adapters.exports.anonymizer import Anonymizer
from adapters.exports.reading import open_feeds, read_transcripts, transcript
from adapters.exports.records import Channel, Channels, Problem, ReadOptions, Row
from adapters.exports.sources import Source
from adapters.exports.spool import Feed
from adapters.exports.writing import FORMATS, write

__all__ = [
    "FORMATS",
    "Anonymizer",
    "Channel",
    "Channels",
    "Feed",
    "Problem",
    "ReadOptions",
    "Row",
    "Source",
    "open_feeds",
    "read_transcripts",
    "transcript",
    "write",
]

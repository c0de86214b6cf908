"""From paths to channels."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from adapters.exports.recognition import read_file
from adapters.exports.records import Channel, Problem, ReadOptions, Report, Row
from adapters.exports.sources import BadInput, Reading, Source
from adapters.exports.spool import Feed, Spool
from disentangler import Transcript, UnbraidError

Input = str | Path | Source
EVERYTHING = ReadOptions()


def strictly(problem: Problem) -> None:
    if problem.failure:
        raise UnbraidError(problem.text)
    logging.getLogger(__name__).warning(problem.text)


@contextmanager
def open_feeds(
    inputs: Iterable[Input], options: ReadOptions = EVERYTHING, report: Report = strictly
) -> Iterator[list[Feed]]:
    with tempfile.TemporaryDirectory(prefix="unbraid-") as folder:
        spool = Spool(Path(folder))
        for given in inputs:
            if isinstance(given, Source):
                sources = [given]
            else:
                paths = sorted(Path(given).rglob("*.*")) if Path(given).is_dir() else [Path(given)]
                sources = [Source(p, str(p)) for p in paths if not p.name.endswith(".annotation.txt")]
            for source in sources:
                reading = Reading(source, options, report)
                try:
                    for channel, rows in read_file(reading):
                        spool.add(channel, rows)
                except (BadInput, OSError) as error:
                    reading.fail(str(error))
        yield spool.feeds()


def transcript(channel: Channel, rows: Iterable[Row]) -> Transcript:
    held = list(rows)
    return Transcript(
        channel.id,
        [row.message for row in held],
        {row.message.id: str(row.conversation) for row in held if row.conversation is not None},
        {row.message.id: row.links for row in held if row.links},
        channel.platform,
    )


def read_transcripts(
    inputs: Iterable[Input], options: ReadOptions = EVERYTHING, report: Report = strictly
) -> list[Transcript]:
    with open_feeds(inputs, options, report) as feeds:
        return [transcript(feed.channel, feed.rows()) for feed in feeds]

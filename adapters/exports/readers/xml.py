"""The XML of Chatterjee's Slack data and of DISCO's Discord data."""

from collections.abc import Iterator
from itertools import count
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from adapters.exports.limits import MAX_NESTING, MAX_RECORD
from adapters.exports.records import Batch, Channel, Row
from adapters.exports.slack_rules import slack_text
from adapters.exports.sources import BadInput, Reading
from adapters.exports.times import parse_time
from disentangler import Message


def read(reading: Reading) -> Iterator[Batch]:
    header: dict[str, str] = {}
    numbers = count()
    for platform, elements in _children(reading):
        rows = []
        for element in elements:
            if element.tag != "message":
                header[element.tag] = (element.text or "").strip()
                continue
            number = next(numbers)
            try:
                rows.append(_row(reading, str(number), element))
            except ValueError as error:
                reading.skip(f"message {number + 1}", error)
        if rows:
            name, team = header.get("channel_name") or reading.source.stem, header.get("team_domain", "")
            yield Channel(name, name, platform, team, team, file=reading.source.name), rows


def _row(reading: Reading, id: str, element: Element) -> Row:
    time = parse_time(element.findtext("ts", "").strip(), reading.options.date_order)
    text, mentions = slack_text(element.findtext("text", ""), lambda user: None)
    reading.meet(zip(mentions, mentions, strict=True))
    message = Message(id, element.findtext("user", "").strip(), time, text, mentions=mentions)
    return Row(message, element.get("conversation_id") or None)


def _children(reading: Reading) -> Iterator[tuple[str, list[Element]]]:
    """The root's tag, with its finished children a few at a time."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    root, depth, unfinished, started = Element(""), 0, 0, False
    finished: list[Element] = []
    try:
        for chunk in reading.chunks():
            parser.feed(chunk if started else chunk.lstrip())
            started = True
            for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                root = root if depth else element
                depth += 1 if event == "start" else -1
                if depth > MAX_NESTING:
                    raise BadInput(f"an element is nested past the limit of {MAX_NESTING} levels. Remove it.")
                if event == "end" and depth == 1:
                    finished.append(element)
            unfinished = 0 if finished else unfinished + len(chunk)
            if unfinished > MAX_RECORD:
                raise BadInput(f"an element is over the limit of {MAX_RECORD:,} characters. Remove it.")
            yield root.tag, finished
            finished = []
            root.clear()
        parser.close()
    except ParseError as error:
        yield root.tag, finished
        raise BadInput(
            f"truncated or damaged XML ({error}); the whole messages before that were read. Copy it again."
        ) from error

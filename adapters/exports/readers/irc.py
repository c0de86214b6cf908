"""IRC logs in the common loggers' styles, with Kummerfeld's reply links if they lie beside the log."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import chain
from pathlib import Path

from adapters.exports.limits import MAX_BLANK_LINES
from adapters.exports.records import Batch, Channel, Row
from adapters.exports.sources import BadInput, Reading
from adapters.exports.times import EPOCH, parse_time
from disentangler import Message

_STAMP = re.compile(
    r"(?:\S+ (?=\[?\d{4}-))?\[?"
    r"(?P<date>\d{4}-\d\d-\d\d|[A-Z][a-z]{2} \d\d|\d\d?[./]\d\d?[./]\d{2,4})?[ T]?\[?"
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d+)?)?"
    r"(?: ?(?P<half>[AaPp])[Mm]\b)?(?P<zone>Z|[+-]\d\d:?\d\d)?\]?[ \t]"
)
_SPEECH = re.compile(
    r" *(?:<[ @+%&~]?(?P<a>[^<>]{1,60})>(?:[ \t]|$)"  # Most loggers.
    r"|[@+%&~]?(?P<b>[^\s<>*=!-][^\s]*)\t"  # WeeChat.
    r"|\((?P<c>[^\s/]+)/#\S+\) |-(?P<d>[^\s:!-][^\s:]*)(?::#\S+)?- "  # Irssi, from another window.
    r"|\*[ \t](?P<e>\S+)(?: |$))"  # An action.
)
_NOTICE = re.compile(r"\s*(?:===|\*\*\*|-!-|-->|<--|--|\*)[ \t]+(?:\w+s: )?(?P<nick>[^\s:]+)?")
_JOINS = re.compile(r"(?:\(\S+\) )?has (?:joined|left|quit)\b|is now known as ")
_RENAMED = re.compile(r"is now known as (\S+)")
_NEW_DAY = re.compile(r"(?:--- (?:Day changed|Log opened)|\*\*\*\* BEGIN LOGGING AT|Session Start:) (.+)")
_STYLE = re.compile(r"\x1b\[[\d;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f]")
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_LINK = re.compile(r"(?:\S*:)?(\d+)\s+(\d+)(?:\s+-)?")
_LOG_SUFFIX = re.compile(r"(?:\.(?:raw|ascii|tok))?(?:\.(?:txt|log))?(?:\.gz)?$")
_HOUR = 3600

LABELS_SUFFIX = ".annotation.txt"


def recognises(lines: list[str]) -> bool:
    stamps = ((line, _STAMP.match(line)) for line in map(_plain, lines))
    spoken = sum(bool(stamp and _SPEECH.match(line, stamp.end())) for line, stamp in stamps)
    return spoken > 0 and 2 * (spoken + sum(bool(_NOTICE.search(line)) for line in lines)) >= len(lines)


def read(reading: Reading) -> Iterator[Batch]:
    name = _LOG_SUFFIX.sub("", Path(reading.source.name).name)
    channel = Channel(name, name, "irc", file=reading.source.name)
    labels = reading.source.near(name + LABELS_SUFFIX)
    links = _links(reading.of(labels)) if labels else {}
    conversations = _components(links)
    clock = _Clock(reading)
    number = 0
    for lines in _without_blank_end(reading.lines()):
        rows = []
        for line in lines:
            row = Row(_message(str(number), _plain(line), clock))
            if row.message.notice and (renamed := _RENAMED.search(line)):
                reading.meet([(renamed[1], renamed[1])])
            if number in conversations:
                row.conversation = conversations[number]
                row.links = tuple(map(str, sorted(links.get(number, ()))))
            rows.append(row)
            number += 1
        yield channel, rows
    if labels and links and max(links) >= number:
        reading.of(labels).fail(
            f"it links line {max(links)} of a log of {number} lines. Use the log it was made for."
        )


def _without_blank_end(batches: Iterator[list[str]]) -> Iterator[list[str]]:
    blanks = 0
    for lines in batches:
        end = len(lines)
        while end and not lines[end - 1].strip():
            end -= 1
        if end:
            yield [""] * blanks + lines[:end]
            blanks = 0
        blanks += len(lines) - end
        if blanks > MAX_BLANK_LINES:
            raise BadInput(f"it has more than {MAX_BLANK_LINES:,} blank lines in a row. Remove them.")


def _plain(line: str) -> str:
    return (line if line.isprintable() else _STYLE.sub("", line).replace("\xa0", " ")).rstrip()


def _message(id: str, line: str, clock: "_Clock") -> Message:
    if stamp := _STAMP.match(line):
        clock.advance(stamp)
        line = line[stamp.end() :]
        if speech := _SPEECH.match(line):
            text = line[speech.end() :]
            if not (speech.lastgroup == "e" and _JOINS.match(text)):
                return Message(id, speech[speech.lastgroup or 0].replace(" ", ""), clock.now, text)
    elif day := _NEW_DAY.match(line):
        clock.set_day(day[1])
        return Message(id, "", clock.now, line, notice=True)
    if notice := _NOTICE.match(line):
        return Message(id, notice["nick"] or "", clock.now, line[notice.start("nick") :].strip(), notice=True)
    return Message(id, "", clock.now, line, notice=True)


class _Clock:
    """Turns times of day, which wrap after 12 or 24 hours, into instants that never go back."""

    def __init__(self, reading: Reading) -> None:
        self._order = reading.options.date_order
        self._day = EPOCH
        self._date: str | None = None
        self._stamp = ""
        if named := _DATE.search(reading.source.stem):
            with suppress(ValueError):
                self._day = parse_time("-".join(named.groups()))
        self.now = self._day
        self._seconds = self._latest = 0
        # Notices before the first time belong to that time, not to midnight.
        for line in map(_plain, reading.head().splitlines()):
            if day := _NEW_DAY.match(line):
                self.set_day(day[1])
            elif stamp := _STAMP.match(line):
                self.now = EPOCH
                self.advance(stamp)
                break

    def set_day(self, date: str) -> None:
        with suppress(ValueError):
            self._day = parse_time(date, self._order).replace(hour=0, minute=0, second=0)
            self._seconds, self._stamp = 0, ""

    def advance(self, stamp: re.Match[str]) -> None:
        if stamp[0] == self._stamp:
            return
        date, hour = stamp["date"], int(stamp["hour"])
        if date and date != self._date:
            self._date = date
            self.set_day(f"{date} {self._day.year}" if date[0].isalpha() else date)
        if stamp["half"]:
            hour = hour % 12 + 12 * (stamp["half"] in "Pp")
        seconds = hour * _HOUR + int(stamp["minute"]) * 60 + int(stamp["second"] or 0)
        self._latest = max(self._latest, hour)
        if not date and seconds < self._seconds - _HOUR:
            twelve_hour = self._latest <= 12 and self._seconds >= 11 * _HOUR
            self._day += timedelta(hours=12 if twelve_hour else 24)
        self._seconds, self._stamp = seconds, stamp[0]
        time = self._day + timedelta(seconds=seconds)
        if stamp["zone"]:
            time = parse_time(time.replace(tzinfo=None).isoformat() + stamp["zone"])
        self.now = max(self.now, time)


def _links(reading: Reading) -> dict[int, set[int]]:
    """Parents by line number."""
    links = defaultdict(set)
    for number, line in enumerate(chain.from_iterable(reading.lines()), 1):
        if match := _LINK.fullmatch(line.strip()):
            parent, child = sorted(map(int, match.groups()))
            links[child].add(parent)
        elif line.strip():
            reading.skip(f"line {number}", "it is not a link such as `1002 1003 -`")
    return links


def _components(links: dict[int, set[int]]) -> dict[int, str]:
    """A conversation for each line that has a parent. Earlier lines that they link to stay context."""
    roots: dict[int, int] = {}

    def root(line: int) -> int:
        while (above := roots.setdefault(line, line)) != line:
            roots[line] = line = roots[above]
        return line

    for child, parents in links.items():
        for parent in parents:
            first, second = sorted((root(parent), root(child)))
            roots[second] = first
    start = min(links, default=0)
    return {line: f"T{root(line)}" for line in list(roots) if line >= start}

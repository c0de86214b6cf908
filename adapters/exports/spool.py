"""Gathers rows by channel, on disk once they are many, and gives each channel back in time order."""

import tempfile
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, pairwise, starmap, zip_longest
from operator import attrgetter, eq, ge
from pathlib import Path

import msgspec

from adapters.exports.records import Channel, Row
from adapters.exports.threads import label_by_threads
from disentangler import Message, UnbraidError

HELD_BYTES = 100 << 20
"""About how much memory rows take before they go to disk."""
_ROW_BYTES = 280
PAGE = 4000

_time = attrgetter("message.timestamp")
_id = attrgetter("message.id")
_ROWS = msgspec.msgpack.Decoder(list[Row])


@dataclass(frozen=True, slots=True)
class Page:
    """Rows that stood together in a file: themselves, packed, or a path, offset and length."""

    content: list[Row] | bytes | tuple[Path, int, int]
    count: int
    earliest: datetime
    latest: datetime
    descending: bool

    @classmethod
    def of(cls, rows: list[Row]) -> "Page":
        """`rows` are in order, one way or the other."""
        earliest, latest = sorted(map(_time, (rows[0], rows[-1])))
        return cls(rows, len(rows), earliest, latest, _time(rows[0]) == latest)

    def rows(self) -> list[Row]:
        return self.content if isinstance(self.content, list) else _ROWS.decode(self.packed())

    def packed(self) -> bytes:
        if isinstance(self.content, tuple):
            path, offset, length = self.content
            with path.open("rb") as file:
                file.seek(offset)
                return file.read(length)
        return self.content if isinstance(self.content, bytes) else msgspec.msgpack.encode(self.content)


@dataclass
class Feed:
    """One channel. Its rows come in time order, each once, and can be walked many times."""

    channel: Channel
    pages: list[Page] = field(default_factory=list)
    threads_as_labels: bool = False

    @property
    def count(self) -> int:
        """How many rows were read, duplicates included."""
        return sum(page.count for page in self.pages)

    @property
    def labelled(self) -> bool:
        return any(row.conversation is not None for row in self.rows())

    def rows(self) -> Iterator[Row]:
        rows = chain.from_iterable(self._sorted())
        return label_by_threads(self.channel, rows, self.replied_to()) if self.threads_as_labels else rows

    def messages(self) -> Iterator[Message]:
        return map(attrgetter("message"), self.rows())

    def replied_to(self) -> set[str]:
        """For `disentangler.predict`, which then need not remember every id."""
        return {parent for page in self.pages for row in page.rows() if (parent := row.message.reply_to)}

    def portable(self, same_disk: bool) -> "Feed":
        """A copy that is cheap to send to another process."""
        pages = [
            page if same_disk and isinstance(page.content, tuple) else replace(page, content=page.packed())
            for page in self.pages
        ]
        return replace(self, pages=pages)

    def _sorted(self) -> Iterator[list[Row]]:
        """Merge the pages, holding only those that overlap in time. Ties keep the order of the file."""
        # In a file that runs newest first, messages of the same second or minute do so too.
        step = -1 if self._newest_first() else 1
        pages = self.pages[::step]
        order = sorted(range(len(pages)), key=lambda index: pages[index].earliest)
        held: dict[int, list[Row]] = {}
        for index, following in zip_longest(order, order[1:]):
            held[index] = sorted(pages[index].rows()[::step], key=_time)
            ready: list[Row] = []
            for _, rows in sorted(held.items()):
                cut = None if following is None else bisect_left(rows, pages[following].earliest, key=_time)
                ready += rows[:cut]
                del rows[:cut]
            if len(held) > 1:
                ready.sort(key=_time)
            held = {index: rows for index, rows in held.items() if rows}
            yield self._distinct(ready)

    def _newest_first(self) -> bool:
        pages = self.pages
        return (
            bool(pages)
            and pages[0].latest > pages[-1].earliest
            and all(page.descending for page in pages)
            and all(a.earliest >= b.latest for a, b in pairwise(pages))
        )

    def _distinct(self, rows: list[Row]) -> list[Row]:
        if self.channel.file:
            unique = len(set(map(_id, rows))) == len(rows)
            return rows if unique else list({row.message: row for row in rows}.values())
        if not any(starmap(eq, pairwise(map(_time, rows)))):
            return rows
        # A platform's ids rise with time, whichever files they came from.
        rows.sort(key=lambda row: (row.message.timestamp, len(row.message.id), row.message.id, row.edited))
        return list({row.message.id: row for row in rows}.values())


def spilled(feeds: list[Feed], folder: Path) -> list[Feed]:
    """The same feeds with all their pages on disk."""

    def stored(page: Page) -> Page:
        if isinstance(page.content, tuple):
            return page
        return replace(page, content=(Path(file.name), file.tell(), file.write(page.packed())))

    try:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            return [replace(feed, pages=list(map(stored, feed.pages))) for feed in feeds]
    except OSError as error:
        raise UnbraidError(
            f"{folder.parent}: {error.strerror}. Set TMPDIR to a folder with more room."
        ) from error


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pages: dict[Channel, list[Page]] = {}
        self._held: defaultdict[Channel, list[Row]] = defaultdict(list)
        self._weight = 0

    def add(self, channel: Channel, rows: list[Row], size: int) -> None:
        """`size` is the bytes of file that the rows came from. Parsing pins about that much heap."""
        self._pages.setdefault(channel, [])
        self._held[channel] += rows
        self._weight += _ROW_BYTES * len(rows) + size
        if self._weight > HELD_BYTES:
            self._keep(spilled(self._drain(), self._folder))

    def feeds(self) -> list[Feed]:
        """Once some rows are on disk the rest follow, which leaves the memory to the model."""
        self._keep(spilled(self._drain(), self._folder) if any(self._pages.values()) else self._drain())
        return [Feed(channel, pages) for channel, pages in self._pages.items()]

    def _keep(self, feeds: list[Feed]) -> None:
        for feed in feeds:
            self._pages[feed.channel] += feed.pages

    def _drain(self) -> list[Feed]:
        held, self._held, self._weight = self._held, defaultdict(list), 0
        return [Feed(channel, _paged(rows)) for channel, rows in held.items()]


def _paged(rows: list[Row]) -> list[Page]:
    """Sorted, so that few pages overlap. Rows that run newest first stay so, for the merge to notice."""
    if not _descending(rows):
        rows.sort(key=_time)
    return [Page.of(rows[start : start + PAGE]) for start in range(0, len(rows), PAGE)]


def _descending(rows: list[Row]) -> bool:
    return all(starmap(ge, pairwise(map(_time, rows))))

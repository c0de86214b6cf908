"""The output formats. Each is a function of `Channels` and a binary stream."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from adapters.exports.records import Row

T = TypeVar("T")


def pieces(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    remaining = iter(items)
    while piece := list(islice(remaining, size)):
        yield piece


def conversations(rows: Iterable[Row]) -> dict[int | str | None, list[Row]]:
    """In the order in which they open. Rows without a label stand together under None."""
    groups: dict[int | str | None, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.conversation, []).append(row)
    return groups


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    """On one line."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"

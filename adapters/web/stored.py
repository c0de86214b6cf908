"""A finished run's messages, which outlive the upload."""

from collections.abc import Iterable, Sequence

import msgspec

from adapters.exports import Channel, Row
from adapters.web.views import numbered
from adapters.web.workspace import RunFolder
from disentangler import Assignment

ChannelRows = tuple[Channel, list[Row]]


def save_rows(folder: RunFolder, number: int, channel: ChannelRows) -> None:
    folder.file("rows", number).write_bytes(msgspec.msgpack.encode(channel))


def save_assignments(folder: RunFolder, number: int, assignments: Sequence[Assignment]) -> None:
    folder.file("assignments", number).write_bytes(msgspec.msgpack.encode(assignments))


def save_people(folder: RunFolder, members: Iterable[tuple[str, str]]) -> None:
    (folder.path / "people").write_bytes(msgspec.msgpack.encode(sorted(members)))


def people(folder: RunFolder) -> list[tuple[str, str]]:
    """The export's member list, as names and ids, from which the anonymizer knows people who never wrote."""
    return msgspec.msgpack.decode((folder.path / "people").read_bytes(), type=list[tuple[str, str]])


def labelled_rows(folder: RunFolder) -> list[ChannelRows]:
    """Each channel with its gold labels: those that it came with, as changed by any annotation."""
    channels = []
    for number in range(len(folder.load().channels)):
        channel, rows = msgspec.msgpack.decode(folder.file("rows", number).read_bytes(), type=ChannelRows)
        if folder.file("labels", number).exists():
            _relabel(rows, folder.labels(number))
        channels.append((channel, rows))
    return channels


def result_rows(folder: RunFolder) -> list[ChannelRows]:
    """Each channel with the conversations found or, if the run has none, with its labels."""
    channels = labelled_rows(folder)
    for number, (_, rows) in enumerate(channels):
        if (path := folder.file("assignments", number)).exists():
            assignments = msgspec.msgpack.decode(path.read_bytes(), type=list[Assignment])
            rows[:] = map(Row.assigned, [row.message for row in rows], assignments)
    return channels


def _relabel(rows: list[Row], numbers: list[int]) -> None:
    original = numbered([None if row.conversation is None else str(row.conversation) for row in rows])
    if numbers == original:
        return
    moved = {row.message.id for row, old, new in zip(rows, original, numbers, strict=True) if old != new}
    for row, number in zip(rows, numbered([number or None for number in numbers]), strict=True):
        row.conversation = number or None
        # A reply link to or from a message that has moved would contradict the new labels.
        if row.message.id in moved or not moved.isdisjoint(row.links):
            row.links = ()

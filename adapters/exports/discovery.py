"""Finds the files to read in folders, zips and standard input."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from adapters.exports.readers import slack
from adapters.exports.readers.irc import LABELS_SUFFIX
from adapters.exports.recognition import Reader
from adapters.exports.records import Channel
from adapters.exports.sources import Archive, BadInput, Reading, Source

_CHAT = re.compile(
    r"\.(?:jsonl?|ndjson|[ct]sv|xml|annot|html?|zip|sqlite|log|raw\.txt)(?:\.gz)?$", re.IGNORECASE
)
_MEDIA = re.compile(r"\..*|__MACOSX|__uploads|__avatars|.*\.\w+_Files")
_LISTS = {*slack.USER_LISTS, *slack.CHANNEL_LISTS}
_NOT_CHAT = {*_LISTS, "canvases.json", "file_conversations.json", "integration_logs.json", "lists.json"}


@dataclass(frozen=True)
class Task:
    """One file to read."""

    source: Source
    named: bool = False
    """The user pointed at this very channel."""
    expected: bool = True
    """It is a failure if this is not chat."""
    reader: Reader | None = None
    channel: Channel | None = None
    """The last two are known beforehand for the days of a Slack channel."""


class Discovery:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._workspaces: dict[tuple[Archive | None, Path], slack.Workspace] = {}

    def tasks(self, reading: Reading) -> Iterator[Task]:
        """For one input as the user gave it."""
        source = reading.source
        if source.data is not None:
            yield Task(source, named=True)
        elif source.name != "-" and source.path.is_dir():
            yield from self._folders(reading, _walk(reading), source.path)
        else:
            reading = reading.of(self._seekable(source))
            if _is_zip(reading.source):
                yield from self._zip(reading)
            else:
                yield from self._slack_days(reading, [reading.source], True) or [Task(reading.source, True)]

    def _seekable(self, source: Source) -> Source:
        """A pipe is copied to disk, because telling a format means reading the start twice."""
        if source.name != "-" and source.path.is_file():
            return source
        if source.name != "-" and not source.path.exists():
            raise BadInput("no such file or folder. Check the path.")
        with (
            nullcontext(sys.stdin.buffer) if source.name == "-" else source.path.open("rb") as pipe,
            tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as copy,
        ):
            shutil.copyfileobj(pipe, copy)
        return Source(Path(copy.name), "stdin" if source.name == "-" else source.name)

    def _zip(self, reading: Reading) -> Iterator[Task]:
        archive = Archive(reading.source.path)
        paths = [path for path in archive.members if not any(map(_MEDIA.fullmatch, path.parts))]
        sources = [Source(path, f"{reading.source.name}/{path}", archive) for path in paths]
        return self._folders(reading, sources, Path())

    def _folders(self, reading: Reading, sources: list[Source], top: Path) -> Iterator[Task]:
        sources.sort(key=lambda source: (source.path.parent.parts, source.path.stem))
        of_slack: set[Path] = set()
        tasks: list[Task] = []
        for folder, group in groupby(sources, lambda source: source.path.parent):
            files = list(group)
            if days := self._slack_days(reading, files, folder == top):
                of_slack.add(folder)
                tasks += days
            elif not (folder.name == "attachments" and folder.parent in of_slack):
                tasks += self._others(reading, files)
        if not tasks:
            raise BadInput("there are no chat exports in it. Check the path.")
        return iter(tasks)

    def _others(self, reading: Reading, files: list[Source]) -> Iterator[Task]:
        beside_lists = any(source.path.name in _LISTS for source in files)
        for source in files:
            name = source.path.name
            if not source.archive and name.lower().endswith(".zip"):
                with (inner := reading.of(source)).guarded():
                    yield from self._zip(inner)
            elif name not in _NOT_CHAT and not name.endswith(LABELS_SUFFIX):
                yield Task(source, expected=bool(_CHAT.search(name)) and not beside_lists)

    def _slack_days(self, reading: Reading, files: list[Source], named: bool) -> list[Task]:
        """Empty unless these files of one folder are a Slack channel. Other tools name files by date too."""
        days = [source for source in files if slack.DAY_FILE.fullmatch(source.path.name)]
        if not any(_is_slack(reading.of(day)) for day in days):
            return []
        first = reading.of(days[0])
        root = first.source.archive, first.source.path.absolute().parent.parent
        if root not in self._workspaces:
            self._workspaces[root] = slack.Workspace.load(first, "..")
        channel = slack.folder_channel(first, self._workspaces[root])
        reader = partial(slack.read_day, channel, self._workspaces[root])
        return [Task(day, named, reader=reader, channel=channel) for day in days]


def _is_slack(reading: Reading) -> bool:
    with reading.quietly().guarded():
        head = reading.head().lstrip()
        return head.startswith("[") and ('"ts"' in head or head[1:].strip() == "]")
    return False


def _is_zip(source: Source) -> bool:
    with source.path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _walk(reading: Reading) -> list[Source]:
    def refused(error: OSError) -> None:
        reading.fail(f"{error.filename} cannot be listed ({error.strerror}). Check its permissions.")

    paths, seen = [], set()
    for folder, folders, names in os.walk(reading.source.path, onerror=refused, followlinks=True):
        real = Path(folder).resolve()
        folders[:] = [] if real in seen else sorted(name for name in folders if not _MEDIA.fullmatch(name))
        if real not in seen:
            paths += [Path(folder, name) for name in names if not name.startswith(".")]
        seen.add(real)
    return [Source(path, str(path)) for path in paths if path.is_file()]

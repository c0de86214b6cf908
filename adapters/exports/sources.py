"""Files on disk, in zips and gzipped, as text."""

import codecs
import gzip
import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

from adapters.exports.limits import MAX_BAD_ROWS, MAX_PACKING, MAX_RECORD, UNPACKED_ALLOWANCE
from adapters.exports.records import Problem, ReadOptions, Report

CHUNK = 1 << 19
_GZIP = b"\x1f\x8b"


class BadInput(Exception):
    """What is wrong with a file, where, and the remedy. Whoever catches it adds the file's name."""


def _packed_too_tightly(packed: int, unpacked: int) -> None:
    if unpacked > UNPACKED_ALLOWANCE and unpacked > MAX_PACKING * packed:
        raise BadInput(
            f"it unpacks to more than {MAX_PACKING} times its size, which no chat export does. "
            "If you trust it, unpack it yourself."
        )


@dataclass(eq=False)
class Archive:
    """A zip, opened once in each process that reads from it."""

    path: Path

    @cached_property
    def zip(self) -> zipfile.ZipFile:
        # Slack writes UTF-8 names without the flag that says so.
        archive = zipfile.ZipFile(self.path, metadata_encoding="utf-8")
        _packed_too_tightly(self.path.stat().st_size, sum(member.file_size for member in archive.filelist))
        return archive

    @cached_property
    def members(self) -> dict[Path, zipfile.ZipInfo]:
        return {Path(m.filename.replace("\\", "/")): m for m in self.zip.filelist if not m.is_dir()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self.path,)


@dataclass(frozen=True)
class Source:
    """One file."""

    path: Path
    name: str
    """What the user knows it as."""
    archive: Archive | None = None

    @property
    def stem(self) -> str:
        return Path(Path(self.name).name.removesuffix(".gz")).stem

    @property
    def size(self) -> int:
        return self.archive.members[self.path].file_size if self.archive else self.path.stat().st_size

    def near(self, relative: str) -> "Source | None":
        """The file at this path from this one's folder, if there is one."""
        path = Path(os.path.normpath(self.path.parent / relative))
        found = path in self.archive.members if self.archive else path.is_file()
        name = os.path.normpath(Path(self.name).parent / relative)
        return Source(path, name, self.archive) if found else None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        archive = self.archive
        with archive.zip.open(archive.members[self.path]) if archive else self.path.open("rb") as file:
            packed = file.read(2) == _GZIP
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file


class Reading:
    """One source being read: its text, the user's options, and where its problems go."""

    def __init__(self, source: Source, options: ReadOptions, report: Report) -> None:
        self.source, self.options, self._report = source, options, report
        self._bad_rows = 0

    def of(self, source: Source) -> "Reading":
        return Reading(source, self.options, self._report)

    def quietly(self) -> "Reading":
        """For a look ahead, whose problems the real pass will report."""
        return Reading(self.source, self.options, lambda problem: None)

    def warn(self, text: str) -> None:
        self._report(Problem(f"{self.source.name}: {text}", failure=False))

    def fail(self, text: str) -> None:
        self._report(Problem(f"{self.source.name}: {text}"))

    def skip(self, where: str, cause: object) -> None:
        """Report one row that cannot be read."""
        self._bad_rows += 1
        if self._bad_rows > MAX_BAD_ROWS:
            raise BadInput(f"more than {MAX_BAD_ROWS} rows cannot be read, so reading stopped at {where}.")
        if self._bad_rows <= 3:
            self.fail(f"{where} was skipped: {str(cause).rstrip('.')}. Mend or remove it.")
        elif self._bad_rows == 4:
            self.fail(f"{where} was skipped too. Further bad rows are not listed.")

    def chunks(self, size: int = CHUNK) -> Iterator[str]:
        with self.source.open() as file:
            data, unpacked = file.read(size), 0
            encoding = self.options.encoding or json.detect_encoding(data)
            decoder = codecs.getincrementaldecoder(encoding)()
            while data:
                try:
                    text = decoder.decode(data)
                except UnicodeDecodeError:
                    self.warn(
                        f"some bytes are not {encoding} and were read as \ufffd. "
                        "Name the file's encoding, such as --encoding cp1252."
                    )
                    decoder.errors = "replace"
                    text = decoder.decode(data)
                yield text
                unpacked += len(data)
                if unpacked > UNPACKED_ALLOWANCE:
                    _packed_too_tightly(self.source.size, unpacked)
                # Unlike `read`, this hands over what it has before it meets the end of a cut-off gzip.
                data = file.read1(size)  # type: ignore[attr-defined]

    def head(self) -> str:
        """The start of the text, enough to tell its format."""
        return next(self.quietly().chunks(1 << 15), "")

    def lines(self) -> Iterator[list[str]]:
        """Lines without their `\\n`, many at a time. No other control character ends a line."""
        rest, count = "", 0
        for chunk in self.chunks():
            *lines, rest = (rest + chunk).split("\n")
            count += len(lines)
            yield lines
            if len(rest) > MAX_RECORD:
                raise BadInput(f"line {count + 1} is longer than the limit of {MAX_RECORD:,} characters.")
        if rest:
            yield [rest]

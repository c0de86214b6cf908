"""Files on disk, in zips and gzipped, as text."""

import codecs
import gzip
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import IO, Any, cast

from adapters.exports.limits import MAX_BAD_ROWS, MAX_PACKING, MAX_RECORD, UNPACKED_ALLOWANCE
from adapters.exports.records import Channel, Problem, ReadOptions

CHUNK = 1 << 17
HEAD = 1 << 16
_ENCRYPTED = 1
_GZIP = b"\x1f\x8b"


class BadInput(Exception):
    """What is wrong with a file, where, and the remedy. Whoever catches it adds the file's name."""


def line_end(head: str) -> str:
    """Texts hold other control characters, so a lone CR ends lines only if it ends the first, and many."""
    first = head.partition("\n")[0].rstrip("\r")
    return "\r" if "\r" in first and 4 * head.count("\r") > head.count("\n") else "\n"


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
        if any(member.flag_bits & _ENCRYPTED for member in archive.filelist):
            raise BadInput("it has a password. Unpack it yourself.")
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
    data: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # Names become channel names, and a file system can hold names that are not text.
        object.__setattr__(self, "name", self.name.encode(errors="replace").decode())

    @classmethod
    def of_bytes(cls, data: bytes, name: str) -> "Source":
        """A file, but not a zip, that is already in memory."""
        return cls(Path(name), name, data=data)

    @property
    def stem(self) -> str:
        return Path(Path(self.name).name.removesuffix(".gz")).stem

    @property
    def identity(self) -> object:
        """The same for a file that was given twice, by whatever path."""
        if self.data is not None:
            return id(self)
        return (self.archive.path.resolve(), self.path) if self.archive else self.path.resolve()

    @property
    def size(self) -> int:
        if self.data is not None:
            return len(self.data)
        return self.archive.members[self.path].compress_size if self.archive else self.path.stat().st_size

    def near(self, relative: str) -> "Source | None":
        """The file at this path from this one's folder, if there is one."""
        path = Path(os.path.normpath(self.path.parent / relative))
        found = path in self.archive.members if self.archive else self.data is None and path.is_file()
        name = os.path.normpath(Path(self.name).parent / relative)
        return Source(path, name, self.archive) if found else None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._open() as file:
            packed = file.read(2) == _GZIP
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file

    def _open(self) -> IO[bytes]:
        if self.archive:
            return self.archive.zip.open(self.archive.members[self.path])
        return self.path.open("rb") if self.data is None else BytesIO(self.data)


@dataclass
class Findings:
    """What reading turns up besides messages."""

    problems: list[Problem] = field(default_factory=list)
    people: set[tuple[str, str]] = field(default_factory=set)
    """Every name that the export knows a person by, with the person's id."""
    files: set[Path] = field(default_factory=set)
    """What was read from disk."""
    withheld: set[str] = field(default_factory=set)
    """The names of private channels that nobody asked for."""
    channels: set[Channel] = field(default_factory=set)
    """Those that a filter by channel was tried on."""

    def absorb(self, other: "Findings") -> None:
        self.problems += other.problems
        self.people |= other.people
        self.files |= other.files
        self.channels |= other.channels
        self.withheld |= other.withheld


class Reading:
    """One source being read: its text, the user's options, and where the findings go."""

    def __init__(self, source: Source, options: ReadOptions, findings: Findings) -> None:
        self.source, self.options, self.findings = source, options, findings
        self.unpacked = 0
        self._bad_rows = 0

    def of(self, source: Source) -> "Reading":
        return Reading(source, self.options, self.findings)

    def meet(self, people: Iterable[tuple[str, str]]) -> None:
        """Note names with their ids."""
        self.findings.people.update(people)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Report whatever stops this file from being read, so that the others still are."""
        try:
            yield
        except BadInput as error:
            self.fail(str(error))
        except EOFError:
            self.fail(
                "the packed file is truncated; the whole messages before the cut were read. Copy it again."
            )
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, NotImplementedError, UnicodeError) as error:
            self.fail(f"it cannot be unpacked ({error}). Copy it again, or unpack it yourself.")
        except OSError as error:
            self.fail(f"it cannot be read ({error.strerror or error}). Check the path and its permissions.")

    def quietly(self) -> "Reading":
        """For a look ahead, whose problems the real pass will report."""
        return Reading(self.source, self.options, Findings())

    def warn(self, text: str) -> None:
        self.findings.problems.append(Problem(f"{self.source.name}: {text}", failure=False))

    def fail(self, text: str) -> None:
        self.findings.problems.append(Problem(f"{self.source.name}: {text}"))

    def skip(self, where: str, cause: object) -> None:
        """Report one row that cannot be read."""
        self._bad_rows += 1
        if self._bad_rows > MAX_BAD_ROWS:
            raise BadInput(
                f"more than {MAX_BAD_ROWS} rows are bad, so reading stopped at {where}. Mend them."
            )
        if self._bad_rows <= 3:
            self.fail(f"{where} was skipped: {str(cause).rstrip('.')}. Mend or remove it.")
        elif self._bad_rows == 4:
            self.fail(f"{where} was skipped too. Further bad rows are not listed.")

    def chunks(self, size: int = CHUNK) -> Iterator[str]:
        self.findings.files.add((self.source.archive or self.source).path)
        with self.source.open() as file:
            # Unlike `read`, this hands over what it has before it meets the end of a cut-off gzip.
            read = partial(cast(BufferedIOBase, file).read1, size)
            data = read()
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
                self.unpacked += len(data)
                if self.unpacked > UNPACKED_ALLOWANCE:
                    _packed_too_tightly(self.source.size, self.unpacked)
                data = read()

    def head(self) -> str:
        """The start of the text, enough to tell its format."""
        text = ""
        with suppress(EOFError):
            for chunk in self.quietly().chunks(HEAD):
                text += chunk
                if len(text) >= HEAD // 4:
                    break
        return text

    def lines(self) -> Iterator[list[str]]:
        """Lines without their ends, many at a time."""
        rest, count, end = "", 0, line_end(self.head())
        for chunk in self.chunks():
            *lines, rest = (rest + chunk).replace("\r\n", "\n").split(end)
            count += len(lines)
            yield lines
            if len(rest) > MAX_RECORD:
                raise BadInput(f"line {count + 1} is over the limit of {MAX_RECORD:,} characters. Remove it.")
        if rest:
            yield [rest.removesuffix("\r")]

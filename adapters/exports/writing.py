"""The output formats, and writing a file so that nothing is lost."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO, cast

from adapters.exports.anonymizer import Anonymizer
from adapters.exports.records import Channels
from disentangler import UnbraidError


@dataclass(frozen=True)
class Format:
    writer: str
    """A function of `Channels` and a binary stream, imported when it is used."""
    extensions: tuple[str, ...]
    media_type: str
    description: str


_HERE = "adapters.exports.writers"
FORMATS = {
    "jsonl": Format(f"{_HERE}.tables:jsonl", (".jsonl", ".ndjson"), "application/jsonl", "JSON Lines"),
    "csv": Format(f"{_HERE}.tables:spreadsheet", (".csv",), "text/csv", "Spreadsheet"),
    "codi": Format(f"{_HERE}.research:codi", (".json",), "application/json", "CODI JSON"),
    "annot": Format(f"{_HERE}.research:annot", (".annot",), "text/plain", "Elsner's annotation"),
    "links": Format(f"{_HERE}.research:links", (".links", ".annotation.txt"), "text/plain", "Reply links"),
    "dot": Format(f"{_HERE}.graph:dot", (".dot", ".gv"), "text/vnd.graphviz", "Reply trees for Graphviz"),
    "qa": Format(f"{_HERE}.digests:questions", (".qa.jsonl",), "application/jsonl", "Questions and answers"),
    "markdown": Format(f"{_HERE}.digests:markdown", (".md", ".markdown"), "text/markdown", "Digests"),
    "text": Format(f"{_HERE}.grouped:text", (".txt",), "text/plain", "Grouped text"),
    "html": Format("adapters.web.standalone:write_html", (".html", ".htm"), "text/html", "Web page"),
}


def format_of(path: Path) -> str | None:
    """The format with the longest extension that the name ends in."""
    name = path.name.lower().removesuffix(".gz")
    matches = [
        (len(end), key) for key, form in FORMATS.items() for end in form.extensions if name.endswith(end)
    ]
    return max(matches)[1] if matches else None


def write(channels: Channels, format: str, out: BinaryIO, anonymizer: Anonymizer | None = None) -> None:
    if format not in FORMATS:
        raise UnbraidError(f"There is no format called {format!r}. Choose from {', '.join(FORMATS)}.")
    resolve_name(FORMATS[format].writer)(anonymizer.channels(channels) if anonymizer else channels, out)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes the file at `path` only if the block ends well. A name in .gz is compressed."""
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    draft = target.with_name(f".unbraid-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            if path.suffix == ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise UnbraidError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
    finally:
        with suppress(OSError):
            draft.unlink()

"""Walks a JSON document of any size, decoding its long arrays a piece at a time with msgspec."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from adapters.exports.limits import MAX_NESTING, MAX_RECORD
from adapters.exports.sources import CHUNK, BadInput, Reading

T = TypeVar("T")

_WINDOW = 2 * CHUNK
_OPENINGS = (b"{", b"[")
_SPACE = re.compile(rb"\s*")
_SCALAR = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[^\s,:\]}"\[{]++(?=[\s,\]}])')
_ESCAPE = re.compile(rb'\\["\\]')


_decoder: Callable[[Any], "msgspec.json.Decoder[Any]"] = lru_cache(64)(
    partial(msgspec.json.Decoder, strict=False)
)


def decode(data: bytes | str, schema: type[T]) -> T:
    """Decode one value. Raises ValueError."""
    try:
        try:
            value: T = _decoder(schema).decode(data)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            value = _decoder(schema).decode(_mended(data))
    except RecursionError:
        raise ValueError(f"it is nested deeper than the limit of {MAX_NESTING} levels") from None
    return value


def _mended(data: bytes | str) -> bytes | str:
    """Platforms cut text in the middle of an emoji, and pandas writes NaN. msgspec refuses both."""
    try:
        lenient = json.loads(data, strict=False, parse_constant=lambda _: None)
    except ValueError:
        return data
    return json.dumps(lenient, ensure_ascii=False).encode(errors="replace")


def _brackets(data: bytes, quoted: int) -> tuple[NDArray[np.intp], NDArray[np.int64], int]:
    """The position after each bracket outside strings, the depth there, and whether `data` ends in a string.

    `data` has no escaped quotes, and `quoted` is 1 if it starts in a string.
    """
    codes = np.frombuffer(data, np.uint8)
    folded = codes | 32  # Square brackets become curly ones.
    quotes = np.flatnonzero(codes == ord('"'))
    found = np.flatnonzero((folded == ord("{")) | (folded == ord("}")))
    found = found[np.searchsorted(quotes, found) % 2 == quoted]
    return found + 1, np.cumsum(np.where(folded[found] == ord("{"), 1, -1)), (quoted + len(quotes)) % 2


class JsonStream:
    """A cursor. After each step of `keys` or `elements`, take exactly one value."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._chunks = reading.chunks()
        self._data = b""
        self._at = 0
        self._lines_dropped = self._bytes_dropped = 0

    def peek(self) -> bytes:
        """The next character that is not white space; empty at the end."""
        while True:
            self._at = _SPACE.match(self._data, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._data) or not self._fill():
                return self._data[self._at : self._at + 1]

    def keys(self) -> Iterator[str]:
        for _ in self._members(b"{", b"}"):
            key = self.value(str)
            self._expect(b":")
            yield key

    def elements(self) -> Iterator[None]:
        return self._members(b"[", b"]")

    def value(self, schema: type[T]) -> T:
        end = self._value_end()
        try:
            value = decode(self._data[self._at : end], schema)
        except ValueError as error:
            raise self._malformed(error) from error
        self._at = end
        return value

    def skip(self) -> None:
        if self.peek() != b"[":
            self._at = self._value_end()
            return
        for _ in self.elements():  # An array can be of any length.
            self._at = int(self._ends(_WINDOW // 16)[-1]) if self.peek() in _OPENINGS else self._value_end()

    def batches(self, schema: type[T]) -> Iterator[list[T]]:
        """The objects of an array. One that does not fit `schema` is reported and left out."""
        for _ in self.elements():
            if self.peek() != b"{":
                self._reading.skip(self._where(), "it is not an object")
                self.skip()
                continue
            ends = self._ends(_WINDOW)
            try:
                batch = _decoder(list[schema]).decode(b"[%b]" % self._data[self._at : ends[-1]])  # type: ignore[valid-type]
                self._at = int(ends[-1])
            except msgspec.DecodeError:
                batch = list(self._one_by_one(ends, schema))
            yield batch

    def whole_array(self, schema: type[T]) -> Iterator[list[T]]:
        """As `batches`, for a document that is one array. Most are small enough to decode at once."""
        self._fill(8 * CHUNK)
        try:
            batch = _decoder(list[schema]).decode(self._data)  # type: ignore[valid-type]
        except (msgspec.DecodeError, RecursionError):
            yield from self.batches(schema)
        else:
            self._at = len(self._data)
            yield batch
        self.finish()

    def finish(self) -> None:
        if self.peek():
            raise self._malformed("more text follows the end of the document")

    def _one_by_one(self, ends: NDArray[np.intp], schema: type[T]) -> Iterator[T]:
        for end in ends.tolist():
            self._at = end - len(self._data[self._at : end].lstrip(b", \t\r\n"))
            try:
                yield decode(self._data[self._at : end], schema)
            except ValueError as error:
                self._reading.skip(f"the entry at {self._where()}", error)
            self._at = end

    def _members(self, opening: bytes, closing: bytes) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(b",")
        self._at += 1

    def _expect(self, character: bytes) -> None:
        found = self.peek()
        if found != character:
            raise self._malformed(f"expected {character.decode()}") if found else self._truncated()
        self._at += 1

    def _value_end(self) -> int:
        if self.peek() in _OPENINGS:
            return int(self._ends()[0])
        while not (match := _SCALAR.match(self._data, self._at)):
            if self.peek() in (b",", b":", b"]", b"}"):
                raise self._malformed("expected a value")
            self._need_more()
        return match.end()

    def _ends(self, window: int = 1024) -> NDArray[np.intp]:
        """Where the next few arrays or objects end: at least one, and none beyond their container."""
        scanned = depth = quoted = 0
        while scanned <= MAX_RECORD:
            start = self._at + scanned
            piece = _ESCAPE.sub(b"..", self._data[start : start + window]).removesuffix(b"\\")
            if not piece:
                self._need_more()
                continue
            positions, depths, quoted = _brackets(piece, quoted)
            depths += depth
            outside = np.flatnonzero((depths < 0) | (depths > MAX_NESTING))
            stop = outside[0] if len(outside) else len(depths)
            ends: NDArray[np.intp] = positions[:stop][depths[:stop] == 0]
            if len(ends):
                return ends + start
            if len(outside):
                raise BadInput(
                    f"{self._where()} is nested past the limit of {MAX_NESTING} levels. Remove it."
                )
            scanned += len(piece)
            depth = int(depths[-1]) if len(depths) else depth
            window = min(4 * window, _WINDOW)
        raise self._too_large()

    def _need_more(self) -> None:
        held = len(self._data) - self._at
        if held > MAX_RECORD:
            raise self._too_large()
        if not self._fill(held):
            raise self._truncated()

    def _fill(self, wanted: int = 0) -> bool:
        pieces = []
        for chunk in self._chunks:
            pieces.append(chunk.encode())
            wanted -= len(pieces[-1])
            if wanted < 0:
                break
        if pieces:
            self._lines_dropped += int(np.count_nonzero(np.frombuffer(self._data, np.uint8, self._at) == 10))
            self._bytes_dropped += self._at
            self._data, self._at = b"".join([self._data[self._at :], *pieces]), 0
        return bool(pieces)

    def _where(self) -> str:
        line = self._lines_dropped + self._data.count(b"\n", 0, self._at) + 1
        return f"line {line} (byte {self._bytes_dropped + self._at:,})"

    def _malformed(self, cause: object) -> BadInput:
        return BadInput(f"bad JSON at {self._where()} ({cause}). Mend it or export it again.")

    def _too_large(self) -> BadInput:
        return BadInput(
            f"the value at {self._where()} is over the limit of {MAX_RECORD >> 20} MiB. Remove it."
        )

    def _truncated(self) -> BadInput:
        return BadInput(
            f"truncated or damaged at {self._where()}; the whole messages before that were read. "
            "Export it again."
        )

"""Walks a JSON document of any size, decoding its long arrays a piece at a time with msgspec."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from adapters.exports.limits import MAX_HEADER, MAX_NESTING, MAX_RECORD
from adapters.exports.sources import CHUNK, BadInput, Reading

T = TypeVar("T")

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
            # Platforms cut text in the middle of an emoji, and msgspec refuses the half that is left.
            mended = json.dumps(
                json.loads(data, strict=False, parse_constant=lambda _: None), ensure_ascii=False
            ).encode(errors="replace")
            value = _decoder(schema).decode(mended)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def _brackets(data: bytes) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """The position after each bracket that is outside a string, and the depth there."""
    codes = np.frombuffer(_ESCAPE.sub(b"..", data) if b"\\" in data else data, np.uint8)
    folded = codes | 32  # Square brackets become curly ones.
    found = np.flatnonzero((folded == ord("{")) | (folded == ord("}")))
    found = found[np.searchsorted(np.flatnonzero(codes == ord('"')), found) % 2 == 0]
    return found + 1, np.cumsum(np.where(folded[found] == ord("{"), 1, -1))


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
        if self.peek() == b"[":  # An array can be of any length.
            for _ in self.elements():
                self._at = int(self._ends(1024, MAX_HEADER)[-1]) if self.peek() == b"{" else self._value_end()
        else:
            self._at = self._value_end()

    def batches(self, schema: type[T]) -> Iterator[list[T]]:
        """The objects of an array. One that does not fit `schema` is reported and left out."""
        window = CHUNK // 2
        for _ in self.elements():
            if self.peek() != b"{":
                self._reading.skip(self._where(), "it is not an object")
                self.skip()
                continue
            ends = self._ends(window, MAX_RECORD)
            window = 2 * CHUNK
            try:
                batch = _decoder(list[schema]).decode(b"[%b]" % self._data[self._at : ends[-1]])  # type: ignore[valid-type]
                self._at = int(ends[-1])
            except msgspec.DecodeError:
                batch = list(self._one_by_one(ends, schema))
            yield batch

    def finish(self) -> None:
        if self.peek():
            raise self._malformed("more text follows the end of the document")

    def _one_by_one(self, ends: NDArray[np.intp], schema: type[T]) -> Iterator[T]:
        for end in ends.tolist():
            self._at = end - len(self._data[self._at : end].lstrip(b", \t\r\n"))
            try:
                yield decode(self._data[self._at : end], schema)
            except ValueError as error:
                self._reading.skip(f"the entry at {self._where()}", getattr(error, "msg", error))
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
        if self.peek() in (b"{", b"["):
            return int(self._ends(1024, MAX_HEADER)[0])
        while not (match := _SCALAR.match(self._data, self._at)):
            if self.peek() in (b",", b":", b"]", b"}"):
                raise self._malformed("expected a value")
            self._need_more(MAX_RECORD)
        return match.end()

    def _ends(self, window: int, limit: int) -> NDArray[np.intp]:
        """Where the next few arrays or objects end: at least one, and none beyond their container."""
        while True:
            positions, depths = _brackets(self._data[self._at : self._at + window])
            outside = np.flatnonzero((depths < 0) | (depths > MAX_NESTING))
            stop = outside[0] if len(outside) else len(depths)
            ends: NDArray[np.intp] = positions[:stop][depths[:stop] == 0]
            if len(ends):
                return ends + self._at
            if len(outside):
                raise BadInput(f"{self._where()} is nested deeper than the limit of {MAX_NESTING} levels.")
            if self._at + window >= len(self._data):
                self._need_more(limit)
            window *= 2

    def _need_more(self, limit: int) -> None:
        held = len(self._data) - self._at
        if held > limit:
            raise BadInput(f"the value at {self._where()} is larger than the limit of {limit >> 20} MiB.")
        if not self._fill(min(held, limit - held)):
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

    def _truncated(self) -> BadInput:
        return BadInput(
            f"truncated or damaged at {self._where()}; the whole messages before that were read. "
            "Export it again."
        )

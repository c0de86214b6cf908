"""Request bodies into typed records."""

from typing import TypeVar

from adapters.exports import json_stream
from disentangler import UnbraidError

T = TypeVar("T")


def decode(data: bytes | str, schema: type[T], what: str) -> T:
    """The error names the field, as in `$.channels[0].messages[3].timestamp`."""
    try:
        return json_stream.decode(data, schema)
    except ValueError as error:
        raise UnbraidError(f"{what} is not the JSON expected: {error}.") from error

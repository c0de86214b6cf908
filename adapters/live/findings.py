"""What `unbraid doctor` reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    ok: bool
    text: str
    """What was checked or, if it is not ok, what is wrong and the remedy."""

"""How the server is set up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from adapters.web.workspace import Workspace
from disentangler import UnbraidError

KEYS_VARIABLE = "UNBRAID_API_KEYS"
_ENTRY = re.compile(r"([a-z0-9][a-z0-9_-]{0,39}):([!-~]{16,})")


@dataclass(frozen=True)
class Options:
    data: Path
    model: str
    """A name or a path."""
    upload_megabytes: int
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The owner of each key. With none, no key is asked for."""

    def workspace(self, owner: str) -> Workspace:
        return Workspace(self.data / "keys" / owner if owner else self.data / "local")


def parse_keys(text: str) -> dict[str, str]:
    """The owner of each key in `alice:KEY,bob:KEY`. Naming owners lets a key change and its data stay."""
    owners: dict[str, str] = {}
    for position, entry in enumerate(text.replace(",", " ").split(), 1):
        if not (match := _ENTRY.fullmatch(entry)):
            raise UnbraidError(
                f"{KEYS_VARIABLE}: entry {position} is not NAME:KEY. "
                "Give a lower-case name and a key of 16 characters or more."
            )
        if owners.setdefault(match[2], match[1]) != match[1]:
            raise UnbraidError(f"{KEYS_VARIABLE}: entry {position} repeats a key. Give each name its own.")
    return owners

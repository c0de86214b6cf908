"""Where a command's result goes."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from adapters.cli.terminal import say
from adapters.exports import Anonymizer, Channels, write
from adapters.exports.writing import replacing
from disentangler import UnbraidError


@dataclass(frozen=True)
class Output:
    format: str | None
    path: Path | None
    """None for standard output."""
    anonymize: bool

    @property
    def on_screen(self) -> bool:
        return self.path is None and sys.stdout.isatty()

    def write(self, channels: Channels, anonymizer: Anonymizer | None, complete: bool = True) -> None:
        """An incomplete result does not replace a file, but is put beside it."""
        format = self.format or ("text" if self.on_screen else "jsonl")
        if self.path is None:
            write(channels, format, sys.stdout.buffer, anonymizer)
            return
        path = self.path
        while not complete and path.is_file():
            path = path.with_name(f"partial-{path.name}")
        with replacing(path) as file:
            write(channels, format, file, anonymizer)
        if path != self.path:
            say(f"warning: {self.path} is unchanged, because the result is incomplete. It is in {path}.")


def refuse_overwriting(output: Path | None, inputs: Iterable[str | Path]) -> None:
    if output and output.is_file():
        for path in (Path("/dev/stdin" if given == "-" else given) for given in inputs):
            if path.exists() and path.samefile(output):
                raise UnbraidError(f"{output}: this is an input, and is never overwritten. Write elsewhere.")

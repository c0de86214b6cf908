"""What commands tell the user on standard error: problems and progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import typer

from adapters.exports import Problem
from adapters.exports.writers.grouped import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 1.0
"""Seconds of work before a progress bar appears."""


def say(line: str) -> None:
    print(printable(" ".join(line.splitlines())), file=sys.stderr)


class Problems:
    """The `report` for `open_feeds`. Leaving its block after a failure exits with status 1."""

    def __init__(self) -> None:
        self.failed = False

    def __call__(self, problem: Problem) -> None:
        self.failed |= problem.failure
        say(f"{'error' if problem.failure else 'warning'}: {problem.text}")

    def __enter__(self) -> "Problems":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self.failed and kind is None:
            raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Gives a function of the current step and the share done. Only long work on a terminal shows."""
    started = time.monotonic()
    bar: Progress | None = None

    def update(step: str, share: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _PATIENCE and sys.stderr.isatty():
            from rich import console, progress

            bar = progress.Progress(
                console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            bar.add_task(step, total=1)
            stack.enter_context(bar)
        if bar:
            bar.update(bar.task_ids[0], description=step, completed=share)

    with ExitStack() as stack:
        yield update

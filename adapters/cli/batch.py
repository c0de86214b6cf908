"""`predict` and `convert`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import Annotated

import typer

from adapters.cli.options import Inputs, shared_options
from adapters.cli.output import Output, refuse_overwriting
from adapters.cli.terminal import Problems, progress_bar
from adapters.exports import Anonymizer, Channel, Channels, Feed, ReadOptions, Row, open_feeds
from adapters.exports.predicting import ModelChoice, predicted, without_context
from adapters.exports.workers import Workers
from adapters.exports.writers import pieces
from disentangler import UnbraidError

app = typer.Typer()

Jobs = Annotated[
    int, typer.Option("--jobs", "-j", min=-1, metavar="N", help="Processes to use; -1 for one on each core.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Spread the channels over this Dask scheduler's workers."),
]


@app.command()
@shared_options
def predict(
    inputs: Inputs,
    choice: ModelChoice,
    destination: Output,
    options: ReadOptions,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Separate exported chat into conversations."""
    if jobs == 0:
        raise UnbraidError("--jobs 0: give 1 or more, or -1 for one on each core.")
    workers = Workers(jobs, scheduler)
    if jobs == 1 and not scheduler:
        choice.load()  # A bad model should not wait for a long read to be told.

    def labelled(feeds: list[Feed]) -> Channels:
        channels = predicted(feeds, choice, workers)
        return without_context(feeds, channels) if destination.format == "links" else channels

    _process(inputs, options, destination, workers, "Separating", labelled, also_read=[choice.name])


@app.command()
@shared_options
def convert(inputs: Inputs, destination: Output, options: ReadOptions) -> None:
    """Change an export's format, keeping its labels."""

    def unchanged(feeds: list[Feed]) -> Channels:
        if destination.format in ("links", "markdown", "qa") and not any(feed.labelled for feed in feeds):
            raise UnbraidError(
                f"--format {destination.format} needs labels, and the input has none. Use `predict`."
            )
        return ((feed.channel, feed.rows()) for feed in feeds)

    _process(inputs, options, destination, Workers(), "Writing", unchanged)


def _process(
    inputs: list[str],
    options: ReadOptions,
    destination: Output,
    workers: Workers,
    step: str,
    channels_of: Callable[[list[Feed]], Channels],
    also_read: Iterable[str] = (),
) -> None:
    refuse_overwriting(destination.path, [*inputs, *also_read])
    with Problems() as problems, ExitStack() as stack:
        with progress_bar() as show:
            feeds = stack.enter_context(
                open_feeds(inputs, options, problems, workers, partial(show, "Reading"))
            )
        if problems.failed and not feeds:
            return
        refuse_overwriting(destination.path, feeds.findings.files)
        anonymizer = None
        if destination.anonymize:
            anonymizer = Anonymizer(chain.from_iterable(map(Feed.messages, feeds)), feeds.findings.people)
        channels = channels_of(feeds)
        if not destination.on_screen:
            show = stack.enter_context(progress_bar())
            channels = _shown(channels, sum(feed.count for feed in feeds), partial(show, step))
        destination.write(channels, anonymizer, complete=not problems.failed)


def _shown(
    channels: Channels, total: int, show: Callable[[float], None]
) -> Iterator[tuple[Channel, Iterator[Row]]]:
    done = 0

    def counted(piece: list[Row]) -> list[Row]:
        nonlocal done
        done += len(piece)
        show(done / total)
        return piece

    for channel, rows in channels:
        yield channel, chain.from_iterable(map(counted, pieces(rows)))

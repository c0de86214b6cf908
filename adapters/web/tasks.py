"""A run from its input to its stored result. This happens in a worker process."""

import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec

from adapters.exports import Channel, Problem, ReadOptions, Row, open_feeds, transcript
from adapters.exports.threads import label_by_threads
from adapters.web.models import Offer, Setting
from adapters.web.stored import ChannelRows, labelled_rows, people, save_assignments, save_people, save_rows
from adapters.web.views import numbered, numbering, titles, view_of
from adapters.web.workspace import ChannelSummary, Run, RunFolder, write_whole
from disentangler import Assignment, Transcript, UnbraidError, load_model
from disentangler.holdback import DISCORD_POLICY
from disentangler.validation import (
    SCORE_TITLES,
    Report,
    Scores,
    assign_all,
    match_conversations,
    score,
    validate_with_assignments,
)

Labels = Literal["file", "threads", "none"]

MAX_MESSAGES = 2_000_000
MAX_WARNINGS = 50
_PROGRESS_SECONDS = 0.1


@dataclass(frozen=True)
class Order:
    folder: RunFolder
    source: Path | RunFolder | None
    """A file of the server's own or an earlier run; None for the upload in the folder."""
    reading: ReadOptions
    offer: Offer
    settings: Mapping[str, Setting]
    adapt: bool
    labels: Labels


class _Tracker:
    """Keeps the run's record current, for the pages to poll."""

    def __init__(self, folder: RunFolder) -> None:
        self.run, self._folder, self._saved = folder.load(), folder, 0.0

    def progress(self, step: str, share: float) -> None:
        if step != self.run.step or time.monotonic() - self._saved > _PROGRESS_SECONDS:
            self.run.step, self.run.share, self._saved = step, float(share), time.monotonic()
            self._folder.save(self.run)


def perform(order: Order) -> Run:
    folder, tracker = order.folder, _Tracker(order.folder)
    run = tracker.run
    tracker.progress("Reading", 0)
    channels = [(channel, _gold(order.labels, channel, rows)) for channel, rows in _read(order, tracker)]
    transcripts = [transcript(*channel) for channel in channels]
    for number, (channel, rows) in enumerate(channels):
        save_rows(folder, number, (channel, rows))
        run.channels.append(ChannelSummary(channel.name, len(rows)))
    if run.task in ("train", "validate") and not any(chat.conversations for chat in transcripts):
        raise UnbraidError(
            "It has no labels; a conversation with a confidence is only a guess. "
            "Choose Annotate to label it, or take its threads as labels."
        )
    tracker.progress("Loading the model, which compiles on first use", 0)
    if run.task == "train":
        _train(order, transcripts, tracker)
        return run
    model = order.offer.load(order.settings)
    if run.task == "validate":
        report, found = validate_with_assignments(model, transcripts, tracker.progress)
        rival = "single-pass" if order.offer.name == "classic" else "classic"
        theirs = assign_all(
            load_model(rival),
            transcripts,
            lambda _, share: tracker.progress(f"Comparing with {rival}", share),
        )
        run.report = _shown(report, {rival: score(transcripts, theirs)})
        if (header := order.offer.header) and run.name in header.training_data:
            run.warnings.append(f"This model learnt from {run.name}, so these scores flatter it.")
    else:
        found = assign_all(model, transcripts, tracker.progress)
    for number, (chat, assignments) in enumerate(zip(transcripts, found, strict=True)):
        tracker.progress("Preparing the view", number / len(transcripts))
        _store_channel(folder, run, number, chat, assignments)
    return run


def _read(order: Order, tracker: _Tracker) -> list[ChannelRows]:
    if isinstance(order.source, RunFolder):
        save_people(order.folder, people(order.source))
        return labelled_rows(order.source)
    problems: list[Problem] = []
    progress = partial(tracker.progress, "Reading")
    # From inside the upload, files are called what the user calls them.
    with (
        _temporary_files_in(order.folder.scratch),
        chdir(order.folder.upload),
        open_feeds(_inputs(order), order.reading, problems.append, progress=progress) as feeds,
    ):
        if sum(feed.count for feed in feeds) > MAX_MESSAGES:
            raise UnbraidError(f"The workbench takes {MAX_MESSAGES:,} messages. Use the command line.")
        channels = [(feed.channel, list(feed.rows())) for feed in feeds]
    problems.sort(key=lambda problem: not problem.failure)
    if not channels:
        raise UnbraidError(problems[0].text)
    save_people(order.folder, feeds.findings.people)
    tracker.run.warnings = [problem.text for problem in problems[:MAX_WARNINGS]]
    return channels


def _inputs(order: Order) -> list[Path]:
    """One file is read whatever it is called, as on the command line. Several are read as a folder."""
    if isinstance(order.source, Path):
        return [order.source]
    uploaded = list(Path().iterdir())
    return uploaded if len(uploaded) == 1 else [Path()]


def _gold(labels: Labels, channel: Channel, rows: list[Row]) -> list[Row]:
    if labels == "threads":
        replied_to = {row.message.reply_to for row in rows if row.message.reply_to}
        return list(label_by_threads(channel, rows, replied_to))
    # A conversation that comes with a confidence was written by `predict`, and is a guess.
    return [row if labels == "file" and row.confidence is None else Row(row.message) for row in rows]


@contextmanager
def _temporary_files_in(folder: Path) -> Iterator[None]:
    """A cancelled worker is killed, and would leave chat text behind in the system's folder."""
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = usual


def _train(order: Order, transcripts: Sequence[Transcript], tracker: _Tracker) -> None:
    run = tracker.run
    if any(chat.platform == "discord" for chat in transcripts):
        run.warnings.append(DISCORD_POLICY)
    trained = order.offer.train(transcripts, order.settings, order.adapt, run.name, tracker.progress)
    write_whole(order.folder.model, trained.file.to_bytes())
    if trained.held_back:
        run.report = _shown(trained.held_back, {"before": trained.start} if trained.start else {})
    else:
        run.warnings.append("There were too few labels to hold some back for a score.")


def _store_channel(
    folder: RunFolder, run: Run, number: int, chat: Transcript, assignments: Sequence[Assignment]
) -> None:
    view = view_of(list(map(Row.assigned, chat.messages, assignments)))
    labels = [chat.conversations.get(message.id) for message in chat.messages]
    if run.task == "annotate":
        folder.start_labels(number, numbered(labels))
    else:
        save_assignments(folder, number, assignments)
    if run.task == "validate":
        gold = numbering(labels)
        view.gold = numbered(labels)
        view.gold_titles = titles(chat.messages, view.gold)
        view.paired = {found: gold[label] for found, label in match_conversations(chat, assignments).items()}
        run.channels[number] = ChannelSummary(run.channels[number].name, len(chat.conversations))
    folder.file("view", number).write_bytes(view.to_json())


def _shown(report: Report, baselines: dict[str, Scores]) -> dict[str, Any]:
    extra = {"titles": SCORE_TITLES, "baselines": baselines}
    shown: dict[str, Any] = msgspec.to_builtins(msgspec.structs.asdict(report) | extra)
    return shown

"""From paths to channels."""

import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from adapters.exports.discovery import Discovery, Task
from adapters.exports.gathering import gather, gather_to_disk
from adapters.exports.records import Channel, Problem, ReadOptions, Report, Row
from adapters.exports.sources import Findings, Reading, Source
from adapters.exports.spool import Feed
from adapters.exports.workers import Workers, shares
from disentangler import Transcript, UnbraidError

Input = str | Path | Source
EVERYTHING = ReadOptions()
IN_THIS_PROCESS = Workers()


class Export(list[Feed]):
    """Every channel of the inputs."""

    def __init__(self, feeds: Iterable[Feed], findings: Findings) -> None:
        super().__init__(feeds)
        self.findings = findings


def strictly(problem: Problem) -> None:
    if problem.failure:
        raise UnbraidError(problem.text)
    logging.getLogger(__name__).warning(problem.text)


@contextmanager
def open_feeds(
    inputs: Iterable[Input],
    options: ReadOptions = EVERYTHING,
    report: Report = strictly,
    workers: Workers = IN_THIS_PROCESS,
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Export]:
    """Read files, folders, zips or `-` once. What does not fit in memory waits in a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="unbraid-") as folder:
        scratch, findings = Path(folder), Findings()
        tasks = _tasks(inputs, options, scratch, findings)
        feeds: list[Feed] = []
        total = sum(task.source.size for task in tasks) or 1
        if workers.jobs == 1 or len(tasks) == 1:
            feeds, found = gather(tasks, options, scratch, lambda done: progress(done / total))
            findings.absorb(found)
        else:
            calls = [
                (share, options, scratch) for share in shares(tasks, lambda t: t.source.size, total // 32)
            ]
            for done, (gathered, found) in enumerate(workers.locally(gather_to_disk, calls), 1):
                feeds += gathered
                findings.absorb(found)
                progress(done / len(calls))
        export = Export(_joined(feeds, options), findings)
        for problem in dict.fromkeys([*findings.problems, *_omissions(export, options)]):
            report(problem)
        yield export


def _tasks(inputs: Iterable[Input], options: ReadOptions, scratch: Path, findings: Findings) -> list[Task]:
    discovery = Discovery(scratch)
    tasks: dict[object, Task] = {}
    for given in inputs:
        source = given if isinstance(given, Source) else Source(Path(given), str(given))
        reading = Reading(source, options, findings)
        with reading.guarded():
            for task in discovery.tasks(reading):
                tasks.setdefault(task.source.identity, task)
    return list(tasks.values())


def _joined(feeds: list[Feed], options: ReadOptions) -> list[Feed]:
    """Join the parts of each channel, and give different channels that share an id a number each."""
    joined: dict[tuple[str, ...], Feed] = {}
    for feed in feeds:
        channel = feed.channel
        # Slack's channel ids hold across workspaces, and not every layout names the workspace.
        key = (
            channel.platform,
            channel.id,
            channel.file or ("" if channel.platform == "slack" else channel.server),
        )
        whole = joined.setdefault(key, Feed(channel, [], options.labels == "threads"))
        whole.pages += feed.pages
        if whole.channel.name == channel.id:
            whole.channel = replace(whole.channel, name=channel.name)
    seen: Counter[str] = Counter()
    # A channel with a platform's own id keeps it.
    for feed in sorted(joined.values(), key=lambda feed: bool(feed.channel.file)):
        id = feed.channel.id
        while seen[feed.channel.id]:
            seen[id] += 1
            feed.channel = replace(feed.channel, id=f"{id}~{seen[id]}")
        seen[feed.channel.id] = 1
    return [feed for feed in joined.values() if feed.pages]


def _omissions(export: Export, options: ReadOptions) -> Iterator[Problem]:
    findings = export.findings
    if findings.withheld:
        count = len(findings.withheld)
        yield Problem(
            f"Private channels and direct messages left out: {count}. Add --private to read them.", False
        )
    unknown = [name for name in options.channels if not any(c.answers_to(name) for c in findings.channels)]
    for name in unknown:
        known = ", ".join(sorted({channel.name for channel in findings.channels})[:20])
        yield Problem(f"--channel {name}: the input has no such channel. It has: {known or 'none'}.")
    if not export and not unknown and not any(problem.failure for problem in findings.problems):
        yield Problem("No messages were found in the input, or none that the filters let through.", False)


def transcript(channel: Channel, rows: Iterable[Row]) -> Transcript:
    """A link that came with a confidence is a model's guess, and is not taken for gold."""
    held = list(rows)
    ids = Counter(row.message.id for row in held)
    if len(ids) < len(held):
        raise UnbraidError(
            f"{channel.file or channel.name}: the id {ids.most_common(1)[0][0]} is on several messages. "
            "Give each message an id of its own."
        )
    links = {
        row.message.id: known
        for row in held
        if row.links and row.confidence is None and (known := tuple(filter(ids.__contains__, row.links)))
    }
    conversations = {row.message.id: str(row.conversation) for row in held if row.conversation is not None}
    return Transcript(channel.id, [row.message for row in held], conversations, links, channel.platform)


def read_transcripts(
    inputs: Iterable[Input], options: ReadOptions = EVERYTHING, report: Report = strictly
) -> list[Transcript]:
    """Every channel of the inputs, whole, with its labels."""
    with open_feeds(inputs, options, report) as feeds:
        if any(row.confidence is not None for feed in feeds for row in islice(feed.rows(), 100)):
            report(
                Problem(
                    "These labels came from `predict`. Unless you corrected them, they are not gold.", False
                )
            )
        return [transcript(feed.channel, feed.rows()) for feed in feeds]

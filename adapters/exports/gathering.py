"""Reads files into a spool, keeping what the options ask for. This is the part that `--jobs` spreads."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from adapters.exports.discovery import Task
from adapters.exports.limits import MAX_TEXT
from adapters.exports.recognition import reader_for, why_unknown
from adapters.exports.records import Batch, Channel, ReadOptions, Row
from adapters.exports.sources import BadInput, Findings, Reading
from adapters.exports.spool import Feed, Spool, spilled

_BLANK_ENOUGH = 10_000


def gather(
    tasks: Iterable[Task], options: ReadOptions, scratch: Path, progress: Callable[[int], None]
) -> tuple[list[Feed], Findings]:
    """`progress` is told how many bytes have been read."""
    spool, findings = Spool(scratch), Findings()
    done = 0
    for task in tasks:
        reading = Reading(task.source, options, findings)
        size, counted = task.source.size, 0
        for channel, rows in _batches(task, reading):
            spool.add(channel, rows, reading.unpacked - counted)
            counted = reading.unpacked
            progress(done + min(size, reading.unpacked))
        done += size
    return spool.feeds(), findings


def gather_to_disk(tasks: Iterable[Task], options: ReadOptions, scratch: Path) -> tuple[list[Feed], Findings]:
    """For another process, which should hand back no rows."""
    feeds, findings = gather(tasks, options, scratch, lambda done: None)
    return spilled(feeds, scratch), findings


def _batches(task: Task, reading: Reading) -> Iterator[Batch]:
    if task.channel and not _wanted(task.channel, task, reading):
        return
    with reading.guarded():
        if task.reader:
            batches = task.reader(reading)
        elif reader := reader_for(reading):
            batches = _unless_blank(reader(reading))
        elif task.expected:
            raise BadInput(why_unknown(reading))
        else:
            return
        for channel, rows in batches:
            if _wanted(channel, task, reading):
                yield channel, _kept(rows, reading)
            elif not channel.file:  # Discord's and Slack's own files hold one channel each.
                return


def _wanted(channel: Channel, task: Task, reading: Reading) -> bool:
    options = reading.options
    if options.channels:
        reading.findings.channels.add(channel)
        return any(map(channel.answers_to, options.channels))
    if channel.private and channel.platform == "slack" and not (options.private or task.named):
        reading.findings.withheld.add(channel.name)
        return False
    return True


def _kept(rows: list[Row], reading: Reading) -> list[Row]:
    since, until = reading.options.since, reading.options.until
    if since:
        rows = [row for row in rows if row.message.timestamp >= since]
    if until:
        rows = [row for row in rows if row.message.timestamp < until]
    too_long = [row.message.id for row in rows if len(row.message.text) > MAX_TEXT]
    for id in too_long:
        reading.skip(f"message {id}", f"it is longer than the limit of {MAX_TEXT:,} characters")
    return [row for row in rows if len(row.message.text) <= MAX_TEXT] if too_long else rows


def _unless_blank(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Hold batches back until there is some text. Pictures alone, or a bot's embeds, are not blanks."""
    held: list[Batch] = []
    blanks = 0
    for batch in batches:
        held.append(batch)
        messages = [row.message for row in batch[1]]
        blanks += sum(
            not (message.text.strip() or message.attachments or message.bot) for message in messages
        )
        if any(message.text.strip() for message in messages):
            blanks = 0
            break
        if blanks > _BLANK_ENOUGH or len(held) > 100:
            break
    if blanks:
        raise BadInput(
            "every message in it is blank. If a Discord bot made it, switch on that bot's Message Content "
            "intent in the developer portal and export again."
        )
    yield from held
    yield from batches

"""Compares a platform's recent history with what is stored."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

from msgspec.structs import replace

from bot.events import Channel, Deleted, Edited, Event, Posted, ThreadDeleted
from bot.platform import DeniedError, GoneError, Platform, PlatformError, RateLimitedError
from storage import channels, messages
from storage.records import StoredMessage

T = TypeVar("T")

RETRY_SECONDS = (1.0, 5.0, 20.0)
# Discord's history is asked for by id, which holds the time only to the millisecond.
_EDGE = timedelta(milliseconds=1)


def begin(db: Connection, channel: Channel, recheck: timedelta) -> tuple[datetime, list[StoredMessage]]:
    """From when to read, and what is stored since. That time is kept until `finish`, through any crash."""
    stored = channels.find(db, channel)
    if stored is None or stored.watched_since is None:
        raise PlatformError("The channel is no longer watched.")
    after = max(stored.watched_since, stored.newest - recheck) if stored.newest else stored.watched_since
    stored.unread_since = after = min(after, stored.unread_since or after)
    channels.save(db, stored)
    return after, messages.after(db, stored.key, after)


def finish(db: Connection, channel: Channel) -> None:
    if stored := channels.find(db, channel):
        stored.unread_since = None
        channels.save(db, stored)


async def differences(
    platform: Platform, channel: Channel, after: datetime, stored: Sequence[StoredMessage]
) -> list[Event]:
    """The events that were missed."""

    async def timeline(thread: str | None) -> dict[str, Posted]:
        return {
            posted.message.id: posted async for posted in platform.history(channel, thread, after - _EDGE)
        }

    found = await _patiently(partial(timeline, None))
    threads = set(await _patiently(partial(platform.threads, channel, after - _EDGE)))
    events: list[Event] = []
    for thread in sorted(threads | {each.thread for each in stored if each.thread}):
        try:
            found |= await _patiently(partial(timeline, thread))
        except GoneError:
            events.append(ThreadDeleted(channel, thread))
    deleted = []
    for each in stored:
        if posted := found.pop(each.message.id, None):
            if posted.message.text != each.message.text:
                events.append(Edited(channel, posted.message))
        elif each.message.timestamp >= after:
            deleted.append(each.message.id)
    if deleted:
        events.append(Deleted(channel, tuple(deleted)))
    return events + [replace(posted, live=False) for posted in found.values()]


def in_order(missed: list[Event], held: list[Event]) -> list[Event]:
    """Missed changes, then all new messages as they were written, then the changes that were held."""
    posts = {event.message.id: event for event in missed + held if isinstance(event, Posted)}
    # Ids break ties, and rise with time on both platforms.
    ordered = sorted(
        posts.values(), key=lambda each: (each.message.timestamp, len(each.message.id), each.message.id)
    )
    before, later = ([event for event in part if not isinstance(event, Posted)] for part in (missed, held))
    return [*before, *ordered, *later]


async def _patiently(ask: Callable[[], Awaitable[T]]) -> T:
    pauses = iter(RETRY_SECONDS)
    while True:
        try:
            return await ask()
        except RateLimitedError as error:
            await asyncio.sleep(error.retry_after)
        except PlatformError as error:
            if isinstance(error, DeniedError | GoneError) or (pause := next(pauses, None)) is None:
                raise
            await asyncio.sleep(pause)

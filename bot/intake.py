"""Lets in the events of watched channels, and after an outage reads the gap back before any newer event."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Mapping
from datetime import timedelta

from bot import backfill
from bot.events import Channel, ChannelDeleted, Edited, Event, Posted, ServerLeft, ThreadDeleted
from bot.pipeline import Pipeline
from bot.platform import GoneError, Platform, PlatformError
from bot.tasks import Tasks, log_fault
from storage.database import StorageError

log = logging.getLogger(__name__)

WAITING = 100_000
"""Events that can wait in memory. Past this, new messages are dropped and read back later."""
READERS = 4
"""Channels whose history is read at once."""

_Key = tuple[str, str, str]


class Intake:
    def __init__(
        self, pipeline: Pipeline, platforms: Mapping[str, Platform], recheck: timedelta, counts: Counter[str]
    ) -> None:
        self.tasks = Tasks()
        self.watched: dict[_Key, Channel] = {}
        self.problems: dict[_Key, str] = {}
        """By channel, why its history could not be read."""
        self._pipeline, self._platforms, self._recheck, self._counts = pipeline, platforms, recheck, counts
        self._held: dict[_Key, list[Event]] = {}
        self._held_count = 0
        self._reading: dict[_Key, asyncio.Task[None]] = {}
        self._overflowed: set[_Key] = set()
        self._readers = asyncio.Semaphore(READERS)

    def __len__(self) -> int:
        return self._held_count + len(self._pipeline)

    def submit(self, event: Event) -> None:
        self._counts["events"] += 1
        match event:
            case Posted() if event.channel.key not in self.watched:
                return
            case Posted() if len(self) >= WAITING or event.channel.key in self._overflowed:
                self._counts["events_dropped"] += 1
                if event.channel.key not in self._overflowed:
                    self._overflow(event.channel)
                return
            case Posted() | Edited() | ThreadDeleted() if event.channel.key in self._held:
                # A deletion need not wait: its tombstone keeps the message out.
                self._held[event.channel.key].append(event)
                self._held_count += 1
                return
            case ChannelDeleted():
                self.unwatch(event.channel)
            case ServerLeft():
                for channel in self.channels(event.platform, [event.server]):
                    self.unwatch(channel)
        self._pipeline.put(event)

    def channels(self, platform: str, servers: Collection[str] | None = None) -> list[Channel]:
        return [
            channel
            for channel in self.watched.values()
            if channel.platform == platform and (servers is None or channel.server in servers)
        ]

    def unwatch(self, channel: Channel) -> None:
        self._stop_reading(channel)
        self.watched.pop(channel.key, None)
        self.problems.pop(channel.key, None)
        self._release(channel)
        self._pipeline.tags.cancel(channel)

    def is_reading(self, channel: Channel) -> bool:
        return channel.key in self._reading

    def hold(self, channel: Channel) -> None:
        self._held.setdefault(channel.key, [])

    def resume(self, channel: Channel) -> None:
        """Nothing was missed."""
        if channel.key not in self._reading:
            self._release(channel)

    def catch_up(self, channel: Channel) -> None:
        if platform := self._platforms.get(channel.platform):
            self._stop_reading(channel)
            self.hold(channel)
            self._reading[channel.key] = self.tasks.start(self._catch_up(platform, channel))

    def retry(self) -> None:
        """Try again where history could not be read."""
        for key in self.problems.keys() - self._held.keys():
            self.catch_up(self.watched[key])

    def _overflow(self, channel: Channel) -> None:
        """Let go of the channel's waiting messages too: history has them all."""
        self._held[channel.key] = [each for each in self._take_held(channel) if not isinstance(each, Posted)]
        self._held_count += len(self._held[channel.key])
        self.catch_up(channel)
        self._overflowed.add(channel.key)

    def _stop_reading(self, channel: Channel) -> None:
        self._overflowed.discard(channel.key)
        if reading := self._reading.pop(channel.key, None):
            reading.cancel()

    def _take_held(self, channel: Channel) -> list[Event]:
        held = self._held.get(channel.key, [])
        self._held[channel.key] = []
        self._held_count -= len(held)
        return held

    def _release(self, channel: Channel) -> None:
        for event in self._take_held(channel):
            self._pipeline.put(event)
        del self._held[channel.key]

    async def _catch_up(self, platform: Platform, channel: Channel) -> None:
        key, database = channel.key, self._pipeline.database
        try:
            async with self._readers:
                await self._pipeline.settled()
                self._overflowed.discard(key)
                after, stored = await database.write(backfill.begin, channel, self._recheck)
                missed = await backfill.differences(platform, channel, after, stored)
                for event in backfill.in_order(missed, self._take_held(channel)):
                    self._pipeline.put(event)
                await self._pipeline.settled()
                await database.write(backfill.finish, channel)
            self.problems.pop(key, None)
        except GoneError:
            del self._reading[key]
            self.submit(ChannelDeleted(channel))
            return
        except (PlatformError, StorageError) as error:
            self.problems[key] = str(error)
            log.warning("The history of %s channel %s was not read: %s", channel.platform, channel.id, error)
        except Exception as error:
            self.problems[key] = "Something went wrong; the log has the details."
            log_fault("reading a channel's history", error)
        del self._reading[key]
        self._release(channel)

"""Sends markers at each platform's pace, apart from storing."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime, timedelta

from bot.events import Channel
from bot.ledger import Tag
from bot.markers import MARKERS
from bot.platform import DeniedError, GoneError, Platform, PlatformError, RateLimitedError
from bot.tasks import Tasks
from bot.times import Clock

log = logging.getLogger(__name__)

LANE = 100
"""Tags that can wait under one rate limit."""

_Lane = deque[tuple[Tag, datetime]]


class TagQueue:
    """A lane for each rate limit, worked by a task for as long as it holds anything."""

    def __init__(
        self,
        platforms: Mapping[str, Platform],
        stale: timedelta,
        clock: Clock,
        counts: Counter[str],
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self.tasks = Tasks()
        self.denied: dict[tuple[str, str, str], str] = {}
        """By channel, why tagging has stopped there."""
        self._platforms, self._stale, self._clock, self._counts = platforms, stale, clock, counts
        self._sleep = sleep
        self._lanes: dict[tuple[str, ...], _Lane] = {}

    def __len__(self) -> int:
        return sum(map(len, self._lanes.values()))

    def put(self, tags: Iterable[Tag]) -> None:
        for tag in tags:
            channel = tag.address.channel
            platform = self._platforms.get(channel.platform)
            if platform is None or channel.key in self.denied:
                continue
            name = channel.key[:2] if platform.pace.per_server else channel.key
            if name not in self._lanes:
                self._lanes[name] = deque()
                self.tasks.start(self._work(platform, name))
            lane = self._lanes[name]
            lane.append((tag, self._clock()))
            if len(lane) > LANE:
                # A missing marker does less harm than a wrong one that stays.
                lane.remove(next((waiting for waiting in lane if not waiting[0].remove), lane[0]))
                self._counts["tags_dropped"] += 1

    def cancel(self, channel: Channel) -> None:
        """Drop what waits for a channel, and forget that it was denied."""
        self.denied.pop(channel.key, None)
        for lane in self._lanes.values():
            for waiting in [each for each in lane if each[0].address.channel.key == channel.key]:
                lane.remove(waiting)

    async def _work(self, platform: Platform, name: tuple[str, ...]) -> None:
        lane = self._lanes[name]
        try:
            while lane:
                tag, queued = lane.popleft()
                if not tag.remove and self._clock() - queued > self._stale:
                    self._counts["tags_dropped"] += 1
                    continue
                try:
                    await self._send(platform, tag)
                except RateLimitedError as error:
                    lane.appendleft((tag, queued))
                    await self._sleep(error.retry_after)
                await self._sleep(platform.pace.seconds)
        finally:
            del self._lanes[name]

    async def _send(self, platform: Platform, tag: Tag) -> None:
        channel = tag.address.channel
        try:
            await (platform.unreact if tag.remove else platform.react)(tag.address, MARKERS[tag.marker])
            self._counts["tags_sent"] += 1
        except RateLimitedError:
            raise
        except DeniedError as error:
            self.cancel(channel)
            self.denied[channel.key] = str(error)
            log.warning("Tagging has stopped in %s channel %s: %s", channel.platform, channel.id, error)
        except PlatformError as error:
            self._counts["tags_dropped"] += 1
            if not isinstance(error, GoneError):
                log.info("A marker was not set in %s channel %s: %s", channel.platform, channel.id, error)

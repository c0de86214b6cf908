"""The bot as an adapter sees it."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count

from bot import housekeeping
from bot.commands.context import Services
from bot.commands.dispatch import answer, run, suggest
from bot.config import Config
from bot.events import Channel, Event, ServerLeft
from bot.intake import Intake
from bot.pipeline import Pipeline
from bot.platform import Platform
from bot.replies import Reply
from bot.requests import Request
from bot.sorter import Sorter
from bot.tag_queue import TagQueue
from bot.tasks import Tasks, log_fault
from bot.times import Clock, utc_now
from disentangler import Model, load_model
from disentangler.engine import warm_up
from storage import channels
from storage.database import Database, StorageError

log = logging.getLogger(__name__)

_COUNTERS = (
    *("events", "events_dropped", "events_failed", "storage_errors", "commands", "commands_failed"),
    *("messages_stored", "messages_edited", "messages_erased", "tags_sent", "tags_dropped"),
)


class Bot:
    def __init__(self, config: Config, database: Database, model: Model, clock: Clock) -> None:
        self._counts = counts = Counter[str]()
        self._platforms: dict[str, Platform] = {}
        self._tags = TagQueue(self._platforms, timedelta(seconds=config.tagging.stale_seconds), clock, counts)
        self.pipeline = Pipeline(database, Sorter(model, config, clock), self._tags, counts)
        recheck = timedelta(hours=config.history.recheck_hours)
        self._intake = Intake(self.pipeline, self._platforms, recheck, counts)
        self._services = Services(config, clock, self.pipeline, self._intake, self._platforms)
        self._chores = Tasks()

    @classmethod
    @asynccontextmanager
    async def open(cls, config: Config, clock: Clock | None = None) -> AsyncIterator["Bot"]:
        """On leaving, what is queued is stored and every task is stopped."""
        # Compiling at the first message would hold the database's lock for seconds.
        model = await asyncio.to_thread(lambda: warm_up(load_model(config.model)))
        async with Database.open(config.database_path) as database:
            bot = cls(config, database, model, clock or utc_now)
            for stored in await database.read(channels.all_channels):
                if stored.watched:
                    bot._intake.watched[stored.channel.key] = stored.channel
            bot._chores.start(bot._keep_house())
            try:
                yield bot
            finally:
                await bot._chores.stop()
                await bot._intake.tasks.stop()
                await bot.pipeline.close()
                await bot._tags.tasks.stop()

    def attach(self, platform: Platform) -> None:
        """Call it before connecting. The platform's events are held until `connected`."""
        self._platforms[platform.name] = platform
        self.disconnected(platform.name)

    def connected(self, platform: str, servers: Collection[str] | None = None, missed: bool = True) -> None:
        """Let events in again, after reading the gap back if any may have been `missed`."""
        for channel in self._intake.channels(platform, servers):
            (self._intake.catch_up if missed else self._intake.resume)(channel)

    def disconnected(self, platform: str, servers: Collection[str] | None = None) -> None:
        for channel in self._intake.channels(platform, servers):
            self._intake.hold(channel)

    async def present(self, platform: str, account: str, servers: Collection[str]) -> None:
        """Say which servers the bot's account is in. One that it was in before, and is not now, is erased.

        Servers that another account was in are left alone, so a wrong token erases nothing.
        """
        for server in await self.pipeline.database.write(channels.renew_servers, platform, account, servers):
            self.submit(ServerLeft(platform, server))

    def submit(self, event: Event) -> None:
        """Call it in order of arrival. It never waits."""
        self._intake.submit(event)

    def watches(self, channel: Channel) -> bool:
        return channel.key in self._intake.watched

    def watched(self, platform: str) -> list[Channel]:
        return self._intake.channels(platform)

    async def run(self, request: Request) -> Reply:
        """Answer a command, button or message action. A refusal or failure is a reply too."""
        reply = await run(self._services, request)
        self._counts.update(commands=1, commands_failed=int(reply.failed))
        return reply

    async def answer(self, request: Request) -> Reply:
        """As `run`, but a refusal raises UnbraidError."""
        return await answer(self._services, request)

    async def suggest(self, request: Request, typed: str) -> list[tuple[str, str]]:
        """Labels and values that complete a conversation parameter."""
        return await suggest(self._services, request, typed)

    async def drain(self) -> None:
        """Wait until history is read, queued events are stored and markers are sent."""
        owners = self._intake.tasks, self.pipeline.tasks, self._tags.tasks
        while any(owners):
            for tasks in owners:
                await tasks.wait()

    @property
    def problem(self) -> str | None:
        """Why events cannot be stored at present."""
        return self.pipeline.problem

    def metrics(self) -> dict[str, float]:
        """By Prometheus name."""
        return {f"unbraid_{name}_total": self._counts[name] for name in _COUNTERS} | {
            "unbraid_events_waiting": len(self._intake),
            "unbraid_tags_waiting": len(self._tags),
            "unbraid_channels_watched": len(self._intake.watched),
            "unbraid_channels_denied": len(self._tags.denied.keys() | self._intake.problems.keys()),
        }

    async def _keep_house(self) -> None:
        for second in count(1):
            await asyncio.sleep(1)
            try:
                if second % 3600 == 60:
                    # Someone may have granted the missing permission since.
                    self._tags.denied.clear()
                    self._intake.retry()
                    await housekeeping.tidy(self.pipeline)
                await self.pipeline.database.flush()
                if second % 60 == 0:
                    await housekeeping.checkpoint(self.pipeline)
            except StorageError as error:
                if second % 60 == 0:
                    log.error("%s", error)
            except Exception as error:
                log_fault("tidying the database", error)

"""The queue between the platforms and the database."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable, Sequence
from sqlite3 import Connection
from typing import TypeVar

from bot.events import Event
from bot.ledger import Effects
from bot.sorter import Sorter
from bot.tag_queue import TagQueue
from bot.tasks import Tasks, log_fault
from storage.database import Database, StorageError

log = logging.getLogger(__name__)

T = TypeVar("T")

BATCH = 2000
"""Events that have queued up share a transaction, up to this many."""
RETRY_SECONDS = 1.0


class Pipeline:
    def __init__(self, database: Database, sorter: Sorter, tags: TagQueue, counts: Counter[str]) -> None:
        self.database, self.sorter, self.tags = database, sorter, tags
        self.tasks = Tasks()
        self.problem: str | None = None
        """Why events cannot be stored at present."""
        self.needs_checkpoint = True
        self._counts = counts
        self._queue: deque[Event] = deque()
        self._working = self._renewing = self._closing = False
        self._put = self._done = 0
        self._progress = asyncio.Condition()

    def __len__(self) -> int:
        return len(self._queue)

    def put(self, event: Event) -> None:
        self._queue.append(event)
        self._put += 1
        if not self._working:
            self._working = True
            self.tasks.start(self._work())

    async def settled(self) -> None:
        """Wait for the events that are queued now, however many follow them."""
        target = self._put
        async with self._progress:
            await self._progress.wait_for(lambda: self._done >= target)

    async def write(self, work: Callable[..., T], *arguments: object) -> T:
        """Commit `work(connection, effects, *arguments)`, then carry out its effects."""
        effects = Effects()

        def transaction(db: Connection) -> T:
            result = work(db, effects, *arguments)
            self.sorter.engines.outdate(effects.stale)
            return result

        result = await self.database.write(transaction)
        if self.sorter.engines.outdated and not self._renewing:
            self._renewing = True
            self.tasks.start(self._renew())
        self.tags.put(effects.tags)
        self._counts["messages_stored"] += effects.stored
        self._counts["messages_erased"] += effects.erased
        self._counts["messages_edited"] += effects.rewritten
        self.needs_checkpoint |= bool(effects.erased or effects.rewritten or effects.untitled)
        return result

    async def _store(self, events: Sequence[Event]) -> None:
        """Wait out a full disk or a lock, and skip only the events that are themselves at fault."""
        while True:
            try:
                await self.write(self.sorter.apply, events)
                break
            except StorageError as error:
                self._counts["storage_errors"] += 1
                if self._closing:
                    raise
                if self.problem != str(error):
                    log.error("%s Events wait in memory meanwhile.", error)
                self.problem = str(error)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                if len(events) == 1:
                    self._counts["events_failed"] += 1
                    log_fault(f"storing a {type(events[0]).__name__} event, which is skipped", error)
                else:
                    await self._store(events[: len(events) // 2])
                    await self._store(events[len(events) // 2 :])
                return
        if self.problem:
            log.warning("The database takes events again.")
            self.problem = None

    async def close(self) -> None:
        """Store what is queued, if the database will take it."""
        self._closing = True
        await self.tasks.wait()

    async def _work(self) -> None:
        try:
            while self._queue:
                batch = [self._queue.popleft() for _ in range(min(len(self._queue), BATCH))]
                await self._store(batch)
                self._done += len(batch)
                async with self._progress:
                    self._progress.notify_all()
        except StorageError as error:
            log.error("%s Messages that were not stored will be read back at the next start.", error)
        finally:
            self._working = False

    async def _renew(self) -> None:
        """Each step queues for the writing thread, so events are stored in between."""
        engines = self.sorter.engines
        try:
            while engines.outdated and not self._closing:
                await self.database.read_between_writes(engines.renew)
        finally:
            self._renewing = False

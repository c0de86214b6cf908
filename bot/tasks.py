"""Background tasks with an owner."""

import asyncio
import logging
import traceback
from collections.abc import Coroutine

log = logging.getLogger(__name__)


def log_fault(doing: str, error: BaseException) -> None:
    """Log where an unexpected error came from, but not its text, which could quote a message."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s while %s.\n%s", type(error).__name__, doing, frames.rstrip())


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def __bool__(self) -> bool:
        return bool(self._running)

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)
        return task

    async def wait(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def stop(self) -> None:
        for task in self._running:
            task.cancel()
        await self.wait()

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault("working in the background", error)

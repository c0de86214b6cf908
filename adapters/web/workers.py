"""Does the heavy work in other processes, so that it holds up no request and can be stopped at once."""

import asyncio
import logging
import shutil
import traceback
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process

from adapters.web.workspace import Run, RunFolder
from disentangler import UnbraidError

T = TypeVar("T")
log = logging.getLogger(__name__)

AT_ONCE = {"training": 2, "runs": 4, "requests": 4}
"""Each lane has its own queue, so a request never waits behind training."""
_STOPPED = "The server stopped before this was done. Start it again."


def _traced(work: Callable[[], T]) -> T:
    try:
        return work()
    except Exception as error:
        # A traceback does not survive the way back from the worker, but a note does.
        error.add_note(traceback.format_exc())
        raise


class Workers:
    def __init__(self) -> None:
        self._lanes = {lane: CapacityLimiter(count) for lane, count in AT_ONCE.items()}
        self._working: dict[str, asyncio.Task[None]] = {}

    async def call(self, work: Callable[[], T], lane: str = "requests") -> T:
        """`work` must be picklable. Cancelling the caller kills its process."""
        try:
            return await to_process.run_sync(
                partial(_traced, work), cancellable=True, limiter=self._lanes[lane]
            )
        except KeyboardInterrupt as error:  # Ctrl+C reaches the workers too, and comes back as their answer.
            raise OSError(_STOPPED) from error
        except BrokenWorkerProcess as error:
            log.exception("A worker process failed")
            raise OSError("The worker process died, perhaps for lack of memory") from error

    def start(self, folder: RunFolder, run: Run, work: Callable[[], Run]) -> None:
        folder.save(run)
        task = self._working[run.id] = asyncio.create_task(self._see_through(folder, run, work))
        task.add_done_callback(lambda _: self._working.pop(run.id))

    def current(self, run: Run) -> Run:
        """A run that says it is running, with nobody at work on it, was cut off."""
        if run.state == "running" and run.id not in self._working:
            run.state, run.error = "failed", _STOPPED
        return run

    async def wait(self, run_id: str) -> None:
        if task := self._working.get(run_id):
            await asyncio.wait([task])

    async def cancel(self, run_id: str) -> None:
        if task := self._working.get(run_id):
            task.cancel()
        await self.wait(run_id)

    async def close(self) -> None:
        for run_id in list(self._working):
            await self.cancel(run_id)

    async def _see_through(self, folder: RunFolder, run: Run, work: Callable[[], Run]) -> None:
        try:
            run = await self.call(work, "training" if run.task == "train" else "runs")
            run.state = "done"
        except (UnbraidError, OSError) as error:
            run.state, run.error = "failed", str(error)
        except Exception:
            log.exception("Run %s failed", run.id)
            run.state, run.error = "failed", "Unbraid failed unexpectedly. The server's log has the details."
        finally:
            await asyncio.to_thread(shutil.rmtree, folder.scratch, ignore_errors=True)
        folder.save(run)

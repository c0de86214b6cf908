"""Runs independent calls in this process, on several cores, or on a Dask cluster, and keeps their order."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from disentangler import UnbraidError

T = TypeVar("T")


def shares(items: Iterable[T], weight: Callable[[T], int], size: int) -> Iterator[list[T]]:
    """Runs of items that each weigh `size` or a little more."""
    share, filled = [], 0
    for item in items:
        share.append(item)
        filled += weight(item)
        if filled >= size:
            yield share
            share, filled = [], 0
    if share:
        yield share


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    """Processes on this machine; -1 for one a core."""
    scheduler: str | None = None

    def locally(self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        from joblib import Parallel, delayed

        parallel = Parallel(self.jobs, return_as="generator", batch_size=1, max_nbytes=None)
        results: Iterator[T] = parallel(delayed(function)(*arguments) for arguments in calls)
        return results

    def anywhere(self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        return (
            _on_cluster(self.scheduler, function, calls) if self.scheduler else self.locally(function, calls)
        )


def _on_cluster(address: str, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UnbraidError("--scheduler needs Dask. Install it with: pip install 'unbraid[dask]'") from None
    # The messages have to travel to the workers somehow.
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnbraidError(
            f"--scheduler {address}: no Dask scheduler answers there. Check the address."
        ) from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise UnbraidError(f"--scheduler {address}: it has no workers. Start some with `dask worker`.")
        running: deque[Any] = deque()
        try:
            for arguments in calls:
                running.append(client.submit(partial(function, *arguments), pure=False))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except (KilledWorker, CancelledError, ImportError, RuntimeError) as error:
            raise UnbraidError(
                f"--scheduler {address}: the cluster gave up ({type(error).__name__}). Check its logs, and "
                "that the scheduler and every worker have this release of Unbraid."
            ) from error

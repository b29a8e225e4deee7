"""Spreads unrecorded searches over all cores: each is a job for a pool of processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from concurrent.futures import wait as wait_for
from functools import cache
from typing import TypeVar

import loky

from engine.errors import SearchLensError
from searchlens.registry.plugins import load_once, plugin_versions

T = TypeVar("T")
Job = TypeVar("Job")
IDLE_SECONDS = 30
_one_at_a_time = threading.Lock()


def on_all_cores(
    job: Callable[[Job], T],
    searches: Sequence[Job],
    wait: Callable[[float], None],
    humble: bool = False,
) -> Iterator[T]:
    """The results, in order. `wait` may raise to stop; jobs not yet begun are then dropped.

    `humble` jobs take only the time that other processes leave.
    """
    if loky.cpu_count() == 1:
        for search in searches:
            with _one_at_a_time:
                wait(0)
                result = job(search)
            yield result
        return
    futures: list[Future[T]] = []
    try:
        with _one_at_a_time:
            futures += (_pool(humble).submit(_do, job, s, plugin_versions()) for s in searches)
        for future in futures:
            while wait_for([future], 0.1).not_done:
                wait(0)
            yield future.result()
    except BrokenExecutor:
        _pool.cache_clear()
        raise SearchLensError(
            "A process that was searching was killed. Free some memory, or set "
            "LOKY_MAX_CPU_COUNT=1 to search in the main process only."
        ) from None
    finally:
        for future in futures:
            future.cancel()


@cache
def _pool(humble: bool) -> Executor:
    """One for all threads. Unlike multiprocessing's, it does not run the user's script again."""
    return new_pool(loky.cpu_count(), humble)


def new_pool(processes: int, humble: bool = False) -> Executor:
    pool: Executor = loky.ProcessPoolExecutor(
        processes, timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(), humble)
    )
    return pool


def _serve(parent: int, humble: bool) -> None:
    """A worker leaves Ctrl-C to the run, and ends with its parent, even one that is killed."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        threading.Thread(target=follow, daemon=True).start()
        os.nice(19 if humble else 0)


def _do(job: Callable[[Job], T], search: Job, plugins: list[tuple[str, int]]) -> T:
    load_once(plugins)
    return job(search)

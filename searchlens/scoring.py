"""Scores heuristics on all cores: each search is a job for a pool of processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from concurrent.futures import wait as wait_for
from functools import cache

import loky

from engine.errors import SearchLensError
from engine.execution import try_out
from engine.heuristics.relay import free_caller
from engine.heuristics.source import example_for
from engine.heuristics.trials import Report, report_of, with_code, write_report
from engine.models.base import Request
from engine.record import Fault, Reply, Trial
from engine.sandbox.system import choose_walls
from engine.spec import Spec
from searchlens.plugins import load_installed, load_plugin, plugin_versions

IDLE_SECONDS = 30
_one_at_a_time = threading.Lock()
_loaded_here: set[tuple[str, int]] = set()


class Scorer:
    """The sandbox behind the model interface, so that its reports are journalled."""

    # So a generation's requests go out together, and a pause loses no finished report.
    remote = True

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        return Reply(write_report(score(request.prompt, request.question.options, wait)))


def score(
    code: str, searches: Sequence[Spec], wait: Callable[[float], None] = lambda seconds: None
) -> Report:
    """How these searches go with this code as their heuristic. They must need no real model."""
    choose_walls(trusted=code == example_for(searches[0].task).code)
    return report_of(results_of([with_code(search, code) for search in searches], wait))


def results_of(searches: Sequence[Spec], wait: Callable[[float], None]) -> Iterator[Trial | Fault]:
    if loky.cpu_count() == 1:
        for search in searches:
            with _one_at_a_time:
                wait(0)
                result = try_out(search, free_caller(search))
            yield result
        return
    # Most bad code fails at once, and an endless loop should cost its time limit only once.
    for batch in (searches[:1], searches[1:]):
        jobs = []
        try:
            for job in (jobs := _submit(batch)):
                while wait_for([job], 0.1).not_done:
                    wait(0)
                yield job.result()
        except BrokenExecutor:
            _pool.cache_clear()
            raise SearchLensError(
                "A process that was scoring heuristics was killed. Free some memory, or set "
                "LOKY_MAX_CPU_COUNT=1 to use no such processes."
            ) from None
        finally:
            for job in jobs:
                job.cancel()


@cache
def _pool() -> Executor:
    """One for all threads. Unlike multiprocessing's, it does not run the user's script again."""
    pool: Executor = loky.ProcessPoolExecutor(
        loky.cpu_count(), timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(),)
    )
    return pool


def _submit(searches: Sequence[Spec]) -> list[Future[Trial | Fault]]:
    with _one_at_a_time:
        return [
            _pool().submit(_search, search, plugin_versions(search.task)) for search in searches
        ]


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to the run, and ends with its parent, even one that is killed."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        threading.Thread(target=follow, daemon=True).start()


def _search(search: Spec, plugins: list[tuple[str, int]]) -> Trial | Fault:
    load_installed()
    for plugin in plugins:
        if plugin not in _loaded_here:
            load_plugin(plugin[0])
            _loaded_here.add(plugin)
    return try_out(search, free_caller(search))

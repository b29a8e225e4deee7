"""Where a sweep's runs are made: in processes on this machine, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any, NamedTuple

import loky

from engine.errors import BadInput, SearchLensError
from searchlens.registry.processes import new_pool

MAX_WORKERS, CLUSTER_SECONDS = 256, 20


class Workforce(NamedTuple):
    # None for a serial sweep, which needs no other process.
    executor: Executor | None
    width: int
    is_cluster: bool = False
    # Whether the user chose the width. If not, runs that wait for a real model may be more.
    is_chosen: bool = True


@contextmanager
def workforce(
    workers: int | None, cluster: str | None, only_here: bool = False
) -> Iterator[Workforce]:
    """`only_here` is for runs that call a function which no other process has."""
    if cluster and only_here:
        raise BadInput("A cluster cannot call a function of this process. Put it in a plug-in.")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise BadInput(f"There can be 1 to {MAX_WORKERS} workers, not {workers}.")
    if cluster:
        with _connected(cluster) as client:
            # Twice the threads, so that none waits while a result is stored.
            width = workers or 2 * sum(client.nthreads().values())
            yield Workforce(client.get_executor(pure=False), width, is_cluster=True)
    elif (width := workers or loky.cpu_count()) == 1 or only_here:
        yield Workforce(None, workers or 1, is_chosen=bool(workers))
    else:
        pool: Any = new_pool(width)
        try:
            yield Workforce(pool, width, is_chosen=bool(workers))
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise BadInput(
            "A cluster needs Dask. In the SearchLens folder, run: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=CLUSTER_SECONDS, set_as_default=False)
    except ValueError:
        raise BadInput(
            "That is not a valid scheduler address. Write it like tcp://HOST:8786."
        ) from None
    except OSError:
        raise SearchLensError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_SECONDS)
        except TimeoutError:
            raise SearchLensError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from None
        yield client

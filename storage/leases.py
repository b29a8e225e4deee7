"""A live run belongs to one worker. The system frees a file lock the moment its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from storage.database import Database


@contextmanager
def lease(database: Database, run_id: str, patience: float = 0) -> Iterator[bool]:
    """Yields whether the run's lease could be had, and holds it meanwhile."""
    lock = FileLock(database.locks / run_id)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def is_held(database: Database, run_id: str, patience: float) -> bool:
    if not (database.locks / run_id).exists():
        return False
    with lease(database, run_id, patience) as unheld:
        return not unheld


def retire_lease(database: Database, run_id: str) -> None:
    """Remove the lock's file. Safe only once no worker can take the run any further."""
    with suppress(OSError):
        (database.locks / run_id).unlink()

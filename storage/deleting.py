"""Deleting runs: to the trash, from which they can be restored, or for good."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, exists, select

from engine.errors import BadInput
from storage.database import Database
from storage.defaults import drop_unused_defaults
from storage.leases import is_held, retire_lease
from storage.passages import release_passages
from storage.programs import forget_program
from storage.runs import select_runs, set_fields
from storage.schema import beliefs, investigations, nodes, runs

TRASH_DAYS = 30


def trash_runs(database: Database, ids: Collection[str]) -> None:
    fields = {"deleted": True, "trashed_at": datetime.now(UTC).isoformat()}
    with _while_idle(database, ids) as connection:
        for run_id in ids:
            set_fields(connection, run_id, fields)


def restore_runs(database: Database, ids: Collection[str]) -> int:
    """Returns how many of them were still in the trash."""
    with database.writing() as connection:
        found = [run_id for run_id in ids if _is_trashed(connection, run_id)]
        for run_id in found:
            set_fields(connection, run_id, {"deleted": False, "trashed_at": None})
    return len(found)


def empty_trash(database: Database, ids: Collection[str]) -> None:
    """Those of them that have been restored meanwhile are spared."""
    with database.reading() as connection:
        found = [run_id for run_id in ids if _is_trashed(connection, run_id)]
    delete_runs(database, found)


def empty_old_trash(database: Database) -> None:
    limit = (datetime.now(UTC) - timedelta(TRASH_DAYS)).isoformat()
    old = select_runs(database, runs.c.trashed_at < limit, runs.c.owner == database.owner)
    delete_runs(database, [run.id for run in old])


def delete_runs(database: Database, ids: Collection[str]) -> None:
    """All or none. A run that has branches is only hidden, until the last of them is deleted."""
    if not ids:
        return
    blank: dict[str, Any] = {"deleted": True, "trashed_at": None}
    blank |= {"name": "", "notes": "", "bookmarks": []}
    with _while_idle(database, ids) as connection:
        for run_id in _with_rollouts(connection, ids):
            set_fields(connection, run_id, blank)
            for derived in (nodes, beliefs, investigations):
                connection.execute(delete(derived).where(derived.c.run_id == run_id))
            forget_program(connection, run_id)
            _remove_unneeded(connection, run_id)
    for run_id in ids:
        retire_lease(database, run_id)
    database.shrink()


def _with_rollouts(connection: Connection, ids: Collection[str]) -> list[str]:
    """Rollouts come before their run, as they may be its branches."""
    found = list(ids)
    for run_id in found:
        found += connection.scalars(select(runs.c.id).where(runs.c.rollout_of == run_id))
    return list(dict.fromkeys([*reversed(found[len(ids) :]), *ids]))


@contextmanager
def _while_idle(database: Database, ids: Collection[str]) -> Iterator[Connection]:
    """A transaction in which none of them has a worker. One that starts finds its run gone."""

    def check(patience: float) -> None:
        for run_id in ids:
            if is_held(database, run_id, patience):
                raise BadInput(f"Run {run_id} is running, so nothing was deleted. Pause it first.")

    # A worker that is just stopping has to write, so it is waited for outside the transaction.
    check(patience=1)
    with database.writing() as connection:
        check(patience=0.1)
        yield connection


def _is_trashed(connection: Connection, run_id: str) -> bool:
    return bool(connection.scalar(select(runs.c.trashed_at).where(runs.c.id == run_id)))


_child = runs.alias()
_UNNEEDED = select(runs.c.id, runs.c.parent, runs.c.defaults).where(
    runs.c.deleted, runs.c.trashed_at.is_(None), ~exists().where(_child.c.parent == runs.c.id)
)


def _remove_unneeded(connection: Connection, run_id: str | None) -> None:
    """The run, and then each deleted ancestor that was kept only for its sake."""
    while run_id and (run := connection.execute(_UNNEEDED.where(runs.c.id == run_id)).first()):
        release_passages(connection, run.id)
        connection.execute(delete(runs).where(runs.c.id == run.id))
        drop_unused_defaults(connection, run.defaults)
        run_id = run.parent

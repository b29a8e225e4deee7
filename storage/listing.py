"""Every run in a few words each. Reading whole runs is too slow for a list of thousands."""

from typing import Any, NamedTuple

from sqlalchemy import select

from storage.database import Database
from storage.runs import IS_LISTED, field_named, find_run, visible_to
from storage.schema import runs


class ListedRun(NamedTuple):
    id: str
    name: str
    notes: str
    created_at: str
    task: str
    method: str
    model: str
    simulated: bool
    status: str
    steps: int
    calls: int
    parent: str | None
    fork_step: int | None
    owner: str
    recipe: str | None
    caption: str
    task_title: str
    method_title: str
    origin: str | None


def _listed(database: Database, order: list[Any], *conditions: Any) -> list[ListedRun]:
    query = select(*map(field_named, ListedRun._fields)).where(*conditions).order_by(*order)
    with database.reading() as connection:
        return list(map(ListedRun._make, connection.execute(query).all()))


def listed_runs(database: Database) -> list[ListedRun]:
    """Newest first, and without rollouts."""
    found = _listed(database, [runs.c.created_at.desc()], visible_to(database), IS_LISTED)
    # Only `find_run` can tell a run that is running from one that was interrupted.
    return [
        run._replace(status=find_run(database, run.id).status) if run.status == "running" else run
        for run in found
    ]


def listed_trash(database: Database) -> list[ListedRun]:
    """One's own, the last deleted first."""
    order = [runs.c.trashed_at.desc(), runs.c.created_at.desc()]
    return _listed(database, order, runs.c.trashed_at.is_not(None), runs.c.owner == database.owner)

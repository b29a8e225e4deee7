"""The list of runs: creating, finding, changing and deleting them."""

import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from numbers import Integral
from typing import Any

import msgspec
from msgspec import Struct, field
from sqlalchemy import Connection, RowMapping, exists, func, insert, literal, select, update

from engine.defaults.first_release import completed
from engine.errors import BadInput
from engine.record.spec import Bookmark, Defaults, Display, Limits, Spec
from engine.record.steps import Grade, Tally
from engine.strict_json import dumps, loads
from storage.database import Database
from storage.defaults import read_defaults, store_defaults
from storage.leases import lease
from storage.schema import lineage, runs

ENDED = ("solved", "failed", "finished")
JSON_FIELDS: dict[str, Any] = {
    "spec": Spec,
    "display": Display,
    "limits": Limits,
    "base_urls": dict,
}
JSON_FIELDS |= {"bookmarks": list[Bookmark], "grade": Grade | None}
EVERY_STEP, IDS_AT_ONCE = 2**62, 900
# The owner of the runs that visitors' lessons need: all visitors can open them, and the host
# cannot. No list shows them, as they would bury a visitor's own.
ALL_VISITORS = "all visitors"
IS_LISTED = ~runs.c.deleted & runs.c.rollout_of.is_(None) & (runs.c.owner != ALL_VISITORS)
READ_ONLY = "This run is the host's, and read-only here. Branch it, or start one of your own."


class RunInfo(Struct, kw_only=True):
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    name: str = ""
    notes: str = ""
    created_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    spec: Spec
    display: Display
    model: str
    simulated: bool
    limits: Limits = field(default_factory=Limits)
    base_urls: dict[str, str] = {}
    parent: str | None = None
    fork_step: int | None = None
    fresh: bool = False
    status: str = "paused"
    message: str = ""
    steps: int = 0
    nodes: int = 0
    expanded: int = 0
    calls: int = 0
    tokens: int = 0
    unparsed: int = 0
    digest: str = ""
    solution: list[Any] | None = None
    cost: float | None = None
    grade: Grade | None = None
    deleted: bool = False
    trashed_at: str | None = None
    owner: str = ""
    bookmarks: list[Bookmark] = []
    rollout_of: str | None = None

    @property
    def is_listed(self) -> bool:
        return not (self.deleted or self.rollout_of)


def progress_of(tally: Tally) -> dict[str, Any]:
    names = ("steps", "nodes", "expanded", "unparsed", "digest")
    return {name: getattr(tally, name) for name in names}


def _columns(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: dumps(value) if name in JSON_FIELDS else value for name, value in fields.items()}


def insert_run(connection: Connection, run: RunInfo) -> None:
    run.owner = connection.info["owner"]
    spec = msgspec.structs.replace(run.spec, defaults=None)
    columns = _columns(msgspec.structs.asdict(run) | {"spec": spec})
    columns["defaults"] = store_defaults(connection, run.spec.defaults)
    connection.execute(insert(runs).values(task=spec.task, method=spec.method, **columns))
    connection.execute(
        insert(lineage).values(run_id=run.id, source_id=run.id, last_step=EVERY_STEP)
    )
    if run.parent:
        inherited = select(
            literal(run.id), lineage.c.source_id, func.min(lineage.c.last_step, run.fork_step)
        ).where(lineage.c.run_id == run.parent)
        connection.execute(insert(lineage).from_select(lineage.columns.keys(), inherited))


def set_fields(connection: Connection, run_id: str, fields: dict[str, Any]) -> None:
    owner = connection.info["owner"]
    own = update(runs).where(runs.c.id == run_id, runs.c.owner == owner)
    if not connection.execute(own.values(_columns(fields))).rowcount and owner:
        raise BadInput(READ_ONLY)


def update_run(database: Database, run_id: str, **fields: Any) -> None:
    with database.writing() as connection:
        set_fields(connection, run_id, fields)


def visible_to(database: Database) -> Any:
    return runs.c.owner.in_(["", database.owner, ALL_VISITORS] if database.owner else [""])


def select_runs(database: Database, *conditions: Any) -> list[RunInfo]:
    with database.reading() as connection:
        query = select(runs).where(visible_to(database), *conditions).order_by(runs.c.created_at)
        rows = connection.execute(query).mappings().all()
        carried = read_defaults(connection, (row["defaults"] for row in rows))
    found = (_run_in(row, carried.get(row["defaults"])) for row in rows)
    return [run if run.owner == database.owner else without_address(run) for run in found]


def without_address(run: RunInfo) -> RunInfo:
    """For other people. An error's message names the server, and repeats what that said."""
    message = "It stopped with an error." if run.status == "error" else run.message
    return msgspec.structs.replace(run, message=message, base_urls={})


def _run_in(row: RowMapping, defaults: Defaults | None) -> RunInfo:
    fields = {
        name: loads(row[name], JSON_FIELDS[name]) if name in JSON_FIELDS else row[name]
        for name in RunInfo.__struct_fields__
    }
    fields["spec"].defaults = defaults
    fields["spec"] = completed(fields["spec"])
    return RunInfo(**fields)


def _checked(database: Database, run: RunInfo) -> RunInfo:
    """A run that says it is running, but has no worker, was interrupted."""
    if run.status != "running":
        return run
    with lease(database, run.id) as unheld:
        # It may have stopped properly since it was read.
        if (
            unheld
            and (run := (select_runs(database, runs.c.id == run.id) or [run])[0]).status
            == "running"
        ):
            own = "Its worker stopped unexpectedly. Resume it."
            run.status = "interrupted"
            run.message = "Its program stopped unexpectedly." if run.display.origin else own
    return run


def field_named(name: str) -> Any:
    """A column of `runs`, or a field of its spec or its display."""
    if name in runs.c:
        return runs.c[name]
    holder = runs.c.spec if name in Spec.__struct_fields__ else runs.c.display
    return func.json_extract(holder, f"$.{name}")


def all_runs(database: Database, **among: Iterable[Any]) -> list[RunInfo]:
    """Oldest first, and without rollouts. Thousands are slow to read, so say which are wanted:
    `task=["game24"]` gives those whose field has one of these values."""
    wanted = (field_named(name).in_(values) for name, values in among.items())
    return [_checked(database, run) for run in select_runs(database, IS_LISTED, *wanted)]


def newest_runs(database: Database, limit: int) -> list[RunInfo]:
    """One's own first."""
    order = (runs.c.owner == database.owner).desc(), runs.c.created_at.desc()
    query = select(runs.c.id).where(visible_to(database), IS_LISTED).order_by(*order).limit(limit)
    with database.reading() as connection:
        ids = connection.scalars(query).all()
    found = runs_by_id(database, ids)
    return [found[run_id] for run_id in ids if run_id in found]


def family_of(database: Database, run_id: str) -> list[RunInfo]:
    """All runs that share an ancestor with it, and itself, oldest first. Hidden ones too."""
    ancestors = select(lineage.c.source_id).where(lineage.c.run_id == run_id)
    relatives = select(lineage.c.run_id).where(lineage.c.source_id.in_(ancestors))
    return [_checked(database, run) for run in select_runs(database, runs.c.id.in_(relatives))]


def find_run(database: Database, reference: str) -> RunInfo:
    """The run with this id, or the only one whose id starts this way."""
    reference = reference.strip().lower()
    # A range, as LIKE would read the whole table.
    starts = runs.c.id.between(reference, f"{reference}~")
    found = select_runs(database, ~runs.c.deleted, starts) if reference.isalnum() else []
    if len(found) != 1:
        cause = "Several runs start with" if found else "There is no run"
        where = "among the host's or yours" if database.owner else f"in {database.path.name}"
        raise BadInput(f"{cause} '{reference[:40]}' {where}. `searchlens runs` lists their ids.")
    return _checked(database, found[0])


def runs_by_id(database: Database, ids: Iterable[str]) -> dict[str, RunInfo]:
    """Those that exist, hidden ones too."""
    wanted, found = list(ids), dict[str, RunInfo]()
    for start in range(0, len(wanted), IDS_AT_ONCE):
        some = select_runs(database, runs.c.id.in_(wanted[start : start + IDS_AT_ONCE]))
        found |= {run.id: _checked(database, run) for run in some}
    return found


def is_taken(database: Database, run_id: str) -> bool:
    """Even by a run that is hidden, or someone else's."""
    with database.reading() as connection:
        return bool(connection.scalar(select(exists().where(runs.c.id == run_id))))


def visitors_runs(database: Database) -> dict[str, list[str]]:
    """The ids of each visitor's runs, those in the trash too."""
    kept = ~runs.c.deleted | runs.c.trashed_at.is_not(None)
    query = select(runs.c.owner, runs.c.id).where(runs.c.owner != "", kept)
    owned: dict[str, list[str]] = {}
    with database.reading() as connection:
        for owner, run_id in connection.execute(query):
            owned.setdefault(owner, []).append(run_id)
    return owned


def ancestry(database: Database, run_id: str) -> list[RunInfo]:
    """The run and its ancestors, deleted ones too, nearest first."""
    sources = select(lineage.c.source_id).where(lineage.c.run_id == run_id)
    by_id = {run.id: run for run in select_runs(database, runs.c.id.in_(sources))}
    line = [by_id[run_id]]
    while parent := line[-1].parent:
        line.append(by_id[parent])
    return line


def family_lines(family: Iterable[RunInfo]) -> dict[str, list[str]]:
    """For each run: its ancestors' ids and its own, from the top down."""
    parents = {run.id: run.parent for run in family}
    lines = {run_id: [run_id] for run_id in parents}
    for line in lines.values():
        while parent := parents[line[0]]:
            line.insert(0, parent)
    return lines


def stop_at(database: Database, run_id: str) -> int | None:
    """The step after which the run's worker has been told to pause."""
    with database.reading() as connection:
        step: int | None = connection.scalar(select(runs.c.stop_at).where(runs.c.id == run_id))
    return step


def check_step(run: RunInfo, step: int) -> None:
    if not (isinstance(step, Integral) and 0 <= step <= run.steps):
        raise BadInput(f"Run {run.id} has no step {step}. Its steps are 0 to {run.steps}.")

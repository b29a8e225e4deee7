"""The sweeps' part of the public Python API."""

import sys
from pathlib import Path
from typing import Any

from engine.errors import BadInput
from engine.text import read_file
from searchlens.api.exporting import write_file
from searchlens.api.handle import FilePath
from searchlens.api.progress import progress_bar
from searchlens.config.keys import ApiKey
from searchlens.location import DatabasePath, open_database
from searchlens.running.connection import PerRole
from searchlens.sweeps import results
from searchlens.sweeps.estimate import estimate, estimate_words
from searchlens.sweeps.file import MAX_BYTES
from searchlens.sweeps.plan import Plan, plan_sweep
from searchlens.sweeps.running import AGAIN, Sweeping
from searchlens.sweeps.workforce import workforce
from storage.database import Database


def _planned(file: FilePath, db: DatabasePath) -> tuple[Database, Plan]:
    path = Path(file).expanduser()
    text, database = read_file(path, MAX_BYTES), open_database(db)
    return database, plan_sweep(database, text, path)


def estimate_sweep(file: FilePath, *, db: DatabasePath = None) -> dict[str, Any]:
    """How many runs, calls and tokens a sweep still needs. It calls no real model."""
    return estimate(*_planned(file, db))


def sweep(
    file: FilePath,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    output: FilePath | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
) -> list[dict[str, Any]]:
    """Record those of a sweep's runs that are not yet recorded. Returns a summary of each."""
    target = Path(output).expanduser() if output else None
    if target and not (target.suffix.lower() == ".csv" and target.parent.is_dir()):
        raise BadInput(
            f"Cannot write {target}. Give a name that ends in .csv, in a folder that exists."
        )
    database, plan = _planned(file, db)
    sweeping = Sweeping(database, plan, base_url, api_key)
    with workforce(workers, cluster) as force:
        print(estimate_words(estimate(database, plan)), file=sys.stderr)
        with progress_bar(plan.info.name, "runs", len(plan.jobs) - sweeping.done) as bar:
            try:
                sweeping.work(force, bar.update)
            except KeyboardInterrupt as stop:
                stop.add_note(AGAIN)
                raise
    if sweeping.shortfall:
        print(sweeping.shortfall, file=sys.stderr)
    runs = results.summaries(database, plan.info, plan.limits, sweeping.new_calls)
    if target:
        write_file(target, results.as_csv(runs))
    return runs

"""The API for many runs: sweeps, a data set's evaluation, and their results as one frame."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import BadInput
from engine.text import read_file
from searchlens.api.exporting import write_file
from searchlens.api.handle import FilePath, Run, open_run
from searchlens.api.progress import progress_bar
from searchlens.config.keys import ApiKey
from searchlens.exporting.figures import to_csv
from searchlens.location import DatabasePath, open_database
from searchlens.registry.plugins import plug_in_function
from searchlens.running.connection import PerRole
from searchlens.sweeps import accuracy
from searchlens.sweeps.data import as_file
from searchlens.sweeps.estimate import estimate, estimate_words
from searchlens.sweeps.file import MAX_BYTES, MAX_RUNS, as_text, read_sweep
from searchlens.sweeps.plan import Plan, plan_sweep
from searchlens.sweeps.results import as_csv, summaries
from searchlens.sweeps.running import AGAIN, Sweeping
from searchlens.sweeps.tables.comparison import comparison_of
from searchlens.sweeps.tables.shelf import path_of, table_text
from searchlens.sweeps.workforce import workforce
from storage.database import Database
from storage.results import COLUMNS, read_results

if TYPE_CHECKING:
    import pandas


def _planned(file: FilePath | Mapping[str, Any], db: DatabasePath) -> tuple[Database, Plan]:
    if isinstance(file, Mapping):
        text, path = as_text(file), Path.cwd() / "sweep"
    else:
        text = read_file(path := Path(file).expanduser(), MAX_BYTES)
    database = open_database(db)
    return database, plan_sweep(database, text, path)


def estimate_sweep(
    file: FilePath | Mapping[str, Any], *, db: DatabasePath = None
) -> dict[str, Any]:
    """Estimate how many runs, calls and tokens a sweep still needs. It calls no real model."""
    return estimate(*_planned(file, db))


def sweep(
    file: FilePath | Mapping[str, Any],
    *,
    workers: int | None = None,
    cluster: str | None = None,
    output: FilePath | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
) -> list[dict[str, Any]]:
    """Make the runs of a sweep that are not yet recorded, and return a summary of every run.

    `file` is a TOML file, or a dict with the same keys.
    """
    target, (database, plan) = _target(output), _planned(file, db)
    sweeping = _work(Sweeping(database, plan, base_url, api_key), workers, cluster)
    runs = summaries(database, plan.info, plan.limits, sweeping.new_calls)
    if target:
        write_file(target, as_csv(runs))
    return runs


def evaluate(
    data: Any,
    methods: Sequence[str] | str,
    *,
    model: PerRole = "sim",
    limit: int | None = None,
    seeds: int = 1,
    settings: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    grader: Callable[[str, str | None, str], bool | None] | str | None = None,
    reward: Callable[[str, list[str]], Any] | None = None,
    name: str = "",
    estimate_only: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    output: FilePath | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> dict[str, Any]:
    """Run methods over a data set of questions, and return their accuracies and differences.

    `data` is a path, a pandas frame or a list of dicts, and `limit` takes its first problems.
    `grader(answer, gold, question)` replaces the built-in grading, and `reward(question, steps)`
    replaces the evaluator. Runs that use such a function stay in this process, and are made again
    if the function's code changes.
    """
    target, database, given = _target(output), open_database(db), dict(settings or {})
    for setting, own in {"grader": grader, "evaluator": reward}.items():
        if own:
            given[setting] = plug_in_function(setting, own) if callable(own) else own
    path = as_file(database, data)
    fields = {"name": name or path.stem, "file": path, "limit": limit, "seeds": seeds}
    fields |= {"methods": methods, "models": [model or "sim"], "settings": given, "params": params}
    text = as_text(fields | {"limits": {k: _number(v) for k, v in limits.items()}})
    plan = plan_sweep(database, text, path, is_file=False)
    only_here = callable(grader) or bool(reward)
    if estimate_only:
        return estimate(database, plan, only_here)
    sweeping = _work(Sweeping(database, plan, base_url, api_key), workers, cluster, only_here)
    report = accuracy.report_of(accuracy.results_of(database, plan.info, plan.limits))
    if target and report["problems"]:
        write_file(target, to_csv(list(report["problems"][0]), report["problems"]))
    told = {"sweep": plan.info.id, "data": plan.data[0], "skipped": plan.skipped}
    return report | told | {"complete": not sweeping.shortfall}


def paper_table(
    name: FilePath,
    *,
    model: str | None = None,
    larger_model: str | None = None,
    instances: int | None = None,
    seeds: int | None = None,
    settings: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    estimate_only: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    output: FilePath | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> dict[str, Any]:
    """Run the experiment behind a paper's table, and return your results beside the paper's.

    `name` is one from `list_tables`, or the path of a sweep file that has a `[table]`.
    """
    target, database, path = _target(output), open_database(db), path_of(str(name))
    for what, given in {"instances": instances, "seeds": seeds}.items():
        if given is not None and not 1 <= given <= MAX_RUNS:
            raise BadInput(f"There can be 1 to {MAX_RUNS:,} {what}, not {given}.")
    changes = {"instances": instances, "seeds": seeds, "settings": settings, "params": params}
    changes["limits"] = {k: _number(v) for k, v in limits.items() if v is not None}
    text = table_text(path, model, larger_model, changes)
    plan = plan_sweep(database, text, path, is_file=False)
    if estimate_only:
        return estimate(database, plan)
    sweeping = _work(Sweeping(database, plan, base_url, api_key), workers, cluster)
    if target:
        write_file(target, as_csv(summaries(database, plan.info, plan.limits, sweeping.new_calls)))
    report = comparison_of(database, plan.info, read_sweep(text, path.name))
    return report | {"skipped": plan.skipped}


def _number(limit: Any) -> Any:
    """The command line gives limits as text."""
    try:
        return float(limit) if isinstance(limit, str) else limit
    except ValueError:
        raise BadInput(f"A limit must be a number, not '{limit[:40]}'.") from None


def _target(output: FilePath | None) -> Path | None:
    target = Path(output).expanduser() if output else None
    if target and not (target.suffix.lower() == ".csv" and target.parent.is_dir()):
        raise BadInput(
            f"Cannot write {target}. Give a name that ends in .csv, in a folder that exists."
        )
    return target


def _work(
    sweeping: Sweeping, workers: int | None, cluster: str | None, only_here: bool = False
) -> Sweeping:
    plan = sweeping.plan
    with workforce(workers, cluster, only_here) as force:
        print(estimate_words(estimate(sweeping.database, plan, only_here)), file=sys.stderr)
        with progress_bar(plan.info.name, "runs", len(plan.jobs) - sweeping.done) as bar:
            try:
                sweeping.work(force, bar.update)
            except KeyboardInterrupt as stop:
                stop.add_note(AGAIN)
                raise
    if sweeping.shortfall:
        print(sweeping.shortfall, file=sys.stderr)
    return sweeping


def results(runs: Any = None, *, db: DatabasePath = None) -> "pandas.DataFrame":
    """Return a pandas frame with a row for each run, as in the SQL table `results`.

    `runs` is a list of runs, or what `evaluate` or `sweep` returned. The default is all runs.
    """
    import pandas

    listed: Iterable[Any] = runs["problems"] if isinstance(runs, Mapping) else runs or []
    listed = [listed] if isinstance(listed, Run | str) else list(listed)
    ids = [
        x.get("run") or x["id"] if isinstance(x, Mapping) else open_run(x, db=db).id for x in listed
    ]
    own = [run._database for run in listed if isinstance(run, Run)]
    found = read_results(own[0] if own else open_database(db), None if runs is None else ids)
    rows = list(found.values()) if runs is None else [found[id] for id in ids if id in found]
    types = {"correct": "boolean", "generated": "boolean", "f1": "float"}
    return pandas.DataFrame(rows, columns=COLUMNS).astype(types)

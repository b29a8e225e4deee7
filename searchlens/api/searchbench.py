"""SearchBench's part of the public Python API."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from engine.core.params import with_params
from engine.record.spec import Spec
from engine.text import read_file
from searchlens.api.handle import FilePath, Run, open_run
from searchlens.api.progress import progress_bar, work_on
from searchlens.api.searches import resume
from searchlens.config.keys import ApiKey
from searchlens.location import DatabasePath, open_database
from searchlens.running.connection import PerRole
from searchlens.running.create import start_run
from searchlens.searchbench import logs
from searchlens.searchbench import scoreboard as scores
from searchlens.searchbench.profiling import heap_spec, record_heap, slowness_of
from searchlens.searchbench.tries import find_try, summary_fields


def scoreboard(
    count: int | None = None,
    *,
    file: FilePath | None = None,
    methods: Sequence[str] = (),
    tasks: Sequence[str] = (),
    model: PerRole = "sim",
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> list[dict[str, Any]]:
    """Return SearchBench's success rates over the stored runs, by model, method and type.

    With `count` or `file`, that many generated problems of each type, or the file's problems, are
    run first.
    """
    database, text = open_database(db), None if file is None else read_file(Path(file))
    methods, tasks = ([names] if isinstance(names, str) else names for names in (methods, tasks))
    idle = count is None and text is None
    specs = scores.plan(
        methods, tasks, 0 if idle else count, text, model, seed, with_params(settings, params)
    )
    waiting = scores.still_to_run(database, specs)
    base_url = scores.addresses_for(database, specs, base_url)
    with progress_bar("SearchBench", "runs", len(waiting)) as bar:
        for each in waiting:
            if isinstance(each, Spec):
                work_on(
                    database, start_run(database, each, "", base_url, api_key, limits).id, api_key
                )
            else:
                going: dict[str, Any] = {"base_url": base_url, "api_key": api_key, **limits}
                resume(each.id, db=db, **going)
            bar.update()
    imported = logs.by_file(database, tasks) if idle and not methods else []
    own = scores.rows(scores.scored_runs(database, methods, tasks, specs))
    return [*own, *map(logs.row, imported)]


def profile(
    run: Run | str,
    node: int | str | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Record the A* program of a SearchBench run as a search of its own, and say why it is slow.

    `node` chooses one of the run's tries.
    """
    run = open_run(run, db=db)
    database, info = run._database, run._info()
    chosen = find_try(database, info, node)
    heap = record_heap(database, info, chosen, heap_spec(info, chosen, settings or {}))
    about = {"run": heap.id, "model": heap.model, "simulated": heap.simulated}
    about |= summary_fields(database, heap)
    return about | dict(msgspec.to_builtins(slowness_of(database, heap)))

"""SearchLens: a debugger and teaching tool for LLM-guided search.

The names in `__all__`, and those of `searchlens.kit`, are the whole public API.

These arguments mean the same in every function that takes them:

- `run`: a `Run`, or its id.
- `db`: the database file. The default is `SEARCHLENS_DB`, or else `runs.db` in your data folder.
- `model`, `base_url`, `api_key`: a string, or a dict by role, such as
  `{"default": "sim", "evaluator": "exact"}`.
- `settings`: a dict of the task's and the method's settings.
- `params`: a dict of request parameters for a real model, such as `{"top_p": 0.9}`.
- `name`: a name to show in lists.
- `pause_at`: the step at which to pause.
- `**limits`: `max_steps`, `max_calls`, `max_tokens`, `concurrency`, `timeout` and `retries`.
- `ignore`: patterns for text that changes each time a recorded program runs, such as a date.
- `estimate_only`: only say how many calls and tokens the work would take.
- `price`: what a million prompt tokens and a million reply tokens cost, such as `"0.15,0.60"`.
- `workers`, `cluster`, `output`: how many processes to use, the address of a Dask scheduler, and a
  CSV file to write the results to.

Errors are `SearchLensError` or its subclasses. If an error stops a stored run, the error's `run` is
that run, ready for `resume`.
"""

from typing import TYPE_CHECKING, Any

from engine.errors import BadInput, ModelFailure, SearchLensError

__version__ = "0.1.0"

__all__ = [
    "BadInput",
    "ModelFailure",
    "Run",
    "SearchLensError",
    "Trace",
    "branch",
    "causes",
    "compare",
    "compare_agents",
    "delete",
    "deviations",
    "estimate_sweep",
    "evaluate",
    "evolve",
    "export",
    "export_course",
    "fetch",
    "find",
    "fit",
    "generate",
    "import_file",
    "judge",
    "list_lessons",
    "list_methods",
    "list_parts",
    "list_published",
    "list_tables",
    "list_tasks",
    "load_plugin",
    "open_lesson",
    "open_run",
    "paper_table",
    "profile",
    "reask",
    "record",
    "results",
    "resume",
    "roles",
    "run",
    "runs",
    "scoreboard",
    "show",
    "stats",
    "sweep",
    "thinking",
    "trace",
    "verify",
    "why",
]

if TYPE_CHECKING:
    from searchlens.api.debugging import (
        causes,
        compare,
        deviations,
        find,
        reask,
        stats,
        thinking,
        why,
    )
    from searchlens.api.exporting import export
    from searchlens.api.handle import Run, delete, open_run, runs, show
    from searchlens.api.lessons import export_course, list_lessons, open_lesson
    from searchlens.api.published import fetch, list_published
    from searchlens.api.recording import record, roles
    from searchlens.api.searchbench import profile, scoreboard
    from searchlens.api.searches import (
        branch,
        compare_agents,
        evolve,
        fit,
        generate,
        import_file,
        judge,
        resume,
        run,
        verify,
    )
    from searchlens.api.sweeps import estimate_sweep, evaluate, paper_table, results, sweep
    from searchlens.registry.catalogue import list_methods, list_parts, list_tasks
    from searchlens.registry.plugins import load_plugin
    from searchlens.sweeps.tables.shelf import list_tables
    from searchlens.tracing import Trace, trace
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # Loaded on first use, so that `searchlens --help` does not wait for SQLAlchemy.
        from searchlens import tracing
        from searchlens.api import (
            debugging,
            exporting,
            handle,
            lessons,
            published,
            recording,
            searchbench,
            searches,
            sweeps,
        )
        from searchlens.registry import catalogue, plugins
        from searchlens.sweeps.tables import shelf

        plugins.load_installed()
        homes = [handle, searches, catalogue, debugging, exporting, lessons, plugins, searchbench]
        return next(
            getattr(x, name)
            for x in [*homes, sweeps, shelf, published, recording, tracing]
            if hasattr(x, name)
        )

    def __dir__() -> list[str]:
        return __all__

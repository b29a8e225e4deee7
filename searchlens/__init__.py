"""SearchLens: a debugger and teaching tool for LLM-guided search.

The names in `__all__` are the public Python API; docs/python.md describes them.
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
    "evolve",
    "export",
    "find",
    "fit",
    "generate",
    "import_file",
    "judge",
    "list_lessons",
    "list_methods",
    "list_parts",
    "list_tasks",
    "load_plugin",
    "open_lesson",
    "open_run",
    "profile",
    "reask",
    "resume",
    "run",
    "runs",
    "scoreboard",
    "show",
    "stats",
    "sweep",
    "trace",
    "verify",
    "why",
]

if TYPE_CHECKING:
    from searchlens.api import (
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
    from searchlens.catalogue import list_methods, list_parts, list_tasks
    from searchlens.debugging.api import causes, compare, deviations, find, reask, stats, why
    from searchlens.exporting.api import export
    from searchlens.lessons.api import list_lessons, open_lesson
    from searchlens.plugins import load_plugin
    from searchlens.searchbench.api import profile, scoreboard
    from searchlens.stored_run import Run, delete, open_run, runs, show
    from searchlens.sweeps.api import estimate_sweep, sweep
    from searchlens.tracing import Trace, trace
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # Loaded on first use, so that `searchlens --help` does not wait for SQLAlchemy.
        from searchlens import api, catalogue, plugins, stored_run, tracing
        from searchlens.debugging import api as debugger
        from searchlens.exporting import api as exporting
        from searchlens.lessons import api as lessons
        from searchlens.searchbench import api as searchbench
        from searchlens.sweeps import api as sweeps

        plugins.load_installed()
        homes = [stored_run, api, catalogue, debugger, exporting, lessons, plugins, searchbench]
        return next(getattr(x, name) for x in [*homes, sweeps, tracing] if hasattr(x, name))

    def __dir__() -> list[str]:
        return __all__

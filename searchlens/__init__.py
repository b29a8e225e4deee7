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
    "evolve",
    "export",
    "find",
    "fit",
    "generate",
    "import_file",
    "judge",
    "list_methods",
    "list_parts",
    "list_tasks",
    "load_plugin",
    "open_run",
    "profile",
    "reask",
    "resume",
    "run",
    "runs",
    "scoreboard",
    "show",
    "stats",
    "trace",
    "verify",
    "why",
]

if TYPE_CHECKING:
    from searchlens.api import (
        Run,
        branch,
        compare_agents,
        evolve,
        export,
        fit,
        generate,
        import_file,
        judge,
        open_run,
        resume,
        run,
        runs,
        show,
        verify,
    )
    from searchlens.catalogue import list_methods, list_parts, list_tasks
    from searchlens.debugging.api import causes, compare, find, reask, stats, why
    from searchlens.plugins import load_plugin
    from searchlens.searchbench.api import profile, scoreboard
    from searchlens.tracing import Trace, trace
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # Loaded on first use, so that `searchlens --help` does not wait for SQLAlchemy.
        from searchlens import api, catalogue, plugins, tracing
        from searchlens.debugging import api as debugger
        from searchlens.searchbench import api as searchbench

        plugins.load_installed()
        homes = api, catalogue, debugger, plugins, searchbench, tracing
        return next(getattr(home, name) for home in homes if hasattr(home, name))

    def __dir__() -> list[str]:
        return __all__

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
    "branch",
    "compare_agents",
    "evolve",
    "export",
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
    "resume",
    "run",
    "runs",
    "scoreboard",
    "show",
    "verify",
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
        profile,
        resume,
        run,
        runs,
        scoreboard,
        show,
        verify,
    )
    from searchlens.catalogue import list_methods, list_parts, list_tasks
    from searchlens.plugins import load_plugin
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # Loaded on first use, so that `searchlens --help` does not wait for SQLAlchemy.
        from searchlens import api, catalogue, plugins

        plugins.load_installed()
        return next(getattr(m, name) for m in (api, catalogue, plugins) if hasattr(m, name))

    def __dir__() -> list[str]:
        return __all__

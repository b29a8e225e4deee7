"""The problems that searches run on. A file lists its tasks in `TASKS`."""

from collections.abc import Mapping
from typing import Any

from engine.core.settings import read_settings
from engine.errors import BadInput, unknown
from engine.registry import declared, plugin_fault
from engine.tasks.base import Task

# Tasks that are listed only when the extra of the same name has installed their package.
OPTIONAL = {"babyai": "minigrid", "alfworld": "alfworld"}


def all_tasks() -> dict[str, type[Task[Any]]]:
    return declared(__name__, "TASKS")


def find_task(name: str) -> type[Task[Any]]:
    if task := all_tasks().get(key := name.strip().lower()):
        return task
    if key in OPTIONAL:
        raise BadInput(
            f"The task {key} needs the package {OPTIONAL[key]}. In the SearchLens folder, run: "
            f"pip install '.[{key}]'"
        )
    raise BadInput(f"{unknown('task', name, all_tasks())} To use your own, add --plugin FILE.")


def make_task(name: str, text: str, settings: Mapping[str, Any], seed: int = 0) -> Task[Any]:
    """A task whose `world` setting is left empty takes it from the run's seed."""
    kind = find_task(name)
    chosen = read_settings(kind.settings, settings)
    if getattr(chosen, "world", 0) is None:
        chosen = read_settings(kind.settings, {**settings, "world": seed})
    try:
        return kind(text, chosen)
    except Exception as error:
        raise plugin_fault(error) or error from None

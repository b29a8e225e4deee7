"""A search with a sandboxed heuristic, beside the same search with the function called in-process.

Run it from the checkout: python -m benchmarks.sandboxed_heuristic
"""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import searchlens
from engine.record.autohd import Heuristic
from engine.record.steps import Tally, pack
from engine.runner.execution import Execution
from engine.tasks.base import Task
from searchlens.running.create import make_spec

TARGET, REPEATS = 2.0, 5
# The task, the instance and the budget. In the shortest search, starting the sandbox dominates.
CASES = [
    ("blocksworld", searchlens.generate("blocksworld", 1, 1, settings={"blocks": 12})[0], 2000),
    ("cube", searchlens.generate("cube", 1, 0, settings={"length": 20})[0], 2000),
    ("game24", "1 1 2 5", 2000),
    ("cube", searchlens.generate("cube", 1, 0, settings={"length": 20})[0], 200),
    ("cube", searchlens.generate("cube", 1, 0, settings={"length": 20})[0], 20),
]


class InProcess:
    """The peer. It is only ever given the built-in examples."""

    def __init__(self, heuristic: Heuristic, task: Task[Any], seconds: float) -> None:
        self.heuristic, self.seconds, self._task = heuristic, seconds, task
        namespace: dict[str, Any] = {}
        exec(heuristic.code, namespace)
        self._function, self._goal = namespace["heuristic"], task.goal_as_data()

    def values(self, states: Sequence[Any]) -> list[float]:
        return [self._function(self._task.as_data(state), self._goal) for state in states]

    def close(self) -> None:
        pass


def recorded(task: str, text: str, budget: int, db: Path) -> tuple[str, int]:
    options: dict[str, Any] = {"model": "exact", "settings": {"budget": budget}, "db": db}
    summary = searchlens.run(task, text, method="autohd-astar", **options).summary()
    return summary["digest"], summary["expanded"]


def unrecorded(task: str, text: str, budget: int, db: Path) -> tuple[str, int]:
    spec, tally = make_spec(task, text, "autohd-astar", "exact", 0, {"budget": budget}), Tally()
    for step in Execution(spec, {}):
        tally.add(step.change, pack(step.change))
    return tally.digest, tally.expanded


def compare(search: Callable[[], tuple[str, int]]) -> tuple[int, float, float]:
    """Nodes expanded, and the median seconds in-process and sandboxed. The two take turns."""
    seconds: dict[bool, list[float]] = {False: [], True: []}
    results = {search()}
    for sandboxed in [False, True] * REPEATS:
        with (
            nullcontext()
            if sandboxed
            else patch("engine.methods.autohd.evaluator.Program", InProcess)
        ):
            began = time.perf_counter()
            results.add(search())
            seconds[sandboxed].append(time.perf_counter() - began)
    assert len(results) == 1, "the two must take the same steps"
    return results.pop()[1], median(seconds[False]), median(seconds[True])


def main() -> None:
    print(f"{os.cpu_count()} cores; medians of {REPEATS}; the target is at most {TARGET:g}x.\n")
    print("| Task | Expanded | Mode | In-process | Sandboxed | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for (task, text, budget), mode in product(CASES, (recorded, unrecorded)):
            nodes, peer, ours = compare(partial(mode, task, text, budget, Path(folder, "runs.db")))
            ratio = f"{ours / peer:.2f}x" + (" (a miss)" if ours / peer > TARGET else "")
            times = f"{1000 * peer:.0f} ms | {1000 * ours:.0f} ms"
            print(f"| {task} | {nodes:,} | {mode.__name__} | {times} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()

"""The eleven problem types of SearchBench. Each file that lists `TASKS` is one."""

from engine.registry import built_in

TASKS = sorted(built_in(__name__, "TASKS"), key=lambda task: task.position)

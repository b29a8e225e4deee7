"""Records a model's own A* as a run, and sets its work beside the reference's."""

from collections.abc import Mapping
from typing import Any

import msgspec

from engine.analysis.searchbench.slowness import Slowness, slowness
from engine.errors import BadInput
from engine.methods.searchbench import WATCH, WatchSettings
from engine.methods.searchbench.running import read_heap_log
from engine.record.spec import Spec
from engine.runner.specs import load_task
from engine.tasks.searchbench.problem import Problem
from searchlens.config.recipes import Recipe
from searchlens.config.sharing import NO_CODE, is_shared
from searchlens.running.create import make_spec, start_run
from searchlens.running.worker import Worker
from searchlens.searchbench.tries import Try, tries_of
from storage.database import Database
from storage.history import read_calls, read_steps, read_tree
from storage.runs import ENDED, RunInfo, all_runs, find_run


def seconds_allowed(run: RunInfo) -> float:
    """An imported run has no settings."""
    seconds: float = run.spec.settings_at(run.steps).get("seconds", WatchSettings().seconds)
    return seconds


def heap_spec(run: RunInfo, chosen: Try, settings: Mapping[str, Any]) -> Spec:
    """It names the run's model, which it never calls, so that its label is the author's."""
    given = {"seconds": seconds_allowed(run), **settings}
    text, models = chosen.attempt.input or run.spec.input, run.spec.models_at(run.steps)
    if run.display.origin:
        models = {"default": f"openai:{run.model.removeprefix('openai:')}"}
    spec = make_spec(run.spec.task, text, Recipe(WATCH.name), models, run.spec.seed, given)
    return msgspec.structs.replace(spec, program=chosen.attempt.code)


def all_heaps(database: Database) -> list[RunInfo]:
    return all_runs(database, method=[WATCH.name])


def recorded_heap(database: Database, spec: Spec) -> RunInfo | None:
    return next((run for run in all_heaps(database) if run.spec == spec), None)


def heaps_of(database: Database, run: RunInfo, among: list[RunInfo]) -> list[RunInfo]:
    """The ended recordings of its programs on its own instance, whatever their limits."""
    programs = {each.attempt.code for each in tries_of(database, run).values() if each.attempt.code}
    return [
        heap
        for heap in among
        if heap.spec.program in programs and heap.spec.input == run.spec.input
        if heap.status in ENDED
    ]


def record_heap(database: Database, run: RunInfo, chosen: Try, spec: Spec) -> RunInfo:
    if (heap := recorded_heap(database, spec)) and heap.status in ENDED:
        return heap
    if run.display.origin and is_shared():
        raise BadInput(
            NO_CODE.format("an imported program is not run. Install SearchLens to run it")
        )
    name = f"{chosen.name} of {run.id[:4]}" if chosen.attempt.stage else f"from {run.id[:4]}"
    heap = heap or start_run(database, spec, name)
    Worker(database, heap.id).work(stop_at=None)
    return find_run(database, heap.id)


def slowness_of(database: Database, heap: RunInfo) -> Slowness:
    problem, [call] = load_task(heap.spec), read_calls(database, heap.id)
    assert isinstance(problem, Problem)
    tree = read_tree(database, heap.id, heap.steps)
    reference = read_steps(database, heap.id, heap.steps, heap.steps)[0].why.reference
    assert reference
    return slowness(problem, heap.spec.program, read_heap_log(call.reply), reference, tree)

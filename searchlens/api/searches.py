"""The API for starting, resuming, branching and judging searches."""

import math
import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from random import Random
from typing import Any

from engine.core.params import with_params
from engine.core.settings import read_settings
from engine.errors import BadInput, Diverged
from engine.offers import Offer
from engine.record.spec import Spec
from engine.runner.specs import check_new
from engine.tasks import find_task, make_task
from engine.tasks.base import judge as judge_answer
from engine.tasks.searchbench.problem import Problem, as_published
from engine.text import read_bytes
from searchlens import importing
from searchlens.align_while_search import study as studies
from searchlens.align_while_search.belief_edits import BeliefChanges
from searchlens.api.handle import FilePath, Run, open_run
from searchlens.api.progress import moving, pause_step, progress_bar, work_on
from searchlens.api.recording import Texts, listed, program_of, resume_program, verify_program
from searchlens.autohd.evolving import evolution_spec, read_instances
from searchlens.branching import Edits, start_branch
from searchlens.config.keys import ApiKey
from searchlens.debugging.continuing import Asking, start_edited
from searchlens.location import DatabasePath, open_database
from searchlens.recording import branching as of_programs
from searchlens.running.answering import answer
from searchlens.running.connection import PerRole, with_base_urls, with_limits
from searchlens.running.create import (
    input_text,
    make_spec,
    split_settings,
    start_run,
    with_files_read,
)
from searchlens.running.fitting import fit_report
from searchlens.running.reexecution import catch_up, require_own
from searchlens.searchbench import dataset

MAX_GENERATED = 100_000
MAX_PRACTICE = 1000


def run(
    task: str,
    input: Any = None,
    *,
    method: str | os.PathLike[str],
    file: FilePath | None = None,
    model: PerRole = "sim",
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    name: str = "",
    pause_at: int | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> Run:
    """Run a search, record it, and return the `Run`.

    `method` is a method's name, or the path of a recipe file. Give the problem as `input` (text) or
    as `file`. With neither, the task's example is used.
    """
    spec = make_spec(
        task, _given(task, input, file), method, model, seed, with_params(settings, params)
    )
    check_new(spec)
    return _record(spec, name, pause_at, base_url, api_key, db, limits)


def evolve(
    task: str,
    instances: Sequence[str] | None = None,
    *,
    file: FilePath | None = None,
    model: PerRole = "sim",
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    name: str = "",
    pause_at: int | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> Run:
    """Have a model write and improve heuristics for a task (AutoHD), and return the `Run`.

    Heuristics are scored on `instances` or on those in `file`, validation instances first. With
    neither, instances are generated.
    """
    if isinstance(text := _given(task, instances, file), str):
        instances = read_instances(text, task, Path(file).name if file else "The text")
    spec = evolution_spec(task, instances, model, seed, with_params(settings, params))
    return _record(spec, name, pause_at, base_url, api_key, db, limits)


def _record(
    spec: Spec,
    name: str,
    pause_at: int | None,
    base_url: PerRole,
    api_key: ApiKey,
    db: DatabasePath,
    limits: Mapping[str, Any],
) -> Run:
    pause_at = pause_step(pause_at)
    database = open_database(db)
    info = start_run(database, spec, name, base_url, api_key, limits)
    return work_on(database, info.id, api_key, stop_at=pause_at)


def resume(
    run: Run | str,
    *,
    replies: Mapping[Any, str] | None = None,
    breakpoints: Texts = (),
    ignore: Texts = (),
    pause_at: int | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> Run:
    """Continue a run that was paused, interrupted, over budget or stopped by an error.

    `replies` maps call ids to your answers, for the model `you`. The run pauses again at the first
    step that meets one of the `breakpoints`. A run that has ended is returned unchanged.
    """
    pause_at = pause_step(pause_at)
    run = open_run(run, db=db)
    if program := program_of(run, ignore):
        if replies:
            raise BadInput("To change a recorded program's reply, use `searchlens branch --reply`.")
        return resume_program(run, program, breakpoints, pause_at, base_url, api_key, limits)
    require_own(info := run._info(), "resumed")
    if replies:
        answer(run._database, info, replies)
    return work_on(
        run._database,
        run.id,
        api_key,
        listed(breakpoints),
        stop_at=pause_at,
        limits=with_limits(info.limits, limits),
        base_urls=with_base_urls(info.base_urls, base_url),
    )


def branch(
    run: Run | str,
    at: int | None = None,
    *,
    values: Mapping[Any, float | str] | None = None,
    prune: Sequence[int | str] | int | str = (),
    force: Sequence[int | str] | int | str = (),
    replies: Mapping[Any, str] | None = None,
    prompts: Mapping[Any, str] | None = None,
    steps: Mapping[Any, str] | None = None,
    heuristics: Mapping[str, str] | None = None,
    programs: Mapping[Any, str] | None = None,
    belief: Mapping[str, float | str] | None = None,
    hypotheses: Sequence[str] | None = None,
    check: str = "",
    move: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    model: PerRole = None,
    params: Mapping[str, Any] | None = None,
    fresh: bool = False,
    ignore: Texts = (),
    name: str = "",
    pause_at: int | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    db: DatabasePath = None,
    **limits: float | None,
) -> Run:
    """Run a copy of `run` that is the same up to step `at`, and then has your changes.

    `values` maps nodes to new values. `prune` drops nodes, and `force` makes the search select
    them. `replies` and `prompts` map call ids to new text, and need no `at`. `settings`, `model`
    and `params` apply from the branch point on. `fresh=True` asks for new replies after that point,
    and does not reuse the parent's.

    `steps` gives one node new text, from which a model continues to the end in one reply.
    `heuristics` maps AutoHD's heuristic ids to new code, and `programs` does so for SearchBench's
    nodes. `belief`, `hypotheses`, `check` and `move` change an episode of Align While Search.
    """
    pause_at = pause_step(pause_at)
    run = open_run(run, db=db)
    prune, force = (
        [ids] if isinstance(ids, int | Integral | str) else list(ids) for ids in (prune, force)
    )
    if steps:
        others = (values, prune, force, replies, prompts, heuristics, programs, settings, belief)
        if at is not None or any(others):
            raise BadInput(
                "--step can be combined only with a model and its parameters. Remove --at and any "
                "other change."
            )
        asking = Asking(model, params or {}, base_url, api_key)
        info = start_edited(run._database, run._info(), steps, asking, name, limits)
        return work_on(run._database, info.id, api_key, stop_at=pause_at)
    earlier = run._info().spec.settings_at(math.inf if at is None else at + 1)
    settings = with_params(settings, params, earlier.get("request_params", ""))
    edits = Edits(values or {}, prune, force, replies or {}, prompts or {}, settings, model, fresh)
    edits.heuristics, edits.programs = heuristics or {}, programs or {}
    edits.beliefs = BeliefChanges(belief or {}, hypotheses, check, move or {})
    if program := program_of(run, ignore):
        about = (at, edits, name, base_url, limits)
        info = of_programs.start_branch(run._database, run._info(), program, *about)
        return resume_program(Run(run._database, info.id), program, (), pause_at, None, api_key, {})
    info = start_branch(run._database, run._info(), at, edits, name, base_url, api_key, limits)
    return work_on(run._database, info.id, api_key, stop_at=pause_at)


def verify(run: Run | str, *, ignore: Texts = (), db: DatabasePath = None) -> dict[str, Any]:
    """Check that running the search again, with its recorded replies, gives the same steps.

    No model is called. The result says whether they are `identical`, or where they first differ.
    """
    run = open_run(run, db=db)
    program = program_of(run, ignore)
    step, reason = (verify_program(run, program) if program else _difference(run)) or (None, None)
    return {"identical": reason is None, "first_difference": step, "reason": reason}


def _difference(run: Run) -> tuple[int, str] | None:
    require_own(info := run._info(), "verified")
    try:
        with progress_bar(f"Verifying {run.id}", "steps", info.steps + 1) as bar:
            catch_up(run._database, info, moving(bar)).later_steps.close()
    except Diverged as difference:
        return difference.step, difference.reason
    return None


def judge(
    task: str,
    input: Any = None,
    *,
    answer: Sequence[Any] | str,
    file: FilePath | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Say whether an answer is feasible (legal), correct and optimal, and why.

    `answer` is a list in the form of a run's `solution`. SearchBench's tasks also take prose.
    """
    kind = find_task(task)
    given = with_files_read(kind, split_settings(settings or {}, task=kind.settings)["task"])
    text = input_text(_given(task, input, file), kind.example, kind.max_input_bytes)
    instance = make_task(kind.name, text, given, seed)
    if isinstance(answer, str) and isinstance(instance, Problem):
        if (read := instance.read_answer(answer)) is None:
            raise BadInput(
                "The answer cannot be read: it has no whole list, and names no move. Give a "
                f"list[{instance.form.in_python()}]: {instance.answer_words}"
            )
        return judge_answer(instance, read) | {"read_as": as_published(read)}
    if not isinstance(answer, list | tuple):
        raise BadInput("An answer must be a list, in the same form as a run's `solution`.")
    return judge_answer(instance, list(answer))


def generate(
    task: str, count: int | None = None, seed: int = 0, *, settings: Mapping[str, Any] | None = None
) -> list[str]:
    """Generate solvable problems of a task, and return their input texts.

    The default is one problem. The task `searchbench` gives a whole set of all its types.
    `settings` are those of the task's generator.
    """
    if count is not None and not 0 <= count <= MAX_GENERATED:
        raise BadInput(f"The count must be from 0 to {MAX_GENERATED:,}, not {count}.")
    if task.strip().lower() == dataset.SET:
        difficulty = dataset.difficulty_in(settings or {})
        wanted = dataset.orders(list(dataset.KINDS), count, int(seed), difficulty)
        with progress_bar("Generating and solving", "instances", len(wanted)) as bar:
            return list(dataset.fresh_set(wanted, bar.update))
    kind, count = find_task(task), 1 if count is None else count
    given = split_settings(settings or {}, task=kind.generator_settings)["task"]
    chosen, rng = read_settings(kind.generator_settings, given), Random(int(seed))
    instances = []
    with progress_bar("Generating", "instances", count) as bar:
        for _ in range(count):
            instances.append(kind.generate(rng, chosen))
            bar.update()
    return instances


def fit(
    task: str,
    practice: int = 0,
    *,
    model: PerRole = "sim",
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    base_url: PerRole = None,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Report how well the `fitted` evaluator ranks the nodes of runs that it was not fitted to.

    First, `practice` searches of generated problems are recorded for it to learn from.
    """
    kind = find_task(task)
    if not 0 <= practice <= MAX_PRACTICE:
        raise BadInput(
            f"The number of practice runs must be from 0 to {MAX_PRACTICE:,}, not {practice}."
        )
    settings = {"samples": 1} | ({} if Offer.UNDO in kind.offers else {"transition": "imagined"})
    shared: dict[str, Any] = {"model": model, "settings": settings, "base_url": base_url, "db": db}
    shared |= {"params": params}
    for index, text in enumerate(generate(task, practice, seed)):
        run(task, text, method="tot-bfs", seed=seed + index, name="practice", **shared)
    return fit_report(open_database(db), kind.name)


def compare_agents(
    task: str = "household",
    episodes: int = 200,
    *,
    model: PerRole = "sim",
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    recorded: bool = False,
    db: DatabasePath = None,
) -> list[dict[str, Any]]:
    """Play the same episodes with Align While Search and its rivals, and return statistics.

    Nothing is stored. With `recorded=True`, the stored episodes are used and none is played.
    """
    if recorded:
        return studies.recorded(open_database(db), find_task(task).name)
    with progress_bar("Comparing", "episodes", episodes * len(studies.AGENTS)) as bar:
        return studies.study(task, episodes, model, seed, with_params(settings, params), bar.update)


def import_file(
    path: FilePath,
    *,
    task: str | None = None,
    input: str | None = None,
    model: str | None = None,
    db: DatabasePath = None,
) -> list[Run]:
    """Import an exported run or another program's log, and return the runs in it.

    With `task` and `input`, the task's rules read and judge the nodes. `model` names the model that
    made the log. Importing a log again returns the runs that are already stored.
    """
    data, database = read_bytes(Path(path), importing.MAX_BYTES), open_database(db)
    imported = importing.import_runs(database, data, str(path), task, input, model)
    return [Run(database, info.id) for info in imported]


def _given(task: str, input: Any, file: FilePath | None) -> Any:
    if file is not None and input is not None:
        raise BadInput("Give the input as text or as a file, not both.")
    path = input if isinstance(input, os.PathLike) else file
    if path is None:
        return input
    kind = find_task(task)
    return kind.text_of_file(read_bytes(Path(path), kind.max_input_bytes), str(path))

"""Spells a sweep out: a spec for each run, under an id that follows from the spec."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import msgspec

from engine.core.model import YOU
from engine.core.settings import read_settings
from engine.defaults.first_release import first_defaults, identity_of
from engine.errors import BadInput, Diverged, unknown
from engine.record.spec import Limits, Spec
from engine.runner.specs import check_new, load_task
from engine.strict_json import dumps
from engine.tasks import find_task
from engine.tasks.question import Question
from engine.tasks.question.data_set import DataSet, data_set
from engine.text import clipped, storable
from searchlens.running.connection import with_limits
from searchlens.running.create import make_spec, read_models, resolved
from searchlens.running.reexecution import catch_up
from searchlens.sweeps.evolutions import choices_for, evolution_for, naming, wants_evolution
from searchlens.sweeps.file import Budget, SweepFile, read_sweep
from searchlens.sweeps.groups import Group, groups_of
from storage.database import Database
from storage.runs import RunInfo, runs_by_id
from storage.sweeps import Cell, SweepInfo

# A generator may repeat itself, and have fewer instances than were asked for.
TRIES_PER_INSTANCE = 5


class Job(NamedTuple):
    run: str
    spec: Spec
    # Jobs of a group differ only in instance and seed.
    group: int
    problem: str
    varied: dict[str, Any]
    # The run id of the evolution whose best heuristic it needs. Until then, its spec names that.
    after: str = ""


class Plan(NamedTuple):
    info: SweepInfo
    jobs: list[Job]
    limits: Limits
    budget: Budget
    # What was left out, and why.
    skipped: list[str]
    # What was found in each of its data sets of questions.
    data: list[dict[str, Any]]


def plan_sweep(database: Database, text: str, path: Path, is_file: bool = True) -> Plan:
    """Without `is_file`, the text was made from a command or a form, so errors do not cite it."""
    file, sets = read_sweep(text, path.name if is_file else "The request"), dict[str, DataSet]()
    try:
        limits = limits_of(file)
        jobs, skipped = _jobs(database, file, path.parent, limits, sets)
    except BadInput as error:
        raise BadInput(f"In {path.name}: {error}" if is_file else str(error)) from None
    cells = [Cell(job.run, job.problem, job.varied) for job in jobs]
    name = clipped(storable(file.name or path.stem), 80)
    sweep_id = hashlib.sha256(dumps([name, cells]).encode()).hexdigest()[:8]
    info = SweepInfo(sweep_id, name, storable(text), storable(str(path.parent.resolve())), cells)
    return Plan(info, jobs, limits, file.budget, skipped, [each.found() for each in sets.values()])


def limits_of(file: SweepFile) -> Limits:
    given = {name.replace("-", "_"): value for name, value in file.limits.items()}
    for name in given.keys() - set(Limits.__struct_fields__):
        raise unknown("limit", name, Limits.__struct_fields__)
    return with_limits(Limits(), given)


def _seeds(file: SweepFile) -> list[int]:
    return list(range(file.seeds) if isinstance(file.seeds, int) else dict.fromkeys(file.seeds))


def _inputs(group: Group, made: dict[str, list[str]]) -> list[str | None]:
    """Every method meets the same instances, and asking for more keeps the first."""
    if group.records:
        return [json.dumps(record, default=str) for record in group.records[: group.limit]]
    if not group.instances:
        return [*group.inputs] or [None]
    kind, shaping = find_task(group.task), group.settings["generator"]
    if (key := dumps([kind.name, group.instances, shaping])) not in made:
        rng, shape = Random(0), read_settings(kind.generator_settings, shaping)
        distinct: dict[str, None] = {}
        for _ in range(TRIES_PER_INSTANCE * group.instances):
            if len(distinct) < group.instances:
                distinct[kind.generate(rng, shape)] = None
        made[key] = list(distinct)
    return [*made[key]]


def _specs(
    group: Group, folder: Path, made: dict[str, list[str]], sets: dict[str, DataSet]
) -> list[Spec]:
    if YOU in read_models(group.model, {}).values():
        raise BadInput("A sweep cannot wait for the model `you`. Use sim, exact or openai:NAME.")
    given = {f"{o}.{name}": v for o in ("task", "method") for name, v in group.settings[o].items()}
    if str(given.get("method.heuristic")).endswith(".py"):
        given["method.heuristic"] = folder / str(given["method.heuristic"])
    for name in find_task(group.task).file_settings:
        if path := given.get(f"task.{name}"):
            given[f"task.{name}"] = folder / Path(str(path)).expanduser()
    texts: Sequence[str | None]
    if group.records and group.task == Question.name:
        if (key := f"{id(group.records)} {group.limit} {group.problem}") not in sets:
            sets[key] = data_set(group.records, group.settings["task"], group.limit)
        texts = sets[key].inputs
        given |= {f"task.{name}": value for name, value in sets[key].settings.items()}
    else:
        texts = _inputs(group, made)
    return [make_spec(group.task, text, group.recipe, group.model, 0, given) for text in texts]


def _jobs(
    database: Database, file: SweepFile, folder: Path, limits: Limits, sets: dict[str, DataSet]
) -> tuple[list[Job], list[str]]:
    """Seed by seed, so that a sweep stopped early has some runs of every group."""
    made: dict[str, list[str]] = {}
    firsts, skipped, seeds = [], [], _seeds(file)
    for number, group in enumerate(list(groups_of(file, folder, len(seeds)))):
        specs = _specs(group, folder, made, sets)
        if reason := _obstacle(specs):
            skipped.append(f"{specs[0].method} on {specs[0].task}: {reason}")
            continue
        if missing := (group.instances or len(specs)) - len(specs):
            skipped.append(
                f"{missing:,} instances of {group.problem}: there are no more different ones."
            )
        for place, spec in enumerate(specs):
            job = Job("", spec, number, group.problem, group.varied)
            firsts.append((place, job))
    if not firsts:
        reason = skipped[0] if skipped else "Each method is limited to tasks that are not listed."
        raise BadInput(f"None of its task and method pairs can run. {reason}")
    firsts.sort(key=lambda pair: pair[0])
    evolutions, searches = _with_evolutions(database, [job for _, job in firsts], file, limits)
    searches = [x if x.after else x._replace(spec=resolved(database, x.spec)) for x in searches]
    jobs = [
        job._replace(spec=msgspec.structs.replace(job.spec, seed=_checked(seed)))
        for seed in seeds
        for job in searches
    ]
    distinct = _identified(database, jobs, limits)
    if repeats := len(jobs) - len(distinct):
        skipped.append(f"{repeats:,} runs that are the same as others.")
    return evolutions + distinct, list(dict.fromkeys(skipped))


def _with_evolutions(
    database: Database, jobs: list[Job], file: SweepFile, limits: Limits
) -> tuple[list[Job], list[Job]]:
    """The evolutions that the jobs ask for, and the jobs, each naming its own."""
    evolutions: dict[str, Job] = {}
    searches = []
    for job in jobs:
        if wants_evolution(search := job.spec):
            if (key := dumps(choices_for(search, file.evolve))) not in evolutions:
                unseen = {each.spec.input for each in jobs if each.spec.task == search.task}
                spec = evolution_for(search, file.evolve, unseen)
                group, varied = -1 - len(evolutions), {"search": spec.settings["search"]}
                new = Job("", spec, group, f"{spec.task}, evolution", varied)
                [evolutions[key]] = _identified(database, [new], limits)
            after = evolutions[key].run
            job = job._replace(spec=naming(search, after), after=after)
        searches.append(job)
    if file.evolve and not evolutions:
        raise BadInput('Nothing uses [evolve]. Give an AutoHD method heuristic = "evolve".')
    return list({job.run: job for job in evolutions.values()}.values()), searches


def _checked(seed: int) -> int:
    if abs(seed) >= 2**53:
        raise BadInput(f"A seed must be a whole number of at most 15 digits, not {str(seed)[:40]}.")
    return seed


def _obstacle(specs: list[Spec]) -> str | None:
    """A faulty input is an error. A method that does not suit the task is only left out."""
    for spec in specs:
        load_task(spec)
    try:
        check_new(specs[0])
    except BadInput as error:
        return str(error).partition(" It runs on")[0]
    return None


def _identity(spec: Spec) -> str:
    # The fitted evaluator's weights change as runs are added, this sweep's too.
    return dumps(identity_of(msgspec.structs.replace(spec, fitted={})))


def _id(identity: str, sizes: tuple[int, ...], attempt: int = 0) -> str:
    return hashlib.sha256(f"sweep {attempt} {sizes} {identity}".encode()).hexdigest()[:8]


def _same_as_before(
    database: Database, jobs: dict[bytes, Job], sizes: tuple[int, ...]
) -> dict[bytes, str]:
    """The runs from before an upgrade whose steps today's spec repeats, with no new call."""
    earlier = {}
    for key, job in jobs.items():
        if today := job.spec.defaults:
            older = [
                msgspec.structs.replace(today, corrections=n) for n in range(today.corrections)
            ]
            for defaults in [first_defaults(job.spec.task, job.spec.method), *older]:
                then = msgspec.structs.replace(job.spec, defaults=defaults)
                earlier[_id(_identity(then), sizes)] = key, then
    found = {}
    for run in runs_by_id(database, earlier).values():
        key, then = earlier[run.id]
        if not run.deleted and _identity(run.spec) == _identity(then):
            with suppress(Diverged):
                as_today = msgspec.structs.replace(run, spec=jobs[key].spec)
                catch_up(database, as_today, lambda _: None).later_steps.close()
                found[key] = run.id
    return found


def _key(spec: Spec) -> bytes:
    """An identity holds all the prompt templates, so it is too long to keep for each job."""
    return hashlib.sha256(_identity(spec).encode()).digest()


def _planned_key(run: RunInfo, job: Job) -> bytes:
    return _key(naming(run.spec, job.after) if job.after else run.spec)


def _identified(database: Database, jobs: list[Job], limits: Limits) -> list[Job]:
    """Ids are short, so one may be another run's, or a deleted one's. Then the next is tried."""
    distinct = {_key(job.spec): job for job in jobs}
    sizes = limits.max_steps, limits.max_calls, limits.max_tokens
    ids = _same_as_before(database, distinct, sizes)
    taken = set(ids.values())
    for attempt in count():
        left = (key for key in distinct if key not in ids)
        if not (tried := {key: _id(_identity(distinct[key].spec), sizes, attempt) for key in left}):
            break
        stored = runs_by_id(database, tried.values())
        for key, run_id in tried.items():
            run = stored.get(run_id)
            if run_id not in taken and not (
                run and (run.deleted or _planned_key(run, distinct[key]) != key)
            ):
                ids[key] = run_id
                taken.add(run_id)
    return [job._replace(run=ids[key]) for key, job in distinct.items()]

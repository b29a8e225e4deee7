"""Sets up an evolution of heuristics, and opens the searches that scored them as runs."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Annotated, Any

import msgspec

from engine.core.model import EXACT, by_role, is_real
from engine.core.settings import Settings, about, read_settings
from engine.errors import BadInput
from engine.methods import find_method
from engine.methods.autohd.trials import EVOLUTION, TEST, VALIDATION
from engine.offers import Offer
from engine.record.spec import Spec
from engine.tasks import find_task, make_task
from engine.tasks.base import Task
from engine.text import tidy
from searchlens.config.keys import ApiKey
from searchlens.config.recipes import Recipe
from searchlens.running.connection import PerRole
from searchlens.running.create import make_spec, split_settings, start_run
from searchlens.running.worker import Worker
from storage.database import Database
from storage.history import read_calls
from storage.runs import ENDED, RunInfo, all_runs, find_run

# How many instances to generate for each one wanted, as many may be repeats.
PATIENCE = 10
# At the generators' own sizes nearly any heuristic succeeds, and selection has nothing to go on.
HARDER = {"blocksworld": {"blocks": 5}, "cube": {"length": 4}}


class InstanceSettings(Settings):
    validation: Annotated[
        int, about("How many validation instances are used to choose among heuristics.", 1, 200)
    ] = 10
    test: Annotated[
        int, about("How many test instances to use. They stay unseen until the end.", 0, 2000)
    ] = 30


def evolution_spec(
    task: str,
    instances: Sequence[str] | None,
    model: PerRole,
    seed: int,
    settings: Mapping[str, Any],
    unseen: Collection[str] = (),
) -> Spec:
    """Without `instances`, they are generated from the seed. None of `unseen` is among them."""
    kind = find_task(task)
    split = split_settings(
        settings,
        task=kind.settings,
        method=find_method(EVOLUTION).all_settings,
        generator=kind.generator_settings,
        instances=InstanceSettings,
    )
    chosen = _parts(kind, model) | split["method"]
    own = {f"method.{name}": value for name, value in chosen.items()}
    own |= {f"task.{name}": value for name, value in split["task"].items()}
    for name in [name for name in kind.file_settings if split["task"].get(name)]:
        raise BadInput(
            f"An evolution cannot read a file for {name}. Put its text in each instance."
        )
    sizes = read_settings(InstanceSettings, split["instances"])
    if instances is None:
        given = HARDER.get(kind.name, {}) | split["generator"]
        rng, shape = Random(f"{seed}"), read_settings(kind.generator_settings, given)
        attempts = range(PATIENCE * (sizes.validation + sizes.test))
        texts: Iterable[str] = (kind.generate(rng, shape) for _ in attempts)
    elif split["generator"]:
        raise BadInput(
            f"{', '.join(split['generator'])} applies only to generated instances. Leave it out."
        )
    else:
        texts = (tidy(str(text)) for text in instances)
    distinct = _distinct(kind.name, texts, split["task"], seed, unseen)
    if not (found := list(islice(distinct, sizes.validation + sizes.test))):
        raise BadInput("There are no instances to evolve on. Give at least one.")
    # Where there are few, half of them stay unseen.
    few = sizes.test and len(found) <= sizes.validation
    cut = math.ceil(len(found) / 2) if few else sizes.validation
    spec = make_spec(kind.name, found[0], Recipe(EVOLUTION), model, seed, own)
    return msgspec.structs.replace(spec, instances={VALIDATION: found[:cut], TEST: found[cut:]})


def _parts(kind: type[Task[Any]], model: PerRole) -> dict[str, str]:
    """The task gives the moves and outcomes that it can, unless a model is named for the role."""
    asked = by_role(model).get("policy", EXACT) != EXACT or Offer.MOVES not in kind.offers
    parts = {"policy": "batch"} if asked else {}
    return parts | ({} if Offer.UNDO in kind.offers else {"transition": "imagined"})


def _distinct(
    task: str, texts: Iterable[str], settings: Mapping[str, Any], seed: int, unseen: Collection[str]
) -> Iterator[str]:
    """Two ways to write one problem count once, or a test instance might not be unseen."""
    seen = {_problem(make_task(task, text, settings, seed)) for text in unseen}
    for position, text in enumerate(texts, 1):
        try:
            instance = make_task(task, text, settings, seed)
        except BadInput as error:
            raise BadInput(f"Instance {position}: {error}") from None
        if not instance.has_judge:
            raise BadInput(
                f"Evolution scores a heuristic by what it solves, and this {task} instance has no "
                "known answer. Choose a task with a grader, such as blocksworld."
            )
        if (problem := _problem(instance)) not in seen:
            seen.add(problem)
            yield text


def _problem(instance: Task[Any]) -> tuple[str, str]:
    return instance.statement(), instance.situation(instance.initial, [])


def read_instances(text: str, task: str, source: str) -> list[str]:
    """What `searchlens generate` prints, with or without --json."""
    text = tidy(text).strip()
    if text.startswith("[") and text[1:].lstrip().startswith(('"', "]")):
        try:
            return msgspec.convert(json.loads(text), list[str])
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise BadInput(
                f"{source} is not a JSON list of texts: {str(error)[:100]}. Write it like the "
                "output of `searchlens generate TASK --json`."
            ) from None
    separator = "\n\n" if "\n" in find_task(task).example else "\n"
    return [part for part in text.split(separator) if part.strip()]


def open_search(
    database: Database, search: Spec, name: str, evolution: RunInfo | None, api_key: ApiKey
) -> RunInfo:
    """Records a search that scored a heuristic, or finds it recorded.

    It takes the same steps again, with the replies that a real model gave the evolution.
    """
    spelled_out = make_spec(
        search.task,
        search.input,
        search.method,
        search.models,
        search.seed,
        {f"method.{key}": value for key, value in search.settings.items()}
        | {f"task.{key}": value for key, value in search.task_settings.items()},
    )
    spec = msgspec.structs.replace(
        spelled_out, heuristics=search.heuristics, defaults=search.defaults or spelled_out.defaults
    )
    real = any(map(is_real, spec.models.values()))
    for run in all_runs(database, method=[spec.method], input=[spec.input]):
        if run.spec == spec and run.status in ENDED and not real and not run.parent:
            return run
    calls = read_calls(database, evolution.id) if evolution and real else []
    limits = {"max_calls": 10**6, "max_tokens": 10**9, "max_steps": 10**7} if not real else {}
    run = start_run(
        database, spec, name, evolution.base_urls if evolution else None, api_key, limits
    )
    borrowed = {(call.model, call.slot): call.reply for call in calls}
    Worker(database, run.id, api_key, borrowed=borrowed).work()
    return find_run(database, run.id)

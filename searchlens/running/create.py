"""Checks what a user asked for, and stores it as a new run, paused at step 0."""

import json
import math
import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import msgspec

from engine.core.model import ROLES, YOU, by_role, canonical_model, is_real, model_of, models_label
from engine.core.settings import Settings, fields_of, read_settings, read_values
from engine.defaults.current import defaults_now
from engine.errors import BadInput, unknown
from engine.methods import find_method
from engine.methods.autohd.trials import EVOLUTION
from engine.record.spec import ChangeModels, Limits, Spec
from engine.record.steps import Grade
from engine.runner.execution import InMemory
from engine.runner.specs import display_of, load_task
from engine.sandbox.system import select_sandbox
from engine.tasks import find_task
from engine.tasks.base import Task
from engine.text import MAX_INPUT_BYTES, storable, tidy
from searchlens.autohd.heuristics import with_heuristic
from searchlens.config.keys import ApiKey, spelled_out
from searchlens.config.recipes import Recipe, recipe_of
from searchlens.config.sharing import admit, is_shared
from searchlens.running.connection import PerRole, check_reachable, with_base_urls, with_limits
from searchlens.running.fitting import with_fitted
from storage.database import Database
from storage.recorder import Recorder
from storage.runs import RunInfo, insert_run, progress_of


def takers_of(key: str, owners: Mapping[str, type[Settings]]) -> list[tuple[str, str]]:
    """The owner and name of each setting that a key such as `width` or `method.width` can mean."""
    prefix, _, name = key.strip().replace("-", "_").rpartition(".")
    return [
        (owner, name)
        for owner, kind in owners.items()
        if prefix in ("", owner) and name in kind.__struct_fields__
    ]


def split_settings(given: Mapping[str, Any], **owners: type[Settings]) -> dict[str, dict[str, Any]]:
    """Sort `--set` values between their owners. A name that two have needs its owner's prefix."""
    split: dict[str, dict[str, Any]] = {owner: {} for owner in owners}
    for key, value in given.items():
        if not (takers := takers_of(key, owners)):
            known = [name for kind in owners.values() for name in kind.__struct_fields__]
            raise unknown("setting", key, known)
        one, name = takers[0]
        if len(takers) > 1:
            other, _ = takers[1]
            raise BadInput(
                f"The {one} and the {other} both have '{name}'. "
                f"Write {one}.{name} or {other}.{name}."
            )
        split[one][name] = value
    return split


def read_models(model: PerRole, current: Mapping[str, str]) -> dict[str, str]:
    """A model for all roles replaces `current`; a model for some roles adds to it."""
    given = {role: canonical_model(name) for role, name in by_role(model).items()}
    return given if "default" in given else {**current, **given}


def input_text(given: Any, example: str, most: int = MAX_INPUT_BYTES) -> str:
    if isinstance(given, Mapping):
        given = json.dumps(dict(given), default=str)
    if isinstance(given, list | tuple):
        given = "\n".join(map(str, given))
    text = example if given is None else str(given)
    if len(text) > most:
        raise BadInput(f"The input is over the limit of {most // 10**6} MB. Shorten it.")
    return tidy(text)


def with_files_read(task: type[Task[Any]], settings: Mapping[str, Any]) -> dict[str, Any]:
    """A task's settings, with the text of each file that they name in place of its path."""
    read = read_values(task.settings, settings)
    for name, reader in task.file_settings.items():
        if path := read.get(name):
            if is_shared():
                raise BadInput(
                    f"A shared server cannot read files. Leave {name} empty, and paste its text "
                    "into the input."
                )
            if not (text := tidy(reader(path))).strip():
                raise BadInput(f"{path} is empty. Set {name} to another file.")
            read[name] = text
    return read


def make_spec(
    task: str,
    text: Any,
    method: str | os.PathLike[str] | Recipe,
    model: PerRole,
    seed: int,
    settings: Mapping[str, Any],
) -> Spec:
    task_type, recipe = find_task(task), recipe_of(method)
    method_settings = find_method(recipe.based_on).all_settings
    if not isinstance(seed, Integral) or abs(seed) >= 2**53:
        raise BadInput(f"The seed must be a whole number of at most 15 digits, not {seed}.")
    for field in fields_of(task_type.generator_settings):
        if field.name in settings and field.name not in (
            *task_type.settings.__struct_fields__,
            *method_settings.__struct_fields__,
        ):
            raise BadInput(
                f"{field.name} applies only to generated instances. Give it to `searchlens "
                f"generate {task_type.name}`, and run what that prints."
            )
    split = split_settings(settings, task=task_type.settings, method=method_settings)
    given = with_files_read(task_type, split["task"])
    task_settings = msgspec.structs.asdict(read_settings(task_type.settings, given))
    text = input_text(text, task_type.example, task_type.max_input_bytes)
    text, task_settings = task_type.excerpt(text, task_settings)
    chosen = read_settings(method_settings, recipe.settings | split["method"])
    return Spec(
        task=task_type.name,
        input=text,
        method=recipe.based_on,
        task_settings=task_settings,
        settings=msgspec.structs.asdict(chosen),
        models=read_models(model, {"default": canonical_model("sim")}),
        seed=int(seed),
        recipe=recipe.name,
        prompts=recipe.prompts,
        defaults=defaults_now(task_type.name, recipe.based_on),
    )


def model_fields(spec: Spec) -> dict[str, Any]:
    """A run counts as simulated if a simulated model had any part in its history."""
    casts = [spec.models, *(e.models for e in spec.interventions if isinstance(e, ChangeModels))]
    used = [model_of(models, role) for models in casts for role in ROLES]
    used += [heuristic.author for heuristic in spec.heuristics.values()]
    return {
        "model": models_label(spec.models_at(math.inf)),
        "simulated": any(name.startswith("sim:") for name in used),
    }


def resolved(database: Database, spec: Spec) -> Spec:
    """With the code and the weights that its settings name, so that it needs no database."""
    heuristics, settings = with_heuristic(database, spec, spec.settings)
    return with_fitted(
        database, msgspec.structs.replace(spec, heuristics=heuristics, settings=settings)
    )


def new_run(spec: Spec, name: str, limits: Limits, base_urls: dict[str, str]) -> RunInfo:
    """Not yet stored, and with no steps."""
    if spec.method == EVOLUTION or find_method(spec.method).writes == "programs":
        # Before a model is paid for code that could not be run.
        select_sandbox(
            trusted=not any(is_real(name) or name == YOU for name in spec.models.values())
        )
    described = {"name": storable(name), "display": display_of(spec), **model_fields(spec)}
    task = load_task(spec)
    described["grade"] = Grade(task.problem_id, task.gold) if task.reports_answers else None
    return RunInfo(spec=spec, limits=limits, base_urls=base_urls, **described)


def start_run(
    database: Database,
    spec: Spec,
    name: str = "",
    base_url: PerRole = None,
    api_key: ApiKey = None,
    limits: Mapping[str, Any] | None = None,
    run_id: str = "",
    rollout_of: str | None = None,
) -> RunInfo:
    (recorder := Recorder()).add(next(iter(InMemory(spec))))
    budget, base_urls = with_limits(Limits(), limits or {}), with_base_urls({}, base_url)
    run = new_run(resolved(database, spec), name, budget, spelled_out(base_urls, spec))
    run = msgspec.structs.replace(run, id=run_id or run.id, **progress_of(recorder.tally))
    run.rollout_of = rollout_of
    admit(database, run)
    if not spec.program:
        check_reachable(spec, run.base_urls, api_key)
    with database.writing() as connection:
        insert_run(connection, run)
        recorder.write(connection, run.id)
    return run

"""The rows of a sweep: each task with each method, model and choice of settings."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from engine.core.settings import Settings as Kind
from engine.errors import BadInput, unknown
from engine.methods import find_method
from engine.tasks import find_task
from engine.tasks.parsing.records import Record
from searchlens.config.recipes import Recipe, recipe_of
from searchlens.running.create import split_settings, takers_of
from searchlens.sweeps.data import read_records
from searchlens.sweeps.file import MAX_RUNS, MethodEntry, Model, Settings, SweepFile, TaskEntry


class Group(NamedTuple):
    task: str
    inputs: list[str]
    instances: int | None
    recipe: Recipe
    model: Model
    # By owner: "task", "generator" or "method".
    settings: dict[str, dict[str, Any]]
    # The file of its recipe, as the sweep names it.
    file: str
    # Those of its data set, if it has one; the name of that; and how many to take.
    records: list[Record]
    source: str
    limit: int | None

    @property
    def problem(self) -> str:
        shaping = self.settings["generator"] | self.settings["task"]
        return " ".join(
            [self.source or self.task, *(f"{name}={value}" for name, value in shaping.items())]
        )

    @property
    def varied(self) -> dict[str, Any]:
        """A name that two owners are given has its owner in front."""
        names = [name for given in self.settings.values() for name in given]
        return ({"recipe": self.file} if self.file else {}) | {
            f"{owner}.{name}" if names.count(name) > 1 else name: value
            for owner, given in self.settings.items()
            for name, value in given.items()
        }


def groups_of(file: SweepFile, folder: Path, seeds: int) -> Iterator[Group]:
    tasks = [TaskEntry(each) if isinstance(each, str) else each for each in file.tasks]
    methods = [MethodEntry(each) if isinstance(each, str) else each for each in file.methods]
    unused, known, runs = set(file.settings), set[str](), 0
    loaded: dict[str, list[Record]] = {}
    for task, method in product(tasks, methods):
        kind = find_task(task.name)
        if method.tasks and kind not in map(find_task, method.tasks):
            continue
        path = method.name if method.name.lower().endswith(".toml") else ""
        recipe = recipe_of(folder / path if path else method.name)
        data = task.file or ("" if task.inputs or task.instances else file.file)
        if data and data not in loaded:
            loaded[data] = read_records(
                folder / Path(data).expanduser(), file.settings | task.settings
            )
        records, limit = loaded.get(data, []), task.limit or file.limit
        instances = None if task.inputs or data else task.instances or file.instances
        shapes = kind.generator_settings
        own = {"task": kind.settings, "generator": shapes if instances else Kind}
        theirs = {"method": find_method(recipe.based_on).all_settings}
        shared = {key: v for key, v in file.settings.items() if takers_of(key, own | theirs)}
        unused -= shared.keys()
        known |= {name for each in (own | theirs).values() for name in each.__struct_fields__}
        if not instances:
            for key in task.settings:
                _refuse_shaping(key, shapes, own)
        axes = _axes(shared, own | theirs) | _axes(task.settings, own)
        axes |= _axes(method.settings, theirs)
        each_group = (len(records[:limit]) or len(task.inputs) or instances or 1) * seeds
        runs += each_group * len(file.models) * math.prod(map(len, axes.values()))
        if runs > MAX_RUNS:
            raise BadInput(
                f"It has over {MAX_RUNS:,} runs, which is the limit. Split it, or set limit."
            )
        for model, values in product(file.models, product(*axes.values())):
            chosen: dict[str, dict[str, Any]] = {owner: {} for owner in own | theirs}
            for (owner, name), value in zip(axes, values, strict=True):
                chosen[owner][name] = value
            source = (
                Path(data).name
                if kind.name == "question" or not data
                else f"{kind.name} {Path(data).name}"
            )
            yield Group(
                kind.name,
                task.inputs,
                instances,
                recipe,
                model,
                chosen,
                path,
                records,
                source,
                limit,
            )
    for key in unused:
        if key in SweepFile.__struct_fields__:
            raise BadInput(f"{key} is not a setting. Move it up, above [settings].")
        for task in tasks:
            _refuse_shaping(key, find_task(task.name).generator_settings, {})
        raise unknown("setting", key, sorted(known))


def _refuse_shaping(key: str, shapes: type[Kind], others: Mapping[str, type[Kind]]) -> None:
    if takers_of(key, {"generator": shapes}) and not takers_of(key, others):
        raise BadInput(
            f"{key} applies only to generated instances. Add a line such as instances = 5."
        )


def _axes(given: Settings, owners: Mapping[str, type[Kind]]) -> dict[tuple[str, str], list[Any]]:
    for key in (key for key, values in given.items() if values == []):
        raise BadInput(f"The setting {key[:40]} has no values. Give it one, or remove it.")
    return {
        (owner, name): values if isinstance(values, list) else [values]
        for owner, own in split_settings(given, **owners).items()
        for name, values in own.items()
    }

"""For `heuristic = "evolve"`: the evolution that must come before a sweep's AutoHD runs."""

from collections.abc import Collection, Mapping
from typing import Any

import msgspec

from engine.core.model import model_of
from engine.core.settings import FOR_MODELS
from engine.errors import BadInput
from engine.methods.autohd.source import EXAMPLE
from engine.methods.autohd.trials import EVOLUTION, VALIDATION
from engine.record.autohd import Heuristic
from engine.record.spec import Spec
from engine.runner.specs import check_parts
from searchlens.autohd.evolving import evolution_spec
from searchlens.autohd.heuristics import SEARCHES, lineage_of
from storage.database import Database
from storage.runs import RunInfo

EVOLVE = "evolve"


def wants_evolution(spec: Spec) -> bool:
    return spec.method in SEARCHES and spec.settings["heuristic"] == EVOLVE


def choices_for(search: Spec, given: Mapping[str, Any]) -> tuple[str, str, dict[str, Any]]:
    """Its evolution's task, model and settings. The sweep is the test, so it has no other."""
    settings = {"test": 0, "search": search.method.removeprefix("autohd-")}
    settings |= {name: search.settings[name] for name in FOR_MODELS}
    settings |= {f"task.{name}": value for name, value in search.task_settings.items()}
    return search.task, model_of(search.models, "evaluator"), settings | dict(given)


def evolution_for(search: Spec, given: Mapping[str, Any], unseen: Collection[str]) -> Spec:
    task, model, settings = choices_for(search, given)
    try:
        check_parts(spec := evolution_spec(task, None, model, 0, settings, unseen))
    except BadInput as error:
        raise BadInput(f"For the evolution on {task}, which [evolve] sets up: {error}") from None
    return spec


def naming(search: Spec, heuristic: str) -> Spec:
    """With no code, and only a name for it."""
    settings = search.settings | {"heuristic": heuristic}
    return msgspec.structs.replace(search, settings=settings, heuristics={})


def best_of(database: Database, evolution: RunInfo) -> Heuristic | None:
    best = lineage_of(database, evolution).best()
    return best.heuristic if best else None


def with_code(search: Spec, heuristic: Heuristic) -> Spec:
    heuristics = {heuristic.id: heuristic}
    return msgspec.structs.replace(naming(search, heuristic.id), heuristics=heuristics)


def for_dry_run(spec: Spec, evolved_later: bool = False) -> Spec:
    """An evolution's own calls do not depend on how long its searches are."""
    if spec.method != EVOLUTION:
        return naming(spec, EXAMPLE) if evolved_later else spec
    instances = spec.instances | {VALIDATION: spec.instances[VALIDATION][:1]}
    asks_in_searches = (
        spec.settings["policy"] != "all-legal" or "imagined" in spec.settings.values()
    )
    settings = spec.settings | {"budget": 1}
    short = msgspec.structs.replace(spec, instances=instances, settings=settings)
    return spec if asks_in_searches else short

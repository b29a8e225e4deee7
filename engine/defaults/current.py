"""Takes today's defaults for a new run, and gives a stored run its own back."""

from copy import copy
from dataclasses import replace
from typing import Any

import msgspec

from engine.defaults.corrections import corrections_of
from engine.methods import find_method
from engine.methods.method import Method
from engine.record.spec import Defaults, Spec, TaskDefaults
from engine.roles.templates import built_in
from engine.tasks import find_task, make_task
from engine.tasks.base import Task


def defaults_now(task: str, method: str) -> Defaults:
    kind = find_task(task)
    declared = {name: getattr(kind, name, None) for name in TaskDefaults.__struct_fields__}
    # A property is worked out from the instance, like the task's rules.
    constant = {name: value for name, value in declared.items() if isinstance(value, str | int)}
    return Defaults(
        templates=built_in(kind.prompt_style),
        task=TaskDefaults(**constant),  # type: ignore[arg-type]
        breadth=getattr(find_method(method).policy, "breadth", None),
        corrections=len(corrections_of(task, method)),
    )


def for_a_branch(spec: Spec) -> Spec:
    """It keeps its parent's defaults, but runs by today's rules and may use a newer prompt."""
    now = defaults_now(spec.task, spec.method)
    then = spec.defaults or now
    kept = msgspec.structs.replace(
        then, templates=now.templates | then.templates, corrections=now.corrections
    )
    return msgspec.structs.replace(spec, defaults=kept)


def task_of(spec: Spec) -> Task[Any]:
    task = make_task(spec.task, spec.input, spec.task_settings, spec.seed)
    for name, value in msgspec.structs.asdict(spec.defaults.task).items() if spec.defaults else []:
        if value is not None and name not in vars(task):
            vars(task)[name] = value
    return task


def method_of(spec: Spec) -> Method:
    method = find_method(spec.method)
    breadth = spec.defaults and spec.defaults.breadth
    if not breadth or breadth == getattr(method.policy, "breadth", breadth):
        return method
    policy = copy(method.policy)
    vars(policy)["breadth"] = breadth
    return replace(method, policy=policy)

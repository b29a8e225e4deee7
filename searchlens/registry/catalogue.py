"""The tasks, methods and parts on offer, as plain data."""

from collections.abc import Mapping
from typing import Any

from engine.core.parts import Part
from engine.core.settings import Settings, fields_of
from engine.methods import all_methods
from engine.methods.method import Method
from engine.methods.roles import obstacle
from engine.roles.parts import TRANSITIONS, all_evaluators, evaluators_like, policies_like
from engine.roles.policies.moves import AllLegalMoves
from engine.tasks import all_tasks


def _settings(kind: type[Settings]) -> list[dict[str, Any]]:
    return [
        {
            "name": field.name,
            "default": field.default,
            "description": field.description,
            "choices": list(field.choices),
        }
        for field in fields_of(kind)
    ]


def list_tasks() -> list[dict[str, Any]]:
    """Each task, with an example input and its settings."""
    return [
        {
            "name": task.name,
            "title": task.title,
            "family": task.family,
            "summary": task.input_help,
            "example": task.example,
            "settings": _settings(task.settings),
            "generator_settings": _settings(task.generator_settings),
        }
        for task in all_tasks().values()
    ]


def list_methods() -> list[dict[str, Any]]:
    """Each method, with the tasks it runs on, its settings and its pseudocode."""
    return [method_entry(method) for method in all_methods().values()]


def method_entry(method: Method) -> dict[str, Any]:
    obstacles = {name: obstacle(method, task) for name, task in all_tasks().items()}
    tasks = [name for name, reason in obstacles.items() if not reason]
    return {
        "name": method.name,
        "title": method.title,
        "family": method.family,
        "summary": method.summary,
        "citation": method.citation,
        "link": method.link,
        "differs": method.differs,
        "unconfirmed": method.unconfirmed,
        "survey": method.table7 and method.table7._asdict(),
        "tasks": sorted(tasks, key=lambda name: name != method.home),
        "cannot": {name: reason for name, reason in obstacles.items() if reason},
        "settings": _settings(method.all_settings),
        "pseudocode": method.pseudocode(),
    }


def parts_for(method: Method, role: str) -> dict[str, str]:
    """What each part that a method can have in this role does."""
    roles: dict[str, Mapping[str, Part]] = {
        "policy": policies_like(method.policy),
        "transition": method.transitions(),
        "evaluator": evaluators_like(method.evaluator) if method.evaluator else {},
    }
    return {name: part.about for name, part in roles.get(role, {}).items()}


def list_parts() -> list[dict[str, Any]]:
    """Each policy, transition and evaluator that a setting of that name can choose."""
    roles: dict[str, list[Part]] = {
        "policy": [*policies_like(AllLegalMoves()).values()],
        "transition": [*TRANSITIONS.values()],
        "evaluator": [*all_evaluators().values()],
    }
    return [
        {"name": part.name, "role": role, "summary": part.about}
        for role, parts in roles.items()
        for part in parts
    ]

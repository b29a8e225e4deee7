"""Fills a method's roles for a task, its settings and its models, or says why that cannot be."""

from collections.abc import Mapping
from typing import Any

import msgspec

from engine.core.model import EXACT, ROLES, model_of
from engine.core.parts import Evaluator, PartSettings, Policy, Roles, Transition
from engine.core.settings import MethodSettings
from engine.core.task import Wording
from engine.errors import BadInput
from engine.methods.method import Method
from engine.offers import Offer
from engine.roles.parts import all_evaluators, policies_like, swapped_evaluator, terms_of
from engine.roles.policies.moves import AllLegalMoves
from engine.roles.transitions import Environment, Imagined
from engine.tasks import all_tasks
from engine.tasks.base import Task

AnyTask = Wording[Any] | type[Task[Any]]


def resolve_roles(
    method: Method, task: AnyTask, settings: MethodSettings, models: Mapping[str, str]
) -> Roles:
    if method.tasks and task.name not in method.tasks:
        raise BadInput(
            f"{method.title} cannot run on {task.name}. It runs on: {', '.join(method.tasks)}."
        )
    if missing := [offer for offer in Offer if offer in method.needs - task.offers]:
        raise BadInput(
            f"{method.title} {_lack(task, missing[0])} It runs on: {', '.join(tasks_of(method))}."
        )
    method.check_models(models)
    method.check_settings(task, settings)
    if method.writes and model_of(models, "policy") == EXACT:
        raise BadInput(
            f"The exact model cannot write {method.writes}. Use a simulated model (sim) or a real "
            "model (openai:NAME)."
        )
    missing = [offer for offer in (Offer.RULES, Offer.UNDO) if offer not in task.offers]
    if missing and EXACT in (model_of(models, role) for role in ROLES):
        raise BadInput(
            f"The exact model {_lack(task, missing[0])} Use a simulated model (sim) or a real "
            "model (openai:NAME)."
        )
    values = msgspec.structs.asdict(settings)
    swapped = {part: values[part] for part in method.swappable if part in values}
    world: Transition = Imagined() if task.observed_by_model else Environment()
    transition = _transition(method, swapped.get("transition"), models, world)
    really_tries = "transition" in method.swappable and not isinstance(transition, Imagined)
    if method.branches and really_tries and Offer.UNDO not in task.offers:
        raise BadInput(
            f"{method.title} tries a move in the real environment and then backtracks, but a move "
            f"in {task.name} cannot be undone. Set transition=imagined, with a model, so that the "
            "model predicts the outcomes instead."
        )
    evaluator = _evaluator(method, task, swapped.get("evaluator"))
    policy = _policy(method, task, swapped.get("policy"), models)
    return Roles(
        policy,
        transition,
        evaluator,
        world,
        reads=method.reads | (evaluator.needs_figures if evaluator else frozenset()),
        settings=PartSettings(**{name: values[name] for name in method.part_settings}),
        exhaustive=isinstance(policy, AllLegalMoves),
        closed_loop=method.is_closed_loop(values),
    )


def _lack(task: AnyTask, offer: Offer) -> str:
    switched_off = offer is Offer.UNDO and offer in all_tasks().get(task.name, task).offers
    how = " with undo=no" if switched_off else ""
    return f"needs {offer.value}, and {task.name}{how} does not offer that."


def _policy(method: Method, task: AnyTask, name: str | None, models: Mapping[str, str]) -> Policy:
    if model_of(models, "policy") == EXACT:
        return AllLegalMoves()
    policy = policies_like(method.policy)[name or method.policy.name]
    if isinstance(policy, AllLegalMoves) and Offer.MOVES not in task.offers:
        raise BadInput(
            f"The policy all-legal needs {Offer.MOVES.value}, but the moves of {task.name} cannot "
            "be listed. Choose a policy that asks the model."
        )
    return policy


def _transition(
    method: Method, name: str | None, models: Mapping[str, str], world: Transition
) -> Transition:
    transition = method.transitions()[name or method.transition.name]
    if model_of(models, "transition") == EXACT:
        if "transition" in models or isinstance(transition, Imagined):
            return world
    elif "transition" in models and "transition" in method.swappable:
        return Imagined()
    return world if isinstance(transition, Environment) else transition


def _evaluator(method: Method, task: AnyTask, names: str | None) -> Evaluator | None:
    if not method.evaluator or names is None:
        return method.evaluator
    evaluator = swapped_evaluator(method.evaluator, names)
    for term in terms_of(evaluator):
        if method.values_moves and not term.values_moves:
            able = ", ".join(name for name, part in all_evaluators().items() if part.values_moves)
            raise BadInput(
                f"{method.title} evaluates a move before its outcome is known, but {term.name} "
                f"needs the outcome. Choose from: {able}."
            )
        if term.needs_success and not task.knows_success:
            raise BadInput(
                f"The evaluator {term.name} needs a task that recognises success, and {task.name} "
                "does not. Choose one that asks the model."
            )
    return evaluator


def obstacle(method: Method, task: AnyTask) -> str | None:
    """Why the method as shipped cannot run on the task; None if it can."""
    try:
        resolve_roles(method, task, method.all_settings(), {"default": "sim"})
    except BadInput as error:
        return str(error)
    return method.futile(task, method.all_settings()) or None


def tasks_of(method: Method) -> list[str]:
    return [
        name
        for name, task in all_tasks().items()
        if method.needs <= task.offers and not obstacle(method, task)
    ]

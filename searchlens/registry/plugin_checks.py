"""Catches a plug-in's usual mistakes, and says which rule each breaks."""

import ast
import inspect
import logging
import re
from collections.abc import Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from engine.core.node import Node
from engine.core.parts import Evaluator, PartSettings
from engine.core.search import Search
from engine.core.settings import fields_of
from engine.core.task import Move
from engine.errors import BadInput
from engine.methods import all_methods
from engine.methods.method import Method
from engine.registry import PLUGGED_IN
from engine.roles.parts import EVALUATORS, all_evaluators
from engine.tasks import all_tasks
from engine.tasks.base import Task
from engine.tasks.question.own import BUILT_IN
from engine.tasks.text_task import TextTask
from engine.tasks.tool_use.functions import Function, accepts
from engine.text import read_file

STEPS = {"expand", "evaluate", "keep_best", "select_leaf", "estimate", "back_up"}
STEPS |= {"best_answer", "most_visited", "step", "advance", "resample", "nested"}
NO_STEPS = {"ask", "call", "add_node", "set_value", "prune", "end"}


def is_foreign(evaluator: Any) -> bool:
    return type(evaluator) not in map(type, EVALUATORS.values())


def listed_in(module: Any, kind: str) -> list[Any]:
    if kind == "METHODS" and hasattr(module, "METHOD") and not hasattr(module, kind):
        logging.getLogger(__name__).warning("A plug-in sets METHOD. Write METHODS = [...].")
    if not isinstance(items := getattr(module, kind, []), Iterable) or isinstance(items, str):
        raise BadInput(f"{kind} must be a list: write {kind} = [...].")
    return list(items)


def as_tool(function: Any) -> Function:
    name = getattr(function, "__name__", "")
    if not (callable(function) and name.isidentifier()) or inspect.iscoroutinefunction(function):
        raise BadInput("TOOLS must list functions made with def, and not with async def or lambda.")
    if not any(accepts(function, arguments) for arguments in (0, 1)):
        raise BadInput(
            f"A tool is given at most one text argument, but {name} needs more. Split it in {name}."
        )
    return Function(name.lower(), function)


def check_declared(found: dict[str, list[Any]], replaced: list[Any]) -> None:
    if not any(found.values()):
        raise BadInput("It declares nothing. End it with TASKS = [...] or METHODS = [...].")
    for task in found["TASKS"]:
        _check_task(task)
    for evaluator in found["EVALUATORS"]:
        _guard(evaluator)
    for method in found["METHODS"]:
        if not (isinstance(method, Method) and inspect.isgeneratorfunction(method.algorithm)):
            raise BadInput("METHODS must list Methods, whose algorithms use `yield from`.")
        given = {field.name for field in fields_of(method.all_settings)}
        for name in set(method.part_settings) - given.intersection(PartSettings._fields):
            raise BadInput(
                f"part_settings names '{name}'. It can name the method's own settings called "
                f"{', '.join(PartSettings._fields)}."
            )
    graders = dict.fromkeys(BUILT_IN) | {own.name: own for own in PLUGGED_IN["GRADERS"]}
    tools = {own.name: own for own in PLUGGED_IN["TOOLS"]}
    known: list[dict[str, Any]] = [all_tasks(), all_methods(), all_evaluators(), graders, tools]
    for items, taken in zip(found.values(), known, strict=True):
        for item in items:
            if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", item.name):
                raise BadInput(f"The name '{item.name}' may hold only a-z, digits, - and _.")
            if item.name in taken and taken[item.name] not in replaced:
                raise BadInput(f"The name '{item.name}' is already used.")


def _check_task(task: Any) -> None:
    if not (isinstance(task, type) and issubclass(task, Task)):
        raise BadInput("TASKS must list classes built on searchlens.kit.Puzzle or TextTask.")
    unset = {name for name in ("name", "title", "example") if not hasattr(task, name)}
    if missing := sorted(unset | task.__abstractmethods__):
        raise BadInput(f"The task {task.__name__} lacks {', '.join(missing)}.")
    fields_of(task.settings)
    example = task(task.example, task.settings())
    if not hasattr(example, "initial"):
        raise BadInput(f"{task.__name__}.__init__ must set self.initial to the first state.")
    if isinstance(example, TextTask) and not hasattr(example, "question"):
        raise BadInput(f"{task.__name__}.__init__ must call super().__init__(question, settings).")
    moves = example.moves(example.initial)
    if not (isinstance(moves, list) and all(isinstance(move, Move) for move in moves)):
        raise BadInput(f"{task.__name__}.moves must return a list of Move(action, state).")
    try:
        hash((example.initial, *moves))
    except TypeError:
        raise BadInput(f"{task.__name__}'s states must be hashable: use tuples.") from None


def _guard(evaluator: Any) -> None:
    """Have each of its results checked."""
    if not isinstance(evaluator, Evaluator):
        raise BadInput("An evaluator must be an instance of a subclass of Evaluator: write Mine().")
    unguarded, (low, high) = evaluator.evaluate, sorted([evaluator.lost, evaluator.won])

    def evaluate(search: Search, nodes: Sequence[Node]) -> list[float | None]:
        scores = unguarded(search, nodes)
        if not (isinstance(scores, list) and len(scores) == len(nodes)) or not all(
            score is None or (isinstance(score, Real) and low <= score <= high) for score in scores
        ):
            raise BadInput(
                f"The evaluator {evaluator.name} gave {str(scores)[:60]}. It must return a list "
                f"with a number from {low:g} to {high:g}, or None, for each node."
            )
        return [None if score is None else float(score) for score in scores]

    evaluator.evaluate = evaluate  # type: ignore[method-assign]


def check_source(file: Path) -> None:
    """A step that is called without `yield from` would silently do nothing."""
    tree = ast.parse(read_file(file)) if file.suffix == ".py" else ast.Module([], [])
    driven = {node.value for node in ast.walk(tree) if isinstance(node, ast.YieldFrom)}
    own = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)} - {"evaluate"}
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and call.args and ast.unparse(call.args[0]) == "search":
            name = ast.unparse(call.func).removeprefix("kit.")
            if name in STEPS - own and call not in driven:
                raise BadInput(f"Line {call.lineno} must say `yield from {name}(…)`.")
            if name in NO_STEPS - own and call in driven:
                raise BadInput(
                    f"Line {call.lineno}: {name}(…) is not a step, so remove `yield from`."
                )

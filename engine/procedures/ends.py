"""A run's first step, and its last: the judge's."""

from functools import partial
from itertools import pairwise
from typing import Any

from msgspec import Struct

from engine.node import Node
from engine.procedures.select import is_goal
from engine.record import Step
from engine.roles.lookahead import moves_to
from engine.roles.programs import run_tests
from engine.search import Search
from engine.tasks.base import Check, Offer
from engine.tasks.code import Code
from engine.text import clipped, count, number


class Outcome(Struct):
    status: str
    message: str
    solution: list[Any] | None = None
    cost: float | None = None


def opening(search: Search) -> str:
    task = search.task
    if Offer.RULES in task.offers:
        return f"Start at “{clipped(task.describe(search.root.state), 200).rstrip('.')}”."
    return f"Start on “{clipped(getattr(task, 'question', task.caption), 200)}”"


def finish(search: Search, end: Node | None) -> tuple[Outcome, Step]:
    if end is None:
        sentence = f"No solution: {search.ending}."
        if search.faults:
            fault, n = search.faults.most_common(1)[0]
            sentence += f" {n:,} of {count(search.caller.calls, 'reply', 'replies')} {fault}."
        return Outcome("failed", sentence), search.step("finish", [], sentence)
    task, moves = search.posed, moves_to(end)
    solution = task.solution(moves)
    outcome = _judged(search, end, solution) if task.has_judge else _unjudged(search, end, solution)
    if search.ended_early:
        outcome.message += f" The search stopped because {search.ending}."
    return outcome, search.step("finish", [end], outcome.message)


def _unjudged(search: Search, end: Node, solution: list[Any]) -> Outcome:
    search.update(end, status="answered")
    sentence = f"Finished at {search.name(end)}. There is no known answer to judge it against."
    if search.model("policy").startswith("sim:"):
        sentence += " Without one, a simulated model has nothing to go on: use a real model."
    return Outcome("finished", sentence, solution)


def verdict_on(search: Search, end: Node, solution: list[Any]) -> Check:
    task = search.posed
    if isinstance(task, Code):
        task.runner = partial(run_tests, search, end)
    check = task.check(solution)
    search.update(end, status="goal" if check.correct else "rejected")
    return check


def _judged(search: Search, end: Node, solution: list[Any]) -> Outcome:
    task, check = search.posed, verdict_on(search, end, solution)
    if not check.correct:
        offered = "claims a solution" if is_goal(search, end) else "offers its best attempt"
        sentence = f"The search {offered}, but the judge rejects it. {check.reason}"
        return Outcome("failed", sentence + _first_invention(search, end), solution)
    if not task.knows_success:
        return Outcome(
            "solved", f"Solved: the judge accepts it. {check.reason}", solution, check.cost
        )
    cost = "" if check.cost == end.depth else f", at a cost of {number(check.cost)}"
    sentence = f"Solved in {count(end.depth, task.move_noun)}{cost}; the judge accepts the answer."
    return Outcome("solved", sentence, solution, check.cost)


def _first_invention(search: Search, end: Node) -> str:
    """Where an imagined path left the real world."""
    if search.task is not search.posed:
        return " The planner solved the problem as the model wrote it, which is another one."
    for parent, node in pairwise(end.path()) if Offer.RULES in search.task.offers else []:
        true = search.task.apply(parent.state, str(node.action))
        if node.imagined and (true is None or true.state != node.state):
            return f" The first state the model got wrong is node {node.id}, at move {node.depth}."
        if node.state is None:
            break
    return ""

"""A SearchBench run's first step, and its last, in which the judge plays the answer."""

from typing import Any

from engine.node import Node
from engine.procedures.attempts import problem_of
from engine.procedures.ends import Outcome
from engine.record import Step, Tested, Verdict
from engine.search import Search
from engine.searchbench.failures import INCOMPLETE, NOT_FEASIBLE, WRONG_TYPE
from engine.tasks.base import Move, judge
from engine.tasks.searchbench.problem import FORM, Problem, as_published
from engine.text import clipped, count, number

MAX_MOVES_DRAWN = 200


def opening(search: Search) -> str:
    return f"The model is to solve this {search.task.title} instance whole: {search.task.caption}."


def finish(search: Search, end: Node | None) -> tuple[Outcome, Step]:
    tries = [node for node in search.nodes if node.tested]
    result = end.tested if end and end.status != "pruned" else None
    if not result:
        ending = search.ending or f"none of {count(len(tries), 'try', 'tries')} passed stage one"
        ending = f"you pruned {search.name(end)}" if end else ending
        last = tries[-1].tested if tries and not end else None
        result = Tested(0, 0, (last and last.failure) or INCOMPLETE, f"No answer, as {ending}")
    elif end and result.answer is not None:
        end = _played(search, end, result.answer)
    return concluded(search, end, result)


def concluded(search: Search, end: Node | None, result: Tested) -> tuple[Outcome, Step]:
    verdict = verdict_on(problem_of(search), result)
    solution = None if result.answer is None else as_published(result.answer)
    cost = verdict.cost if verdict.correct else None
    outcome = Outcome("solved" if verdict.correct else "failed", _worded(verdict), solution, cost)
    if end and result.answer is not None:
        search.update(end, status="goal" if verdict.correct else "rejected")
    step = search.step("finish", [end] if end else [], outcome.message)
    step.why.verdict = verdict
    return outcome, step


def verdict_on(problem: Problem[Any], result: Tested) -> Verdict:
    verdict = Verdict(**judge(problem, result.answer or []))
    if result.answer is None:
        verdict.feasible, verdict.correct, verdict.optimal, verdict.cost = False, False, False, None
        verdict.reason = result.error + f" (line {result.line})" * bool(result.line) + "."
        verdict.failure = result.failure
    elif not verdict.feasible:
        verdict.failure = WRONG_TYPE if problem.play(result.answer).rule == FORM else NOT_FEASIBLE
    return verdict


def _played(search: Search, node: Node, answer: list[Any]) -> Node:
    """The answer's moves as nodes, up to the first that breaks a rule."""
    problem = problem_of(search)
    played = problem.play(answer)
    for index in range(len(problem.opening), min(len(played.states), len(answer), MAX_MOVES_DRAWN)):
        element, move = problem.form.element(answer[index]), Move("", None, 0)
        if index + 1 < len(played.states):
            move = Move("", played.states[index + 1], played.costs[index + 1] - played.costs[index])
        action = (
            clipped(repr(answer[index]), 40) if element is None else problem.form.action(element)
        )
        search.update(node, status="expanded")
        node = search.add(node, move._replace(action=action))
    return node


def _worded(verdict: Verdict) -> str:
    if verdict.failure:
        return f"{verdict.failure[0].upper()}{verdict.failure[1:]}. {verdict.reason}"
    if not verdict.correct:
        return f"Feasible, but not correct. {verdict.reason}"
    cost, best = number(verdict.cost), number(verdict.best_cost)
    sentence = f"Correct and optimal, at a cost of {cost}."
    if not verdict.optimal:
        least = "is too dear to find" if verdict.best_cost is None else f"is {best}"
        sentence = f"Correct, at a cost of {cost}; the optimum {least}."
    published = verdict.published_cost
    return sentence + f" The published cost is {number(published)}." * (published is not None)

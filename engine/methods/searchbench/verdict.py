"""A SearchBench run's first step, and its last, in which the judge plays the answer."""

from collections.abc import Iterator
from typing import Any

from engine.core.node import Node
from engine.core.search import Search
from engine.core.task import Move
from engine.methods.searchbench.attempts import Results, problem_of
from engine.methods.searchbench.failures import INCOMPLETE, NOT_FEASIBLE, WRONG_TYPE
from engine.procedures.judge import last_step
from engine.record.searchbench import Tested, Verdict
from engine.record.steps import Outcome, Step
from engine.sentences.searchbench import Trying
from engine.sentences.steps import Because
from engine.sentences.template import Text, worded
from engine.tasks.base import Task, judge
from engine.tasks.searchbench.problem import FORM, Problem, as_published
from engine.text import clipped

MAX_MOVES_DRAWN = 200


def opening(search: Search) -> Text:
    return Trying.START(task=search.task.title, caption=search.task.caption)


def finish(search: Search, task: Task[Any], end: Node | None) -> tuple[Outcome, Step]:
    results = search.own(Results)
    result = results.get(end) if end and end.status != "pruned" else None
    if not result:
        reason = search.reason if search.termination else Trying.NONE_PASSED(tries=len(results))
        reason = Because.PRUNED(node=search.name(end)) if end else reason
        last = [*results.values()][-1].failure if results and not end else None
        result = Tested(0, 0, last or INCOMPLETE, f"No answer, as {worded(reason)}")
    elif end and result.answer is not None:
        end = _played(search, end, result.answer)
    return concluded(search, end, result)


def concluded(search: Search, end: Node | None, result: Tested) -> tuple[Outcome, Step]:
    search.draft.why.verdict = verdict = verdict_on(problem_of(search), result)
    solution = None if result.answer is None else as_published(result.answer)
    cost = verdict.cost if verdict.correct else None
    outcome = Outcome("solved" if verdict.correct else "failed", "", solution, cost)
    if end and result.answer is not None:
        search.update(end, status="goal" if verdict.correct else "rejected")
    return last_step(search, end, outcome, said_of(verdict))


def verdict_on(problem: Problem[Any], result: Tested) -> Verdict:
    return with_failure(Verdict(**judge(problem, result.answer or [])), problem, result)


def with_failure(verdict: Verdict, problem: Problem[Any], result: Tested) -> Verdict:
    if result.answer is None:
        verdict.feasible, verdict.correct, verdict.optimal, verdict.cost = False, False, False, None
        verdict.reason = result.error + (f" (line {result.line})" if result.line else "") + "."
        verdict.failure = result.failure
    elif not verdict.feasible:
        verdict.failure = WRONG_TYPE if problem.play(result.answer).rule == FORM else NOT_FEASIBLE
    return verdict


def _played(search: Search, node: Node, answer: list[Any]) -> Node:
    for move in moves_played(problem_of(search), answer):
        search.update(node, status="expanded")
        node = search.add(node, move)
    return node


def moves_played(problem: Problem[Any], answer: list[Any]) -> Iterator[Move]:
    """The answer's moves, up to the first that breaks a rule."""
    played = problem.play(answer)
    for index in range(len(problem.opening), min(len(played.states), len(answer), MAX_MOVES_DRAWN)):
        element, move = problem.form.element(answer[index]), Move("", None, 0)
        if index + 1 < len(played.states):
            move = Move("", played.states[index + 1], played.costs[index + 1] - played.costs[index])
        action = (
            clipped(repr(answer[index]), 40) if element is None else problem.form.action(element)
        )
        yield move._replace(action=action)


def said_of(verdict: Verdict) -> Text:
    if failure := verdict.failure:
        return Trying.FAILURE(failure=failure[0].upper() + failure[1:], reason=verdict.reason)
    if not verdict.correct:
        return Trying.INCORRECT(reason=verdict.reason)
    sentence = Trying.OPTIMAL if verdict.optimal else Trying.CORRECT
    says = sentence(cost=verdict.cost, known=verdict.best_cost is not None, best=verdict.best_cost)
    published = verdict.published_cost
    return says if published is None else [says, Trying.PUBLISHED(cost=published)]

"""The work of our own solvers on an instance, to set beside a model's program."""

from collections.abc import Iterable
from contextlib import suppress
from time import perf_counter
from typing import Any

from engine.methods.searchbench.harness import QUICK_SECONDS, REPEATS
from engine.record.searchbench import Work
from engine.tasks.searchbench.problem import FULL_EFFORT, Problem
from engine.tasks.searchbench.solving import Effort, Successor, TooHard, a_star

REFERENCE_EFFORT = 300_000


def reference_work(problem: Problem[Any]) -> Work:
    works = [_timed(problem)]
    while len(works) < REPEATS and works[-1].seconds < QUICK_SECONDS:
        works.append(_timed(problem))
    work = min(works, key=lambda work: work.seconds)
    if not work.finished:
        began = perf_counter()
        with suppress(TooHard):
            problem.exact(problem.initial, Effort(FULL_EFFORT // 10))
            work.solver_seconds = perf_counter() - began
    return work


def _timed(problem: Problem[Any]) -> Work:
    # The goal is popped too, as it is in the model's count.
    work, effort = Work(1, 0, 0, True), Effort(REFERENCE_EFFORT)

    def successors(state: Any) -> Iterable[Successor]:
        work.expanded += 1
        return problem.successors(state)

    began = perf_counter()
    try:
        a_star(problem.initial, successors, problem.is_goal, problem.heuristic, effort)
    except TooHard:
        work.finished = False
    work.generated, work.seconds = effort.spent, perf_counter() - began
    return work

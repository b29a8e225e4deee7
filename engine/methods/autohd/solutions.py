"""Searching on after the first goal, and judging every solution found."""

from collections.abc import Sequence
from typing import Annotated, Any, cast

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.autohd.evaluator import Written, WrittenSettings
from engine.methods.autohd.source import EXAMPLE, IN_THE_PAPER
from engine.procedures.judge import judged, last_step, verdict_on
from engine.procedures.select import is_goal
from engine.record.autohd import Answer
from engine.record.steps import Outcome, Step
from engine.sentences.autohd import Evolution
from engine.tasks.base import Task

Budget = Annotated[int, about("The most nodes that one search expands.", 1, 10**6)]
Solutions = Annotated[
    int,
    about(
        "How many goals to find. The run is solved if the grader accepts any one of them.", 1, 100
    ),
]


class SearchSettings(WrittenSettings):
    budget: Budget = 200
    solutions: Solutions = 1


def solutions_of(search: Search) -> list[Node]:
    return [node for node in search.nodes if node.status == "answered"]


class _AllButGoals(dict[Any, Node]):
    def __init__(self, search: Search) -> None:
        super().__init__({search.root.state: search.root})
        self._search = search

    def __setitem__(self, state: Any, node: Node) -> None:
        if _wanted(self._search) == 1 or not self._search.task.is_goal(state):
            super().__setitem__(state, node)


def states_reached(search: Search) -> dict[Any, Node]:
    """If several solutions are wanted it forgets goals: another way to one is another solution."""
    return _AllButGoals(search)


def _wanted(search: Search) -> int:
    return cast(SearchSettings, search.settings).solutions


def enough_goals(search: Search, node: Node, children: Sequence[Node] = ()) -> Steps[bool]:
    """Set aside the goals among these, and say whether there are as many as are wanted.

    Where a goal is only an answer that may be wrong, a child waits for its turn by value.
    """
    nodes = dict.fromkeys([node, *children] if search.task.knows_success else [node])
    if not (goals := [n for n in nodes if n.status == "open" and is_goal(search, n)]):
        return False
    wanted, found = _wanted(search), len(solutions_of(search))
    for goal in goals[: max(wanted - found, 0)]:
        search.update(goal, status="answered")
        found += 1
        if wanted > 1:
            says = Evolution.SOLUTION(node=search.name(goal), found=found, wanted=wanted)
            yield search.step("select", [goal], says)
    return found >= wanted


def best_solution(search: Search) -> Node | None:
    return min(solutions_of(search), key=lambda node: node.spent, default=None)


def finish_with_any(search: Search, task: Task[Any], end: Node | None) -> tuple[Outcome, Step]:
    """The run is solved if the judge accepts any of its solutions; the cheapest is reported."""
    ends = sorted(solutions_of(search), key=lambda node: node.spent)
    if _wanted(search) == 1 or not ends:
        outcome, says = judged(search, task, end)
        unset = cast(SearchSettings, search.settings).heuristic == EXAMPLE
        blind = (
            unset and task.name not in IN_THE_PAPER and isinstance(search.roles.evaluator, Written)
        )
        if outcome.status == "failed" and blind:
            says.append(Evolution.BLIND())
        return last_step(search, end, outcome, says)
    answers = search.draft.change.answers
    for node in ends:
        solution = task.solution(node.moves())
        correct = verdict_on(search, task, node, solution).correct if task.has_judge else None
        answers.append(Answer(solution, correct))
    accepted = [node for node, answer in zip(ends, answers, strict=True) if answer.correct]
    outcome, says = judged(search, task, end := (accepted or ends)[0])
    says.append(Evolution.SOLUTIONS(count=len(ends), judged=task.has_judge, accepted=len(accepted)))
    return last_step(search, end, outcome, says)

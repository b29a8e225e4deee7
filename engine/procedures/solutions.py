"""Searching on after the first goal, and judging every solution found."""

from collections.abc import Sequence
from typing import Any

from engine.heuristics.source import EXAMPLE, IN_THE_PAPER
from engine.node import Node
from engine.procedures.ends import Outcome, finish, verdict_on
from engine.procedures.select import is_goal
from engine.record import Answer, Step
from engine.roles.lookahead import moves_to
from engine.search import Search, Steps
from engine.text import count

BLIND = "It had no heuristic to go by: evolve one, or set heuristic=FILE.py."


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
    return getattr(search.settings, "solutions", 1)


def checked(search: Search, nodes: Sequence[Node]) -> Sequence[Node]:
    """None where a goal is only an answer that may be wrong: those wait their turn by value."""
    return nodes if search.task.knows_success else []


def enough_goals(search: Search, nodes: Sequence[Node]) -> Steps[bool]:
    """Set aside the goals among `nodes`, and say whether there are as many as are wanted."""
    goals = [n for n in dict.fromkeys(nodes) if n.status == "open" and is_goal(search, n)]
    if not goals:
        return False
    wanted, found = _wanted(search), len(solutions_of(search))
    for goal in goals[: max(wanted - found, 0)]:
        search.update(goal, status="answered")
        found += 1
        if wanted > 1:
            sentence = f"{search.name(goal)} is a goal: solution {found} of the {wanted} wanted."
            yield search.step("select", [goal], sentence)
    return found >= wanted


def best_solution(search: Search) -> Node | None:
    return min(solutions_of(search), key=lambda node: node.spent, default=None)


def finish_with_any(search: Search, end: Node | None) -> tuple[Outcome, Step]:
    """The run is solved if the judge accepts any of its solutions; the cheapest is reported."""
    ends = sorted(solutions_of(search), key=lambda node: node.spent)
    if _wanted(search) == 1 or not ends:
        outcome, step = finish(search, end)
        unset = getattr(search.settings, "heuristic", "") == EXAMPLE
        if outcome.status == "failed" and unset and search.task.name not in IN_THE_PAPER:
            outcome.message = step.why.sentence = f"{outcome.message} {BLIND}"
        return outcome, step
    answers = []
    for node in ends:
        solution = search.posed.solution(moves_to(node))
        correct = verdict_on(search, node, solution).correct if search.posed.has_judge else None
        answers.append(Answer(solution, correct))
    accepted = [node for node, answer in zip(ends, answers, strict=True) if answer.correct]
    outcome, step = finish(search, (accepted or ends)[0])
    outcome.message += f" It found {count(len(ends), 'solution')}"
    outcome.message += (
        f", and the judge accepts {len(accepted)}." if search.posed.has_judge else "."
    )
    step.change.answers, step.why.sentence = answers, outcome.message
    return outcome, step

"""The worked examples that prompts show. They are always of other types than the one asked."""

from functools import cache
from random import Random
from typing import Any

from engine.methods.searchbench import assembly
from engine.tasks.searchbench import TASKS
from engine.tasks.searchbench.problem import Problem
from engine.tasks.searchbench.solving import Element

Kind = type[Problem[Any]]


def example_types(target: Kind, same_category: bool, how_many: int) -> list[Kind]:
    """One from each other category. The target's own category has only one or two to offer."""
    by_category: dict[str, list[Kind]] = {}
    for kind in TASKS:
        by_category.setdefault(kind.category, []).append(kind)
    siblings = [kind for kind in by_category.pop(target.category) if kind is not target]
    others = [kinds[target.position % len(kinds)] for kinds in by_category.values()]
    chosen = others + siblings * same_category
    return chosen[max(len(chosen) - how_many, 0) :]


def worked_out(problem: Problem[Any], answer: list[Element]) -> str:
    """Each move with the state that it leads to, for as long as the moves are legal."""
    played, first = problem.play(answer), len(problem.opening)
    steps = [f"At the start:\n{problem.sketch(problem.initial)}"]
    for index in range(first, len(answer)):
        steps.append(f"Move {index + 1 - first}: {problem.form.action(answer[index])}")
        if index + 1 < len(played.states):
            state, cost = played.states[index + 1], played.costs[index + 1]
            steps[-1] += f" (cost so far: {cost:g})\n{problem.sketch(state)}"
    return "\n\n".join([*steps, f"Answer: {answer!r}"])


@cache
def in_words(kind: Kind) -> str:
    problem = kind.another(kind.example)
    best = problem.optimum()
    assert best
    return f"Problem:\n{problem.question()}\n\nSolution:\n{worked_out(problem, best.elements)}"


@cache
def in_code(kind: Kind) -> str:
    problem = kind.another(kind.example)
    return (
        f"Problem:\n{problem.question()}\n\nSolution:\n```python\n{assembly.program(problem)}\n```"
    )


@cache
def practice_instance(kind: Kind, difficulty: int) -> Problem[Any]:
    """What stage one writes its A* for. It is the same for every instance of the type."""
    return kind.of(kind.invent(Random("practice"), difficulty))

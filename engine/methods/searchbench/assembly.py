"""Our commented A* program for each problem type. Nothing is run here.

A file in `programs` holds what is particular to one type. It sets `initial` and `opening`, and
defines `is_goal`, `successors` and `heuristic`. Each rule is one `if …: continue` in `successors`.
"""

import textwrap
from functools import cache
from pathlib import Path
from typing import Any

from engine.tasks.searchbench.problem import Problem

LOOP = """
# The queue is ordered by f: the cost so far plus the estimate of what remains.
queue = [(heuristic(initial), 0, opening, initial)]
# The cheapest way found to each state, so that no state is searched again for nothing.
cheapest = {initial: 0}
while queue:
    _, g, path, state = heapq.heappop(queue)
    if is_goal(state):
        return path
    for action, new_state, cost in successors(state):
        if new_state not in cheapest or g + cost < cheapest[new_state]:
            cheapest[new_state] = g + cost
            f = g + cost + heuristic(new_state)
            heapq.heappush(queue, (f, g + cost, path + [action], new_state))
return None
""".strip()
CALL = "print(a_star())"
PROGRAMS = Path(__file__).parent / "programs"
INDENT, WIDTH = "    ", 88


def names() -> list[str]:
    return sorted(path.stem for path in PROGRAMS.glob("*.txt"))


@cache
def particulars(name: str) -> str:
    return (PROGRAMS / f"{name}.txt").read_text("utf-8").strip()


def initialize(data: dict[str, Any]) -> str:
    lines = [f"{name} = {_literal(value)}" for name, value in data.items()]
    body = "\n".join(["# The instance, copied from the statement.", *lines])
    return f"def initialize():\n{textwrap.indent(body, INDENT)}\n{INDENT}return {_names(data)}"


def a_star(data: dict[str, Any], body: str, loop: str = LOOP) -> str:
    inside = f"{_names(data)} = initialize()\n\n{body}\n\n{loop}"
    return f"def a_star():\n{textwrap.indent(inside, INDENT)}"


def program(problem: Problem[Any]) -> str:
    search = a_star(problem.data, particulars(problem.name))
    return "\n\n\n".join(["import heapq", initialize(problem.data), search, CALL])


def _names(data: dict[str, Any]) -> str:
    return ", ".join(data)


def _literal(value: Any) -> str:
    text = repr(value)
    if len(text) < WIDTH - 20 or not isinstance(value, list | dict):
        return text
    if isinstance(value, list) and isinstance(value[0], list):
        lines = [f"{row!r}," for row in value]
    else:
        lines = textwrap.wrap(text[1:-1], WIDTH, break_long_words=False)
    return "\n".join([text[0], *(INDENT + line for line in lines), text[-1]])

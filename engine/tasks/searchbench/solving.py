"""The reference A*, and the effort that bounds it and the exact solvers."""

import heapq
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

# An element of an answer: a number, a word, or a tuple of them.
Element = Any
Successor = tuple[Element, Any, float]


class TooHard(Exception):
    """The effort ran out."""


class Effort:
    """Work is counted in nodes and not in seconds, so that a result is the same everywhere."""

    def __init__(self, limit: float) -> None:
        self.limit, self.spent = limit, 0

    def spend(self, nodes: int = 1) -> None:
        self.spent += nodes
        if self.spent > self.limit:
            raise TooHard


class Solution(NamedTuple):
    cost: float
    elements: list[Element]


NO_WAY = Solution(math.inf, [])


def a_star(
    start: Any,
    successors: Callable[[Any], Iterable[Successor]],
    is_goal: Callable[[Any], bool],
    heuristic: Callable[[Any], float],
    effort: Effort,
) -> Solution:
    """Spends one unit of effort on each node that it generates. Ties go to the deepest."""
    reached: dict[Any, tuple[float, Any, Element]] = {start: (0, None, None)}
    frontier: list[tuple[float, float, int, Any]] = [(heuristic(start), 0, 0, start)]
    while frontier:
        _, minus_g, _, state = heapq.heappop(frontier)
        if (g := -minus_g) > reached[state][0]:
            continue
        if is_goal(state):
            elements = []
            while state != start:
                _, state, element = reached[state]
                elements.append(element)
            return Solution(g, elements[::-1])
        for element, after, cost in successors(state):
            effort.spend()
            if after not in reached or g + cost < reached[after][0]:
                reached[after] = g + cost, state, element
                if (h := heuristic(after)) < math.inf:
                    heapq.heappush(frontier, (g + cost + h, -(g + cost), -effort.spent, after))
    return NO_WAY

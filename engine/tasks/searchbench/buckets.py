"""A leaner A* for the exact solvers whose costs are small whole numbers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from engine.tasks.searchbench.solving import Effort

Node = TypeVar("Node", bound=Hashable)


def cheapest_path(
    start: Node,
    estimate: int,
    steps: Callable[[Node, int], Iterable[tuple[Node, int, int]]],
    effort: Effort,
    units: int,
) -> list[Node]:
    """The nodes from `start` to the goal, or none if there is no way.

    `steps` takes a node and its estimate, and gives each next node, its cost and its estimate.
    Estimates must be consistent, and 0 just at a goal. Each node queued spends `units` of effort.
    """
    parents: dict[Node, Node] = {}
    # By f. Each entry is three items in a row, which takes less memory than a tuple.
    buckets: dict[int, list[Any]] = defaultdict(list, {estimate: [start, estimate, start]})
    while buckets:
        bucket = buckets[f := min(buckets)]
        while bucket:
            node, left, parent = bucket.pop(), bucket.pop(), bucket.pop()
            if node in parents:
                continue
            parents[node] = parent
            if not left:
                path = [node]
                while path[-1] != start:
                    path.append(parents[path[-1]])
                return path[::-1]
            spent, g = 0, f - left
            for after, cost, then in steps(node, left):
                if after not in parents:
                    buckets[g + cost + then] += node, then, after
                    spent += units
            effort.spend(spent + units)
        del buckets[f]
    return []

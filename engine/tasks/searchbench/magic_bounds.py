"""Solves Magic Square by branch and bound, with a Lagrangian bound.

Give each line any price. The blanks of a solution add up to the price times the amount due of
each line, plus each blank's number times its weight: 1 less the prices of its lines. Forgetting
the sums, that is least when the smallest unused numbers have the highest weights, and the largest
the negative ones. So every choice of prices gives a lower bound, and each node looks for good ones.
"""

from bisect import bisect_left
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from engine.tasks.searchbench.filling import Grid, blanks
from engine.tasks.searchbench.solving import Effort

MAX_ROUNDS = 6


class Sum(NamedTuple):
    """A line that must add up to `total`."""

    cells: Sequence[int]
    total: int


class Node(NamedTuple):
    entries: dict[int, int]
    unused: list[int]
    # For each line: its blanks, and what they must add up to.
    gaps: list[list[int]]
    due: list[int]
    blanks: list[int]


class Filler:
    def __init__(self, grid: Grid, sums: Sequence[Sum], unused: list[int], effort: Effort) -> None:
        self.grid, self.effort = grid, effort
        gaps = [[index for index in line.cells if grid[index] is None] for line in sums]
        due = [line.total - sum(grid[index] or 0 for index in line.cells) for line in sums]
        self.root = Node({}, unused, gaps, due, blanks(grid))
        self.lines_of = {i: [n for n, gap in enumerate(gaps) if i in gap] for i in blanks(grid)}
        self.best: dict[int, int] | None = None
        # What a solution must cost less than.
        self.ceiling = sum(unused[::-1][: len(self.lines_of)]) + 1

    def cheapest(self) -> Sequence[int | None] | None:
        self._search(self.root, [0] * len(self.root.due))
        if self.best is None:
            return None
        return [self.best.get(index, cell) for index, cell in enumerate(self.grid)]

    def _search(self, node: Node, prices: list[int]) -> None:
        if not any(node.gaps):
            entries = node.entries | dict(zip(node.blanks, node.unused, strict=False))
            if sum(entries.values()) < self.ceiling:
                self.best, self.ceiling = entries, sum(entries.values())
            return
        index, values = self._branching(node)
        if len(values) > 1:
            bound, prices = self._priced(node, prices)
            if bound >= self.ceiling:
                return
        children = [self._child(node, index, value) for value in values]
        bounds = [self._bound(child, prices) for child in children]
        for position in sorted(range(len(children)), key=bounds.__getitem__):
            if bounds[position] < self.ceiling:
                self._search(children[position], prices)

    def _branching(self, node: Node) -> tuple[int, list[int]]:
        """A blank with no choice; else one where lines cross, as these settle most of the cost."""
        self.effort.spend(len(node.blanks))
        fitting = [
            set(_parts(node.unused, len(g), d)) for g, d in zip(node.gaps, node.due, strict=True)
        ]
        choices = {
            index: set.intersection(*(fitting[line] for line in lines))
            for index in node.blanks
            if (lines := self.lines_of[index])
        }
        index = min(
            choices,
            key=lambda i: (len(choices[i]) > 1, len(self.lines_of[i]) == 1, len(choices[i])),
        )
        values, [line, *others] = sorted(choices[index]), self.lines_of[index]
        if not others and len(values) > 1:
            # No crossing is left, so a line's blanks can swap: let this one be the smallest.
            values = [value for value in values if value * len(node.gaps[line]) < node.due[line]]
        return index, values

    def _child(self, node: Node, index: int, value: int) -> Node:
        gaps, due, unused = list(node.gaps), list(node.due), list(node.unused)
        for line in self.lines_of[index]:
            gaps[line] = [other for other in gaps[line] if other != index]
            due[line] -= value
        unused.remove(value)
        left = [other for other in node.blanks if other != index]
        return Node(node.entries | {index: value}, unused, gaps, due, left)

    def _priced(self, node: Node, prices: list[int]) -> tuple[float, list[int]]:
        """Climbs from the parent's prices, one line at a time."""
        bound = self._bound(node, prices)
        for _ in range(MAX_ROUNDS):
            before = bound
            for line in (line for line, gap in enumerate(node.gaps) if gap):
                for step in (1, -1):
                    tried = list(prices)
                    tried[line] += step
                    if (higher := self._bound(node, tried)) > bound:
                        bound, prices = higher, tried
                        break
            if bound == before or bound >= self.ceiling:
                break
        return bound, prices

    def _bound(self, node: Node, prices: list[int]) -> float:
        self.effort.spend(2)
        weights = dict.fromkeys(node.blanks, 1)
        for price, gap in zip(prices, node.gaps, strict=True):
            for index in gap if price else ():
                weights[index] -= price
        rising = sorted(weights.values())
        negative = bisect_left(rising, 0)
        total: int = sum(node.entries.values()) + sum(map(mul, prices, node.due))
        total += sum(map(mul, rising[:negative], reversed(node.unused)))
        return total + sum(map(mul, reversed(rising[negative:]), node.unused))


def _parts(unused: list[int], count: int, total: int) -> list[int]:
    """At least those numbers that can be among `count` different ones that add up to `total`."""
    if count == 2:
        others = set(unused)
        return [value for value in unused if total - value in others and 2 * value != total]
    least, most = total - sum(unused[len(unused) - count + 1 :]), total - sum(unused[: count - 1])
    return unused[bisect_left(unused, least) : bisect_left(unused, most + 1)]

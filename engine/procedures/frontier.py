"""The frontier of a graph search: a queue, a stack or a priority queue, by its key."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.procedures.evaluate import explain_f
from engine.record.steps import Ending, Row
from engine.sentences.steps import Because, Say
from engine.sentences.template import Phrase

COLUMNS = ("the first two in line",)


class Frontier:
    """Open nodes, lowest `key` first. `explain` gives a node's key for the step's sentence."""

    def __init__(
        self, search: Search, key: Callable[[Node], float], explain: Callable[[Node], Phrase]
    ) -> None:
        self.search, self.key, self.explain = search, key, explain
        self._heap: list[tuple[float, int, int]] = []
        # The key of each node that waits, and how many wait at each key.
        self._keys: dict[int, float] = {}
        self._sharing: dict[float, int] = defaultdict(int)
        self._revision = -1
        self._taken = 0

    def add(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            heapq.heappush(self._heap, (key := self.key(node), self.search.tie_key(node), node.id))
            if node.id in self._keys:
                self._uncount(node)
            if node.status == "open":
                self._keys[node.id] = key
                self._sharing[key] += 1

    def _uncount(self, node: Node) -> None:
        if (key := self._keys.pop(node.id, None)) is not None:
            self._sharing[key] -= 1

    def _peek(self, besides: Node | None = None) -> Node | None:
        search = self.search
        if self._revision != search.revision:
            self._revision, self._heap, self._keys = search.revision, [], {}
            self._sharing.clear()
            self.add(self.nodes())
        while self._heap:
            key, _, index = self._heap[0]
            node = search.draft.nodes[index]
            # A node that was re-valued or closed leaves a stale entry behind.
            if node.status == "open" and node is not besides and key == self.key(node):
                return node
            heapq.heappop(self._heap)
        return None

    def __bool__(self) -> bool:
        if self._peek() or self.search.forced:
            return True
        self.search.stop(Ending.EXHAUSTED, Because.EMPTY_FRONTIER())
        return False

    def nodes(self) -> list[Node]:
        return [node for node in self.search.nodes if node.status == "open"]

    def within(self, budget: int) -> bool:
        """Whether there is a node to take, and fewer than `budget` have been taken."""
        if self._taken >= budget:
            self.search.stop(Ending.BUDGET, Because.NODE_BUDGET(limit=budget), budget)
        return self._taken < budget and bool(self)

    def pop(self) -> Steps[Node]:
        search = self.search
        search.round += 1
        self._taken += 1
        if search.forced:
            self._uncount(node := search.forced.pop(0))
            yield search.step("select", [node], Say.TOOK_FORCED(node=search.name(node)))
            return node
        best = self._peek()
        assert best
        rival, reason = self._peek(besides=best), self.explain(best)
        says = Say.TOOK(node=search.name(best), size=search.open_nodes, reason=reason)
        rows = [Row(best.id, search.label(best), [reason], True)]
        if rival:
            rows.append(Row(rival.id, search.label(rival), [self.explain(rival)]))
        elif best is search.root and best.value is None:
            says = Say.TOOK_ONLY(node=search.name(best))
        tied = self._sharing[self.key(best)]
        self._uncount(best)
        yield search.step("select", [best], says, COLUMNS, rows, tied)
        return best


def queue(search: Search) -> Frontier:
    return Frontier(search, attrgetter("depth"), lambda node: Say.SHALLOWEST(depth=node.depth))


def stack(search: Search) -> Frontier:
    return Frontier(search, lambda node: -node.depth, lambda node: Say.DEEPEST(depth=node.depth))


def best_f_first(search: Search) -> Frontier:
    return Frontier(search, lambda node: search.rank(node.value), partial(explain_f, search))


def best_value_first(search: Search) -> Frontier:
    return Frontier(
        search, lambda node: search.rank(node.value), lambda node: Say.PRIORITY(value=node.value)
    )

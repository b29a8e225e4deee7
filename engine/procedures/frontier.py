"""The frontier of a graph search: a queue, a stack or a priority queue, by its key."""

import heapq
from collections.abc import Callable, Iterable

from engine.node import Node
from engine.procedures.evaluate import explain_f
from engine.search import Search, Steps
from engine.text import count, number


class Frontier:
    """Open nodes, lowest `key` first. `explain` words a node's key for the step's sentence."""

    def __init__(
        self, search: Search, key: Callable[[Node], float], explain: Callable[[Node], str]
    ) -> None:
        self.search, self.key, self.explain = search, key, explain
        self._heap: list[tuple[float, int, int]] = []
        # The key of each node that waits, and how many wait at each key.
        self._keys: dict[int, float] = {}
        self._sharing: dict[float, int] = {}
        self._revision = -1
        self._taken = 0

    def add(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            heapq.heappush(self._heap, (key := self.key(node), self.search.tie_key(node), node.id))
            if node.id in self._keys:
                self._uncount(node)
            if node.status == "open":
                self._keys[node.id] = key
                self._sharing[key] = self._sharing.get(key, 0) + 1

    def _uncount(self, node: Node) -> None:
        if (key := self._keys.pop(node.id, None)) is not None:
            self._sharing[key] -= 1

    def _peek(self, besides: Node | None = None) -> Node | None:
        search = self.search
        if self._revision != search.revision:
            self._revision, self._heap, self._keys, self._sharing = search.revision, [], {}, {}
            self.add(self.nodes())
        while self._heap:
            key, _, index = self._heap[0]
            node = search.nodes[index]
            # A node that was re-valued or closed leaves a stale entry behind.
            if node.status == "open" and node is not besides and key == self.key(node):
                return node
            heapq.heappop(self._heap)
        return None

    def __bool__(self) -> bool:
        self.search.ending = "the frontier is empty: every state it could reach has been expanded"
        return bool(self._peek() or self.search.forced)

    def nodes(self) -> list[Node]:
        return [node for node in self.search.nodes if node.status == "open"]

    def within(self, budget: int) -> bool:
        """Whether there is a node to take, and fewer than `budget` have been taken."""
        if self._taken >= budget:
            self.search.ending = f"it has taken its budget of {count(budget, 'node')}"
        return self._taken < budget and bool(self)

    def pop(self) -> Steps[Node]:
        search = self.search
        search.round += 1
        self._taken += 1
        if search.forced:
            self._uncount(node := search.forced.pop(0))
            yield search.step("select", [node], f"Took {search.name(node)}, as you forced.")
            return node
        best = self._peek()
        assert best
        rival = self._peek(besides=best)
        size, reason = count(search.open_nodes, "node"), self.explain(best)
        sentence = f"Took {search.name(best)} from a frontier of {size}: {reason}."
        if best is search.root and best.value is None and not rival:
            sentence = f"Took {search.name(best)}, the only node so far."
        rows = [search.row(best, reason, chosen=True)]
        if rival:
            rows.append(search.row(rival, self.explain(rival)))
        tied = self._sharing.get(self.key(best), 0)
        self._uncount(best)
        yield search.step("select", [best], sentence, ["the first two in line"], rows, tied)
        return best


def queue(search: Search) -> Frontier:
    return Frontier(
        search, lambda node: node.depth, lambda node: f"shallowest, at depth {node.depth}"
    )


def stack(search: Search) -> Frontier:
    return Frontier(
        search, lambda node: -node.depth, lambda node: f"deepest, at depth {node.depth}"
    )


def best_f_first(search: Search) -> Frontier:
    return Frontier(search, lambda node: search.rank(node.value), explain_f)


def best_value_first(search: Search) -> Frontier:
    return Frontier(
        search, lambda node: search.rank(node.value), lambda node: f"priority {number(node.value)}"
    )

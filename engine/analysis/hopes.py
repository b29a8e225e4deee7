"""The good nodes of a run, and at which of them a line of hope really ended."""

import math
from collections import defaultdict
from functools import cached_property
from typing import Any

from engine.analysis.truth import Truth
from engine.replay import in_rollout
from engine.tasks.base import Move

IN_PLAY = ("open", "goal", "answered")


class Hopes:
    def __init__(self, truth: Truth, last: int) -> None:
        """`last` is the last step that is the search's own, and not the judge's."""
        self.truth, self.story, self.tree, self.last = truth, truth.story, truth.story.tree, last
        self.good = dict.fromkeys(id for id in self.tree if self._is_a_hope(id))
        self.alive = [id for id in self.good if self.status(id) in IN_PLAY]
        self._holders: dict[Any, list[int]] = defaultdict(list)
        for id in self.good:
            self._holders[truth.fact(id).state].append(id)
        # Expanded nodes from which every good move only went back, or to another such node.
        self._futile: set[int] = set()

    def _is_a_hope(self, node: int) -> bool:
        """A rollout is thrown away, and a node that is dead with a true state is a repeat."""
        recorded = self.tree[node]
        repeats = recorded["status"] == "dead" and recorded["state"] and node
        if in_rollout(recorded) or self.story.born(node) > self.last:
            return False
        return self.truth.is_good(node) and not (repeats and not self.story.expansions(node))

    def status(self, node: int) -> str:
        history = self.story.history(node, "status")
        since, status = [(0, "open"), *(each for each in history if each[0] <= self.last)][-1]
        asked_in_vain = status == "open" and max(self.story.expansions(node), default=0) > since
        return "expanded" if asked_in_vain else str(status)

    def distance(self, node: int) -> tuple[float, float, int]:
        fact = self.truth.fact(node)
        return fact.to_go, fact.spent, node

    def missed(self, node: int, progress: bool = False) -> list[Move]:
        """The good moves from a node whose outcomes the search does not hold in any case."""
        moves = self.truth.onward(node, progress)
        return [move for move in moves if not self._is_held(move.state, node)]

    def _is_held(self, state: Any, node: int) -> bool:
        """A graph search enters a state once; a tree search, once on a path and once in a step."""
        if state is None or not (holders := self._holders.get(state)):
            return False
        if self.story.display.round_phase == "expand" and self.story.display.round_name != "try":
            return True
        path, since = set(self.story.path(node)), self.story.born(node)
        return any(id in path or self.story.born(id) > since for id in holders)

    @cached_property
    def ends(self) -> list[int]:
        """The nodes that were dropped, or that missed a good move and had no child to carry on."""
        ends = []
        for node in sorted(self.good, key=lambda id: -self.tree[id]["depth"]):
            if any(self._carries_on(node, child) for child in self.story.children(node)):
                continue
            knows_moves = self.story.expansions(node) and self.truth.onward(node)
            if knows_moves and not self.missed(node) and not self.pruned_by_you(node):
                self._futile.add(node)
            else:
                ends.append(node)
        return ends

    def _carries_on(self, node: int, child: int) -> bool:
        to_go = self.truth.fact(node).to_go
        nearer = self.truth.fact(child).to_go < to_go or not to_go
        hopeful = child in self.good and child not in self._futile
        return hopeful and (nearer or math.isfinite(self.truth.limit))

    def pruned_by_you(self, node: int) -> int | None:
        """The step in which a user pruned it."""
        steps = (n for n, status in self.story.history(node, "status") if status == "pruned")
        return next((n for n in steps if self.story.steps[n].change.phase == "intervene"), None)

    def closing(self, node: int, progress: bool = False) -> int:
        """Once expanded, a node's hope is in its children, and the search's own pruning is late."""
        story = self.story
        if (yours := self.pruned_by_you(node)) or not (expansions := story.expansions(node)):
            closed = (n for n, _ in story.history(node, "status") if n <= self.last)
            return yours or max(closed, default=0)
        good = {move.action for move in self.missed(node, progress)}
        meant = (
            child
            for child in story.children(node)
            if self.truth.means(node, self.tree[child]["action"] or "") in good
        )
        return max([expansions[-1], *map(story.arrival, meant)])

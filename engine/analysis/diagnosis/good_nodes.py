"""The good nodes of a run, and at which of them a line of progress ended."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

from engine.analysis.ground_truth import TOLERANCE, Truth
from engine.core.task import Move
from engine.record.replay import in_rollout

IN_PLAY = ("open", "goal", "answered")


class End(NamedTuple):
    """A good node that was dropped, or expanded with no good child."""

    node: int
    step: int
    # The good moves that it got no child for.
    missed: list[Move]


class GoodNodes:
    """A good node is real, can reach the goal in time, and is nearer to it than all its ancestors.

    So its shortest routes never lead back through its own path, which a search would refuse. A node
    that can reach the goal but is not good is a detour.
    """

    def __init__(self, truth: Truth, last: int) -> None:
        """`last` is the last step that is the search's own, and not the judge's."""
        self.truth, self.story, self.tree, self.last = truth, truth.story, truth.story.tree, last
        self.good: dict[int, None] = {}
        self.detours: list[int] = []
        self._holders: dict[Any, list[int]] = defaultdict(list)
        nearest: dict[int | None, float] = {None: math.inf}
        for id in sorted(self.tree, key=lambda id: self.tree[id]["depth"]):
            node = self.tree[id]
            if in_rollout(node) or self.story.born(id) > last:
                continue
            above = nearest.get(node["parent"], math.inf)
            nearest[id] = min(above, truth.fact(id).to_go)
            if truth.is_good(id):
                self._holders[truth.fact(id).state].append(id)
                if self._gets_nearer(id, above):
                    self.good[id] = None
                else:
                    self.detours.append(id)
        self.alive = [id for id in self.good if self.status(id) in IN_PLAY]

    def _gets_nearer(self, node: int, nearest_above: float) -> bool:
        fact, parent = self.truth.fact(node), self.tree[node]["parent"]
        if not self.truth.knows_distances or not fact.to_go:
            return True
        # A free move, or a step of text that only restates, is no step back.
        level = parent in self.good and (
            not self.truth.has_rules or fact.spent == self.truth.fact(parent).spent
        )
        return fact.to_go < nearest_above + (TOLERANCE if level else -TOLERANCE)

    def status(self, node: int) -> str:
        history = self.story.history(node, "status")
        since, status = [(0, "open"), *(each for each in history if each[0] <= self.last)][-1]
        asked_in_vain = status == "open" and max(self.story.expansions(node), default=-1) > since
        return "expanded" if asked_in_vain else str(status)

    def distance(self, node: int) -> tuple[float, float, int]:
        fact = self.truth.fact(node)
        return fact.to_go, fact.spent, node

    def leaves(self) -> list[int]:
        """The good nodes that are out of play, and have no good child."""
        parents = {self.tree[id]["parent"] for id in self.good}
        return [id for id in self.good if id not in parents and self.status(id) not in IN_PLAY]

    def end_at(self, node: int) -> End | None:
        """None if nothing was lost at this leaf, as the search holds its way on elsewhere."""
        story = self.story
        if self.pruned_by_you(node) or not story.expansions(node):
            return End(node, self.closing(node), [])
        best = self.truth.best_moves(node)
        held = {move.action for move in best if self._is_held(move.state, node)}
        if held & self.proposed(node):
            return None
        missed = [move for move in best if move.action not in held and self._leads_on(node, move)]
        return None if best and not missed else End(node, self.closing(node, missed), missed)

    def proposed(self, node: int) -> set[str]:
        """Every move that the policy named from the node, in the truth's spelling."""
        story = self.story
        calls = [c for c in story.calls_about(node, "policy") if c.step in story.expansions(node)]
        named = [action for call in calls for action in story.moves_offered(call)]
        named += [self.tree[child]["action"] or "" for child in story.children(node)]
        if not calls and not story.display.origin:
            listed = {row.node for at in story.expansions(node) for row in story.steps[at].why.rows}
            states = {self.truth.fact(id).state for id in listed if id is not None}
            named += [move.action for move in self.truth.best_moves(node) if move.state in states]
        return {self.truth.means(node, action) for action in named}

    def _is_held(self, state: Any, node: int) -> bool:
        """A graph search enters a state once. A tree search drops a repeat within one step."""
        holders = self._holders.get(state, []) if state is not None else []
        if self.story.enters_states_once:
            return bool(holders)
        first = self.story.expansions(node)[0]
        return any(id in self.good and self.story.born(id) >= first for id in holders)

    def _leads_on(self, node: int, move: Move) -> bool:
        """Whether the search's rules would have let a shortest route go on after the move."""
        story = self.story

        def is_closed(state: Any) -> bool:
            return any(story.expansions(id) for id in self._holders.get(state, []))

        return self.truth.has_route(node, move, is_closed if story.enters_states_once else None)

    def pruned_by_you(self, node: int) -> int | None:
        """The step in which a user pruned it."""
        steps = (n for n, status in self.story.history(node, "status") if status == "pruned")
        return next((n for n in steps if self.story.steps[n].change.phase == "intervene"), None)

    def closing(self, node: int, missed: list[Move] | None = None) -> int:
        """The step that took it out of play. A missed move lasts until its outcome arrives."""
        story = self.story
        if (yours := self.pruned_by_you(node)) or not (expansions := story.expansions(node)):
            closed = (n for n, _ in story.history(node, "status") if n <= self.last)
            return yours or max(closed, default=0)
        good = {move.action for move in missed or []}
        meant = (
            child
            for child in story.tree_children(node)
            if self.truth.means(node, self.tree[child]["action"] or "") in good
        )
        return max([expansions[-1], *map(story.arrival, meant)])

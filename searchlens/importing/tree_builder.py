"""Builds a run's steps from what another program did to its tree."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from engine.record.replay import BLANK_NODE, CompactNode
from engine.record.steps import Change, Patch, Row, Step, Why
from engine.tasks.base import Task
from engine.text import clipped, count, number
from searchlens.importing.limits import Allowance
from storage.recorder import Recorder

MAX_ROWS = 200


class Recording:
    def __init__(self, allowance: Allowance | None = None, board: Task[Any] | None = None) -> None:
        """`board` is the task, if its states are places on a map."""
        self.allowance, self._board = allowance, board
        self.nodes: list[dict[str, Any]] = []
        self.steps: list[Step] = []
        self._recorder = Recorder()
        self.round = 0
        # Filled when a node is first moved, which most logs never do.
        self._children: dict[int | None, dict[int, None]] = defaultdict(dict)
        self._patches: list[Patch] = []
        self._patch_of: dict[int, Patch] = {}
        self._fields: dict[int, dict[str, str]] = {}

    def add(self, parent: int | None, **fields: Any) -> int:
        node = len(self.nodes)
        self._spend("nodes")
        self.nodes.append(CompactNode())
        self._patch(node)
        if self._children:
            self._children[parent][node] = None
        depth = 0 if parent is None else self.nodes[parent]["depth"] + 1
        self.update(node, parent=parent, depth=depth, **fields)
        return node

    def update(self, node: int, **fields: Any) -> bool:
        """Fields that are None are left as they are. Returns whether anything changed."""
        known, changes = self.nodes[node], self.changes(node, fields)
        if self._board and "state" in changes:
            state = self._board.read_state(changes["state"])
            changes["place"] = None if state is None else self._board.place(state)
        for name, value in changes.items():
            known[name], patch = value, self._patch(node)
            if name == "fields":
                self._fields[node] = value
            else:
                setattr(patch, name, value)
        if self.allowance:
            self.allowance.reach(known["depth"])
        return bool(changes)

    def changes(self, node: int, fields: dict[str, Any]) -> dict[str, Any]:
        known = self.nodes[node]
        # `in` tests identity first, so NaN is no change from NaN.
        return {name: value for name, value in fields.items() if value not in (None, known[name])}

    def expand(self, node: int) -> None:
        if self.nodes[node]["status"] == "open":
            self.update(node, status="expanded")

    def move(self, node: int, parent: int) -> bool:
        """Gives a node another parent; or returns False, if that would close a cycle."""
        moved = self.nodes[node]
        if moved["parent"] == parent:
            return True
        if not self._children:
            for id, known in enumerate(self.nodes):
                self._children[known["parent"]][id] = None
        shift, above = self.nodes[parent]["depth"] + 1 - moved["depth"], parent
        for _ in range(shift - 1 if self._children[node] else 0):
            self._spend("changes to nodes")
            above = self.nodes[above]["parent"]
        if above == node:
            return False
        del self._children[moved["parent"]][node]
        self._children[parent][node] = None
        # A patch of its own, as an earlier one may come before the new parent exists.
        self._patch_of.pop(node, None)
        self.update(node, parent=parent)
        subtree = [node] if shift else []
        for each in subtree:
            subtree += self._children[each]
            self.update(each, depth=self.nodes[each]["depth"] + shift)
        return True

    def _patch(self, node: int) -> Patch:
        if node not in self._patch_of:
            self._spend("changes to nodes")
            self._patch_of[node] = Patch(node)
            self._patches.append(self._patch_of[node])
        return self._patch_of[node]

    def _spend(self, what: str) -> None:
        if self.allowance:
            self.allowance.spend(what)

    def step(self, phase: str, focus: Sequence[int], sentence: str) -> Step:
        """Closes the changes made since the last step into a new one."""
        change = Change(phase, list(focus), self._patches, fields=self._fields)
        step = Step(change, Why(sentence, round=self.round))
        self._patches, self._patch_of, self._fields = [], {}, {}
        self.steps.append(step)
        return step

    @property
    def last_step(self) -> int:
        return self._recorder.tally.steps + len(self.steps)

    def pack(self) -> Recorder:
        """Moves the steps so far to a recorder, where they are small and can no longer change."""
        for step in self.steps:
            self._recorder.add(step)
        self.steps = []
        return self._recorder

    def text(self, node: int) -> str:
        known = self.nodes[node]
        return clipped((known["state"] or known["action"] or "")[:400], 70)

    def name(self, node: int) -> str:
        """A node as a sentence mentions it."""
        return f"“{text}”" if (text := self.text(node)) else f"node {node}"

    def has(self, field: str) -> bool:
        return any(node[field] != BLANK_NODE[field] for node in self.nodes)

    def started(self, roots: Sequence[int]) -> Step:
        others = f" and {count(len(roots) - 1, 'other root')}" if len(roots) > 1 else ""
        phase = "select" if self.last_step >= 0 else "start"
        return self.step(phase, roots[:1], f"Start at {self.name(roots[0])}{others}.")

    def expanded(self, parents: Sequence[int], children: Sequence[int]) -> Step:
        for parent in parents:
            self.expand(parent)
        source = self.name(parents[0]) if len(parents) == 1 else count(len(parents), "node")
        made = self.name(children[0]) if len(children) == 1 else count(len(children), "node")
        return self._listing(self.step("expand", parents, f"{source} led to {made}."), children)

    def valued(self, nodes: Sequence[int], phase: str = "evaluate") -> Step:
        first, verb = nodes[0], "Valued" if phase == "evaluate" else "Updated"
        if len(nodes) > 1:
            return self._listing(self.step(phase, nodes, f"{verb} {len(nodes):,} nodes."), nodes)
        value, visits = self.nodes[first]["value"], self.nodes[first]["visits"]
        after = f", after {count(visits, 'visit')}" if visits else ""
        return self.step(phase, nodes, f"{verb} {self.name(first)}: {number(value)}{after}.")

    def cut(self, among: Sequence[int], kept: Sequence[int], lower_is_better: bool = False) -> Step:
        """Prunes the nodes that are not kept."""
        staying, sign = dict.fromkeys(kept), 1 if lower_is_better else -1

        def rank(node: int) -> tuple[float, bool]:
            value = self.nodes[node]["value"]
            missing = value is None or value != value
            return float("inf") if missing else round(sign * value, 9), node not in staying

        ranked = sorted(dict.fromkeys([*among, *kept]), key=rank)
        dropped = [node for node in ranked if node not in staying]
        for node in dropped:
            self.update(node, status="pruned")
        sentence, tie = f"Kept {len(staying):,} of {len(ranked):,}.", False
        if staying and dropped:
            last, first_out = [node for node in ranked if node in staying][-1], dropped[0]
            values = [self.nodes[node]["value"] for node in (last, first_out)]
            tie = values[0] is not None and rank(last)[0] == rank(first_out)[0]
            sentence += (
                f" The last one kept is {self.name(last)} ({number(values[0])}), and the first "
                f"one pruned is {self.name(first_out)} ({number(values[1])})."
                + (" They were tied." if tie else "")
            )
        why = (step := self.step("prune", list(staying), sentence)).why
        why.tie, why.columns = tie, ["value", "outcome"]
        for node in ranked[:MAX_ROWS]:
            cells = [self.nodes[node]["value"], "kept" if node in staying else "pruned"]
            why.rows.append(Row(node, self.text(node), cells, node in staying))
        return step

    def _listing(self, step: Step, nodes: Sequence[int]) -> Step:
        step.why.sentence = step.why.sentence[0].upper() + step.why.sentence[1:]
        if len(nodes) > 1:
            valued = any(self.nodes[node]["value"] is not None for node in nodes)
            step.why.columns = ["value"] if valued else []
            step.why.rows = [
                Row(node, self.text(node), [self.nodes[node]["value"]] if valued else [])
                for node in nodes[:MAX_ROWS]
            ]
        return step

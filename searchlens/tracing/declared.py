"""The tree that a program declares. Each declaration is one step."""

from typing import Any

from engine.errors import BadInput
from engine.record.steps import Outcome
from searchlens.importing.tree_builder import Recording

# Each is a method of `Declared`. Its arguments are what JSON can hold.
KINDS = ("node", "update", "select", "keep", "verdict")


class Declared:
    def __init__(self, recording: Recording, lower_is_better: bool) -> None:
        self._recording, self._lower_is_better = recording, lower_is_better
        # The program's own verdict, and the node that it is about.
        self.outcome: Outcome | None = None
        self.answer: int | None = None
        self.latest: int | None = None
        # A recorded program's tree begins with a blank root, which its first own root fills.
        self._has_blank_root = len(recording.nodes) == 1

    def node(self, parent: int | None, fields: dict[str, Any]) -> int:
        recording = self._recording
        self._check(parent)
        if not (fields["state"] or fields.get("action")) and parent is not None:
            fields["action"] = f"node {len(recording.nodes)}"
        if self._has_blank_root and parent is None:
            recording.update(node := 0, **fields)
        else:
            node = recording.add(parent, **fields)
        self._has_blank_root = False
        if parent is None:
            recording.started([node])
        else:
            recording.expanded([parent], [node])
        self.latest = node
        return node

    def update(self, node: int, parent: int | None, fields: dict[str, Any]) -> None:
        recording = self._recording
        self._check(node, parent)
        had_value = recording.nodes[node]["value"] is not None
        if parent is not None and not recording.move(node, parent):
            raise BadInput(
                f"Node {parent} cannot be the parent of node {node}: that would make a cycle."
            )
        if fields.get("fields"):
            fields["fields"] = (recording.nodes[node]["fields"] or {}) | fields["fields"]
        recording.update(node, **fields)
        self.latest = node
        name, status = recording.name(node), recording.nodes[node]["status"]
        if fields.get("status") == "pruned":
            recording.step("prune", [], f"Pruned {name}.")
        elif parent is not None:
            recording.expanded([parent], [node])
        elif fields.keys() & {"value", "visits"}:
            recording.valued([node], "backup" if had_value and "visits" in fields else "evaluate")
        else:
            recording.step("evaluate", [node], f"Updated {name}; its status is {status}.")

    def select(self, node: int) -> None:
        self._check(node)
        self.latest = node
        self._recording.step("select", [node], f"Selected {self._recording.name(node)}.")

    def keep(self, kept: list[int], among: list[int]) -> None:
        self._check(*kept, *among)
        self._recording.cut(among, kept, self._lower_is_better)

    def verdict(self, solved: bool, reason: str, node: int | None) -> None:
        self._check(node)
        if not self._recording.nodes:
            raise BadInput(
                "There is no search to give a verdict on yet. Add a node before the verdict."
            )
        said = f"{'Solved' if solved else 'Not solved'}, by the program's own verdict. {reason}"
        self.outcome, self.answer = Outcome("solved" if solved else "failed", said.strip()), node
        if node is not None:
            self._recording.update(node, status="goal" if solved else "rejected")
        self._recording.step("observe", [] if node is None else [node], self.outcome.message)

    def _check(self, *nodes: int | None) -> None:
        for node in nodes:
            if node is not None and not 0 <= node < len(self._recording.nodes):
                raise no_node(str(node))


def no_node(shown: str) -> BadInput:
    return BadInput(f"{shown} is not a node of this trace. Give an id that `node` returned.")

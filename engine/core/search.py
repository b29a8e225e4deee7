"""The state that procedures share, and the recording of every change they make to it."""

import math
import zlib
from bisect import bisect_left
from collections.abc import Callable, Generator, Sequence
from functools import lru_cache, partial
from random import Random
from typing import Any, TypeVar

from engine.core.draft import Draft
from engine.core.model import model_of
from engine.core.node import Node
from engine.core.parts import Roles
from engine.core.settings import MethodSettings
from engine.core.task import Move, Wording
from engine.record.steps import Cell, Ending, Patch, Row, Step, Termination
from engine.sentences.steps import Because, Say
from engine.sentences.template import Text

T = TypeVar("T")
# A procedure yields the steps it takes, then returns its result.
Steps = Generator[Step, None, T]

FIGURES = frozenset({"value", "g", "h", "reward"})
# Rounding to decimal places is slow, and a search ranks the same values again and again.
_rounded: Callable[[float], float] = lru_cache(4096)(partial(round, ndigits=9))
TIES = {"first": Say.TIE_FIRST, "last": Say.TIE_LAST, "random": Say.TIE_RANDOM}


class Halt(Exception):
    """A part cannot go on, so the search ends where it is."""

    def __init__(self, kind: Ending, reason: Text) -> None:
        self.kind, self.reason = kind, reason


class Search:
    roles: Roles

    def __init__(
        self, draft: Draft, task: Wording[Any], settings: MethodSettings, minimise: bool
    ) -> None:
        self.draft, self.spec, self.caller = draft, draft.spec, draft.caller
        self.task, self.settings, self.minimise = task, settings, minimise
        # The run's own task. `task` differs while another problem is being searched.
        self.posed = task
        self.nodes: list[Node] = []
        self.open_nodes = 0
        # Turns of the main loop.
        self.round = 0
        # Nodes that the user forced, until a selection takes them.
        self.forced: list[Node] = []
        # Rises with each intervention, so that a queue knows to sort itself again.
        self.revision = 0
        # Why the main loop ended, if a procedure knows; and whether that was ahead of plan.
        self.termination: Termination | None = None
        self.reason: Text = Because.UNSAID()
        self.ended_early = False
        # The search that is running inside this one.
        self.inner: Search | None = None
        self.nesting = 0
        self._own: dict[type, Any] = {}
        # Where the search now starts from. It moves on as moves are made for real.
        self.root = self.add(None, Move("", task.initial, 0.0))

    def own(self, kind: type[T]) -> T:
        """This search's one instance of a class in which a method or a part keeps its state."""
        if kind not in self._own:
            self._own[kind] = kind()
        return self._own[kind]  # type: ignore[no-any-return]

    def holds(self, node: Node) -> bool:
        """False for a node of another search of the same run."""
        index = bisect_left(self.nodes, node.id, key=lambda each: each.id)
        return self.nodes[index : index + 1] == [node]

    def add(self, parent: Node | None, move: Move, status: str = "open") -> Node:
        draft, id = self.draft, len(self.draft.nodes)
        if parent:
            action, depth, g = move.action, parent.depth + 1, parent.spent + move.cost
            node = Node(id, parent, action, None, depth, status, g, g, likelihood=move.likelihood)
            patch = Patch(id, parent.id, action, depth=depth, g=g)
            parent.children.append(node)
        else:
            node, patch = Node(id, status=status), Patch(id, g=0.0)
        draft.nodes.append(node)
        draft.patches[id] = patch
        self.nodes.append(node)
        if status == "open":
            self.open_nodes += 1
        else:
            patch.status = status
        if move.state is not None:
            self.arrive(node, move, patch)
        return node

    def arrive(self, node: Node, move: Move, patch: Patch | None = None) -> None:
        """Give a node the state that its move leads to."""
        task, patch = self.task, patch or self.draft.patch(node)
        node.state = state = move.state
        node.certainty = move.certainty
        node.text = patch.state = task.describe(state)
        if move.imagined != node.imagined:
            node.imagined = patch.imagined = move.imagined
        if place := task.place(state):
            patch.place = place
        if node.status == "open" and task.is_over(state) and not task.is_goal(state):
            self.update(node, status="dead")

    def caption(self, node: Node, text: str) -> None:
        """What to show as the state of a node that has none of the task's."""
        node.text = self.draft.patch(node).state = text

    def update(self, node: Node, **fields: Any) -> None:
        """Change a node. All changes go through here, or replay would miss them."""
        patch = self.draft.patch(node)
        for name, value in fields.items():
            if name == "status":
                self.open_nodes += (value == "open") - (node.status == "open")
            elif name == "value" and node.pinned:
                continue
            elif name in FIGURES and value is not None:
                # One type and one NaN, so that a trip through JSON keeps the digest.
                value = float(value) if value == value else math.nan
            setattr(node, name, value)
            setattr(patch, name, value)

    def reparent(self, node: Node, parent: Node, move: Move) -> None:
        assert node.parent
        node.parent.children.remove(node)
        node.parent = parent
        parent.children.append(node)
        self.draft.patch(node).parent = parent.id
        node.spent = parent.spent + move.cost
        self.update(node, action=move.action, g=node.spent, status="open")
        shift = parent.depth + 1 - node.depth
        for moved in node.subtree() if shift else []:
            self.update(moved, depth=moved.depth + shift)

    def stop(self, kind: Ending, reason: Text, limit: float | None = None) -> None:
        """Say why the main loop ends, in case it is over."""
        self.termination, self.reason = Termination(kind, limit), reason

    def step(
        self,
        phase: str,
        focus: Sequence[Node],
        says: Text,
        columns: Sequence[str] = (),
        rows: Sequence[Row] = (),
        tied: int = 0,
    ) -> Step:
        """Close the changes and calls made since the last step into a new one.

        `tied` counts the candidates that were level where the choice fell, the chosen one too.
        """
        change, why = self.draft.change, self.draft.why
        change.phase, change.focus = phase, [node.id for node in focus]
        why.says, why.round = says, self.round
        if tied > 1:
            why.says, why.tie = [says, TIES[self.settings.ties](tied=tied)], True
        if columns or rows:
            why.columns, why.rows = list(columns), list(rows)
        return self.draft.close()

    @property
    def depth_limit(self) -> int:
        return self.settings.depth_limit_or(self.task.horizon)

    def line(self, node: Node) -> list[Node]:
        """The path to a node from the current root."""
        return node.path()[min(self.root.depth, node.depth) :]

    def random(self, purpose: str) -> Random:
        """Draws that depend only on the seed and on where the run stands."""
        return Random(f"{self.spec.seed}/{purpose}/{self.caller.step}")

    def model(self, role: str) -> str:
        return model_of(self.draft.models, role)

    def label(self, node: Node) -> str:
        if self.task.label == "state" and node.state is not None:
            return node.text or ""
        return node.action or "start"

    def name(self, node: Node) -> str | None:
        """A node as a fact of a sentence."""
        return self.label(node) if node.parent else None

    def row(self, node: Node, *cells: Cell, chosen: bool = False) -> Row:
        return Row(node.id, self.label(node), list(cells), chosen)

    def rank(self, value: float | None) -> float:
        """Sorts better values first, and missing ones last. Rounding lets √2 sums tie."""
        if value is None or value != value:
            return math.inf
        return _rounded(value if self.minimise else -value)

    def level_with(self, node: Node, nodes: Sequence[Node]) -> int:
        """How many of the nodes have this one's value."""
        return [self.rank(other.value) for other in nodes].count(self.rank(node.value))

    def tie_key(self, node: Node) -> int:
        if self.settings.ties == "random":
            return zlib.crc32(f"{self.spec.seed}/{node.id * 2654435761}".encode())
        return node.id if self.settings.ties == "first" else -node.id

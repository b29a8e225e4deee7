"""The state that procedures share, and the recording of every change they make to it."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack
from random import Random
from typing import Annotated, Any, Literal, NamedTuple, Protocol, TypeVar

from engine.beliefs.outlook import Outlook
from engine.models.base import model_of
from engine.models.caller import Caller
from engine.node import Node
from engine.record import Belief, Change, Fault, Heuristic, Patch, Reply, Row, Step, Trial, Why
from engine.settings import Settings, about
from engine.spec import Spec
from engine.tasks.base import Move, Task
from engine.text import clipped, count

T = TypeVar("T")
# A procedure yields the steps it takes, then returns its result.
Steps = Generator[Step, None, T]

FIGURES = frozenset({"value", "g", "h", "reward"})
TIE_RULES = {
    "first": "was decided by order: the earliest wins",
    "last": "was decided by order: the latest wins",
    "random": "was broken at random",
}


class MethodSettings(Settings):
    breadth: Annotated[
        int | None,
        about("Moves to ask for, if the method expands nodes. Empty: its own number.", 1, 100),
    ] = None
    ties: Annotated[
        Literal["first", "last", "random"], about("Which of equally good nodes wins.")
    ] = "first"
    temperature: Annotated[float, about("A real model's sampling temperature.", 0, 2)] = 0.7
    max_reply_tokens: Annotated[int, about("The longest reply of a real model.", 1)] = 1000


class DepthSettings(MethodSettings):
    depth: Annotated[int | None, about("The depth limit. Empty: the task's own.", 1, 10_000)] = None
    state_cache: Annotated[
        Literal["off", "on"],
        about("On: a question about a state met before gets its earlier reply, with no call."),
    ] = "off"


class Halt(Exception):
    """A part cannot go on, so the search ends where it is. The message says why."""


class Part(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def about(self) -> str: ...


class Policy(Part, Protocol):
    def propose(
        self, search: "Search", nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        """For each node, the moves proposed, repeats included."""


class Transition(Part, Protocol):
    def carry_out(self, search: "Search", moves: Sequence[tuple[Node, Move]]) -> list[Move | str]:
        """For each move from a node, the move with its outcome, or why there is none."""


class Evaluator:
    name = "own"
    about = ""
    # Its scores for the worst and the best node. If `won` is the lower, they are costs.
    lost, won = 0.0, 1.0
    # Whether it can value a move whose outcome is not known yet.
    values_moves = False

    def evaluate(self, search: "Search", nodes: Sequence[Node]) -> list[float | None]:
        """For each node its score, or None if no reply about it could be read."""
        raise NotImplementedError

    def label(self, search: "Search", nodes: Sequence[Node]) -> str:
        """What the scores of these nodes are. It names any stand-in that had to be used."""
        return self.name


class Roles(NamedTuple):
    policy: Policy
    transition: Transition
    evaluator: Evaluator | None
    # The transition by which a move is really made.
    world: Transition
    # Which of `Move.likelihood` and `Move.certainty` will be used, and so must be asked for.
    reads: frozenset[str] = frozenset()

    @property
    def exhaustive(self) -> bool:
        """Whether the moves come from the rules, with their true outcomes, and not from a model."""
        return self.policy.name == "all-legal"


class Search:
    roles: Roles
    # Runs another search, unrecorded, within one step of this one.
    try_out: Callable[[Spec, Caller], Trial | Fault]

    def __init__(
        self, spec: Spec, task: Task[Any], settings: MethodSettings, caller: Caller, minimise: bool
    ) -> None:
        self.spec, self.task, self.settings, self.caller = spec, task, settings, caller
        self.seed, self.minimise = spec.seed, minimise
        # The problem as posed. `task` differs from it only while a planner solves a model's copy.
        self.posed = task
        # The run's prompt templates by name, the fitted evaluator, and the templates used so far.
        self.prompts: Mapping[str, str] = spec.templates
        self.fitted: Mapping[str, float] = spec.fitted
        self.templates_used: dict[str, str] = {}
        self.models = spec.models
        # The heuristic that values nodes now, ready to be called.
        self.program: Any = None
        # In an evolution, a real model's replies to the searches that score heuristics.
        self.relayed: dict[tuple[str, str], Reply] = {}
        # With `state_cache` on: what replies were read as, by question.
        self.cached: dict[Any, Any] = {}
        # What an agent that is looking for something has in mind.
        self.outlook = Outlook()
        # What must be closed when the execution ends or is dropped.
        self.resources = ExitStack()
        self.nodes: list[Node] = []
        self.open_nodes = 0
        # Turns of the main loop: in the whole run, and in the search from the current root.
        self.round = self.iteration = 0
        # How many real moves in a row the environment has refused.
        self.refusals = 0
        # For each thing not yet found, how often the model guessed each place.
        self.guesses: dict[str, Counter[str]] = {}
        # Nodes that the user forced, until a selection takes them.
        self.forced: list[Node] = []
        # Rises with each intervention, so that a queue knows to sort itself again.
        self.revision = 0
        # Lessons from failed attempts, which later prompts repeat.
        self.reflections: list[str] = []
        # Why the main loop ended, if a procedure knows; and whether that was ahead of plan.
        self.ending = ""
        self.ended_early = False
        self.faults: Counter[str] = Counter()
        self._begin_step()
        # Where the search now starts from. It moves on as moves are made for real.
        self.root = self.add(None, Move("", task.initial, 0.0))

    def _begin_step(self) -> None:
        self._patches: dict[int, Patch] = {}
        self._calls: list[int] = []
        self._readings: list[str] = []
        self._unparsed: list[int] = []
        self._faults: dict[str, int] = {}
        self._feedback = False
        self._recalled = 0
        self._heuristics: list[Heuristic] = []
        self._broken: dict[str, Fault] = {}
        self._belief: Belief | None = None

    def add(self, parent: Node | None, move: Move, status: str = "open") -> Node:
        node = Node(len(self.nodes), parent, status=status)
        self.nodes.append(node)
        self.open_nodes += status == "open"
        patch = self._patches[node.id] = Patch(node.id, g=0.0)
        if parent:
            parent.children.append(node)
            patch.parent = parent.id
            patch.action = node.action = move.action
            patch.depth = node.depth = parent.depth + 1
            patch.g = node.g = node.spent = parent.spent + move.cost
            node.likelihood = move.likelihood
        if status != "open":
            patch.status = status
        if move.state is not None:
            self.arrive(node, move)
        return node

    def _patch(self, node: Node) -> Patch:
        return self._patches.get(node.id) or self._patches.setdefault(node.id, Patch(node.id))

    def arrive(self, node: Node, move: Move) -> None:
        """Give a node the state that its move leads to."""
        node.state = state = move.state
        node.certainty = move.certainty
        if move.imagined != node.imagined:
            self.update(node, imagined=move.imagined)
        patch = self._patch(node)
        patch.state = self.task.describe(state)
        if place := self.task.place(state):
            patch.place = place
        if node.status == "open" and self.task.is_over(state) and not self.task.is_goal(state):
            self.update(node, status="dead")

    def caption(self, node: Node, text: str) -> None:
        node.caption = self._patch(node).state = text

    def update(self, node: Node, **fields: Any) -> None:
        """Change a node. All changes go through here, or replay would miss them."""
        patch = self._patch(node)
        for name, value in fields.items():
            if name == "value" and node.pinned:
                continue
            if name == "status":
                self.open_nodes += (value == "open") - (node.status == "open")
            elif name in FIGURES and value is not None:
                # One type and one NaN, so that a trip through JSON keeps the digest.
                value = math.nan if math.isnan(value) else float(value)
            setattr(node, name, value)
            setattr(patch, name, value)

    def reparent(self, node: Node, parent: Node, move: Move) -> None:
        assert node.parent
        node.parent.children.remove(node)
        node.parent = parent
        parent.children.append(node)
        self._patch(node).parent = parent.id
        node.spent = parent.spent + move.cost
        self.update(node, action=move.action, g=node.spent, status="open")
        shift = parent.depth + 1 - node.depth
        for moved in node.subtree() if shift else []:
            self.update(moved, depth=moved.depth + shift)

    @property
    def depth_limit(self) -> int:
        return getattr(self.settings, "depth", None) or self.task.horizon

    def line(self, node: Node) -> list[Node]:
        """The path to a node from the current root."""
        return node.path()[min(self.root.depth, node.depth) :]

    def random(self, purpose: str) -> Random:
        """Draws that depend only on the seed and on where the run stands."""
        return Random(f"{self.seed}/{purpose}/{self.caller.step}")

    def note_call(self, call: int, reading: str | None, fault: str | None) -> None:
        self._calls.append(call)
        self._readings.append(reading or "")
        if reading is None:
            self._unparsed.append(call)
        if fault:
            self.note_flaw(fault)

    def note_recalled(self, questions: int) -> None:
        self._recalled += questions

    def note_flaw(self, flaw: str) -> None:
        """Something wrong with a reply. It completes the sentence "Two replies …"."""
        self._faults[flaw] = self._faults.get(flaw, 0) + 1
        self.faults[flaw] += 1

    def note_heuristic(self, heuristic: Heuristic) -> None:
        self._heuristics.append(heuristic)

    def note_belief(self, found: bool = False) -> None:
        mind = self.outlook
        self._belief = Belief(mind.target, mind.belief, self.root.id, mind.hypotheses, found)

    def note_fault(self, heuristic: Heuristic, fault: Fault) -> None:
        self._broken[heuristic.id] = fault

    def note_feedback(self) -> None:
        """Mark this step as one in which the real environment corrected or rewarded a model."""
        self._feedback = True

    def step(
        self,
        phase: str,
        focus: Sequence[Node],
        sentence: str,
        columns: Sequence[str] = (),
        rows: Sequence[Row] = (),
        tied: int = 0,
    ) -> Step:
        """Close the changes and calls made since the last step into a new one.

        `tied` counts the candidates that were level where the choice fell, the chosen one too.
        """
        if tie := tied > 1:
            sentence += f" A tie between {tied:,} {TIE_RULES[self.settings.ties]}."
        for fault, n in self._faults.items():
            sentence += f" {count(n, 'reply', 'replies')} {fault}."
        if self._recalled:
            sentence += f" The cache saved {count(self._recalled, 'call')}."
        patches = list(self._patches.values())
        change = Change(phase, [n.id for n in focus], patches, self._calls, self._unparsed)
        why = Why(sentence, list(columns), list(rows), tie, self._feedback, self._readings)
        change.heuristics, change.belief = self._heuristics, self._belief
        why.round, why.faults = self.round, self._broken
        self._begin_step()
        return Step(change, why)

    def model(self, role: str) -> str:
        return model_of(self.models, role)

    def label(self, node: Node) -> str:
        if self.task.label == "state" and node.state is not None:
            return self.task.describe(node.state)
        return node.action or "start"

    def name(self, node: Node) -> str:
        """A node as a sentence mentions it."""
        return f"“{clipped(self.label(node), 70)}”" if node.parent else "the start"

    def row(self, node: Node, *cells: float | str | None, chosen: bool = False) -> Row:
        return Row(node.id, self.label(node), list(cells), chosen)

    def rank(self, value: float | None) -> float:
        """Sorts better values first, and missing ones last. Rounding lets √2 sums tie."""
        if value is None or math.isnan(value):
            return math.inf
        return round(value if self.minimise else -value, 9)

    def level_with(self, node: Node, nodes: Sequence[Node]) -> int:
        """How many of the nodes have this one's value."""
        return [self.rank(other.value) for other in nodes].count(self.rank(node.value))

    def tie_key(self, node: Node) -> int:
        if self.settings.ties == "random":
            return zlib.crc32(f"{self.seed}/{node.id * 2654435761}".encode())
        return node.id if self.settings.ties == "first" else -node.id

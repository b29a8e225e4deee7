"""A recorded run, indexed by node: what happened to each, and in which step."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import UNSET

from engine.core.model import ROLES
from engine.record.calls import Call
from engine.record.older_runs import add_types, traits_of
from engine.record.replay import Tree, fold, in_rollout
from engine.record.spec import Display, Trait
from engine.record.steps import Ending, Patch, Reading, Rule, Step, Termination


class Story:
    """It needs no method, so it serves imported runs too. `add` takes a live run's next step."""

    def __init__(self, display: Display, steps: Iterable[Step], calls: Iterable[Call]) -> None:
        self.display, self.traits = display, traits_of(display)
        # Whether a plug-in made, valued or dropped nodes by rules that only it knows.
        self.has_own_rules = False
        self._phases: set[str] = set()
        self.steps: list[Step] = []
        self.tree: Tree = {}
        self.calls: dict[int, Call] = {}
        self._about: dict[int | None, list[Call]] = defaultdict(list)
        self._patches: dict[int, list[tuple[int, Patch]]] = defaultdict(list)
        self._expansions: dict[int, list[int]] = defaultdict(list)
        self._children: dict[int | None, list[int]] | None = None
        for call in calls:
            self.add_call(call)
        for step in steps:
            self.add(step)

    def add_call(self, call: Call) -> None:
        self.calls[call.id] = call
        self._about[call.node].append(call)

    def add(self, step: Step) -> None:
        number, change = len(self.steps), step.change
        self.steps.append(step)
        self._children = None
        if self.display.traits is None:
            add_types(step, self.calls)
        self._phases.add(change.phase)
        self.has_own_rules |= step.why.rule is Rule.OWN
        fold([change], self.tree)
        expanded = {patch.id for patch in change.patches if patch.status == "expanded"}
        if change.phase == "expand":
            asked = {call.node for call in self.calls_in(number, "policy")}
            expanded |= {
                id for id in change.focus if id in asked or self.tree[id]["status"] == "expanded"
            }
        for id in expanded:
            self._expansions[id].append(number)
        for patch in change.patches:
            self._patches[patch.id].append((number, patch))

    @property
    def finish(self) -> int | None:
        phases = (step.change.phase for step in self.steps)
        return next((number for number, phase in enumerate(phases) if phase == "finish"), None)

    @property
    def termination(self) -> Termination:
        """How a run that has ended did so. Another program's log does not say."""
        recorded = None if self.finish is None else self.steps[self.finish].why.termination
        return recorded or Termination(Ending.OWN)

    @property
    def writes_whole_plans(self) -> bool:
        return Trait.WHOLE_PLANS in self.traits

    @property
    def backs_up(self) -> bool:
        """A plug-in need not declare it."""
        return Trait.BACKS_UP in self.traits or (
            "backup" in self._phases and not self.display.origin
        )

    @property
    def acts_for_real(self) -> bool:
        return "act" in self._phases

    @property
    def enters_states_once(self) -> bool:
        return Trait.GRAPH_SEARCH in self.traits

    @property
    def may_ask_again(self) -> bool:
        """Whether a node that has been expanded may get more children, or a new tree be begun."""
        return not (self.enters_states_once or Trait.BEAM in self.traits) or self.acts_for_real

    def children(self, node: int | None) -> list[int]:
        if self._children is None:
            self._children = defaultdict(list)
            for id, each in self.tree.items():
                self._children[each["parent"]].append(id)
        return self._children.get(node, [])

    def tree_children(self, node: int) -> list[int]:
        """Without those that only a rollout made."""
        return [id for id in self.children(node) if not in_rollout(self.tree[id])]

    def path(self, node: int) -> list[int]:
        path = [node]
        while (parent := self.tree[path[-1]]["parent"]) is not None:
            path.append(parent)
        return path[::-1]

    def history(self, node: int, field: str) -> list[tuple[int, Any]]:
        """Each step that set the field, and what to."""
        values = ((number, getattr(patch, field)) for number, patch in self._patches[node])
        return [(number, value) for number, value in values if value is not UNSET]

    def at(self, node: int, field: str, step: float, otherwise: Any = None) -> Any:
        values = [value for number, value in self.history(node, field) if number <= step]
        return values[-1] if values else otherwise

    def born(self, node: int) -> int:
        return self._patches[node][0][0]

    def arrival(self, node: int) -> int:
        """The step that gave the node its last state or parent."""
        changes = [*self.history(node, "state"), *self.history(node, "parent")]
        return max((number for number, _ in changes), default=self.born(node))

    def expansions(self, node: int) -> list[int]:
        return self._expansions.get(node, [])

    def calls_about(self, node: int | None, role: str) -> list[Call]:
        ended = len(self.steps)
        return [c for c in self._about.get(node, []) if self._plays(c, role) and c.step < ended]

    def _plays(self, call: Call, role: str) -> bool:
        """A traced program need not say what its calls are for."""
        return call.role == role or (bool(self.display.origin) and call.role not in ROLES)

    def calls_in(self, step: int, role: str) -> list[Call]:
        calls = (self.calls.get(id) for id in self.steps[step].change.calls)
        return [call for call in calls if call and self._plays(call, role)]

    def reading(self, call: Call) -> Reading:
        step = self.steps[call.step]
        read = dict(zip(step.change.calls, step.why.parsed, strict=False))
        return read.get(call.id) or Reading(unread=True)

    def moves_read(self, call: Call) -> list[str]:
        return self.reading(call).moves or []

    def is_plan(self, call: Call) -> bool:
        """Whether the reply's moves follow one another. A tree search may end with such a plan."""
        step = self.steps[call.step].change
        if self.writes_whole_plans or call.node is None or step.phase != "expand":
            return self.writes_whole_plans
        new = [id for id in self.children(call.node) if self.born(id) == call.step]
        return any(self.born(after) == call.step for id in new for after in self.children(id))

    def moves_offered(self, call: Call) -> list[str]:
        """The moves that a reply names for the node that it was asked about."""
        return self.moves_read(call)[: 1 if self.is_plan(call) else None]

    def score(self, node: int) -> float | None:
        """What the evaluator gave the node itself, before any sum or back-up."""
        for field in ("h", "reward", "value"):
            for number, value in self.history(node, field):
                phase = self.steps[number].change.phase
                if phase not in ("backup", "intervene") and value is not None:
                    return None if math.isnan(value) else float(value)
        return None

    def rank(self, value: float | None) -> float:
        """Sorts better values first, and missing ones last."""
        if value is None or math.isnan(value):
            return math.inf
        return round(value if self.display.lower_is_better else -value, 9)

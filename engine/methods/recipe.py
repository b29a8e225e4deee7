"""A method: an algorithm, its parts, its settings and its citation."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, cast

import msgspec

from engine.node import Node
from engine.procedures.ends import Outcome, finish, opening
from engine.record import Step
from engine.roles.parts import TRANSITIONS, policies_like
from engine.roles.policies import BatchPolicy
from engine.roles.transitions import Environment
from engine.search import Evaluator, MethodSettings, Policy, Search, Steps, Transition
from engine.settings import about
from engine.tasks.base import Offer

Result = Steps[Node | None]

# What one turn of the main loop is called, and the phase at which the player stops in it.
EXPANSION, LEVEL, ITERATION = ("expansion", "expand"), ("level", "prune"), ("iteration", "backup")
TEXTBOOK, BASELINE, OWN = "Textbook", "No search", "Your own"
TEXTBOOK_NEEDS = frozenset({Offer.MOVES, Offer.RULES, Offer.UNDO})
PARTS = ("policy", "transition", "evaluator", "loop")
CLOSED_LOOP_LINE = "make the plan's first move; observe; plan again"

# Python that a reader of pseudocode does not need.
PLUMBING = [
    (r"^def (\w+)\(.*", r"function \1"),
    (r"\(yield from (\w+\((?:[^()]|\([^()]*\))*\))\)", r"\1"),
    (r"yield from |\bsearch(, |\.|(?=\)))|\bsettings(\.|(?=\)))", ""),
    (r"(?<=\w): [\w\[\], |]+ = ", " = "),
    (r" :?= ", " ← "),
    (r"return None", "return failure"),
    (r"    ", "  "),
]


class Table7(NamedTuple):
    """A framework's row in Table 7 of "A Survey on LLM Test-Time Compute via Search"."""

    expansion: str
    evaluation: str
    selection: str
    simulation: str
    published: str


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    title: str
    summary: str
    algorithm: Callable[[Search, Any], Result]
    # The first step's sentence, and the last step.
    begin: Callable[[Search], str] = opening
    end: Callable[[Search, Node | None], tuple[Outcome, Step]] = finish
    family: str = OWN
    # Where it comes in lists.
    position: int = 1000
    citation: str = ""
    # How this version departs from its source.
    differs: str = ""
    table7: Table7 | None = None
    # The task of its paper's family, and what any other must offer.
    home: str = "game24"
    needs: frozenset[Offer] = frozenset()
    # If given, the only tasks that it runs on.
    tasks: tuple[str, ...] = ()
    # The algorithm's own settings; `all_settings` adds one for each part that can be swapped.
    settings: type[MethodSettings] = MethodSettings
    policy: Policy = field(default_factory=lambda: BatchPolicy(breadth=8))
    transition: Transition = field(default_factory=Environment)
    evaluator: Evaluator | None = None
    loop: Literal["open", "closed"] = "open"
    swappable: tuple[str, ...] = PARTS
    # Whether it tries more than one move from a state, and values moves before their outcomes.
    branches: bool = True
    values_moves: bool = False
    # What its model must write, which the exact model cannot: "programs" are run in the sandbox.
    writes: str = ""
    # Figures that the algorithm itself reads from its policy's replies.
    reads: frozenset[str] = frozenset()
    value_name: str | None = "value"
    minimise: bool = False
    order: str = "value"
    round: tuple[str, str] = ITERATION

    @property
    def textbook(self) -> bool:
        return self.family == TEXTBOOK

    @cached_property
    def all_settings(self) -> type[MethodSettings]:
        def choice(names: Any, description: str) -> Any:
            return Annotated[Literal[tuple(names)], about(description)]

        evaluator = "What values the nodes: one evaluator, or several joined by +."
        loop = "Open: plan once. Closed: make one move for real, observe, and plan again."
        parts = [
            ("policy", choice(policies_like(self.policy), "Where moves come from."), self.policy),
            ("transition", choice(self.transitions(), "What a move leads to."), self.transition),
            ("evaluator", Annotated[str, about(evaluator)], self.evaluator),
            ("loop", choice(["open", "closed"], loop), self.loop),
        ]
        fields = [
            (name, kind, getattr(own, "name", own))
            for name, kind, own in parts
            if name in self.swappable and own
        ]
        made = msgspec.defstruct("Settings", fields, bases=(self.settings,), kw_only=True)
        return cast(type[MethodSettings], made)

    def transitions(self) -> dict[str, Transition]:
        return TRANSITIONS | {self.transition.name: self.transition}

    def pseudocode(self, loop: str | None = None) -> list[str]:
        """The algorithm's own source, line for line, so the two cannot drift apart."""
        try:
            lines = inspect.getsource(self.algorithm).splitlines()
        except OSError:
            lines = [f"function {self.name}"]
        for pattern, replacement in PLUMBING:
            lines = [re.sub(pattern, replacement, line) for line in lines]
        return lines + [CLOSED_LOOP_LINE] * ((loop or self.loop) == "closed")

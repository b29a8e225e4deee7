"""A method: an algorithm, its parts, its settings and its citation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, cast

import msgspec

from engine.core.node import Node
from engine.core.parts import Evaluator, Part, Policy, Transition
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.errors import BadInput
from engine.methods.pseudocode import CLOSED_LOOP_LINE, explained, lines_of
from engine.offers import Offer
from engine.procedures.backup import updated_Q
from engine.procedures.judge import finish, opening
from engine.procedures.mcts import SELECTIONS
from engine.record.spec import Spec, Trait
from engine.record.steps import Outcome, Step
from engine.roles.parts import TRANSITIONS, policies_like
from engine.roles.policies.moves import BatchPolicy
from engine.roles.transitions import Environment
from engine.sentences.template import Text
from engine.tasks.base import Task

Result = Steps[Node | None]

# What one turn of the main loop is called, and the phase at which the player stops in it.
EXPANSION, LEVEL, ITERATION = ("expansion", "expand"), ("level", "prune"), ("iteration", "backup")
TEXTBOOK, BASELINE, OWN = "Textbook", "No search", "Your own"
TEXTBOOK_NEEDS = frozenset({Offer.MOVES, Offer.RULES, Offer.UNDO})
PARTS = ("policy", "transition", "evaluator", "loop")


class Table7(NamedTuple):
    """A framework's row in Table 7 of "A Survey on LLM Test-Time Compute via Search"."""

    expansion: str
    evaluation: str
    selection: str
    simulation: str
    published: str


def _refuse_edit(search: Search, edit: Any) -> Text:
    raise BadInput("This edit does not apply to this method. Choose another kind of edit.")


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    title: str
    summary: str
    algorithm: Callable[[Search, Any], Result]
    # The first step's sentence, and the last step.
    begin: Callable[[Search], Text] = opening
    end: Callable[[Search, Task[Any], Node | None], tuple[Outcome, Step]] = finish
    # Applies a branch's edit of the method's own state, and says what it did.
    edit: Callable[[Search, Any], Text] = _refuse_edit
    # Raises BadInput for models that cannot play its roles.
    check_models: Callable[[Mapping[str, str]], None] = lambda models: None
    # Why a new run with this task and these settings is of no use; empty if it is of some.
    # Stored runs are not asked, so they still resume and verify.
    futile: Callable[[Any, Any], str] = lambda task, settings: ""
    # The fields of a run's `Display` that differ from the usual.
    display: Callable[[Spec], dict[str, Any]] = lambda spec: {}
    # Functions that are shown below the algorithm, and the meanings of their symbols.
    formulas: tuple[Callable[..., Any], ...] = ()
    symbols: dict[str, str] = field(default_factory=dict)
    traits: tuple[Trait, ...] = ()
    family: str = OWN
    # Where it comes in lists.
    position: int = 1000
    citation: str = ""
    link: str = ""
    # How this version departs from its source, and what could not be checked against that.
    differs: str = ""
    unconfirmed: str = ""
    table7: Table7 | None = None
    # The task of its paper's family, and what any other must offer.
    home: str = "game24"
    needs: frozenset[Offer] = frozenset()
    # If given, the only tasks that it runs on.
    tasks: tuple[str, ...] = ()
    # The algorithm's own settings; `all_settings` adds one for each part that can be swapped.
    settings: type[MethodSettings] = MethodSettings
    # Raises BadInput for values of them that do not suit the task.
    check_settings: Callable[[Any, Any], None] = lambda task, settings: None
    # Those of them that its parts get: any of the fields of `PartSettings`.
    part_settings: tuple[str, ...] = ()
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
    round: tuple[str, str] = ("round", "expand")

    @property
    def textbook(self) -> bool:
        return self.family == TEXTBOOK

    @cached_property
    def all_settings(self) -> type[MethodSettings]:
        def choice(names: Any, description: str) -> Any:
            return Annotated[Literal[tuple(names)], about(description)]

        evaluator = "What gives each node its value: one evaluator, or several joined by +."
        loop = (
            "Open: plan once. Closed: make one move in the real environment, observe the result, "
            "and plan again."
        )
        parts: list[tuple[str, Any, Part | str | None]] = [
            (
                "policy",
                choice(policies_like(self.policy), "The policy: what proposes the moves."),
                self.policy,
            ),
            (
                "transition",
                choice(
                    self.transitions(), "The transition model: what gives the state after a move."
                ),
                self.transition,
            ),
            ("evaluator", Annotated[str, about(evaluator)], self.evaluator),
            ("loop", choice(["open", "closed"], loop), self.loop),
        ]
        fields = [
            (name, kind, own if isinstance(own, str) else own.name)
            for name, kind, own in parts
            if name in self.swappable and own
        ]
        made = msgspec.defstruct("Settings", fields, bases=(self.settings,), kw_only=True)
        return cast(type[MethodSettings], made)

    def transitions(self) -> dict[str, Transition]:
        return TRANSITIONS | {self.transition.name: self.transition}

    def pseudocode(self, settings: Mapping[str, Any] | None = None) -> list[str]:
        chosen = msgspec.structs.asdict(self.all_settings()) | dict(settings or {})
        formulas = list(self.formulas)
        if "selection" in self.part_settings and chosen["selection"] in SELECTIONS:
            formulas.insert(0, SELECTIONS[chosen["selection"]])
        if Trait.BACKS_UP in self.traits and chosen.get("backup") == "mean":
            formulas.append(updated_Q)
        loop = [CLOSED_LOOP_LINE] if self.is_closed_loop(chosen) else []
        rest = explained(self.algorithm, formulas, self.symbols, self.settings)
        return [*lines_of(self.algorithm), *loop, *rest]

    def is_closed_loop(self, settings: Mapping[str, Any]) -> bool:
        return "loop" in self.swappable and settings["loop"] == "closed"


PLUGGABLE = (
    "The paper trains its value model. Here you choose one: evaluator=score prompts the model for "
    "a value, and evaluator=fitted is a small value model learned from your recorded runs. "
    "Nothing trains the policy."
)

"""The three roles that a method fills with parts: policy, transition and evaluator."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from engine.core.node import Node
from engine.core.task import Move

if TYPE_CHECKING:
    from engine.core.search import Search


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
    # Whether it can value a move whose outcome is not known yet; and a whole plan of such moves.
    values_moves = values_plans = False
    # Whether it needs a task that recognises success.
    needs_success = False
    # Which of `Move.likelihood` and `Move.certainty` it uses, so that they must be asked for.
    needs_figures: frozenset[str] = frozenset()

    def evaluate(self, search: "Search", nodes: Sequence[Node]) -> list[float | None]:
        """For each node its score, or None if no reply about it could be read."""
        raise NotImplementedError

    def label(self, search: "Search", nodes: Sequence[Node]) -> str:
        """What the scores of these nodes are."""
        return self.name

    def uses_a_stand_in(self, search: "Search", nodes: Sequence[Node]) -> bool:
        """Whether they are not what its name says, so that a step must show its label."""
        return False


class PartSettings(NamedTuple):
    """The settings that a method hands to its parts. A part has its own default for None."""

    samples: int | None = None
    discount: float | None = None
    weight: float | None = None
    # The rule by which a tree search selects a child.
    selection: str = "uct"


class Roles(NamedTuple):
    policy: Policy
    transition: Transition
    evaluator: Evaluator | None
    # The transition by which a move is really made.
    world: Transition
    # The figures of `Evaluator.needs_figures` that will be used.
    reads: frozenset[str]
    settings: PartSettings
    # Whether the moves come from the rules, with their true outcomes, and not from a model.
    exhaustive: bool
    closed_loop: bool

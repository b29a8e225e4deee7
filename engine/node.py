"""A node of a live search."""

from dataclasses import dataclass, field
from typing import Any

from engine.record import Attempt, Heuristic, Tested


@dataclass(slots=True, eq=False)
class Node:
    id: int
    parent: "Node | None" = None
    action: str | None = None
    state: Any = None  # None until the action has been carried out, or imagined
    depth: int = 0
    # "open", "expanded", "pruned", "dead", "goal", "answered" (finished, but unchecked),
    # "rejected", or "rollout" and then "discarded".
    status: str = "open"
    value: float | None = None
    visits: int = 0
    g: float = 0.0
    h: float | None = None
    reward: float | None = None
    unparsed: bool = False
    imagined: bool = False

    # Working memory, which is not recorded.
    children: list["Node"] = field(default_factory=list, repr=False)
    # The cost of the path here. It is `g`, unless the method defines a g of its own.
    spent: float = 0.0
    # How many of the policy's samples proposed this action, and its share of them or its prior.
    samples: int = 1
    share: float = 1.0
    # As in `Move`.
    likelihood: float | None = None
    certainty: float | None = None
    # False while selection must pass it over: its move is illegal in the world now sampled.
    available: bool = True
    # For each state and memory that the policy was asked in, the prior of each move.
    priors: dict[Any, dict[str, float]] = field(default_factory=dict)
    # In an open-loop tree, the outcomes sampled for its move so far.
    outcomes: list[Any] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    # How many rewards its value is the mean of.
    returns: int = 0
    # The weights of g and h when its value was computed.
    f_weights: tuple[float, float] = (1, 1)
    # In an evolution: the heuristic that it stands for, its measured accuracy, and the nodes
    # that its validation expanded.
    heuristic: Heuristic | None = None
    accuracy: float = 0.0
    effort: int = 0
    # In SearchBench: the reply that it stands for, and what came of that.
    attempt: Attempt | None = None
    tested: Tested | None = None
    # What is shown as its state, where it has none of the task's.
    caption: str | None = None
    # The user set its value, or pruned it.
    pinned: bool = False
    banned: bool = False

    def path(self) -> list["Node"]:
        """From the root to this node."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]

    def actions(self, below: int = 0) -> list[str]:
        """The moves that lead here, from the node on the way at depth `below`."""
        return [str(node.action) for node in self.path()[below + 1 :]]

    def subtree(self) -> list["Node"]:
        """This node and all below it, parents first."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

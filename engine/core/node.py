"""A node of a live search."""

from typing import Any

from msgspec import Struct

from engine.core.task import Move


class Node(Struct, eq=False):
    """What only one method needs of a node belongs in that method's own state: `Search.own`."""

    id: int
    parent: "Node | None" = None
    action: str | None = None
    state: Any = None  # None until the action has been carried out, or imagined
    depth: int = 0
    # "open", "expanded", "pruned", "dead", "goal", "answered" (finished, but unchecked),
    # "rejected", or "rollout" and then "discarded".
    status: str = "open"
    g: float = 0.0
    # The cost of the path here. It is `g`, unless the method defines a g of its own.
    spent: float = 0.0
    value: float | None = None
    visits: int = 0
    h: float | None = None
    reward: float | None = None
    unparsed: bool = False
    imagined: bool = False
    # The state as it is recorded and shown.
    text: str | None = None

    # Working memory, which is not recorded.
    children: list["Node"] = []
    # How many of the policy's samples proposed this action, and its share of them or its prior.
    samples: int = 1
    share: float = 1.0
    # As in `Move`.
    likelihood: float | None = None
    certainty: float | None = None
    # False while selection must pass it over.
    available: bool = True
    # The moves from here that the policy should not propose again.
    tried: tuple[str, ...] = ()
    # The user set its value, or pruned it.
    pinned: bool = False
    banned: bool = False

    def __repr__(self) -> str:
        return f"Node({self.id}, {self.action!r})"

    def path(self) -> list["Node"]:
        """From the root to this node."""
        node, path = self, [self]
        while node.parent:
            path.append(node := node.parent)
        return path[::-1]

    def actions(self, below: int = 0) -> list[str]:
        """The moves that lead here, from the node on the way at depth `below`."""
        return [str(node.action) for node in self.path()[below + 1 :]]

    def moves(self) -> list[Move]:
        return [Move(str(node.action), node.state) for node in self.path()[1:]]

    def subtree(self) -> list["Node"]:
        """This node and all below it, parents first."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

"""Where the nodes of a tree go. The player's twin is `foldTree`, in player/tree/folding.js."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from engine.record.replay import Tree

Node = dict[str, Any]
T = TypeVar("T", bound=Hashable)

# The rows that a frame takes, for its title and below its last leaf.
FRAME_ABOVE, FRAME_BELOW = 1.2, 0.4


class Place(NamedTuple):
    column: int
    row: float


def is_nested_root(node: Node) -> bool:
    return node["parent"] is None and bool(node["sources"]) and node["sources"][0] < node["id"]


def above(node: Node) -> int | None:
    """A nested search's root has no parent, and is drawn below the node that it began from."""
    found: int | None = node["sources"][0] if is_nested_root(node) else node["parent"]
    return found


def other_sources(node: Node) -> list[int]:
    return [id for id in node["sources"] or [] if id != above(node)]


def children_of(nodes: Iterable[Node]) -> dict[int | None, list[int]]:
    """The roots are the children of None."""
    children: dict[int | None, list[int]] = defaultdict(list)
    for node in nodes:
        children[above(node)].append(node["id"])
    return children


def ways_to(tree: Tree, ends: Iterable[int | None]) -> set[int]:
    way: set[int] = set()
    for id in ends:
        while id in tree and id not in way:
            way.add(id)
            id = above(tree[id])
    return way


def lay_out(
    roots: Sequence[T],
    children: Callable[[T], Sequence[T]],
    is_framed: Callable[[T], bool] = lambda _: False,
) -> dict[T, Place]:
    """Each leaf has a row of its own, and a parent is midway between its first and last child."""
    places: dict[T, Place] = {}
    stack, free_row = [(root, 0) for root in reversed(roots)], 0.0
    while stack:
        item, column = stack.pop()
        below = children(item)
        if item not in places:
            free_row += FRAME_ABOVE if is_framed(item) else 0
            places[item] = Place(column, free_row)
            # It comes up again once all that is below it has a place.
            stack += [(item, column), *((child, column + 1) for child in reversed(below))]
            continue
        if below:
            places[item] = Place(column, (places[below[0]].row + places[below[-1]].row) / 2)
        else:
            free_row += 1
        free_row += FRAME_BELOW if is_framed(item) else 0
    return places

"""Orders the nodes of a log so that parents come first, or finds the cycle that prevents it."""

from collections.abc import Callable, Mapping

from engine.errors import BadInput
from engine.text import clipped

SHOWN_OF_A_CYCLE = 6


def parents_first(
    parents: Mapping[str, str | None], fault: Callable[[list[str], str], BadInput]
) -> list[str]:
    """Otherwise in the order given. `fault` is told a cycle's nodes, and what to say of it."""
    placed: dict[str, None] = {}
    for first in parents:
        way: dict[str, None] = {}
        key: str | None = first
        while key is not None and key not in placed:
            if key in way:
                cycle = list(way)[list(way).index(key) :]
                raise fault(cycle, _described(cycle))
            way[key] = None
            key = parents[key]
        placed |= dict.fromkeys(reversed(way))
    return list(placed)


def _described(cycle: list[str]) -> str:
    shown = [clipped(key, 30) for key in cycle[:SHOWN_OF_A_CYCLE]]
    ring = " → ".join([*shown, *(["…"] if len(cycle) > len(shown) else []), shown[0]])
    return f"the parents form a cycle ({ring}). Give one of these nodes another parent, or none."

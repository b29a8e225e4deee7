"""Expansion in a graph search, which keeps one node for each state."""

from collections.abc import Callable
from typing import Any

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import distinct
from engine.procedures.expand import (
    COLUMNS,
    NEW,
    adopt,
    can_expand,
    expansion,
    mark_expanded,
    move_label,
)
from engine.record.steps import Row
from engine.text import number

Reached = dict[Any, Node]
SEEN = "reached before"
# Sums of the same costs in another order differ by less than this.
ROUNDING = 1e-9


def is_new(state: Any, g: float, reached: Reached) -> bool:
    return state not in reached


def is_new_or_cheaper(state: Any, g: float, reached: Reached) -> bool:
    return state not in reached or g < reached[state].g


def expand_if(
    search: Search, node: Node, reached: Reached, wanted: Callable[[Any, float, Reached], bool]
) -> Steps[list[Node]]:
    """The children that are wanted. A known node that is wanted again moves here, and reopens."""
    if not can_expand(search, node):
        return []
    moves = distinct(proposed := search.roles.policy.propose(search, [node])[0])
    outcomes = search.roles.transition.carry_out(search, [(node, move) for move in moves])
    children, rows, dropped, cheaper = [], [], [], 0
    for move, outcome in zip(moves, outcomes, strict=True):
        if isinstance(outcome, str):
            dropped.append(outcome)
            rows.append(Row(None, move.action, [None, outcome]))
            continue
        known, g = reached.get(outcome.state), node.spent + outcome.cost
        # Below a pruned node, states are free to be reached by another way.
        if known and known.status == "pruned" and not known.banned:
            del reached[outcome.state]
            known = None
        if not known:
            children.append(known := adopt(search, node, outcome, proposed))
            reached[outcome.state], fate = known, NEW
        elif wanted(outcome.state, g + ROUNDING, reached) and known.status in ("open", "expanded"):
            cheaper, fate = cheaper + 1, f"cheaper than {number(known.spent)}"
            search.reparent(known, node, outcome)
            children.append(known)
        else:
            dropped.append(fate := SEEN)
        rows.append(Row(known.id, move_label(search, known, move), [g, fate], fate is not SEEN))
    mark_expanded(search, [node])
    says = expansion(search, [node], len(children) - cheaper, cheaper, dropped)
    yield search.step("expand", [node], says, COLUMNS, rows)
    return children

"""Expansion: asking for moves, and making children of them."""

from collections.abc import Sequence
from typing import Any

from engine.node import Node
from engine.record import Row
from engine.search import Search, Steps
from engine.tasks.base import Move, distinct
from engine.tasks.chain import ARROW
from engine.text import clipped, count, number

COLUMNS = ("g", "outcome")
REPEATED, ON_PATH, SEEN = "repeated", "back on its own path", "reached before"


def can_expand(search: Search, node: Node) -> bool:
    """Whether the node is still in play: not pruned, not a dead end, not a goal."""
    return node.status in ("open", "expanded") and not search.task.is_goal(node.state)


def expand(search: Search, nodes: Sequence[Node]) -> Steps[list[Node]]:
    """Tree search: a child for each move to a state that is new to this step and to its path."""
    parents = [n for n in dict.fromkeys([*nodes, *search.forced]) if can_expand(search, n)]
    search.forced.clear()
    return (yield from _grow(search, parents, None))


def expand_leaf(search: Search, node: Node) -> Steps[list[Node]]:
    """As `expand`, for one node; forced nodes wait for the next selection."""
    return (yield from _grow(search, [node] if can_expand(search, node) else [], None))


def sample_child(search: Search, node: Node) -> Steps[Node | None]:
    """One more child of `node`, by a move not yet tried."""
    children = yield from _grow(search, [node], 1)
    return children[0] if children else None


def expand_in_rollout(search: Search, node: Node) -> Steps[list[Node]]:
    """Children that are not part of the tree. The node stays a leaf, to be expanded later."""
    return _grow(search, [node], None, rollout=True)


def _grow(
    search: Search, parents: list[Node], limit: int | None, rollout: bool = False
) -> Steps[list[Node]]:
    if not parents:
        return []
    proposals = search.roles.policy.propose(search, parents, limit)
    pairs = [
        (parent, move)
        for parent, moves in zip(parents, proposals, strict=True)
        for move in distinct(moves)
    ]
    outcomes = search.roles.transition.carry_out(search, pairs)
    proposed = dict(zip(parents, proposals, strict=True))
    paths = {parent: {node.state for node in search.line(parent)} for parent in parents}
    made = {
        child.state
        for parent in parents
        for child in parent.children
        if child.status != "discarded" and not rollout
    }
    status = "rollout" if rollout else "open"
    children, rows = [], []
    for (parent, move), outcome in zip(pairs, outcomes, strict=True):
        if limit:
            parent.tried.append(move.action)
        if isinstance(outcome, str):
            rows.append(_dropped(move, outcome))
        elif outcome.state in paths[parent] or outcome.state in made:
            rows.append(_dropped(move, ON_PATH if outcome.state in paths[parent] else REPEATED))
        else:
            made.add(outcome.state)
            children.append(child := _adopt(search, parent, outcome, proposed[parent], status))
            rows.append(_row(search, child, move, child.g, "new"))
    sentence = _sentence(search, parents, rows)
    if rollout:
        yield search.step("simulate", parents, f"In the rollout: {sentence}", COLUMNS, rows)
    else:
        _close(search, parents)
        yield search.step("expand", parents, sentence, COLUMNS, rows)
    return children


def expand_new(search: Search, node: Node, reached: dict[Any, Node]) -> Steps[list[Node]]:
    """Graph search: a child for each state not reached before."""
    return _expand_graph(search, node, reached, reopen=False)


def expand_cheaper(search: Search, node: Node, reached: dict[Any, Node]) -> Steps[list[Node]]:
    """As `expand_new`; and a known node to which this is a cheaper way moves here and reopens."""
    return _expand_graph(search, node, reached, reopen=True)


def _expand_graph(
    search: Search, node: Node, reached: dict[Any, Node], reopen: bool
) -> Steps[list[Node]]:
    if not can_expand(search, node):
        return []
    moves = distinct(proposed := search.roles.policy.propose(search, [node])[0])
    outcomes = search.roles.transition.carry_out(search, [(node, move) for move in moves])
    children, rows = [], []
    for move, outcome in zip(moves, outcomes, strict=True):
        if isinstance(outcome, str):
            rows.append(_dropped(move, outcome))
            continue
        known, g = reached.get(outcome.state), node.spent + outcome.cost
        # Below a pruned node, states are free to be reached by another way.
        if known is None or (known.status == "pruned" and not known.banned):
            children.append(child := _adopt(search, node, outcome, proposed))
            reached[outcome.state] = child
            rows.append(_row(search, child, move, g, "new"))
        elif reopen and g < known.spent - 1e-9 and known.status in ("open", "expanded"):
            was = f"cheaper than {number(known.spent)}"
            search.reparent(known, node, outcome)
            children.append(known)
            rows.append(_row(search, known, move, g, was))
        else:
            rows.append(_row(search, known, move, g, SEEN))
    _close(search, [node])
    yield search.step("expand", [node], _sentence(search, [node], rows), COLUMNS, rows)
    return children


def propose(search: Search, node: Node) -> Steps[list[Node]]:
    """Children with an action but no state yet."""
    if not can_expand(search, node):
        return []
    moves = search.roles.policy.propose(search, [node])[0]
    children = [_adopt(search, node, move._replace(state=None), moves) for move in distinct(moves)]
    _close(search, [node])
    sentence = (
        f"Proposed {count(len(children), 'different move')} from {search.name(node)}; "
        "what they lead to is not known yet."
    )
    rows = [search.row(child, child.share, chosen=True) for child in children]
    yield search.step("expand", [node], sentence, ["share of samples"], rows)
    return children


def reach(search: Search, node: Node) -> Steps[None]:
    """Give a node that has only an action its state."""
    if node.state is not None or node.status == "pruned":
        return
    assert node.parent and node.action
    move = Move(node.action, None)
    outcome = search.roles.transition.carry_out(search, [(node.parent, move)])[0]
    if isinstance(outcome, str):
        search.update(node, status="dead")
        sentence = f"“{node.action}” leads nowhere: {outcome}."
    else:
        search.arrive(node, outcome)
        sentence = arrival(search, node)
        if any(earlier.state == node.state for earlier in search.line(node.parent)):
            search.update(node, status="dead")
            sentence += f" That is {ON_PATH}, so it is a dead end."
    yield search.step("simulate", [node], sentence)


def arrival(search: Search, node: Node) -> str:
    """A sentence on what a node's move led to."""
    task, who = search.task, "The model imagines that" if node.imagined else "By the rules,"
    if node.parent and task.concatenate(node.parent.state, str(node.action)):
        return f"{search.name(node)} is added to the text."
    return f"{who} “{node.action}” leads to “{news(search, node)}”."


def news(search: Search, node: Node) -> str:
    """The state in brief; of a history, only its last line."""
    return clipped(
        search.task.headline(node.state).rpartition("\n")[2].removeprefix(ARROW).rstrip("."), 160
    )


def share_of(action: str, proposed: Sequence[Move]) -> float:
    """The action's share of the samples; or its prior, from a policy that lists a distribution."""
    same = [move for move in proposed if move.action == action]
    is_listed = len(distinct(proposed)) == len(proposed)
    return same[0].prior if same[0].prior and is_listed else len(same) / len(proposed)


def _adopt(
    search: Search, parent: Node, move: Move, proposed: Sequence[Move], status: str = "open"
) -> Node:
    child = search.add(parent, move, status)
    # Spared for exhaustive retrieval, where a large search would spend much of its time here.
    if search.roles.exhaustive:
        child.share = 1 / len(proposed)
    else:
        child.samples = sum(other.action == move.action for other in proposed)
        child.share = share_of(move.action, proposed)
    return child


def _row(search: Search, node: Node, move: Move, g: float, outcome: str) -> Row:
    label = f"{move.action} → {search.label(node)}" if search.task.label == "state" else move.action
    return Row(node.id, label, [g, outcome], chosen=outcome != SEEN)


def _dropped(move: Move, reason: str) -> Row:
    return Row(None, move.action, [None, reason])


def _close(search: Search, parents: list[Node]) -> None:
    for parent in parents:
        if parent.status == "open":
            search.update(parent, status="expanded")


def _sentence(search: Search, parents: list[Node], rows: list[Row]) -> str:
    subject = search.name(parents[0]) if len(parents) == 1 else count(len(parents), "node")
    if not rows:
        return f"Expanded {subject}, but no move was proposed."
    outcomes: dict[str, int] = {}
    for row in rows:
        outcome = str(row.cells[-1]).partition(" than ")[0]
        outcomes[outcome] = outcomes.get(outcome, 0) + 1
    new, cheaper = outcomes.pop("new", 0), outcomes.pop("cheaper", 0)
    sentence = f"Expanded {subject} into {count(new, 'new child', 'new children')}"
    if cheaper:
        sentence += f", and found a cheaper way to {count(cheaper, 'known node')}"
    if outcomes:
        sentence += "; dropped " + ", ".join(f"{n} {why}" for why, n in outcomes.items())
    return sentence + "."

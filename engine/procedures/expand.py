"""Expansion in a tree search: asking for moves, and making children of them."""

from collections.abc import Sequence

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move, distinct
from engine.record.steps import Row
from engine.sentences.steps import Say
from engine.sentences.template import Phrase
from engine.tasks.chain import ARROW
from engine.text import clipped

COLUMNS = ("g", "outcome")
NEW, REPEATED, ON_PATH = "new", "repeated", "back on its own path"


def can_expand(search: Search, node: Node) -> bool:
    """Whether the node is still in play: not pruned, not a dead end, not a goal."""
    return node.status in ("open", "expanded") and not search.task.is_goal(node.state)


def expand(search: Search, nodes: Sequence[Node]) -> Steps[list[Node]]:
    """A child for each move to a state that is new to this step and to its path."""
    parents = [n for n in dict.fromkeys([*nodes, *search.forced]) if can_expand(search, n)]
    search.forced.clear()
    return (yield from grow(search, parents))


def expand_leaf(search: Search, node: Node) -> Steps[list[Node]]:
    """As `expand`, for one node; forced nodes wait for the next selection."""
    return grow(search, [node] if can_expand(search, node) else [])


def grow(
    search: Search, parents: list[Node], limit: int | None = None, rollout: bool = False
) -> Steps[list[Node]]:
    """With a `limit`, only moves not yet tried. A rollout's children are no part of the tree."""
    if not parents:
        return []
    proposals = search.roles.policy.propose(search, parents, limit)
    proposed = dict(zip(parents, proposals, strict=True))
    pairs = [(parent, move) for parent, moves in proposed.items() for move in distinct(moves)]
    outcomes = search.roles.transition.carry_out(search, pairs)
    paths = {parent: {node.state for node in search.line(parent)} for parent in parents}
    made = {
        child.state
        for parent in parents
        for child in parent.children
        if child.status != "discarded" and not rollout
    }
    status = "rollout" if rollout else "open"
    children, rows, dropped = [], [], list[str]()
    for (parent, move), outcome in zip(pairs, outcomes, strict=True):
        if limit:
            parent.tried += (move.action,)
        if isinstance(outcome, str):
            dropped.append(outcome)
        elif outcome.state in paths[parent] or outcome.state in made:
            dropped.append(ON_PATH if outcome.state in paths[parent] else REPEATED)
        else:
            made.add(outcome.state)
            children.append(child := adopt(search, parent, outcome, proposed[parent], status))
            rows.append(Row(child.id, move_label(search, child, move), [child.g, NEW], True))
            continue
        rows.append(Row(None, move.action, [None, dropped[-1]]))
    says = expansion(search, parents, len(children), 0, dropped)
    if rollout:
        yield search.step("simulate", parents, Say.IN_ROLLOUT(said=says), COLUMNS, rows)
    else:
        mark_expanded(search, parents)
        yield search.step("expand", parents, says, COLUMNS, rows)
    return children


def propose(search: Search, node: Node) -> Steps[list[Node]]:
    """Children with an action but no state yet."""
    if not can_expand(search, node):
        return []
    moves = search.roles.policy.propose(search, [node])[0]
    children = [adopt(search, node, move._replace(state=None), moves) for move in distinct(moves)]
    mark_expanded(search, [node])
    rows = [search.row(child, child.share, chosen=True) for child in children]
    says = Say.PROPOSED(moves=len(children), node=search.name(node))
    yield search.step("expand", [node], says, ["share of samples"], rows)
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
        says = [Say.LEADS_NOWHERE(action=node.action, reason=outcome)]
    else:
        search.arrive(node, outcome)
        says = [arrival(search, node)]
        if any(earlier.state == node.state for earlier in search.line(node.parent)):
            search.update(node, status="dead")
            says.append(Say.IN_A_CIRCLE())
    yield search.step("simulate", [node], says)


def arrival(search: Search, node: Node) -> Phrase:
    """What a node's move led to."""
    if node.parent and search.task.concatenate(node.parent.state, str(node.action)):
        return Say.ADDED_TO_TEXT(node=search.name(node))
    sentence = Say.IMAGINED if node.imagined else Say.BY_THE_RULES
    return sentence(action=node.action, state=news(search, node))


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


def adopt(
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


def move_label(search: Search, node: Node, move: Move) -> str:
    return f"{move.action} → {search.label(node)}" if search.task.label == "state" else move.action


def mark_expanded(search: Search, parents: Sequence[Node]) -> None:
    for parent in parents:
        if parent.status == "open":
            search.update(parent, status="expanded")


def expansion(
    search: Search, parents: list[Node], new: int, cheaper: int, dropped: list[str]
) -> Phrase:
    """`dropped` has the reason for each move that gave no child."""
    one = len(parents) == 1
    subject = Say.NODE(node=search.name(parents[0])) if one else Say.NODES(nodes=len(parents))
    if not (new or cheaper or dropped):
        return Say.EXPANDED_IN_VAIN(subject=subject)
    reasons = [Say.DROPPED(moves=dropped.count(x), reason=x) for x in dict.fromkeys(dropped)]
    return Say.EXPANDED(subject=subject, new=new, cheaper=cheaper, dropped=reasons)

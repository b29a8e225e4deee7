"""Moving the root on: by a real move in a closed loop, or by a choice within one search."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move
from engine.errors import BadInput
from engine.procedures.answers import by_visits
from engine.procedures.expand import news
from engine.procedures.mcts import Iterations, choices
from engine.procedures.select import is_goal
from engine.record.steps import Ending
from engine.sentences.steps import Because, Say

MAX_REFUSALS = 3


@dataclass
class Refusals:
    """Real moves in a row that the environment has refused."""

    in_a_row: int = 0


def in_loop(search: Search, plan: Callable[[], Steps[Node | None]]) -> Steps[Node | None]:
    """Open loop: the plan is the answer. Closed: make its first move, observe, and plan again."""
    while True:
        here = search.root
        end = yield from plan()
        if not isinstance(end, Node | None):
            raise BadInput(f"The method returned {str(end)[:40]}. It must return a node, or None.")
        if end and not search.holds(end):
            raise BadInput(
                "The method returned a node of a nested search. Add its moves to this search "
                "with add_node, and return the last of those nodes."
            )
        if not search.roles.closed_loop:
            return end
        first = end.path()[here.depth + 1 :][:1] if end else []
        first = first or sorted(by_visits(search, choices(here)), key=lambda c: c.status == "dead")
        search.root, search.own(Iterations).done, search.ended_early = here, 0, False
        if not first or not goes_on(search):
            return arrived(search)
        abandon(search, [node for node in search.nodes if node.id > here.id])
        yield from act(search, str(first[0].action), first[0].value)
        if not goes_on(search):
            return arrived(search)
        if search.root is here:
            new_root(search, here)


def goes_on(search: Search) -> bool:
    """Whether there is another move to make from the root."""
    root, limit = search.root, search.depth_limit
    if root.status in ("pruned", "dead") or is_goal(search, root):
        search.stop(Ending.EXHAUSTED, Because.DEAD_END())
    elif root.depth >= limit:
        search.stop(Ending.DEPTH_LIMIT, Because.MOVE_LIMIT(limit=limit), limit)
    elif search.own(Refusals).in_a_row >= MAX_REFUSALS:
        search.stop(Ending.FAILURE, Because.REFUSALS(limit=MAX_REFUSALS), MAX_REFUSALS)
    else:
        return True
    return False


def arrived(search: Search) -> Node | None:
    return search.root if is_goal(search, search.root) else None


def next_move(search: Search) -> Steps[str | None]:
    """Ask the policy for one move from the root."""
    root = search.root
    search.round += 1
    search.forced.clear()
    moves = search.roles.policy.propose(search, [root], 1)[0]
    search.update(root, status="expanded")
    search.own(Refusals).in_a_row += not moves
    action = moves[0].action if moves else None
    yield search.step("select", [root], Say.POLICY_CHOSE(node=search.name(root), action=action))
    return action


def act(search: Search, action: str, value: float | None = None) -> Steps[None]:
    """Make a move for real. If it is legal, its outcome is the new root."""
    here, refusals = search.root, search.own(Refusals)
    if here.status == "pruned":
        return
    [outcome] = search.roles.world.carry_out(search, [(here, Move(action, None))])
    search.update(here, status="expanded")
    if isinstance(outcome, str):
        here.tried += (action,)
        refusals.in_a_row += 1
        yield search.step("act", [here], Say.REFUSED(action=action, reason=outcome))
        return
    search.root, refusals.in_a_row = search.add(here, outcome), 0
    if value is not None:
        search.update(search.root, value=value)
    seen = "" if search.task.concatenate(here.state, action) else news(search, search.root)
    yield search.step("act", [search.root], Say.ACTED(action=action, seen=seen))


def abandon(search: Search, nodes: list[Node]) -> None:
    for node in nodes:
        if node.status not in ("pruned", "discarded"):
            search.update(node, status="pruned")
    search.forced = [node for node in search.forced if node.status != "pruned"]


def new_root(search: Search, like: Node) -> None:
    """Start a new tree at the same state."""
    cost = like.spent - like.parent.spent if like.parent else 0.0
    search.root = search.add(like.parent, Move(like.action or "", like.state, cost, like.imagined))
    search.root.tried = like.tried

"""Moving the root on: by a real move in a closed loop, or by a choice within one search."""

from collections.abc import Callable

from engine.errors import BadInput
from engine.node import Node
from engine.procedures.answers import by_visits, level_in_visits
from engine.procedures.expand import news
from engine.procedures.mcts import choices
from engine.procedures.select import is_goal
from engine.search import Search, Steps
from engine.tasks.base import Move
from engine.text import count

MAX_REFUSALS = 3


def in_loop(search: Search, plan: Callable[[], Steps[Node | None]]) -> Steps[Node | None]:
    """Open loop: the plan is the answer. Closed: make its first move, observe, and plan again."""
    while True:
        here = search.root
        end = yield from plan()
        if not isinstance(end, Node | None):
            raise BadInput(f"The method returned {str(end)[:40]}. It must return a node, or None.")
        if getattr(search.settings, "loop", "open") == "open":
            return end
        first = end.path()[here.depth + 1 :][:1] if end else []
        first = first or sorted(by_visits(search, choices(here)), key=lambda c: c.status == "dead")
        search.root, search.iteration, search.ended_early = here, 0, False
        if not first or not goes_on(search):
            return arrived(search)
        _abandon(search, [node for node in search.nodes if node.id > here.id])
        yield from act(search, str(first[0].action), first[0].value)
        if not goes_on(search):
            return arrived(search)
        if search.root is here:
            _plant(search, here)


def goes_on(search: Search) -> bool:
    """Whether there is another move to make from the root."""
    root, limit = search.root, search.depth_limit
    if root.status in ("pruned", "dead") or is_goal(search, root):
        search.ending = "it came to a dead end"
    elif root.depth >= limit:
        search.ending = f"it made {count(limit, 'move')}, which is the depth limit"
    elif search.refusals >= MAX_REFUSALS:
        search.ending = f"{MAX_REFUSALS} moves in a row were refused or unreadable"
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
    search.refusals += not moves
    choice = f"chose “{moves[0].action}”" if moves else "named no move"
    yield search.step("select", [root], f"From {search.name(root)}, the policy {choice}.")
    return moves[0].action if moves else None


def act(search: Search, action: str, value: float | None = None) -> Steps[None]:
    """Make a move for real. If it is legal, its outcome is the new root."""
    here = search.root
    if here.status == "pruned":
        return
    [outcome] = search.roles.world.carry_out(search, [(here, Move(action, None))])
    search.update(here, status="expanded")
    if isinstance(outcome, str):
        here.tried.append(action)
        search.refusals += 1
        yield search.step(
            "act", [here], f"Tried “{action}” for real, and it was refused: {outcome}."
        )
        return
    search.root, search.refusals = search.add(here, outcome), 0
    if value is not None:
        search.update(search.root, value=value)
    seen = "" if search.task.concatenate(here.state, action) else news(search, search.root)
    sentence = f"Made the move “{action}” for real" + (f", and saw “{seen}”." if seen else ".")
    yield search.step("act", [search.root], sentence)


def _abandon(search: Search, nodes: list[Node]) -> None:
    for node in nodes:
        if node.status not in ("pruned", "discarded"):
            search.update(node, status="pruned")
    search.forced = [node for node in search.forced if node.status != "pruned"]


def _plant(search: Search, like: Node) -> None:
    """Start a new tree at the same state."""
    cost = like.spent - like.parent.spent if like.parent else 0.0
    search.root = search.add(like.parent, Move(like.action or "", like.state, cost, like.imagined))
    search.root.tried = like.tried


class Searches:
    """Several independent searches from one state, each in a tree of its own."""

    def __init__(self, search: Search) -> None:
        self._search, self._start = search, search.root
        # Where each has ended.
        self.ends: list[Node] = []
        self._begun = False

    def another(self, total: int) -> bool:
        search = self._search
        self.ends += [search.root] * self._begun
        if len(self.ends) >= total:
            return False
        if self._begun:
            _plant(search, self._start)
            if not search.root.parent:
                search.update(search.root, action=f"search {len(self.ends) + 1}")
        self._begun = True
        return True


def commit(search: Search) -> Steps[None]:
    """Make the most-visited child the root, keeping the tree below it."""
    root, search.ended_early = search.root, False
    if root.status == "pruned":
        return
    if not (ranked := by_visits(search, choices(root))):
        search.update(root, status="dead")
        yield search.step("prune", [root], f"No move leads on from {search.name(root)}.")
        return
    search.root = best = ranked[0]
    search.forced = [node for node in search.forced if node is not best]
    _abandon(search, [node for rival in ranked[1:] for node in rival.subtree()])
    rows = [search.row(node, node.visits, node.value, chosen=node is best) for node in ranked]

    sentence = f"Committed to {search.name(best)}, the most visited; the search goes on from there."
    yield search.step("prune", [best], sentence, ["visits", "Q"], rows, level_in_visits(ranked))

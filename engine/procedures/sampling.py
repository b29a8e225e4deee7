"""Trees over moves whose outcomes are sampled anew on each descent, and priors that change."""

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move, distinct
from engine.procedures.expand import share_of
from engine.procedures.mcts import Priors, choices
from engine.procedures.select import is_goal
from engine.roles.consult import Reflections
from engine.sentences.steps import Say


def in_tree(search: Search, node: Node) -> bool:
    """Whether the descent goes on from here: the node is no new leaf, and the game is not over."""
    if node.status in ("pruned", "dead") or node.state is None or is_goal(search, node):
        return False
    return node.depth < search.depth_limit and (node is search.root or node.visits > 0)


def weigh_moves(search: Search, node: Node, once: bool = False) -> Steps[list[Node]]:
    """Give the node's moves their priors. The policy is asked again in a new state or memory."""
    circumstances = None if once else (node.state, *search.own(Reflections))
    asked = search.own(Priors).setdefault(node, {})
    if fresh := circumstances not in asked:
        moves = search.roles.policy.propose(search, [node])[0]
        asked[circumstances] = {m.action: share_of(m.action, moves) for m in moves}
        known = {child.action for child in node.children if child.status != "discarded"}
        for move in distinct(moves):
            if move.action not in known:
                search.add(node, move._replace(state=None))
    priors = asked[circumstances]
    for child in node.children:
        child.available, child.share = child.action in priors, priors.get(str(child.action), 0.0)
    children = sorted(choices(node), key=lambda child: -child.share)
    if fresh:
        search.update(node, status="expanded")
        lead = [Say.LEADS(node=search.name(child), prior=child.share) for child in children[:1]]
        again, name = len(asked) > 1, search.name(node)
        says = Say.WEIGHED(moves=len(children), node=name, again=again, lead=lead)
        rows = [search.row(child, child.share, chosen=True) for child in children]
        yield search.step("expand", [node], says, ["prior"], rows)
    return children


def set_outcome(search: Search, node: Node, outcome: Move | str | None) -> None:
    """What ended one descent at this node need not end the next."""
    if isinstance(outcome, Move):
        if node.status in ("dead", "goal", "answered"):
            search.update(node, status="expanded" if node in search.own(Priors) else "open")
        search.arrive(node, outcome)
    else:
        search.update(node, status="dead")

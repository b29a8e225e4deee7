"""Selection by value: goals, levels, and the next node of a rollout."""

from collections.abc import Sequence

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.procedures.expand import can_expand
from engine.record.steps import Ending
from engine.sentences.steps import Because, Say


def is_goal(search: Search, node: Node) -> bool:
    """Whether the node's state, which a model may have invented, is a goal."""
    return node.status != "pruned" and node.state is not None and search.task.is_goal(node.state)


def best_first(search: Search, nodes: Sequence[Node]) -> list[Node]:
    """The nodes in play: those the user forced, then by value, then by the tie rule."""
    return sorted(
        (node for node in nodes if node.status != "pruned"),
        key=lambda node: (node not in search.forced, search.rank(node.value), search.tie_key(node)),
    )


def is_success(search: Search, node: Node) -> bool:
    """A goal by the task's rules, and not just an answer that may be wrong."""
    return search.task.knows_success and is_goal(search, node)


def first_success(search: Search, nodes: Sequence[Node]) -> Node | None:
    task = search.task
    goals = [
        node
        for node in ([*nodes, *search.forced] if task.knows_success else [])
        if node.state is not None and task.is_goal(node.state) and node.status != "pruned"
    ]
    return best_first(search, goals)[0] if goals else None


def first_goal(search: Search, nodes: Sequence[Node]) -> Node | None:
    """A success; or an unchecked answer, if it leads all the other nodes."""
    if search.task.knows_success:
        return first_success(search, nodes)
    leaders = best_first(search, [*nodes, *search.forced])[:1]
    return next((node for node in leaders if is_goal(search, node)), None)


def finished(search: Search, nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if is_goal(search, node)]


def next_level(search: Search, beam: Sequence[Node]) -> bool:
    beam, limit = [n for n in [*beam, *search.forced] if can_expand(search, n)], search.depth_limit
    if not beam:
        search.stop(Ending.EXHAUSTED, Because.EMPTY_LEVEL(level=search.round))
    elif min(node.depth for node in beam) >= limit:
        search.stop(Ending.DEPTH_LIMIT, Because.DEPTH_LIMIT(limit=limit), limit)
    else:
        search.round += 1
        return True
    return False


def pick_best(search: Search, nodes: Sequence[Node]) -> Steps[Node | None]:
    """Top-1 selection in a rollout, but a goal is never passed over. The others stay open."""
    if not (ranked := best_first(search, nodes)):
        return None
    goals = [node for node in ranked if is_success(search, node)]
    if goals and ranked[0] not in search.forced:
        return goals[0]
    if forced := (best := ranked[0]) in search.forced:
        search.forced.remove(best)
    tied = 0 if forced else search.level_with(best, ranked)
    reason = Say.AS_FORCED() if forced else Say.BEST_OF(nodes=len(ranked), value=best.value)
    rows = [search.row(node, node.value, chosen=node is best) for node in ranked]
    says = Say.GOES_ON(node=search.name(best), reason=reason)
    yield search.step("simulate", [best], says, ["value"], rows, tied)
    return best


def pick_any(search: Search, nodes: Sequence[Node]) -> Steps[Node | None]:
    """A rollout's next node, drawn at random. The others stay open."""
    if not (ranked := best_first(search, nodes)):
        return None
    if forced := ranked[0] in search.forced:
        search.forced.remove(ranked[0])
    node = ranked[0] if forced else search.random("rollout").choice(ranked)
    reason = Say.AS_FORCED() if forced else Say.AT_RANDOM(nodes=len(ranked))
    yield search.step("simulate", [node], Say.GOES_ON(node=search.name(node), reason=reason))
    return node


def reaches(search: Search, node: Node, threshold: float) -> bool:
    """Whether a node's own score, or the value that the user gave it, is high enough to stop."""
    score = node.value if node.pinned or node.reward is None else node.reward
    if node.status == "pruned" or score is None or not score >= threshold:
        return False
    search.ended_early = True
    search.stop(Ending.THRESHOLD, Because.THRESHOLD(value=score, limit=threshold), threshold)
    return True

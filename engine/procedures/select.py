"""Selection by value: goals, top-k cuts, thresholds and backtracking."""

from collections import Counter
from collections.abc import Sequence

from engine.node import Node
from engine.procedures.expand import can_expand
from engine.search import Search, Steps
from engine.text import number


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
    goals = [node for node in [*nodes, *search.forced] if is_success(search, node)]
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
    beam = [node for node in [*beam, *search.forced] if can_expand(search, node)]
    if not beam:
        search.ending = f"no candidate of level {search.round} is a goal, or can be taken further"
    elif min(node.depth for node in beam) >= search.depth_limit:
        search.ending = f"the depth limit of {search.depth_limit} was reached"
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
    best = ranked[0]
    forced = best in search.forced
    if forced:
        search.forced.remove(best)
    tied = 0 if forced else search.level_with(best, ranked)
    reason = "as you forced" if forced else f"the best of {len(ranked)} at {number(best.value)}"
    rows = [search.row(node, node.value, chosen=node is best) for node in ranked]
    sentence = f"The rollout goes on with {search.name(best)}, {reason}."
    yield search.step("simulate", [best], sentence, ["value"], rows, tied)
    return best


def pick_any(search: Search, nodes: Sequence[Node]) -> Steps[Node | None]:
    """A rollout's next node, drawn at random. The others stay open."""
    if not (ranked := best_first(search, nodes)):
        return None
    if forced := ranked[0] in search.forced:
        search.forced.remove(ranked[0])
    node = ranked[0] if forced else search.random("rollout").choice(ranked)
    reason = "as you forced" if forced else f"drawn at random from {len(ranked)}"
    yield search.step(
        "simulate", [node], f"The rollout goes on with {search.name(node)}, {reason}."
    )
    return node


def reaches(search: Search, node: Node, threshold: float) -> bool:
    """Whether a node's own score, or the value that the user gave it, is high enough to stop."""
    score = node.value if node.pinned or node.reward is None else node.reward
    if node.status == "pruned" or score is None or not score >= threshold:
        return False
    search.ended_early = True
    search.ending = f"a value of {number(score)} reached the threshold of {number(threshold)}"
    return True


def passes(search: Search, node: Node, threshold: float) -> Steps[bool]:
    """Threshold selection: follow the node if its value exceeds `threshold`, else prune it."""
    if node.status == "pruned" or node in search.forced:
        return node in search.forced
    name, value, bar = search.name(node), number(node.value), number(threshold)
    if node.value is None:
        sentence = f"Followed {name}: with no readable value, nothing shows it to be a dead end."
    elif node.value > threshold:
        sentence = f"Followed {name}: its value, {value}, exceeds the threshold of {bar}."
    else:
        search.update(node, status="pruned")
        sentence = f"Pruned {name}: its value, {value}, does not exceed the threshold of {bar}."
    yield search.step("prune" if node.status == "pruned" else "select", [node], sentence)
    return node.status != "pruned"


class Trail:
    """The path of a depth-first search, and how often each node on it has been sampled."""

    def __init__(self, search: Search, tries: int) -> None:
        self.search, self._tries = search, tries
        self._nodes = [search.root]
        self._samples: Counter[Node] = Counter()

    def last(self) -> Node | None:
        search = self.search
        while search.forced:
            self.push(forced := search.forced.pop())
            del self._samples[forced]
        self._nodes = [node for node in self._nodes if node.status != "pruned"]
        search.round += 1
        search.ending = "it backtracked past the start with every try used"
        return self._nodes[-1] if self._nodes else None

    def push(self, node: Node) -> None:
        self._nodes.append(node)

    def may_try(self, node: Node) -> bool:
        """Count one more try at `node`, if it has any left."""
        search = self.search
        if not can_expand(search, node) or node.depth >= search.depth_limit:
            return False
        self._samples[node] += 1
        if search.roles.exhaustive and not search.settings.breadth:
            return len(node.tried) < len(search.task.moves(node.state))
        return self._samples[node] <= (search.settings.breadth or self._tries)

    def backtrack(self) -> Steps[None]:
        search, node = self.search, self._nodes.pop()
        if node.status == "dead":
            reason = "it is a dead end"
        elif node.depth >= search.depth_limit:
            reason = f"it is at the depth limit of {search.depth_limit}"
        else:
            reason = "it has no tries left"
        if node.status == "open":
            search.update(node, status="dead")
        sentence = f"Backtracked from {search.name(node)}: {reason}."
        yield search.step("select", self._nodes[-1:] or [node], sentence)

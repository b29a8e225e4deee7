"""Choosing the answer once a search is over."""

import math
from collections.abc import Sequence

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.procedures.mcts import choices
from engine.procedures.select import best_first, finished, is_goal
from engine.record.steps import Ending, Row, Rule
from engine.sentences.steps import Because, Say
from engine.text import clipped

RULES = {"vote": Say.MOST_VOTES, "sum": Say.HIGHEST_SUM, "max": Say.HIGHEST_REWARD}


def answers_found(search: Search) -> list[Node]:
    return finished(search, [n for n in search.root.subtree() if n.status != "discarded"])


def best_answer(search: Search) -> Steps[Node | None]:
    """The best-valued node of those that end the task."""
    ranked = best_first(search, answers_found(search))
    if len(ranked) > 1:
        best, tied = ranked[0], search.level_with(ranked[0], ranked)
        says = Say.BEST_FINISHED(nodes=len(ranked), node=search.name(best), value=best.value)
        rows = [search.row(node, node.value, chosen=node is best) for node in ranked]
        yield search.step("select", [best], says, ["value"], rows, tied)
    return ranked[0] if ranked else None


def best_reached(search: Search) -> Node | None:
    """An answer if there is one; else the best of the nodes that have a score of their own."""
    scored = [node for node in search.root.subtree() if node.reward is not None]
    ranked = sorted(
        best_first(search, scored),
        key=lambda node: (not is_goal(search, node), search.rank(node.reward), -node.depth),
    )
    ranked = [*finished(search, search.forced), *ranked]
    return next((node for node in ranked if node is not search.root), None)


def most_visited(search: Search) -> Steps[Node | None]:
    """Follow the most-visited child, among those that lead to a goal found."""
    goals = [node for node in search.root.subtree() if node.status in ("goal", "answered")]
    leading = {node for goal in goals for node in goal.path()}
    if not leading:
        return None
    node = yield from _follow(search, leading, to_a_goal=True)
    return node if is_goal(search, node) else None


def most_visited_line(search: Search) -> Steps[Node | None]:
    """The plan so far: follow the most-visited child, whether or not that ends at a goal."""
    for node in (nodes := search.root.subtree()):
        node.available = True
    end = yield from _follow(search, {n for n in nodes if n.visits or n in search.forced})
    return end if end.parent and (end is not search.root or is_goal(search, end)) else None


def by_visits(search: Search, nodes: Sequence[Node]) -> list[Node]:
    return sorted(best_first(search, nodes), key=lambda n: (n not in search.forced, -n.visits))


def level_in_visits(ranked: Sequence[Node]) -> int:
    """How many have the first one's visits and value."""
    return [(node.visits, node.value) for node in ranked].count((ranked[0].visits, ranked[0].value))


def _follow(search: Search, allowed: set[Node], to_a_goal: bool = False) -> Steps[Node]:
    node, tied, rows = search.root, 0, []
    wanted = {above for forced in search.forced for above in forced.path()}
    while not is_goal(search, node) and (
        ranked := by_visits(search, [child for child in choices(node) if child in allowed])
    ):
        node = next((child for child in ranked if child in wanted), ranked[0])
        tied = tied if tied > 1 else level_in_visits(ranked)
        rows.append(search.row(node, node.visits, node.value, chosen=True))
    yield search.step(
        "select", [node], Say.MOST_VISITED(goal=to_a_goal), ["visits", "Q"], rows, tied
    )
    return node


def aggregate(search: Search, nodes: Sequence[Node], rule: str) -> Steps[Node | None]:
    """Group nodes by their answer, and take the group that is best by `rule`."""
    groups: dict[str, list[Node]] = {}
    forced = [node for node in finished(search, search.forced) if node not in nodes]
    for node in best_first(search, [*nodes, *forced]):
        groups.setdefault(search.task.answer_of(node.moves()), []).append(node)
    if not groups:
        search.stop(Ending.FAILURE, Because.NO_ANSWER())
        return None

    def merit(group: list[Node]) -> float:
        rewards = [node.value if node.pinned else node.reward for node in group]
        known = [reward for reward in rewards if reward is not None and not math.isnan(reward)]
        return {"vote": len(group), "sum": sum(known), "max": max(known, default=-math.inf)}[rule]

    wanted = {end for node in search.forced if node.parent for end in node.subtree()}
    for group in groups.values():
        group.sort(key=lambda node: node not in wanted)
    ranked = sorted(groups, key=lambda a: (groups[a][0] not in wanted, -merit(groups[a])))
    best, merits = groups[ranked[0]][0], [merit(groups[answer]) for answer in ranked]
    rows = [
        Row(groups[a][0].id, clipped(a, 80) or "no answer", [len(groups[a]), m], a == ranked[0])
        for a, m in zip(ranked, merits, strict=True)
    ]
    reason = Say.YOU_FORCED() if best in wanted else RULES[rule]()
    sentence = Say.ONE_ANSWER if len(groups) == 1 else Say.TOOK_ANSWER
    says = sentence(answers=len(groups), answer=rows[0].label, reason=reason)
    tied = 0 if best in wanted else merits.count(merits[0])
    search.draft.why.rule = Rule.VOTE if rule == "vote" else None
    yield search.step("select", [best], says, ["attempts", rule], rows, tied)
    return best

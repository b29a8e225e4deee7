"""Monte Carlo tree search: its iterations, and the descent by UCT or PUCT."""

import math

from engine.node import Node
from engine.procedures.expand import can_expand
from engine.search import Search, Steps
from engine.text import count, number


def choices(node: Node) -> list[Node]:
    return [c for c in node.children if c.available and c.status not in ("pruned", "discarded")]


def is_terminal(search: Search, node: Node) -> bool:
    return node.status != "open" or not can_expand(search, node) or node.depth >= search.depth_limit


def next_iteration(search: Search, iterations: int) -> bool:
    """Once it has said no, the count starts again."""
    if search.iteration >= iterations:
        search.ending = f"none of its {count(iterations, 'iteration')} reached a goal"
    # A tree whose outcomes or priors are sampled anew on each descent is never used up.
    elif not (search.open_nodes or search.forced or search.root.priors):
        search.ended_early = True
        search.ending = f"after {count(search.iteration, 'iteration')} no node is left to try"
        one_path = len(search.nodes) > 1 and all(len(choices(n)) <= 1 for n in search.nodes)
        if one_path or search.settings.breadth == 1:
            search.ending += (
                ": each expansion gave at most one child, which leaves UCT little to choose "
                "between (raise breadth or temperature)"
            )
    else:
        search.round += 1
        search.iteration += 1
        return True
    search.iteration = 0
    return False


def select_leaf(search: Search, exploration: float) -> Steps[Node]:
    """Descend from the root. Each choice is a step."""
    node = search.root
    if search.forced:
        node = search.forced.pop(0)
        yield search.step("select", [node], f"Went straight to {search.name(node)}, as you forced.")
    # An open node can have a child already: the next move of a rollout that was kept.
    while node.status != "open" and choices(node):
        node = yield from select_child(search, node, exploration)
    return node


def select_child(search: Search, parent: Node, exploration: float) -> Steps[Node]:
    """By UCT, Q + c·√(ln N / n) with unvisited children first; or by PUCT, Q + c·P·√N / (1 + n).

    P-UCB is PUCT with √(ln N) in place of √N.
    """
    if not (children := choices(parent)):
        return parent
    rule, total = getattr(search.settings, "selection", "uct").upper(), max(parent.visits, 1)
    has_prior = rule != "UCT"

    def bonus(child: Node) -> float:
        if has_prior:
            growth = math.sqrt(total if rule == "PUCT" else math.log(total))
            return exploration * child.share * growth / (1 + child.visits)
        return exploration * math.sqrt(math.log(total) / child.visits) if child.visits else math.inf

    def score(child: Node) -> float:
        if bonuses[child] == math.inf or (has_prior and child.value is None):
            return bonuses[child]
        return bonuses[child] - search.rank(child.value)

    def key(child: Node) -> tuple[bool, float, float]:
        first_visit = search.rank(child.value) if bonuses[child] == math.inf else 0
        return child not in wanted, round(-scores[child], 9), first_visit

    wanted = {node for forced in search.forced for node in forced.path()}
    bonuses = {child: bonus(child) for child in children}
    scores = {child: score(child) for child in children}
    keys = {child: key(child) for child in children}
    ranked = sorted(children, key=lambda child: (keys[child], search.tie_key(child)))
    best = ranked[0]
    if best in wanted:
        search.forced = [node for node in search.forced if node is not best]
        reason = "you forced it, or a node below it"
    elif len(ranked) == 1:
        reason = "it is the only child"
    elif bonuses[best] < math.inf:
        q = 0 if best.value is None and has_prior else best.value
        reason = (
            f"its {rule} is highest, Q {number(q)} + exploration {number(bonuses[best])} "
            f"= {number(scores[best])}"
        )
    else:
        reason = "it is unvisited, and those go first"
        reason += "" if best.value is None else f", best value first ({number(best.value)})"
    tied = 0 if best in wanted else [*keys.values()].count(keys[best])
    prior = ["prior"] * has_prior
    rows = [
        search.row(
            c, *[c.share] * len(prior), c.visits, c.value, bonuses[c], scores[c], chosen=c is best
        )
        for c in ranked
    ]
    sentence = f"Chose {search.name(best)} below {search.name(parent)}: {reason}."
    yield search.step(
        "select", [best], sentence, [*prior, "visits", "Q", "exploration", rule], rows, tied
    )
    return best

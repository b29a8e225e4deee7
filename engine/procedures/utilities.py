"""The values that Q*, ToolChain* and ReST-MCTS* build from their evaluator's scores."""

import math
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from statistics import fmean

from engine.node import Node
from engine.procedures.evaluate import add_up_f, in_play, report, scores_of
from engine.procedures.select import is_goal
from engine.roles.evaluators import Distance
from engine.roles.lookahead import common_subsequence
from engine.roles.measures import Likelihood
from engine.search import Search, Steps
from engine.text import number

AGGREGATES: dict[str, Callable[[list[float]], float]] = {
    "min": min,
    "max": max,
    "sum": math.fsum,
    "last": lambda rewards: rewards[-1],
}


def evaluate_utility(
    search: Search, nodes: Sequence[Node], rule: str, weight: float
) -> Steps[None]:
    """g aggregates the rewards of the steps so far, and h is the best Q from the node."""
    nodes, likelihood = in_play(nodes), Likelihood()
    rewards = dict(zip(nodes, likelihood.evaluate(search, nodes), strict=True))
    for node, h in zip(nodes, scores_of(search, nodes), strict=True):
        search.update(node, reward=rewards[node], h=h)
        so_far = [step.reward for step in search.line(node)[1:] if step.reward is not None]
        search.update(node, g=round(AGGREGATES[rule](so_far or [0.0]), 6))
    formula = f" g is the {rule} of the steps' rewards: their {likelihood.label(search, nodes)}."
    yield from add_up_f(search, nodes, (1, weight), {"reward": rewards}, formula)


def evaluate_chain_cost(
    search: Search, nodes: Sequence[Node], alpha: float, beta: float
) -> Steps[None]:
    """Each of g and h is a geometric mean of a term from memory and a term from the model."""
    nodes, memory = in_play(nodes), search.task.precedents()
    terms: dict[str, dict[Node, float | None]] = {"LCS": {}, "share": {}, "place": {}, "done": {}}
    for node, done in zip(nodes, scores_of(search, nodes), strict=True):
        path = node.actions()
        # To stop is no progress: it stands where the last real step stood.
        made = path[: len(path) - is_goal(search, node) * (not search.task.knows_success)]
        lcs, place = _likeness(path, memory), _place(made[-1], memory) if made else 0.0
        for term, figure in zip(terms.values(), (lcs, node.share, place, done), strict=True):
            term[node] = figure
        step = (1 - lcs) ** alpha * (1 - node.share) ** (1 - alpha)
        before = node.parent.g if node.parent and node.parent is not search.root else 0.0
        h = None if done is None else round((1 - place) ** beta * max(1 - done, 0) ** (1 - beta), 6)
        search.update(node, g=round(before + step, 6), h=h)
    formula = (
        f" A step adds (1−LCS)^{number(alpha)} × (1−share)^{number(1 - alpha)} to g, and "
        f"h = (1−place)^{number(beta)} × (1−done)^{number(1 - beta)}."
    )
    formula += " The task has no solved examples, so LCS and place are 0." * (not memory)
    yield from add_up_f(search, nodes, (1, 1), terms, formula)


def _likeness(path: list[str], memory: list[list[str]]) -> float:
    scores = (common_subsequence(path, past) / min(len(path), len(past)) for past in memory if past)
    return max(scores, default=0.0)


def _place(action: str, memory: list[list[str]]) -> float:
    """How far through the remembered plans the action, or the one most like it, comes."""
    known = sorted({step for past in memory for step in past})
    if not known:
        return 0.0
    like = max(known, key=lambda step: SequenceMatcher(None, action, step).ratio())
    return fmean((past.index(like) + 1) / len(past) for past in memory if like in past)


def weigh_by_distance(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """A step closes its share of the gap to 1 if it is right, and opens as much if it is wrong.

    One from which the goal cannot be reached has no share, and is worth nothing.
    """
    if not (nodes := in_play(nodes)):
        return
    scores, going = scores_of(search, nodes), [n for n in nodes if not is_goal(search, n)]
    distances = dict(zip(going, Distance().evaluate(search, going), strict=True))
    cells = {}
    for node, score in zip(nodes, scores, strict=True):
        earlier = (n.reward for n in reversed(search.line(node)[:-1]) if n.reward is not None)
        before, left, quality = next(earlier, 0.0), distances.get(node, 0.0), None
        if left == math.inf:
            quality = 0.0
        elif score is not None and left is not None:
            quality = round(max(before + (1 - before) / (left + 1) * (2 * score - 1), 0), 6)
        search.update(node, h=left, reward=quality, value=quality, unparsed=quality is None)
        cells[node] = (before, score, left)
    formula = " v = v before + (1 − v before) × (2 × score − 1) / (steps left + 1), at least 0."
    if math.inf in distances.values():
        formula += " Where the goal is called impossible, v = 0."
    yield from report(search, cells, ["v before", "score", "steps left", "v"], formula)

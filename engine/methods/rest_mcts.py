"""ReST-MCTS*: MCTS whose reward is weighted by the steps that are left."""

import math
from collections.abc import Sequence
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.mcts import Backup, Exploration, Iterations, UctSettings
from engine.methods.method import ITERATION, PLUGGABLE, Method, Result, Table7
from engine.procedures.answers import best_reached
from engine.procedures.backup import back_up
from engine.procedures.evaluate import in_play, report, scores_of
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import is_terminal, next_iteration, select_leaf
from engine.procedures.plans import conclude
from engine.procedures.select import is_goal, reaches
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Distance, Score
from engine.roles.policies.moves import SampledPolicy
from engine.roles.transitions import AsStated
from engine.sentences.methods import Values


class RestSettings(UctSettings):
    iterations: Iterations = 60
    # The authors' 0.4·√(2 ln N / n).
    exploration: Exploration = 0.566
    backup: Backup = "children"
    threshold: Annotated[
        float, about("Stop at a node whose quality value reaches this threshold.")
    ] = 0.9


def rest_mcts(search: Search, settings: RestSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        if reaches(search, node, settings.threshold):
            return (yield from conclude(search, node))
        if not is_terminal(search, node):
            children = yield from expand_leaf(search, node)
            yield from weigh_by_distance(search, children)
        yield from back_up(search, node, node.reward, settings.backup, settings.discount)
    return (yield from conclude(search, best_reached(search)))


def quality(before: float, score: float, steps_left: float) -> float:
    share = (1 - before) / (steps_left + 1)
    return max(before + share * (2 * score - 1), 0)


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
        before, left, v = next(earlier, 0.0), distances.get(node, 0.0), None
        if left == math.inf:
            v = 0.0
        elif score is not None and left is not None:
            v = round(quality(before, score, left), 6)
        search.update(node, h=left, reward=v, value=v, unparsed=v is None)
        cells[node] = (before, score, left)
    formula = Values.QUALITY(impossible=math.inf in distances.values())
    yield from report(search, cells, ["v before", "score", "steps left", "v"], formula)


METHODS = [
    Method(
        name="rest-mcts",
        title="ReST-MCTS*",
        summary="A step's reward is weighted by how few steps are left, so the quality value "
        "rises towards 1 along a correct chain. The search stops at a node that passes the "
        "threshold.",
        family="AlphaZero-like MCTS",
        position=153,
        citation="ReST-MCTS*: LLM Self-Training via Process Reward Guided Tree Search (2024)",
        differs=f"{PLUGGABLE} The authors use the formula for v only to make that model's "
        "training labels. Here it is applied during the search, to the model's estimate of the "
        "steps left; a step from which the goal is called impossible gets v = 0. As in the survey, "
        "there is no short rollout and no self-critique.",
        table7=Table7("both", "yes", "UCT", "none", "2024-06"),
        home="word-problem",
        algorithm=rest_mcts,
        settings=RestSettings,
        policy=SampledPolicy(breadth=3),
        transition=AsStated(),
        evaluator=Score(),
        value_name="v",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount"),
        formulas=(quality,),
        symbols={
            "before": "the quality value of the previous step",
            "score": "the evaluator's score, from 0 to 1",
        },
    ),
]

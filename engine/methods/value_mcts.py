"""MCTS in which a value function replaces the rollout."""

from typing import Annotated, Literal

from engine.methods.mcts import Backup, Exploration, Iterations, UctSettings
from engine.methods.recipe import Method, Result, Table7
from engine.procedures.answers import aggregate, best_reached
from engine.procedures.backup import back_up
from engine.procedures.expand import expand_leaf
from engine.procedures.loop import Searches, commit, goes_on
from engine.procedures.mcts import is_terminal, next_iteration, select_leaf
from engine.procedures.plans import conclude
from engine.procedures.rollout import estimate
from engine.procedures.select import finished, reaches
from engine.procedures.utilities import weigh_by_distance
from engine.roles.evaluators import Score
from engine.roles.policies import SampledPolicy
from engine.roles.transitions import AsStated
from engine.search import Search
from engine.settings import about

PLUGGABLE = (
    "The paper trains its value model. Here it is pluggable: evaluator=score prompts for it, and "
    "evaluator=fitted is a small one learnt from your recorded runs. Nothing trains the policy."
)


class TreeSearchSettings(UctSettings):
    iterations: Annotated[int, about("Simulations before each step is committed to.", 1)] = 6
    searches: Annotated[int, about("Independent searches.", 1, 100)] = 3
    aggregate: Annotated[
        Literal["vote", "sum", "max"], about("The answer with most votes, total or top reward.")
    ] = "sum"


class RestSettings(UctSettings):
    iterations: Iterations = 60
    # The authors' 0.4·√(2 ln N / n).
    exploration: Exploration = 0.566
    backup: Backup = "children"
    threshold: Annotated[float, about("Stop at a node whose quality reaches this.")] = 0.9


def ts_llm(search: Search, settings: TreeSearchSettings) -> Result:
    trees = Searches(search)
    while trees.another(settings.searches):
        while goes_on(search):
            while next_iteration(search, settings.iterations):
                node = yield from select_leaf(search, settings.exploration)
                if not is_terminal(search, node):
                    yield from expand_leaf(search, node)
                value = yield from estimate(search, node)
                yield from back_up(search, node, value)
            yield from commit(search)
    return (yield from aggregate(search, finished(search, trees.ends), settings.aggregate))


def rest_mcts(search: Search, settings: RestSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        if reaches(search, node, settings.threshold):
            return (yield from conclude(search, node))
        if not is_terminal(search, node):
            children = yield from expand_leaf(search, node)
            yield from weigh_by_distance(search, children)
        yield from back_up(search, node, node.reward)
    return (yield from conclude(search, best_reached(search)))


METHODS = [
    Method(
        name="ts-llm",
        title="TS-LLM",
        summary="Commits to one step after a few value-guided simulations, as AlphaZero does. It "
        "searches several times, and takes the answer with most votes or reward.",
        family="AlphaZero-like MCTS",
        position=152,
        citation="AlphaZero-Like Tree-Search can Guide Large Language Model Decoding and Training "
        "(2024)",
        differs=f"{PLUGGABLE} The same function rewards the final answers. A step is a sentence or "
        "a move, never a token, and selection is UCT, as in the survey.",
        table7=Table7("both", "yes", "UCT", "none", "2023-09"),
        home="word-problem",
        algorithm=ts_llm,
        settings=TreeSearchSettings,
        policy=SampledPolicy(breadth=4),
        transition=AsStated(),
        evaluator=Score(),
        value_name="Q",
    ),
    Method(
        name="rest-mcts",
        title="ReST-MCTS*",
        summary="A step's reward is weighted by how few steps are left, so quality climbs towards "
        "1 along a right chain. The search stops at a node that passes the threshold.",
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
    ),
]

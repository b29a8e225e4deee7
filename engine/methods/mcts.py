"""Monte Carlo tree search with UCT and random rollouts, and the settings of all its variants."""

from typing import Annotated, Literal

from engine.core.search import Search
from engine.core.settings import DepthSettings, about
from engine.methods.method import ITERATION, TEXTBOOK, TEXTBOOK_NEEDS, Method, Result
from engine.procedures.answers import most_visited
from engine.procedures.backup import back_up
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import is_terminal, next_iteration, select_child, select_leaf
from engine.procedures.rollout import estimate, random_rollout
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Score

Iterations = Annotated[
    int, about("How many iterations of select, expand, simulate and backpropagate to run.", 1)
]
Exploration = Annotated[
    float,
    about(
        "The exploration weight c in UCT and PUCT. Higher values try less-visited nodes more "
        "often.",
        0,
        1000,
    ),
]
Rollout = Annotated[int, about("The maximum number of random moves in one rollout.", 0, 1000)]
Discount = Annotated[
    float,
    about(
        "The discount factor: a reward is multiplied by this for each level that it is "
        "backpropagated.",
        0,
        1,
    ),
]
Selection = Annotated[
    Literal["uct", "puct", "p-ucb"],
    about(
        "The selection rule. UCT: Q + c·√(ln N / n). PUCT: Q + c·prior·√N / (1 + n). "
        "P-UCB: PUCT with √(ln N)."
    ),
]
Backup = Annotated[
    Literal["mean", "max", "children"],
    about(
        "How Q is computed: the mean reward, the best reward, or the children's values weighted "
        "by their visits."
    ),
]


class UctSettings(DepthSettings):
    iterations: Iterations = 10
    exploration: Exploration = 1.0
    selection: Selection = "uct"
    backup: Backup = "mean"
    discount: Discount = 1.0


class PuctSettings(UctSettings):
    iterations: Iterations = 20
    selection: Selection = "puct"


class MctsSettings(UctSettings):
    iterations: Iterations = 200
    rollout: Rollout = 10


def monte_carlo_tree_search(search: Search, settings: MctsSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        if not is_terminal(search, node):
            yield from expand_leaf(search, node)
            node = yield from select_child(search, node, settings.exploration)
        end = yield from random_rollout(search, node, settings.rollout)
        reward = yield from estimate(search, end)
        yield from back_up(search, end, reward, settings.backup, settings.discount)
    return (yield from most_visited(search))


METHODS = [
    Method(
        name="mcts",
        title="Monte Carlo tree search",
        summary="Selects a leaf by UCT, expands it, plays random moves from it (a rollout), and "
        "backpropagates the reward.",
        family=TEXTBOOK,
        position=7,
        differs="A rollout that stops before the end is scored by the evaluator. One that reaches "
        "the goal stays in the tree, since the answer must be a whole path.",
        needs=TEXTBOOK_NEEDS,
        algorithm=monte_carlo_tree_search,
        settings=MctsSettings,
        evaluator=Score(),
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount"),
    ),
]

"""Reasoning via Planning: MCTS inside the model's own picture of the world."""

from statistics import fmean
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.mcts import UctSettings
from engine.methods.method import ITERATION, Method, Result, Table7
from engine.procedures.answers import most_visited
from engine.procedures.backup import back_up_returns
from engine.procedures.evaluate import reward
from engine.procedures.expand import propose, reach
from engine.procedures.mcts import is_terminal, next_iteration, select_leaf
from engine.procedures.select import is_success, pick_best
from engine.record.spec import Trait
from engine.roles.evaluators.measures import Likelihood
from engine.roles.evaluators.mixing import Mixed
from engine.roles.evaluators.prompted import Approval
from engine.roles.policies.moves import SampledPolicy
from engine.roles.transitions import Imagined
from engine.sentences.methods import Values


class RapSettings(UctSettings):
    weight: Annotated[
        float,
        about(
            "The weight of self-evaluation in a move's reward. The rest of the weight goes to the "
            "move's likelihood.",
            0,
            1,
        ),
    ] = 0.5


def reasoning_via_planning(search: Search, settings: RapSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        yield from reach(search, node)
        while not is_terminal(search, node):
            moves = yield from propose(search, node)
            yield from reward(search, moves)
            node = (yield from pick_best(search, moves)) or node
            yield from reach(search, node)
        yield from back_up_rewards(search, node, settings.backup, settings.discount)
    return (yield from most_visited(search))


def back_up_rewards(search: Search, end: Node, rule: str, discount: float) -> Steps[None]:
    """Give each node the mean reward of the moves from it to `end`, plus 1 if that is a goal."""
    path, bonus = search.line(end), float(is_success(search, end))
    returns: list[float | None] = []
    for index in range(len(path)):
        rewards = [node.reward for node in path[index:] if node.reward is not None]
        fading = discount ** (len(path) - 1 - index)
        returns.append(fmean(rewards) + bonus * fading if rewards else bonus * fading or None)
    return back_up_returns(search, path, returns, Values.MEAN_ONWARDS(goal=bonus), rule, discount)


METHODS = [
    Method(
        name="rap",
        title="RAP",
        summary="MCTS in which the model proposes moves, gives them rewards, and predicts the "
        "outcome of the best one (it is the world model). Nothing is checked until the end.",
        family="MCTS",
        position=140,
        citation="Reasoning with Language Model is Planning with World Model (2023)",
        differs="Moves are sampled, and a move's likelihood is that of the tokens that gave it, "
        "or its share of the samples if the server sends none. The paper's Blocksworld set-up is "
        "policy=all-legal with evaluator=approval+continuation. The answer follows the "
        "most-visited children that lead to a goal, as in the survey, not the best reward. The "
        "authors' code also differs in four ways. It rewards partial progress towards the goal; "
        "here no step is rewarded for that. It gives the goal a reward of 100, not 1. On "
        "Blocksworld it sums the rewards along a path, whereas this version takes their mean. And "
        "an unvisited child competes there at its quick reward, while here it is always tried "
        "first.",
        table7=Table7("both", "yes", "UCT", "model, EST", "2023-05"),
        home="blocksworld",
        algorithm=reasoning_via_planning,
        settings=RapSettings,
        policy=SampledPolicy(breadth=4),
        transition=Imagined(),
        evaluator=Mixed(Approval(), Likelihood()),
        values_moves=True,
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount", "weight"),
    ),
]

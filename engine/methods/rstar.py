"""rStar: MCTS over five kinds of reasoning step, checked by a second model."""

from typing import Annotated

from engine.methods.mcts import Exploration, Iterations, UctSettings
from engine.methods.recipe import Method, Result, Table7
from engine.procedures.answers import aggregate, answers_found, mutually_verify
from engine.procedures.backup import back_up
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import is_terminal, next_iteration, select_leaf
from engine.procedures.rollout import estimate
from engine.procedures.select import pick_any
from engine.roles.five_actions import FiveActions
from engine.roles.lookahead import Agreement
from engine.roles.transitions import AsStated
from engine.search import Search
from engine.settings import about
from engine.tasks.base import Offer


class RStarSettings(UctSettings):
    iterations: Iterations = 16
    exploration: Exploration = 2.0
    samples: Annotated[int, about("Answers sampled to see how many agree.", 1, 50)] = 10


def rstar(search: Search, settings: RStarSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        while not is_terminal(search, node):
            children = yield from expand_leaf(search, node)
            node = (yield from pick_any(search, children)) or node
        reward = yield from estimate(search, node)
        yield from back_up(search, node, reward)
    agreed = yield from mutually_verify(search, answers_found(search))
    return (yield from aggregate(search, agreed, "sum"))


METHODS = [
    Method(
        name="rstar",
        title="rStar",
        summary="MCTS over five kinds of step: one thought (A1), all the rest (A2), a sub-question "
        "(A3), that again (A4), a restatement (A5). Self-consistency is the reward. A second model "
        "then finishes each chain from part way, and only those that it agrees with count.",
        family="MCTS",
        position=143,
        citation="Mutual Reasoning Makes Smaller LLMs Stronger Problem-Solvers (2025)",
        differs="The second model is the evaluator's, so give that role a model of its own. "
        "Each action is sampled once unless breadth is set. The answer is the one whose agreed "
        "chains have the highest sum of rewards.",
        table7=Table7("sampled", "yes", "UCT", "model, greedy", "2024-08"),
        home="word-problem",
        needs=frozenset({Offer.THOUGHTS}),
        algorithm=rstar,
        settings=RStarSettings,
        policy=FiveActions(),
        transition=AsStated(),
        evaluator=Agreement(),
        swappable=("policy", "evaluator"),
        value_name="Q",
    ),
]

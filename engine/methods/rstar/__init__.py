"""rStar: MCTS over five kinds of reasoning step, checked by a second model."""

from collections.abc import Sequence
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.mcts import Exploration, Iterations, UctSettings
from engine.methods.method import ITERATION, Method, Result, Table7
from engine.methods.rstar.five_actions import FiveActions
from engine.offers import Offer
from engine.procedures.answers import aggregate, answers_found
from engine.procedures.backup import back_up
from engine.procedures.evaluate import in_play
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import is_terminal, next_iteration, select_leaf
from engine.procedures.rollout import estimate
from engine.procedures.select import pick_any
from engine.record.spec import Trait
from engine.roles.evaluators.lookahead import Agreement
from engine.roles.policies.plans import ask_for_plans, plan_request
from engine.roles.transitions import AsStated
from engine.sentences.methods import Simulation


class RStarSettings(UctSettings):
    iterations: Iterations = 16
    exploration: Exploration = 2.0
    samples: Annotated[
        int, about("How many answers to sample when measuring agreement.", 1, 50)
    ] = 10


def rstar(search: Search, settings: RStarSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        while not is_terminal(search, node):
            children = yield from expand_leaf(search, node)
            node = (yield from pick_any(search, children)) or node
        reward = yield from estimate(search, node)
        yield from back_up(search, node, reward, settings.backup, settings.discount)
    agreed = yield from mutually_verify(search, answers_found(search))
    return (yield from aggregate(search, agreed, "sum"))


def mutually_verify(search: Search, nodes: Sequence[Node]) -> Steps[list[Node]]:
    """Hide the end of each chain; keep it if the evaluator's model comes to the same answer."""
    task, rng = search.task, search.random("mask")
    if not (nodes := in_play(nodes)):
        return []
    shown = [int(len(node.state) * rng.uniform(0.2, 0.8)) for node in nodes]
    starts = [Node(n.id, state=n.state[:cut]) for n, cut in zip(nodes, shown, strict=True)]
    plans = ask_for_plans(search, [plan_request(search, start) for start in starts], "evaluator")
    rows, agreed = [], []
    for node, cut, plan in zip(nodes, shown, plans, strict=True):
        second = task.answer_of(plan) if plan else "unparsed"
        if agrees := second == task.answer_of(node.moves()):
            agreed.append(node)
        rows.append(search.row(node, f"{cut} of {len(node.state)}", second, chosen=agrees))
    says = Simulation.VERIFIED(chains=len(nodes), agreed=len(agreed))
    yield search.step("evaluate", agreed or nodes, says, ["steps shown", "its answer"], rows)
    return agreed or list(nodes)


METHODS = [
    Method(
        name="rstar",
        title="rStar",
        summary="MCTS over five kinds of step: one thought (A1), all the remaining thoughts (A2), "
        "a sub-question (A3), a new answer to that sub-question (A4), or a restatement of the "
        "problem (A5). Self-consistency is the reward. A second model then finishes each chain "
        "from part of the way through, and only chains whose answer it agrees with count.",
        family="MCTS",
        position=143,
        citation="Mutual Reasoning Makes Smaller LLMs Stronger Problem-Solvers (2025)",
        differs="The second model is the evaluator's, so give that role a model of its own. Each "
        "action is sampled once unless breadth is set. The answer is the one whose confirmed "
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
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount", "samples"),
    ),
]

"""Q*: best-first search by the rewards so far and the best Q-value to come."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.best_llm import BudgetSettings
from engine.methods.method import EXPANSION, Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import add_up_f, in_play, scores_of
from engine.procedures.frontier import best_f_first
from engine.procedures.graph_search import expand_if, is_new
from engine.procedures.select import is_goal
from engine.record.spec import Trait
from engine.roles.evaluators.lookahead import StrongPolicy
from engine.roles.evaluators.measures import Likelihood
from engine.roles.policies.moves import SampledPolicy
from engine.roles.transitions import AsStated
from engine.sentences.methods import Values


class QStarSettings(BudgetSettings):
    aggregate: Annotated[
        Literal["min", "max", "sum", "last"], about("How g is computed from the steps' rewards.")
    ] = "min"
    weight: Annotated[float, about("λ in f = g + λ·h.", 0, 100)] = 1.0
    samples: Annotated[int, about("How many plans or scores to ask for at each node.", 1, 20)] = 2
    discount: Annotated[
        float, about("The discount factor: a reward is multiplied by this for each step.", 0, 1)
    ] = 0.9


def q_star(search: Search, settings: QStarSettings) -> Result:
    frontier, reached = best_f_first(search), {search.root.state: search.root}
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_if(search, node, reached, is_new)
        yield from evaluate_utility(search, children, settings.aggregate, settings.weight)
        frontier.add(children)
    return (yield from best_answer(search))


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
    formula = Values.UTILITY(rule=rule, evaluator=likelihood.label(search, nodes))
    yield from add_up_f(search, nodes, (1, weight), {"reward": rewards}, formula)


METHODS = [
    Method(
        name="q-star",
        title="Q*",
        summary="Expands the node with the highest f = g + weight × h. g combines the likelihoods "
        "of the steps so far, and h is the best Q-value from the node.",
        family="A*",
        position=131,
        citation="Q*: Improving Multi-step Reasoning for LLMs with Deliberative Planning (2024)",
        differs="The paper trains a Q model. Here h is a value function that you choose: by "
        "default the best discounted reward of plans from the evaluator's model, which may be a "
        "stronger one; or evaluator=score (prompted), or evaluator=fitted (learned from your "
        "recorded runs).",
        table7=Table7("sampled", "optional", "top-k", "none", "2024-06"),
        home="word-problem",
        algorithm=q_star,
        settings=QStarSettings,
        policy=SampledPolicy(breadth=4),
        transition=AsStated(),
        evaluator=StrongPolicy(),
        reads=frozenset({"likelihood"}),
        value_name="f",
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        part_settings=("samples", "discount"),
        formulas=(is_new,),
        symbols={
            "utility": (
                "f = g + weight × h, where g aggregates the rewards so far and h is the best "
                "Q-value to come"
            )
        },
    ),
]

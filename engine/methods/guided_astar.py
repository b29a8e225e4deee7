"""Three ways to give A* its g and h with a model (the survey's Table 8)."""

from typing import Annotated, Literal

from engine.methods.best_llm import BudgetSettings
from engine.methods.recipe import EXPANSION, TEXTBOOK_NEEDS, Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.expand import expand_cheaper, expand_new
from engine.procedures.frontier import best_f_first
from engine.procedures.select import is_goal
from engine.procedures.utilities import evaluate_chain_cost, evaluate_utility
from engine.procedures.waypoints import ask_for_waypoints, evaluate_toward
from engine.roles.lookahead import Imagination, StrongPolicy
from engine.roles.policies import AllLegalMoves, SampledPolicy
from engine.roles.transitions import AsStated
from engine.search import MethodSettings, Search
from engine.settings import about
from engine.tasks.base import Offer


class QStarSettings(BudgetSettings):
    aggregate: Annotated[
        Literal["min", "max", "sum", "last"], about("How g is made from the steps' rewards.")
    ] = "min"
    weight: Annotated[float, about("λ in f = g + λ·h.", 0, 100)] = 1.0
    samples: Annotated[int, about("Plans or marks asked for each node.", 1, 20)] = 2
    discount: Annotated[float, about("A reward is multiplied by this for each step.", 0, 1)] = 0.9


class ToolChainSettings(BudgetSettings):
    alpha: Annotated[float, about("In g, the weight of memory against self-consistency.", 0, 1)] = (
        0.5
    )
    beta: Annotated[float, about("In h, the weight of memory against imagination.", 0, 1)] = 0.5


def llm_a_star(search: Search, settings: MethodSettings) -> Result:
    route = yield from ask_for_waypoints(search)
    frontier, reached = best_f_first(search), {search.root.state: search.root}
    while frontier:
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        changed = yield from expand_cheaper(search, node, reached)
        if route.advance(search, node):
            changed = frontier.nodes()
        yield from evaluate_toward(search, changed, route)
        frontier.add(changed)
    return None


def q_star(search: Search, settings: QStarSettings) -> Result:
    frontier, reached = best_f_first(search), {search.root.state: search.root}
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_new(search, node, reached)
        yield from evaluate_utility(search, children, settings.aggregate, settings.weight)
        frontier.add(children)
    return (yield from best_answer(search))


def toolchain_star(search: Search, settings: ToolChainSettings) -> Result:
    frontier, reached = best_f_first(search), {search.root.state: search.root}
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_new(search, node, reached)
        yield from evaluate_chain_cost(search, children, settings.alpha, settings.beta)
        frontier.add(children)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="llm-astar",
        title="LLM-A*",
        summary="The model names waypoints once. h is the distance to the goal plus that to the "
        "next waypoint, so the search is narrower, and the path may not be the shortest.",
        family="A*",
        position=130,
        citation="LLM-A*: Large Language Model Enhanced Incremental Heuristic Search on Path "
        "Planning (2024)",
        differs="The prompt shows the map as text, with no worked examples. g is the cost of the "
        "path, as in the survey's Eq. 10; its Table 8 would count that twice. A closed node is "
        "reopened when a cheaper path to it is found, which the authors' code does not do.",
        table7=Table7("exhaustive", "yes", "top-k", "none", "2024-06"),
        home="grid",
        needs=TEXTBOOK_NEEDS | {Offer.MAP},
        algorithm=llm_a_star,
        policy=AllLegalMoves(),
        swappable=("policy",),
        value_name="f",
        minimise=True,
        round=EXPANSION,
    ),
    Method(
        name="q-star",
        title="Q*",
        summary="Expands the highest f. g aggregates the likelihoods of the steps so far, and h is "
        "the best Q-value from the node.",
        family="A*",
        position=131,
        citation="Q*: Improving Multi-step Reasoning for LLMs with Deliberative Planning (2024)",
        differs="The paper trains a Q model. Here h is a pluggable value function: by default the "
        "best discounted reward of plans from the evaluator's model, which may be a stronger one; "
        "or evaluator=score (prompted), or evaluator=fitted (learnt from your recorded runs).",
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
    ),
    Method(
        name="toolchain-star",
        title="ToolChain*",
        summary="Expands the lowest f. Steps are cheap if sampled often or if like solved "
        "examples; h falls as the imagined plan, and the examples, near their end.",
        family="A*",
        position=132,
        citation="ToolChain*: Efficient Action Space Navigation in Large Language Models with A* "
        "Search (2024)",
        differs="Samples count as the same action when they read the same, with no entailment "
        "model. The memory is the task's own solved examples, and does not grow between runs. "
        "Stopping is measured against the plan imagined before it, or it would cost nothing.",
        table7=Table7("sampled", "yes", "top-k", "none", "2023-10"),
        home="tool-use",
        algorithm=toolchain_star,
        settings=ToolChainSettings,
        policy=SampledPolicy(breadth=5),
        evaluator=Imagination(),
        value_name="f",
        minimise=True,
        round=EXPANSION,
    ),
]

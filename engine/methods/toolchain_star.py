"""ToolChain*: A* whose g and h mix the model's word with a memory of solved examples."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import fmean
from typing import Annotated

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
from engine.roles.evaluators.lookahead import Imagination, common_subsequence
from engine.roles.policies.moves import SampledPolicy
from engine.sentences.methods import Values


class ToolChainSettings(BudgetSettings):
    alpha: Annotated[
        float,
        about(
            "In g: the weight of memory (similarity to solved examples). The rest goes to "
            "self-consistency.",
            0,
            1,
        ),
    ] = 0.5
    beta: Annotated[
        float,
        about(
            "In h: the weight of memory (solved examples). The rest goes to the plan that the "
            "model imagines.",
            0,
            1,
        ),
    ] = 0.5


def toolchain_star(search: Search, settings: ToolChainSettings) -> Result:
    frontier, reached = best_f_first(search), {search.root.state: search.root}
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_if(search, node, reached, is_new)
        yield from evaluate_chain_cost(search, children, settings.alpha, settings.beta)
        frontier.add(children)
    return (yield from best_answer(search))


def step_cost(LCS: float, share: float, alpha: float) -> float:
    return float((1 - LCS) ** alpha * (1 - share) ** (1 - alpha))


def cost_to_go(place: float, done: float, beta: float) -> float:
    return float((1 - place) ** beta * max(1 - done, 0) ** (1 - beta))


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
        before = node.parent.g if node.parent and node.parent is not search.root else 0.0
        h = None if done is None else round(cost_to_go(place, done, beta), 6)
        search.update(node, g=round(before + step_cost(lcs, node.share, alpha), 6), h=h)
    formula = Values.CHAIN_COST(
        alpha=alpha, rest_alpha=1 - alpha, beta=beta, rest_beta=1 - beta, memory=bool(memory)
    )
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


METHODS = [
    Method(
        name="toolchain-star",
        title="ToolChain*",
        summary="A* over tool calls. A step costs less if the model samples it often, or if it is "
        "similar to solved examples. h falls as the path gets nearer to the end of the model's "
        "imagined plan, and of the examples.",
        family="A*",
        position=132,
        citation="ToolChain*: Efficient Action Space Navigation in Large Language Models with A* "
        "Search (2024)",
        differs="Samples count as the same action when their text is the same, with no entailment "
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
        traits=(Trait.GRAPH_SEARCH,),
        formulas=(is_new, step_cost, cost_to_go),
        symbols={
            "g": "the sum of the step costs",
            "LCS": "the path's similarity to a solved example",
            "share": "the share of the samples that proposed the step",
            "place": "how late in the examples the step comes",
            "done": "how much of the imagined plan is done",
        },
    ),
]

"""Best-first search in which a node is valued only when its turn comes."""

from collections.abc import Sequence
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.methods.beam import Samples
from engine.methods.method import EXPANSION, Method, Result, Table7
from engine.procedures.answers import best_reached
from engine.procedures.evaluate import in_play, parents_of, reward
from engine.procedures.frontier import best_value_first
from engine.procedures.graph_search import expand_if, is_new
from engine.procedures.select import reaches
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Progress
from engine.roles.policies.moves import SampledPolicy
from engine.sentences.methods import Values


class BudgetSettings(MethodSettings):
    budget: Annotated[int, about("The maximum number of nodes to select from the frontier.", 1)] = (
        60
    )


class BestLlmSettings(BudgetSettings):
    threshold: Annotated[float, about("Stop at a node whose value reaches this threshold.")] = 1.0
    samples: Samples = 3


def best_llm(search: Search, settings: BestLlmSettings) -> Result:
    frontier = best_value_first(search)
    reached = {search.root.state: search.root}
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        yield from reward(search, [node])
        if reaches(search, node, settings.threshold):
            return node
        children = yield from expand_if(search, node, reached, is_new)
        yield from inherit_value(search, children)
        frontier.add(children)
    return best_reached(search)


def inherit_value(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """Until its turn comes, a node has its parent's value. No call is made."""
    if not (nodes := in_play(nodes)):
        return
    for node in nodes:
        search.update(node, value=node.parent.value if node.parent else None)
    rows = [search.row(node, node.value) for node in nodes]
    yield search.step(
        "evaluate", parents_of(nodes), Values.INHERITED(children=len(nodes)), ["priority"], rows
    )


METHODS = [
    Method(
        name="best-llm",
        title="Best-LLM",
        summary="Best-first search in the real environment. A child waits in the frontier with "
        "its parent's value as its priority. The search stops when a value reaches the threshold; "
        "if its budget runs out first, it returns the best state seen.",
        family="Best-first",
        position=120,
        citation="Tree Search for Language Model Agents (2024)",
        link="https://arxiv.org/abs/2407.01476",
        differs="Pages are text, not screenshots. It is one search with a larger budget, and it "
        "never enters a state twice. The authors' code (kohjingyu/search-agents) searches to a "
        "limited depth, makes every move of the best path, and searches again. That code never "
        "evaluates the start, so the first moves get a priority of 0.5. It makes a move only when "
        "the move is selected, and breaks ties by the rank of a path's first move, whereas here "
        "the older node wins.",
        unconfirmed="The search loop was compared with that code, and the value function was not.",
        table7=Table7("sampled", "yes", "top-k", "none", "2024-07"),
        home="shop",
        algorithm=best_llm,
        settings=BestLlmSettings,
        policy=SampledPolicy(breadth=5),
        evaluator=Progress(),
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        part_settings=("samples",),
        formulas=(is_new,),
    ),
]

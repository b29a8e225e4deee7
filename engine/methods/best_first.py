"""Uniform-cost search, greedy search and A*: one algorithm with three choices of f."""

from dataclasses import replace
from typing import Annotated

from engine.core.search import Search
from engine.core.settings import MethodSettings, about
from engine.methods.method import EXPANSION, TEXTBOOK, TEXTBOOK_NEEDS, Method, Result
from engine.procedures.evaluate import evaluate_f
from engine.procedures.frontier import best_f_first
from engine.procedures.graph_search import expand_if, is_new_or_cheaper
from engine.procedures.select import is_goal
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Distance


class UniformCostSettings(MethodSettings):
    @property
    def f(self) -> tuple[float, float]:
        """The weights of g and of h."""
        return 1, 0


class GreedySettings(MethodSettings):
    @property
    def f(self) -> tuple[float, float]:
        return 0, 1


class AStarSettings(MethodSettings):
    weight: Annotated[
        float, about("f = g + weight × h. Above 1, the path may not be the cheapest.", 0, 100)
    ] = 1.0

    @property
    def f(self) -> tuple[float, float]:
        return 1, self.weight


def best_first_search(search: Search, settings: AStarSettings) -> Result:
    yield from evaluate_f(search, [search.root], settings.f)
    frontier = best_f_first(search)
    reached = {search.root.state: search.root}
    while frontier:
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_if(search, node, reached, is_new_or_cheaper)
        yield from evaluate_f(search, children, settings.f)
        frontier.add(children)
    return None


ASTAR = Method(
    name="astar",
    title="A*",
    summary="Expands the node with the lowest f = g + h: the cost so far plus the estimated cost "
    "to the goal. It is optimal if h never overestimates.",
    family=TEXTBOOK,
    position=5,
    needs=TEXTBOOK_NEEDS,
    algorithm=best_first_search,
    symbols={"f": "g + weight × h"},
    settings=AStarSettings,
    evaluator=Distance(),
    value_name="f",
    minimise=True,
    round=EXPANSION,
    traits=(Trait.GRAPH_SEARCH,),
    formulas=(is_new_or_cheaper,),
)

METHODS = [
    replace(
        ASTAR,
        name="ucs",
        title="Uniform-cost search",
        summary="Expands the node with the lowest cost so far, f = g. It always finds a cheapest "
        "path.",
        position=3,
        settings=UniformCostSettings,
        evaluator=None,
        symbols={"f": "g alone"},
    ),
    replace(
        ASTAR,
        name="greedy",
        title="Greedy best-first search",
        summary="Expands the node with the lowest estimated cost to the goal, f = h. It is often "
        "fast, but not optimal.",
        position=4,
        settings=GreedySettings,
        traits=(Trait.GRAPH_SEARCH, Trait.RANKS_BY_H),
        symbols={"f": "h alone"},
    ),
    ASTAR,
]

"""Breadth-first and depth-first graph search."""

from engine.core.search import Search
from engine.core.settings import MethodSettings
from engine.methods.method import EXPANSION, TEXTBOOK, TEXTBOOK_NEEDS, Method, Result
from engine.procedures.frontier import queue, stack
from engine.procedures.graph_search import expand_if, is_new
from engine.procedures.select import first_goal, is_goal
from engine.record.spec import Trait


def breadth_first_search(search: Search, settings: MethodSettings) -> Result:
    frontier = queue(search)
    reached = {search.root.state: search.root}
    while frontier:
        node = yield from frontier.pop()
        children = yield from expand_if(search, node, reached, is_new)
        if goal := first_goal(search, [node, *children]):
            return goal
        frontier.add(children)
    return None


def depth_first_search(search: Search, settings: MethodSettings) -> Result:
    frontier = stack(search)
    reached = {search.root.state: search.root}
    while frontier:
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_if(search, node, reached, is_new)
        frontier.add(children)
    return None


METHODS = [
    Method(
        name="bfs",
        title="Breadth-first search",
        summary="Expands the shallowest node first, so it finds a path with the fewest moves.",
        family=TEXTBOOK,
        position=1,
        needs=TEXTBOOK_NEEDS,
        algorithm=breadth_first_search,
        value_name=None,
        order="shallowest",
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        formulas=(is_new,),
    ),
    Method(
        name="dfs",
        title="Depth-first search",
        summary="Expands the deepest node first, and never visits a state twice.",
        family=TEXTBOOK,
        position=2,
        needs=TEXTBOOK_NEEDS,
        algorithm=depth_first_search,
        value_name=None,
        order="deepest",
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        formulas=(is_new,),
    ),
]

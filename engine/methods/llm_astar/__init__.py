"""LLM-A*: A* whose h pulls towards waypoints that the model names."""

from engine.core.search import Search
from engine.core.settings import MethodSettings
from engine.methods.llm_astar.waypoints import (
    StraightLine,
    ask_for_waypoints,
    evaluate_toward,
    heuristic,
)
from engine.methods.method import EXPANSION, TEXTBOOK_NEEDS, Method, Result, Table7
from engine.offers import Offer
from engine.procedures.frontier import best_f_first
from engine.procedures.graph_search import expand_if, is_new_or_cheaper
from engine.procedures.select import is_goal
from engine.record.spec import Trait
from engine.roles.policies.moves import AllLegalMoves


def llm_a_star(search: Search, settings: MethodSettings) -> Result:
    route = yield from ask_for_waypoints(search)
    frontier, reached = best_f_first(search), {search.root.state: search.root}
    while frontier:
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        changed = yield from expand_if(search, node, reached, is_new_or_cheaper)
        if route.advance(search, node):
            changed = frontier.nodes()
        yield from evaluate_toward(search, changed, route)
        frontier.add(changed)
    return None


METHODS = [
    Method(
        name="llm-astar",
        title="LLM-A*",
        summary="The model suggests waypoints once, before the search. h is the distance to the "
        "goal plus the distance to the next waypoint. So A* expands fewer nodes, but the path may "
        "not be the shortest.",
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
        evaluator=StraightLine(),
        swappable=("policy", "evaluator"),
        value_name="f",
        minimise=True,
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        formulas=(is_new_or_cheaper, heuristic),
        symbols={"f": "g + heuristic"},
    ),
]

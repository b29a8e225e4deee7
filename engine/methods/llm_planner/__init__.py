"""LLM+P: the model only translates, and a classical planner searches."""

from engine.core.search import Search
from engine.methods.best_first import AStarSettings, best_first_search
from engine.methods.llm_planner.translate import write_pddl
from engine.methods.method import EXPANSION, Method, Result
from engine.offers import Offer
from engine.procedures.graph_search import is_new_or_cheaper
from engine.record.spec import Trait
from engine.roles.evaluators.measures import Heuristic
from engine.roles.policies.moves import AllLegalMoves


def llm_plus_planner(search: Search, settings: AStarSettings) -> Result:
    if not (yield from write_pddl(search)):
        return None
    return (yield from best_first_search(search, settings))


METHODS = [
    Method(
        name="llm-p",
        title="LLM+P",
        summary="The model writes the problem in PDDL, and A* solves what it wrote. The plan is "
        "then judged on the real problem.",
        family="Model, then planner",
        position=180,
        citation="LLM+P: Empowering Large Language Models with Optimal Planning Proficiency (2023)",
        differs="The domain is the built-in Blocksworld and the planner the built-in A*, so that "
        "its search is recorded. The plan is not translated back into words.",
        home="blocksworld",
        needs=frozenset({Offer.PDDL}),
        algorithm=llm_plus_planner,
        settings=AStarSettings,
        policy=AllLegalMoves(),
        evaluator=Heuristic(),
        swappable=("evaluator",),
        value_name="f",
        minimise=True,
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        formulas=(best_first_search, is_new_or_cheaper),
    ),
]

"""LLM+P: the model only translates, and a classical planner searches."""

from typing import Annotated, Any, Literal

from engine.core.search import Search
from engine.core.settings import about
from engine.errors import BadInput
from engine.methods.best_first import AStarSettings, best_first_search
from engine.methods.llm_planner import simulated  # noqa: F401  (it registers its answers)
from engine.methods.llm_planner.translate import write_pddl
from engine.methods.method import EXPANSION, Method, Result
from engine.offers import Offer
from engine.procedures.graph_search import is_new_or_cheaper
from engine.record.spec import Trait
from engine.roles.evaluators.measures import Heuristic
from engine.roles.policies.moves import AllLegalMoves


class PlannerSettings(AStarSettings):
    translate: Annotated[
        Literal["problem", "both"],
        about("What the model writes in PDDL: only the problem, or the domain too."),
    ] = "problem"
    description: Annotated[
        str,
        about(
            "The problem in your own words, as the model will see it. Empty: a list of the "
            "problem's facts."
        ),
    ] = ""


def check_translate(task: Any, settings: PlannerSettings) -> None:
    if settings.translate == "both" and task.name != "pddl":
        raise BadInput(
            f"The domain of {task.name} is built in. For translate=both, use the task pddl."
        )


def llm_plus_planner(search: Search, settings: PlannerSettings) -> Result:
    if not (yield from write_pddl(search, settings.translate, settings.description)):
        return None
    return (yield from best_first_search(search, settings))


METHODS = [
    Method(
        name="llm-p",
        title="LLM+P",
        summary="The model writes the problem in PDDL, and A* solves what it wrote. The plan is "
        "then checked against the real problem.",
        family="Model, then planner",
        position=180,
        citation="LLM+P: Empowering Large Language Models with Optimal Planning Proficiency (2023)",
        differs="The planner is the built-in A*, so that its search is recorded. The plan is not "
        "translated back into words. Unless you give a description, the problem is given to the "
        "model as a list of its facts, which is easier than the paper's prose. On the task pddl "
        "the model sees the domain but no example problem; translate=both, where it writes the "
        "domain too, is our addition.",
        home="blocksworld",
        needs=frozenset({Offer.PDDL}),
        algorithm=llm_plus_planner,
        check_settings=check_translate,
        settings=PlannerSettings,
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

"""AutoHD: heuristics written as code and evolved, and the two searches that use one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from engine.core.model import EXACT, YOU, model_of
from engine.core.search import Search
from engine.core.settings import about
from engine.errors import BadInput
from engine.methods.autohd import selection
from engine.methods.autohd.breeding import BreedingSettings, explore, modify, propose
from engine.methods.autohd.evaluator import Seconds, Written
from engine.methods.autohd.scoring import test_on_unseen, validate
from engine.methods.autohd.selection import best_of_all, keep_better_half, next_generation, sample
from engine.methods.autohd.solutions import (
    Budget,
    SearchSettings,
    Solutions,
    best_solution,
    enough_goals,
    finish_with_any,
    states_reached,
)
from engine.methods.autohd.source import EXAMPLE
from engine.methods.autohd.trials import EVOLUTION, VALIDATION
from engine.methods.method import EXPANSION, Method, Result
from engine.procedures.evaluate import evaluate_g_plus_h, evaluate_h
from engine.procedures.frontier import best_f_first
from engine.procedures.graph_search import expand_if, is_new, is_new_or_cheaper
from engine.record.spec import Spec, Trait
from engine.roles.policies.moves import AllLegalMoves, BatchPolicy
from engine.roles.transitions import Imagined
from engine.text import count


class EvolutionSettings(BreedingSettings):
    search: Annotated[
        Literal["greedy", "astar"],
        about("The search algorithm that is used to score each heuristic."),
    ] = "greedy"
    budget: Budget = 20
    solutions: Solutions = 1
    seconds: Seconds = 2.0


def greedy_search(search: Search, settings: SearchSettings) -> Result:
    frontier, reached = best_f_first(search), states_reached(search)
    node, children = search.root, [search.root]
    while not (yield from enough_goals(search, node, children)):
        yield from evaluate_h(search, children)
        frontier.add(children)
        if not frontier.within(settings.budget):
            break
        node = yield from frontier.pop()
        children = yield from expand_if(search, node, reached, is_new)
    return best_solution(search)


def a_star(search: Search, settings: SearchSettings) -> Result:
    yield from evaluate_g_plus_h(search, [search.root])
    frontier, reached = best_f_first(search), states_reached(search)
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if (yield from enough_goals(search, node)):
            break
        children = yield from expand_if(search, node, reached, is_new_or_cheaper)
        yield from evaluate_g_plus_h(search, children)
        frontier.add(children)
    return best_solution(search)


def _check_breeders(models: Mapping[str, str]) -> None:
    if model_of(models, "evaluator") == EXACT:
        raise BadInput(
            "The exact model cannot write heuristics. Use a simulated model (sim) or a real model "
            "(openai:NAME)."
        )
    if YOU in models.values():
        raise BadInput(
            "An evolution makes too many calls for the model `you`. Use another model, or write "
            "heuristics in the editor."
        )


def _without_a_heuristic(task: Any, settings: Any) -> str:
    """Blind search still finds a goal that it can recognise, but cannot tell answers apart."""
    unset = settings.heuristic == EXAMPLE and settings.evaluator == Written.name
    if task.knows_success or not unset:
        return ""
    return (
        f"AutoHD has no heuristic for {task.name}, so it would take the first answer that it "
        "reaches, right or wrong. Set heuristic=FILE.py, or the id of one that `searchlens "
        "evolve` has made."
    )


def _as_a_family_tree(spec: Spec) -> dict[str, Any]:
    caption = count(len(spec.instances.get(VALIDATION, ())), "validation instance")
    answers = spec.settings["solutions"] > 1
    return {"caption": caption, "label": "action", "answers": answers, "evolution": True}


def evolve_heuristics(search: Search, settings: EvolutionSettings) -> Result:
    parents = yield from propose(search, settings.pool)
    yield from validate(search, parents)
    while next_generation(search, settings.generations):
        brood = yield from explore(search, parents)
        brood += yield from modify(search, parents)
        yield from validate(search, brood)
        survivors = yield from keep_better_half(search, brood)
        parents = yield from sample(search, survivors, settings.pool)
    if best := (yield from best_of_all(search)):
        yield from test_on_unseen(search, best)
    return best


GREEDY = Method(
    name="autohd-greedy",
    title="AutoHD, greedy",
    summary="Expands the node with the lowest h, where h is a Python function written by a model "
    "or by you. During the search, the model gives moves and their outcomes, but is never asked "
    "for a value.",
    family="Heuristic as code",
    position=170,
    citation="Complex LLM Planning via Automated Heuristics Discovery (2025)",
    differs="The paper's pseudocode says argmax, but means the lowest value. Here repeated states "
    "are dropped, which the pseudocode does not do. The prompts are ours.",
    home="blocksworld",
    algorithm=greedy_search,
    end=finish_with_any,
    futile=_without_a_heuristic,
    settings=SearchSettings,
    policy=BatchPolicy(breadth=12),
    transition=Imagined(),
    evaluator=Written(),
    swappable=("policy", "transition", "evaluator"),
    formulas=(is_new,),
    traits=(Trait.GRAPH_SEARCH, Trait.RANKS_BY_H),
    display=lambda spec: {"answers": True} if spec.settings.get("solutions", 1) > 1 else {},
    value_name="h",
    minimise=True,
    round=EXPANSION,
)

METHODS = [
    GREEDY,
    replace(
        GREEDY,
        name="autohd-astar",
        title="AutoHD, A*",
        summary="Expands the node with the lowest f = g + h, where h is a Python function written "
        "by a model or by you. The heuristic may overestimate (it may not be admissible), so the "
        "plan may not be the shortest.",
        differs=f"{GREEDY.differs} The goal is tested on expansion, as in the paper's text.",
        position=171,
        algorithm=a_star,
        formulas=(is_new_or_cheaper,),
        traits=(Trait.GRAPH_SEARCH,),
        value_name="f",
    ),
]

# It searches no one instance, so it is not among the methods: `evolve` starts it.
EVOLVE = Method(
    name=EVOLUTION,
    title="AutoHD, evolution",
    summary="A model writes heuristics as code. Those that solve the most validation instances "
    "are the parents of the next generation.",
    citation=GREEDY.citation,
    algorithm=evolve_heuristics,
    begin=selection.opening,
    end=selection.finish,
    check_models=_check_breeders,
    display=_as_a_family_tree,
    settings=EvolutionSettings,
    policy=AllLegalMoves(),
    swappable=("policy", "transition"),
    value_name="accuracy",
    round=("generation", "evaluate"),
)

"""AutoHD: heuristics written as code and evolved, and the two searches that use one."""

from dataclasses import replace
from typing import Annotated, Literal

from engine.heuristics.trials import EVOLUTION
from engine.methods.recipe import EXPANSION, Method, Result
from engine.procedures import survive
from engine.procedures.breed import explore, modify, propose
from engine.procedures.evaluate import evaluate_f
from engine.procedures.expand import expand_cheaper, expand_new
from engine.procedures.frontier import best_f_first
from engine.procedures.score import test_on_unseen, validate
from engine.procedures.solutions import (
    best_solution,
    checked,
    enough_goals,
    finish_with_any,
    states_reached,
)
from engine.procedures.survive import best_of_all, keep_better_half, next_generation, sample
from engine.roles.policies import AllLegalMoves, BatchPolicy
from engine.roles.transitions import Imagined
from engine.roles.written import Seconds, Written, WrittenSettings
from engine.search import MethodSettings, Search
from engine.settings import about

H_ALONE, G_PLUS_H = (0, 1), (1, 1)
Budget = Annotated[int, about("The most nodes that one search expands.", 1, 10**6)]
Solutions = Annotated[int, about("Goals to find. One that the judge accepts is enough.", 1, 100)]


class SearchSettings(WrittenSettings):
    budget: Budget = 200
    solutions: Solutions = 1


class EvolutionSettings(MethodSettings):
    pool: Annotated[
        int, about("b: the first heuristics, and each generation's parents.", 1, 50)
    ] = 4
    generations: Annotated[int, about("K: the generations bred after the first.", 0, 50)] = 4
    offspring: Annotated[
        int | None, about("Heuristics from each of the four prompts. Empty: ¾ of the pool.", 1, 50)
    ] = None
    search: Annotated[Literal["greedy", "astar"], about("The search that scores.")] = "greedy"
    budget: Budget = 20
    solutions: Solutions = 1
    seconds: Seconds = 2.0


def greedy_search(search: Search, settings: SearchSettings) -> Result:
    frontier, reached = best_f_first(search), states_reached(search)
    node, children = search.root, [search.root]
    while not (yield from enough_goals(search, [node, *checked(search, children)])):
        yield from evaluate_f(search, children, H_ALONE)
        frontier.add(children)
        if not frontier.within(settings.budget):
            break
        node = yield from frontier.pop()
        children = yield from expand_new(search, node, reached)
    return best_solution(search)


def a_star(search: Search, settings: SearchSettings) -> Result:
    yield from evaluate_f(search, [search.root], G_PLUS_H)
    frontier, reached = best_f_first(search), states_reached(search)
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if (yield from enough_goals(search, [node])):
            break
        children = yield from expand_cheaper(search, node, reached)
        yield from evaluate_f(search, children, G_PLUS_H)
        frontier.add(children)
    return best_solution(search)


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
    summary="Expands the lowest h, where h is a Python function that a model or you wrote. The "
    "model gives moves and outcomes, and is never asked for a value.",
    family="Heuristic as code",
    position=170,
    citation="Complex LLM Planning via Automated Heuristics Discovery (2025)",
    differs="The paper's listings print argmax and mean the lowest value. Repeated states are "
    "dropped, which they leave out. The prompts are ours.",
    home="blocksworld",
    algorithm=greedy_search,
    end=finish_with_any,
    settings=SearchSettings,
    policy=BatchPolicy(breadth=12),
    transition=Imagined(),
    evaluator=Written(),
    swappable=("policy", "transition"),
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
        summary="Expands the lowest f = g + h, where h is a Python function that a model or you "
        "wrote. Nothing makes it admissible, so the plan may not be the shortest.",
        differs=f"{GREEDY.differs} The goal is tested on expansion, as in the paper's text.",
        position=171,
        algorithm=a_star,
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
    begin=survive.opening,
    end=survive.finish,
    settings=EvolutionSettings,
    policy=AllLegalMoves(),
    swappable=("policy", "transition"),
    value_name="accuracy",
    round=("generation", "evaluate"),
)

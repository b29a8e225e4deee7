"""Beam search, and Tree of Thoughts by breadth-first search, which is a beam with other roles."""

from typing import Annotated, Literal

from engine.methods.recipe import LEVEL, TEXTBOOK, TEXTBOOK_NEEDS, Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.cut import keep
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import expand
from engine.procedures.select import first_goal, next_level
from engine.roles.evaluators import Distance, Verdict
from engine.roles.policies import ListOrSample
from engine.roles.transitions import AsStated
from engine.search import DepthSettings, Search
from engine.settings import about

TREE_OF_THOUGHTS = "Tree of Thoughts: Deliberate Problem Solving with Large Language Models (2023)"
Samples = Annotated[int, about("Replies asked for each judgement, and averaged.", 1, 20)]
Width = Annotated[int, about("Nodes kept at each level.", 1, 1000)]
Selection = Annotated[
    Literal["top-k", "stochastic", "model"],
    about("Who stays in the beam: the best values, a weighted draw, or the model's picks."),
]


class BeamSettings(DepthSettings):
    width: Width = 5
    selection: Selection = "top-k"
    noise: Annotated[float, about("τ of a stochastic beam's odds, exp(value / τ).", 0, 1000)] = 0.5
    cooling: Annotated[float, about("τ is multiplied by this at each level.", 0, 1)] = 0.5


class ThoughtBeamSettings(BeamSettings):
    samples: Samples = 3


def beam_search(search: Search, settings: BeamSettings) -> Result:
    beam = [search.root]
    while next_level(search, beam):
        children = yield from expand(search, beam)
        yield from evaluate(search, children)
        if goal := first_goal(search, children):
            return goal
        beam = yield from keep(search, children, settings.width)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="beam",
        title="Beam search",
        summary="Keeps the few nodes of each level with the lowest estimate to go.",
        family=TEXTBOOK,
        position=6,
        needs=TEXTBOOK_NEEDS,
        algorithm=beam_search,
        settings=BeamSettings,
        evaluator=Distance(),
        value_name="h",
        minimise=True,
        round=LEVEL,
    ),
    Method(
        name="tot-bfs",
        title="Tree of Thoughts (BFS)",
        summary="The model lists next steps and calls each sure, likely or impossible; the best "
        "few survive each level.",
        family="Breadth-first",
        position=110,
        citation=TREE_OF_THOUGHTS,
        differs="Verdicts are averaged, not summed, so an unreadable one does not count as zero. "
        "Chains that reach the same state merge, and the first to claim the goal is the answer, "
        "unchecked. The authors keep such rival chains, write each answer up and have the model "
        "judge it, which can catch made-up numbers. Where a move states no result, the environment "
        "supplies it.",
        table7=Table7("sampled", "yes", "top-k", "none", "2023-05"),
        algorithm=beam_search,
        settings=ThoughtBeamSettings,
        policy=ListOrSample(breadth=8),
        transition=AsStated(),
        evaluator=Verdict(),
        round=LEVEL,
    ),
]

"""Beams over chains of thought. A finished chain stays in the beam, and competes with the rest."""

from typing import Annotated

from engine.methods.beam import BeamSettings, Selection
from engine.methods.recipe import LEVEL, Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.cut import BY_POWER, keep
from engine.procedures.evaluate import evaluate, evaluate_chain
from engine.procedures.expand import expand
from engine.procedures.select import finished, first_success, next_level
from engine.roles.evaluators import Correctness
from engine.roles.measures import Consensus, Likelihood
from engine.roles.mixing import Mixed
from engine.roles.policies import SampledPolicy
from engine.roles.transitions import AsStated
from engine.search import Search
from engine.settings import about


class GuidedBeamSettings(BeamSettings):
    selection: Selection = "stochastic"
    noise: Annotated[
        float, about("τ of the draw, whose odds are value^(1/τ). At 0 the best stay.", 0, 1000)
    ] = 0.0
    weight: Annotated[
        float, about("How much of a step's score is self-evaluation, not likelihood.", 0, 1)
    ] = 0.5


def self_evaluation_guided_beam(search: Search, settings: GuidedBeamSettings) -> Result:
    beam = [search.root]
    while next_level(search, beam):
        children = yield from expand(search, beam)
        yield from evaluate_chain(search, children)
        if goal := first_success(search, children):
            return goal
        beam = yield from keep(search, children + finished(search, beam), settings.width, BY_POWER)
    return (yield from best_answer(search))


def pathfinder(search: Search, settings: BeamSettings) -> Result:
    beam = [search.root]
    while next_level(search, beam):
        pool = (yield from expand(search, beam)) + finished(search, beam)
        if goal := first_success(search, pool):
            return goal
        yield from evaluate(search, pool)
        beam = yield from keep(search, pool, settings.width)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="beam-llm",
        title="Beam-LLM",
        summary="Scores each step by its likelihood and by the model's belief that it is correct, "
        "and values a chain at the geometric mean of its scores. With noise above 0, the beam is "
        "drawn at random by those values.",
        family="Beam",
        position=100,
        citation="Self-Evaluation Guided Beam Search for Reasoning (2023)",
        differs="A step's likelihood is the mean over its tokens. It samples 4 steps for each "
        "chain, and answers with the best chain, with no vote. A draw has no rejection sampling.",
        table7=Table7("sampled", "yes", "top-k", "none", "2023-05"),
        home="word-problem",
        algorithm=self_evaluation_guided_beam,
        settings=GuidedBeamSettings,
        policy=SampledPolicy(breadth=4),
        transition=AsStated(),
        evaluator=Mixed(Correctness(), Likelihood(), geometric=True),
        round=LEVEL,
    ),
    Method(
        name="pathfinder",
        title="PathFinder",
        summary="Asks for no judgement: keeps the chains that have most words in common with the "
        "other chains sampled.",
        family="Beam",
        position=101,
        citation="PathFinder: Guided Search over Multi-Step Reasoning Paths (2023)",
        differs="Follows the survey's rule, with the overlap of words and word pairs as the "
        "similarity. There is no annealing of the temperature, and no filter for contradictions.",
        table7=Table7("sampled", "no", "top-k", "none", "2023-12"),
        home="word-problem",
        algorithm=pathfinder,
        settings=BeamSettings,
        policy=SampledPolicy(breadth=4),
        transition=AsStated(),
        evaluator=Consensus(),
        value_name="similarity",
        round=LEVEL,
    ),
]

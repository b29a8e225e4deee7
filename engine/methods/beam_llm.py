"""Beam-LLM: a beam over chains of thought, in which a finished chain competes with the rest."""

import math
from collections.abc import Sequence
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.methods.beam import RULE, BeamSettings, Selection
from engine.methods.method import LEVEL, Method, Result, Table7
from engine.procedures import prune
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import evaluate_with
from engine.procedures.expand import expand
from engine.procedures.prune import keep
from engine.procedures.select import finished, first_success, next_level
from engine.record.spec import Trait
from engine.roles.evaluators.measures import Likelihood
from engine.roles.evaluators.mixing import Mixed
from engine.roles.evaluators.prompted import Correctness
from engine.roles.policies.moves import SampledPolicy
from engine.roles.transitions import AsStated
from engine.sentences.methods import Values
from engine.sentences.steps import Say


class GuidedBeamSettings(BeamSettings):
    selection: Selection = "stochastic"
    noise: Annotated[
        float,
        about(
            "The temperature τ: a node is kept with probability proportional to value^(1/τ). At "
            "0, the best nodes are always kept.",
            0,
            1000,
        ),
    ] = 0.0
    weight: Annotated[
        float,
        about(
            "The weight of self-evaluation in a step's score. The rest of the weight goes to the "
            "step's likelihood.",
            0,
            1,
        ),
    ] = 0.5

    @property
    def rule(self) -> prune.Selection:
        odds = prune.Odds(Say.POWER, lambda value: math.log(value) if value > 0 else -math.inf)
        return super().rule._replace(odds=odds)


def self_evaluation_guided_beam(search: Search, settings: GuidedBeamSettings) -> Result:
    beam = [search.root]
    while next_level(search, beam):
        children = yield from expand(search, beam)
        yield from evaluate_chain(search, children)
        if goal := first_success(search, children):
            return goal
        pool = children + finished(search, beam)
        beam = yield from keep(search, pool, settings.width, settings.rule)
    return (yield from best_answer(search))


def chain_value(before: float, score: float, steps: int) -> float:
    return float(before ** (1 - 1 / steps) * score ** (1 / steps))


def evaluate_chain(search: Search, nodes: Sequence[Node]) -> Steps[None]:
    """A node's value is the geometric mean of the scores of all the steps that lead to it."""

    def extend_mean(node: Node, score: float | None) -> None:
        # From the last value, and not the scores, so that one set by the user is passed on.
        earlier = [n.value for n in search.line(node)[1:-1] if n.value is not None]
        steps, before = len(earlier) + 1, max(earlier[-1], 0) if earlier else 1
        value = None if score is None else round(chain_value(before, score, steps), 9)
        search.update(node, reward=score, value=value)

    return evaluate_with(search, nodes, extend_mean, Values.CHAIN_MEAN)


METHODS = [
    Method(
        name="beam-llm",
        title="Beam-LLM",
        summary="Scores each step by its likelihood and by the model's belief that it is correct, "
        "and a chain's value is the geometric mean of its steps' scores. If noise is above 0, the "
        "beam is sampled at random, weighted by those values.",
        family="Beam",
        position=100,
        citation="Self-Evaluation Guided Beam Search for Reasoning (2023)",
        differs="A step's likelihood is the mean over its tokens. It samples 4 steps for each "
        "chain, and answers with the best chain, with no vote. The beam is sampled without "
        "rejection sampling.",
        table7=Table7("sampled", "yes", "top-k", "none", "2023-05"),
        home="word-problem",
        algorithm=self_evaluation_guided_beam,
        settings=GuidedBeamSettings,
        policy=SampledPolicy(breadth=4),
        transition=AsStated(),
        evaluator=Mixed(Correctness(), Likelihood(), geometric=True),
        round=LEVEL,
        traits=(Trait.BEAM,),
        part_settings=("weight",),
        formulas=(chain_value,),
        symbols=RULE | {"before": "the value of the chain without its last step"},
    ),
]

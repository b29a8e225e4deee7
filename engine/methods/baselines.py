"""Ways to use a model without search, recorded like the rest so that they can be compared."""

from dataclasses import replace
from typing import Annotated

from engine.core.search import Search
from engine.core.settings import DepthSettings, MethodSettings, about
from engine.methods.method import BASELINE, Method, Result
from engine.procedures.answers import aggregate
from engine.procedures.closed_loop import act, arrived, goes_on, next_move
from engine.procedures.plans import carry_out, criticise, latest, review, revise, write_attempts
from engine.record.spec import Trait
from engine.roles.evaluators.reviews import Review
from engine.roles.policies.moves import ReactPolicy

NO_EXAMPLES = "The prompts contain no worked examples."


class SamplingSettings(MethodSettings):
    attempts: Annotated[int, about("How many whole attempts to sample.", 1, 200)] = 5


class RefiningSettings(MethodSettings):
    rounds: Annotated[int, about("The maximum number of times to criticise and revise.", 0, 50)] = 3


def input_output(search: Search, settings: MethodSettings) -> Result:
    attempts = yield from write_attempts(search, 1, aloud=False)
    return (yield from carry_out(search, latest(search, attempts)))


def chain_of_thought(search: Search, settings: MethodSettings) -> Result:
    attempts = yield from write_attempts(search, 1, aloud=True)
    return (yield from carry_out(search, latest(search, attempts)))


def self_consistency(search: Search, settings: SamplingSettings) -> Result:
    chains = yield from write_attempts(search, settings.attempts)
    winner = yield from aggregate(search, chains, "vote")
    return (yield from carry_out(search, winner))


def best_of_n(search: Search, settings: SamplingSettings) -> Result:
    chains = yield from write_attempts(search, settings.attempts)
    yield from review(search, chains)
    winner = yield from aggregate(search, chains, "max")
    return (yield from carry_out(search, winner))


def self_refine(search: Search, settings: RefiningSettings) -> Result:
    drafts = yield from write_attempts(search, 1)
    for _ in range(settings.rounds):
        if not (critique := (yield from criticise(search, drafts))):
            break
        drafts += yield from revise(search, drafts, critique)
    return (yield from carry_out(search, latest(search, drafts)))


def react(search: Search, settings: DepthSettings) -> Result:
    while goes_on(search):
        if move := (yield from next_move(search)):
            yield from act(search, move)
    return arrived(search)


IO = Method(
    name="io",
    title="Input-output",
    summary="Makes one call, which asks for the answer without any reasoning.",
    family=BASELINE,
    position=200,
    home="word-problem",
    algorithm=input_output,
    swappable=(),
    branches=False,
    value_name=None,
    order="shallowest",
    traits=(Trait.WHOLE_PLANS, Trait.NO_SEARCH),
    round=("attempt", "expand"),
)

REACT = replace(
    IO,
    name="react",
    title="ReAct",
    summary="Thinks, makes a move in the real environment, observes the result, and repeats. It "
    "never backtracks.",
    position=203,
    citation="ReAct: Synergizing Reasoning and Acting in Language Models (2023)",
    differs=f"{NO_EXAMPLES} It thinks before every move, and later prompts do not repeat its "
    "thoughts. It gives up after three rejected moves in a row.",
    home="household",
    algorithm=react,
    settings=DepthSettings,
    policy=ReactPolicy(breadth=1),
    swappable=("policy",),
    traits=(Trait.NO_SEARCH,),
    round=("move", "act"),
)

METHODS = [
    IO,
    replace(
        IO,
        name="cot",
        title="Chain of thought",
        summary="Makes one call, in which the model reasons step by step to the answer.",
        position=201,
        citation="Chain-of-Thought Prompting Elicits Reasoning in Large Language Models (2022)",
        differs=NO_EXAMPLES,
        algorithm=chain_of_thought,
    ),
    replace(
        IO,
        name="cot-sc",
        title="Self-consistency",
        summary="Samples several chains of thought, and takes the most common answer (a majority "
        "vote).",
        position=202,
        citation="Self-Consistency Improves Chain of Thought Reasoning in Language Models (2023)",
        differs=f"{NO_EXAMPLES} If the answer is a plan, only identical plans count as the same "
        "answer.",
        algorithm=self_consistency,
        settings=SamplingSettings,
    ),
    REACT,
    replace(
        IO,
        name="best-of-n",
        title="Best of N",
        summary="Samples several chains of thought, and takes the one the model scores highest.",
        position=204,
        citation="Training Verifiers to Solve Math Word Problems (2021)",
        differs="The verifier is prompted, not trained.",
        algorithm=best_of_n,
        settings=SamplingSettings,
        evaluator=Review(),
        swappable=("evaluator",),
        value_name="mark",
        order="value",
    ),
    replace(
        IO,
        name="self-refine",
        title="Self-Refine",
        summary="Writes an attempt, criticises it, and rewrites it, until the model finds nothing "
        "to criticise.",
        position=205,
        citation="Self-Refine: Iterative Refinement with Self-Feedback (2023)",
        differs=f"{NO_EXAMPLES} A revision sees only the last attempt and its critique.",
        algorithm=self_refine,
        settings=RefiningSettings,
    ),
]

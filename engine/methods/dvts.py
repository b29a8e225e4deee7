"""Diverse verifier tree search: several greedy searches that never compete for a place."""

from collections.abc import Sequence
from itertools import chain
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import DepthSettings, about
from engine.methods.method import LEVEL, Method, Result
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import evaluate
from engine.procedures.population import expand_apart
from engine.procedures.prune import keep_best
from engine.procedures.select import first_success, next_level
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Correctness
from engine.roles.policies.moves import SampledPolicy


class SubtreeSettings(DepthSettings):
    subtrees: Annotated[
        int, about("How many independent subtrees are searched side by side.", 1, 100)
    ] = 4


def diverse_verifier_tree_search(search: Search, settings: SubtreeSettings) -> Result:
    heads = [search.root] * settings.subtrees
    while next_level(search, heads):
        families = yield from expand_apart(search, heads)
        children = all_of(families)
        yield from evaluate(search, children)
        if goal := first_success(search, children):
            return goal
        heads = yield from keep_best_of_each(search, families)
    return (yield from best_answer(search))


def all_of(families: Sequence[list[Node]]) -> list[Node]:
    return list(chain(*families))


def keep_best_of_each(search: Search, families: Sequence[list[Node]]) -> Steps[list[Node]]:
    heads = []
    for family in families:
        heads += yield from keep_best(search, family, 1)
    return heads


METHODS = [
    Method(
        name="dvts",
        title="Diverse verifier tree search",
        summary="Splits the beam into independent subtrees. Each keeps only its own best step, so "
        "one chain that scores well early cannot take over the whole beam.",
        family="Beam",
        position=104,
        citation="Scaling test-time compute with open models (2024)",
        link="https://huggingface.co/spaces/HuggingFaceH4/blogpost-scaling-test-time-compute",
        differs="The verifier is the model's own probability that the last step is correct; "
        "evaluator=prm uses a trained process reward model. A step is scored with no lookahead, "
        "and identical steps of one subtree are scored once. It answers with the best chain, with "
        "no vote.",
        unconfirmed="It follows a public copy of the authors' search-and-learn code, whose version "
        "is not known.",
        home="word-problem",
        algorithm=diverse_verifier_tree_search,
        settings=SubtreeSettings,
        policy=SampledPolicy(breadth=4),
        evaluator=Correctness(),
        value_name="reward",
        round=LEVEL,
        traits=(Trait.BEAM,),
        symbols={"families": "each subtree's own sampled steps"},
    )
]

"""M*: a process reward model ranks sampled steps, for a beam or for Levin tree search."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import DepthSettings, about
from engine.methods.beam import RULE, BeamSettings, Width, beam_search
from engine.methods.method import EXPANSION, LEVEL, Method, Result
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import in_play, report, scores_of
from engine.procedures.frontier import best_value_first
from engine.procedures.graph_search import Reached, expand_if, is_new
from engine.procedures.select import first_success, is_goal
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Correctness
from engine.roles.policies.moves import SampledPolicy
from engine.sentences.methods import Levin


class GreedySettings(BeamSettings):
    width: Width = 1


class LevinSettings(DepthSettings):
    budget: Annotated[int, about("The maximum number of nodes to select from the frontier.", 1)] = (
        100
    )


class LogChances(dict[Node, float]):
    """ln π of each node."""


def levin_tree_search(search: Search, settings: LevinSettings) -> Result:
    frontier = best_value_first(search)
    reached = {search.root.state: search.root}
    while frontier.within(settings.budget):
        node = yield from frontier.pop()
        if is_goal(search, node):
            return node
        children = yield from expand_within_depth(search, node, reached)
        yield from prioritise(search, children)
        if goal := first_success(search, children):
            return goal
        frontier.add(children)
    return (yield from best_answer(search))


def chance(reward: float, rewards: Sequence[float]) -> float:
    return math.exp(reward) / sum(map(math.exp, rewards))


def expand_within_depth(search: Search, node: Node, reached: Reached) -> Steps[list[Node]]:
    if node.depth < search.depth_limit:
        return (yield from expand_if(search, node, reached, is_new))
    if node.status == "open":
        search.update(node, status="dead")
    return []


def prioritise(search: Search, siblings: Sequence[Node]) -> Steps[None]:
    if not (siblings := in_play(siblings)):
        return
    scores, logs, cells = scores_of(search, siblings), search.own(LogChances), {}
    # A reward model's raw figures may be too large for exp.
    rewards = [max(-100, min(100, score or 0)) for score in scores]
    for node, score, reward in zip(siblings, scores, rewards, strict=True):
        assert node.parent
        share = chance(reward, rewards)
        logs[node] = logs.get(node.parent, 0) + math.log(share)
        search.update(node, reward=score, value=round(logs[node] - math.log(node.depth), 9))
        cells[node] = [score, round(share, 6)]
    yield from report(search, cells, ["reward", "chance", "priority"], Levin.PRIORITY())


REWARD = (
    "The reward model is the model's own probability that the last step is correct; evaluator=prm "
    "uses a trained process reward model."
)
SOURCE = "Only the paper's opening and project page could be read, and no code was found."

BEAM = Method(
    name="m-star-beam",
    title="M* (beam)",
    summary="Samples steps, and continues with the one that a process reward model ranks highest. "
    "Earlier steps' rewards do not count.",
    family="Beam",
    position=106,
    citation="MindStar: Enhancing Math Reasoning in Pre-trained LLMs at Inference Time (2024)",
    link="https://arxiv.org/abs/2405.16265",
    differs=REWARD,
    unconfirmed=f"{SOURCE} The width and the number of samples are our own.",
    home="word-problem",
    algorithm=beam_search,
    settings=GreedySettings,
    policy=SampledPolicy(breadth=4),
    evaluator=Correctness(),
    value_name="reward",
    round=LEVEL,
    traits=(Trait.BEAM,),
    symbols=RULE,
)

METHODS = [
    BEAM,
    replace(
        BEAM,
        name="m-star-best",
        title="M* (Levin)",
        summary="Best-first search guided by a process reward model. It expands the step whose "
        "whole path has the highest probability relative to its length, so it can return to a "
        "step that it skipped earlier.",
        family="Best-first",
        position=121,
        differs=f"{REWARD} A state is entered once. Identical samples count as one step, so an "
        "only child has a probability of 1, whatever its reward.",
        unconfirmed=f"{SOURCE} The priority is Levin tree search's usual one, with depth as the "
        "cost and a softmax of rewards as the policy. The paper's cost may count tokens.",
        algorithm=levin_tree_search,
        settings=LevinSettings,
        value_name="priority",
        round=EXPANSION,
        traits=(Trait.GRAPH_SEARCH,),
        formulas=(chance,),
        symbols={
            "prioritise": "by ln(π / depth), where π is the product of the probabilities along "
            "the path"
        },
    ),
]

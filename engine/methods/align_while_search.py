"""Align While Search, and the plain ReAct agent that it is compared with."""

from dataclasses import replace

from engine.methods.recipe import Method, Result
from engine.procedures.believe import form_belief, revise_and_project
from engine.procedures.look import base_agent, check, choose_and_ground, sought, think_and_pick
from engine.procedures.loop import arrived, goes_on
from engine.procedures.weigh import score_checks
from engine.roles.believer import BeliefSettings
from engine.roles.policies import ReactPolicy
from engine.search import DepthSettings, Search
from engine.tasks.base import Offer


def align_while_search(search: Search, settings: BeliefSettings) -> Result:
    while goes_on(search):
        if target := sought(search):
            yield from form_belief(search, target)
            yield from score_checks(search)
            place = yield from choose_and_ground(search, settings.rank)
            observation = yield from check(search, place)
            yield from revise_and_project(search, observation)
        else:
            yield from base_agent(search)
    return arrived(search)


def react_with_belief_read(search: Search, settings: DepthSettings) -> Result:
    while goes_on(search):
        if target := sought(search):
            place = yield from think_and_pick(search, target)
            yield from check(search, place)
        else:
            yield from base_agent(search)
    return arrived(search)


ALIGN = Method(
    name="align-while-search",
    title="Align While Search",
    summary="Holds hypotheses in words and a distribution over types of place, and looks where "
    "simulated observations promise the most information.",
    family="Belief",
    position=175,
    citation="Align While Search: Belief-Guided Exploratory Inference for World-Grounded Embodied "
    "Agents (2025)",
    differs="The text that we had lacks the appendix, so the prompts, the constants, the alignment "
    "score and the use of convergence are ours. Ties in information gain go to belief. A miss "
    "rules out its own share of the type, and a place already seen is not drawn again.",
    home="household",
    needs=frozenset({Offer.HIDING}),
    algorithm=align_while_search,
    settings=BeliefSettings,
    policy=ReactPolicy(breadth=1),
    swappable=("policy",),
    branches=False,
    value_name="score",
    round=("decision", "select"),
)

METHODS = [
    ALIGN,
    replace(
        ALIGN,
        name="react-belief",
        title="ReAct, with its belief read",
        summary="Thinks, and picks where to look. It keeps no belief: one is read from the "
        "probabilities of its choices.",
        differs="The paper scores every check with a fine-tuned model. Here a prompted one picks "
        "a letter, and the letters' log-probabilities stand in.",
        position=176,
        algorithm=react_with_belief_read,
        settings=DepthSettings,
        value_name="probability",
    ),
]

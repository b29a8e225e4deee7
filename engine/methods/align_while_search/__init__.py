"""Align While Search, and the plain ReAct agent that it is compared with."""

from dataclasses import replace

from engine.core.search import Search
from engine.core.settings import DepthSettings
from engine.methods.align_while_search import simulated  # noqa: F401  (it registers its answers)
from engine.methods.align_while_search.belief_updates import (
    edit_belief,
    form_belief,
    revise_and_project,
)
from engine.methods.align_while_search.checks import (
    base_agent,
    check,
    choose_and_ground,
    sought,
    think_and_pick,
)
from engine.methods.align_while_search.questions import BeliefSettings
from engine.methods.align_while_search.scoring import score_checks
from engine.methods.method import Method, Result
from engine.offers import Offer
from engine.procedures.closed_loop import arrived, goes_on
from engine.record.spec import Trait
from engine.roles.policies.moves import ReactPolicy


def align_while_search(search: Search, settings: BeliefSettings) -> Result:
    while goes_on(search):
        if target := sought(search):
            yield from form_belief(search, target)
            yield from score_checks(search)
            place = yield from choose_and_ground(search, settings.rank, settings.revisit)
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
    summary="Keeps hypotheses in words, and a probability distribution over types of place (its "
    "belief). It looks where simulated observations predict the highest information gain.",
    family="Belief",
    position=175,
    citation="Align While Search: Belief-Guided Exploratory Inference for World-Grounded Embodied "
    "Agents (2025)",
    differs="The paper's appendix was not available, so the prompts, the constants, the alignment "
    "score and the use of convergence are our own. A tie in information gain is broken by the "
    "belief. Checking a place without success removes that place's share of its type's "
    "probability, and a place already seen is not chosen again.",
    home="household",
    needs=frozenset({Offer.HIDING}),
    algorithm=align_while_search,
    settings=BeliefSettings,
    policy=ReactPolicy(breadth=1),
    swappable=("policy",),
    branches=False,
    edit=edit_belief,
    display=lambda spec: {"beliefs": True},
    traits=(Trait.NO_SEARCH,),
    symbols={
        "score_checks": "a check's score is its information gain: the belief's entropy now, minus "
        "the mean entropy after each observation that the model imagines"
    },
    value_name="score",
    round=("decision", "select"),
)

METHODS = [
    ALIGN,
    replace(
        ALIGN,
        name="react-belief",
        title="ReAct, with its belief read",
        summary="Thinks, and then picks where to look. It keeps no belief, so SearchLens "
        "estimates one from the probabilities of its choices.",
        differs="The paper scores every check with a fine-tuned model. Here a prompted model "
        "picks a letter, and the letters' log-probabilities are used as the scores.",
        position=176,
        algorithm=react_with_belief_read,
        settings=DepthSettings,
        symbols={},
        value_name="probability",
    ),
]

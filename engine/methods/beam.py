"""Beam search."""

from typing import Annotated, Literal

from engine.core.search import Search
from engine.core.settings import DepthSettings, about
from engine.methods.method import LEVEL, TEXTBOOK, TEXTBOOK_NEEDS, Method, Result
from engine.procedures import prune
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import expand
from engine.procedures.prune import keep
from engine.procedures.select import first_goal, next_level
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Distance

Samples = Annotated[
    int,
    about(
        "How many replies to ask for when a node is evaluated. Their values are averaged.", 1, 20
    ),
]
Width = Annotated[int, about("The beam width: how many nodes are kept at each level.", 1, 1000)]
Selection = Annotated[
    Literal["top-k", "stochastic", "model"],
    about(
        "Which nodes stay in the beam: those with the best values, a random sample weighted by "
        "value, or those that the model picks."
    ),
]

RULE = {
    "rule": "the nodes with the best values, unless the selection is random or left to the model"
}


class BeamSettings(DepthSettings):
    width: Width = 5
    selection: Selection = "top-k"
    noise: Annotated[
        float,
        about(
            "The temperature τ of a stochastic beam. A node is kept with probability proportional "
            "to exp(value / τ).",
            0,
            1000,
        ),
    ] = 0.5
    cooling: Annotated[float, about("τ is multiplied by this at each level.", 0, 1)] = 0.5

    @property
    def rule(self) -> prune.Selection:
        return prune.Selection(self.selection, self.noise, self.cooling)


def beam_search(search: Search, settings: BeamSettings) -> Result:
    beam = [search.root]
    while next_level(search, beam):
        children = yield from expand(search, beam)
        yield from evaluate(search, children)
        if goal := first_goal(search, children):
            return goal
        beam = yield from keep(search, children, settings.width, settings.rule)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="beam",
        title="Beam search",
        summary="At each level, keeps only the few nodes with the lowest estimated cost to the "
        "goal.",
        family=TEXTBOOK,
        position=6,
        needs=TEXTBOOK_NEEDS,
        algorithm=beam_search,
        settings=BeamSettings,
        evaluator=Distance(),
        value_name="h",
        minimise=True,
        round=LEVEL,
        traits=(Trait.BEAM, Trait.RANKS_BY_H),
        symbols=RULE,
    ),
]

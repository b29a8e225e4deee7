"""PathFinder: a beam that keeps the chains most like the others."""

from engine.core.search import Search
from engine.methods.beam import RULE, BeamSettings
from engine.methods.method import LEVEL, Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import expand
from engine.procedures.prune import keep
from engine.procedures.select import finished, first_success, next_level
from engine.record.spec import Trait
from engine.roles.evaluators.measures import Consensus
from engine.roles.policies.moves import SampledPolicy
from engine.roles.transitions import AsStated


def pathfinder(search: Search, settings: BeamSettings) -> Result:
    beam = [search.root]
    while next_level(search, beam):
        pool = (yield from expand(search, beam)) + finished(search, beam)
        if goal := first_success(search, pool):
            return goal
        yield from evaluate(search, pool)
        beam = yield from keep(search, pool, settings.width, settings.rule)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="pathfinder",
        title="PathFinder",
        summary="Never asks the model for a score. It keeps the chains that have the most words "
        "in common with the other sampled chains.",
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
        traits=(Trait.BEAM,),
        symbols=RULE,
    ),
]

"""MC-DML: PUCT whose priors are asked anew after each reflection on a failure."""

from typing import Annotated

from engine.core.search import Search
from engine.core.settings import about
from engine.methods.llm_mcts import WorldSettings
from engine.methods.method import ITERATION, TEXTBOOK_NEEDS, Method, Result, Table7
from engine.procedures.answers import most_visited_line
from engine.procedures.backup import back_up
from engine.procedures.expand import reach
from engine.procedures.mcts import next_iteration, select_child
from engine.procedures.rollout import final_reward, random_rollout, reflect, succeeded
from engine.procedures.sampling import in_tree, weigh_moves
from engine.record.spec import Trait
from engine.roles.consult import Reflections
from engine.roles.evaluators.measures import FEEDBACK
from engine.roles.policies.distributions import LogprobPolicy


class MemorySettings(WorldSettings):
    memory: Annotated[
        int, about("How many failures the model reflects on before each real move.", 0, 20)
    ] = 3


def mc_dml(search: Search, settings: MemorySettings) -> Result:
    lessons = no_reflections_yet(search)
    while next_iteration(search, settings.iterations):
        node = search.root
        while in_tree(search, node) and (yield from weigh_moves(search, node)):
            node = yield from select_child(search, node, settings.exploration)
            yield from reach(search, node)
        end = yield from random_rollout(search, node, settings.rollout)
        reward = yield from final_reward(search, end)
        if not succeeded(search, end, reward) and len(lessons) < settings.memory:
            yield from reflect(search, end, settings.memory, with_attempt=True)
        yield from back_up(search, end, reward, settings.backup, settings.discount)
    return (yield from most_visited_line(search))


def no_reflections_yet(search: Search) -> list[str]:
    """Each real move is planned with an empty memory."""
    (lessons := search.own(Reflections)).clear()
    return lessons


METHODS = [
    Method(
        name="mc-dml",
        title="MC-DML",
        summary="MCTS whose prior comes from the model. The model is asked again whenever its "
        "memory changes; the memory holds the moves of this trial, and reflections on failed "
        "trials. The agent acts, observes and plans again.",
        family="MCTS",
        position=144,
        citation="Monte Carlo Planning with Large Language Model for Text-Based Game Agents (2025)",
        link="https://arxiv.org/abs/2504.16855",
        differs="The only reward is 1 at the goal, with no game score along the way. In the code "
        "at winni18/MC-DML, in-trial memory is the last state and move; here it is every move. "
        "That code reflects only when the game ends, and here on any rollout that misses the "
        "goal. It makes the move with the highest Q, a softmax-weighted mean of the returns; here "
        "it is the most visited, as in the survey, and Q is the plain mean. It runs more "
        "simulations where there are more moves, and searches deeper if it found no reward. Its "
        "prior is a softmax of log-probabilities, whereas ours spreads a fifth of the probability "
        "evenly over the moves.",
        unconfirmed="That repository does not name the paper, so it is not confirmed to be the "
        "authors' own.",
        table7=Table7("sampled", "yes", "PUCT", "sim. or env., random", ""),
        home="household",
        needs=TEXTBOOK_NEEDS,
        algorithm=mc_dml,
        settings=MemorySettings,
        policy=LogprobPolicy(breadth=3),
        loop="closed",
        evaluator=FEEDBACK,
        swappable=("policy", "evaluator", "loop"),
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount"),
    ),
]

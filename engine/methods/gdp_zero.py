"""GDP-Zero: open-loop MCTS over dialogue acts."""

from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import about
from engine.core.task import Move
from engine.methods.beam import Samples
from engine.methods.mcts import PuctSettings
from engine.methods.method import ITERATION, Method, Result, Table7
from engine.offers import Offer
from engine.procedures.answers import most_visited_line
from engine.procedures.backup import back_up
from engine.procedures.expand import arrival, news
from engine.procedures.mcts import next_iteration, select_child
from engine.procedures.rollout import estimate
from engine.procedures.sampling import in_tree, set_outcome, weigh_moves
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Rating
from engine.roles.policies.distributions import SelfConsistencyPolicy
from engine.roles.transitions import Imagined
from engine.sentences.methods import Simulation


class DialogueSettings(PuctSettings):
    cache: Annotated[
        int,
        about(
            "How many dialogue exchanges are simulated for a node before the cached ones are "
            "reused.",
            1,
            50,
        ),
    ] = 3
    samples: Samples = 3
    initial_q: Annotated[
        float, about("The initial Q value of a dialogue act that has not been tried.", -1, 1)
    ] = 0.0


def gdp_zero(search: Search, settings: DialogueSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = search.root
        while in_tree(search, node) and (yield from weigh_moves(search, node, once=True)):
            node = yield from select_child(search, node, settings.exploration, settings.initial_q)
            yield from sample_outcome(search, node, settings.cache)
        rating = yield from estimate(search, node)
        yield from back_up(search, node, rating, settings.backup, settings.discount)
    return (yield from most_visited_line(search))


class Outcomes(dict[Node, list[Move]]):
    """Those sampled so far for each node's move."""


def sample_outcome(search: Search, node: Node, limit: int) -> Steps[None]:
    """Open loop: the model imagines the move again, until `limit` outcomes are there to reuse."""
    if node.status == "pruned" or node is search.root or not node.parent:
        return
    known = search.own(Outcomes).setdefault(node, [])
    outcome: Move | str
    if cached := len(known) >= limit:
        outcome = search.random("outcome").choice(known)
    else:
        move = Move(str(node.action), None)
        [outcome] = search.roles.transition.carry_out(search, [(node.parent, move)])
    set_outcome(search, node, outcome)
    if not isinstance(outcome, Move):
        says = Simulation.NO_OUTCOME(node=search.name(node), reason=outcome)
    elif cached:
        says = Simulation.REUSED(limit=limit, node=search.name(node), state=news(search, node))
    else:
        known.append(outcome)
        says = arrival(search, node)
    yield search.step("simulate", [node], says)


METHODS = [
    Method(
        name="gdp-zero",
        title="GDP-Zero",
        summary="MCTS in which a node is a sequence of dialogue acts, not of sentences. On each "
        "visit the model simulates both speakers again, until the node's cache is full. A "
        "simulated user's rating, on a five-point scale, is backpropagated.",
        family="AlphaZero-like MCTS",
        position=151,
        citation="Prompt-Based Monte-Carlo Tree Search for Goal-Oriented Dialogue Policy Planning "
        "(2023)",
        link="https://arxiv.org/abs/2305.13660",
        differs="The real partner is a script that reacts to acts and not to words, so a real "
        "turn uses a fixed sentence, not the best imagined one. An unvisited act starts at Q = 0; "
        "the example in the authors' code (jasonyux/GDPZero) has initial_q=0.25. That code counts "
        "only different exchanges towards the cache, and caches whole dialogues. It asks for a "
        "node's prior together with its rating, and here that waits for the second visit.",
        unconfirmed="The search was compared with that code. Its prompts, and how it smooths the "
        "prior, were not.",
        table7=Table7("both", "yes", "PUCT", "none", "2023-10"),
        home="dialogue",
        needs=frozenset({Offer.PARTNER}),
        algorithm=gdp_zero,
        settings=DialogueSettings,
        policy=SelfConsistencyPolicy(breadth=5),
        transition=Imagined(),
        evaluator=Rating(),
        loop="closed",
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount", "samples"),
    ),
]

"""Planning-guided transformer decoding: MCTS over tokens, rewarded by tests."""

from engine.core.search import Search
from engine.methods.mcts import Backup, Exploration, Iterations, PuctSettings, Selection
from engine.methods.method import ITERATION, Method, Result, Table7
from engine.methods.pg_td.decoding import NextTokens, complete
from engine.offers import Offer
from engine.procedures.answers import best_answer
from engine.procedures.backup import back_up
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import next_iteration, select_leaf
from engine.procedures.rollout import final_reward
from engine.record.spec import Trait
from engine.roles.evaluators.measures import FEEDBACK
from engine.roles.transitions import AsStated


class DecodingSettings(PuctSettings):
    iterations: Iterations = 12
    exploration: Exploration = 4.0
    selection: Selection = "p-ucb"
    backup: Backup = "max"


def planning_guided_decoding(search: Search, settings: DecodingSettings) -> Result:
    while next_iteration(search, settings.iterations):
        node = yield from select_leaf(search, settings.exploration)
        yield from expand_leaf(search, node)
        program = yield from complete(search, node)
        pass_rate = yield from final_reward(search, program)
        yield from back_up(search, program, pass_rate, settings.backup, settings.discount)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="pg-td",
        title="PG-TD",
        summary="MCTS in which a move is one token, and the token's probability is its prior. "
        "Each leaf is completed into a program, and that program's pass rate on the public tests "
        "is backpropagated.",
        family="AlphaZero-like MCTS",
        position=150,
        citation="Planning with Large Language Models for Code Generation (2023)",
        differs="Programs are completed greedily (a beam of width one), and c is constant: the "
        "authors let it grow slowly with the visits. Of equally good programs, the first is the "
        "answer. It needs a server with plain completions and log-probabilities; a chat endpoint "
        "is a poor substitute, and a reasoning model cannot be used.",
        table7=Table7("sampled", "yes", "PUCT", "none", "2023-03"),
        home="code",
        needs=frozenset({Offer.TESTS}),
        algorithm=planning_guided_decoding,
        settings=DecodingSettings,
        policy=NextTokens(breadth=3),
        transition=AsStated(),
        evaluator=FEEDBACK,
        swappable=("policy", "evaluator"),
        value_name="Q",
        traits=(Trait.BACKS_UP,),
        round=ITERATION,
        part_settings=("selection", "discount"),
    ),
]

"""Planning-guided transformer decoding: MCTS over tokens, rewarded by tests."""

from engine.methods.mcts import Backup, Exploration, Iterations, PuctSettings, Selection
from engine.methods.recipe import Method, Result, Table7
from engine.procedures.answers import best_answer
from engine.procedures.backup import back_up
from engine.procedures.expand import expand_leaf
from engine.procedures.mcts import next_iteration, select_leaf
from engine.procedures.rollout import complete, feedback
from engine.roles.programs import NextTokens
from engine.roles.transitions import AsStated
from engine.search import Search
from engine.tasks.base import Offer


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
        pass_rate = yield from feedback(search, program)
        yield from back_up(search, program, pass_rate)
    return (yield from best_answer(search))


METHODS = [
    Method(
        name="pg-td",
        title="PG-TD",
        summary="A move is one token, whose probability is the prior. Each leaf is completed into "
        "a program, whose pass rate on the public tests is backed up.",
        family="AlphaZero-like MCTS",
        position=150,
        citation="Planning with Large Language Models for Code Generation (2023)",
        differs="Programs are completed greedily, a beam of one, and c is constant: the "
        "authors let it grow slowly with the visits. Of equally good programs, the first is the "
        "answer. It needs a server with plain completions and log-probabilities; a chat endpoint "
        "is a poor substitute, and a model that thinks first cannot be used.",
        table7=Table7("sampled", "yes", "PUCT", "none", "2023-03"),
        home="code",
        needs=frozenset({Offer.TESTS}),
        algorithm=planning_guided_decoding,
        settings=DecodingSettings,
        policy=NextTokens(breadth=3),
        transition=AsStated(),
        swappable=("policy",),
        value_name="Q",
    ),
]

import pytest

from engine.core.model import Question, Request
from engine.models.simulated import SimulatedModel
from engine.roles.evaluators.prompted import Verdict
from engine.roles.parsing import read_word
from tests.support import task

GAME = task("game24")


def replies(accuracy, question, seed=0, n=1000):
    model, request = SimulatedModel(GAME, accuracy, seed), Request(0, "", {}, question)
    return [model.complete(request, f"prompt{i}:1", None).text for i in range(n)]


@pytest.mark.parametrize("accuracy", [0, 0.6, 0.85, 1])
def test_verdicts_are_right_at_the_given_rate(accuracy):
    verdicts = [
        read_word(text, Verdict.values)
        for text in replies(accuracy, Question("verdict", GAME.initial))
    ]
    assert verdicts.count("sure") / len(verdicts) == pytest.approx(accuracy, abs=0.04)


def test_a_reply_depends_only_on_the_seed_and_the_key():
    question = Question("moves", GAME.initial, count=4)
    assert (
        replies(0.5, question, n=20)
        == replies(0.5, question, n=20)
        != replies(0.5, question, 1, 20)
    )


def test_its_proposals_err_in_each_documented_way():
    faults = set()
    for text in replies(0, Question("moves", GAME.initial, count=4), n=100):
        moves = [move for line in text.splitlines() for move in GAME.read_moves(line, GAME.initial)]
        if not moves:
            faults.add("unreadable")
        elif any(not GAME.apply(GAME.initial, move.action) for move in moves):
            faults.add("arithmetic")
        elif len(set(moves)) < len(moves):
            faults.add("repeat")
        else:
            assert all(GAME.cost_to_go(move.state) > 2 for move in moves)
            faults.add("omission")
    assert faults == {"unreadable", "arithmetic", "repeat", "omission"}

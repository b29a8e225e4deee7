"""Each policy, transition and evaluator, swapped into a method and given scripted replies."""

import math
import re
from itertools import cycle

import pytest

import searchlens
from engine.roles.parts import EVALUATORS
from tests.stand_in import completion, error, now, with_odds
from tests.support import scripted, steps_of, tree_of

CORRIDOR = ".S..G"
NO_POLICY = {"default": "openai:x", "policy": "exact"}


def children(run, at=2, field="value"):
    return {n["action"]: n[field] for n in tree_of(run, at).values() if n["parent"] == "0"}


def letter(prompt, move):
    return re.search(rf"([A-Z])\. {move}", prompt)[1]


def shares(server, policy, answer, **settings):
    """What the policy gives each first move, read through the evaluator that reports it."""
    settings |= {"policy": policy, "evaluator": "self-consistency", "depth": 1}
    return children(scripted(server, "grid", CORRIDOR, "lats", answer, **settings))


def test_a_reasoning_policy_takes_the_labelled_move_and_not_those_it_weighs(server):
    assert shares(server, "reasoning", lambda _: "West is a dead end.\n**Move:** east") == {
        "east": 1
    }


def test_a_batch_policy_asks_once(server):
    assert shares(server, "batch", lambda _: "1. west\n2. east") == {"west": 0.5, "east": 0.5}
    assert sum("List up to 5" in r["messages"][0]["content"] for r in server.requests) == 1


def test_a_distribution_from_log_probabilities(server):
    def answer(prompt):
        if "letter" not in prompt:
            return "Go east."
        return with_odds(
            letter(prompt, "east"), {f" {letter(prompt, 'east')}": 0.6, letter(prompt, "west"): 0.2}
        )

    assert shares(server, "logprobs", answer) == {"east": 0.7, "west": 0.3}
    drawn = shares(server, "drawn", answer, breadth=100)
    assert drawn["east"] == pytest.approx(0.7, abs=0.15)
    assert drawn["east"] + drawn["west"] == pytest.approx(1)


def test_a_verbalised_distribution_is_normalised(server):
    assert shares(server, "verbalised", lambda _: "A. east: 60%\n- B: 0.2") == {
        "east": 0.7,
        "west": 0.3,
    }


def test_a_distribution_by_self_consistency_keeps_legal_moves_never_sampled(server):
    assert shares(server, "self-consistency", lambda _: "east") == {"east": 0.9, "west": 0.1}


def test_an_unreadable_distribution_is_even_and_counted_as_unparsed(server):
    run = scripted(server, "grid", CORRIDOR, "mc-dml", lambda _: "A good question.", iterations=1)
    assert [row.cells for row in steps_of(run)[1].why.rows] == [[0.5], [0.5]]
    assert steps_of(run)[1].change.unparsed == [1]


def eastward(prompt):
    return "Proposed move: east" in prompt or now(prompt) == "(2, 0)"


@pytest.mark.parametrize(
    ("evaluator", "answer", "east", "west"),
    [
        ("verdict", lambda p: "sure" if eastward(p) else "impossible", 1, 0),
        ("progress", lambda p: "On track." if eastward(p) else "failure", 0.5, 0),
        ("rating", lambda p: "positive" if eastward(p) else "negative", 0.75, 0.25),
        ("useful", lambda p: "Yes, it helps." if eastward(p) else "No", 1, 0),
        ("approval", lambda p: with_odds("Yes", {"Yes": 0.6, "No": 0.2}), 0.75, 0.75),
        ("correctness", lambda p: with_odds("(B)", {"B": 0.6, "A": 0.2}), 0.25, 0.25),
        ("correctness", lambda p: "Correct." if eastward(p) else "It is incorrect", 1, 0),
        ("vote", lambda p: "Best: 1", 1, 0),
        ("score", lambda p: "Score: 8" if eastward(p) else "??", 0.8, None),
        ("distance", lambda p: "Estimate: 3" if eastward(p) else "impossible", 0.25, 0),
        ("heuristic", None, 1 / 3, 1 / 5),
        ("goal", None, 0, 0),
        ("strong-policy", lambda p: "east\neast", 1, 0),
        ("goal+heuristic+score", lambda p: "Score: 4", 1 / 12 + 0.1, 0.15),
    ],
)
def test_an_evaluator_scores_from_0_to_1_when_swapped_in(server, evaluator, answer, east, west):
    run = scripted(
        server,
        "grid",
        CORRIDOR,
        "lats",
        answer or str,
        NO_POLICY,
        evaluator=evaluator,
        iterations=1,
    )
    assert children(run) == pytest.approx({"east": east, "west": west}, abs=1e-6)


@pytest.mark.parametrize(
    ("evaluator", "east", "west"),
    [
        ("imagination", 1 / 3, 1 / 3),
        ("plan-match", 1, 0),
        ("agreement", 1, 1),
        ("likelihood", 0.8, 0.4),
    ],
)
def test_evaluators_that_read_the_policy(server, evaluator, east, west):
    moves = cycle([("east", 0.8), ("west", 0.4)])

    def answer(prompt):
        if "step by step" in prompt:
            return "east\neast"
        move, p = next(moves)
        return with_odds(move, {move: p})

    run = scripted(
        server, "grid", CORRIDOR, "lats", answer, evaluator=evaluator, breadth=2, iterations=1
    )
    assert children(run) == pytest.approx({"east": east, "west": west}, abs=1e-6)


def test_evaluators_that_read_the_transition(server):
    def run(evaluator):
        outcomes = cycle(["(2, 0)", "(2, 0)", "(9, 9)", "(2, 0)"])
        settings = {"evaluator": evaluator, "transition": "imagined", "breadth": 1, "depth": 1}

        def answer(prompt):
            return with_odds(next(outcomes), {"(": 0.3})

        return scripted(server, "grid", CORRIDOR, "lats", answer, NO_POLICY, **settings)

    assert children(run("outcome-likelihood")) == {"east": 0.3}
    assert children(run("outcome-consistency")) == {"east": pytest.approx(2 / 3, abs=1e-6)}


def test_a_given_continuation_is_scored_where_the_server_can_echo(server):
    def answer(prompt, body):
        if not body.get("echo"):
            return "(2, 0)"
        start, _, move = prompt.rpartition(":")
        tokens = [f"{start}:", move[:3], move[3:], "\n"]
        logprobs = [None, math.log(0.9), math.log(0.4 if move == " east" else 0.1), -9]
        return {
            "choices": [
                {"text": prompt, "logprobs": {"tokens": tokens, "token_logprobs": logprobs}}
            ]
        }

    server.answer = answer
    options = {"method": "rap", "model": NO_POLICY, "base_url": server.url, "pause_at": 2}
    run = searchlens.run("grid", CORRIDOR, settings={"evaluator": "continuation"}, **options)
    assert children(run) == pytest.approx({"east": 0.6, "west": 0.3})
    assert searchlens.verify(run)["identical"]

    server.answer = lambda prompt, body: error(404, "no such endpoint")
    run = searchlens.run("grid", CORRIDOR, settings={"evaluator": "continuation"}, **options)
    assert children(run) == {"east": 0.5, "west": 0.5}
    assert "the server gave no likelihood" in steps_of(run)[2].why.sentence


def test_tokens_fall_back_to_the_chat_endpoint_and_say_so(server):
    server.answer = lambda prompt, body: (
        error(404, "chat only") if "prompt" in body else completion("```python\n    return 2\n```")
    )
    options = {"model": "openai:x", "base_url": server.url, "settings": {"iterations": 1}}
    run = searchlens.run("code", method="pg-td", **options)
    assert "no plain completions" in run.calls().notes[0][0]
    assert run.summary()["solution"] == ["    return 2"]


def test_a_value_becomes_a_cost_where_a_method_minimises(server):
    run = scripted(
        server, "grid", CORRIDOR, "greedy", lambda _: "Score: 2", NO_POLICY, evaluator="score"
    )
    assert tree_of(run, 1)["0"]["h"] == 4


def test_the_model_can_pick_the_beam(server):
    run = scripted(
        server,
        "grid",
        CORRIDOR,
        "tot-bfs",
        lambda p: "Best: 2" if "Ways" in p else "sure",
        NO_POLICY,
        selection="model",
        width=1,
    )
    assert children(run, 3, "status") == {"east": "pruned", "west": "open"}


def test_a_partial_transition_adds_only_the_models_observation(server):
    steps = iter(["Sub-question 1: What is 3 + 4? Maybe 9.", "Answer: 7"])

    def answer(prompt):
        return "It is 7." if "Answer that question" in prompt else next(steps)

    run = scripted(server, "sub-questions", "How many?\n#### 7", "react", answer, policy="naive")
    assert tree_of(run)["1"]["state"] == "What is 3 + 4?\n→ It is 7."
    assert tree_of(run)["1"]["imagined"]
    assert run.summary()["status"] == "solved"


@pytest.mark.parametrize("evaluator", sorted(EVALUATORS.keys() - {"fitted"}))
@pytest.mark.parametrize("task", ["blocksworld", "calculator"])
def test_the_simulated_model_can_fill_every_evaluator(evaluator, task):
    options = {"method": "tot-bfs", "model": "sim:1.0", "pause_at": 2}
    if (task, evaluator) in [("calculator", "goal"), ("calculator", "heuristic")]:
        with pytest.raises(searchlens.BadInput, match="recognises success"):
            searchlens.run(task, settings={"evaluator": evaluator}, **options)
        return
    run = searchlens.run(task, settings={"evaluator": evaluator}, **options)
    assert run.summary()["unparsed"] == 0
    assert None not in children(run).values()


@pytest.mark.parametrize(
    ("task", "method", "options", "reason"),
    [
        ("game24", "rap", {"settings": {"evaluator": "score"}}, "before its outcome is known"),
        ("game24", "lats", {"settings": {"evaluator": "scor"}}, "Did you mean 'score'"),
        ("game24", "lats", {"settings": {"evaluator": "+"}}, "Name 1 to 4"),
        ("code", "lats", {"settings": {"policy": "all-legal"}}, "list of the legal moves"),
        ("code", "lats", {"model": "exact"}, "exact model needs rules"),
        ("game24", "io", {"settings": {"policy": "react"}}, "Unknown setting 'policy'"),
    ],
)
def test_a_part_that_cannot_work_says_why(task, method, options, reason):
    with pytest.raises(searchlens.BadInput, match=reason):
        searchlens.run(task, method=method, **options)


def test_a_branch_can_swap_a_part_but_not_for_one_that_cannot_work():
    run = searchlens.run("game24", method="rap")
    with pytest.raises(searchlens.BadInput, match="before its outcome"):
        searchlens.branch(run, 1, settings={"evaluator": "score"})
    branch = searchlens.branch(run, 1, settings={"evaluator": "vote"})
    assert "Ways to go on" in branch.calls().query("step == 3").prompt.iloc[0]
    assert len(searchlens.runs()) == 2

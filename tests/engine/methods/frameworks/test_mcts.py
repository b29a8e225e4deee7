"""The MCTS frameworks: cases worked by hand, which a sibling's rule would fail."""

import math
import re
from itertools import cycle

import pytest

import searchlens
from engine.tasks.code.samples import SAMPLES
from tests.engine.methods.frameworks.cases import (
    PROBLEM,
    by_action,
    chosen,
    differs,
    last_step,
    of_phase,
)
from tests.stand_in import completion, now, with_odds
from tests.support import scripted, steps_of, tree_of

HOUSE = "put a mug on the desk\nshelf: mug\ncabinet: plate\ndesk: pen"


def household_answers(prompt):
    if "most likely to be" in prompt:
        return "cabinet"
    options = re.findall(r"(?:take|put) mug \w+ \w+", prompt.rpartition("Now:")[2])
    wanted = [move for move in options if move.startswith("take") or move.endswith("desk")]
    # The policy has no idea where to look, so only the belief can lead.
    return [*wanted, "go to desk" if "Holding: mug" in now(prompt) else "none"][0]


def test_llm_mcts_simulates_in_worlds_sampled_from_its_belief_never_in_the_real_one(server):
    run = scripted(
        server, "household", HOUSE, "llm-mcts", household_answers, iterations=40, undo="no"
    )
    beliefs = [step.why for step in of_phase(run, "observe")]
    odds = {row.label: row.cells[0] for row in beliefs[0].rows}
    # Five guesses, and a tenth of one for each of the three places.
    assert odds == pytest.approx(
        {"mug: cabinet": 51 / 53, "mug: shelf": 1 / 53, "mug: desk": 1 / 53}
    )
    planned = tree_of(run, steps_of(run).index(of_phase(run, "act")[0]) - 1).values()
    assert any(n["action"] == "take mug from cabinet" and n["imagined"] for n in planned)
    assert not any(thing in (n["state"] or "") for n in planned for thing in ("plate", "pen"))
    # It looks where it believes, sees no mug, and rules the place out without asking again.
    assert chosen(run, "act")[0] == "go to cabinet"
    assert {row.label: row.cells[0] for row in beliefs[1].rows} == {
        "mug: shelf": 0.5,
        "mug: desk": 0.5,
    }
    assert list(run.calls().role).count("transition") == 5
    assert run.summary()["status"] == "solved"


def test_puct_weighs_exploration_by_the_prior_and_does_not_try_every_child_first(server):
    run = scripted(
        server,
        "grid",
        ".S.....G",
        "llm-mcts",
        lambda _: "east",
        rollout=0,
        iterations=3,
        loop="open",
    )
    third = next(step for step in of_phase(run, "select") if step.why.round == 3)
    # Priors 0.8 + 0.1 and 0.1. After two visits to east: 0.9·√2 / 3 against 0.1·√2 / 1.
    assert [(row.label, row.cells[-1]) for row in third.why.rows] == [
        ("(2, 0)", pytest.approx(0.9 * math.sqrt(2) / 3)),
        ("west", pytest.approx(0.1 * math.sqrt(2))),
    ]


def test_mc_dml_asks_for_its_prior_again_once_it_remembers_a_failure(server):
    def answer(prompt):
        if "next attempt" in prompt:
            return "West is a dead end."
        east, west = (re.search(rf"([A-Z])\. {move}", prompt)[1] for move in ("east", "west"))
        liked, other = (east, west) if "West is a dead end" in prompt else (west, east)
        return with_odds(liked, {liked: 0.75, other: 0.25})

    run = scripted(server, "grid", ".SG", "mc-dml", answer, iterations=3, memory=1)
    first, second = (step.why.rows for step in of_phase(run, "expand")[:2])
    # 0.8 × 0.75 + 0.1, and 0.8 × 0.25 + 0.1.
    assert [row.cells for row in first] == [row.cells for row in second] == [[0.7], [0.3]]
    assert chosen(run)[:2] == ["west", "east"]
    assert (
        "Lesson from an earlier attempt: (west) West is a dead end." in run.calls().prompt.iloc[2]
    )
    assert (run.summary()["calls"], run.summary()["status"]) == (3, "solved")


def rstar_answers(prompt):
    if "Restate the" in prompt:
        return "Count them."
    if "simpler question" in prompt:
        return "Question: What is 3 + 4?\nReply: 8"
    if "last question out again" in prompt:
        return "It is 7"
    return "so 2 + 3 = 5\nAnswer: 5" if "step by step" in prompt else "Answer: 7"


def test_rstar_has_five_actions_and_only_in_their_places(server):
    run = scripted(server, "word-problem", PROBLEM, "rstar", rstar_answers, iterations=30, depth=2)
    tree = tree_of(run)
    below = {
        (node["action"] or "start")[:2]: [
            c["action"][:2] for c in tree.values() if c["parent"] == id
        ]
        for id, node in tree.items()
        if node["status"] == "expanded"
    }
    assert below == {
        "st": ["A1", "A2", "A3", "A5"],
        "A3": ["A1", "A2", "A3", "A4"],
        "A5": ["A1", "A2", "A3"],
    }


def test_rstar_asks_no_sub_question_straight_after_a_thought(server):
    def answer(prompt):
        return "a is 1" if "on one line, and stop" in prompt else rstar_answers(prompt)

    run = scripted(server, "word-problem", PROBLEM, "rstar", answer, depth=2)
    tree = tree_of(run)
    [thought] = [id for id, n in tree.items() if n["action"] == "A1: a is 1" and n["depth"] == 1]
    assert [n["action"][:2] for n in tree.values() if n["parent"] == thought] == ["A1", "A2"]
    settings = run.summary()["settings"]
    assert [settings[name] for name in ("exploration", "iterations", "samples")] == [2, 16, 10]


def test_lats_keeps_rollouts_out_of_the_tree_and_samples_again_with_its_reflection(server):
    def answer(prompt):
        if "next attempt" in prompt:
            return "Turn south."
        if "Score: N" in prompt:
            return "Score: 5"
        # The same move however often it is asked, until it has learnt.
        return "south" if "Turn south" in prompt and now(prompt) == "(1, 0)" else "east"

    run = scripted(server, "grid", "S...\n#G##", "lats", answer)
    after_one = tree_of(run, steps_of(run).index(of_phase(run, "backup")[0])).values()
    assert [n["status"] for n in after_one] == ["expanded", "open", "discarded", "discarded"]
    assert run.summary()["solution"] == [[0, 0], [1, 0], [1, 1]]


def test_rap_tries_unvisited_children_first_and_the_catalogue_says_how_its_authors_differ():
    run = searchlens.run("blocksworld", method="rap", model="sim:0.7", seed=1)
    choices = [step.why.rows for step in of_phase(run, "select") if "UCT" in step.why.columns]
    mixed = [rows for rows in choices if len({row.cells[0] == 0 for row in rows}) == 2]
    assert mixed and all(rows[0].chosen and rows[0].cells[0] == 0 for rows in mixed)
    for difference in ("partial progress", "100", "sums the rewards", "quick reward"):
        assert difference in differs("rap")


def test_rstar_rewards_agreement_but_lets_the_second_model_overrule_it(server):
    server.answer = lambda prompt, body: (
        "Answer: 7" if body["model"] == "second" else rstar_answers(prompt)
    )
    models = {"default": "openai:first", "evaluator": "openai:second"}
    run = searchlens.run(
        "word-problem",
        PROBLEM,
        method="rstar",
        model=models,
        base_url=server.url,
        settings={"iterations": 6, "depth": 1},
    )
    rewards = by_action(run, "reward")
    assert (rewards["A2: Answer: 5"], rewards["A1: Answer: 7"]) == (1, 0)
    assert run.summary()["solution"] == ["Answer: 7"]


def test_pg_td_takes_token_probabilities_as_priors_and_backs_up_the_best_pass_rate(server):
    endings = {
        "": "\n    return 0",
        "\n    return": " -1",
        "\n    return max": "(numbers, default=0) - min(numbers, default=0)",
    }
    tokens = {"": {"\n    return": 0.6, "\n    pass": 0.3}, "\n    return": {" max": 0.9}}

    def answer(prompt, body):
        written = prompt.rpartition('"""')[2]
        if body["max_tokens"] > 1:
            return {"choices": [{"text": endings[written], "finish_reason": "stop"}]}
        odds = {token: math.log(p) for token, p in tokens.get(written, {"(": 1}).items()}
        logprobs = {"tokens": [*odds][:1], "token_logprobs": [0], "top_logprobs": [odds]}
        return {
            "choices": [{"text": next(iter(odds)), "finish_reason": "length", "logprobs": logprobs}]
        }

    server.answer = answer
    run = searchlens.run(
        "code",
        SAMPLES[1],
        method="pg-td",
        model="openai:x",
        base_url=server.url,
        settings={"iterations": 3},
    )
    first, second = (step.why.rows for step in of_phase(run, "select")[:2])
    assert [row.cells[0] for row in first] == [0.6, 0.3]
    # c · prior · √(ln N) / (1 + n), after two visits to the root and one to its first child.
    bonus = 4 * 0.6 * math.sqrt(math.log(2)) / 2
    assert (second[0].cells[0], second[0].cells[3]) == (0.6, pytest.approx(bonus))
    # The programs pass 1, 0 and 2 of the two public tests. A mean would fall to 0.25.
    assert [step.why.rows[0].cells[2] for step in of_phase(run, "backup")] == [0.5, 0.5, 1]
    assert run.summary()["status"] == "solved"
    tested = list(run.calls().query("role == 'sandbox'").prompt)
    assert ["[-2, 2]" in program for program in tested] == [False, False, False, True]


def test_pg_td_does_not_take_a_thinking_models_empty_reply_for_the_end_of_the_program(server):
    reply = completion("", "length")
    reply["choices"][0]["message"]["reasoning_content"] = "Okay"
    server.answer = lambda prompt, body: reply
    run = searchlens.run("code", method="pg-td", model="openai:x", base_url=server.url)
    summary = run.summary()
    assert (summary["status"], summary["solution"], summary["nodes"]) == ("failed", None, 1)
    assert "a reasoning model" in summary["message"]


def test_rest_mcts_gives_nothing_to_a_step_from_which_the_goal_is_impossible(server):
    steps = {"": cycle(["a is 1"]), "a is 1": cycle(["b is 2", "c is 3"])}
    left, marks = {"a is 1": 1, "b is 2": "impossible", "c is 3": 1}, {"a is 1": 10, "b is 2": 1}

    def answer(prompt):
        step = last_step(prompt)
        if "Estimate: N" in prompt:
            return f"Estimate: {left[step]}"
        if "Score: N" in prompt:
            return f"Score: {marks.get(step, 4)}"
        return "Answer: 7" if "step by step" in prompt else next(steps[step])

    run = scripted(server, "word-problem", PROBLEM, "rest-mcts", answer, breadth=2, iterations=2)
    rewards = by_action(run, "reward")
    assert [rewards[step] for step in ("a is 1", "b is 2", "c is 3")] == [0.5, 0, 0.45]
    assert run.summary()["settings"]["exploration"] == pytest.approx(0.4 * math.sqrt(2), abs=1e-3)
    assert "training labels" in differs("rest-mcts")


def test_gdp_zero_imagines_a_node_anew_until_its_cache_is_full(server):
    replies = cycle(["Maybe.", "Never.", "Tell me more."])

    def answer(prompt):
        if "You are the user" in prompt:
            return next(replies)
        if "the agent says" in prompt:
            return "Hello."
        if "other side's view" in prompt:
            return "positive" if "Maybe" in prompt else "never"
        return "inquiry"

    settings = {"iterations": 6, "cache": 2, "samples": 1, "depth": 1, "breadth": 1, "loop": "open"}
    run = scripted(server, "dialogue", None, "gdp-zero", answer, **settings)
    assert len(tree_of(run)) == 2
    seen = [
        tree_of(run, steps_of(run).index(s))["1"]["state"] for s in of_phase(run, "simulate")[:2]
    ]
    assert [state.rpartition("User: ")[2] for state in seen] == ["Maybe.", "Never."]
    # Two calls for each of two exchanges, and none for the four visits after them.
    assert list(run.calls().role).count("transition") == 4
    assert [step.why.rows[1].cells[2] for step in of_phase(run, "backup")[:2]] == [0.5, -0.25]


@pytest.mark.parametrize(("initial_q", "again"), [(0, True), (0.25, False)])
def test_gdp_zero_tries_another_act_sooner_if_untried_ones_start_higher(server, initial_q, again):
    def answer(prompt):
        return "neutral" if "other side's view" in prompt else "inquiry"

    # With c = 0.1 no bonus reaches 0.25. After a rating of 0, the act with most of the prior has
    # the highest bonus, and so the highest score unless the others start above 0.
    settings = {"iterations": 2, "exploration": 0.1, "samples": 1, "depth": 1, "loop": "open"}
    run = scripted(server, "dialogue", None, "gdp-zero", answer, initial_q=initial_q, **settings)
    first, second = chosen(run)[:2]
    assert first == "inquiry" and (second == first) == again


@pytest.mark.parametrize(("rule", "answer"), [("vote", "1"), ("sum", "2"), ("max", "3")])
def test_ts_llm_searches_several_times_and_aggregates(server, rule, answer):
    found, marks = iter("111223"), {"": 5, "Answer: 1": 2, "Answer: 2": 6, "Answer: 3": 9}
    run = scripted(
        server,
        "word-problem",
        PROBLEM,
        "ts-llm",
        lambda p: f"Score: {marks[last_step(p)]}" if "Score: N" in p else f"Answer: {next(found)}",
        searches=6,
        breadth=1,
        aggregate=rule,
    )
    # 1 has three votes; 2 has the highest sum, 1.2; and 3 the highest reward, 0.9.
    assert run.summary()["solution"] == [f"Answer: {answer}"]
    assert sum(node["parent"] is None for node in tree_of(run).values()) == 6


def test_rest_mcts_weights_rewards_by_the_steps_left_and_stops_at_the_threshold(server):
    after = {"": "a is 1", "a is 1": "b is 2", "b is 2": "c is 3"}
    left, marks = {"a is 1": 3, "b is 2": 1, "c is 3": 0}, {"a is 1": 10, "b is 2": 4, "c is 3": 10}

    def answer(prompt):
        step = last_step(prompt)
        if "Estimate: N" in prompt or "Score: N" in prompt:
            return f"Estimate: {left[step]}" if "Estimate" in prompt else f"Score: {marks[step]}"
        return "Answer: 7" if "step by step" in prompt else after[step]

    run = scripted(server, "word-problem", PROBLEM, "rest-mcts", answer, breadth=1)
    # 0 + 1 × 1/4; then 0.25 + 0.75 × (−0.2)/2; then 0.175 + 0.825 × 1/1.
    assert by_action(run, "reward") == {
        "a is 1": 0.25,
        "b is 2": 0.175,
        "c is 3": 1,
        "Answer: 7": None,
    }
    # After the third back-up the root is worth its children, not the mean of 0.25 and 0.175.
    assert of_phase(run, "backup")[2].why.rows[0].cells[2] == 0.175
    assert "reached the threshold of 0.9" in run.summary()["message"]
    assert run.summary()["status"] == "solved"

"""The beam frameworks: cases worked by hand, which a sibling's rule would fail."""

import math
import re
from collections import Counter
from itertools import cycle

import pytest

import searchlens
from tests.engine.methods.frameworks.cases import PROBLEM, by_action, differs, last_step
from tests.stand_in import with_odds
from tests.support import scripted, steps_of, task

GRAPH = """question: Which sea does the river of Ayby reach?
answer: Grey Sea
Ayby,lies on,Esk
Ayby,is in,Marshire
Ayby,trades with,Bewick
Ayby,trades with,Corby
Esk,flows into,Grey Sea
Esk,passes,Dunby
Marshire,has crop,flax
Marshire,borders,Lorshire
Esk,document,The river Esk does reach the Grey Sea.
Marshire,document,Marshire is hilly."""


def guided_beam(server, **settings):
    """Steps a and b; a is likelier (0.81 to 0.25), but b is more surely correct (1 to 0.16)."""
    first = cycle([("a is 1", 0.81), ("b is 2", 0.25)])

    def answer(prompt):
        step = last_step(prompt)
        if "(A) Correct" in prompt:
            p = {"a is 1": 0.16, "b is 2": 1.0}.get(step, 0.64)
            return with_odds("A", {"A": p, "B": max(1 - p, 1e-12)})
        text, p = (f"Answer: {7 if step == 'b is 2' else 1}", 1.0) if step else next(first)
        return with_odds(text, {text: p})

    return scripted(server, "word-problem", PROBLEM, "beam-llm", answer, breadth=2, **settings)


def test_beam_llm_values_a_chain_at_the_geometric_mean_of_its_steps_and_keeps_the_best(server):
    run = guided_beam(server, width=1)
    # √(0.81 × 0.16), √(0.25 × 1), and then the mean of 0.5 and √(1 × 0.64).
    values = {"a is 1": 0.36, "b is 2": 0.5, "Answer: 7": math.sqrt(0.5 * 0.8)}
    assert by_action(run) == pytest.approx(values)
    assert "Kept 1 of 2" in steps_of(run)[3].why.sentence


def test_beam_llm_prefers_four_good_steps_to_one_fair_one(server):
    first = cycle(["Answer: 1", "a is 1"])
    after = {"a is 1": "b is 2", "b is 2": "c is 3", "c is 3": "Answer: 7"}

    def answer(prompt):
        step = last_step(prompt)
        if "(A) Correct" in prompt:
            p = 0.7 if step == "Answer: 1" else 0.9
            return with_odds("A", {"A": p, "B": 1 - p})
        return after.get(step) or next(first)

    run = scripted(server, "word-problem", PROBLEM, "beam-llm", answer, breadth=2, weight=1)
    # Their product, 0.66, would lose.
    assert by_action(run)["Answer: 7"] == pytest.approx(0.9)
    assert run.summary()["status"] == "solved"


def test_beam_llm_draws_its_beam_with_odds_value_to_the_power_of_one_over_tau(server):
    run = guided_beam(server, width=1, noise=0.15)
    kept = Counter()
    for seed in range(100):
        again = searchlens.run(
            "word-problem",
            PROBLEM,
            method="beam-llm",
            model="openai:stand-in",
            seed=seed,
            base_url=server.url,
            concurrency=1,
            pause_at=3,
            settings=run.summary()["settings"],
        )
        kept.update(a for a, status in by_action(again, "status").items() if status == "open")
    # (0.36 / 0.5)^(1 / 0.15) is 0.11, so the worse step wins 10 ± 3. By exp(value / τ), 28 ± 4.5.
    assert 3 <= kept["a is 1"] <= 17
    assert kept.total() == 100


def test_tot_takes_every_move_listed_unless_breadth_is_set(server):
    game = task("game24", "1 2 3 7")
    listed = "\n".join(map(game.write_move, game.moves(game.initial)[:11]))

    def children(**settings):
        def answer(prompt):
            return "likely" if "sure, likely or" in prompt else listed

        run = scripted(server, "game24", "1 2 3 7", "tot-bfs", answer, depth=1, **settings)
        return len(steps_of(run)[1].why.rows)

    assert (children(samples=1), children(samples=1, breadth=4)) == (11, 4)


def test_tot_samples_free_text_steps_one_by_one_and_drops_one_that_repeats_its_path(server):
    steps = {"": cycle(["a is 1", "b is 2"]), "a is 1": cycle(["A is 1", "Answer: 7"])}

    def answer(prompt):
        # Asked for a list, a real model writes one solution's steps.
        assert "one per line" not in prompt
        return "sure" if "sure, likely or" in prompt else next(steps[last_step(prompt)])

    run = scripted(server, "word-problem", PROBLEM, "tot-bfs", answer, width=1, breadth=2)
    assert by_action(run, "depth") == {"a is 1": 1, "b is 2": 1, "Answer: 7": 2}
    assert "1 reply repeated an earlier step" in steps_of(run)[4].why.sentence


def test_tot_takes_a_claimed_goal_unchecked_and_the_catalogue_says_so(server):
    reply = "4 + 9 = 24 (left: 24)"
    run = scripted(server, "game24", "4 9 10 13", "tot-bfs", lambda _: reply)
    assert "claims a solution, but the grader rejects it" in run.summary()["message"]
    assert "the first to claim the goal is the answer, unchecked" in differs("tot-bfs")


def test_pathfinder_keeps_the_chain_most_like_the_others_and_asks_for_no_judgement(server):
    first = cycle(["take 9", "add 3 4", "add 3 5"])
    run = scripted(
        server,
        "word-problem",
        PROBLEM,
        "pathfinder",
        lambda prompt: "Answer: 7" if last_step(prompt) else next(first),
        breadth=3,
        width=1,
    )
    # "add 3 4" and "add 3 5" share 3 of their 7 words and pairs; "take 9" shares none.
    assert by_action(run, at=2) == pytest.approx({"take 9": 0, "add 3 4": 3 / 7, "add 3 5": 3 / 7})
    assert run.summary()["solution"] == ["add 3 4", "Answer: 7"]
    assert set(run.calls().role) == {"policy"}


def graph_answers(prompt):
    if "Ways to go on" in prompt:
        ways = re.findall(r"(?m)^(\d+)\. (.*)", prompt)
        return "Best: " + ", ".join(n for n, way in ways if re.search("(lies on|is in|into)$", way))
    if "Score: N" in prompt:
        return f"Score: {9 if last_step(prompt) in ('take Marshire', 'take Grey Sea') else 5}"
    return "Answer: Grey Sea" if "Grey Sea" in prompt else "Not yet"


def test_tog_prunes_relations_before_it_sees_entities_and_reads_no_documents(server):
    run = scripted(server, "knowledge-graph", GRAPH, "tog", graph_answers, width=2)
    status = by_action(run, "status")
    assert status["follow trades with"] == "pruned"
    assert "take Bewick" not in status
    assert (by_action(run)["take Marshire"], by_action(run)["take Esk"]) == (0.9, 0.5)
    # At the second hop each entity has two relations, which is its own allowance: no call.
    assert sum("Ways to go on" in prompt for prompt in run.calls().prompt) == 1
    assert run.summary()["solution"][-3:] == [
        "follow flows into",
        "take Grey Sea",
        "Answer: Grey Sea",
    ]


def test_tog2_ranks_entities_by_their_documents_and_answers_from_them(server):
    run = scripted(server, "knowledge-graph", GRAPH, "tog2", graph_answers, width=2)
    # Both passages have "Ayby"; only the Esk's has sea, does, the, river and reach.
    esk, marshire = math.log(2) + 5 * math.log(3), math.log(2) * math.exp(-0.8)
    assert by_action(run)["take Esk"] == pytest.approx(esk)
    assert by_action(run)["take Marshire"] == pytest.approx(marshire)
    assert run.summary()["solution"][-2:] == ["take Esk", "Answer: Grey Sea"]
    assert not any("Score" in prompt for prompt in run.calls().prompt)


def test_tog2_picks_relations_for_the_whole_beam_in_one_call(server):
    triples = "\n".join(line for line in GRAPH.splitlines() if "document" not in line)
    run = scripted(server, "knowledge-graph", triples, "tog2", graph_answers, width=2)
    second = [prompt for prompt in run.calls().prompt if "Ways to go on" in prompt][1]
    assert "follow flows into" in second and "follow has crop" in second

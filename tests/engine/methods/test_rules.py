"""Small cases, worked by hand, that pin what makes each method itself."""

import math

import pytest

import searchlens
from tests.stand_in import now
from tests.support import scripted, steps_of, tree_of

CROSS = "#.#\n.S.\n#.#\n#G#"


def taken(run, phase="select"):
    """The states that the steps of one phase were about."""
    tree = tree_of(run)
    return [
        tree[str(step.change.focus[0])]["state"]
        for step in steps_of(run)
        if step.change.phase == phase
    ]


def exact(text, method, **settings):
    return searchlens.run("grid", text, method=method, model="exact", settings=settings)


def test_bfs_takes_levels_in_order_and_tests_the_goal_on_generation():
    assert taken(exact(CROSS, "bfs")) == ["(1, 1)", "(1, 0)", "(2, 1)", "(1, 2)"]


def test_dfs_finishes_a_corridor_before_it_turns_back():
    assert taken(exact("G.S..", "dfs")) == ["(2, 0)", "(3, 0)", "(4, 0)", "(1, 0)", "(0, 0)"]


def test_ucs_tests_the_goal_on_expansion():
    assert taken(exact(CROSS, "ucs")) == [
        "(1, 1)",
        "(1, 0)",
        "(2, 1)",
        "(1, 2)",
        "(0, 1)",
        "(1, 3)",
    ]


def test_greedy_is_led_astray_and_astar_is_not():
    maze = "......\n.####.\nS...#G\n###.#.\n###.#.\n###..."
    assert exact(maze, "astar").summary()["cost"] == 9
    assert exact(maze, "greedy").summary()["cost"] == 11


def test_astar_explains_f_and_owns_up_to_ties():
    first, last = exact("S.\n.G", "astar"), exact("S.\n.G", "astar", ties="last")
    assert (taken(first)[1], taken(last)[1]) == ("(1, 0)", "(0, 1)")
    untied, tied = [step.why for step in steps_of(first) if step.change.phase == "select"][:2]
    assert not untied.tie
    assert tied.tie
    assert "f = g + h = 1 + 1 = 2. A tie between 2 candidates was broken by order" in tied.sentence


def test_astar_moves_and_reopens_a_node_when_it_finds_a_cheaper_way(server):
    # The direct way is overestimated, so (2, 0) is first reached, and expanded, the long way round.
    estimates = {"(1, 0)": 20, "(3, 0)": 50}
    run = scripted(
        server,
        "grid",
        "S...G\n.#.##\n...##",
        "astar",
        lambda prompt: f"Estimate: {estimates.get(now(prompt), 0)}",
        model={"default": "exact", "evaluator": "openai:stand-in"},
    )
    assert taken(run, "expand").count("(2, 0)") == 2
    assert run.summary()["cost"] == 4
    tree = tree_of(run)
    assert all(n["depth"] == tree[n["parent"]]["depth"] + 1 for n in tree.values() if n["parent"])


def test_a_beam_cuts_to_its_width_and_names_the_cut():
    run = exact(CROSS, "beam", width=2)
    cut = steps_of(run)[3]
    assert [n["status"] for n in tree_of(run, 3).values()][1:] == [
        "open",
        "pruned",
        "open",
        "pruned",
    ]
    assert (
        "is “(1, 0)” (3), and the first one pruned is “(2, 1)” (3). A tie between 3"
        in cut.why.sentence
    )


def test_tot_believes_a_thought_and_the_judge_does_not(server):
    server.answer = lambda prompt, body: "4 + 9 = 24 (left: 24)"
    run = searchlens.run(
        "game24", method="tot-bfs", model="openai:x", base_url=server.url
    ).summary()
    assert (run["status"], run["solution"], run["cost"]) == ("failed", ["4 + 9 = 24"], None)
    assert "the grader rejects it" in run["message"]


def test_tot_dfs_prunes_below_the_threshold_and_tries_again(server):
    def answer(prompt):
        if "sure, likely" in prompt:
            return "impossible" if now(prompt) == "(1, 0)" else "likely"
        return "north" if now(prompt) == "(1, 1)" and "Already tried" not in prompt else "south"

    run = scripted(server, "grid", CROSS, "tot-dfs", answer)
    assert [(n["state"], n["status"]) for n in tree_of(run).values()][1:] == [
        ("(1, 0)", "pruned"),
        ("(1, 2)", "expanded"),
        ("(1, 3)", "goal"),
    ]


def test_tot_dfs_gives_up_on_a_model_that_repeats_itself(server):
    run = scripted(
        server, "grid", CROSS, "tot-dfs", lambda p: "impossible" if "sure," in p else "north"
    )
    assert run.summary()["status"] == "failed"
    assert list(run.calls().role).count("policy") == 4


def test_uct_is_the_mean_reward_plus_the_exploration_term():
    run = exact(".S.G", "mcts", iterations=3, rollout=0, exploration=2)
    # Iteration 1 stops at (2, 0), where h = 1, and iteration 2 at (0, 0), where h = 3.
    third = next(step for step in steps_of(run) if step.why.round == 3)
    bonus = 2 * math.sqrt(math.log(2) / 1)
    assert [row.cells for row in third.why.rows] == [
        pytest.approx([1, 1 / 2, bonus, 1 / 2 + bonus]),
        pytest.approx([1, 1 / 4, bonus, 1 / 4 + bonus]),
    ]
    root = tree_of(run)["0"]
    assert (root["visits"], root["value"]) == (3, pytest.approx((1 / 2 + 1 / 4 + 1) / 3))


def test_mcts_throws_a_rollout_away():
    run = exact("S......G", "mcts", iterations=1, rollout=2)
    assert [n["status"] for n in tree_of(run).values()] == [
        "expanded",
        "open",
        "discarded",
        "discarded",
    ]


@pytest.mark.parametrize("method", ["mcts", "rap", "lats"])
@pytest.mark.parametrize("model", ["exact", "sim:1.0"])
def test_mcts_with_one_child_per_expansion_ends_and_says_why(method, model):
    settings = {"breadth": 1, "iterations": 10**6}
    run = searchlens.run(
        "game24", "1 1 1 1", method=method, model=model, settings=settings
    ).summary()
    assert run["status"] == "failed"
    assert "each expansion gave at most one child" in run["message"]


@pytest.mark.parametrize("seed", range(4))
def test_mcts_goes_on_to_expand_a_rollout_that_it_kept(seed):
    run = searchlens.run("game24", method="mcts", seed=seed, settings={"breadth": 1})
    assert "open" not in set(run.nodes().status)
    assert "each expansion gave at most one child" in run.summary()["message"]


def test_a_model_that_says_there_is_no_move_is_understood():
    assert searchlens.run("grid", "S#G", method="rap", model="sim:1.0").summary()["unparsed"] == 0


def test_rap_plans_in_its_own_head(server):
    def answer(prompt):
        return "(2, 0)" if "state after" in prompt else "Yes" if "Yes or No" in prompt else "east"

    run = scripted(server, "grid", "S#G", "rap", answer)
    proposed = tree_of(run, 1)["1"]
    assert (proposed["action"], proposed["state"]) == ("east", None)
    assert "the server gave no likelihood" in steps_of(run)[2].why.sentence
    # Approval 1 and share 1 make a reward of 1, and the imagined goal adds 1.
    assert tree_of(run)["1"]["value"] == 2
    assert (run.summary()["status"], run.summary()["solution"]) == ("failed", [[0, 0], [2, 0]])
    assert (tree_of(run)["1"]["imagined"], tree_of(run)["1"]["status"]) == (True, "rejected")
    assert "the model got wrong is node 1" in run.summary()["message"]


def test_lats_acts_for_real_reflects_and_stops_at_the_first_success(server):
    moves = iter(["west", "west", "north", "east"] + ["west"] * 4 + ["east"] * 4)

    def answer(prompt):
        if "next attempt" in prompt:
            return "Go east."
        return "Score: 6" if "Score: N" in prompt else next(moves)

    run = scripted(server, "grid", ".S.G", "lats", answer, breadth=4)
    first = tree_of(run, 2)
    assert {n["action"]: n["value"] for n in first.values() if n["parent"]} == {
        "west": 0.55,
        "east": 0.425,
    }
    assert steps_of(run)[1].why.feedback
    assert "Lesson from an earlier attempt: Go east." in run.calls().prompt.iloc[-1]
    assert (run.summary()["status"], steps_of(run)[-1].why.round) == ("solved", 2)


@pytest.mark.parametrize("method", ["bfs", "ucs", "astar", "beam"])
def test_a_tie_says_how_many_tied(method):
    run = exact(
        ".....\n.....\n..S..\n.....\n....G", method, **{"width": 3} if method == "beam" else {}
    )
    ties = 0
    for number, step in enumerate(steps_of(run)):
        if step.why.tie:
            waiting = [n for n in tree_of(run, number - 1).values() if n["status"] == "open"]
            figure = "depth" if method == "bfs" else "value"
            edge = tree_of(run)[str(step.change.focus[-1])][figure]
            assert f"A tie between {[n[figure] for n in waiting].count(edge)} " in step.why.sentence
            ties += 1
    assert ties

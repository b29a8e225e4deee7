import math

import pytest

import searchlens
from searchlens.branching import last_step_in_play
from searchlens.location import open_database
from storage.runs import find_run
from tests.support import plain, steps_of, tree_of

# Those that list all the moves of a grid's start at once, and then choose.
CHOOSERS = [
    method["name"]
    for method in searchlens.list_methods()
    if "grid" in method["tasks"]
    and method["family"] not in ("No search", "Depth-first")
    and method["name"] not in ("ab-mcts", "code-world-model")
]


@pytest.fixture
def run():
    """Step 1 expands the start, 2 values its children, and 3 keeps five of the eight."""
    return searchlens.run("game24", method="tot-bfs", model="sim:1.0")


def with_status(run, at, status):
    return [id for id, node in tree_of(run, at).items() if node["status"] == status]


def test_a_changed_value_changes_the_cut(run):
    loser = with_status(run, 3, "pruned")[0]
    assert tree_of(searchlens.branch(run, 2, values={loser: 99}))[loser]["status"] == "expanded"


def test_a_value_set_before_evaluation_holds(run):
    assert tree_of(searchlens.branch(run, 1, values={1: 7.5}))["1"]["value"] == 7.5


@pytest.mark.parametrize("at", [1, 2, 3])
def test_a_forced_node_is_expanded_even_after_the_cut(run, at):
    loser = with_status(run, 3, "pruned")[0]
    assert tree_of(searchlens.branch(run, at, force=loser))[loser]["status"] == "expanded"


@pytest.mark.parametrize("method", searchlens.list_methods(), ids=lambda entry: entry["name"])
def test_every_method_stays_out_of_a_pruned_node(method):
    run = searchlens.run(method["tasks"][0], method=method["name"], model="sim:1.0", max_steps=150)
    born = next(n for n in range(9) if "1" in tree_of(run, n))
    tree, before = tree_of(searchlens.branch(run, born, prune=1)), tree_of(run, born)
    assert tree["1"]["status"] == "pruned"
    assert not any(node["parent"] == "1" for id, node in tree.items() if id not in before)


@pytest.mark.parametrize("method", ["cot-sc", "best-of-n", "ab-mcts"])
def test_forcing_any_move_of_an_attempt_makes_it_the_answer(method):
    run = searchlens.run("word-problem", method=method, model="sim:0.5")
    tree = tree_of(run, 1)
    for first in [id for id, node in tree.items() if node["parent"] == "0"]:
        end = first
        while below := [id for id, node in tree.items() if node["parent"] == end]:
            [end] = below
        assert steps_of(searchlens.branch(run, 1, force=first))[-1].change.focus == [int(end)]


@pytest.mark.parametrize("method", CHOOSERS)
def test_every_method_takes_a_forced_node_next(method):
    run = searchlens.run("grid", "......\n..S..G\n......", method=method, model="exact")
    born = next(n for n in range(9) if "4" in tree_of(run, n))
    assert tree_of(run, born)["4"]["action"] == "west"
    later = steps_of(searchlens.branch(run, born, force=4))[born + 2 :]
    assert (
        next(s for s in later if s.change.phase in ("select", "simulate", "prune")).change.focus[0]
        == 4
    )


def test_astar_goes_around_a_pruned_cell():
    run = searchlens.run("grid", "S.G\n...", method="astar", model="exact")
    assert searchlens.branch(run, 4, prune=1).summary()["cost"] == 4


def test_a_setting_takes_effect_after_the_fork(run):
    branch = searchlens.branch(run, 2, settings={"width": 1})
    assert len(with_status(branch, 4, "open")) == 1
    assert branch.summary()["settings"]["width"] == 1


def test_a_new_model_answers_after_the_fork(run):
    branch = searchlens.branch(run, 3, model="sim:0.5")
    calls = branch.calls()
    assert set(calls[calls.step <= 3].model) == {"sim:1.0"}
    assert set(calls[calls.step > 3].model) == {"sim:0.5"}
    assert searchlens.branch(run, 3, model="exact").summary()["simulated"]


def test_an_edited_reply_takes_effect_in_its_own_step(run):
    branch = searchlens.branch(run, replies={1: "13 - 9 = 4 (left: 4 4 10)"})
    assert branch.summary()["fork_step"] == 0
    assert [node["state"] for node in tree_of(branch, 1).values()] == ["4 9 10 13", "4 4 10"]
    assert branch.calls().source[0] == "edited"


def test_two_edits_of_one_step_add_up(run):
    first = searchlens.branch(run, replies={2: "likely"})
    assert list(searchlens.branch(first, replies={3: "**likely**"}).calls().reply[1:3]) == [
        "likely",
        "**likely**",
    ]


def test_an_edited_prompt_is_sent_and_nothing_answered_is_sent_again(server, served):
    run = served()
    prompt = run.calls().prompt[1] + " Be brief."
    server.requests.clear()
    branch = searchlens.branch(run, prompts={2: prompt})
    assert [request["messages"][0]["content"] for request in server.requests] == [prompt]
    assert branch.summary()["new_calls"] == 1


def test_a_fresh_branch_asks_again_after_the_fork_only(server, served):
    run = served()
    later = (run.calls().step > 2).sum()
    server.requests.clear()
    assert (
        searchlens.branch(run, 2, fresh=True).summary()["new_calls"]
        == later
        == len(server.requests)
        > 0
    )


def test_no_run_sees_anothers_steps_after_the_fork(run, db, tmp_path):
    left = searchlens.branch(run, 2, values={1: 111})
    right = searchlens.branch(run, 2, values={2: 222})
    late = searchlens.branch(left, 5, values={3: 333})
    early = searchlens.branch(left, 1, values={4: 444})
    expected = {run: set(), left: {111}, right: {222}, late: {111, 333}, early: {444}}
    before = {member: plain(searchlens.show(member)) for member in expected}

    open_database().close()
    restarted = tmp_path / "restarted.db"
    restarted.write_bytes(db.read_bytes())
    for member, marks in expected.items():
        shown = searchlens.show(member.id, db=restarted)
        assert plain(shown) == before[member]
        assert {node["value"] for node in shown["tree"]} & {111, 222, 333, 444} == marks
        assert [call["id"] for call in shown["call_log"]] == [
            str(n + 1) for n in range(shown["calls"])
        ]
        assert len(shown["tree"]) == shown["nodes"]


def test_infinity_and_nan_survive(run):
    frame = searchlens.branch(run, 2, values={1: math.inf, 2: "-inf", 3: math.nan}).nodes()
    assert [str(value) for value in frame.value[1:4]] == ["inf", "-inf", "nan"]


def test_a_change_after_the_end_says_that_it_came_too_late(run):
    branch = searchlens.branch(run, run.summary()["steps"], values={1: 5})
    assert branch.summary()["status"] == "solved"
    assert "branch at an earlier step" in steps_of(branch)[-1].why.sentence


def test_the_suggested_fork_is_before_the_cut_that_settled_a_node(run):
    info = find_run(open_database(), run.id)
    for status in ("pruned", "open"):
        node = int(with_status(run, 3, status)[0])
        assert last_step_in_play(open_database(), info, info.steps, node) == 2
    assert last_step_in_play(open_database(), info, 1, 1) == 1


@pytest.mark.parametrize(
    ("at", "edit", "cause"),
    [
        (None, {"prune": 1}, "--at STEP"),
        (99, {}, "no step 99"),
        (-1, {}, "no step -1"),
        (1, {"prune": 20}, "no node '20' at step 1. Its nodes are 0 to 8"),
        (1, {"values": {1: "high"}}, "A value must be a number"),
        (None, {"replies": {9999: ""}}, "no call '9999'"),
        (2, {"replies": {1: ""}, "prune": 1}, "Branch with the call first"),
        (1, {"settings": {"width": 0}}, "width must be"),
        (1, {"model": "gpt"}, "Unknown model 'gpt'"),
    ],
)
def test_a_bad_branch_is_refused_and_leaves_no_run(run, at, edit, cause):
    with pytest.raises(searchlens.BadInput, match=cause):
        searchlens.branch(run, at, **edit)
    assert len(searchlens.runs()) == 1


def test_numbers_taken_from_a_frame_are_numbers(run):
    step = run.calls().step.iloc[1]
    assert searchlens.branch(run, step, prune=step, pause_at=step + 1).summary()["steps"] == 3
    assert len(run.nodes(at=step)) == 9
    assert searchlens.run("cube", method="lats", seed=step).summary()["seed"] == 2

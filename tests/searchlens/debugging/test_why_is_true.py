"""Runs in which an easy diagnosis would be false."""

import json

import pytest

import searchlens
from tests.diagnosis_check.sample import check
from tests.support import scripted, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")


@pytest.mark.parametrize(
    ("task", "options", "cause", "step", "words"),
    [
        ("blocksworld", {"method": "rap", "seed": 6}, "transition", 8, "really leads to"),
        ("grid", {"method": "rap", "model": "sim:0.7", "seed": 10}, "transition", 8, "“(1, 1)”"),
        (
            "cube",
            {"method": "tot-bfs", "model": "sim:0.7", "seed": 14, "settings": {"width": 2}},
            "policy",
            7,
            "would have been a good move",
        ),
        ("game24", {"method": "rap", "model": "sim:0.9", "max_calls": 10}, "budget", 4, "is good"),
        ("knowledge-graph", {"method": "q-star"}, "policy", 14, "“take Dunwick” would have"),
        ("shop", {"method": "rap"}, "transition", 48, "Chosen: colour brown, size 42"),
        ("code", {"method": "q-star"}, "evaluator", 22, "which had no value either"),
        ("game24", {"method": "mc-dml"}, "search", 117, "1 visit, against 13"),
    ],
)
def test_the_cause_and_its_repair_stand_up_to_brute_force(task, options, cause, step, words, db):
    found, tested, false_claim = check(searchlens.run(task, **options), db.parent)
    assert (found["cause"], found["lost_at"]) == (cause, step) and words in found["explanation"]
    assert tested and found["fix_run"] and not false_claim


def test_a_value_that_a_bad_rollout_lowered_is_not_the_evaluators_fault():
    settings = {"iterations": 2, "policy": "batch", "breadth": 3}
    run = searchlens.run("game24", method="lats", model="sim:1.0", settings=settings)
    call = next(c for c in searchlens.show(run)["call_log"] if c["step"] == 4)
    spoiled = searchlens.branch(run, replies={call["id"]: "I see no move."})
    found = searchlens.why(spoiled, fix=True)
    assert (found["cause"], found["call"], found["fix_status"]) == ("policy", call["id"], "solved")
    assert "came from a rollout" in found["explanation"]


def test_a_map_too_big_for_the_truth_is_lost_to_the_budget():
    rows = ["." * 1024] * 1024
    text = "\n".join(["S" + rows[0][1:], *rows[2:], rows[0][1:] + "G"])
    run = searchlens.run("grid", text, method="astar", model="exact", max_steps=50)
    found = searchlens.why(run, fix=False)
    assert found["cause"] == "budget" and "good" not in found["explanation"]


def test_the_reason_is_given_where_the_truth_is_too_expensive():
    [text] = searchlens.generate("blocksworld", 1, 3, settings={"blocks": 9})
    run = searchlens.run("blocksworld", text, method="tot-bfs", model="sim:0.5")
    found = searchlens.why(run, fix=False)
    assert run.summary()["status"] == "failed"
    assert found["cause"] is None and "too expensive to compute" in found["explanation"]


def test_a_traced_run_that_has_not_ended_is_not_lost():
    with searchlens.trace("mine", task="game24", input="2 3 5 12") as t:
        root = t.node("2 3 5 12")
        t.select(t.node("5 6 12", parent=root, action="2 * 3 = 6"))
        t.node("12 30", parent=1, action="5 * 6 = 30")
        found = searchlens.why(t.id)
    assert found["cause"] is None and "not failed yet" in found["explanation"]


def tree_log(folder, data, parents):
    nodes = {str(n): {"id": n, "data": each, "selected_edge": None} for n, each in enumerate(data)}
    edges = {
        str(n): {"id": n, "source": parent, "target": n + 1, "data": {"Q": 0.5}}
        for n, parent in enumerate(parents)
    }
    (file := folder / "log.json").write_text(
        json.dumps({"logs": [{"nodes": nodes, "edges": edges}]})
    )
    [run] = searchlens.import_file(file, task="game24", input="2 2 2 3")
    return run


def test_a_logged_state_of_several_fields_is_read_by_the_one_that_is_the_state(tmp_path):
    moves = ["2 * 2 = 4 (left: 2 3 4)", "2 * 4 = 8 (left: 3 8)", "3 * 8 = 24 (left: 24)"]
    data = [
        {"input": "2 2 2 3", "current": state, "history": moves[:n]}
        for n, state in enumerate(["2 2 2 3", "2 3 4", "3 8", "24"])
    ]
    run = tree_log(tmp_path, data, [0, 1, 2])
    assert set(searchlens.stats(run)["truth"].values()) == {"optimal"}
    assert searchlens.why(run)["cause"] is None


def test_nodes_that_a_log_leaves_empty_are_unknown(tmp_path):
    run = tree_log(tmp_path, [{"state": "2 2 2 3"}, {}, {}, {}], [0, 0, 0])
    assert "impossible" not in searchlens.stats(run)["truth"].values()
    found = searchlens.why(run)
    assert found["cause"] is None and "the log does not contain" in found["explanation"]


@pytest.mark.parametrize(
    ("steps", "numbers"), [("Steps:\n9 - 2 = 7 (left: 5 7 10)\n", "2 5 9 10"), ("", None)]
)
def test_a_puzzle_is_not_guessed_from_a_wrong_answer(steps, numbers, tmp_path):
    record = {"idx": 0, "ys": [f"{steps}Answer: (7 - 5) * 10 + 7 = 24\n"], "infos": [{"r": 0}]}
    (file := tmp_path / "log.json").write_text(json.dumps([record]))
    [run] = searchlens.import_file(file)
    assert tree_of(run)["0"]["state"] == numbers
    assert searchlens.why(run)["cause"] != "unsolvable"


def test_a_right_step_in_other_words_than_the_known_solution_is_not_blamed(server):
    reply = "Twice six is twelve.\nTwelve and one make fourteen.\nAnswer: 14"
    run = scripted(server, "word-problem", "What is 2 * 6 + 1?\n#### 13", "cot", lambda _: reply)
    found = searchlens.why(run, solution=["2 * 6 = 12", "12 + 1 = 13", "Answer: 13"])
    assert found["cause"] is None and "has the text “2 * 6 = 12”" in found["explanation"]


def test_a_false_formula_that_has_a_good_moves_numbers_is_the_policys_fault(server):
    run = scripted(server, "game24", "4 9 10 13", "io", lambda _: "13 + 9 - 10 - 4 = 4")
    assert searchlens.why(run, fix=False)["cause"] == "policy"


@pytest.mark.parametrize(
    ("task", "text", "states"),
    [
        ("game24", "1 3 4 6", ["1 3 4 6", "0.75 1 6", "0.25 6", "24"]),
        ("game24", "3 3 8 8", ["3 3 8 8", "2.667 3 8", "0.3333333333333335 8", "24.0"]),
        ("word-problem", "How many?\n#### 21", ["How many?", "7 * 3 = 21", "Answer: 21"]),
    ],
)
def test_a_right_search_that_logs_only_its_states_is_solved(task, text, states, tmp_path):
    rows = [f"{n + 1},{n or ''},{state}" for n, state in enumerate(states)]
    (file := tmp_path / "nodes.csv").write_text("\n".join(["id,parent,state", *rows]))
    [run] = searchlens.import_file(file, task=task, input=text)
    assert run.summary()["status"] == "solved"
    assert "impossible" not in searchlens.stats(run)["truth"].values()

"""The two searches that take a heuristic as code."""

import codecs

import pytest

import searchlens
from engine.methods.autohd.source import example_for
from engine.sandbox import Sandbox, system
from searchlens.location import open_database
from searchlens.running.create import make_spec, start_run
from tests.engine.methods.autohd.cases import MISPLACED, heuristics_of, returning, search
from tests.support import steps_of, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")

MANHATTAN = returning("abs(state[0] - goal[0]) + abs(state[1] - goal[1])")
DETOUR = "S.#...#\n..#.#.#\n....#.G\n.####..\n......."


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        # a and b are misplaced; a is two levels below its place, and b one.
        ("blocksworld", None, 2 + 2 + 1),
        ("game24", "4 9 10 13", 0),
        ("game24", "3 3 8 8", 0),
        ("game24", "1 1 1 1", 20),
        ("cube", "R", 4),
        ("cube", "R U", 6),
    ],
)
def test_the_papers_examples_give_hand_worked_values(name, text, value):
    run = searchlens.run(name, text, method="autohd-greedy", model="exact", pause_at=1)
    assert tree_of(run)["0"]["h"] == value


def test_a_star_with_the_textbook_heuristic_takes_the_textbook_steps(tmp_path):
    ours = search(tmp_path, MANHATTAN, "grid", DETOUR)
    textbook = searchlens.run("grid", DETOUR, method="astar", model="exact")
    assert tree_of(ours) == tree_of(textbook)
    assert (ours.summary()["status"], ours.summary()["calls"]) == ("solved", 0)


def test_greedy_stops_when_it_makes_the_goal_and_a_star_when_it_takes_it(tmp_path):
    # The goal is one move away, and looks worse than anything else.
    code, corridor = returning("100 * (state == goal)"), "....SG"
    greedy = search(tmp_path, code, "grid", corridor, "greedy").summary()
    a_star = search(tmp_path, code, "grid", corridor).summary()
    assert (greedy["expanded"], a_star["expanded"]) == (1, 5)
    assert greedy["cost"] == a_star["cost"] == 1


def test_the_budget_counts_expansions(tmp_path):
    summary = search(tmp_path, returning(0), "cube", "R U F R U", "greedy", budget=7).summary()
    assert (summary["status"], summary["expanded"]) == ("failed", 7)
    assert "limit of 7 nodes" in summary["message"]


@pytest.mark.parametrize("method", ["autohd-greedy", "autohd-astar"])
def test_several_solutions_are_different_and_each_is_judged(method):
    run = searchlens.run(
        "game24", "1 2 3 4", method=method, model="exact", settings={"solutions": 5}
    )
    answers = run.summary()["solutions"]
    assert len({tuple(answer["solution"]) for answer in answers}) == 5
    for answer in answers:
        assert searchlens.judge("game24", "1 2 3 4", answer=answer["solution"])["correct"]


def test_one_accepted_solution_among_invented_ones_is_enough(server, tmp_path):
    moves = {
        "1 1 4 6": "1 + 1 = 2\n1 * 1 = 1",
        "2 4 6": "2 + 4 = 6",
        "6 6": "6 + 6 = 12",
        "1 4 6": "1 * 4 = 4",
        "4 6": "4 * 6 = 24",
    }
    left = {"1 + 1": "2 4 6", "2 + 4": "6 6", "6 + 6": "24", "1 * 1": "1 4 6"}
    left |= {"1 * 4": "4 6", "4 * 6": "24"}

    def answer(prompt, body):
        outcomes = [
            after for move, after in left.items() if f"{move} =" in prompt.split("Now:")[-1]
        ]
        now = prompt.split("Now: ")[1].splitlines()[0]
        return outcomes[0] if "just the numbers left" in prompt else moves[now]

    def run(solutions, file):
        options = {"model": "openai:stand-in", "base_url": server.url}
        settings = {"solutions": solutions, "heuristic": file}
        return searchlens.run(
            "game24", "1 1 4 6", method="autohd-greedy", settings=settings, **options
        )

    server.answer = answer
    (file := tmp_path / "h.py").write_text(returning("len(state)"))
    assert run(1, file).summary()["status"] == "failed"
    several = run(2, file).summary()
    assert [answer["correct"] for answer in several["solutions"]] == [False, True]
    assert (several["status"], several["solution"][-1]) == ("solved", "4 * 6 = 24")


def test_the_model_gives_moves_and_outcomes_and_never_a_value():
    model = {"policy": "sim:1.0", "transition": "sim:0.99"}
    calls = searchlens.run("blocksworld", method="autohd-astar", model=model).calls()
    assert set(zip(calls.role, calls.model, strict=True)) == set(model.items())


def test_a_task_with_no_data_of_its_own_gives_its_texts(tmp_path):
    blind = searchlens.run("household", method="autohd-greedy", model="exact").summary()
    assert blind["status"] == "failed" and "no heuristic to use" in blind["message"]
    code = returning(
        """-state.count(':') - 20 * ('Holding: mug' in state) - 40 * ('clean' in state)"""
    )
    assert search(tmp_path, code, "household", method="greedy").summary()["status"] == "solved"


def test_a_run_keeps_the_code_and_not_the_path(tmp_path):
    run = search(tmp_path, MISPLACED)
    (tmp_path / "mine.py").unlink()
    assert searchlens.verify(run)["identical"]
    assert str(tmp_path) not in searchlens.export(run, tmp_path / "run.json").read_text()
    [kept] = heuristics_of(run)
    again = searchlens.run(
        "blocksworld", method="autohd-astar", model="exact", settings={"heuristic": kept["id"]}
    )
    assert (kept["code"], again.summary()["digest"]) == (MISPLACED, run.summary()["digest"])


def test_a_branch_can_change_the_heuristic_and_earlier_nodes_keep_their_h(tmp_path):
    run = search(tmp_path, returning(1))
    (tmp_path / "mine.py").write_text(returning(2))
    branch = searchlens.branch(run, 4, settings={"heuristic": tmp_path / "mine.py"})
    early, values = len(tree_of(run, 4)), [node["h"] for node in tree_of(branch).values()]
    assert set(values[:early]) == {1} and set(values[early:]) == {2}
    assert [each["code"] for each in heuristics_of(branch)] == [returning(1), returning(2)]
    assert searchlens.verify(branch)["identical"]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + MISPLACED.replace("\n", "\r\n").encode(),
        MISPLACED.encode("utf-16"),
        MISPLACED.replace("    ", "\t").encode(),
        ("    " + MISPLACED.replace("\n", "\n    ")).encode(),
        f"# café\n{MISPLACED}\nif __name__ == '__main__':\n    print(1)\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (file := tmp_path / "saved.py").write_bytes(saved)
    options = {"method": "autohd-astar", "model": "exact", "settings": {"heuristic": file}}
    assert tree_of(searchlens.run("blocksworld", **options)) == tree_of(search(tmp_path, MISPLACED))


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("\n\ndef heuristic(state, goal)\n    return 0", "mine.py, line 3, is not valid Python"),
        ("def h(state, goal):\n    return 0", "must define heuristic"),
        ("", "must define heuristic"),
        ("heuristic = " + "(" * 5000, "is not valid Python"),
        ("#" * 60_000, "over 50,000 characters"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_heuristic_is_refused_and_nothing_is_stored(tmp_path, code, complaint):
    with pytest.raises(searchlens.BadInput, match=complaint):
        search(tmp_path, code)
    assert searchlens.runs() == []


@pytest.mark.parametrize(
    ("name", "complaint"), [("h9-0", "No cube heuristic"), ("no.py", "Cannot")]
)
def test_an_unknown_heuristic_is_bad_input(cli, name, complaint):
    status, said = cli("run", "cube", "--method", "autohd-astar", "--set", f"heuristic={name}")
    assert status == 2 and complaint in said["error"]


def test_a_failure_ends_the_search_and_says_where(tmp_path):
    run = search(tmp_path, returning("1 / (state['c'] != 'hand')"))
    assert run.summary()["status"] == "failed"
    assert "ZeroDivisionError: division by zero (line 2)" in run.summary()["message"]
    assert heuristics_of(run)[0]["line"] == 2
    assert steps_of(run)[-1].change.patches and searchlens.verify(run)["identical"]


def test_a_heuristic_that_is_always_a_little_slow_runs_out_of_time_too(tmp_path):
    code = "import time\n" + returning("time.sleep(0.02) or 0")
    message = search(tmp_path, code, "grid", "S" + "." * 60 + "G", seconds=0.5).summary()["message"]
    assert "0.5 s" in message


def test_a_heuristic_cannot_change_what_the_next_call_sees(tmp_path):
    vandal = "def heuristic(state, goal):\n    n = len(goal)\n    goal.clear()\n    return n"
    assert {node["h"] for node in tree_of(search(tmp_path, vandal)).values()} == {2}


def test_a_paused_search_leaves_no_process_behind(monkeypatch):
    opened, start = [], Sandbox._load
    monkeypatch.setattr(Sandbox, "_load", lambda self: opened.append(self) or start(self))
    searchlens.verify(searchlens.run("cube", method="autohd-astar", model="exact", pause_at=5))
    assert [sandbox._process for sandbox in opened] == [None, None]


def test_with_no_sandbox_only_our_own_examples_run(tmp_path, monkeypatch):
    monkeypatch.delenv("SEARCHLENS_UNCONFINED", raising=False)
    monkeypatch.setattr(system, "_probe", lambda: "it has no walls")
    assert search(tmp_path, example_for("cube").code, "cube").summary()["status"] == "solved"
    with pytest.raises(searchlens.BadInput, match="cannot confine"):
        search(tmp_path, MISPLACED)


def test_with_no_heuristic_it_is_refused_where_any_answer_looks_like_a_goal(tmp_path):
    with pytest.raises(searchlens.BadInput, match=r"no heuristic for calculator.*heuristic=FILE"):
        searchlens.run("calculator", method="autohd-astar")
    [listed] = [m for m in searchlens.list_methods() if m["name"] == "autohd-greedy"]
    assert "word-problem" in listed["cannot"] and "household" in listed["tasks"]
    file = {"tasks": ["game24", "tool-use"], "methods": "autohd-greedy"}
    [skipped] = searchlens.estimate_sweep(file)["skipped"]
    assert "no heuristic for tool-use" in skipped
    (mine := tmp_path / "mine.py").write_text(returning("-len(state)"))
    for settings in ({"heuristic": mine}, {"evaluator": "distance"}):
        run = searchlens.run("calculator", method="autohd-greedy", settings=settings, max_steps=4)
        assert run.summary()["steps"] == 4


def test_a_stored_run_with_no_heuristic_still_resumes_verifies_and_branches():
    spec = make_spec("calculator", None, "autohd-greedy", "sim", 0, {})
    run = searchlens.resume(start_run(open_database(None), spec).id)
    assert run.summary()["status"] == "failed" and searchlens.verify(run)["identical"]
    assert searchlens.branch(run, 2, settings={"budget": 1}).summary()["status"] == "failed"

import json
import re

import pytest

import searchlens
from engine.methods.searchbench import NAMES, assembly, examples, failures
from engine.methods.searchbench import simulated as programming
from engine.tasks.searchbench import TASKS
from tests.engine.methods.searchbench.cases import (
    BEST_COST,
    GOOD,
    changed,
    fenced,
    replying,
    tries_of,
    verdict_of,
)
from tests.stand_in import completion
from tests.support import hurried, task, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")
BEST = task("traffic").optimum().elements
PRACTICE = examples.practice_instance(type(task("traffic")), 0)
INITIALIZE = fenced(assembly.initialize(task("traffic").data))


@pytest.mark.parametrize("kind", TASKS, ids=lambda kind: kind.name)
def test_all_five_methods_run_on_each_type(kind):
    for method in NAMES:
        perfect = searchlens.run(kind.name, method=method, model="sim:1.0")
        assert verdict_of(perfect)["optimal"], (method, perfect.summary()["message"])
        faulty = searchlens.run(kind.name, method=method, model="sim:0.5", settings=hurried(method))
        verdict = verdict_of(faulty)
        assert verdict["feasible"] == (verdict["failure"] not in failures.ALL_CLASSES)
        assert faulty.summary()["simulated"]


def test_the_simulated_models_faults_really_fail_in_every_way():
    unseen, seeds = {None, *failures.CLASSES, failures.RUN_TIME_ERROR}, iter(range(300))
    while unseen:
        options = {"model": "sim:0.6", "seed": next(seeds), "settings": {"seconds": 0.3}}
        run = searchlens.run("traffic", method="sb-astar", **options)
        unseen.discard(verdict_of(run)["failure"])


@pytest.mark.parametrize("kind", TASKS, ids=lambda kind: kind.name)
def test_each_of_its_faults_takes_hold_in_each_types_program(kind):
    body, code = assembly.particulars(kind.name), assembly.program(task(kind.name))
    assert programming.GUARD.search(body)
    assert programming._returning(body, "is_goal", programming._loosened) != body
    assert programming._returning(body, "heuristic", programming._inflated) != body
    assert all(old in code for old, _ in programming.SLIPS)
    assert all(old in assembly.LOOP for habit in programming.HABITS for old, _ in habit)


@pytest.mark.parametrize(
    ("reply", "failure", "tests", "words"),
    [
        (fenced("print([(3, 1), (1, 2)])"), "not feasible", [True] * 3, "not beside"),
        (fenced(changed("return path", "return None")), "returned None", [True, False], "without"),
        (fenced("print('No solution found.')"), "returned None", [True, False], "without"),
        (fenced("import math\nwhile True:\n    x = 1"), "killed", [False], "0.5 s"),
        (fenced("import math\nx = [0] * 10**10"), "killed", [False], "memory"),
        (fenced(changed("return path", "return g")), "wrong type", [True, False], "13"),
        (fenced(changed("return path", "return set(path)")), "wrong type", [True, False], "a set"),
        (fenced("print([(3, 1), 'up'])"), "wrong type", [True, True, False], "Element 2"),
        (fenced("def solve():\n    pass\nprint(solve())"), "incomplete", [True, False], "line 2"),
        (completion(f"```python\n{GOOD[:900]}", "length"), "incomplete", [False], "token limit"),
        ("I would use A*.", "incomplete", [], "no program"),
        (fenced(changed("while queue:", "while queue")), "did not compile", [False], "line"),
        (fenced(changed("import heapq", "")), "run-time error", [False], "NameError"),
        (fenced("import os\nprint(os.listdir('/'))"), "run-time error", [False], "forbids"),
    ],
)
def test_each_failure_falls_in_its_class(server, reply, failure, tests, words):
    run = replying(server, "sb-code", reply, seconds=0.5 if "True" in reply else 5)
    assert verdict_of(run)["failure"] == failure
    assert words in run.summary()["message"]
    assert tries_of(run)[0]["tests"] == [*tests, None, None, None][:3]


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "if __name__ == '__main__':\n    print(a_star())",
        "path = a_star()\nprint('Path:', path)\nprint('Moves:', len(path))",
        "print(initialize()[0])\nprint(f'The best path is {a_star()}.')",
        "print([list(cell) for cell in a_star()])\nraise SystemExit",
        "print('Moves:', a_star())\nprint('The town:', initialize()[0])",
        "for cell in a_star():\n    print(cell)",
        "import json\nprint(json.dumps(a_star()))",
        "import sys\nsys.stdout.write(str(a_star()))\ndel a_star",
    ],
)
def test_a_programs_answer_is_found_however_it_gives_it(server, ending):
    run = replying(server, "sb-astar", fenced(changed(assembly.CALL, ending)))
    assert verdict_of(run)["optimal"]


def test_a_program_is_found_unfenced_or_in_several_blocks(server):
    head, tail = GOOD.split("def a_star")
    for reply in [
        f"{GOOD}\n\nThis prints the path.",
        f"{fenced(head)}\n{fenced('def a_star' + tail)}\n```\n[(0, 0)]\n```",
        f"<think>{fenced('import no')}</think>{fenced(changed('heappop', 'x'))}{fenced(GOOD)}",
    ]:
        assert verdict_of(replying(server, "sb-code", reply))["optimal"], reply


def test_constants_outside_a_function_are_kept(server):
    constant = changed("first_last_row = 0", "first_last_row = FIRST")
    assert verdict_of(replying(server, "sb-code", fenced("FIRST = 0") + fenced(constant)))[
        "optimal"
    ]
    second = INITIALIZE.replace("def ", "FIRST = 0\ndef ").replace("row = 0", "row = FIRST")
    assert verdict_of(replying(server, "sb-msmt", fenced(GOOD), second))["optimal"]


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("8_puzzle", "Answer: [6, 1]\n\nThe cost of the solution is 2.\nRow 1: [9, 8]", [6, 1]),
        ("8_puzzle", "[6, 1]\nCost of this solution: 2", [6, 1]),
        ("8_puzzle", r"Answer: $\boxed{\left[6,\ 1\right]}$", [6, 1]),
        ("8_puzzle", "Move 6, then 1, then 3 and finally 9.", [6, 1, 3, 9]),
        ("coin_exchange", "Answer: 16 + 10 + 19", [16, 10, 19]),
        ("city_directed_graph", "Answer: N-R-T", ["N", "R", "T"]),
        ("water_jug", "Add the 5-litre jug to bucket 2 three times.", [("+", 5, 2)] * 3),
        (
            "traffic",
            "[(3, 1), (2, 1)]\nThis solution is the way from (3, 1) to (1, 2).",
            [(3, 1), (2, 1)],
        ),
    ],
)
def test_answers_are_read_as_models_write_them(name, text, read):
    assert task(name).read_answer(text) == read


def test_an_answer_in_words_is_read_and_played_to_its_first_broken_rule(server):
    prose = "Start at (3, 1), go up to (2, 1), and then (1, 1) and (1, 2)."
    run = replying(server, "sb-text", prose)
    assert run.summary()["solution"] == [[3, 1], [2, 1], [1, 1], [1, 2]]
    assert "Element 3, (1, 1), breaks a rule, as that cell is closed" in run.summary()["message"]
    last = list(tree_of(run).values())[-1]
    assert (last["action"], last["status"], last["state"]) == ("to (1, 1)", "rejected", None)


def test_an_answer_that_cannot_be_read_says_so(server, cli):
    run = replying(server, "sb-text", "That is a hard one.")
    assert (verdict_of(run)["failure"], run.summary()["unparsed"]) == ("unreadable", 1)
    cut_off = replying(server, "sb-cot", completion("Move 1: to (2, 1)\nMove 2: to", "length"))
    assert verdict_of(cut_off)["failure"] == "incomplete"
    status, result = cli("judge", "traffic", "--answer", "That is a hard one.")
    assert status == 2 and "cannot be read" in result["error"]
    for written in (repr(BEST), f"```python\n{BEST}\n```", json.dumps(f"It is {BEST}.")):
        assert cli("judge", "traffic", "--answer", written)[1]["optimal"]


def test_msmt_retries_stage_one_and_then_asks_only_for_initialize(server):
    for_practice = assembly.program(PRACTICE)
    broken = [for_practice.replace("return path", "return g"), "def a_star():\n    return []"]
    meddling = f"{INITIALIZE}\n{fenced('def a_star(): return None')}"
    run = replying(server, "sb-msmt", *map(fenced, [*broken, for_practice]), meddling)
    tries, tree = tries_of(run), tree_of(run)
    assert [(t["stage"], t["number"], t["failure"]) for t in tries] == [
        (1, 1, "wrong type"),
        (1, 2, "incomplete"),
        (1, 3, None),
        (2, 1, None),
    ]
    assert [tree[t["node"]]["parent"] for t in tries] == ["0", "0", "0", "3"]
    assert tries[-1]["code"] == GOOD
    assert (run.summary()["cost"], verdict_of(run)["optimal"]) == (BEST_COST, True)
    first, *_, second = (request["messages"][-1]["content"] for request in server.requests)
    assert PRACTICE.scene() in first and task("traffic").scene() not in first
    assert for_practice in second and task("traffic").scene() in second


def test_the_unit_tests_pass_a_wrong_answer_of_the_right_type(server):
    wrong = fenced(changed("return path", "return [(9, 9)]"))
    run = replying(server, "sb-msmt", wrong, INITIALIZE, practice=None, second_tries=3)
    assert [each["tests"] for each in tries_of(run)] == [[True] * 3] * 2
    assert verdict_of(run)["failure"] == "not feasible"


def test_msmt_gives_up_after_its_tries_and_may_retry_stage_two(server):
    run = replying(server, "sb-msmt", *[fenced(changed("while queue:", "while"))] * 2, tries=2)
    assert (len(tries_of(run)), verdict_of(run)["failure"]) == (2, "did not compile")
    slip = fenced("def initialize(:\n    return 1")
    run = replying(server, "sb-msmt", fenced(GOOD), slip, INITIALIZE, second_tries=2)
    assert [each["failure"] for each in tries_of(run)] == [None, "did not compile", None]


@pytest.mark.parametrize("kind", TASKS, ids=lambda kind: kind.name)
def test_examples_come_from_the_other_categories_unless_the_same_is_asked_for(kind):
    others = examples.example_types(kind, False, 4)
    assert len({each.category for each in others} - {kind.category}) == len(others) == 4
    mixed = examples.example_types(kind, True, 4)
    assert len(mixed) == 4 and kind not in mixed and mixed[-1].category == kind.category


def test_a_prompt_has_four_examples_and_nothing_of_the_published_answer():
    record = json.loads(task("traffic").example) | {"opt_solution_cost": "4242"}
    text = json.dumps(record | {"opt_solution": "[[4242]]", "problem_statement": "4242"})
    for method, mark in [("sb-cot", r"(?m)^Answer: \["), ("sb-astar", r"def a_star\(")]:
        shown = searchlens.show(searchlens.run("traffic", text, method=method, model="sim:1.0"))
        assert len(re.findall(mark, shown["call_log"][0]["prompt"])) == 4
        assert "4242" not in shown["call_log"][0]["prompt"]
        assert (shown["verdict"]["published_cost"], shown["verdict"]["optimal"]) == (4242, True)


def test_edited_code_runs_in_a_branch(server, cli, tmp_path):
    run = replying(server, "sb-msmt", fenced(changed("and len(seen) == 3", "")), INITIALIZE)
    assert (verdict_of(run)["feasible"], verdict_of(run)["correct"]) == (True, False)
    (file := tmp_path / "mended.py").write_text(GOOD)
    _, branch = cli("branch", run.id, "--program", f"2={file}")
    assert (branch["name"], branch["verdict"]["optimal"]) == ("stage 2, try 1 edited", True)
    assert len(server.requests) == 2 and searchlens.verify(branch["id"])["identical"]
    for node, code, words in [(9, GOOD, "Choose from: 1, 2"), (2, " ", "empty")]:
        with pytest.raises(searchlens.BadInput, match=words):
            searchlens.branch(run, programs={node: code})


def test_the_exact_model_is_refused():
    with pytest.raises(searchlens.BadInput, match="cannot write programs"):
        searchlens.run("traffic", method="sb-msmt", model="exact")

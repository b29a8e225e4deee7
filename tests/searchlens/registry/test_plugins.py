import json
import os
import re
import subprocess

import pytest

import searchlens
from engine.registry import PLUGGED_IN
from tests.support import COMMAND, ROOT

JUGS, CLIMB = ROOT / "examples" / "jugs.py", ROOT / "examples" / "hill_climbing.py"
MANUAL = (ROOT / "docs/how-to/plug-ins.md").read_text("utf-8")
SHORT = re.findall(r"```python\n(.*?)```", MANUAL, re.S)[2]


@pytest.fixture(autouse=True)
def unplugged(monkeypatch):
    for kind in PLUGGED_IN:
        monkeypatch.setitem(PLUGGED_IN, kind, [])


def command(*words, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, words), "--json"],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    return json.loads(done.stdout), done.stderr


def test_a_task_and_a_method_of_ones_own_appear_and_work_everywhere(cli):
    plugins = ["--plugin", JUGS, "--plugin", CLIMB]
    methods = {entry["name"]: entry for entry in cli("list", "methods", *plugins)[1]}
    assert {"jugs", "word-problem"} <= set(methods["hill-climbing"]["tasks"])
    assert "jugs" in methods["rap"]["tasks"]
    assert "evaluate(children)" in "".join(methods["hill-climbing"]["pseudocode"])
    _, best = cli(*plugins, "run", "jugs", "--method", "bfs", "--model", "exact")
    assert (best["status"], best["cost"]) == ("solved", 6)
    assert cli("judge", "jugs", "--answer", json.dumps(best["solution"]))[1]["optimal"] is True
    _, run = cli(
        "run", "jugs", "--method", "hill-climbing", "--model", "sim:1.0", "--set", "policy=naive"
    )
    assert run["status"] == "solved"
    assert searchlens.verify(searchlens.branch(run["id"], 2, prune=1))["identical"]


def test_every_method_that_lists_a_plugged_in_task_solves_it_with_a_perfect_model():
    searchlens.load_plugin(JUGS)
    for method in searchlens.list_methods():
        if "jugs" in method["tasks"]:
            run = searchlens.run("jugs", method=method["name"], model="sim:1.0")
            assert run.summary()["status"] == "solved", method["name"]


def test_without_its_plug_in_a_run_replays_and_says_what_it_needs_to_go_on():
    run, _ = command(
        "run", "jugs", "--method", "lats", "--pause-at", 3, SEARCHLENS_PLUGINS=str(JUGS)
    )
    assert len(searchlens.show(run["id"])["tree"]) > 1
    with pytest.raises(searchlens.BadInput, match="--plugin"):
        searchlens.resume(run["id"])
    searchlens.load_plugin(JUGS)
    assert searchlens.resume(run["id"]).summary()["steps"] > 3


def test_entry_points_load_and_a_broken_one_is_skipped(tmp_path):
    (tmp_path / "my_jugs.py").write_text(JUGS.read_text())
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[searchlens.plugins]\njugs = my_jugs\nlost = nowhere\n")
    tasks, warning = command("list", "tasks", PYTHONPATH=str(tmp_path))
    assert tasks[-1]["name"] == "jugs"
    assert "No module named 'nowhere'" in warning


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:", "line 2: SyntaxError"),
        ("\n\n1 / 0", "line 3: ZeroDivisionError"),
        ("raise SystemExit", "SystemExit"),
        ("x = 1", "declares nothing"),
        ("TASKS = int", "TASKS must be a list"),
        ("TASKS = [1]", "must list classes"),
        (
            "from searchlens.kit import *\nclass A(Puzzle): name = 'a'\nTASKS = [A]",
            "is_goal, moves",
        ),
        (JUGS.read_text().replace('"jugs"', '"grid"'), "'grid' is already used"),
        (JUGS.read_text().replace("[Move(action", "[(action"), "must return a list of Move"),
        (CLIMB.read_text().replace("yield from evaluate", "evaluate"), "Line 9 must say `yield"),
        (SHORT.replace("[Short()]", "[Short]"), "write Mine()"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_plug_in_names_its_fault_and_adds_nothing(tmp_path, cli, source, message):
    (tmp_path / "mine.py").write_text(source)
    status, result = cli("list", "tasks", "--plugin", tmp_path / "mine.py")
    assert status == 2
    assert message in result["error"]
    assert not any(PLUGGED_IN.values())


@pytest.mark.parametrize(
    ("source", "method", "message"),
    [
        (SHORT, "ts-llm", None),
        (SHORT.replace("1 / (1 +", "-1 / (1 +"), "ts-llm", "a number from 0 to 1"),
        (SHORT.replace("task.describe", "task.goal"), "q-star", "line 9: AttributeError"),
        (SHORT + CLIMB.read_text().replace("return goal", "return 24"), "hill-climbing", "a node"),
    ],
    ids=["works", "range", "raises", "returns"],
)
def test_a_value_function_of_ones_own_is_a_part(tmp_path, cli, source, method, message):
    (tmp_path / "mine.py").write_text(source)
    words = ["--plugin", tmp_path / "mine.py", "--model", "sim:1.0", "--set", "policy=naive"]
    status, run = cli("run", "game24", "--method", method, "--set", "evaluator=short", *words)
    assert status == (2 if message else 0)
    assert message in run["error"] if message else run["status"] == "solved"

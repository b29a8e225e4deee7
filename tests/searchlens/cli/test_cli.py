import json
import os
import subprocess
import sys

import pytest

import searchlens
from engine.record.spec import Limits
from searchlens.cli import main
from searchlens.cli.arguments.options import LIMITS
from tests.support import COMMAND, ROOT

SUMMARY = {
    *("id", "task", "method", "model", "simulated", "status", "steps", "nodes", "expanded"),
    *("calls", "new_calls", "solution", "cost", "parent", "digest"),
}


def test_a_whole_session_in_json(cli, tmp_path):
    status, run = cli(
        "run",
        "game24",
        "--input",
        "4 9 10 13",
        "--method",
        "tot-bfs",
        "--model",
        "sim:1",
        "--pause-at",
        2,
    )
    assert (status, run["status"], run["steps"], run["simulated"]) == (0, "paused", 2, True)
    assert run.keys() >= SUMMARY
    done = cli("resume", run["id"][:6])[1]
    assert cli("judge", "game24", "--answer", json.dumps(done["solution"]))[1]["optimal"]
    assert cli("verify", run["id"]) == (
        0,
        {"identical": True, "first_difference": None, "reason": None},
    )
    assert cli("show", run["id"], "--at", 2)[1]["digest"] == run["digest"]

    branch = cli(
        "branch", run["id"], "--at", 2, "--value", "1=inf", "--value", "2=nan", "--prune", 3
    )[1]
    shown = cli("show", branch["id"])[1]
    assert shown["parent"] == run["id"]
    assert [node["value"] for node in shown["tree"][:3]] == [None, "inf", "nan"]
    assert shown["tree"][1].keys() >= {
        "id",
        "parent",
        "action",
        "state",
        "depth",
        "visits",
        "status",
    }
    assert shown["call_log"][0].keys() >= {"id", "step", "node", "role", "prompt", "reply"}

    path = cli("export", branch["id"], "-o", tmp_path / "run.json")[1]["path"]
    [copy] = cli("import", path, "--db", tmp_path / "other.db")[1]
    assert copy["digest"] == branch["digest"]
    assert [listed["id"] for listed in cli("runs")[1]] == [run["id"], branch["id"]]


def test_every_listed_example_runs(cli):
    for task in cli("list", "tasks")[1]:
        words = ["--input", task["example"], "--method", "cot", "--model", "sim:1.0"]
        run = cli("run", task["name"], *words)[1]
        assert run["status"] == ("finished" if task["name"] in ("custom", "writing") else "solved")
        assert len(cli("generate", task["name"], "--count", 3, "--seed", 1)[1]) == 3
    run = cli("run", "grid", "--method", "astar", "--model", "exact")[1]
    assert (run["status"], run["calls"], run["simulated"]) == ("solved", 0, False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run game42 --method bfs", "Did you mean 'game24'"),
        ("run game24", "--method"),
        ("run game24 --method bfs --set width", "KEY=VALUE"),
        ("run game24 --method bfs --model sim:7", "from 0 to 1"),
        ("run game24 --method bfs --model judge=sim", "Unknown role"),
        ("run game24 --method bfs --max-steps many", "max_steps must be a whole number"),
        ("run game24 --method bfs --file nowhere.txt", "Cannot read nowhere.txt"),
        ("show abc123", "There is no run 'abc123'"),
        ("judge cube --answer R", "not JSON"),
        ("judge cube --answer 3", "An answer must be a list"),
        ("generate cube --count -1", "count"),
    ],
)
def test_bad_input_exits_with_2(cli, words, cause):
    status, result = cli(*words.split())
    assert status == 2
    assert cause in result["error"]


def test_an_unreachable_model_exits_with_1_and_names_the_run(cli, dead_url):
    status, run = cli(
        "run",
        "cube",
        "--method",
        "rap",
        "--model",
        "openai:x",
        "--base-url",
        dead_url,
        "--retries",
        0,
    )
    assert (status, run["status"], run["id"]) == (1, "error", searchlens.runs()[0].id)


def test_a_differing_verification_exits_with_1(cli, monkeypatch):
    run = searchlens.run("grid", method="astar", model="exact")
    monkeypatch.setattr("engine.tasks.grid.Grid.heuristic", lambda self, cell: 0)
    assert cli("verify", run.id)[0] == 1


@pytest.mark.parametrize(
    "command",
    [
        "list tasks",
        "list methods",
        "runs",
        "show {}",
        "verify {}",
        "resume {}",
        "generate grid",
        "judge cube --answer []",
    ],
)
def test_each_command_has_words_for_people(command, capsys):
    run = searchlens.branch(searchlens.run("game24", method="tot-bfs"), replies={2: "\x1b[2J"})
    assert main(command.format(run.id).split()) == 0
    printed = capsys.readouterr().out
    assert printed.strip()
    assert "\x1b" not in printed


def test_any_text_prints_and_exports_under_a_windows_code_page(tmp_path):
    text = "≈ × 二十四"
    run = searchlens.branch(
        searchlens.run("game24", method="tot-bfs"), replies={2: text}, name=text
    )
    legacy = os.environ | {
        "PYTHONIOENCODING": "cp1252",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "LC_ALL": "C",
    }

    def output(*words):
        return subprocess.run(
            [*COMMAND, *words], env=legacy, capture_output=True, check=True
        ).stdout

    assert "\\u2248 × \\u4e8c" in output("show", run.id).decode("cp1252")
    assert json.loads(output("show", run.id, "--json"))["call_log"][1]["reply"] == text
    output("export", run.id, "-o", str(tmp_path / "run.json"))
    assert searchlens.import_file(tmp_path / "run.json")[0].calls().reply[1] == text


def test_help_loads_nothing_heavy_and_states_the_real_defaults():
    heavy = {"sqlalchemy", "pandas", "openai", "rich"}
    probe = f"import sys, searchlens.cli as c; c.build_parser(); print({heavy} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", probe], text=True, cwd=ROOT).strip()
        == "set()"
    )
    for name, help in LIMITS.items():
        assert f"(default {getattr(Limits(), name):.0f})" in help


def test_frames_have_their_columns_even_when_empty():
    run = searchlens.run("cube", method="bfs", model="exact", pause_at=2)
    assert (len(run.nodes()), len(run.nodes(at=0)), len(run.calls())) == (10, 1, 0)
    assert {"prompt", "reply"} <= set(run.calls().columns)

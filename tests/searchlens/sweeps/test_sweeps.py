import csv
import re
import signal
import subprocess
import sys
import time

import pytest

import searchlens
from searchlens.cli.sweeps_output import results_words
from searchlens.sweeps.results import rows_of
from tests.stand_in import error, play_game24
from tests.support import COMMAND, ROOT

pytestmark = pytest.mark.usefixtures("in_bulk")
EXAMPLE = ROOT / "examples/sweep.toml"
SMALL = 'tasks = "game24"\nmethods = ["cot", "tot-bfs"]\nseeds = 3\n'
REAL = """tasks = "game24"
methods = [{name = "tot-bfs", settings = {width = 2, breadth = 4, samples = 1}}]
models = "openai:stand-in"
seeds = 8
"""


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "sweep.toml").write_text(text)
        return path

    return write


def digests(runs):
    return [(run["id"], run["status"], run["digest"], run["calls"]) for run in runs]


def wait_until(test):
    deadline = time.monotonic() + 60
    while not test():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_example_gives_the_same_runs_on_all_cores_as_one_by_one(cli, tmp_path):
    status, runs = cli("sweep", EXAMPLE, "--workers", 2, "-o", tmp_path / "runs.csv")
    serial = searchlens.sweep(EXAMPLE, workers=1, db=tmp_path / "serial.db")
    assert status == 0 and len(runs) == 60 and digests(runs) == digests(serial)
    assert {r["settings"]["width"] for r in runs if r["method"] == "tot-bfs"} == {1, 3}
    assert all(run["new_calls"] == run["calls"] > 0 for run in runs + serial)
    assert searchlens.verify(runs[-1]["id"])["identical"]
    with (tmp_path / "runs.csv").open(newline="") as table:
        assert [row["digest"] for row in csv.DictReader(table)] == [r["digest"] for r in runs]


def test_a_second_sweep_makes_only_what_is_new(file):
    first = searchlens.sweep(file(SMALL), workers=1)
    searchlens.open_run(first[0]["id"]).delete()
    path = file(SMALL.replace("3", "4"))
    assert searchlens.estimate_sweep(path)["left"] == 3
    assert sum(run["new_calls"] > 0 for run in searchlens.sweep(path, workers=1)) == 3


def test_the_estimate_is_near_and_calls_no_real_model(file, server, monkeypatch):
    told = searchlens.estimate_sweep(file(SMALL))
    assert told["calls"] == pytest.approx(
        sum(r["calls"] for r in searchlens.sweep(file(SMALL), workers=1)), rel=0.4
    )
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    told = searchlens.estimate_sweep(file(REAL))
    assert told["real_calls"] == told["calls"] > 0 and not server.requests


@pytest.mark.parametrize("workers", [1, 3])
def test_the_budget_holds_and_a_higher_one_pays_for_nothing_twice(file, server, tmp_path, workers):
    options = {"workers": workers, "base_url": server.url}
    limited = REAL + "[limits]\nmax_calls = 20\n"
    cut = searchlens.sweep(file(limited + "[budget]\ncalls = 50"), **options)
    assert 35 < len(server.requests) <= 50 and not all(run["complete"] for run in cut)
    assert len(rows_of(cut)[0]["runs"]) == sum(run["complete"] for run in cut) > 0
    whole = searchlens.sweep(file(limited), **options)
    assert len(whole) == 8 and len(server.requests) == sum(run["calls"] for run in whole)
    assert digests(whole) == digests(
        searchlens.sweep(file(limited), db=tmp_path / "b.db", **options)
    )


def test_ctrl_c_and_a_failing_server_lose_no_reply(file, server):
    server.answer = lambda prompt, body: time.sleep(0.02) or play_game24(prompt)
    words = [*COMMAND, "sweep", file(REAL), "--base-url", server.url, "--workers", "2"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: server.answered > 20)
        process.send_signal(signal.SIGINT)
        assert "no run is repeated" in process.stderr.read()
    paid = len(server.requests)
    server.answer = lambda prompt, body: error(401, "no")
    with pytest.raises(searchlens.ModelFailure, match="no run is repeated"):
        searchlens.sweep(file(REAL), base_url=server.url)
    server.answer, server.requests = lambda prompt, body: play_game24(prompt), []
    runs = searchlens.sweep(file(REAL), base_url=server.url)
    assert process.returncode == 130 and paid + len(server.requests) == sum(
        r["calls"] for r in runs
    )


def test_a_cluster_that_loses_a_worker_gives_a_serial_sweeps_digests(file, server, tmp_path):
    pytest.importorskip("distributed")
    dask, started = [sys.executable, "-m", "dask"], []

    def start(*words):
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        started.append(
            subprocess.Popen([*dask, *words, *quiet], stderr=subprocess.PIPE, text=True, cwd=ROOT)
        )
        return started[-1]

    def answer(prompt, body):
        # Both workers are in the middle of a run when two first calls are open at once.
        if "Moves so far" not in prompt and doomed.poll() is None:
            wait_until(lambda: server.in_flight > 1 or doomed.poll() is not None)
            if server.answered > 20:
                doomed.kill()
                doomed.wait()
            time.sleep(0.1)
        return play_game24(prompt)

    try:
        log = start("scheduler", "--port", "0").stderr
        address = next(m[0] for line in log if (m := re.search(r"tcp://127.0.0.1:\d+", line)))
        alone = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
        for doomed in (start(*alone), start(*alone)):
            next(line for line in doomed.stderr if "Registered to" in line)
        path = file(
            REAL.replace('"openai:stand-in"', '["openai:stand-in"]') + "[limits]\nconcurrency = 1"
        )
        server.answer = answer
        runs = searchlens.sweep(path, cluster=address, base_url=server.url)
        assert doomed.returncode == -signal.SIGKILL
    finally:
        for process in started:
            process.kill()
            process.communicate()
    assert len(server.requests) > sum(run["calls"] for run in runs), "no run was lost midway"
    serial = searchlens.sweep(path, workers=1, base_url=server.url, db=tmp_path / "serial.db")
    assert len(runs) == 8 and digests(runs) == digests(serial)


def test_settings_go_to_those_that_have_them_and_unfit_pairs_are_left_out(file):
    text = """tasks = [
  {name = "blocksworld", instances = 2, settings = {blocks = [3, 4]}}, "word-problem"]
methods = ["astar", "beam"]
models = ["exact"]
[settings]
weight = [1, 2]"""
    runs = searchlens.sweep(file(text), workers=1)
    assert {str(run["varied"]) for run in runs if run["method"] == "beam"} == {
        "{'blocks': 3}",
        "{'blocks': 4}",
    }
    assert {run["problem"] for run in runs} == {"blocksworld blocks=3", "blocksworld blocks=4"}
    assert len(runs) == 12 and len(searchlens.estimate_sweep(file(text))["skipped"]) == 2


def test_a_setting_goes_to_whom_it_is_given_or_is_refused(file):
    grid = 'tasks = "grid"\ninstances = 2\nmodels = "exact"\n'
    own = 'methods = ["astar", {name = "beam", settings = {width = [1, 8]}}]'
    for text in (own, 'methods = ["astar", "beam"]\n[settings]\nmethod.width = [1, 8]'):
        runs = searchlens.sweep(file(grid + text), workers=1)
        assert {run["settings"].get("width") for run in runs} == {None, 1, 8}
        assert {(run["problem"], run["instance"][:3]) for run in runs} == {("grid", "9×6")}
    with pytest.raises(searchlens.BadInput, match="both have 'width'"):
        searchlens.sweep(file(grid + 'methods = "beam"\n[settings]\nwidth = 5'))


def test_rows_keep_different_things_apart(file, tmp_path):
    for width in (1, 5):
        text = f'name = "mine"\nbased_on = "tot-bfs"\n[settings]\nwidth = {width}'
        (tmp_path / f"{width}.toml").write_text(text)
    both = 'tasks = "game24"\nmethods = ["1.toml", "5.toml"]\n'
    narrow, wide = rows_of(searchlens.sweep(file(both), workers=1))
    assert narrow["calls"]["value"] < wide["calls"]["value"]
    limited = searchlens.sweep(file(both + "[limits]\nmax_calls = 20"), workers=1)
    assert [(run["status"], run["complete"]) for run in limited] == [("budget", True)] * 2
    unjudged = searchlens.sweep(file('tasks = "custom"\nmethods = "cot"'), workers=1)
    assert "no judge" in results_words(unjudged)


def test_one_rejected_prompt_does_not_hold_up_the_rest(file, server, capsys):
    server.answer = lambda prompt, body: error(400, "no") if "1 1 1 8" in prompt else "Plan:"
    text = """tasks = [{name = "game24", inputs = ["1 1 1 8", "4 4 6 8"]}]
methods = "cot"
models = "openai:stand-in"
"""
    runs = searchlens.sweep(file(text), workers=1, base_url=server.url)
    assert [run["complete"] for run in runs] == [False, True]
    assert "1 run failed" in capsys.readouterr().err


def test_intervals_and_the_pareto_front():
    def runs(method, solved, calls):
        same = {
            "task": "t",
            "problem": "t",
            "case": "one",
            "recipe": None,
            "model": "m",
            "simulated": False,
            "varied": {},
        }
        return [
            same
            | {"id": "", "method": method, "complete": True, "calls": n, "tokens": 9}
            | {"status": "solved" if index < solved else "failed"}
            for index, n in enumerate(calls)
        ]

    cheap, good, beaten = rows_of(
        runs("a", 1, [1] * 4) + runs("b", 3, [2, 4, 6, 8]) + runs("c", 3, [7] * 4)
    )
    assert [row["pareto"] for row in (cheap, good, beaten)] == [
        ["calls"],
        ["calls", "tokens"],
        ["tokens"],
    ]
    assert list(good["solved"].values()) == pytest.approx([0.75, 0.301, 0.954], abs=0.001)
    assert list(good["calls"].values()) == pytest.approx([5, 0.891, 9.109], abs=0.01)


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ("seed = 1", "Did you mean 'seeds'"),
        ('base_url = "http://127.0.0.1:1"', "Unknown key 'base_url'"),
        ("[settings]\nwidht = 1", "Did you mean 'width'"),
        ("[settings]\nwidth = []", "has no values"),
        ("[settings]\nwidth = [1, 0]", "width must be"),
        ("instances = 20000", "over 20,000 runs"),
        ('models = "you"', "cannot wait"),
        ('models = "openai:m"', "needs a key or a server"),
        ("[limits]\ncalls = 5", "Did you mean 'max_calls'"),
        ("[budget]\ncalls = -1", "is not a sweep"),
        ("[settings]\nseeds = 2", "Move it up"),
        ("= 1", "line 4"),
    ],
)
def test_a_faulty_file_is_explained_and_nothing_runs(cli, file, extra, said):
    status, result = cli("sweep", file(SMALL + extra), "--workers", 1)
    assert status == 2 and said in result["error"] and not searchlens.runs()


def test_an_empty_list_is_named(file):
    with pytest.raises(searchlens.BadInput, match="list of methods is empty"):
        searchlens.sweep(file('tasks = "game24"\nmethods = []\nmodels = "sim"'))

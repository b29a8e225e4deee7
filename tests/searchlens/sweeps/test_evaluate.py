import re
import sqlite3
from contextlib import closing

import pandas
import pytest

import searchlens
from engine.registry import PLUGGED_IN

SUMS = [{"id": f"q{n}", "question": f"What is {n} + {n}?", "answer": 2 * n} for n in range(1, 7)]


@pytest.fixture(autouse=True)
def unplugged(monkeypatch):
    for kind in PLUGGED_IN:
        monkeypatch.setitem(PLUGGED_IN, kind, [])


@pytest.fixture
def file(tmp_path):
    pandas.DataFrame(SUMS).to_csv(path := tmp_path / "sums.csv", index=False)
    return path


@pytest.fixture
def adder(server):
    """Asked for working, it gets up to 4 right and has no number for 6. Else, only 1."""

    def answer(prompt, body):
        n = int(re.search(r"\d+", prompt)[0])
        if "Do not explain" in prompt:
            return f"Answer: {2 * n + (n > 1)}"
        return "I add.\n\nAnswer: " + ("hard to say" if n == 6 else str(2 * n + (n > 4)))

    server.answer = answer
    return {"model": "openai:m", "base_url": server.url}


def test_eval_reports_methods_and_problems_and_buys_nothing_twice(cli, file, server, adder, db):
    words = ["eval", file, "--method", "cot", "io", "--model", "openai:m", "--seeds", 2]
    words += ["--base-url", server.url, "--concurrency", 3]
    assert len(cli(*words, "--limit", 2)[1]["problems"]) == len(server.requests) == 8
    status, told = cli(*words)
    assert (status, len(server.requests), told["complete"]) == (0, 24, True)
    assert server.most_in_flight <= 3
    cot, io = told["methods"]
    assert (cot["accuracy"], cot["ungraded"], cot["problems"], cot["calls"]) == (0.8, 2, 6, 12)
    assert (cot["pass_at_k"], cot["majority_at_k"], io["accuracy"]) == pytest.approx(
        (0.8, 0.8, 1 / 6)
    )
    assert (round(cot["low"], 3), round(cot["high"], 3)) == (0.376, 0.964)
    [pair] = told["differences"]
    assert (pair["difference"], pair["problems"], pair["better"]) == (0.6, 5, 3)
    rows = {(x["problem"], x["method"], x["seed"]): x for x in told["problems"]}
    lost = rows["q5", "cot", 1]
    assert (lost["gold"], lost["predicted"], lost["correct"]) == ("10", "11", False)
    assert rows["q6", "cot", 0]["correct"] is None
    assert searchlens.show(lost["run"])["solution"] == ["I add.", "Answer: 11"]
    frame = searchlens.results(told)
    assert list(frame.run_id) == [row["run"] for row in told["problems"]]
    assert frame.groupby("method").correct.mean()["cot"] == 0.8
    with closing(sqlite3.connect(db)) as connection:
        query = "SELECT problem, seed, gold, predicted, correct FROM results WHERE run_id = ?"
        assert connection.execute(query, [lost["run"]]).fetchall() == [("q5", 1, "10", "11", 0)]


def test_a_sweeps_file_a_dict_and_eval_make_the_same_runs(file, server, adder, tmp_path):
    (toml := tmp_path / "s.toml").write_text(
        'file = "sums.csv"\nlimit = 3\nmethods = "cot"\nmodels = "openai:m"\n'
        "[params]\ntop_p = 0.5\npolicy.seed = 1"
    )
    params = {"top_p": 0.5, "policy.seed": 1}
    given = {"file": file, "limit": 3, "methods": ["cot"], "models": ["openai:m"], "params": params}
    ids = [[x["id"] for x in searchlens.sweep(each, base_url=server.url)] for each in (toml, given)]
    told = searchlens.evaluate(pandas.DataFrame(SUMS), "cot", limit=3, params=params, **adder)
    assert ids[0] == ids[1] == [row["run"] for row in told["problems"]]
    assert [(x["top_p"], x["seed"]) for x in server.requests] == [(0.5, 1)] * 3


def test_lost_runs_are_split_by_whether_a_right_answer_was_generated(server):
    replies = iter(["Answer: 3", "Answer: 2", "Answer: 3", *["Answer: 5"] * 3])
    server.answer = lambda prompt, body: next(replies)
    options = {"model": "openai:m", "base_url": server.url, "concurrency": 1}
    told = searchlens.evaluate(SUMS[:2], "cot-sc", settings={"attempts": 3}, **options)
    assert [row["generated"] for row in told["problems"]] == [True, False]
    assert told["methods"][0]["lost"] == {"never_generated": 1, "not_chosen": 1, "unknown": 0}


def test_equivalent_answers_vote_together(server):
    replies = iter(["Answer: 3", "Answer: 3", "Answer: 0.5", r"\boxed{\frac12}", "Answer: 1/2"])
    server.answer = lambda prompt, body: next(replies)
    options = {"model": "openai:m", "base_url": server.url}
    assert searchlens.run("question", "? #### 0.5", method="cot-sc", **options).summary()["correct"]


def test_ones_own_grader_and_reward_function_are_recorded_and_counted(adder, tmp_path):
    seen = []

    def within_one(answer, gold, question):
        return abs(int(answer) - int(gold)) <= 1 if answer.isdigit() else None

    def short(question, steps):
        seen.append((question, steps))
        return [1 / len(step) for step in steps]

    own = {"grader": within_one, "reward": short, "settings": {"attempts": 1}}
    told = searchlens.evaluate(SUMS, "best-of-n", **own, **adder)
    [figures] = told["methods"]
    assert (figures["accuracy"], figures["ungraded"], figures["calls"]) == (1, 1, 18)
    assert ("What is 1 + 1?", ["I add.", "Answer: 2"]) in seen
    run = told["problems"][4]["run"]
    assert searchlens.verify(run)["identical"] and len(seen) == 6
    PLUGGED_IN["GRADERS"].clear()
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "run.json"))
    assert (copy.summary()["predicted"], copy.summary()["correct"]) == ("11", True)


def test_a_plug_ins_grader_and_reward_reach_other_processes(cli, file, tmp_path):
    (plugin := tmp_path / "own.py").write_text(
        "from searchlens.kit import RewardFunction\n"
        "def never(answer, gold, question): return False\n"
        "def half(question, steps): return 0.5\n"
        "GRADERS, EVALUATORS = [never], [RewardFunction(half)]"
    )
    words = ["eval", file, "--method", "best-of-n", "--model", "sim:1.0", "--limit", 2]
    words += ["--set", "grader=never", "--set", "evaluator=half", "--workers", 2]
    assert "--plugin" in cli(*words)[1]["error"]
    assert cli(*words, "--plugin", plugin)[1]["methods"][0]["accuracy"] == 0


def test_an_estimate_says_what_was_found_and_records_nothing(cli, file):
    _, told = cli("eval", file, "--method", "cot", "--estimate")
    [found] = told["data"]
    assert (found["fields"]["answer"], found["graders"], told["runs"]) == (
        ["answer"],
        {"math": 6},
        6,
    )
    assert searchlens.runs() == []

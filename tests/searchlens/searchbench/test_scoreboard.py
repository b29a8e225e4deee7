"""SearchBench's sets of instances, and its scoreboard."""

import json
from collections import Counter

import pytest

import searchlens
from engine.tasks.searchbench import TASKS
from searchlens.cli import main
from searchlens.searchbench import dataset
from tests.engine.methods.searchbench.cases import GOOD, changed, fenced, replying
from tests.support import public_data, task

pytestmark = pytest.mark.usefixtures("in_bulk")


def test_a_fresh_set_is_seeded_solved_and_loads_like_the_published_file(cli, tmp_path):
    def generated(seed):
        return cli("generate", "searchbench", "--count", 1, "--seed", seed, "--set", "difficulty=0")

    lines = generated(1)[1]
    assert generated(1)[1] == lines != generated(2)[1]
    (file := tmp_path / "set.jsonl").write_text("\n".join(lines))
    for kind, record in zip(TASKS, map(json.loads, lines), strict=True):
        assert all(isinstance(value, str) for value in record.values())
        verdict = searchlens.judge(kind.name, file=file, answer=record["opt_solution"])
        assert verdict["optimal"] and verdict["published_cost"] == verdict["best_cost"]


def test_a_whole_set_has_the_published_counts_and_every_difficulty():
    orders = dataset.orders(list(dataset.KINDS), None, 0, None)
    assert len(orders) == 1107
    assert len(Counter((order.task, order.difficulty) for order in orders)) == 11 * 10


def test_the_published_file_loads_as_it_is():
    file = public_data("searchbench-half.jsonl")
    assert len(dataset.instances_in(file.read_text(), list(dataset.KINDS), None)) == 571
    run = searchlens.run("coin_exchange", file=file, method="sb-text", settings={"record": 105})
    assert run.summary()["instance"].startswith("no. 105,")
    assert run.summary()["verdict"]["published_cost"] == 58


def test_a_record_is_chosen_by_its_id_even_a_repeated_one():
    texts = searchlens.generate("traffic", 2)
    file = "\n".join(json.dumps(json.loads(text) | {"diff_sorted_id": "69"}) for text in texts)
    assert task("traffic", file, record="69.2").data == task("traffic", texts[1]).data
    with pytest.raises(searchlens.BadInput, match=r"Choose from: 69, 69\.2"):
        task("traffic", file, record="67")
    with pytest.raises(searchlens.BadInput, match="no water_jug instance, only: traffic"):
        task("water_jug", file)


def test_the_scoreboard_counts_what_the_judge_found(server, capsys):
    costlier = changed("return path", "return path[:2] + path")
    programs = [
        GOOD,
        costlier,
        changed("and len(seen) == 3", ""),
        "print([(9, 9)])",
        "print(1 / 0)",
    ]
    waiting = list(map(fenced, programs))
    server.answer = lambda prompt, body: waiting.pop(0)
    options = {"method": "sb-code", "model": "openai:stand-in", "base_url": server.url}
    runs = [searchlens.run("traffic", seed=seed, **options) for seed in range(5)]
    searchlens.branch(runs[-1], programs={1: GOOD})
    replying(server, "sb-code", fenced(GOOD), seconds=3)
    overall, by_type, variant, _ = searchlens.scoreboard()
    assert [overall[rate] for rate in ("feasible", "correct", "optimal")] == [0.6, 0.4, 0.2]
    assert +Counter(overall["failures"]) == {"not feasible": 1, "run-time error": 1}
    assert (overall["task"], by_type["task"], by_type["paper"]) == (None, "traffic", {})
    assert (variant["variant"], variant["optimal"]) == ("seconds=3.0", 1)
    assert main(["scoreboard"]) == 0
    assert "40% [11.7%]" in (text := capsys.readouterr().out) and "GPT-4" in text


def test_it_records_only_the_runs_that_are_missing(cli):
    words = ["scoreboard", "--task", "traffic", "--task", "water_jug", "--method", "sb-text"]
    cli(*words, "--count", 1, "--set", "difficulty=0")
    first = [run.id for run in searchlens.runs()]
    _, rows = cli(*words, "--count", 2, "--set", "difficulty=0")
    assert len(first) == 2 and len(searchlens.runs()) == 4 and set(first) < set(rows[0]["runs"])
    assert rows[0]["simulated"]
    for bad in (["--method", "bfs"], ["--set", "tries=2"], ["--count", -1], ["--model", "exact"]):
        assert cli(*words, "--count", 3, *bad)[0] == 2
    assert len(searchlens.runs()) == 4

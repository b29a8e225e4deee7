import pytest

import searchlens

FITTED = {"evaluator": "fitted"}


def test_with_nothing_to_learn_from_it_says_how_to_record_some():
    with pytest.raises(searchlens.BadInput, match="searchlens fit grid --practice"):
        searchlens.run("grid", method="ts-llm", settings=FITTED)
    assert searchlens.runs() == []


def test_it_never_learns_from_the_instance_that_it_is_about_to_search():
    for seed in range(6):
        searchlens.run("grid", method="tot-bfs", seed=seed)
    with pytest.raises(searchlens.BadInput, match="this database has 0"):
        searchlens.run("grid", method="ts-llm", settings=FITTED)


def test_it_learns_from_recorded_runs_asks_no_evaluator_and_replays_without_them(cli):
    status, report = cli("fit", "blocksworld", "--practice", 16, "--model", "sim:1.0")
    assert (status, report["runs"]) == (0, 16)
    assert report["held_out_auc"] > 0.7
    practice = searchlens.runs()
    run = searchlens.run("blocksworld", method="ts-llm", settings=FITTED, pause_at=20)
    branch = searchlens.branch(searchlens.run("blocksworld", method="q-star"), 0, settings=FITTED)
    for each in practice:
        each.delete()
    searchlens.resume(run)
    for fitted in (run, branch):
        assert set(fitted.calls().role) == {"policy"}
        assert fitted.nodes().value.nunique() > 2
        assert searchlens.verify(fitted)["identical"]

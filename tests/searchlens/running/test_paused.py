"""A paused search stays alive, and re-executing it is only the fallback."""

import subprocess

import pytest

import searchlens
from searchlens.running import reexecution, worker
from tests.support import COMMAND


@pytest.fixture
def caught_up(monkeypatch):
    """The step at which each re-executed run stood."""
    steps = []

    def counted(database, run, *rest):
        steps.append(run.steps)
        return reexecution.catch_up(database, run, *rest)

    monkeypatch.setattr(worker, "catch_up", counted)
    return steps


def rows(run):
    return run.nodes().astype(str).to_dict("records")


@pytest.mark.parametrize("method", ["rap", "astar", "tot-bfs"])
def test_single_steps_re_execute_nothing_and_give_the_same_run(method, caught_up):
    whole = searchlens.run("blocksworld", method=method, pause_at=12)
    run = searchlens.run("blocksworld", method=method, pause_at=1)
    for at in range(2, 13):
        searchlens.resume(run, pause_at=at)
    assert len(caught_up) == 2
    same = ("digest", "calls", "tokens", "nodes", "status")
    assert [run.summary()[name] for name in same] == [whole.summary()[name] for name in same]
    assert rows(run) == rows(whole)


def test_a_run_that_another_process_took_on_is_re_executed(caught_up):
    run = searchlens.run("blocksworld", method="rap", pause_at=3)
    subprocess.run([*COMMAND, "resume", run.id, "--pause-at", "6"], check=True, capture_output=True)
    searchlens.resume(run, pause_at=8)
    assert caught_up[1:] == [6]
    assert searchlens.verify(run)["identical"]


def test_only_the_last_few_stay_alive(caught_up):
    runs = [searchlens.run("game24", method="rap", pause_at=2) for _ in range(5)]
    caught_up.clear()
    for run in reversed(runs):
        searchlens.resume(run, pause_at=3)
    assert caught_up == [2]

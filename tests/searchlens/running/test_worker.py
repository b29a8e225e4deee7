import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import searchlens
from searchlens.location import open_database
from searchlens.running.manager import LiveRuns
from tests.stand_in import play_game24
from tests.support import COMMAND, as_a_new_process, wait_until

SETTINGS = ["--set", "width=2", "--set", "breadth=4", "--set", "samples=1"]
# A shell's background job ignores Ctrl-C, and its children inherit that.
INTERRUPTIBLE = """
import runpy, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
runpy.run_module("searchlens", run_name="__main__")
"""


def hold_after(server, n):
    """The server answers `n` requests, then keeps the rest waiting until the event is set."""
    release, tickets = threading.Event(), threading.Semaphore(n)

    def answer(prompt, body):
        if not tickets.acquire(blocking=False):
            release.wait(60)
        return play_game24(prompt)

    server.answer = answer
    return release


def start_command(server):
    words = ["run", "game24", "--method", "tot-bfs", "--model", "openai:stand-in", *SETTINGS]
    return subprocess.Popen(
        [sys.executable, "-c", INTERRUPTIBLE, *words, "--base-url", server.url],
        stderr=subprocess.PIPE,
        text=True,
    )


def newest_once_it_has(calls):
    return wait_until(lambda: [r for r in searchlens.runs()[1:] if r.summary()["calls"] == calls])[
        0
    ]


@pytest.mark.parametrize("arrived", [1, 3, 8])
def test_kill_9_loses_no_reply_and_resume_gives_the_same_digest(server, served, arrived):
    whole = served().summary()
    release = hold_after(server, arrived)
    with start_command(server) as process:
        try:
            run = newest_once_it_has(arrived)
            assert run.summary()["status"] == "running"
            with pytest.raises(searchlens.BadInput, match="running in another process"):
                searchlens.resume(run)
        finally:
            process.kill()
    release.set()
    assert run.summary()["status"] == "interrupted"
    resumed = searchlens.resume(run).summary()
    assert (resumed["digest"], resumed["calls"]) == (whole["digest"], whole["calls"])
    assert resumed["new_calls"] == whole["calls"] - arrived


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_the_replies_in_flight(server, served):
    served(pause_at=0)
    release = hold_after(server, 1)
    with start_command(server) as process:
        wait_until(lambda: server.in_flight == 4)
        process.send_signal(signal.SIGINT)
        release.set()
        complaint = process.communicate()[1]
    assert (process.returncode, "Traceback" in complaint) == (130, False)
    stopped = searchlens.runs()[-1].summary()
    assert (stopped["status"], stopped["calls"]) == ("interrupted", len(server.requests))


def test_pausing_stops_the_calls_in_the_middle_of_a_step(server, served):
    run = served(pause_at=1, concurrency=1)
    release, live = hold_after(server, 1), LiveRuns(open_database())
    live.advance(run.id)
    wait_until(lambda: len(server.requests) == 3)
    live.pause(run.id)
    release.set()
    wait_until(lambda: not live.is_working(run.id))
    paused = run.summary()
    assert (paused["status"], paused["steps"], paused["calls"], len(server.requests)) == (
        "paused",
        1,
        3,
        3,
    )


def test_stepping_makes_just_that_steps_calls(server, served):
    whole, run = served(), served(pause_at=0)
    live = LiveRuns(open_database())
    for step in range(1, 6):
        server.requests.clear()
        live.advance(run.id, to_step=step)
        wait_until(lambda: not live.is_working(run.id))
        assert (run.summary()["steps"], len(server.requests)) == (
            step,
            (whole.calls().step == step).sum(),
        )


def test_processes_and_readers_share_one_new_database():
    words = [*COMMAND, "run", "blocksworld", "--method", "mcts", "--json", "--seed"]
    with ThreadPoolExecutor(4) as pool:
        commands = [
            pool.submit(subprocess.run, [*words, str(n)], capture_output=True) for n in range(4)
        ]
        while not all(command.done() for command in commands):
            for run in searchlens.runs():
                shown = searchlens.show(run)
                assert len(shown["tree"]) == shown["nodes"]
                run.annotate(notes="seen")
    assert [command.result().returncode for command in commands] == [0] * 4
    assert [searchlens.verify(run)["identical"] for run in searchlens.runs()] == [True] * 4


def test_changed_code_is_reported_at_its_step_and_the_record_stays(monkeypatch):
    run = searchlens.run("grid", method="astar", model="exact", pause_at=9)
    before = searchlens.show(run)
    as_a_new_process()
    monkeypatch.setattr(
        "engine.tasks.grid.Grid.heuristic", lambda self, cell: 7 if cell == (0, 2) else 0
    )
    assert searchlens.verify(run)["first_difference"] == 4
    with pytest.raises(searchlens.SearchLensError, match="differs from the record at step 4"):
        searchlens.resume(run)
    assert searchlens.show(run)["tree"] == before["tree"]
    monkeypatch.setattr("engine.tasks.grid.Grid.heuristic", lambda self, cell: 0)
    assert searchlens.verify(run)["first_difference"] == 1

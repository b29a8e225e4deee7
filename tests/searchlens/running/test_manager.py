import time

import searchlens
from engine.record.steps import pack
from searchlens.location import open_database
from searchlens.running.manager import LiveRuns
from storage.runs import find_run
from tests.support import as_a_new_process


def test_a_worker_tells_how_far_it_has_caught_up(monkeypatch):
    paused = searchlens.run("game24", method="tot-bfs", pause_at=4)
    live, run, shares = LiveRuns(open_database()), find_run(open_database(), paused.id), []

    as_a_new_process()

    def watched(change):
        shares.append(live.caught_up(run))
        return pack(change)

    monkeypatch.setattr("searchlens.running.reexecution.pack", watched)
    live.advance(run.id, to_step=5)
    while live.is_working(run.id):
        time.sleep(0.01)
    assert shares == [None, 0.25, 0.5, 0.75, None]
    assert (paused.summary()["steps"], live.caught_up(run)) == (5, None)

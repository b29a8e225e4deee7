import gc

import searchlens
from engine.runner.garbage import rare_collections


def test_overlapping_searches_leave_the_collector_as_they_found_it():
    before, first, second = gc.get_threshold(), rare_collections(), rare_collections()
    first.__enter__(), second.__enter__()
    assert gc.get_threshold() > before
    first.__exit__(None, None, None), second.__exit__(None, None, None)
    searchlens.run("game24", method="tot-bfs", pause_at=2)
    assert gc.get_threshold() == before

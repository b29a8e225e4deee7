import pytest

import searchlens
from searchlens.location import open_database
from searchlens.viewing.player_data import truth_marks
from storage.runs import find_run


def marks(run):
    return truth_marks(open_database(), find_run(open_database(), run.id))


@pytest.mark.parametrize("task", ["game24", "blocksworld"])
def test_the_marks_at_a_step_are_those_of_the_run_paused_there(task):
    options = {"method": "rap", "model": "sim:0.6", "seed": 2}
    whole = marks(searchlens.run(task, **options))
    early = whole["early_truth"]
    assert early
    for step in {each["until"] - before for each in early.values() for before in (0, 1)}:
        paused = marks(searchlens.run(task, pause_at=step, **options))["truth"]
        held = {int(id): each["mark"] for id, each in early.items() if step < each["until"]}
        assert [held.get(id, whole["truth"][id]) for id in range(len(paused))] == paused

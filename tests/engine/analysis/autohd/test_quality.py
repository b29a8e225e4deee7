"""A heuristic against the truth."""

from engine.analysis.autohd.heuristic_quality import exact_baseline, quality_of
from engine.methods.autohd.source import example_for, from_person
from searchlens.running.create import make_spec
from tests.engine.methods.autohd.cases import returning


def searches(task, text):
    return [make_spec(task, text, "autohd-astar", "exact", 0, {})]


def on_corridor(values):
    """Four cells, whose true costs are 3, 2, 1 and 0, with five moves between them."""
    return quality_of(from_person(returning(f"{values}[state[0]]")), searches("grid", "S..G"))


def test_the_true_cost_is_admissible_and_consistent():
    quality = on_corridor([3, 2, 1, 0])
    assert sorted((p.truth, p.h) for p in quality.points) == [(n, n) for n in range(4)]
    assert (len(quality.edges), quality.overestimates(), quality.inconsistencies()) == (5, [], [])


def test_admissible_need_not_be_consistent():
    quality = on_corridor([3, 0, 1, 0])
    assert quality.overestimates() == []
    assert [(e.start.state, e.move.action, e.excess) for e in quality.inconsistencies()] == [
        ((0, 0), "east", 2)
    ]


def test_the_worst_overestimate_comes_first():
    found = on_corridor([4, 2, 9, 0]).overestimates()
    assert [(point.state, point.excess) for point in found] == [((2, 0), 8), ((0, 0), 1)]


def test_a_dead_end_cannot_be_overestimated():
    quality = quality_of(example_for("game24"), searches("game24", "4 9 10 13"))
    assert 0 < len(quality.solvable()) < len(quality.points)
    assert quality.overestimates() == [] and max(point.h for point in quality.points) > 3


def test_a_failure_on_the_way_is_reported():
    assert "IndexError" in on_corridor([3, 2]).fault.error


def test_the_baseline_is_optimal():
    baseline = exact_baseline(searches("blocksworld", None)[0])
    assert (baseline.solved, baseline.cost) == (True, 6) and baseline.expanded >= 6

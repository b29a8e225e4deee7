import math
from random import Random

from engine.tasks.searchbench.consecutive_grid import ConsecutiveGrid
from engine.tasks.searchbench.solving import NO_WAY, Effort
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [(0, 0, 1), (1, 1, 5), (2, 0, 6)]


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("consecutive_grid"),
        BEST,
        {
            "inside": [(3, 0, 1), *BEST[1:]],
            "blank": [(0, 1, 2), *BEST],
            "range": [(0, 0, 0), *BEST[1:]],
            "unused": [*BEST[:2], (2, 0, 5)],
            "full": BEST[:2],
            "rows": [BEST[0], (1, 1, 2), BEST[2]],
            "columns": [*BEST[:2], (2, 0, 2)],
        },
    )


def test_three_corners_count_twice():
    top, right, diagonal = 1 + 4 + 8, 8 + 9 + 10, 1 + 5 + 10
    assert task("consecutive_grid").optimum() == (top + right + diagonal, BEST)


def test_givens_may_repeat_but_not_within_a_line():
    assert ConsecutiveGrid.of([[[5, ""], ["", 5]], 1, 9]).optimum() == (22, [(0, 1, 1), (1, 0, 2)])
    assert ConsecutiveGrid.of([[[5, 5], ["", ""]], 1, 9]).optimum() == NO_WAY


def test_a_grid_is_read_with_its_rows_labelled():
    problem = task("consecutive_grid")
    assert problem.read_state("row 0: _ 4 8; row 1: 3 _ 9; row 2: _ 7 10") == problem.initial
    assert problem.read_state("4 8 / 3 9 / 7 10") is None


def test_the_sweep_agrees_with_a_star_on_random_givens():
    for rng in map(Random, range(40)):
        cells = rng.sample([*rng.choices(range(1, 14), k=4), *[""] * 5], 9)
        problem = ConsecutiveGrid.of([[cells[:3], cells[3:6], cells[6:]], 2, 12])
        found = problem.exact(problem.initial, Effort(math.inf))
        assert found.cost == problem.reference(problem.initial, Effort(math.inf)).cost
        assert found == NO_WAY or problem.check(found.elements).correct

import math
from random import Random

import pytest

from engine.tasks.searchbench.filling import with_blanks
from engine.tasks.searchbench.magic_square import MagicSquare
from engine.tasks.searchbench.solving import NO_WAY, Effort
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [(0, 0, 2), (1, 0, 1), (1, 1, 5)]


def test_each_rule_is_enforced():
    grid = [["", "", "3"], ["", "5", "9"], ["", "6", "8"]]
    best = [(0, 0, 2), (0, 1, 7), (1, 0, 1), (2, 0, 4)]
    assert_each_rule_is_enforced(
        MagicSquare.of([str(grid), 1, 11, [1, 2], [1, 2], [18], [15], 12]),
        best,
        {
            "inside": [(0, -3, 2), *best[1:]],
            "blank": [*best, (0, 0, 10)],
            "range": [(0, 0, 11), *best[1:]],
            "unused": [(0, 0, 3), *best[1:]],
            "full": best[1:],
            "rows": [*best[:2], (1, 0, 10), best[3]],
            "columns": [best[0], (0, 1, 10), *best[2:]],
            "diagonal": [*best[:3], (2, 0, 10)],
        },
    )


def test_the_givens_cost_too_and_the_order_is_free():
    problem = task("magic_square")
    assert problem.optimum() == (45, BEST)
    assert problem.check(BEST[::-1])[:3] == (True, True, 45)
    assert {move.action[:6] for move in problem.moves(problem.initial)} == {"(0, 0)"}
    assert problem.apply(problem.initial, "(1, 1) = 5").cost == 5
    assert not any(problem.apply(problem.initial, f"{cell} = 5") for cell in [(0, 3), (0, 1)])


def test_a_wrong_sum_ends_the_search():
    problem = task("magic_square")
    state = problem.apply(problem.initial, "(1, 1) = 2").state
    assert problem.is_over(state) and not problem.moves(state)
    assert problem.heuristic(state) == problem.cost_to_go(state) == math.inf


def test_branch_and_bound_agrees_with_a_star_on_larger_grids():
    for rng in map(Random, range(30)):
        cells = rng.sample(range(1, 19), 16)
        columns = [sum(cells[1::4]), sum(cells[2::4])]
        rows = [sum(cells[4:8]), sum(cells[8:12]) + rng.choice([0, 0, 1])]
        grid = with_blanks(rng, cells, 6)
        problem = MagicSquare.of([grid, 1, 19, [1, 3], [1, 3], columns, rows, sum(cells[3:15:3])])
        found = problem.exact(problem.initial, Effort(math.inf))
        assert found.cost == problem.reference(problem.initial, Effort(math.inf)).cost
        assert found == NO_WAY or problem.check(found.elements).correct


@pytest.mark.parametrize(
    ("line", "entries"),
    [
        ("Put 31 at (0, 1), and set cell (2,2) to 7.", [(0, 1, 31), (2, 2, 7)]),
        ("Write 5 in row 1, column 2", [(1, 2, 5)]),
        ("grid[1][0] = 12", [(1, 0, 12)]),
        ("Next is (1, 2, 44), surely.", [(1, 2, 44)]),
        ("Row 1 adds up to 15, and (0, 0) is still blank.", []),
    ],
)
def test_moves_are_read_from_prose(line, entries):
    assert MagicSquare.form.elements_in(line) == entries

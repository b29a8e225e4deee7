import math

from engine.core.picture import Line
from engine.tasks.searchbench.trampoline_matrix import TrampolineMatrix
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [(3, 0), (2, 1), (1, 1), (0, 2), (0, 3)]


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("trampoline_matrix"),
        BEST,
        {
            "inside": [BEST[0], (3, -1), *BEST],
            "neighbour": [BEST[0], *BEST],
            "usable": [*BEST[:2], (1, 2), BEST[-1]],
            "start": [(2, 0), *BEST[2:]],
            "end": BEST[:-1],
            "diagonals": [BEST[0], (2, 0), *BEST[1:]],
        },
    )


def test_every_cell_listed_costs_and_the_trail_is_drawn():
    problem = task("trampoline_matrix")
    assert problem.check(BEST).cost == problem.optimum().cost == 5
    shapes = problem.picture_after(problem.play(BEST).states).shapes
    assert sum(isinstance(shape, Line) for shape in shapes) == 4


def test_a_diagonal_jump_too_many_is_feasible_but_not_searched():
    problem = task("trampoline_matrix")
    played = problem.play([*BEST[:2], *BEST])
    assert played.check[:3] == (True, False, 7)
    assert not problem.moves(played.states[-1]) and math.isinf(problem.heuristic(played.states[-1]))


def test_spare_diagonal_jumps_are_used_up_by_going_back_and_forth():
    crossed = [[0, 1], [1, 0]]
    assert TrampolineMatrix.of([crossed, [0, 0], [1, 1], 3]).optimum().cost == 4
    assert TrampolineMatrix.of([crossed, [0, 0], [1, 1], 2]).optimum().cost == math.inf

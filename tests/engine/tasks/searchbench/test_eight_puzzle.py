import math
from itertools import permutations
from random import Random

import pytest

from engine.errors import BadInput
from engine.tasks.base import distances
from engine.tasks.searchbench.eight_puzzle import EightPuzzle
from engine.tasks.searchbench.solving import NO_WAY, Effort
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [90, 51, 23, 7]


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("8_puzzle"),
        BEST,
        {
            "tile": [90, 52, 23, 7],
            "beside": [51, 90, 23, 7],
            "corner": BEST[:-1],
            "order": [90, 45, 23, 7],
        },
    )


def test_every_small_board_is_solved_at_its_distance_or_refused_by_parity():
    problem = EightPuzzle.of([[[5, 4, 3], [2, 1, "_"]]])
    truth = distances([problem.initial], lambda state: [m.state for m in problem.moves(state)])
    for tiles in permutations([1, 2, 3, 4, 5, "_"]):
        state = tiles[:3], tiles[3:]
        effort = Effort(5_000 if state in truth else 0)
        assert problem.exact(state, effort).cost == truth.get(state, math.inf)


def test_two_tiles_reversed_in_their_row_add_two_moves_to_the_estimate():
    problem = EightPuzzle.of([[[7, 8, 6], [5, 4, 3], [2, 1, "_"]]])
    assert problem.heuristic(problem.initial) == 4
    assert problem.optimum() == NO_WAY


def test_the_exact_solver_agrees_with_a_star_on_a_wider_board():
    problem = EightPuzzle.of(EightPuzzle.invent(Random(1), 4))
    assert problem.optimum().cost == problem.reference(problem.initial, Effort(10**6)).cost > 12


@pytest.mark.parametrize(
    ("line", "tiles"),
    [
        ("Slide tile 51 to the left, then move 45 up", [51, 45]),
        ("Move 2: swap the blank with 7", [7]),
        ("That leaves 3 tiles to move 2 times", []),
    ],
)
def test_moves_are_read_from_prose(line, tiles):
    assert EightPuzzle.form.elements_in(line) == tiles


@pytest.mark.parametrize("board", [[[1, 2], [3, 4]], [[1, "_"], ["_", 2]], [[1, 1], [2, "_"]]])
def test_a_board_needs_one_blank_and_tiles_that_differ(board):
    with pytest.raises(BadInput, match=r"one blank|differ"):
        EightPuzzle.of([board])

import math
from itertools import permutations
from random import Random

import pytest

from engine.tasks.base import distances
from engine.tasks.searchbench.color_sorting import ColorSorting
from engine.tasks.searchbench.solving import NO_WAY, Effort
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [(2, 0), (1, 2), (0, 2), (0, 1), (2, 0)]
NAMES = {"R": "Red", "G": "Green", "B": "Blue", "Y": "Yellow"}


def sorting(tubes, capacity):
    return ColorSorting.of([[[NAMES[ball] for ball in tube] for tube in tubes.split()], capacity])


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("color_sorting"),
        BEST,
        {
            "exists": [(-1, 0), *BEST[1:]],
            "another": [(1, 1), *BEST],
            "top": [(2, 0), (2, 0), (2, 1), (2, 1)],
            "room": [(2, 0), (2, 0), (2, 0)],
            "sorted": BEST[:-1],
        },
    )


def test_a_ball_that_has_to_wait_is_counted_twice():
    problem = sorting("GR RG BB", 4)
    assert problem.heuristic(problem.initial) == problem.optimum().cost == 3


@pytest.mark.parametrize(
    ("tubes", "capacity"), [("RRR GGG BB", 4), ("RRR GGG BBB", 4), ("RR GG B Y", 2)]
)
def test_the_exact_solver_finds_the_distances_of_a_search_back_from_the_goals(tubes, capacity):
    problem = sorting(tubes, capacity)
    goals = permutations(problem.initial)
    truth = distances(goals, lambda state: [move.state for move in problem.moves(state)])
    assert max(truth.values()) <= problem.horizon
    for state in Random(0).sample(list(truth), 30):
        assert problem.exact(state, Effort(10**6)).cost == truth[state] < math.inf


@pytest.mark.parametrize(("tubes", "capacity"), [("GGR BBR GBR", 4), ("RR RG B", 2)])
def test_counting_shows_that_there_is_no_way(tubes, capacity):
    problem = sorting(tubes, capacity)
    assert problem.exact(problem.initial, Effort(0)) == NO_WAY


@pytest.mark.parametrize(
    ("line", "moves"),
    [
        ("Move the top ball from tube 0 to tube 2.", [(0, 2)]),
        ("Take Red from 1 and put it onto 0, then 2 -> 1", [(1, 0), (2, 1)]),
        ("Tube 1 (Blue) → Tube 2", [(1, 2)]),
        ("It takes 10 to 12 moves, with 3 tubes of 4 to 6 balls.", []),
    ],
)
def test_moves_are_read_from_prose(line, moves):
    assert ColorSorting.form.elements_in(line) == moves

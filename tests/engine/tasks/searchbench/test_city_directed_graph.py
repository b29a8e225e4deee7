import math
from random import Random

import pytest

from engine.tasks.searchbench.city_directed_graph import CityDirectedGraph
from engine.tasks.searchbench.solving import Effort, a_star
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task


def test_each_rule_is_enforced():
    mutations = {
        "city": "SBCDZ",
        "road": "SCDCD",
        "once": "SBCDBCD",
        "start": "BCDCD",
        "twice": "SBCDCDCE",
    }
    assert_each_rule_is_enforced(
        task("city_directed_graph"), list("SBCDCD"), {k: list(v) for k, v in mutations.items()}
    )


def test_every_city_listed_costs_and_a_trip_may_end_anywhere():
    problem = task("city_directed_graph")
    assert problem.optimum() == (6, list("SBCDCD"))
    assert problem.check(list("SBCDCDE"))[:3] == (True, True, 7)


def test_the_start_cannot_be_passed_again():
    ring = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert CityDirectedGraph.of([ring, list("ABC"), *"ABC"]).optimum().cost == math.inf


def test_a_star_agrees_with_uniform_cost_search_at_a_published_size():
    for seed in range(10):
        problem = CityDirectedGraph.of(CityDirectedGraph.invent(Random(seed), 3))
        rules = problem.initial, problem.successors, problem.is_goal
        assert problem.optimum().cost == 1 + a_star(*rules, lambda _: 0, Effort(math.inf)).cost


@pytest.mark.parametrize(
    ("line", "cities"),
    [
        ("I would drive from S to B, then C.", "BC"),
        ("The path is S -> B -> C", "BC"),
        ("A good move is to visit city I", "I"),
        ("A dead end, so then I give up.", ""),
    ],
)
def test_moves_are_read_from_prose(line, cities):
    problem = task("city_directed_graph")
    moves = problem.read_moves(line, problem.initial)
    assert [move.action for move in moves] == [f"to {city}" for city in cities]

import math
from random import Random

import pytest

from engine.tasks.searchbench.solving import NO_WAY, Effort
from engine.tasks.searchbench.water_jug import WaterJug
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [("+", 5, 2), ("+", 3, 2), ("+", 5, 1), ("-", 3, 1), ("+", 5, 1)]


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("water_jug"),
        BEST,
        {
            "sign": [("*", 5, 2), *BEST[1:]],
            "jug": [("+", 8, 2), *BEST[2:]],
            "bucket": [("+", 5, 0), *BEST[1:]],
            "empty": [*BEST[:2], BEST[3], BEST[2], BEST[4]],
            "overflow": [*BEST[:3], BEST[4], BEST[3]],
            "order": BEST[2:] + BEST[:2],
            "targets": BEST[:-1],
        },
    )


@pytest.mark.parametrize("args", [[[4, 6], [8, 9]], [[3, 7], [4]], [[1], [3, 2]]])
def test_an_unsolvable_instance_loads(args):
    assert WaterJug.of(args).optimum() == NO_WAY


def test_a_bucket_may_have_to_make_way_for_the_next():
    problem = WaterJug.of([[3, 5], [6, 7]])
    # The second goes by 1 and 4 to 7, so the first must come down from its target and go back.
    assert problem.exact((6, 6), Effort(math.inf)).cost == 3 + 2


def test_the_exact_solver_agrees_with_a_star_from_any_levels():
    for rng in map(Random, range(60)):
        targets = sorted(rng.choices(range(12, 24), k=3))
        problem = WaterJug.of([rng.sample(range(3, 14), 3), targets])
        state = tuple(sorted(rng.randint(0, target) for target in targets))
        found = problem.exact(state, Effort(math.inf))
        assert found.cost == problem.reference(state, Effort(math.inf)).cost
        for pour in found.elements:
            state, _ = problem.follow(state, pour)
        assert found == NO_WAY or state == problem.targets


@pytest.mark.parametrize(
    ("line", "pours"),
    [
        ("Add the 40 litre jug to bucket 3.", [("+", 40, 3)]),
        ("Take 5L out of bucket 1, then pour a full 7 into bucket #2", [("-", 5, 1), ("+", 7, 2)]),
        ("Fill bucket 2 with the 9-litre jug", [("+", 9, 2)]),
        ("Bucket 1: remove 12", [("-", 12, 1)]),
        ("Next comes ('-', 3, 1), I think.", [("-", 3, 1)]),
        ("Bucket 2 holds 40 of its 75 litres after 3 moves.", []),
    ],
)
def test_moves_are_read_from_prose(line, pours):
    assert WaterJug.form.elements_in(line) == pours

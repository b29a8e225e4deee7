from random import Random

import pytest

from engine.errors import BadInput
from engine.tasks.searchbench.restricted_sorting import RestrictedSorting
from engine.tasks.searchbench.solving import NO_WAY, Effort
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [(0, 3), (0, 1), (2, 3), (2, 0), (2, 1)]
NAMES = {"R": "Red", "G": "Green", "B": "Blue", "Y": "Yellow"}


def sorting(stacks, costs, height):
    named = [[NAMES[block] for block in stack.strip("-")] for stack in stacks.split()]
    return RestrictedSorting.of([named, 6, dict(enumerate(costs)), height])


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("restricted_sorting"),
        BEST,
        {
            "exists": [(0, 4), *BEST[1:]],
            "another": [*BEST, (1, 1)],
            "top": [(3, 1), *BEST],
            "room": [(0, 2), *BEST],
            "colour": [(0, 3), (0, 3)],
            "sorted": BEST[:2],
            "height": BEST[:-1],
        },
    )


def test_a_block_may_not_go_on_a_mixed_stack_whose_top_matches():
    assert sorting("RG RG -", [1, 1, 1], 2).play([(0, 1)]).rule == "colour"


def test_a_block_waits_in_a_dear_stack_until_its_cheap_home_is_clear():
    assert sorting("GRG R - -", [1, 1, 5, 9], 2).optimum().cost == 5 + 1 + 1


@pytest.mark.parametrize("stacks", ["RGB GRB -", "RG GR", "RG R - -"])
def test_there_is_no_way_without_stacks_or_blocks_enough(stacks):
    assert sorting(stacks, [1] * len(stacks.split()), 2).optimum() == NO_WAY


def test_the_exact_solver_agrees_with_a_star_on_uneven_deals():
    for rng in map(Random, range(40)):
        stacks = ["-"] * rng.randint(4, 5)
        for block in rng.sample("RGB" * 3, 9):
            stacks[rng.choice([n for n in range(3) if len(stacks[n]) < 6])] += block
        problem = sorting(" ".join(stacks), [rng.randint(1, 9) for _ in stacks], 3)
        found = problem.optimum()
        assert found.cost == problem.reference(problem.initial, Effort(10**6)).cost
        assert found == NO_WAY or problem.check(found.elements).correct


def test_each_colour_must_fit_one_stack():
    with pytest.raises(BadInput, match="more blocks than final_height"):
        sorting("RRRR - -", [1, 1, 1], 2)

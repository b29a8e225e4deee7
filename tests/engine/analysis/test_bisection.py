from random import Random

import pytest
from scipy.integrate import quad
from scipy.stats import beta

from engine.analysis.bisection import Count, Shape, exceeds
from tests.blame_check.simulated import bisected, savings


@pytest.mark.parametrize("fault", range(1, 13))
def test_a_fatal_step_is_found_wherever_it_is(fault):
    drop, _ = bisected([1] * fault + [0] * (12 - fault), 4, Random(0))
    assert (drop.shape, drop.point) == (Shape.DROP, fault)


def test_it_takes_under_a_fifth_of_sampling_every_step():
    found = savings(0.66, 0.15, 24, chains=30)
    assert 5 * found["calls"] <= found["every"]
    assert found["agreed"] >= 0.8


def test_a_steady_chance_is_seldom_blamed_on_a_step():
    assert savings(0.5, 0.5, 16, chains=100, steps=6)["named"] <= 0.06


def test_with_no_chance_at_the_start_nothing_else_is_sampled():
    assert bisected([0, 1, 0, 0], 8, Random(0)) == ((Shape.HOPELESS, 0), 8)


@pytest.mark.parametrize("a, b, c, d", [(4, 0, 0, 4), (3, 5, 2, 9), (0, 0, 0, 0), (1, 7, 6, 2)])
def test_the_chance_of_a_drop_is_that_of_an_integral(a, b, c, d):
    wanted, _ = quad(lambda p: beta.pdf(p, a + 1, b + 1) * beta.cdf(p, c + 1, d + 1), 0, 1)
    assert exceeds(Count(a, b), Count(c, d)) == pytest.approx(wanted)

from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from scipy.stats import binomtest

from engine.analysis.statistics import accuracy, difference, majority_at, pass_at


def test_with_one_seed_or_seeds_that_agree_the_interval_is_wilsons_over_problems():
    wilson = binomtest(14, 20).proportion_ci(method="wilson")
    for seeds in (1, 8):
        found = accuracy([[True] * seeds] * 14 + [[False] * seeds] * 6)
        assert found == pytest.approx((0.7, wilson.low, wilson.high), abs=1e-4)


@pytest.mark.parametrize("spread", [0.2, 5])
def test_intervals_cover_the_truth_about_95_times_in_100(spread):
    rng, covered, paired = Random(0), 0, 0
    for _ in range(400):
        chances = [rng.betavariate(3 * spread, spread) for _ in range(30)]
        one = [[rng.random() < p for _ in range(4)] for p in chances]
        other = [[rng.random() < 0.8 * p for _ in range(4)] for p in chances]
        _, low, high = accuracy(one)
        covered += low <= 0.75 <= high
        _, low, high = difference([*zip(map(fmean, one), map(fmean, other), strict=True)])
        paired += low <= 0.15 <= high
    assert 368 <= covered <= 396 and paired >= 368


def test_pass_and_majority_are_the_means_over_subsets():
    tries = [("5", True), ("5.0", True), ("6", False), ("6", False), ("7", False), ("", False)]
    rights = [right for _, right in tries]
    for k in range(1, 7):
        assert pass_at(k, rights) == pytest.approx(fmean(map(any, combinations(rights, k))))
    assert [majority_at(k, tries) for k in (1, 6)] == pytest.approx([1 / 3, 1 / 2])
    # Of 15 pairs: 1 is all right, 2 are right beside no answer, and 6 are ties.
    assert majority_at(2, tries) == pytest.approx((1 + 2 + 6 / 2) / 15)

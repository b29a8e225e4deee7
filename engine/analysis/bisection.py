"""Where along a path the chance of success falls, and where to sample next to find that out.

It is a noisy binary search. Each step is a hypothesis: one chance holds before it, and a much lower
one from it on. The next rollouts start where the hypotheses' probability is cut in half.
"""

import math
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

# Pairs of the chances before and after a fault, with their prior weights. Most faults are fatal.
CHANCES = [
    (before / 10 - 0.05, after, weight)
    for before in range(3, 11)
    for after, weight in ((0.01, 6), (0.1, 2), (0.2, 1), (0.35, 0.5), (0.5, 0.25))
    if before / 10 - 0.05 - after > 0.23
]
# The prior odds that no step before the last lowers the chance.
STEADY = 1.0
# How probable a step must be, and how surely its own drop must show: to stop early, and at all.
ENOUGH, LEAST = (0.95, 0.995), (0.85, 0.975)
# Below this share of successes from the start, there is no chance to lose.
RARELY = 0.1


class Count(NamedTuple):
    """The rollouts from one point. Those that could not be graded are neither right nor wrong."""

    right: int = 0
    wrong: int = 0
    drawn: int = 0


class Shape(StrEnum):
    DROP = "drop"
    HOPELESS = "hopeless"
    STEADY = "steady"
    NOISE = "noise"


class Drop(NamedTuple):
    shape: Shape
    # The first point with the lower chance. With `NOISE`, the likeliest one.
    point: int = 0


@lru_cache(maxsize=4096)
def _fit(right: int, wrong: int, later_right: int, later_wrong: int) -> float:
    """The log-likelihood of the rollouts before a step, and of those from it on."""
    tallies = (1, right, wrong, later_right, later_wrong)
    terms = [
        sum(n * math.log(x) for n, x in zip(tallies, (weight, p, 1 - p, q, 1 - q), strict=True))
        for p, q, weight in CHANCES
    ]
    top = max(terms)
    return top + math.log(sum(math.exp(term - top) for term in terms))


def posterior(counts: Sequence[Count]) -> list[float]:
    """For each point, the probability that the chance falls there. The last is the run's end."""
    rights, wrongs = ([*accumulate(c[n] for c in counts[:-1])] for n in (0, 1))
    fits = [_fit(r, w, rights[-1] - r, wrongs[-1] - w) for r, w in zip(rights, wrongs, strict=True)]
    fits[-1] += math.log(STEADY * len(fits))
    top = max(fits)
    weights = [math.exp(fit - top) for fit in fits]
    total = sum(weights)
    return [0.0, *(weight / total for weight in weights)]


def exceeds(one: Count, other: Count) -> float:
    """The probability that the first chance is the higher, from uniform priors."""
    a, b, c, d = one.right + 1, one.wrong + 1, other.right + 1, other.wrong + 1

    def beta(x: int, y: int) -> float:
        return math.lgamma(x) + math.lgamma(y) - math.lgamma(x + y)

    terms = (beta(c + i, b + d) - beta(1 + i, b) - beta(c, d) - math.log(b + i) for i in range(a))
    return sum(map(math.exp, terms))


def _is_mostly_right(count: Count) -> float:
    """The probability that the chance is over a half."""
    n = count.right + count.wrong + 1
    return float(sum(math.comb(n, k) for k in range(count.right + 1)) / 2**n)


def _is_sure(counts: Sequence[Count], point: int, odds: float, bar: tuple[float, float]) -> bool:
    if point == len(counts) - 1:
        # Any failed run falls to nothing at its end. That is a fault only if success was likely.
        pooled = Count(*map(sum, zip(*counts, strict=True)))
        own = _is_mostly_right(counts[-2])
        return min(odds, own) >= bar[0] and max(own, _is_mostly_right(pooled)) >= bar[1]
    return odds >= bar[0] and exceeds(counts[point - 1], counts[point]) >= bar[1]


def _is_hopeless(start: Count) -> bool:
    return start.right <= RARELY * (start.right + start.wrong)


def locate(counts: Sequence[Count]) -> Drop:
    """`counts` has an entry for the start and for each step. The last is never sampled."""
    if _is_hopeless(counts[0]):
        return Drop(Shape.HOPELESS)
    odds = posterior(counts)
    point = odds.index(max(odds))
    if _is_sure(counts, point, odds[point], LEAST):
        return Drop(Shape.DROP, point)
    is_steady = point == len(counts) - 1 and odds[point] >= LEAST[0]
    return Drop(Shape.STEADY if is_steady else Shape.NOISE, point)


def next_point(counts: Sequence[Count], most: int) -> int | None:
    """None once the evidence is enough, or the points that could add to it have `most` rollouts."""
    if counts[0].right < 2 and counts[0].drawn < most:
        return 0
    if _is_hopeless(counts[0]):
        return None
    odds = posterior(counts)
    best = odds.index(max(odds))
    if _is_sure(counts, best, odds[best], ENOUGH):
        return None
    fallen = list(accumulate(odds))
    free = [point for point, count in enumerate(counts[:-1]) if count.drawn < most]
    telling = [point for point in free if 0.05 < fallen[point] < 0.95]
    if telling:
        return min(telling, key=lambda point: abs(fallen[point] - 0.5))
    beside = (point for point in free if point in (best - 1, best))
    return min(beside, key=lambda point: counts[point].drawn, default=None)

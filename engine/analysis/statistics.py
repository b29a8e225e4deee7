"""95% confidence intervals, and the chances of success with several tries."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from random import Random
from statistics import fmean
from typing import NamedTuple

Z = 1.96
MAX_SUBSETS = 300


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(outcomes: Sequence[bool]) -> Estimate | None:
    return _wilson(sum(outcomes) / len(outcomes), len(outcomes)) if outcomes else None


def _wilson(share: float, n: float) -> Estimate:
    shrink = 1 + Z * Z / n
    centre = (share + Z * Z / (2 * n)) / shrink
    spread = Z * math.sqrt(share * (1 - share) / n + Z * Z / (4 * n * n)) / shrink
    return Estimate(share, min(max(centre - spread, 0), share), max(min(centre + spread, 1), share))


def accuracy(problems: Sequence[Sequence[bool]]) -> Estimate | None:
    """The mean of the problems' shares of success. Its seeds make no problem count as several.

    It is Wilson's interval for as many independent tries as would vary this much.
    """
    if len(problems) < 2:
        return wilson(problems[0]) if problems else None
    shares = [sum(tries) / len(tries) for tries in problems]
    mean, n = fmean(shares), len(shares)
    variance = fmean((share - mean) ** 2 for share in shares)
    worth = mean * (1 - mean) / variance if variance > 1e-12 else 1
    # A few problems tell their variance poorly, which Student's t allows for.
    worth = max(1, worth * (Z / students_t(n - 1)) ** 2) if worth > 1 + 1e-9 else 1
    return _wilson(mean, min(n * worth, sum(map(len, problems))))


def students_t(degrees: int) -> float:
    """Its 97.5% point."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def mean_of(values: Sequence[float]) -> Estimate | None:
    """None for a single value, which has no interval."""
    if len(values) < 2:
        return None
    mean, n = fmean(values), len(values)
    half = students_t(n - 1) * math.sqrt(sum((x - mean) ** 2 for x in values) / (n - 1) / n)
    return Estimate(mean, mean - half, mean + half)


def difference(pairs: Sequence[tuple[float, float]]) -> Estimate:
    """The mean of first less second, for pairs of shares from 0 to 1.

    Half a pair is added at each corner, as Agresti and Min do in "Simple improved confidence
    intervals for comparing matched proportions", so that no disagreement is not taken for proof.
    """
    gaps, n = [a - b for a, b in pairs], len(pairs) + 2
    centre = sum(gaps) / n
    half = Z * math.sqrt(((sum(gap * gap for gap in gaps) + 1) / n - centre**2) / n)
    return Estimate(fmean(gaps), max(centre - half, -1), min(max(centre + half, fmean(gaps)), 1))


def pass_at(k: int, tries: Sequence[bool]) -> float:
    """The chance that some of k tries, drawn from these, is right."""
    return 1 - math.comb(len(tries) - sum(tries), k) / math.comb(len(tries), k)


def majority_at(k: int, tries: Sequence[tuple[str, bool]]) -> float:
    """The chance that the commonest answer of k tries is right. An empty answer has no vote."""
    # Right answers are equal to the gold one, and so to each other, however they are written.
    votes = Counter(True if right else answer for answer, right in tries)
    right, silent = votes.pop(True, 0), votes.pop("", 0)
    return _majority(k, right, silent, tuple(sorted(votes.values())))


@lru_cache(maxsize=4096)
def _majority(k: int, right: int, silent: int, wrong: tuple[int, ...]) -> float:
    votes = [kind for kind, n in enumerate([silent, right, *wrong]) for _ in range(n)]
    if math.comb(len(votes), k) <= MAX_SUBSETS:
        subsets: list[Sequence[int]] = list(combinations(votes, k))
    else:
        rng = Random(0)
        subsets = [rng.sample(votes, k) for _ in range(MAX_SUBSETS)]

    def won(subset: Sequence[int]) -> float:
        counts = Counter(filter(None, subset))
        leaders = [kind for kind, n in counts.items() if n == max(counts.values())]
        return (1 in leaders) / (len(leaders) or 1)

    return fmean(map(won, subsets))

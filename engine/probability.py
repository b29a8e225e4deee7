"""Distributions over types of place. Entropies are in nats."""

import math
from collections.abc import Collection, Iterable, Mapping

Distribution = dict[str, float]
# Enough that a sum is 1 to any eye, and few enough that every platform's exp and log agree.
DIGITS = 12


def normalised(
    weights: Mapping[str, float], fallback: Mapping[str, float] | None = None
) -> Distribution:
    """If there is no weight, that of `fallback`; and failing that, the same for all."""
    if total := math.fsum(weights.values()):
        return {name: round(weight / total, DIGITS) for name, weight in weights.items()}
    return normalised(fallback or dict.fromkeys(weights, 1.0))


def certain(types: Iterable[str], one: str | None) -> Distribution:
    return normalised({name: float(name == one) for name in types})


def entropy(belief: Mapping[str, float]) -> float:
    return round(math.fsum(-p * math.log(p) for p in belief.values() if p > 0), DIGITS) + 0.0


def information_gain(before: float, outcomes: Iterable[tuple[float, float]]) -> float:
    """Eq. 3, from the entropy now, and each observation's probability and the entropy after it."""
    return round(math.fsum(p * (before - after) for p, after in outcomes), DIGITS) + 0.0


def divergence(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """Jensen-Shannon, from 0 to ln 2. Unlike Kullback-Leibler's it is finite where one has a 0."""
    mixed = {name: (one.get(name, 0) + other.get(name, 0)) / 2 for name in {**one, **other}}
    return max(entropy(mixed) - (entropy(one) + entropy(other)) / 2, 0.0)


def alignment(predicted: Collection[str], seen: Collection[str]) -> float:
    """The Jaccard overlap. To predict rightly that a place is empty scores 1."""
    either = {*predicted, *seen}
    return len(set(predicted) & set(seen)) / len(either) if either else 1.0

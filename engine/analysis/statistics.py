"""95% confidence intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

Z = 1.96


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(outcomes: Sequence[bool]) -> Estimate | None:
    if not (n := len(outcomes)):
        return None
    share, shrink = sum(outcomes) / n, 1 + Z * Z / n
    centre = (share + Z * Z / (2 * n)) / shrink
    spread = Z * math.sqrt(share * (1 - share) / n + Z * Z / (4 * n * n)) / shrink
    return Estimate(share, max(centre - spread, 0), min(centre + spread, 1))


def students_t(degrees: int) -> float:
    """Its 97.5% point."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))

"""How a study's statistics are named and written, in the terminal and in the app."""

import math
from collections.abc import Mapping

# The tables, and in each the heading of each statistic.
TABLES = {
    "Success and cost": {
        "success": "success",
        "steps": "steps",
        "checks": "checks",
        "calls": "model calls",
    },
    "Entropy, over the episodes that succeed": {
        "drop_per_step": "drop per check",
        "drop": "drop in all",
        "sharpen": "episodes that sharpen",
    },
    "Is the belief right?": {
        "belief_at_hits": "belief at hits",
        "belief_at_misses": "belief at misses",
        "divergence": "divergence from the posterior",
        "confident_error": "confident error",
    },
    "Variety": {"action_entropy": "action entropy", "distinct": "distinct trajectories"},
}
ALIGNMENTS = {
    "alignment_by_check": "Alignment at the first check of a search, the second, and so on",
    "alignment_by_gain": "Change in alignment at the next check, by fifths of information gain",
}
SHARES = ("success", "sharpen", "distinct", "confident_error")
COUNTS = ("steps", "checks", "calls")


def figure(name: str, value: float) -> str:
    if name in SHARES:
        return f"{value:.0%}"
    return f"{round(value, 1 if name in COUNTS else 2) + 0.0:.{1 if name in COUNTS else 2}f}"


def interval(name: str, estimate: Mapping[str, float]) -> str:
    if math.isnan(estimate["low"]):
        return ""
    return f"{figure(name, estimate['low']).rstrip('%')} to {figure(name, estimate['high'])}"
